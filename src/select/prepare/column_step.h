/* A step of screening that treats each column alone. It goes through the columns in blocks, and
 * each block runs on the CPU's idle threads or on a device. */
#ifndef EW_SELECT_PREPARE_COLUMN_STEP_H
#define EW_SELECT_PREPARE_COLUMN_STEP_H

#include "kernels/columns.h"
#include "runtime/offload/offload.h"
#include "select/prepare/scaler.h"

typedef struct ew_column_step {
    const ew_offload_kind *kind; /* NULL keeps it to the CPU */
    const ew_scaler *scaler;
    ew_row_list rows;
    const uint32_t *features; /* one a column; NULL for the table's own order */
    size_t columns;
    double seconds_a_value; /* roughly, on one thread */
    /* A unit is 1 column or EW_MOST_GROUP_SIZE of them, and has `answer_bytes` of the answers. */
    size_t unit, answer_bytes;
    void *answers;
    const void *context;
    ew_range_loop *solve; /* writes some units' answers on the CPU */
    /* Whether a device's answer for that unit is of no use, as for categories. */
    bool (*needs_cpu)(const void *context, size_t unit);
    /* The kernel's own part of the plan and of the input. */
    uint32_t own[3];
    ew_bytes extra[2];
} ew_column_step;

/* Returns false without memory. */
bool ew_run_column_step(const ew_column_step *step);

extern const ew_offload_kind ew_fitting_offload, ew_screening_offload, ew_packing_offload;

/* For other kernels of kernels/columns.h. The first is false if no device can hold the table. */
bool ew_offload_with_table(const ew_scaler *scaler, ew_offload offload);
/* Appends the rows and the columns from `first` on, in as many places as the plan has; those past
 * the lists' ends repeat the last row, or are constant. Sets the rest of the plan but for `own`. */
void ew_encode_columns(const ew_scaler *scaler, ew_row_list rows, ew_feature_list columns,
                       bool with_scales, ew_column_plan *plan, ew_record *input);

/* A device scales a feature as a plain number, which is wrong for these. */
static inline bool ew_needs_cpu_scaling(const ew_scaler *scaler, size_t feature) {
    return ew_feature_levels(scaler->table, feature) || ew_gaps_tell(scaler, feature);
}

#endif
