/* Cuts a step of several searches into work. Where the CPU is alone and islands are enough to keep
 * its threads busy, a job is a whole island. Otherwise each island is a stream of a flow, and its
 * candidates go wherever they are scored soonest. Both ways make the same calls on each island. */
#include "select/search/step.h"

#include <stdlib.h>

#include "base/error.h"

/* Multiply-adds of a generation below which sharing it costs more than it saves. */
static const double LEAST_SHARED_COST = 4e6;

/* The same measure for the page faults of a new island. */
static const double ALLOCATION_COST = 2e5;

typedef struct running_island {
    ew_island *island;
    uint32_t generation; /* the next to breed */
    bool bred;           /* candidates wait to be accepted */
    char apart[EW_CACHE_LINE];
} running_island;

typedef struct running_step {
    ew_flow flow;
    const ew_search_plan *plan;
    running_island *islands;
    uint32_t last; /* the generation at which to stop */
} running_step;

/* The population, or fewer as the budget ends. */
static uint32_t count_offspring(const ew_search_plan *plan, uint32_t island, uint32_t generation) {
    uint64_t before = ((uint64_t)generation * plan->islands + island) * plan->population;
    return before < plan->budget ? (uint32_t)ew_min(plan->population, plan->budget - before) : 0;
}

static uint32_t advance(void *context, uint32_t stream) {
    const running_step *work = context;
    running_island *own = &work->islands[stream];
    ew_island *island = own->island;
    for (;; own->bred = true) {
        if (own->bred)
            work->plan->algorithm->accept(island->state);
        if (own->generation == work->last)
            return 0;
        ew_subset_island_seek(island->state, own->generation,
                              count_offspring(work->plan, island->plan.island, own->generation));
        own->generation++;
        uint32_t waiting = work->plan->algorithm->propose(island->state).count;
        if (waiting) {
            island->last_new = own->generation;
            own->bred = true;
            return waiting;
        }
    }
}

static void describe(void *context, uint32_t stream, uint32_t item, ew_flow_request *request) {
    ew_subset_island_describe(((const running_step *)context)->islands[stream].island->state, item,
                              request);
}

static void deliver(void *context, uint32_t stream, uint32_t item, const ew_answer *answer) {
    ew_subset_island_deliver(((const running_step *)context)->islands[stream].island->state, item,
                             answer);
}

static bool advance_island(void *context, size_t index, ew_workspace *workspace) {
    const running_step *work = context;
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
    return !flow->evaluator->type->encode || ew_runtime_is_in_job(runtime) ||
           ((even || cheap) && !ew_runtime_has_devices(runtime));
}

static bool allocate_islands(const void *context, size_t begin, size_t end) {
    const running_step *work = context;
    for (size_t i = begin; i < end; i++)
        if (!ew_subset_island_allocate(work->islands[i].island->state))
            return false;
    return true;
}

static ew_status run(const ew_subset_step *step, running_step *work, ew_error *error) {
    static const ew_job_kind advance_job = {.run = advance_island};
    for (uint32_t i = 0; i < step->islands.count; i++)
        work->islands[i] = (running_island){
            ew_numbered_island(step->searches, step->islands.tasks[i]), .generation = step->from};
    if (!ew_run_ranges(step->runtime, allocate_islands, work, step->islands.count,
                       step->from ? 0 : ALLOCATION_COST))
        return EW_FAIL_MEMORY(error);
    if (!step->solver)
        return whole_islands_suit(step->runtime, &work->flow, work->plan->population)
                   ? ew_runtime_run(step->runtime, &advance_job, work, work->flow.streams, error)
                   : ew_runtime_flow(step->runtime, &work->flow, error);
    for (ew_flow_span span = {0}; span.stream < work->flow.streams; span.stream++)
        while ((span.end = advance(work, span.stream)))
            EW_TRY(step->solver(step->context, &work->flow, span, error));
    return EW_OK;
}

ew_status ew_subset_step_run(const ew_subset_step *step, ew_error *error) {
    running_step work = {
        .flow = {step->evaluator, &work, step->islands.count, advance, describe, deliver},
        .plan = &step->searches->plan,
        .islands = ew_allocate(step->islands.count, sizeof *work.islands),
        .last = step->to};
    ew_status status = work.islands ? run(step, &work, error) : EW_FAIL_MEMORY(error);
    free(work.islands);
    return status;
}

uint64_t ew_subset_search_proposals(const ew_search *search) {
    const ew_search_plan *plan = &search->plan;
    return ew_min(plan->budget, search->generation * plan->islands * plan->population);
}

uint32_t ew_subset_search_next_stop(const ew_search *search) {
    const ew_search_plan *plan = &search->plan;
    uint64_t spent = (plan->budget - 1) / ((uint64_t)plan->islands * plan->population) + 1;
    return (uint32_t)ew_min(spent, ew_search_next_meeting(search));
}

double ew_subset_search_collect(ew_search *search) {
    const ew_search_plan *plan = &search->plan;
    for (const ew_island *island = search->islands; island < search->islands + plan->islands;
         island++) {
        double *member = search->scratch.members;
        for (uint32_t count = ew_island_emigrate(search, island, plan->population, member);
             count > 0; count--) {
            const double *values = member + plan->space->variables;
            ew_front_offer(&search->front, (ew_point){(float)values[0], (float)values[1]}, member);
            member += ew_member_size(plan->space);
        }
    }
    return ew_front_hypervolume(&search->front);
}

/* No island has bred anything new since the last meeting. */
static bool is_exhausted(const ew_search *search) {
    for (uint32_t island = 0; island < search->plan.islands; island++)
        if (search->islands[island].last_new + EW_MIGRATION_INTERVAL > search->generation)
            return false;
    return true;
}

void ew_subset_search_reach(ew_search *search, uint32_t generation) {
    search->generation = generation;
    if (ew_search_is_due(search, EW_MIGRATION_INTERVAL)) {
        double hypervolume = ew_subset_search_collect(search);
        ew_search_assess(search, (ew_outcome){-hypervolume, 0},
                         (ew_milestone){.value = hypervolume});
        search->record.value = -hypervolume; /* which rounding may have lowered */
        if (search->plan.islands > 1)
            ew_search_migrate(search);
        if (is_exhausted(search))
            search->ended = EW_STOP_EXHAUSTED + 1;
    }
    if (ew_subset_search_proposals(search) == search->plan.budget)
        search->ended = EW_STOP_EVALUATIONS + 1;
}

/* A record holds counts in 32 bits. */
static void transfer_count(uint64_t *count, ew_record *record) {
    uint32_t stored = (uint32_t)*count;
    EW_RECORD_VALUE(record, stored);
    *count = stored;
}

void ew_subset_search_transfer(ew_search *search, const uint32_t *items, ew_record *record) {
    static const uint32_t ends[] = {0, EW_STOP_EVALUATIONS + 1, EW_STOP_STALL + 1,
                                    EW_STOP_EXHAUSTED + 1};
    uint32_t end = 0;
    while (ends[end] != search->ended)
        end++;
    double hypervolume = 0 - search->record.value;
    transfer_count(&search->generation, record);
    ew_record_bounded(record, &end, sizeof ends / sizeof *ends - 1);
    search->ended = ends[end];
    transfer_count(&search->improved, record);
    EW_RECORD_VALUE(record, hypervolume);
    search->record.value = -hypervolume;
    transfer_count(&search->history_step, record);
    record->failed |= search->history_step == 0;
    ew_record_bounded(record, &search->history_count, EW_HISTORY_SIZE - 1);
    for (uint32_t i = 0; i < search->history_count; i++)
        EW_RECORD_VALUE(record, search->history[i].value);
    ew_record_bounded(record, &search->front.count, search->front.capacity);
    for (uint32_t i = 0; i < search->front.count; i++) {
        EW_RECORD_VALUE(record, search->front.points[i]);
        ew_subset_transfer(search->islands->plan.problem, ew_front_genome(&search->front, i), items,
                           record);
    }
}
