/* A small table that gives a value for each of some names, such as a feature's group or cost. It
 * may have any format, either order of its columns, and a header or none. */
#ifndef EW_IO_DATASET_PAIRS_H
#define EW_IO_DATASET_PAIRS_H

#include "io/dataset/dataset.h"

typedef struct ew_named_value {
    const char *name, *value; /* either may be empty */
    double number;            /* the value's; NaN for a word */
    const char *place;        /* for messages */
    bool heading;             /* this is the first line, which may be a header */
} ew_named_value;

typedef struct ew_pair_reader {
    const char
        *value_title; /* among more than two columns, the one with this name has the values */
    bool (*knows)(void *context, const char *name); /* finds the column of names */
    ew_status (*take)(void *context, const ew_named_value *pair, ew_error *error);
    void *context;
} ew_pair_reader;

ew_status ew_read_pairs(const char *path, const char *encoding, const ew_pair_reader *reader,
                        ew_error *error);

/* By name, then in any letter case. EW_NONE if the file has no such column, and EW_SEVERAL if it is
 * no single feature. */
uint32_t ew_feature_named(const ew_dataset *dataset, const char *name);

#endif
