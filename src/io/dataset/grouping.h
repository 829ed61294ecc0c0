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

/* After the groups. */
ew_status ew_read_costs(ew_owned_grouping *own, const char *path, ew_error *error);

#endif
