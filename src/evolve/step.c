/* Cuts a step of several searches into work. Where the CPU is alone and islands are enough to keep
 * its threads busy, a job is a whole island. Otherwise each island is a stream of a flow, and its
 * candidates go wherever they are scored soonest. Both ways make the same calls on each island. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "evolve/search.h"

/* Multiply-adds of a generation below which sharing it costs more than it saves. */
static const double LEAST_SHARED_COST = 4e6;

typedef struct running_island {
    ew_search *search;
    uint32_t index;
    uint32_t generation; /* the next to breed */
    bool bred;           /* candidates wait to be accepted */
    char apart[EW_CACHE_LINE];
} running_island;

typedef struct step {
    ew_flow flow;
    running_island *islands;
    uint32_t last; /* the generation at which to stop */
} step;

static uint32_t advance(void *context, uint32_t stream) {
    const step *work = context;
    running_island *island = &work->islands[stream];
    ew_search *search = island->search;
    for (;; island->bred = true) {
        if (island->bred)
            search->algorithm->accept(search->state, island->index);
        if (island->generation == work->last)
            return 0;
        ew_brood brood = {island->index, island->generation,
                          ew_search_brood_size(search, island->index, island->generation)};
        island->generation++;
        uint32_t waiting = search->algorithm->propose(search->state, brood);
        if (waiting) {
            search->bred[island->index] = island->generation;
            island->bred = true;
            return waiting;
        }
    }
}

static void describe(void *context, uint32_t stream, uint32_t item, ew_flow_request *request) {
    const running_island *island = &((const step *)context)->islands[stream];
    island->search->algorithm->describe(island->search->state, island->index, item, request);
}

static void deliver(void *context, uint32_t stream, uint32_t item, const ew_answer *answer) {
    const running_island *island = &((const step *)context)->islands[stream];
    island->search->algorithm->deliver(island->search->state, island->index, item, answer);
}

static bool advance_island(void *context, size_t index, ew_workspace *workspace) {
    const step *work = context;
    for (ew_flow_span span = {.stream = (uint32_t)index};
         (span.end = advance(context, span.stream));)
        if (!ew_flow_solve(&work->flow, span, workspace))
            return false;
    return true;
}

static bool whole_islands_suit(ew_runtime *runtime, const ew_flow *flow, uint32_t population) {
    size_t islands = flow->streams, threads = ew_runtime_width(runtime);
    bool even = 10 * islands >= 9 * ew_round_up(islands, threads);
    bool cheap = flow->evaluator->cost * population < LEAST_SHARED_COST;
    return !flow->evaluator->type->encode || ((even || cheap) && !ew_runtime_has_devices(runtime));
}

uint32_t ew_search_step_end(const ew_search *search, uint32_t generations) {
    const ew_search_plan *plan = &search->plan;
    uint64_t spent = (plan->budget - 1) / ((uint64_t)plan->islands * plan->population) + 1;
    uint64_t migration = ew_round_up(search->generation + 1, EW_MIGRATION_INTERVAL);
    return (uint32_t)ew_min((uint64_t)search->generation + generations, ew_min(spent, migration));
}

static bool begin_step(step *work, const ew_evaluator *evaluator, ew_search *const *searches,
                       size_t count, uint32_t generations) {
    const ew_search_plan *plan = &searches[0]->plan;
    uint32_t islands = (uint32_t)count * plan->islands;
    *work = (step){.flow = {evaluator, work, islands, advance, describe, deliver},
                   .islands = ew_allocate(islands, sizeof *work->islands),
                   .last = ew_search_step_end(searches[0], generations)};
    for (uint32_t i = 0; work->islands && i < islands; i++)
        work->islands[i] = (running_island){.search = searches[i / plan->islands],
                                            .index = i % plan->islands,
                                            .generation = searches[0]->generation};
    return work->islands != NULL;
}

static ew_status end_step(step *work, ew_search *const *searches, size_t count, ew_status status) {
    for (size_t i = 0; status == EW_OK && i < count; i++)
        ew_search_reach(searches[i], work->last);
    free(work->islands);
    return status;
}

static ew_status run_step(ew_runtime *runtime, step *work, ew_error *error) {
    static const ew_job_kind advance_job = {.run = advance_island};
    return whole_islands_suit(runtime, &work->flow, work->islands->search->plan.population)
               ? ew_runtime_run(runtime, &advance_job, work, work->flow.streams, error)
               : ew_runtime_flow(runtime, &work->flow, error);
}

ew_status ew_searches_step(ew_runtime *runtime, const ew_evaluator *evaluator,
                           ew_search *const *searches, size_t count, uint32_t generations,
                           ew_error *error) {
    step work;
    if (!begin_step(&work, evaluator, searches, count, generations))
        return EW_FAIL_MEMORY(error);
    return end_step(&work, searches, count, run_step(runtime, &work, error));
}

ew_status ew_islands_step(ew_runtime *runtime, const ew_evaluator *evaluator,
                          ew_search *const *searches, const uint32_t *islands, uint32_t count,
                          uint32_t last, ew_error *error) {
    step work = {.flow = {evaluator, &work, count, advance, describe, deliver},
                 .islands = ew_allocate(count, sizeof *work.islands),
                 .last = last};
    if (!work.islands)
        return EW_FAIL_MEMORY(error);
    for (uint32_t i = 0; i < count; i++)
        work.islands[i] = (running_island){
            .search = searches[i], .index = islands[i], .generation = searches[i]->generation};
    return end_step(&work, NULL, 0, run_step(runtime, &work, error));
}

ew_status ew_searches_step_by(ew_span_solver *solver, void *context, ew_search *const *searches,
                              size_t count, uint32_t generations, ew_error *error) {
    step work;
    if (!begin_step(&work, NULL, searches, count, generations))
        return EW_FAIL_MEMORY(error);
    ew_status status = EW_OK;
    for (ew_flow_span span = {0}; span.stream < work.flow.streams; span.stream++)
        while (status == EW_OK && (span.end = advance(&work, span.stream)))
            status = solver(context, &work.flow, span, error);
    return end_step(&work, searches, count, status);
}
