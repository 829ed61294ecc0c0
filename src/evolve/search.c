#include "evolve/search.h"

#include <stdlib.h>

const char *ew_stop_name(ew_stop stop) {
    static const char *const names[] = {"evaluations", "time",   "stall",      "exhausted",
                                        "interrupted", "target", "generations"};
    return stop <= EW_STOP_GENERATIONS ? names[stop] : "unknown";
}

ew_search_scratch ew_search_scratch_take(ew_store *store, const ew_search_plan *plan) {
    size_t islands = plan->islands, migrants = plan->migrants, size = ew_member_size(plan->space);
    ew_search_scratch scratch;
    EW_TAKE(store, scratch.members, islands * ew_members_given(plan) * size);
    EW_TAKE(store, scratch.arrivals, migrants * size);
    EW_TAKE(store, scratch.items, (islands + EW_MOST_NEIGHBOURS) * migrants);
    EW_TAKE(store, scratch.spare, (islands + EW_MOST_NEIGHBOURS) * migrants);
    EW_TAKE(store, scratch.places, islands * migrants);
    EW_TAKE(store, scratch.sent, islands);
    return scratch;
}

bool ew_search_init(ew_search *search, const ew_search_plan *plan, ew_search_scratch scratch) {
    *search = (ew_search){.plan = *plan,
                          .scratch = scratch,
                          .islands = ew_allocate(plan->islands, sizeof(ew_island)),
                          .history = ew_allocate(plan->history_size, sizeof(ew_milestone)),
                          .history_step = plan->history_step};
    for (uint32_t i = 0; search->islands && i < plan->islands; i++)
        search->islands[i].plan = (ew_island_plan){
            .space = plan->space, .seed = plan->seed, .island = i, .population = plan->population};
    return ew_front_init(&search->front, plan->front_size, plan->space->variables * sizeof(double),
                         plan->reference) &&
           search->islands && search->history;
}

void ew_search_free(ew_search *search) {
    for (uint32_t i = 0; search->islands && i < search->plan.islands; i++)
        ew_island_release(search, &search->islands[i]);
    ew_front_free(&search->front);
    free(search->islands);
    free(search->history);
}

bool ew_island_renew(const ew_search *search, ew_island *island) {
    ew_island_release(search, island);
    island->state = search->plan.algorithm->create(&island->plan, search->plan.isa);
    return island->state != NULL;
}

void ew_island_release(const ew_search *search, ew_island *island) {
    if (island->state)
        search->plan.algorithm->destroy(island->state);
    island->state = NULL;
}

uint64_t ew_search_next_meeting(const ew_search *search) {
    const ew_search_plan *plan = &search->plan;
    const uint64_t intervals[] = {search->history_step, plan->stall_interval, plan->target_interval,
                                  plan->migration_interval};
    uint64_t next = UINT64_MAX;
    for (size_t i = 0; i < sizeof intervals / sizeof *intervals; i++)
        if (intervals[i])
            next = ew_min(next, ew_round_up(search->generation + 1, intervals[i]));
    return next;
}

/* When the list is full, every other entry goes and the step doubles. Returns whether it was. */
static bool count_milestone(ew_search *search) {
    if (++search->history_count < search->plan.history_size)
        return false;
    search->history_count /= 2;
    search->history_step *= 2;
    return true;
}

uint64_t ew_search_skip_to_meeting(ew_search *copy) {
    copy->generation = ew_search_next_meeting(copy);
    if (ew_search_is_due(copy, copy->history_step))
        count_milestone(copy);
    return copy->generation;
}

static void extend_history(ew_search *search, ew_milestone milestone) {
    search->history[search->history_count] = milestone;
    if (!count_milestone(search))
        return;
    for (size_t i = 0; i < search->history_count; i++)
        search->history[i] = search->history[2 * i + 1];
}

void ew_search_assess(ew_search *search, ew_outcome quality, ew_milestone milestone) {
    const ew_search_plan *plan = &search->plan;
    if (ew_is_better(quality, search->record)) {
        search->record = quality;
        search->improved = search->generation;
    }
    if (ew_search_is_due(search, search->history_step))
        extend_history(search, milestone);
    uint64_t idle = search->generation - search->improved;
    if (ew_search_is_due(search, plan->stall_interval) && idle >= plan->stall &&
        (!plan->algorithm->patience ||
         idle * plan->population >= plan->algorithm->patience(plan->space)))
        search->ended = EW_STOP_STALL + 1;
}
