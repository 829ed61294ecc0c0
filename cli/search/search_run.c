#include "cli/search/search_run.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/ranks/ranks.h"
#include "evowatt/experiments.h"

#define IN_RUN(member) offsetof(search_run, member)

const option_spec machine_options[] = {
    {"threads", "N", OPTION_NATURAL, IN_RUN(machine.threads),
     "default: all that this process may use"},
    {"devices", "LIST", OPTION_LIST, IN_RUN(machine.devices),
     "auto (default), or ids such as cpu,cuda:0,opencl:1"},
    {"split", "SHARES", OPTION_LIST, IN_RUN(machine.split),
     "a fixed share for each of those ids, such as 1,3"},
    {"isa", "NAME", OPTION_TEXT, IN_RUN(machine.isa),
     "avx512, avx2, neon or plain (default: the fastest)"},
    {"energy-weight", "W", OPTION_TEXT, IN_RUN(weight_text),
     "plan the run: 0 for the least time, up to 1 for the least energy"},
    {"set-clocks", NULL, OPTION_FLAG, IN_RUN(set_clocks),
     "let that plan change clocks; they are restored"},
    {"idle", "SECONDS", OPTION_SECONDS, IN_RUN(idle_seconds),
     "first measure the idle power, for the joules above it"},
    {"json", NULL, OPTION_FLAG, IN_RUN(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_RUN(quiet), "print no notes and no progress"},
    {0}};

static ew_status read_weight(search_run *run, ew_error *error) {
    if (!run->weight_text)
        return run->set_clocks
                   ? EW_FAIL(error, EW_BAD_INPUT,
                             "--set-clocks needs --energy-weight W to choose the clocks by")
                   : EW_OK;
    char *end;
    run->energy_weight = strtod(run->weight_text, &end);
    if (end == run->weight_text || *end || !(run->energy_weight >= 0 && run->energy_weight <= 1))
        return EW_FAIL(error, EW_BAD_INPUT, "--energy-weight needs a number from 0 to 1, not '%s'",
                       run->weight_text);
    return EW_OK;
}

/* Before any worker starts, so that the idle power is that. */
static ew_status open_recorder(search_run *run, ew_error *error) {
    const char *devices = run->machine.devices;
    ew_meter_options options = {.no_drivers = devices && strcasecmp(devices, "cpu") == 0};
    recover_clocks();
    EW_TRY(ew_recorder_new(&options, &run->recorder, error));
    ew_meter *meter = ew_recorder_meter(run->recorder);
    if (run->idle_seconds > 0 && ew_meter_sensor_count(meter))
        EW_TRY(ew_meter_measure_idle(meter, run->idle_seconds, error));
    return run->set_clocks ? open_clocks(&run->guarded, error) : EW_OK;
}

ew_status open_search_run(search_run *run, ew_error *error) {
    EW_TRY(read_weight(run, error));
    EW_TRY(divide_node(run, error));
    EW_TRY(open_recorder(run, error));
    EW_TRY(ew_runtime_new(&run->machine, &run->runtime, error));
    return attach_rank(run, error);
}

static void leave_at_once(int status, void *unused) {
    (void)unused;
    _exit(status);
}

void close_search_run(search_run *run) {
    ew_recorder_free(run->recorder); /* its thread looks at the workers */
    if (run->runtime)
        report_failed_workers(run, "");
    /* main flushes first, and this runs before the drivers' handlers. */
    if (!ew_runtime_free(run->runtime))
        on_exit(leave_at_once, NULL);
    close_clocks(&run->guarded);
    ew_report_free(run->report);
}

void begin_work(search_run *run) {
    ew_error error;
    start_other_ranks();
    if (ew_recorder_start(run->recorder, run->runtime, &error) != EW_OK)
        fprintf(stderr, "evowatt: warning: %s\n", error.message);
    if (run->weight_text &&
        ew_recorder_plan(run->recorder, run->energy_weight, run->guarded.clocks, &error) != EW_OK)
        fprintf(stderr, "evowatt: warning: the search runs without a plan: %s\n", error.message);
}

ew_status end_work(search_run *run, ew_status status, ew_error *error) {
    ew_recorder_stop(run->recorder);
    if (run->guarded.clocks)
        ew_clocks_restore(run->guarded.clocks, NULL); /* closing tries again, and tells */
    ew_recorder_report(run->recorder, &run->report, NULL);
    json_t *ranks = collect_other_ranks();
    if (ranks)
        run->report = ew_report_merge_ranks(run->report, ranks);
    json_decref(ranks);
    EW_TRY(status);
    return run->report ? EW_OK : EW_FAIL_MEMORY(error);
}

void report_failed_workers(search_run *run, const char *prefix) {
    for (size_t i = 0; i < ew_runtime_worker_count(run->runtime); i++) {
        ew_worker_report worker = ew_runtime_worker_report(run->runtime, i);
        if (!worker.failure || run->reported_workers >> i & 1)
            continue;
        fputs(prefix, stderr);
        fprintf(stderr, "evowatt: warning: %s is out of use, and others do its work: %s\n",
                worker.id, worker.failure);
        run->reported_workers |= (uint64_t)1 << i;
    }
}
