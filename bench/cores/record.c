/* simulate_cores CORES PERMUTATIONS ROWS FEATURES CLASSES < TABLE
 * Runs the default selection on one thread, as it would be planned for so many cores, and packs its
 * jobs onto them. The table is its float columns and then its target as doubles. Prints the seconds
 * on one core, on all, and of the screening and scoring that a device can take. */
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/clock.h"
#include "bench/cores/trace.h"
#include "evowatt/select.h"
#include "runtime/backends/cpu/pool.h"
#include "runtime/flow.h"
#include "select/prepare/column_step.h"
#include "select/screen/sign_products.h"

static size_t cores, present_job; /* of the outermost batch */
static ew_arena memory;
static traced_step *present;
static double since, total, for_devices;

static void *allocate(size_t count, size_t size) {
    void *room = ew_arena_allocate(&memory, count, size);
    if (!room)
        abort();
    return room;
}

/* Time between the end of one step and the start of the next is the recorder's own. */
static void end_step(void) {
    present->seconds = ew_clock_seconds() - since;
    total += present->seconds;
}

static void start_step(traced_step *step, traced_batch *within) {
    present = step;
    step->within = within;
    since = ew_clock_seconds();
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
ew_status __real_ew_pool_run(ew_pool *pool, ew_job_batch jobs, ew_error *error);
bool __real_ew_run_column_step(const ew_column_step *step);
bool __real_ew_multiply_signs(const ew_sign_products *products);
bool __real_ew_flow_solve(const ew_flow *flow, ew_flow_span span, ew_workspace *workspace);

typedef struct recorded {
    ew_job_batch jobs;
    traced_batch *batch;
    ew_error *error;
} recorded;

static bool record_job(void *context, size_t index, ew_workspace *workspace) {
    recorded *own = context;
    const ew_job_kind *kind = own->jobs.kind;
    present_job = own->batch->after->within ? present_job : index;
    start_step(&own->batch->jobs[index], own->batch);
    bool done = kind->run ? kind->run(own->jobs.context, index, workspace)
                          : kind->run_or_fail(own->jobs.context, index, own->error) == EW_OK;
    end_step();
    return done;
}

ew_status __wrap_ew_pool_run(ew_pool *pool, ew_job_batch jobs, ew_error *error) {
    if (jobs.count == 0)
        return EW_OK;
    end_step();
    traced_step *before = present;
    traced_batch *batch = before->batch = allocate(1, sizeof *batch);
    *batch = (traced_batch){allocate(jobs.count, sizeof(traced_step)), jobs.count,
                            jobs.most_threads, .after = allocate(1, sizeof(traced_step))};
    batch->after->within = before->within;
    ew_status status =
        __real_ew_pool_run(pool,
                           (ew_job_batch){&(ew_job_kind){.run = record_job},
                                          &(recorded){jobs, batch, error}, jobs.count, 0},
                           error);
    start_step(batch->after, before->within);
    return status;
}

size_t __wrap_ew_runtime_width(const ew_runtime *runtime) {
    (void)runtime;
    return cores;
}

/* While there are permutations to start, no thread is idle. */
size_t __wrap_ew_runtime_idle_threads(const ew_runtime *runtime) {
    (void)runtime;
    const traced_batch *outermost = present->within;
    while (outermost && outermost->after->within)
        outermost = outermost->after->within;
    return outermost && present_job + 2 * cores < outermost->count ? 0 : cores - 1;
}

typedef struct flow_round {
    ew_runtime *runtime;
    const ew_flow *flow;
    uint32_t stream;
} flow_round;

static bool solve_item(void *context, size_t item, ew_workspace *workspace) {
    const flow_round *own = context;
    return ew_flow_solve(own->flow, (ew_flow_span){own->stream, (uint32_t)item, (uint32_t)item + 1},
                         workspace);
}

static bool run_stream(void *context, size_t stream, ew_workspace *workspace) {
    (void)workspace;
    flow_round own = *(const flow_round *)context;
    own.stream = (uint32_t)stream;
    for (uint32_t items; (items = own.flow->advance(own.flow->context, own.stream));)
        if (!ew_run_each(own.runtime, solve_item, &own, items))
            return false;
    return true;
}

/* A stream is a job, and each of its rounds a batch. */
ew_status __wrap_ew_runtime_flow(ew_runtime *runtime, const ew_flow *flow, ew_error *error) {
    return ew_runtime_run(runtime, &(ew_job_kind){.run = run_stream},
                          &(flow_round){runtime, flow, 0}, flow->streams, error);
}

static double seconds_so_far(void) {
    return total + ew_clock_seconds() - since;
}

static bool count_for_devices(double before, bool done) {
    for_devices += seconds_so_far() - before;
    return done;
}

bool __wrap_ew_run_column_step(const ew_column_step *step) {
    double before = seconds_so_far();
    return count_for_devices(before, __real_ew_run_column_step(step));
}

bool __wrap_ew_multiply_signs(const ew_sign_products *products) {
    double before = seconds_so_far();
    return count_for_devices(before, __real_ew_multiply_signs(products));
}

bool __wrap_ew_flow_solve(const ew_flow *flow, ew_flow_span span, ew_workspace *workspace) {
    double before = seconds_so_far();
    return count_for_devices(before, __real_ew_flow_solve(flow, span, workspace));
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *read_all(size_t count, size_t size) {
    void *room = allocate(count, size);
    if (fread(room, size, count, stdin) != count)
        abort();
    return room;
}

int main(int count, char **arguments) {
    size_t numbers[5];
    for (int i = 0; i < 5; i++)
        numbers[i] = i + 1 < count ? strtoul(arguments[i + 1], NULL, 10) : 0;
    cores = numbers[0];
    ew_table table = {.rows = numbers[2], .features = numbers[3], .classes = (uint32_t)numbers[4]};
    table.values = read_all(table.rows * table.features, sizeof(float));
    table.target = read_all(table.rows, sizeof(double));
    ew_select_options options = ew_select_defaults();
    options.permutations = (uint32_t)numbers[1];
    ew_runtime *runtime;
    ew_selection *selection;
    ew_error error;
    traced_step run = {0};
    ew_status status =
        ew_runtime_new(&(ew_runtime_options){.threads = 1, .devices = "cpu"}, &runtime, &error);
    start_step(&run, NULL);
    if (status != EW_OK || ew_select(runtime, &table, &options, &selection, &error) != EW_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    end_step();
    printf("%g %g %g\n", total, replay(&run, cores), for_devices);
    return 0;
}
