/* Feature groups and their costs, while they are being read. */
#ifndef EW_IO_DATASET_GROUPING_H
#define EW_IO_DATASET_GROUPING_H

#include "base/arena.h"
#include "io/dataset/pairs.h"

typedef struct ew_owned_grouping {
    ew_grouping grouping;
    const ew_dataset *dataset;
    ew_string_set names;
    char note[2048];
    ew_arena memory;
} ew_owned_grouping;

/* By name, then in any letter case. EW_NONE if the file has no such column, and EW_SEVERAL if it is
 * no single feature. */
uint32_t ew_feature_named(const ew_dataset *dataset, const char *name);

/* After the groups. */
ew_status ew_read_costs(ew_owned_grouping *own, const char *path, ew_error *error);

#endif
