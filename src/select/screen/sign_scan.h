/* Proposes pairs of columns whose product goes with the target. Each column is reduced to whether a
 * row is above its median, so all pairs are one product of matrices of signs. */
#ifndef EW_SELECT_SCREEN_SIGN_SCAN_H
#define EW_SELECT_SCREEN_SIGN_SCAN_H

#include "select/prepare/scaler.h"

/* A number, or one category of a feature. */
typedef struct ew_scanned_column {
    uint32_t item, feature, dimension;
} ew_scanned_column;

enum { EW_MOST_PROPOSALS = 64 };

typedef struct ew_sign_scan {
    const ew_scaler *scaler;
    const ew_scanned_column *columns;
    size_t column_count;
    /* Rows of a high and of a low target in turn, and a multiple of 4 of them. */
    ew_row_list rows;

    /* The result: places among the columns, the strongest pair first. */
    uint32_t proposals[EW_MOST_PROPOSALS][2];
    size_t proposal_count;
} ew_sign_scan;

ew_status ew_scan_signs(ew_sign_scan *scan, ew_error *error);

#endif
