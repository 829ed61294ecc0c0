#include "select/search/prices.h"

#include "select/fitness/fitness.h"
#include "select/maths/logarithm.h"

/* The penalty that an item adds to the loss. Among thousands, some improve any fitness by chance,
 * and that gain falls with the square root of the rows. With n rows, k free places, the item's
 * false discovery rate q, its shortlist rank r and its cost c over the mean cost, the penalty is
 *     base / n + (q_value * q + rank * max(0, ln(2 r / k)) / k + cost * c) / sqrt(n).
 * For classes it is added to the loss, and for a number it is a share of the loss. */
static const struct rates {
    double base, q_value, rank, cost;
} CLASS_RATES = {0.01, 0.05, 0.4, 0.02}, NUMBER_RATES = {0.1, 2, 4, 0.2};

/* What a dimension gains by luck, times the rows, as in Akaike's criterion. */
static const double DIMENSION_RATE = 2;

static bool set_costs(const ew_scope *scope, ew_split *split) {
    ew_subset_space *space = &split->task.space;
    space->max_cost = ew_cost_limit(scope->options);
    if (!scope->problem->costs)
        return true;
    double *costs = ew_arena_allocate(&split->memory, space->candidates, sizeof *costs);
    for (uint32_t i = 0; costs && i < space->candidates; i++)
        costs[i] = scope->problem->costs[split->shortlist[i]];
    space->costs = costs;
    return costs != NULL;
}

static double price_luck(const ew_scope *scope, const ew_split *split, uint32_t place,
                         double relative_cost) {
    const ew_subset_space *space = &split->task.space;
    struct rates rates = split->whole.classes ? CLASS_RATES : NUMBER_RATES;
    double rows = split->whole.rows.count,
           places = (double)ew_free_places(scope->options, scope->options->max_features);
    double luck = rates.q_value * split->screen.q_values[split->shortlist[place]];
    if (space->head_start)
        luck += rates.rank / places * fmax(0, ew_logarithm(2 * (place - space->kept + 1) / places));
    luck += rates.cost * relative_cost;
    return rates.base / rows + luck / sqrt(rows);
}

static double price_dimensions(const ew_scope *scope, const ew_split *split, uint32_t place,
                               double relative_cost) {
    double further = (double)ew_item_dimensions(scope->problem, split->shortlist[place]) - 1;
    double rows = split->whole.rows.count;
    return DIMENSION_RATE * further / (1 + split->tuning.penalty) / rows +
           NUMBER_RATES.cost * relative_cost / sqrt(rows);
}

bool ew_set_prices(const ew_scope *scope, ew_split *split) {
    ew_pricing pricing = split->whole.type->pricing;
    if (!set_costs(scope, split))
        return false;
    if (pricing == EW_NO_PRICES || ew_scorer_searches(scope->options))
        return true;
    const ew_subset_space *space = &split->task.space;
    double total = 0;
    for (uint32_t i = space->kept; space->costs && i < space->candidates; i++)
        total += space->costs[i];
    float *prices = ew_arena_allocate(&split->memory, space->candidates, sizeof *prices);
    for (uint32_t i = space->kept; prices && i < space->candidates; i++) {
        double cost = total > 0 ? space->costs[i] * (space->candidates - space->kept) / total : 0;
        prices[i] = (float)(pricing == EW_PRICE_LUCK ? price_luck : price_dimensions)(scope, split,
                                                                                      i, cost);
    }
    split->task.prices = prices;
    split->task.prices_are_shares = pricing != EW_PRICE_LUCK || !split->whole.classes;
    return prices != NULL;
}
