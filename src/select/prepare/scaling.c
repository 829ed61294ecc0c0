#include "select/prepare/scaling.h"

#include <float.h>
#include <stdlib.h>

#include "base/memory.h"
#include "kernels/maths.h"

/* Fences stand this many widths of the middle 80% beyond it: 5.1 deviations of a normal column. */
static const double FENCE_WIDTHS = 1.5;
/* Scaled values stay between these, or at 0, so no distance is infinite or denormal. */
static const float TINY = 0x1p-30F, HUGE_VALUE = 0x1p30F;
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

static void find_middle(const float *values, size_t count, float *spare, float *low, float *high) {
    size_t tail = count < 5 ? 0 : ew_max(1, count / 10);
    *low = nth_least(values, count, tail, spare);
    *high = nth_least(values, count, count - 1 - tail, spare);
}

/* Reorders `values`. */
static void set_fences(float *values, size_t count, float *spare, ew_scale *scale) {
    float low, high;
    find_middle(values, count, spare, &low, &high);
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

static ew_scale fit_numbers(float *values, size_t count, bool tame, float *spare) {
    ew_scale scale = {.low = -FLT_MAX, .high = FLT_MAX};
    if (tame) {
        set_fences(values, count, spare, &scale);
        for (size_t i = 0; i < count; i++)
            values[i] = ew_clamp(values[i], scale.low, scale.high);
    }
    double mean = values[0] + mean_offset(values, count, values[0], false);
    double deviation = sqrt(mean_offset(values, count, mean, true));
    scale.centre = (float)mean;
    scale.factor = deviation > FLT_MIN ? (float)(1 / deviation) : 0;
    return scale;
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

ew_scale ew_fit_scale(const float *column, uint32_t levels, ew_row_list list, bool tame,
                      float *scratch) {
    size_t count = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        scratch[count] = column[list.rows ? list.rows[i] : i];
        count += !isnan(scratch[count]);
    }
    if (count == 0)
        return (ew_scale){0};
    return levels ? fit_categories(scratch, count, levels)
                  : fit_numbers(scratch, count, tame, scratch + count);
}

void ew_apply_scale(const ew_scale *scale, const float *column, uint32_t levels, uint32_t dimension,
                    ew_row_list list, float *scaled) {
    const ew_scale own = *scale;
    for (size_t i = 0; i < list.count; i++)
        scaled[i] = column[list.rows ? list.rows[i] : i];
    if (levels) {
        for (size_t i = 0; i < list.count; i++)
            scaled[i] =
                (isnan(scaled[i]) ? own.centre : scaled[i]) == (float)dimension ? own.factor : 0;
        return;
    }
    for (size_t i = 0; i < list.count; i++) {
        float score = (ew_clamp(scaled[i], own.low, own.high) - own.centre) * own.factor;
        score = ew_clamp(score, -HUGE_VALUE, HUGE_VALUE);
        scaled[i] = fabsf(score) > TINY ? score : 0; /* a gap is NaN, and fails the test too */
    }
}

bool ew_scale_target(const ew_problem *problem, ew_row_list list, float *scaled) {
    if (!ew_has_number(problem)) {
        for (uint32_t i = 0; i < list.count; i++)
            scaled[i] = (float)problem->strata[list.rows[i]];
        return true;
    }
    const double *target = problem->table->target;
    float *scratch = ew_allocate(ew_scale_scratch_floats(list.count), sizeof *scratch);
    if (!scratch)
        return false;
    /* The median comes off in double precision, so a large offset costs no digits. */
    for (uint32_t i = 0; i < list.count; i++)
        scratch[i] = (float)target[list.rows[i]];
    double median = nth_least(scratch, list.count, list.count / 2, scratch + list.count);
    for (uint32_t i = 0; i < list.count; i++)
        scaled[i] = scratch[i] = (float)(target[list.rows[i]] - median);
    ew_scale scale = fit_numbers(scratch, list.count, true, scratch + list.count);
    for (uint32_t i = 0; i < list.count; i++) {
        float score = (ew_clamp(scaled[i], scale.low, scale.high) - scale.centre) * scale.factor;
        scaled[i] = fabsf(score) > TINY ? score : 0;
    }
    free(scratch);
    return true;
}
