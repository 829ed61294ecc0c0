/* Users' files. This is libevowatt_io, kept apart so that the core needs only libc. */
#ifndef EVOWATT_IO_H
#define EVOWATT_IO_H

#include <stdbool.h>

#include "evowatt/status.h"
#include "evowatt/table.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zero means: find everything out from the file. Lists are separated by commas. */
typedef struct ew_read_options {
    const char *format;        /* csv, xlsx, arff, libsvm, mat or npy */
    const char *separator;     /* one character, "tab" or "space" */
    const char *decimal;       /* "." or "," */
    const char *header;        /* "yes" or "no" */
    const char *missing;       /* list of further codes for a missing value, such as -200 */
    const char *variable;      /* the MATLAB variable that holds the table */
    const char *sheet;         /* the name or number of the workbook's sheet that does */
    const char *target;        /* column to predict */
    const char *task;          /* "classification" or "regression" */
    const char *labels;        /* path of a second file that holds the target */
    const char *group;         /* column that says which rows belong together */
    const char *group_pattern; /* POSIX extended regex: the part of that column to compare */
    const char *ignore;        /* list of columns to leave out */
    const char *categorical;   /* list of columns to read as categories */
    bool transpose;            /* the file holds a feature a row */
    bool without_target;       /* no target is needed; one that is there is left out */
} ew_read_options;

/* A table with its names. Read-only once made, so threads may share it. */
typedef struct ew_dataset ew_dataset;

/* Reads `path`, or standard input for "-". Free the result with ew_dataset_free. */
EW_API ew_status ew_dataset_read(const char *path, const ew_read_options *options,
                                 ew_dataset **dataset, ew_error *error);
EW_API void ew_dataset_free(ew_dataset *dataset);

/* What these return lives as long as the dataset. */
EW_API const ew_table *ew_dataset_table(const ew_dataset *dataset);
EW_API const char *ew_dataset_feature_name(const ew_dataset *dataset, size_t feature);
/* Whether the feature only rises down the rows, as a clock or serial number does. */
EW_API bool ew_dataset_feature_only_rises(const ew_dataset *dataset, size_t feature);
/* NULL without a target. */
EW_API const char *ew_dataset_target_name(const ew_dataset *dataset);
EW_API const char *ew_dataset_class_name(const ew_dataset *dataset, uint32_t class_code);

/* Sentences that say what was read and what was left out; NULL past the last. */
EW_API const char *ew_dataset_note(const ew_dataset *dataset, size_t index);

/* Looks up the list of --keep, in which * matches any text.
   The caller frees *features with free(). */
EW_API ew_status ew_dataset_find_features(const ew_dataset *dataset, const char *list,
                                          uint32_t **features, size_t *count, ew_error *error);

/* Subset i is features[starts[i]] up to features[starts[i + 1]], ascending, without repeats. */
typedef struct ew_subset_list {
    size_t count;
    size_t *starts;
    uint32_t *features;
} ew_subset_list;

/* Reads a subset a line, as feature names separated by commas. */
EW_API ew_status ew_subset_list_read(const char *path, const ew_dataset *dataset,
                                     ew_subset_list *subsets, ew_error *error);
EW_API void ew_subset_list_free(ew_subset_list *subsets);

/* Writes row names, groups, the given features and the target as CSV, atomically. */
EW_API ew_status ew_dataset_write_csv(const ew_dataset *dataset, const uint32_t *features,
                                      size_t count, const char *path, ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
