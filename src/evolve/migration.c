/* All offers are made before any is taken, so the order of islands does not matter.
 * kernels/optimize/migration.cl must choose the same migrants. */
#include "evolve/search.h"

uint32_t ew_island_emigrate(const ew_search *search, const ew_island *island, uint32_t most,
                            double *members) {
    if (!island->mirror)
        return search->plan.algorithm->emigrate(island->state, most, members);
    size_t count = ew_min(most, island->mirror->member_count);
    memcpy(members, island->mirror->members,
           count * ew_member_size(search->plan.space) * sizeof *members);
    return (uint32_t)count;
}

static void immigrate(const ew_search *search, ew_island *island, uint32_t count,
                      const double *members) {
    if (!island->mirror) {
        search->plan.algorithm->immigrate(island->state, count, members);
        return;
    }
    island->mirror->migrant_count = count;
    memcpy(island->mirror->migrants, members,
           count * ew_member_size(search->plan.space) * sizeof *members);
}

static size_t add_neighbour(uint32_t *neighbours, size_t count, uint32_t island, uint32_t other) {
    bool known = other == island;
    for (size_t i = 0; i < count; i++)
        known |= neighbours[i] == other;
    if (!known)
        neighbours[count++] = other;
    return count;
}

size_t ew_list_neighbours(ew_topology topology, uint32_t islands, uint32_t island,
                          uint32_t neighbours[EW_MOST_NEIGHBOURS]) {
    if (topology == EW_TOPOLOGY_RING)
        return add_neighbour(neighbours, 0, island, (island + islands - 1) % islands);
    uint32_t rows = (uint32_t)sqrt(islands);
    while (islands % rows != 0)
        rows--;
    uint32_t columns = islands / rows, row_start = island - island % columns;
    const uint32_t around[] = {
        row_start + (island + columns - 1) % columns, row_start + (island + 1) % columns,
        (island + islands - columns) % islands, (island + columns) % islands};
    size_t count = 0;
    for (size_t i = 0; i < EW_MOST_NEIGHBOURS; i++)
        count = add_neighbour(neighbours, count, island, around[i]);
    return count;
}

/* Offer k of island i has the index i * migrants + k. Members of fronts have no common order, so
 * there each island's k-th offers are shuffled. */
static size_t rank_offers(ew_search *search) {
    const ew_search_scratch *scratch = &search->scratch;
    const ew_space *space = search->plan.space;
    size_t size = ew_member_size(space), migrants = search->plan.migrants, count = 0;
    for (size_t i = 0; i < search->plan.islands; i++) {
        scratch->sent[i] = ew_island_emigrate(search, &search->islands[i], (uint32_t)migrants,
                                              scratch->members + i * migrants * size);
        for (uint64_t k = 0; k < scratch->sent[i]; k++) {
            uint32_t index = (uint32_t)(i * migrants + k);
            uint64_t draw = ew_mix(search->generation << 32 | index) >> 32;
            scratch->items[count++] = (ew_sort_item){k << 32 | draw, index};
        }
    }
    const double *outcomes = scratch->members + space->variables;
    if (space->objectives > 1)
        ew_sort(scratch->items, scratch->spare, count);
    else
        ew_sort_by(scratch->items, scratch->spare, count, outcomes, size);
    ew_sort_by(scratch->items, scratch->spare, count, outcomes + space->objectives, size);
    for (uint32_t place = 0; place < count; place++)
        scratch->places[scratch->items[place].index] = place;
    return count;
}

static size_t list_nearby_offers(ew_search *search, uint32_t island) {
    const ew_search_scratch *scratch = &search->scratch;
    const ew_search_plan *plan = &search->plan;
    uint32_t neighbours[EW_MOST_NEIGHBOURS];
    size_t count = 0;
    for (size_t n = ew_list_neighbours(plan->topology, plan->islands, island, neighbours);
         n-- > 0;) {
        for (uint32_t k = 0; k < scratch->sent[neighbours[n]]; k++) {
            uint32_t index = neighbours[n] * plan->migrants + k;
            scratch->items[count++] = (ew_sort_item){scratch->places[index], index};
        }
    }
    ew_sort(scratch->items, scratch->spare, count);
    return count;
}

void ew_search_migrate(ew_search *search) {
    const ew_search_scratch *scratch = &search->scratch;
    const ew_search_plan *plan = &search->plan;
    size_t size = ew_member_size(search->plan.space), offers = rank_offers(search);
    for (uint32_t island = 0; island < plan->islands; island++) {
        if (plan->topology != EW_TOPOLOGY_FULL)
            offers = list_nearby_offers(search, island);
        uint32_t taken = 0;
        for (size_t i = 0; i < offers && taken < plan->migrants; i++) {
            size_t index = scratch->items[i].index;
            const double *member = scratch->members + index * size;
            if (index / plan->migrants != island && !isinf(member[plan->space->variables]))
                memcpy(scratch->arrivals + taken++ * size, member, size * sizeof *member);
        }
        if (taken)
            immigrate(search, &search->islands[island], taken, scratch->arrivals);
    }
}
