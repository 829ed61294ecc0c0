/* Reads tables and other input files. This is part of libevowatt_io, which is a separate library so
 * that the core needs only libc. */
#ifndef EVOWATT_IO_H
#define EVOWATT_IO_H

#include <stdbool.h>

#include "evowatt/apply.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zero means: find everything out from the file. Lists are separated by commas. */
typedef struct ew_read_options {
    const char *format;        /* csv, xlsx, geo, gct, cls, mtx, h5ad, arff, libsvm, mat or npy */
    const char *separator;     /* one character, "tab" or "space" */
    const char *decimal;       /* "." or "," */
    const char *header;        /* "yes" or "no" */
    const char *missing;       /* list of further codes for a missing value, such as -200 */
    const char *variable;      /* the MATLAB variable, or the AnnData layer, that holds the table */
    const char *sheet;         /* the name or number of the workbook's sheet that does */
    const char *target;        /* column to predict */
    const char *task;          /* "classification" or "regression" */
    const char *labels;        /* path of a sample sheet, which may hold the target */
    const char *group;         /* column that says which rows belong together */
    const char *group_pattern; /* POSIX extended regex: the part of that column to compare */
    const char *ignore;        /* list of columns to leave out */
    const char *categorical;   /* list of columns to read as categories */
    const char *adjust;        /* list of columns that become confounders instead of features */
    bool transpose;            /* the file holds a feature a row */
    bool without_target;       /* no target is needed; one that is there is left out */
    const char *keep;          /* list of columns that stay features, whatever they resemble */
    uint32_t min_class_rows;   /* smaller classes are left out; 0 leaves the choice to the reader */
    uint32_t names_line;       /* which of several lines names the columns; 0 to find out */
    const char *const *more_labels; /* NULL, or paths of further sample sheets, ending with NULL */
    const char *samples; /* list of the file's columns that are samples; it implies `transpose` */
    const char *widen;   /* of a long table: the columns of the sample, the feature and the value */
    const char *encoding; /* as iconv names it; or a list, for the table and each sample sheet */
    const char *feature_names, *sample_names; /* paths of a Matrix Market file's names */
    /* COL or COL=VALUE: whether the target is the time of an event, or censored. */
    const char *event;
    EW_RESERVED(15);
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
/* The name of one category of a text feature. */
EW_API const char *ew_dataset_category_name(const ew_dataset *dataset, size_t feature,
                                            uint32_t level);
/* NULL unless the target is survival. */
EW_API const char *ew_dataset_event_column(const ew_dataset *dataset);
/* ew_find_positive_class, for the dataset's classes. */
EW_API ew_status ew_dataset_find_positive(const ew_dataset *dataset, const char *asked,
                                          uint32_t *positive, ew_error *error);
/* NULL past the last. */
EW_API const char *ew_dataset_confounder_name(const ew_dataset *dataset, size_t confounder);
/* NULL if the rows have no names. */
EW_API const char *ew_dataset_row_name(const ew_dataset *dataset, size_t row);
/* The row's position among the file's rows of data, from 1. Rows that were left out count too. */
EW_API size_t ew_dataset_row_number(const ew_dataset *dataset, size_t row);

/* NULL unless a column named the groups. */
EW_API const char *ew_dataset_group_name(const ew_dataset *dataset, size_t row);
EW_API const char *ew_dataset_group_column(const ew_dataset *dataset);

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

typedef struct ew_point_list {
    size_t count, variables;
    double *values; /* finite; the caller frees it with free(), even after a failure */
} ew_point_list;

/* Reads a row of numbers a line, between blanks, commas or semicolons, from `path`, or standard
   input for "-". With 0 `variables` the first point gives their number. Titles and a header above
   the points, empty rows and lines that start with # are skipped. */
EW_API ew_status ew_points_read(const char *path, size_t variables, ew_point_list *points,
                                ew_error *error);

/* The same from a file in an encoding that iconv knows, or in UTF-8 for NULL. */
EW_API ew_status ew_points_read_encoded(const char *path, const char *encoding, size_t variables,
                                        ew_point_list *points, ew_error *error);

/* Any of them may be NULL. docs/select.md gives the files' layouts. */
typedef struct ew_grouping_options {
    const char *groups; /* path of a file of features and their groups, or of gene sets (.gmt) */
    /* POSIX extended regex: the part of a feature's name that names its group. */
    const char *pattern;
    const char *costs; /* path of a file of features or groups, and their costs */
    EW_RESERVED(8);
} ew_grouping_options;

/* For ew_select_options. A feature that is in no group forms one of its own, under its own name. */
typedef struct ew_grouping {
    ew_feature_groups groups;
    const char *const *names; /* one a group; NULL without groups */
    const double *costs;      /* one a group, or without groups one a feature; or NULL */
    const char *note;         /* what was made, as sentences; NULL without groups */
    EW_RESERVED(4);
} ew_grouping;

EW_API ew_status ew_grouping_read(const ew_dataset *dataset, const ew_grouping_options *options,
                                  ew_grouping **grouping, ew_error *error);
EW_API void ew_grouping_free(ew_grouping *grouping);

/* An ew_named_model of model_file.h, for tables that are read from files. */
typedef struct ew_panel_file ew_panel_file;

/* `features` are the selection's inputs. The file is written atomically. */
EW_API ew_status ew_panel_file_write(const char *path, const ew_dataset *dataset,
                                     const uint32_t *features, size_t count, ew_frozen frozen,
                                     ew_error *error);
EW_API ew_status ew_panel_file_read(const char *path, ew_panel_file **file, ew_error *error);
EW_API void ew_panel_file_free(ew_panel_file *file);
/* The bytes live as long as the file. */
EW_API ew_frozen ew_panel_file_frozen(const ew_panel_file *file);

/* Reads a table as ew_apply needs it, finding the model's columns by name. The target is optional,
 * and every row is kept. `task`, `categorical`, `adjust`, `keep` and `min_class_rows` do not apply,
 * and `ignore` only to the file's own columns where it holds a feature a row. */
EW_API ew_status ew_dataset_read_for_panel(const char *path, const ew_read_options *options,
                                           const ew_panel_file *file, ew_dataset **dataset,
                                           ew_error *error);

typedef enum ew_unseen_kind { EW_UNSEEN_CATEGORY, EW_UNSEEN_SITE, EW_UNSEEN_CLASS } ew_unseen_kind;

/* A value of a feature, a confounder or the target that the model's training table lacked. */
typedef struct ew_unseen {
    ew_unseen_kind kind;
    const char *column, *value;
    size_t rows;
    EW_RESERVED(4);
} ew_unseen;

/* Returns false past the last. */
EW_API bool ew_dataset_unseen(const ew_dataset *dataset, size_t index, ew_unseen *unseen);

/* Splits the value of an option at commas, by the rules of CSV; NULL has no items. `items` ends
 * with NULL, and is one block that the caller frees. */
EW_API ew_status ew_list_split(const char *list, const char ***items, ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
