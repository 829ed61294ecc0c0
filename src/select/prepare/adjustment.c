#include "select/prepare/adjustment.h"

#include <float.h>
#include <string.h>

#include "kernels/maths.h"

enum { MOST_ROUNDS = 24, PATIENT_ROUNDS = 3, SPARE_STEPS = 4, VECTORS = 5 };
/* A category's variance is drawn towards the common one, as if by this many rows. */
static const double BORROWED_ROWS = 4;

typedef struct term {
    uint32_t index;
    double value;
} term;

/* Walks over a row's terms, the constant first. */
typedef struct walk {
    const ew_adjustment *adjustment;
    uint32_t row, confounder, first;
    term at;
} walk;

static uint32_t terms_of(const ew_table *confounders, size_t confounder) {
    return ew_feature_levels(confounders, confounder) + 1;
}

uint32_t ew_count_terms(const ew_table *confounders) {
    uint32_t terms = 1;
    for (size_t i = 0; i < confounders->features; i++)
        terms += terms_of(confounders, i);
    return terms;
}

static inline bool next_term(walk *cursor) {
    const ew_table *confounders = cursor->adjustment->confounders;
    if (cursor->first == 0) {
        cursor->at = (term){cursor->first++, 1};
        return true;
    }
    if (cursor->confounder == confounders->features)
        return false;
    uint32_t levels = ew_feature_levels(confounders, cursor->confounder);
    float value = ew_dense_values(confounders, cursor->confounder)[cursor->row];
    const ew_scale *scale = &cursor->adjustment->scales[cursor->confounder++];
    if (levels)
        cursor->at = (term){
            cursor->first + (value >= 0 && value < (float)levels ? (uint32_t)value : levels), 1};
    else
        cursor->at =
            (term){cursor->first, isnan(value) ? 0
                                               : (ew_clamp(value, scale->low, scale->high) -
                                                  (double)scale->centre) *
                                                     scale->factor};
    cursor->first += levels + 1;
    return true;
}

static walk walk_over(const ew_adjustment *adjustment, uint32_t row) {
    return (walk){.adjustment = adjustment, .row = row};
}

typedef struct fit {
    const ew_adjustment *adjustment;
    ew_row_list list;
    const float *values;
    double *shifts, *squares, *slope, *direction, *image; /* one a term */
    float *residuals, *spare;
    float reach; /* of the fences of a column that is mostly one value; else 0 */
} fit;

size_t ew_adjustment_scratch_bytes(const ew_adjustment *adjustment, size_t rows) {
    return (size_t)VECTORS * adjustment->terms * sizeof(double) +
           (rows + ew_scale_scratch_floats(rows)) * sizeof(float);
}

static double effect_on(const fit *work, uint32_t place, const double *shifts) {
    double sum = 0;
    for (walk cursor = walk_over(work->adjustment, work->list.rows[place]); next_term(&cursor);)
        sum += cursor.at.value * shifts[cursor.at.index];
    return sum;
}

static void spread_over_terms(const fit *work, uint32_t place, double amount, double *sums) {
    for (walk cursor = walk_over(work->adjustment, work->list.rows[place]); next_term(&cursor);)
        sums[cursor.at.index] += cursor.at.value * amount;
}

static double scaled_slope(const fit *work, uint32_t t) {
    return work->squares[t] > 0 ? work->slope[t] / work->squares[t] : 0;
}

/* Least squares on the residuals by conjugate gradients, which need no matrix for each pattern of
 * gaps, and do not mind that terms overlap. Returns the sum of squares that it explains. */
static double improve_shifts(const fit *work) {
    uint32_t terms = work->adjustment->terms;
    memset(work->slope, 0, terms * sizeof(double));
    for (uint32_t i = 0; i < work->list.count; i++)
        if (!isnan(work->values[i]))
            spread_over_terms(work, i, work->residuals[i], work->slope);
    double explained = 0, first = 0, before = 0;
    for (uint32_t round = 0; round < terms + SPARE_STEPS; round++) {
        double size = 0, curvature = 0;
        for (uint32_t t = 0; t < terms; t++)
            size += work->slope[t] * scaled_slope(work, t);
        first = round ? first : size;
        if (size <= 1e-16 * first)
            break;
        for (uint32_t t = 0; t < terms; t++) {
            work->direction[t] =
                scaled_slope(work, t) + (round ? size / before * work->direction[t] : 0);
            work->image[t] = 0;
        }
        for (uint32_t i = 0; i < work->list.count; i++) {
            double change = isnan(work->values[i]) ? 0 : effect_on(work, i, work->direction);
            spread_over_terms(work, i, change, work->image);
            curvature += change * change;
        }
        if (curvature <= 1e-12 * size)
            break;
        for (uint32_t t = 0; t < terms; t++) {
            work->shifts[t] += size / curvature * work->direction[t];
            work->slope[t] -= size / curvature * work->image[t];
        }
        explained += size * size / curvature;
        before = size;
    }
    return explained;
}

static float within_floats(double value) {
    return (float)(value > FLT_MAX ? FLT_MAX : value < -FLT_MAX ? -FLT_MAX : value);
}

/* Once adjusted, the usual value of a sparse column differs a little between batches. Fences drawn
 * from that would flatten all the other values. */
static bool is_sparse(const float *values, size_t count) {
    float usual = 0;
    size_t lead = 0, equal = 0;
    for (size_t i = 0; i < count; i++) {
        usual = lead == 0 ? values[i] : usual;
        lead = lead == 0 || values[i] == usual ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < count; i++)
        equal += values[i] == usual || isnan(values[i]);
    return 4 * equal > 3 * count;
}

static ew_scale scale_residuals(const fit *work) {
    uint32_t count = work->list.count;
    for (uint32_t i = 0; work->reach > 0 && i < count; i++)
        work->residuals[i] = ew_clamp(work->residuals[i], -work->reach, work->reach);
    ew_scale scale = ew_fit_scale(work->residuals, count, work->reach == 0, work->spare);
    if (work->reach > 0) {
        scale.low = -work->reach;
        scale.high = work->reach;
    }
    return scale;
}

/* Holds the residuals within fences that are `slack` times as far out as usual. Returns their
 * scale, and whether any was held. */
static ew_scale find_residuals(const fit *work, double slack, bool *held) {
    uint32_t count = work->list.count;
    for (uint32_t i = 0; i < count; i++)
        work->residuals[i] = within_floats(work->values[i] - effect_on(work, i, work->shifts));
    ew_scale scale = scale_residuals(work);
    double more = (slack - 1) * ((double)scale.high - scale.low);
    float low = within_floats(scale.low - more), high = within_floats(scale.high + more);
    *held = false;
    for (uint32_t i = 0; i < count; i++) {
        *held |= work->residuals[i] < low || work->residuals[i] > high;
        work->residuals[i] = ew_clamp(work->residuals[i], low, high);
    }
    return scale;
}

/* A wild value must not move its whole batch, so the fit takes fenced residuals, and goes on while
 * that helps. A small batch that lies far out would creep in, so after a while the fences widen. */
static void fit_shifts(const fit *work) {
    double slack = 1;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool held;
        double factor = find_residuals(work, slack, &held).factor;
        if (improve_shifts(work) * factor * factor < 1 || !held)
            return;
        slack *= round < PATIENT_ROUNDS ? 1 : 2;
    }
}

/* A category without rows gets the mean of the others' shifts. */
static void fill_unknown(const fit *work, uint32_t first, uint32_t end) {
    double sum = 0, rows = 0;
    for (uint32_t t = first; t < end; t++) {
        sum += work->squares[t] * work->shifts[t];
        rows += work->squares[t];
    }
    for (uint32_t t = first; t < end; t++)
        if (work->squares[t] == 0 && rows > 0)
            work->shifts[t] = sum / rows;
}

static uint32_t term_within(const fit *work, uint32_t place, uint32_t first) {
    walk cursor = walk_over(work->adjustment, work->list.rows[place]);
    while (next_term(&cursor) && cursor.at.index < first)
        continue;
    return cursor.at.index;
}

static void fit_factors(const fit *work, uint32_t first, uint32_t end, float *factors) {
    double *sums = work->image, total = 0, freedom = 0;
    memset(sums + first, 0, (end - first) * sizeof *sums);
    for (uint32_t i = 0; i < work->list.count; i++)
        if (!isnan(work->values[i]))
            sums[term_within(work, i, first)] += (double)work->residuals[i] * work->residuals[i];
    for (uint32_t t = first; t < end; t++) {
        total += sums[t];
        freedom += fmax(0, work->squares[t] - 1);
    }
    for (uint32_t t = first; total > 0 && freedom > 0 && t < end; t++)
        factors[t] = (float)sqrt((fmax(0, work->squares[t] - 1) + BORROWED_ROWS) /
                                 (sums[t] * freedom / total + BORROWED_ROWS));
    for (uint32_t i = 0; i < work->list.count; i++)
        work->residuals[i] *= factors[term_within(work, i, first)];
}

/* Rounding errors would be scaled up to a feature that tells the batches apart. */
static bool is_explained(ew_scale before, ew_scale after) {
    if (before.factor == 0 || after.factor == 0)
        return true;
    return 1.0 / after.factor < 1e-4 / before.factor + 2 * FLT_EPSILON * fabsf(before.centre);
}

ew_scale ew_fit_effects(const ew_adjustment *adjustment, ew_row_list list, const float *values,
                        float *effects, void *scratch) {
    size_t terms = adjustment->terms;
    double *room = memset(scratch, 0, VECTORS * terms * sizeof(double));
    float *floats = (float *)(room + VECTORS * terms), *factors = effects + terms;
    fit work = {adjustment,
                list,
                values,
                room,
                room + terms,
                room + 2 * terms,
                room + 3 * terms,
                room + 4 * terms,
                floats,
                floats + list.count,
                0};
    for (uint32_t i = 0; i < list.count; i++)
        for (walk cursor = walk_over(adjustment, list.rows[i]); next_term(&cursor);)
            work.squares[cursor.at.index] +=
                isnan(values[i]) ? 0 : cursor.at.value * cursor.at.value;
    bool held;
    ew_scale before = find_residuals(&work, 1, &held);
    work.shifts[0] = before.centre;
    if (is_sparse(values, list.count))
        work.reach = within_floats((double)before.high - before.low);
    fit_shifts(&work);
    for (size_t t = 0; t < terms; t++)
        factors[t] = 1;
    factors[0] = is_explained(before, find_residuals(&work, 1, &held)) ? 0 : 1;
    for (uint32_t i = 0, first = 1; i < adjustment->confounders->features; i++) {
        uint32_t end = first + terms_of(adjustment->confounders, i);
        fill_unknown(&work, first, end);
        if (work.reach == 0 && end > first + 1)
            fit_factors(&work, first, end, factors);
        first = end;
    }
    for (size_t t = 0; t < terms; t++)
        effects[t] = within_floats(work.shifts[t]);
    memcpy(work.residuals, values, list.count * sizeof *values);
    ew_remove_effects(adjustment, list, effects, work.residuals);
    return scale_residuals(&work);
}

void ew_remove_effects(const ew_adjustment *adjustment, ew_row_list list, const float *effects,
                       float *values) {
    for (uint32_t i = 0; i < list.count; i++) {
        double rest = values[i], factor = 1;
        for (walk cursor = walk_over(adjustment, list.rows[i]); next_term(&cursor);) {
            rest -= cursor.at.value * effects[cursor.at.index];
            factor *= effects[adjustment->terms + cursor.at.index];
        }
        values[i] = within_floats(rest * factor);
    }
}
