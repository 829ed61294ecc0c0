/* How much each column helps nearest neighbours, given all the others: how much further it puts a
 * row from near rows with other targets than from near rows with its own. It sees features that
 * matter only together, which no linear weight does. */
#ifndef EW_SELECT_SCREEN_CONTRAST_H
#define EW_SELECT_SCREEN_CONTRAST_H

#include "select/models/response.h"

typedef struct ew_contrast {
    const ew_kernels *kernels;
    uint32_t rows, width, classes;
    float *targets; /* strata, or z-scores */
    uint32_t *blocks;
    float *row_weights;
    float *pairs; /* scratch, as are the norms; [row * width + row] */
    float *norms;
    float *distances, *nearness; /* each thread's own, of a tile: [other row * EW_TILE + lane] */
} ew_contrast;

/* `blocks` has one a listed row, or is NULL for the units. Returns false without memory. */
bool ew_contrast_init(ew_contrast *contrast, const ew_kernels *kernels, const ew_problem *problem,
                      ew_row_list rows, const uint32_t *blocks, ew_arena *arena);

/* Writes a gain for each column of a design. Returns false without memory. */
bool ew_contrast_columns(const ew_contrast *contrast, ew_columns design, float *gains);

#endif
