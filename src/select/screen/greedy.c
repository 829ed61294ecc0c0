#include "select/screen/greedy.h"

#include "select/screen/univariate.h"

/* The candidates' columns should stay in the cache. */
enum { MOST_CANDIDATES = 1000, CANDIDATE_FLOATS = 1 << 18 };

static uint32_t dimensions_at(const ew_item_design *design, uint32_t place) {
    return design->first[place + 1] - design->first[place];
}

/* An item of several dimensions gets the gain of one that stands as far above chance. */
static float pool_gains(const float *gains, uint32_t count, float by_chance) {
    float excess = 0;
    for (uint32_t d = 0; d < count; d++)
        excess += gains[d] - by_chance;
    return by_chance + excess / sqrtf((float)count);
}

/* The target of the training rows, with a weight of 0 for the others. */
static bool restrict_target(ew_greedy *greedy, ew_coded_target *own) {
    const ew_greedy_plan *plan = &greedy->plan;
    const ew_coded_target *all = plan->target;
    if (!ew_coded_target_init(own, all->outputs, all->width, &greedy->memory))
        return false;
    double total = 0, squares = 0;
    for (uint32_t i = 0; i < plan->training.count; i++)
        total += all->weights[plan->training.rows[i]];
    for (uint32_t i = 0; i < plan->training.count; i++) {
        uint32_t row = plan->training.rows[i];
        own->weights[row] = (float)(all->weights[row] / total);
        squares += (double)own->weights[row] * own->weights[row];
    }
    greedy->rows = 1 / squares;
    for (size_t first = 0; first < (size_t)all->outputs * all->width; first += all->width) {
        float mean = (float)ew_dot(plan->kernels, all->values + first, own->weights, all->width);
        for (size_t row = 0; row < all->width; row++)
            own->values[first + row] = (all->values[first + row] - mean) * own->weights[row];
        greedy->variance +=
            (float)ew_dot(plan->kernels, all->values + first, own->values + first, all->width);
    }
    return true;
}

/* `cross` gets the product of each of the design's columns with each weighted output. */
static bool choose_candidates(ew_greedy *greedy, const ew_coded_target *own, ew_columns cross) {
    enum { AT_ONCE = 8 };
    const ew_item_design *design = greedy->plan.design;
    float *gains = ew_floats(&greedy->memory, design->columns.count);
    float *merits = ew_floats(&greedy->memory, design->count);
    greedy->places = ew_arena_allocate(&greedy->memory, design->count, sizeof *greedy->places);
    if (!gains || !merits || !greedy->places)
        return false;
    for (size_t first = 0; first < design->columns.count; first += AT_ONCE)
        for (size_t output = 0; output < own->outputs; output++)
            greedy->plan.kernels->dots(
                own->values + output * own->width,
                ew_columns_from(design->columns, first,
                                ew_min(AT_ONCE, design->columns.count - first)),
                ew_column_at(cross, output) + first, 1);
    for (size_t output = 0; output < own->outputs; output++)
        for (size_t d = 0; d < design->columns.count; d++)
            gains[d] += ew_column_at(cross, output)[d] * ew_column_at(cross, output)[d];
    for (uint32_t i = 0; i < design->count; i++)
        merits[i] = i < greedy->plan.options->keep_count
                        ? INFINITY
                        : pool_gains(gains + design->first[i], dimensions_at(design, i),
                                     (float)(1 / greedy->rows));
    size_t least = 2 * (size_t)greedy->plan.options->max_features;
    size_t most = ew_min(design->count, ew_max(least, MOST_CANDIDATES));
    if (!ew_rank_by_merit(merits, design->count, most, greedy->places))
        return false;
    size_t affordable =
        ew_min(MOST_CANDIDATES, CANDIDATE_FLOATS / ew_max(1, greedy->plan.training.count));
    greedy->first = ew_arena_allocate(&greedy->memory, most + 1, sizeof *greedy->first);
    for (uint32_t i = 0; greedy->first && i < most && (i < least || greedy->first[i] < affordable);
         i++) {
        greedy->first[i + 1] = greedy->first[i] + dimensions_at(design, greedy->places[i]);
        greedy->count++;
    }
    return greedy->first != NULL;
}

static void copy_dimension(const ew_greedy *greedy, const float *from, const float *weights,
                           const float *roots, size_t dimension) {
    const ew_greedy_plan *plan = &greedy->plan;
    float mean = (float)ew_dot(plan->kernels, from, weights, plan->target->width);
    float *column = ew_column_at(greedy->columns, dimension);
    for (size_t i = 0; i < plan->training.count; i++)
        column[i] = (from[plan->training.rows[i]] - mean) * roots[i];
    for (size_t i = 0; i < plan->tests.count; i++)
        ew_column_at(greedy->tests, dimension)[i] = from[plan->tests.rows[i]] - mean;
    ew_column_at(greedy->products, plan->target->outputs)[dimension] =
        (float)ew_dot(plan->kernels, column, column, greedy->columns.width);
}

static bool copy_candidates(ew_greedy *greedy, const ew_coded_target *own, ew_columns cross) {
    const ew_greedy_plan *plan = &greedy->plan;
    uint32_t dimensions = greedy->first[greedy->count];
    greedy->columns = ew_columns_new(dimensions, plan->training.count, &greedy->memory);
    greedy->tests = ew_columns_new(dimensions, plan->tests.count, &greedy->memory);
    greedy->products = ew_columns_new(own->outputs + 1, dimensions, &greedy->memory);
    float *roots = ew_floats(&greedy->memory, plan->training.count);
    if (!greedy->columns.values || !greedy->tests.values || !greedy->products.values || !roots)
        return false;
    for (size_t i = 0; i < plan->training.count; i++)
        roots[i] = sqrtf(own->weights[plan->training.rows[i]]);
    for (uint32_t i = 0; i < greedy->count; i++) {
        size_t from = plan->design->first[greedy->places[i]];
        for (size_t d = greedy->first[i]; d < greedy->first[i + 1]; d++, from++) {
            copy_dimension(greedy, ew_column_at(plan->design->columns, from), own->weights, roots,
                           d);
            for (size_t output = 0; output < own->outputs; output++)
                ew_column_at(greedy->products, output)[d] = ew_column_at(cross, output)[from];
        }
    }
    return true;
}

static double cost_of(const ew_greedy *greedy, uint32_t candidate) {
    const double *costs = greedy->plan.problem->costs;
    return costs ? costs[greedy->plan.items[greedy->places[candidate]]] : 0;
}

/* Of two items that gain about as much, the cheaper is taken. */
static bool set_discounts(ew_greedy *greedy) {
    double total = 0;
    for (uint32_t i = 0; i < greedy->count; i++)
        total += cost_of(greedy, i);
    if (total == 0)
        return true;
    greedy->discounts = ew_floats(&greedy->memory, greedy->count);
    for (uint32_t i = 0; greedy->discounts && i < greedy->count; i++)
        greedy->discounts[i] = (float)(1 / sqrt(1 + cost_of(greedy, i) / total * greedy->count));
    return greedy->discounts != NULL;
}

bool ew_greedy_init(ew_greedy *greedy, const ew_greedy_plan *plan) {
    *greedy = (ew_greedy){.plan = *plan};
    ew_arena *memory = &greedy->memory;
    ew_coded_target own;
    ew_columns cross = ew_columns_new(plan->target->outputs, plan->design->columns.count, memory);
    if (!cross.values || !restrict_target(greedy, &own) ||
        !choose_candidates(greedy, &own, cross) || !copy_candidates(greedy, &own, cross) ||
        !set_discounts(greedy))
        return false;
    uint32_t dimensions = greedy->columns.count, widest = 0;
    for (uint32_t i = 0; i < greedy->count; i++)
        widest = (uint32_t)ew_max(widest, greedy->first[i + 1] - greedy->first[i]);
    greedy->most_steps =
        (uint32_t)ew_min(EW_MOST_RIDGE_DIMENSIONS, (size_t)widest * plan->options->max_features);
    greedy->cached = ew_arena_allocate(memory, dimensions, sizeof(float *));
    greedy->taken = ew_arena_allocate(memory, greedy->count, sizeof *greedy->taken);
    greedy->left = ew_columns_copy(greedy->products, memory);
    greedy->factor =
        ew_columns_new(greedy->most_steps, greedy->left.width + greedy->tests.width, memory);
    greedy->predicted = ew_columns_new(own.outputs, plan->tests.count, memory);
    greedy->gains = ew_floats(memory, dimensions);
    greedy->spare = ew_floats(memory, greedy->most_steps);
    return greedy->cached && greedy->taken && greedy->left.values && greedy->factor.values &&
           greedy->predicted.values && greedy->gains && greedy->spare;
}

void ew_greedy_free(ew_greedy *greedy) {
    ew_arena_free(&greedy->memory);
}

void ew_greedy_start(ew_greedy *greedy, float penalty) {
    ew_columns left = greedy->left, predicted = greedy->predicted;
    memcpy(left.values, greedy->products.values, (size_t)left.count * left.stride * sizeof(float));
    memset(predicted.values, 0, (size_t)predicted.count * predicted.stride * sizeof(float));
    memset(greedy->taken, 0, greedy->count * sizeof *greedy->taken);
    greedy->penalty = penalty;
    greedy->loss = greedy->variance;
    greedy->cost = 0;
    greedy->size = greedy->factor.count = 0;
}

static void find_gains(const ew_greedy *greedy, float *restrict gains) {
    size_t outputs = greedy->left.count - 1, width = greedy->left.width;
    const float *squares = ew_column_at(greedy->left, outputs), penalty = greedy->penalty;
    memset(gains, 0, width * sizeof *gains);
    for (const float *cross = greedy->left.values; cross < squares; cross += greedy->left.stride)
        for (size_t d = 0; d < width; d++)
            gains[d] += cross[d] * cross[d];
    for (size_t d = 0; d < width; d++)
        gains[d] /= (squares[d] > 0 ? squares[d] : 0) + penalty;
}

int32_t ew_greedy_best(const ew_greedy *greedy) {
    const ew_select_options *options = greedy->plan.options;
    if (greedy->size < options->keep_count)
        return (int32_t)greedy->size;
    find_gains(greedy, greedy->gains);
    float most = -INFINITY,
          by_chance = (float)(greedy->loss / greedy->rows / (1 + greedy->penalty));
    bool plain = greedy->columns.count == greedy->count && !greedy->discounts;
    int32_t best = EW_NO_CANDIDATE;
    for (uint32_t i = 0; i < greedy->count; i++) {
        float gain = plain ? greedy->gains[i]
                           : pool_gains(greedy->gains + greedy->first[i],
                                        greedy->first[i + 1] - greedy->first[i], by_chance) *
                                 (greedy->discounts ? greedy->discounts[i] : 1);
        if (gain > most && !greedy->taken[i] &&
            (plain || greedy->cost + cost_of(greedy, i) <= ew_cost_limit(options))) {
            most = gain;
            best = (int32_t)i;
        }
    }
    return best;
}

static bool add_dimension(ew_greedy *greedy, size_t dimension) {
    const ew_kernels *kernels = greedy->plan.kernels;
    size_t outputs = greedy->predicted.count, width = greedy->left.width;
    float **cached = &greedy->cached[dimension];
    if (!*cached) {
        if (!(*cached = ew_floats(&greedy->memory, width)))
            return false;
        kernels->dots(ew_column_at(greedy->columns, dimension), greedy->columns, *cached, 1);
    }
    float *restrict column = ew_column_at(greedy->factor, greedy->factor.count);
    memcpy(column, *cached, width * sizeof *column);
    memcpy(column + width, ew_column_at(greedy->tests, dimension),
           greedy->tests.width * sizeof *column);
    for (size_t step = 0; step < greedy->factor.count; step++)
        greedy->spare[step] = -ew_column_at(greedy->factor, step)[dimension];
    kernels->combine(greedy->factor, (ew_weights){greedy->spare, 1, 1, 0}, column);
    greedy->factor.count++;

    float *squares = ew_column_at(greedy->left, outputs);
    float factor = 1 / sqrtf(fmaxf(0, squares[dimension]) + greedy->penalty);
    for (size_t i = 0; i < greedy->factor.width; i++)
        column[i] *= factor;
    for (size_t output = 0; output < outputs; output++) {
        float *cross = ew_column_at(greedy->left, output), along = cross[dimension] * factor;
        float *predicted = ew_column_at(greedy->predicted, output);
        greedy->loss -= along * along;
        for (size_t d = 0; d < width; d++)
            cross[d] -= along * column[d];
        for (size_t i = 0; i < greedy->predicted.width; i++)
            predicted[i] += along * column[width + i];
    }
    for (size_t d = 0; d < width; d++)
        squares[d] -= column[d] * column[d];
    return true;
}

bool ew_greedy_add(ew_greedy *greedy, uint32_t candidate) {
    greedy->taken[candidate] = true;
    greedy->cost += cost_of(greedy, candidate);
    greedy->size++;
    for (size_t d = greedy->first[candidate];
         d < greedy->first[candidate + 1] && greedy->factor.count < greedy->most_steps; d++)
        if (!add_dimension(greedy, d))
            return false;
    return true;
}
