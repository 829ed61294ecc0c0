/* A dataset, and the steps that make one from a sheet. */
#ifndef EW_IO_DATASET_DATASET_H
#define EW_IO_DATASET_DATASET_H

#include "evowatt/io.h"
#include "io/dataset/column.h"

/* Text that goes with each row or class, as indices into the dataset's texts. */
typedef struct ew_captions {
    char *name;      /* of the column; NULL if there is none */
    uint32_t *texts; /* NULL for a target that is a number */
} ew_captions;

struct ew_dataset {
    ew_table table; /* a view of the next four */
    ew_cell *cells;
    uint32_t *levels;
    double *target;
    uint32_t *groups;
    ew_header header;      /* every column of the file */
    uint32_t *columns;     /* for each feature, ascending */
    uint32_t *first_level; /* for each feature, into level_texts; NULL without categories */
    uint32_t *level_texts;
    ew_string_set texts;
    ew_captions row_names, group_names, classes;
    ew_notes summary, notes;
};

/* What becomes of a column. */
typedef enum ew_kind {
    EW_KIND_NUMBERS,
    EW_KIND_CATEGORIES,
    EW_KIND_ROLE, /* the target or the groups */
    EW_KIND_IGNORED,
    EW_KIND_EMPTY,
    EW_KIND_IDENTIFIER,
    EW_KIND_REPEATED_IDENTIFIER, /* names something that has several rows */
    EW_KIND_REPLICATE,
    EW_KIND_DATES,
    EW_KIND_FREE_TEXT,
    EW_KIND_COUNT
} ew_kind;

typedef struct ew_assembly {
    ew_dataset *dataset;
    ew_sheet sheet;
    ew_sheet labels;      /* has no rows without a labels file */
    uint32_t *label_rows; /* for each row of the sheet; NULL when they go by position */
    unsigned char *kinds; /* an ew_kind for each column */
    ew_column target, group;
    uint32_t *kept; /* the sheet's row for each row of the table */
    size_t level_count, level_capacity;
} ew_assembly;

/* The steps, in order. */
ew_status ew_assign_roles(ew_assembly *assembly, ew_error *error);
ew_status ew_find_kinds(ew_assembly *assembly, ew_error *error);
ew_status ew_join_labels(ew_assembly *assembly, ew_error *error);
ew_status ew_make_target(ew_assembly *assembly, ew_error *error);
ew_status ew_make_groups(ew_assembly *assembly, ew_error *error);
ew_status ew_make_features(ew_assembly *assembly, ew_error *error);

/* Whether a column names its rows, by the rules for features. */
ew_status ew_column_is_identifier(ew_column column, bool *is_identifier, ew_error *error);

/* Whether a column's words are measurements such as 250mg or 12%, rather than names. */
bool ew_column_has_units(ew_column column, const ew_survey *survey);

/* Copies a column's name, and its text in each kept row, into the dataset. */
ew_status ew_caption_rows(ew_assembly *assembly, ew_column column, ew_captions *captions,
                          ew_error *error);

/* 1 for TRUE, 0 for FALSE, in any letter case; else NaN. */
double ew_truth_value(const char *word);

#endif
