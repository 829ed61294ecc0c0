/* Stands in for very many features by at most as many columns as there are training rows. These
 * have the same products between a training row and any row, to about four digits. So nearest
 * neighbours, and any model with a squared penalty, predict the same from them. */
#ifndef EW_SELECT_PREPARE_CONDENSE_H
#define EW_SELECT_PREPARE_CONDENSE_H

#include "runtime/offload/offload.h"
#include "select/prepare/design.h"

/* The designs of training rows and of rows to predict. */
typedef struct ew_designs {
    ew_columns training, tests;
    size_t dimensions; /* that they stand for */
    bool condensed;
} ew_designs;

/* Condenses the features if that is the cheaper way. Returns false without memory. */
bool ew_designs_init(ew_designs *designs, const ew_kernels *kernels, const ew_scaler *scaler,
                     ew_feature_list list, ew_row_list training, ew_row_list tests,
                     ew_arena *arena);

/* About what that takes. */
size_t ew_designs_bytes(size_t dimensions, size_t training, size_t tests);
/* Of its products, on one thread; 0 if it does not condense. */
double ew_condensing_seconds(size_t dimensions, size_t training, size_t tests);

extern const ew_offload_kind ew_condensing_offload;

#endif
