/* Means of a loss a row, with their uncertainty: what decides between settings. */
#ifndef EW_SELECT_SCREEN_EVIDENCE_H
#define EW_SELECT_SCREEN_EVIDENCE_H

#include <stddef.h>

typedef struct ew_mean {
    double value, variance; /* the variance is that of the mean */
} ew_mean;

/* Inner folds are few and noisy, so a setting leaves its usual value only for a gain of this many
 * standard errors. */
enum { EW_CLEAR_GAIN = 2 };

/* An item with a q-value below this has evidence of its own. */
#define EW_SUPPORTING_Q_VALUE 0.1F

/* Of `values` less `others`, which may be NULL. The weights sum to 1. */
static inline ew_mean ew_mean_of(const float *values, const float *others, const float *weights,
                                 size_t count) {
    ew_mean mean = {0};
    for (size_t i = 0; i < count; i++)
        mean.value += (double)weights[i] * (values[i] - (others ? others[i] : 0));
    for (size_t i = 0; i < count; i++) {
        double part = weights[i] * (values[i] - (others ? others[i] : 0) - mean.value);
        mean.variance += part * part;
    }
    return mean;
}

#endif
