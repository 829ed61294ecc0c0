/* Every island offers its best members, and takes in the best of those that its neighbours offer.
 * All offers are made before any is taken, so the order of islands does not matter. */
#include "optimize/migration.h"

#include "optimize/optimizer.h"

uint32_t ew_island_emigrate(const ew_optimizer *optimizer, const ew_island *island, uint32_t most,
                            double *members) {
    if (!island->mirror)
        return optimizer->algorithm->emigrate(island->state, most, members);
    size_t count = ew_min(most, island->mirror->member_count);
    memcpy(members, island->mirror->members,
           count * ew_member_size(&optimizer->space) * sizeof *members);
    return (uint32_t)count;
}

void ew_island_immigrate(const ew_optimizer *optimizer, ew_island *island, uint32_t count,
                         const double *members) {
    if (!island->mirror) {
        optimizer->algorithm->immigrate(island->state, count, members);
        return;
    }
    island->mirror->migrant_count = count;
    memcpy(island->mirror->migrants, members,
           count * ew_member_size(&optimizer->space) * sizeof *members);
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
static size_t rank_offers(ew_optimizer *optimizer) {
    const ew_space *space = &optimizer->space;
    size_t size = ew_member_size(space), migrants = optimizer->options.migrants, count = 0;
    for (size_t i = 0; i < optimizer->options.islands; i++) {
        optimizer->sent[i] =
            ew_island_emigrate(optimizer, &optimizer->islands[i], (uint32_t)migrants,
                               optimizer->members + i * migrants * size);
        for (uint64_t k = 0; k < optimizer->sent[i]; k++) {
            uint32_t index = (uint32_t)(i * migrants + k);
            uint64_t lot = ew_mix(optimizer->watch.generation << 32 | index) >> 32;
            optimizer->items[count++] = (ew_sort_item){k << 32 | lot, index};
        }
    }
    const double *outcomes = optimizer->members + space->variables;
    if (space->objectives > 1)
        ew_sort(optimizer->items, optimizer->spare, count);
    else
        ew_sort_by(optimizer->items, optimizer->spare, count, outcomes, size);
    ew_sort_by(optimizer->items, optimizer->spare, count, outcomes + space->objectives, size);
    for (uint32_t place = 0; place < count; place++)
        optimizer->places[optimizer->items[place].index] = place;
    return count;
}

static size_t list_nearby_offers(ew_optimizer *optimizer, uint32_t island) {
    const ew_optimize_options *options = &optimizer->options;
    uint32_t neighbours[EW_MOST_NEIGHBOURS];
    size_t count = 0;
    for (size_t n = ew_list_neighbours(options->topology, options->islands, island, neighbours);
         n-- > 0;) {
        for (uint32_t k = 0; k < optimizer->sent[neighbours[n]]; k++) {
            uint32_t index = neighbours[n] * options->migrants + k;
            optimizer->items[count++] = (ew_sort_item){optimizer->places[index], index};
        }
    }
    ew_sort(optimizer->items, optimizer->spare, count);
    return count;
}

void ew_migrate(ew_optimizer *optimizer) {
    const ew_optimize_options *options = &optimizer->options;
    size_t size = ew_member_size(&optimizer->space), offers = rank_offers(optimizer);
    for (uint32_t island = 0; island < options->islands; island++) {
        if (options->topology != EW_TOPOLOGY_FULL)
            offers = list_nearby_offers(optimizer, island);
        uint32_t taken = 0;
        for (size_t i = 0; i < offers && taken < options->migrants; i++) {
            size_t index = optimizer->items[i].index;
            const double *member = optimizer->members + index * size;
            if (index / options->migrants != island && !isinf(member[optimizer->space.variables]))
                memcpy(optimizer->arrivals + taken++ * size, member, size * sizeof *member);
        }
        if (taken)
            ew_island_immigrate(optimizer, &optimizer->islands[island], taken, optimizer->arrivals);
    }
}
