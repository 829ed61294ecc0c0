/* The steps that decide what each row and column of a table becomes. */
#ifndef EW_TABLE_TYPING_H
#define EW_TABLE_TYPING_H

#include "evowatt/columns.h"
#include "table/coder.h"

/* What becomes of a column. The first two are features. */
typedef enum ew_column_kind {
    EW_KIND_NUMBERS,
    EW_KIND_CATEGORIES,
    EW_KIND_ROLE, /* part of the outcome, the groups or a confounder */
    EW_KIND_IGNORED,
    EW_KIND_EMPTY,
    EW_KIND_IDENTIFIER,
    EW_KIND_REPEATED_IDENTIFIER, /* names something that has several rows */
    EW_KIND_REPLICATE,
    EW_KIND_DATES,
    EW_KIND_FREE_TEXT,
    EW_KIND_TALLY, /* of the reads that belong to no feature */
    EW_KIND_TARGET_COPY,
    EW_KIND_SERIAL, /* a serial number or a clock that follows the target */
    EW_KIND_COUNT
} ew_column_kind;

/* What the steps have seen of a column. */
enum {
    EW_PLAIN = 1 << 0,       /* its cells are finite floats and gaps, to be used as they are */
    EW_COMPLETE = 1 << 1,    /* it is plain, and has no gap */
    EW_SEEMS_WHOLE = 1 << 2, /* its first numbers have no fraction */
    EW_MAY_FOLLOW = 1 << 3,  /* in a few rows, its numbers are in the order of the target */
    EW_SEPARATES = 1 << 4,   /* it tells the classes apart without a mistake */
    EW_DUMMY = 1 << 5,       /* it has one value in each class, and classes share values */
    EW_JOINS = 1 << 6,       /* it matches a sample sheet to the table */
    EW_REPEATS = 1 << 7      /* its first and last cells both occur again */
};

/* A grid, and what becomes of its columns. */
typedef struct ew_typed_grid {
    const ew_grid *grid;
    const uint32_t *row_of; /* as in ew_grid_column */
    unsigned char *kinds, *traits;
} ew_typed_grid;

static inline ew_grid_column ew_typed_column_at(const ew_typed_grid *typed, size_t index) {
    return (ew_grid_column){typed->grid, index, typed->row_of};
}

/* The caller fills the first part, and zeroes the rest. */
typedef struct ew_typing {
    ew_typed_grid table;
    ew_typed_grid
        *sheets; /* sample sheets: their columns may make groups, and are never features */
    size_t sheet_count;
    ew_grid_column target, group, event;
    const char *event_value; /* NULL, or the one that means the event */
    const ew_grid_column *confounders;
    size_t confounder_count;
    ew_task task;
    uint32_t min_class_rows;
    bool for_model;    /* a model reads its own columns, so a fault in any other is harmless */
    ew_notes *notes;   /* on what was left out, grouped or merged */
    ew_notes *remarks; /* on how the rest was read; may be the same */

    size_t rows;
    uint32_t *kept; /* the table's row for each kept row */
    double *values; /* NULL, or the target of each kept row */
    uint32_t classes;
    uint32_t *class_rows; /* the table's first row of each class */
    uint32_t *groups;     /* NULL, or for each kept row */
    bool groups_joined;   /* they are coarser than the values of `group` */
    bool group_stays;     /* `group` is still a feature, or the names of the rows */
    bool noted_spellings;
} ew_typing;

static inline ew_grid_rows ew_kept_rows(const ew_typing *typing) {
    return (ew_grid_rows){typing->rows, typing->kept};
}

/* The steps, in order. The kinds follow from a column's name and cells alone. */
ew_status ew_find_kinds(ew_typing *typing, ew_typed_grid *typed, ew_error *error);
ew_status ew_keep_all_rows(ew_typing *typing, ew_error *error);
/* Leaves out the rows without a usable label, and codes the others as classes or numbers. */
ew_status ew_type_target(ew_typing *typing, ew_error *error);
/* Leaves out what gives the target away, and makes the groups, which may leave out rows. Groups
 * that the user gave must be in `groups` by now, numbered below the count of the table's rows. */
ew_status ew_screen_columns(ew_typing *typing, ew_error *error);
/* Notes what was left out. Fails if no feature is left. */
ew_status ew_report_columns(const ew_typing *typing, ew_error *error);

/* These write the column's value in each kept row.
 * The empty `coder` gets the categories, and the caller frees it. */
ew_status ew_read_feature(ew_typing *typing, size_t index, ew_coder *coder, float *values,
                          ew_error *error);
ew_status ew_read_confounder(ew_typing *typing, size_t index, ew_coder *coder, float *values,
                             ew_error *error);

void ew_typing_free(ew_typing *typing);

/* The name of a class, given a row that has it. */
const char *ew_label_text(ew_grid_column target, size_t row, ew_digits *digits);

/* Whether a column names its rows, by the rules for features. */
ew_status ew_column_is_identifier(ew_grid_column column, bool *is_identifier, ew_error *error);

/* Whether a column's categories stay as they are spelt. */
static inline bool ew_column_is_declared(ew_grid_column column) {
    return ew_column_flags(column) & (EW_CATEGORICAL | EW_NOMINAL);
}

/* Whether 20 or more values only rise, or with `falling` only fall, as a clock's do. Gaps are
 * passed over. */
bool ew_values_follow_rows(const ew_cell *values, ew_grid_rows rows, bool falling);

#endif
