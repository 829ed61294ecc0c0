/* The rules that turn columns of numbers and words into features, classes, groups and confounders.
 * The file readers follow the same rules, which docs/formats.md states. */
#ifndef EVOWATT_COLUMNS_H
#define EVOWATT_COLUMNS_H

#include <stdbool.h>

#include "evowatt/status.h"
#include "evowatt/table.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the caller knows of a column. */
typedef enum ew_column_flag {
    EW_COLUMN_WORDS = 1,       /* its values are indices into the table's words */
    EW_COLUMN_NOMINAL = 2,     /* its type is categories, whose spelling is exact */
    EW_COLUMN_DATES = 4,       /* its type is dates or times */
    EW_COLUMN_CATEGORICAL = 8, /* the user asks for categories, as with --categorical */
    EW_COLUMN_KEPT = 16,       /* the user asks for it as a feature, as with --keep */
    EW_COLUMN_ROW_NAMES = 32   /* it is no feature, but parts of its words may name subjects */
} ew_column_flag;

/* Columns as the user holds them. Names and words are UTF-8, and are compared byte by byte, so
 * bring them into one Unicode form first. */
typedef struct ew_raw_table {
    const char *name; /* for messages */
    size_t rows, columns;
    const float *values;  /* values[column * rows + row]; NaN is missing */
    const double *exact;  /* NULL, or the same values with all their digits */
    const uint8_t *flags; /* NULL, or a sum of ew_column_flag for each column */
    const char *names;    /* one for each column, each ended by a NUL */
    const char *words;    /* each ended by a NUL; a word may spell a number or a missing value */
    size_t word_count;
    /* NULL, or `values` is sparse, as in ew_table; `exact` must then be NULL. */
    const size_t *starts;
    const uint32_t *value_rows;
    bool counts_from_one; /* messages call the first row 1, and not 0 */
    EW_RESERVED(5);
} ew_raw_table;

typedef enum ew_task {
    EW_TASK_AUTO,
    EW_TASK_CLASSIFICATION,
    EW_TASK_REGRESSION,
    EW_TASK_SURVIVAL
} ew_task;

/* Such as "classification". */
EW_API const char *ew_task_name(ew_task task);

/* All zero means: there is no target, and groups are found in the table. */
typedef struct ew_typing_options {
    const ew_raw_table *target;      /* NULL, or one column */
    const ew_raw_table *confounders; /* may be NULL */
    const uint32_t *groups;          /* NULL, or one a row, below the count of rows */
    ew_task task;
    uint32_t min_class_rows; /* smaller classes are left out; 0 leaves the choice to the library */
    /* NULL, or one column that makes the target a time to an event; see docs/select.md. */
    const ew_raw_table *event;
    const char *event_value; /* NULL, or the one value of that column which means the event */
    EW_RESERVED(6);
} ew_typing_options;

/* A column's values in the kept rows, as ew_table holds them. */
typedef struct ew_typed_column {
    size_t column;
    const float *values;
    uint32_t levels;            /* 0 for a number, else the count of categories */
    const uint32_t *level_rows; /* for each category, the first row of the raw table that has it */
    EW_RESERVED(2);
} ew_typed_column;

typedef struct ew_typed_table {
    size_t rows, features;
    const uint32_t *kept_rows; /* of the raw table, ascending */
    const uint32_t *columns;   /* of the raw table, one for each feature, ascending */
    /* The features of words or categories. The raw values of the others serve as they are. */
    size_t recoded_count;
    const ew_typed_column *recoded;
    const ew_typed_column *confounders; /* one for each that was given */
    const double *target;               /* this and the next two as in ew_table */
    uint32_t classes;
    const uint32_t *groups;
    const uint32_t *class_rows; /* for each class, the first row of the raw table that has it */
    size_t note_count;
    const char *const *notes; /* sentences on what was left out, grouped or merged, and why */
    const ew_option_places *note_options; /* one a note */
    const uint8_t *events;                /* as in ew_table */
    EW_RESERVED(7);
} ew_typed_table;

/* Decides which columns are features, and codes the categories, classes and groups. It does not
 * change its arguments. Free the result with ew_typed_table_free. */
EW_API ew_status ew_table_type(const ew_raw_table *raw, const ew_typing_options *options,
                               ew_typed_table **typed, ew_error *error);
EW_API void ew_typed_table_free(ew_typed_table *typed);

/* The categories of a column, or the classes of the target, that a model was trained on. */
typedef struct ew_known_words {
    const char *words; /* in the order of their codes, each ended by a NUL */
    size_t count;      /* 0 for a number */
    bool is_target;
    EW_RESERVED(4);
} ew_known_words;

/* Reads a column of a new table in a model's terms, writing a value for each row. Categories that
 * the model lacks get the next codes, in the order of their first rows. */
EW_API ew_status ew_table_recode(const ew_raw_table *raw, size_t column,
                                 const ew_known_words *known, double *values, ew_error *error);

/* Gives ew_select_options.positive: the class that is `asked` for. If that is NULL, it is the one
 * of two classes whose name is not like control, healthy, no or 0; or else 0. */
EW_API ew_status ew_find_positive_class(const char *const *names, uint32_t classes,
                                        const char *asked, uint32_t *positive, ew_error *error);

/* True for names such as id, patient, SampleID and record_no, but not the genes ID1 or BID. Give
 * such a column as words if float32 would round its numbers. */
EW_API bool ew_name_suggests_identifier(const char *name);

#ifdef __cplusplus
}
#endif
#endif
