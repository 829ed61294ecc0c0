#ifndef EW_TESTS_BALANCE_DRAW_H
#define EW_TESTS_BALANCE_DRAW_H

#include "kernels/random.h"

/* Between 0 and 1, and neither. */
static inline double draw_unit(ew_random *random) {
    return (ew_random_next(random) + 0.5) / 4294967296.0;
}

static inline double draw_normal(ew_random *random) {
    double radius = sqrt(-2 * log(draw_unit(random)));
    return radius * cos(2 * M_PI * draw_unit(random));
}

#endif
