#include "cli/search_run.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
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
    {"energy-weight", "W", OPTION_TEXT, IN_RUN(plan.weight_text),
     "plan the run: 0 for the least time, up to 1 for the least energy"},
    {"set-clocks", NULL, OPTION_FLAG, IN_RUN(energy.set_clocks),
     "let that plan change clocks; they are restored"},
    {"idle", "SECONDS", OPTION_SECONDS, IN_RUN(energy.idle_seconds),
     "first measure the idle power, for the joules above it"},
    {"json", NULL, OPTION_FLAG, IN_RUN(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_RUN(quiet), "print no notes and no progress"},
    {0}};

ew_status open_search_run(search_run *run, ew_error *error) {
    EW_TRY(read_search_plan(&run->plan, run->energy.set_clocks, error));
    EW_TRY(divide_node(run, error));
    EW_TRY(open_search_energy(&run->energy, run->machine.devices, error));
    EW_TRY(ew_runtime_new(&run->machine, &run->runtime, error));
    return enlist_rank(run, error);
}

static void leave_at_once(int status, void *unused) {
    (void)unused;
    _exit(status);
}

void close_search_run(search_run *run) {
    if (run->runtime)
        ew_runtime_end_plan(run->runtime, NULL);
    if (run->energy.meter)
        ew_meter_stop(run->energy.meter, NULL); /* its thread looks at the workers */
    if (run->runtime)
        report_failed_workers(run, "");
    /* main flushes first, and this runs before the drivers' handlers. */
    if (!ew_runtime_free(run->runtime))
        on_exit(leave_at_once, NULL);
    close_search_energy(&run->energy);
    json_decref(run->ranks);
}

void begin_work(search_run *run) {
    start_other_ranks();
    start_search_energy(&run->energy, run->runtime);
    start_search_plan(&run->plan, run->runtime, &run->energy);
    run->started = ew_clock_seconds();
}

void end_work(search_run *run) {
    run->seconds = ew_clock_seconds() - run->started;
    ew_runtime_end_plan(run->runtime, &run->plan.report);
    stop_search_energy(&run->energy);
    run->ranks = collect_other_ranks();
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

static json_t *worker_json(const ew_worker_report *worker) {
    json_int_t evaluations = (json_int_t)worker->evaluations;
    if (!worker->name)
        return json_pack("{ss sI si ss}", "id", worker->id, "evaluations", evaluations, "threads",
                         worker->threads, "isa", worker->isa);
    /* A driver's text need not be UTF-8, and must not cost the result. */
    return json_pack("{ss sI so? sf so?}", "id", worker->id, "evaluations", evaluations, "name",
                     json_string(worker->name), "startup_seconds", worker->startup_seconds,
                     "failure", json_string(worker->failure));
}

static json_t *own_run_json(const search_run *run) {
    json_t *workers = json_array();
    json_int_t evaluations = 0;
    for (size_t i = 0; i < ew_runtime_worker_count(run->runtime); i++) {
        ew_worker_report worker = ew_runtime_worker_report(run->runtime, i);
        evaluations += (json_int_t)worker.evaluations;
        ew_json_push(&workers, worker_json(&worker));
    }
    return json_pack("{so sf sI so so so so}", "arguments", arguments_json(), "seconds",
                     run->seconds, "evaluations", evaluations, "workers", workers, "energy",
                     ew_json_energy(run->energy.meter, &run->energy.total), "timeline",
                     timeline_json(&run->energy), "plan",
                     search_plan_json(&run->plan, run->runtime));
}

json_t *search_run_json(const search_run *run) {
    return run->ranks ? ew_report_merge_ranks(own_run_json(run), run->ranks) : own_run_json(run);
}

void print_search_run(const search_run *run) {
    if (run->ranks) {
        print_ranks(run);
        return;
    }
    const ew_runtime *runtime = run->runtime;
    size_t count = ew_runtime_worker_count(runtime);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += ew_runtime_worker_report(runtime, i).evaluations;
    printf("Made %" PRIu64 " evaluations in %.2f s:\n", total, run->seconds);
    for (size_t i = 0; i < count; i++) {
        ew_worker_report worker = ew_runtime_worker_report(runtime, i);
        printf("  %5.1f%%  %s, ", 100 * (double)worker.evaluations / fmax(1, (double)total),
               worker.id);
        if (worker.name)
            printf("%s%s\n", worker.name, worker.failure ? " (failed)" : "");
        else
            printf("%d thread%s, %s\n", worker.threads, worker.threads == 1 ? "" : "s", worker.isa);
    }
    print_energy(stdout, run->energy.meter, &run->energy.total, false);
    print_search_plan(&run->plan, runtime);
}
