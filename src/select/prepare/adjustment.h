/* Removes the effects of confounders from a column, as fitted on given rows alone. The target
 * takes no part, so held-out rows are adjusted without knowing theirs. */
#ifndef EW_SELECT_PREPARE_ADJUSTMENT_H
#define EW_SELECT_PREPARE_ADJUSTMENT_H

#include "select/prepare/scaling.h"

/* The terms are a constant; then for a numeric confounder its z-score, and for one of categories a
 * term for each, and one for a gap or an unknown category. */
typedef struct ew_adjustment {
    const ew_table *confounders;
    ew_scale *scales; /* one a confounder */
    uint32_t terms;
} ew_adjustment;

uint32_t ew_count_terms(const ew_table *confounders);

/* A column's effects are a shift for each term, and then a factor for each. */
static inline size_t ew_effect_floats(const ew_adjustment *adjustment) {
    return 2 * (size_t)adjustment->terms;
}

size_t ew_adjustment_scratch_bytes(const ew_adjustment *adjustment, size_t rows);

/* `values` has one for each listed row, and NaN for a gap. If the confounders explain all of the
 * column, the factors make it 0. Returns the scale of the adjusted values. */
ew_scale ew_fit_effects(const ew_adjustment *adjustment, ew_row_list list, const float *values,
                        float *effects, void *scratch);

/* In place. A gap stays one. */
void ew_remove_effects(const ew_adjustment *adjustment, ew_row_list list, const float *effects,
                       float *values);

#endif
