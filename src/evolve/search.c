#include "evolve/search.h"

#include <stdlib.h>

#include "base/memory.h"

bool ew_search_init(ew_search *search, const ew_old_algorithm *algorithm, void *state,
                    const ew_search_plan *plan) {
    *search = (ew_search){.algorithm = algorithm,
                          .state = state,
                          .plan = *plan,
                          .history_step = EW_MIGRATION_INTERVAL};
    search->bred = ew_allocate(plan->islands, sizeof *search->bred);
    return ew_front_init(&search->front, plan->front_size, plan->genome_size, plan->reference) &&
           search->bred;
}

void ew_search_free(ew_search *search) {
    ew_front_free(&search->front);
    free(search->bred);
}

uint64_t ew_search_proposals(const ew_search *search) {
    const ew_search_plan *plan = &search->plan;
    return ew_min(plan->budget, (uint64_t)search->generation * plan->islands * plan->population);
}

uint32_t ew_search_brood_size(const ew_search *search, uint32_t island, uint32_t generation) {
    const ew_search_plan *plan = &search->plan;
    uint64_t before = ((uint64_t)generation * plan->islands + island) * plan->population;
    return before < plan->budget ? (uint32_t)ew_min(plan->population, plan->budget - before) : 0;
}

void ew_search_collect(ew_search *search) {
    for (uint32_t island = 0; island < search->plan.islands; island++)
        search->algorithm->offer_members(search->state, island, &search->front);
    double hypervolume = ew_front_hypervolume(&search->front);
    if (hypervolume > search->hypervolume)
        search->improved = search->generation;
    search->hypervolume = hypervolume;
}

static void extend_history(ew_search *search) {
    if (search->generation % search->history_step != 0)
        return;
    search->history[search->history_count++] = search->hypervolume;
    if (search->history_count < EW_HISTORY_SIZE)
        return;
    search->history_count /= 2;
    search->history_step *= 2;
    for (size_t i = 0; i < search->history_count; i++)
        search->history[i] = search->history[2 * i + 1];
}

static bool is_exhausted(const ew_search *search) {
    for (uint32_t island = 0; island < search->plan.islands; island++)
        if (search->bred[island] + EW_MIGRATION_INTERVAL > search->generation)
            return false;
    return true;
}

void ew_search_reach(ew_search *search, uint32_t generation) {
    search->generation = generation;
    if (generation % EW_MIGRATION_INTERVAL == 0) {
        ew_search_collect(search);
        extend_history(search);
        search->algorithm->migrate(search->state);
        if (search->plan.stall && generation - search->improved >= search->plan.stall)
            search->end = EW_SEARCH_STALLED;
        if (is_exhausted(search))
            search->end = EW_SEARCH_EXHAUSTED;
    }
    if (ew_search_proposals(search) == search->plan.budget)
        search->end = EW_SEARCH_SPENT;
}

void ew_search_transfer_island(ew_search *search, uint32_t island, ew_record *record) {
    EW_RECORD_VALUE(record, search->bred[island]);
    search->algorithm->transfer_island(search->state, island, record);
}

void ew_search_transfer(ew_search *search, ew_record *record) {
    EW_RECORD_VALUE(record, search->generation);
    ew_record_bounded(record, &search->end, EW_SEARCH_ENDS - 1);
    EW_RECORD_VALUE(record, search->improved);
    EW_RECORD_VALUE(record, search->hypervolume);
    EW_RECORD_VALUE(record, search->history_step);
    record->failed |= search->history_step == 0;
    ew_record_bounded(record, &search->history_count, EW_HISTORY_SIZE - 1);
    ew_record_bytes(record, search->history, search->history_count * sizeof *search->history);
    ew_record_bounded(record, &search->front.count, search->front.capacity);
    for (uint32_t i = 0; i < search->front.count; i++) {
        EW_RECORD_VALUE(record, search->front.points[i]);
        search->algorithm->transfer_genome(search->state, ew_front_genome(&search->front, i),
                                           record);
    }
    for (uint32_t island = 0; island < search->plan.islands; island++)
        ew_search_transfer_island(search, island, record);
}
