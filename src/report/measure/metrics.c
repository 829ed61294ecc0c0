/* Prometheus's text format, as the node exporter's textfile collector reads it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/external/host.h"
#include "base/strings/number.h"
#include "report/measure/measure.h"

typedef struct exposition {
    FILE *stream;
    char host[256];
    const char *command;
} exposition;

static void write_label(FILE *stream, const char *before, const char *value) {
    ew_shown shown = ew_show(value);
    fprintf(stream, "%s=\"", before);
    for (const char *at = shown.text; *at; at++)
        fprintf(stream, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    fputc('"', stream);
}

/* The format's convention is that only counters end in _total. */
static void write_heading(const exposition *own, const char *name, const char *help) {
    fprintf(own->stream, "# HELP evowatt_%s %s\n# TYPE evowatt_%s %s\n", name, help, name,
            strstr(name, "_total") ? "counter" : "gauge");
}

static void write_sample(const exposition *own, const char *name, const ew_sensor_report *sensor,
                         double value) {
    const char *job = getenv("SLURM_JOB_ID");
    fprintf(own->stream, "evowatt_%s", name);
    write_label(own->stream, "{host", own->host);
    write_label(own->stream, ",command", own->command);
    if (job)
        write_label(own->stream, ",slurm_job_id", job);
    if (sensor) {
        write_label(own->stream, ",sensor", sensor->id);
        write_label(own->stream, ",counted", sensor->counted ? "true" : "false");
    }
    fprintf(own->stream, "} %s\n", ew_format_double(value).text);
}

/* A figure that is not known is left out. */
static void write_metric(const exposition *own, const char *name, const char *help, double value) {
    if (!isfinite(value))
        return;
    write_heading(own, name, help);
    write_sample(own, name, NULL, value);
}

static void write_sensors(const exposition *own, const ew_meter *meter, const ew_energy *energy) {
    static const char NAME[] = "sensor_joules_total";
    for (size_t i = 0, written = 0; i < ew_meter_sensor_count(meter); i++) {
        ew_sensor_report sensor = ew_meter_sensor(meter, i);
        if (!isfinite(energy->sensors[i].joules))
            continue;
        if (written++ == 0)
            write_heading(own, NAME, "Measured by one sensor. Only the counted ones add up.");
        write_sample(own, NAME, &sensor, energy->sensors[i].joules);
    }
}

void ew_metrics_write(const ew_measurement *measurement, const ew_mark *since, const ew_mark *now,
                      bool running, FILE *stream) {
    exposition own = {stream, .command = basename(measurement->command[0])};
    ew_energy all, recent;
    ew_node_name(own.host, sizeof own.host);
    ew_meter_between(measurement->meter, &(ew_mark){0}, now, &all);
    ew_meter_between(measurement->meter, since, now, &recent);
    write_metric(&own, "running", "1 while the command runs.", running);
    write_metric(&own, "start_time_seconds", "When it started, since 1970.", measurement->started);
    write_metric(&own, "elapsed_seconds_total", "How long it has run.", all.seconds);
    write_metric(&own, "measured_joules_total", "The sum of the counted sensors.", all.joules);
    write_metric(&own, "estimated_joules_total", "Of the CPU, where no sensor covers it.",
                 all.estimate.joules);
    write_metric(&own, "measured_watts", "The mean since the last update.",
                 running ? recent.joules / recent.seconds : NAN);
    write_metric(&own, "estimated_watts", "The mean since the last update.",
                 running ? recent.estimate.joules / recent.seconds : NAN);
    write_metric(&own, "co2_grams_total", "Of the measured joules, with the PUE.",
                 ew_site_grams(&measurement->site, all.joules));
    write_metric(&own, "estimated_co2_grams_total", "Of the estimated joules, with the PUE.",
                 ew_site_grams(&measurement->site, all.estimate.joules));
    write_sensors(&own, measurement->meter, &all);
}
