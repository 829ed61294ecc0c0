/* The inner loops of the methods that run on the host. One text is compiled for each instruction
 * set, with one order of operations, so all give the same bits. */
#ifndef EW_EVOLVE_NUMERIC_ROUTINES_H
#define EW_EVOLVE_NUMERIC_ROUTINES_H

#include "kernels/random.h"
#include "runtime/backends/cpu/per_isa.h"

enum { EW_LEAF = 64 }; /* points in a leaf of a tree, stored a coordinate after another */

typedef struct ew_routines {
    /* These two take whole blocks from the stream. */
    void (*words)(ew_random *random, uint32_t *words, size_t count);
    void (*normals)(ew_random *random, double *normals, size_t count);
    double (*dot)(const double *a, const double *b, size_t length);
    /* Adds weights[k] times row k to `sum`, for each of `count` rows. */
    void (*add_rows)(double *sum, size_t length, const double *rows, size_t stride,
                     const double *weights, size_t count);
    /* The greatest depth of the leaf's points that are nowhere above `point`; 0 for none. */
    int32_t (*deepest)(const float *leaf, const int32_t *depths, const float *point, size_t axes);
    /* The least squared length by which a leaf's point is above `point`, as a float's bits whose
     * lowest six give that point's place. */
    int32_t (*nearest)(const float *leaf, const float *point, size_t axes);
} ew_routines;

extern const ew_routines EW_FOR_EVERY_ISA(ew_routines);

static inline const ew_routines *ew_routines_for(ew_isa isa) {
    return EW_FOR_ISA(ew_routines, isa);
}

#endif
