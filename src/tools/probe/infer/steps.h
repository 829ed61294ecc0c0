/* Reads a curve that climbs in steps. */
#ifndef EW_TOOLS_PROBE_INFER_STEPS_H
#define EW_TOOLS_PROBE_INFER_STEPS_H

#include "evowatt/probe.h"

/* A plateau, and the climb that ends it. */
typedef struct ew_step {
    double ns, next_ns;
    double bytes;         /* the last size at which at most a quarter of the climb is done */
    double edge_bytes[2]; /* where the climb starts, and where most of it is done */
} ew_step;

/* Returns how many. The last plateau has no end, so it is no step. */
size_t ew_find_steps(const ew_probe_curve *curve, ew_step steps[EW_PROBE_LEVELS]);

#endif
