#include <math.h>

#include "evowatt/report.h"
#include "io/csv_cell.h"
#include "report/locale.h"

static void write_watts(FILE *stream, double joules, double seconds) {
    fputc(',', stream);
    if (isfinite(joules / seconds))
        fprintf(stream, "%.7g", joules / seconds);
}

void ew_trace_write_csv(const ew_meter *meter, size_t run, FILE *stream) {
    ew_plain_locale locale = ew_plain_locale_enter();
    size_t sensors = ew_meter_sensor_count(meter);
    if (run == 1) {
        fputs(EW_TRACE_COLUMNS, stream);
        for (size_t i = 0; i < sensors; i++) {
            fputc(',', stream);
            ew_csv_write_text(stream, ew_meter_sensor(meter, i).id);
        }
        fputc('\n', stream);
    }
    for (size_t at = 0; at < ew_meter_trace_count(meter); at++) {
        ew_energy step;
        fprintf(stream, "%zu,%.6f", run, ew_meter_trace_step(meter, at, &step));
        write_watts(stream, step.joules, step.seconds);
        write_watts(stream, step.estimate.joules, step.seconds);
        for (size_t i = 0; i < sensors; i++)
            write_watts(stream, step.sensors[i].joules, step.seconds);
        fputc('\n', stream);
    }
    ew_plain_locale_leave(locale);
}
