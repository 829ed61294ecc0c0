#include <math.h>

#include "evowatt/experiments.h"
#include "io/csv_cell.h"
#include "report/locale.h"

/* Unless the user chose the interval, a row spans this many of the slowest counter's ticks. */
static const double TICKS_A_ROW = 4;
/* With slower ticks a row is held back for a tick, as a last row that is shorter than a
 * tick has no figure and must be joined to it. */
static const double FAST_TICK_SECONDS = 0.005;

static void write_watts(FILE *stream, double joules, double seconds) {
    fputc(',', stream);
    if (isfinite(joules / seconds))
        fprintf(stream, "%.7g", joules / seconds);
}

void ew_trace_write_header(const ew_meter *meter, FILE *stream) {
    fputs(EW_TRACE_COLUMNS, stream);
    for (size_t i = 0; i < ew_meter_sensor_count(meter); i++) {
        fputc(',', stream);
        ew_csv_write_text(stream, ew_meter_sensor(meter, i).id);
    }
    fputc('\n', stream);
}

static void write_row(const ew_meter *meter, size_t run, double end, const ew_energy *step,
                      FILE *stream) {
    ew_plain_locale locale = ew_plain_locale_enter();
    fprintf(stream, "%zu,%.6f", run, end);
    write_watts(stream, step->joules, step->seconds);
    write_watts(stream, step->estimate.joules, step->seconds);
    for (size_t i = 0; i < ew_meter_sensor_count(meter); i++)
        write_watts(stream, step->sensors[i].joules, step->seconds);
    fputc('\n', stream);
    ew_plain_locale_leave(locale);
}

void ew_trace_write_csv(const ew_meter *meter, size_t run, FILE *stream) {
    if (run == 1)
        ew_trace_write_header(meter, stream);
    for (size_t at = 0; at < ew_meter_trace_count(meter); at++) {
        ew_energy step;
        double end = ew_meter_trace_step(meter, at, &step);
        write_row(meter, run, end, &step, stream);
    }
}

static void write_held(ew_trace_cursor *cursor, const ew_meter *meter, FILE *stream) {
    ew_energy step;
    if (cursor->held.seconds <= cursor->written.seconds)
        return;
    ew_meter_between(meter, &cursor->written, &cursor->held, &step);
    write_row(meter, cursor->run, cursor->held.seconds, &step, stream);
    cursor->written = cursor->held;
}

void ew_trace_advance(ew_trace_cursor *cursor, ew_meter *meter, bool last, FILE *stream) {
    ew_mark now;
    ew_meter_latest(meter, &now);
    double tick = ew_meter_tick_seconds(meter), since = now.seconds - cursor->held.seconds;
    bool due = since >= (cursor->interval > 0 ? 0 : TICKS_A_ROW * tick);
    if (since >= tick || (due && !last))
        write_held(cursor, meter, stream);
    if (due || last)
        cursor->held = now;
    if (last || tick <= FAST_TICK_SECONDS)
        write_held(cursor, meter, stream);
}
