#include "select/prepare/scaling.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "select/targets/target.h"

/* Fences stand this many widths of the middle 80% beyond it: 5.1 deviations of a normal column. */
static const double FENCE_WIDTHS = 1.5;
enum { SUM_CHAINS = 4 };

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

static size_t count_tail(size_t count) {
    return count < 5 ? 0 : ew_max(1, count / 10);
}

static void find_middle(const float *values, size_t count, float *spare, float *low, float *high) {
    *low = nth_least(values, count, count_tail(count), spare);
    *high = nth_least(values, count, count - 1 - count_tail(count), spare);
}

/* `low` and `high` bound the middle 80%. Reorders `values`. */
static void set_fences(float *values, size_t count, float low, float high, float *spare,
                       ew_scale *scale) {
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
            return;
        find_middle(values, others, spare, &low, &high);
        low = fminf(low, usual);
        high = fmaxf(high, usual);
    }
    double reach = FENCE_WIDTHS * ((double)high - low);
    scale->low = (float)fmax(low - reach, -FLT_MAX);
    scale->high = (float)fmin(high + reach, FLT_MAX);
}

/* The mean of the values' offsets from `origin`, or of their squares. */
static inline double mean_offset(const float *values, size_t count, double origin, bool squared) {
    double sums[SUM_CHAINS] = {0};
    size_t i = 0;
    for (; i + SUM_CHAINS <= count; i += SUM_CHAINS) {
        for (size_t chain = 0; chain < SUM_CHAINS; chain++) {
            double offset = values[i + chain] - origin;
            sums[chain] += squared ? offset * offset : offset;
        }
    }
    for (; i < count; i++)
        sums[0] += squared ? (values[i] - origin) * (values[i] - origin) : values[i] - origin;
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) / (double)count;
}

/* `middle` is NULL for no fences, or else bounds the middle 80%. */
static ew_scale fit_within(float *values, size_t count, const float *middle, float *spare) {
    ew_scale scale = {.low = -FLT_MAX, .high = FLT_MAX};
    if (middle) {
        set_fences(values, count, middle[0], middle[1], spare, &scale);
        for (size_t i = 0; i < count; i++)
            values[i] = ew_clamp(values[i], scale.low, scale.high);
    }
    double mean = values[0] + mean_offset(values, count, values[0], false);
    double deviation = sqrt(mean_offset(values, count, mean, true));
    scale.centre = (float)mean;
    scale.factor = deviation > FLT_MIN ? (float)(1 / deviation) : 0;
    return scale;
}

static ew_scale fit_numbers(float *values, size_t count, bool winsorise, float *spare) {
    float middle[2];
    if (winsorise)
        find_middle(values, count, spare, &middle[0], &middle[1]);
    return fit_within(values, count, winsorise ? middle : NULL, spare);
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

void ew_fit_scales(const ew_kernels *kernels, const float *const *columns, size_t count,
                   ew_row_list list, float *scratch, ew_scale *scales) {
    float *tile = scratch, *values = tile + (size_t)EW_TILE * list.count;
    for (size_t i = 0; i < list.count; i++)
        for (size_t lane = 0; lane < EW_TILE; lane++)
            tile[i * EW_TILE + lane] = columns[lane < count ? lane : 0][list.rows[i]];
    for (size_t i = 0; i < (size_t)EW_TILE * list.count; i++)
        tile[i] = tile[i] < INFINITY ? tile[i] : INFINITY; /* gaps go last */
    kernels->sort_tile(tile, list.count);
    for (size_t lane = 0; lane < count; lane++) {
        size_t known = gather_known(columns[lane], list, values), tail = count_tail(known);
        scales[lane] = (ew_scale){0};
        if (known == 0)
            continue;
        float middle[] = {tile[tail * EW_TILE + lane], tile[(known - 1 - tail) * EW_TILE + lane]};
        scales[lane] = fit_within(values, known, middle, values + known);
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
        kernels->standardise(own.low, own.high, own.centre, own.factor, values, count);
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
    ew_plain_kernels.standardise(scale.low, scale.high, scale.centre, scale.factor, scaled,
                                 list.count);
    free(scratch);
    return true;
}
