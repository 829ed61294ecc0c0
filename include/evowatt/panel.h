/* The effects of the selected features, and their linear model as a formula. Values are in the
 * table's own units, after any transform. */
#ifndef EVOWATT_PANEL_H
#define EVOWATT_PANEL_H

#include <stdbool.h>

#include "evowatt/scores.h"

/* The `level` of a feature that is a number. */
#define EW_NO_LEVEL 4294967295

/* Of one feature alone, on all rows that have a value, after any adjusting. The feature was chosen
 * for its effect in these rows, so the effect is biased away from none. */
typedef struct ew_effect {
    uint32_t feature;
    /* Of a text feature: the strongest category, which counts as 1 and the others as 0. */
    uint32_t level;
    /* 1 if it rises with the positive class, the number or the hazard, and -1 if it falls. It is 0
     * for a constant, and for over two classes. */
    int32_t direction;
    uint32_t highest_in; /* a class code */
    /* For two classes, Cohen's d of the positive one; for more, of the highest against the rest.
     * For a number, Pearson's r. For survival, the hazard ratio for one standard deviation. */
    ew_estimate size;
    const double *means; /* NULL, or one a class; they are not adjusted */
    EW_RESERVED(4);
} ew_effect;

typedef struct ew_term {
    uint32_t feature;
    uint32_t level;        /* of a text feature: the value is 1 for this category, and else 0 */
    bool transformed;      /* the value is the feature's after the selection's transform */
    double low, high;      /* a value beyond one of these counts as that bound */
    double missing;        /* what replaces a missing value */
    const double *weights; /* one a score */
    EW_RESERVED(2);
} ew_term;

/* The stored linear model. A score is its intercept plus each term's value times its weight. It is
 * the predicted number, the log hazard ratio, or the log odds of the positive class. With more
 * classes there is a score for each class code, whose softmax gives the probabilities. Its held-out
 * score is that of ew_held_out.linear. */
typedef struct ew_formula {
    uint32_t scores;
    const double *intercepts;
    size_t term_count;
    const ew_term *terms;
    double added_cpm; /* under EW_TRANSFORM_CPM, what is added before the logarithm; else 0 */
    EW_RESERVED(4);
} ew_formula;

/* For figures: up to 500 rows of 50 selected features, and of the confirmed pairs. */
typedef struct ew_panel_values {
    size_t row_count, feature_count;
    const uint32_t *rows, *features;
    const float *values; /* [feature's place * row_count + row's place] */
    EW_RESERVED(4);
} ew_panel_values;

#endif
