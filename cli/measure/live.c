#include "cli/measure/live.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "cli/measure/files.h"

/* Seconds between updates of the metrics, which grow with the run. */
static const double SHORTEST_PAUSE = 0.5, LONGEST_PAUSE = 10, PAUSE_SHARE = 0.25;

void begin_live_run(live_files *live, size_t run, double interval) {
    live->cursor = (ew_trace_cursor){.run = run, .interval = interval};
    live->published = (ew_mark){0};
    live->publish_at = 0;
}

/* The file is opened at the first sample, so a command that cannot start costs no earlier trace. */
static ew_status extend_trace(live_files *live, ew_meter *meter, bool last, ew_error *error) {
    if (live->trace) {
        EW_TRY(check_unchanged(TRACE_OUTPUT, live->trace_path, live->trace, error));
    } else {
        EW_TRY(open_output(TRACE_OUTPUT, live->trace_path, &live->trace, error));
        ew_trace_write_header(meter, live->trace);
    }
    ew_trace_advance(&live->cursor, meter, last, live->trace);
    return fflush(live->trace) == 0 ? EW_OK : fail_to_write(live->trace_path, error);
}

static ew_status publish(live_files *live, const ew_measurement *measurement, const ew_mark *now,
                         bool last, ew_error *error) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (stream)
        ew_metrics_write(measurement, &live->published, now, !last, stream);
    bool whole = stream && fclose(stream) == 0;
    ew_status status = save_output(METRICS_OUTPUT, live->metrics_path, whole ? text : NULL, error);
    free(text);
    live->published = *now;
    live->publish_at =
        now->seconds + fmin(fmax(PAUSE_SHARE * now->seconds, SHORTEST_PAUSE), LONGEST_PAUSE);
    return status;
}

void update_live_files(live_files *live, const ew_measurement *measurement, ew_meter *meter,
                       bool last) {
    if (!live->cursor.run)
        return;
    if (live->trace_path && live->trace_status == EW_OK)
        live->trace_status = extend_trace(live, meter, last, &live->trace_error);
    ew_mark now;
    ew_meter_latest(meter, &now);
    if (live->metrics_path && (last || now.seconds >= live->publish_at))
        live->metrics_status = publish(live, measurement, &now, last, &live->metrics_error);
}

ew_status close_live_files(live_files *live, ew_error *error) {
    if (live->trace && fclose(live->trace) != 0 && live->trace_status == EW_OK)
        live->trace_status = fail_to_write(live->trace_path, &live->trace_error);
    live->trace = NULL;
    ew_status status = live->trace_status != EW_OK ? live->trace_status : live->metrics_status;
    if (status != EW_OK && error)
        *error = live->trace_status != EW_OK ? live->trace_error : live->metrics_error;
    return status;
}
