/* What a point is judged by. */
#ifndef EW_KERNELS_OPTIMIZE_OUTCOME_H
#define EW_KERNELS_OPTIMIZE_OUTCOME_H

#include "kernels/optimize/doubles.h"

typedef struct ew_outcome {
    double value, violation;
} ew_outcome;

/* The order for one objective: the lesser violation, then the lesser value. */
EW_INLINE bool ew_is_better(ew_outcome a, ew_outcome b) {
    return a.violation < b.violation || (a.violation == b.violation && a.value < b.value);
}

#endif
