#include "balance/axis.h"

#include "balance/numbers.h"
#include "base/memory.h"

/* More blocks than this are joined, so that a double tells any two cuts well apart. */
static const size_t MOST_BLOCKS = UINT32_MAX;
/* An item that is said to be free still takes this part of the mean cost. */
static const double LEAST_COST = 1e-4;

static size_t count_parts(size_t whole, size_t part) {
    return whole / part + (whole % part != 0);
}

static void place_by_costs(ew_balance_axis *axis, const double *costs) {
    double most = 0, mean = 0, sum = 0;
    for (size_t item = 0; item < axis->items; item++)
        most = greater(most, costs[item]);
    most = most > 0 ? most : 1;
    for (size_t item = 0; item < axis->items; item++)
        mean += costs[item] / most / (double)axis->items;
    double least = mean > 0 ? LEAST_COST * mean : 1;
    for (size_t cut = 1, item = 0; cut <= axis->blocks; cut++) {
        for (size_t end = ew_balance_axis_item(axis, cut); item < end; item++)
            sum += greater(costs[item] / most, least);
        axis->places[cut] = sum;
    }
    for (size_t cut = 1; cut <= axis->blocks; cut++)
        axis->places[cut] /= sum;
}

bool ew_balance_axis_start(ew_balance_axis *axis, size_t items, const ew_balancer_options *options,
                           ew_arena *arena) {
    size_t block = ew_max(ew_min(options->block, items), 1);
    block *= ew_max(count_parts(count_parts(items, block), MOST_BLOCKS), 1);
    *axis = (ew_balance_axis){items, block, count_parts(items, block), NULL,
                              (double)block / (double)ew_max(items, 1)};
    if (!options->costs)
        return true;
    axis->places = ew_arena_allocate(arena, axis->blocks + 1, sizeof *axis->places);
    if (axis->places)
        place_by_costs(axis, options->costs);
    return axis->places != NULL;
}

size_t ew_balance_axis_cut_below(const ew_balance_axis *axis, double place) {
    if (place >= 1)
        return axis->blocks;
    if (!(place > 0))
        return 0;
    if (!axis->places)
        return ew_min((size_t)(int64_t)(place / axis->block_width), axis->blocks);
    size_t low = 0;
    for (size_t high = axis->blocks; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(axis->places[middle] <= place ? &low : &high) = middle;
    }
    return low;
}

size_t ew_balance_axis_cut_above(const ew_balance_axis *axis, double place) {
    size_t cut = ew_balance_axis_cut_below(axis, place);
    return cut + (cut < axis->blocks && ew_balance_axis_place(axis, cut) < place);
}
