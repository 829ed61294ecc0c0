/* Cuts a step of several searches into jobs: whole islands, or chunks of their candidates when
 * islands are too few for the workers. Both ways make the same calls on each island. */
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "evolve/search.h"

/* Multiply-adds below which a chunk costs more to hand out than it saves. */
static const double LEAST_CHUNK_COST = 3e5;
enum { CHUNKS_A_THREAD = 4 };

typedef struct running_island {
    ew_search *search;
    uint32_t index;
    uint32_t waiting; /* candidates without a score */
} running_island;

typedef struct step {
    running_island *islands;
    size_t island_count;
    uint32_t first, last; /* generations; `last` is not bred */
    uint32_t current;     /* in chunks: the generation to breed next */
    uint32_t chunks;      /* an island */
} step;

static void propose(running_island *island, uint32_t generation) {
    ew_search *search = island->search;
    ew_brood brood = {island->index, generation,
                      ew_search_brood_size(search, island->index, generation)};
    island->waiting = search->algorithm->propose(search->state, brood);
    if (island->waiting)
        search->bred[island->index] = generation + 1;
}

static bool score(const running_island *island, uint32_t begin, uint32_t end,
                  ew_workspace *workspace) {
    const ew_search *search = island->search;
    workspace->evaluations += end - begin;
    return search->algorithm->score(search->state, island->index, begin, end, workspace);
}

static void accept(const running_island *island) {
    island->search->algorithm->accept(island->search->state, island->index);
}

static bool advance_island(void *context, size_t index, ew_workspace *workspace) {
    const step *work = context;
    running_island island = work->islands[index];
    for (uint32_t generation = work->first; generation < work->last; generation++) {
        propose(&island, generation);
        if (!score(&island, 0, island.waiting, workspace))
            return false;
        accept(&island);
    }
    return true;
}

static void transfer_island(void *context, size_t index, ew_record *record) {
    const running_island *island = &((step *)context)->islands[index];
    ew_search_transfer_island(island->search, island->index, record);
}

static bool turn_generation(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    step *work = context;
    if (work->current > work->first)
        accept(&work->islands[index]);
    if (work->current < work->last)
        propose(&work->islands[index], work->current);
    return true;
}

static bool score_chunk(void *context, size_t index, ew_workspace *workspace) {
    const step *work = context;
    const running_island *island = &work->islands[index / work->chunks];
    uint64_t chunk = index % work->chunks, waiting = island->waiting;
    return score(island, (uint32_t)(waiting * chunk / work->chunks),
                 (uint32_t)(waiting * (chunk + 1) / work->chunks), workspace);
}

static const ew_job_kind advance_job = {.run = advance_island, .transfer = transfer_island};
static const ew_job_kind turn_job = {.run = turn_generation};
static const ew_job_kind score_job = {.run = score_chunk};

static ew_status run_in_chunks(ew_runtime *runtime, step *work, ew_error *error) {
    for (work->current = work->first;; work->current++) {
        EW_TRY(ew_runtime_run(runtime, &turn_job, work, work->island_count, error));
        if (work->current == work->last)
            return EW_OK;
        EW_TRY(ew_runtime_run(runtime, &score_job, work, work->island_count * work->chunks, error));
    }
}

/* 1 where whole islands keep the threads busy. */
static uint32_t chunks_an_island(const ew_search_plan *plan, size_t islands, size_t threads) {
    if (10 * islands >= 9 * ew_round_up(islands, threads))
        return 1;
    size_t wanted = ew_divide_up(CHUNKS_A_THREAD * threads, ew_max(1, islands));
    size_t affordable = (size_t)(plan->score_cost * plan->population / LEAST_CHUNK_COST);
    return (uint32_t)ew_max(1, ew_min(ew_min(wanted, affordable), plan->population));
}

static uint32_t last_generation(const ew_search *search, uint32_t generations) {
    const ew_search_plan *plan = &search->plan;
    uint64_t spent = (plan->budget - 1) / ((uint64_t)plan->islands * plan->population) + 1;
    uint64_t migration = ew_round_up(search->generation + 1, EW_MIGRATION_INTERVAL);
    return (uint32_t)ew_min((uint64_t)search->generation + generations, ew_min(spent, migration));
}

ew_status ew_searches_step(ew_runtime *runtime, ew_search *const *searches, size_t count,
                           uint32_t generations, ew_error *error) {
    const ew_search_plan *plan = &searches[0]->plan;
    step work = {.islands = ew_allocate(count * plan->islands, sizeof *work.islands),
                 .island_count = count * plan->islands,
                 .first = searches[0]->generation,
                 .last = last_generation(searches[0], generations)};
    if (!work.islands)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < work.island_count; i++)
        work.islands[i] = (running_island){searches[i / plan->islands], i % plan->islands, 0};
    work.chunks = chunks_an_island(plan, work.island_count, ew_runtime_width(runtime));
    ew_status status = work.chunks > 1
                           ? run_in_chunks(runtime, &work, error)
                           : ew_runtime_run(runtime, &advance_job, &work, work.island_count, error);
    for (size_t i = 0; status == EW_OK && i < count; i++)
        ew_search_reach(searches[i], work.last);
    free(work.islands);
    return status;
}
