/* Repeated runs, and the result of measure. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/error.h"
#include "base/external/host.h"
#include "report/measure/measure.h"

json_t *ew_json_statistics(const ew_statistics *values) {
    if (isnan(values->mean))
        return json_null();
    return json_pack("{sf so so sf sf}", "mean", values->mean, "deviation",
                     ew_json_figure(ew_statistics_deviation(values)), "margin",
                     ew_json_figure(ew_statistics_margin(values)), "least", values->least, "most",
                     values->most);
}

json_t *ew_json_repeats(const ew_runs *repeats) {
    json_t *runs = json_array();
    for (size_t i = 0; i < repeats->seconds.count; i++) {
        const ew_run_figures *run = &repeats->runs[i];
        ew_json_push(&runs,
                     json_pack("{sf sf so so}", "seconds", run->seconds, "cpu_seconds",
                               run->cpu_seconds, "joules", ew_json_figure(run->joules), "estimate",
                               ew_json_estimate(&(ew_energy){.estimate = run->estimate})));
    }
    return json_pack(
        "{s{sI so so so so} so}", "repeats", "count", (json_int_t)repeats->seconds.count, "seconds",
        ew_json_statistics(&repeats->seconds), "cpu_seconds",
        ew_json_statistics(&repeats->cpu_seconds), "joules", ew_json_statistics(&repeats->joules),
        "estimated_joules", ew_json_statistics(&repeats->estimated_joules), "runs", runs);
}

static json_t *pins_json(const ew_pins *pins) {
    json_t *list = json_array();
    for (ew_clock_kind kind = 0; pins && kind < EW_CLOCK_KINDS; kind++)
        if (pins->kinds[kind].level > 0)
            ew_json_push(&list, json_pack("{ss sf sf}", "option", ew_clock_option(kind), "set",
                                          pins->kinds[kind].level, "observed",
                                          ew_pins_observed(pins, kind)));
    return list;
}

static json_t *origin_json(double started) {
    char host[256], moment[32] = "";
    const char *job = getenv("SLURM_JOB_ID");
    time_t seconds = (time_t)started;
    struct tm parts;
    if (seconds && gmtime_r(&seconds, &parts))
        strftime(moment, sizeof moment, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return json_pack("{ss ss? so}", "host", ew_node_name(host, sizeof host), "started",
                     *moment ? moment : NULL, "slurm_job_id",
                     job ? ew_json_word(job) : json_null());
}

ew_status ew_report_of_measurement(const ew_measurement *measurement, ew_report **report,
                                   ew_error *error) {
    const ew_runs *repeats = measurement->repeats;
    json_t *run =
        json_pack("{so si so sf sf sI so}", "command", ew_json_words(measurement->command),
                  "exit_status", measurement->exit_status, "signal",
                  measurement->signal ? json_integer(measurement->signal) : json_null(), "seconds",
                  repeats->mean.seconds, "cpu_seconds", repeats->mean.cpu_seconds, "peak_bytes",
                  (json_int_t)repeats->peak_bytes, "energy",
                  ew_json_energy(measurement->meter, &repeats->mean));
    run = ew_json_merge(run, origin_json(measurement->started));
    ew_json_put(
        &run, "footprint",
        ew_json_footprint(&measurement->site, repeats->mean.joules, repeats->mean.estimate.joules));
    run = ew_json_merge(run, ew_json_repeats(repeats));
    ew_json_put(&run, "clocks", pins_json(measurement->pins));
    EW_TRY(ew_json_finish("measure", json_null(), run, report, error));
    json_object_del(*report, "result");
    return EW_OK;
}
