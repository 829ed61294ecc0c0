#include "select/prepare/scaling.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "select/targets/target.h"

/* A sorting network takes more steps a value as columns grow, and falls out of the cache. */
enum { MOST_ROWS_IN_A_TILE = 1 << 13 };
static const ew_scale UNFENCED = {.low = -FLT_MAX, .high = FLT_MAX};

/* Quickselect without unpredictable branches. `spare` has room for twice `count`. */
static float nth_least(const float *values, size_t count, size_t nth, float *spare) {
    float *lower = spare, *upper = spare + count;
    for (uint32_t round = 1;; round++) {
        /* A wandering pivot, so that no ordinary order of the rows is slow. */
        float pivot = values[((uint64_t)(round * 0x9E3779B9U) * count) >> 32];
        size_t below = 0, above = 0;
        for (size_t i = 0; i < count; i++) {
            float value = values[i];
            lower[below] = upper[above] = value;
            below += value < pivot;
            above += value > pivot;
        }
        if (nth >= below && nth < count - above)
            return pivot;
        bool go_low = nth < below;
        values = go_low ? lower : upper;
        nth -= go_low ? 0 : count - above;
        count = go_low ? below : above;
    }
}

static void find_middle(const float *values, size_t count, float *spare, float *low, float *high) {
    *low = nth_least(values, count, ew_count_tail(count), spare);
    *high = nth_least(values, count, count - 1 - ew_count_tail(count), spare);
}

/* `low` and `high` bound the middle 80%. Reorders `values`. */
static ew_scale find_fences(float *values, size_t count, float low, float high, float *spare) {
    if (low == high) {
        /* Mostly one value, as in sparse data: the others say what is ordinary. */
        float usual = low;
        size_t others = 0;
        for (size_t i = 0; i < count; i++) {
            float value = values[i];
            values[i] = values[others];
            values[others] = value;
            others += value != usual;
        }
        if (others == 0)
            return UNFENCED;
        find_middle(values, others, spare, &low, &high);
        low = fminf(low, usual);
        high = fmaxf(high, usual);
    }
    return ew_fences_around(low, high);
}

static ew_scale fit_numbers(float *values, size_t count, bool winsorise, float *spare) {
    ew_scale fences = UNFENCED;
    if (winsorise) {
        find_middle(values, count, spare, &fences.low, &fences.high);
        fences = find_fences(values, count, fences.low, fences.high, spare);
    }
    return ew_plain_kernels.fit_within(values, count, fences);
}

static ew_scale fit_categories(const float *values, size_t count, uint32_t levels) {
    uint64_t tally[EW_MAX_LEVELS] = {0}, equal_pairs = 0, all_pairs = (uint64_t)count * count;
    size_t commonest = (size_t)values[0];
    for (size_t i = 0; i < count; i++) {
        size_t level = (size_t)values[i];
        commonest = ++tally[level] > tally[commonest] ? level : commonest;
    }
    for (uint32_t level = 0; level < levels; level++)
        equal_pairs += tally[level] * tally[level];
    double differing = (double)(all_pairs - equal_pairs) / (double)all_pairs;
    return (ew_scale){.centre = (float)commonest,
                      .factor = differing > 0 ? (float)(1 / sqrt(differing)) : 0};
}

/* Returns how many there are. */
static size_t gather_known(const float *column, ew_row_list list, float *known) {
    size_t count = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        float value = known[count] = column[list.rows ? list.rows[i] : i];
        count += !isnan(value);
    }
    return count;
}

void ew_fit_scales(const ew_kernels *kernels, const ew_table *table, ew_feature_list features,
                   ew_row_list list, float *scratch, ew_scale *scales) {
    size_t count = features.count;
    if (table->starts || list.count > MOST_ROWS_IN_A_TILE) {
        for (size_t i = 0; i < count; i++)
            scales[i] = ew_fit_feature(table, features.features[i], list, true, scratch);
        return;
    }
    const float *columns[EW_TILE];
    for (size_t lane = 0; lane < EW_TILE; lane++)
        columns[lane] = ew_dense_values(table, features.features[lane < count ? lane : 0]);
    float *tile = scratch, *values = tile + (size_t)EW_TILE * list.count;
    for (size_t i = 0; i < list.count; i++)
        for (size_t lane = 0; lane < EW_TILE; lane++)
            tile[i * EW_TILE + lane] = columns[lane][list.rows[i]];
    for (size_t i = 0; i < (size_t)EW_TILE * list.count; i++)
        tile[i] = tile[i] < INFINITY ? tile[i] : INFINITY; /* gaps go last */
    kernels->sort_tile(tile, list.count);
    for (size_t lane = 0; lane < count; lane++) {
        size_t known = gather_known(columns[lane], list, values), tail = ew_count_tail(known);
        scales[lane] = (ew_scale){0};
        if (known == 0)
            continue;
        ew_scale fences = find_fences(values, known, tile[tail * EW_TILE + lane],
                                      tile[(known - 1 - tail) * EW_TILE + lane], values + known);
        scales[lane] = kernels->fit_within(values, known, fences);
    }
}

ew_scale ew_fit_scale(const float *values, size_t count, bool winsorise, float *scratch) {
    count = gather_known(values, (ew_row_list){NULL, (uint32_t)count}, scratch);
    return count ? fit_numbers(scratch, count, winsorise, scratch + count) : (ew_scale){0};
}

ew_scale ew_fit_feature(const ew_table *table, size_t feature, ew_row_list list, bool winsorise,
                        float *scratch) {
    ew_gather_values(table, feature, list, scratch);
    int gaps = 0;
    for (size_t i = 0; i < list.count; i++)
        gaps |= isnan(scratch[i]);
    size_t count =
        gaps ? gather_known(scratch, (ew_row_list){NULL, list.count}, scratch) : list.count;
    uint32_t levels = ew_feature_levels(table, feature);
    if (count == 0)
        return (ew_scale){0};
    return levels ? fit_categories(scratch, count, levels)
                  : fit_numbers(scratch, count, winsorise, scratch + count);
}

void ew_apply_scale(const ew_kernels *kernels, const ew_scale *scale, uint32_t levels,
                    uint32_t dimension, float *values, size_t count) {
    const ew_scale own = *scale;
    if (!levels)
        kernels->standardise(own, values, count);
    for (size_t i = 0; levels && i < count; i++)
        values[i] =
            (isnan(values[i]) ? own.centre : values[i]) == (float)dimension ? own.factor : 0;
}

bool ew_scale_target(const ew_problem *problem, ew_row_list list, float *scaled) {
    if (!problem->target)
        memset(scaled, 0, list.count * sizeof *scaled);
    return !problem->target ||
           problem->target->scale(problem, problem->table->target, list, scaled);
}

bool ew_scale_doubles(const double *values, ew_row_list list, float *scaled) {
    float *scratch = ew_allocate(ew_scale_scratch_floats(list.count), sizeof *scratch);
    if (!scratch)
        return false;
    /* The median comes off in double precision, so a large offset costs no digits. */
    for (uint32_t i = 0; i < list.count; i++)
        scratch[i] = (float)values[list.rows[i]];
    double median = nth_least(scratch, list.count, list.count / 2, scratch + list.count);
    for (uint32_t i = 0; i < list.count; i++)
        scaled[i] = scratch[i] = (float)(values[list.rows[i]] - median);
    ew_scale scale = fit_numbers(scratch, list.count, true, scratch + list.count);
    ew_plain_kernels.standardise(scale, scaled, list.count);
    free(scratch);
    return true;
}
