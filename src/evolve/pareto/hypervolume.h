#ifndef EW_EVOLVE_PARETO_HYPERVOLUME_H
#define EW_EVOLVE_PARETO_HYPERVOLUME_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ew_pareto_volume {
    double value; /* NaN without memory */
    bool exact;
} ew_pareto_volume;

/* Of `count` points, `stride` doubles apart. Up to three objectives it is always exact. For more
 * it is exact if that takes about a second at most, and otherwise estimated along fixed rays.
 * `rough` asks for few rays at once: enough to compare a search's fronts. */
ew_pareto_volume ew_dominated_volume(const double *points, size_t stride, size_t count,
                                     size_t objectives, const double *reference, bool rough);

#endif
