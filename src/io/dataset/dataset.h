/* A dataset, and the steps that make one from a sheet. */
#ifndef EW_IO_DATASET_DATASET_H
#define EW_IO_DATASET_DATASET_H

#include <regex.h>

#include "base/record.h"
#include "evowatt/io.h"
#include "io/sheet.h"
#include "table/events.h"

/* Text that goes with each row or class, as indices into the dataset's texts. */
typedef struct ew_captions {
    char *name;      /* of the column; NULL if there is none */
    uint32_t *texts; /* NULL for a target that is a number */
} ew_captions;

/* A confounder's name, and its categories by their codes; none for a number. */
typedef struct ew_vocabulary {
    char *name;
    ew_string_set words;
    ew_namesake place;
} ew_vocabulary;

/* Its texts are indices into the dataset's. */
typedef struct ew_unseen_entry {
    ew_unseen_kind kind;
    uint32_t column, value;
    size_t rows;
} ew_unseen_entry;

struct ew_dataset {
    ew_table table; /* a view of the next six */
    ew_cell *cells;
    size_t *starts; /* with `value_rows`, only for a sparse table */
    uint32_t *value_rows;
    uint32_t *levels;
    double *target;
    uint32_t *groups;
    uint8_t *events;
    char *event_column, *event_name; /* the second has any =VALUE too */
    const char *event_value;         /* NULL, or that part of it */
    ew_header header;                /* every column of the file */
    uint32_t *columns;               /* for each feature, ascending */
    uint32_t *first_level; /* for each feature, into level_texts; NULL without categories */
    uint32_t *level_texts;
    ew_string_set texts;
    uint32_t *file_rows; /* for each row */
    ew_captions row_names, group_names, classes;
    ew_notes summary, notes;
    ew_table confounders; /* a view of the next two */
    float *confounder_values;
    uint32_t *confounder_levels;
    ew_vocabulary *confounder_words;
    char *encoding; /* of further files that belong to it; may be NULL */
    char *missing;  /* the --missing that it was read with; may be NULL */
    ew_namesake target_place;
    uint32_t unnamed_columns;
    bool unnamed_labels; /* the target is from a labels file, under a name such as x1 */
    ew_unseen_entry *unseen;
    size_t unseen_count, unseen_capacity;
};

enum { EW_MOST_ID_COLUMNS = 8 };

/* Columns that may name the samples. */
typedef struct ew_id_columns {
    size_t count;
    ew_grid_column columns[EW_MOST_ID_COLUMNS];
} ew_id_columns;

typedef struct ew_assembly {
    ew_dataset *dataset;
    ew_sheet sheet;
    ew_sheet *labels; /* the sample sheets that were given */
    ew_read_request *label_requests;
    size_t label_count, sheet_count;
    ew_sheet **sheets; /* those, and then any annotations of the table's own */
    uint32_t *
        *label_rows; /* for each of these, its row for each of the table's; NULL if the same */
    ew_typing typing;
    ew_grid_column *confounders;
    size_t confounder_capacity;
    const ew_named_model *model; /* NULL, or what says which columns are wanted */
    ew_frozen_facts facts;       /* of that model */
    double *exact;               /* with a model: room for a value a row */
    size_t level_count, level_capacity;
} ew_assembly;

/* `model` may be NULL. */
ew_status ew_read_dataset(const char *path, const ew_read_options *options,
                          const ew_named_model *model, ew_dataset **dataset, ew_error *error);

/* The steps that are the files' own, in order. Those of table/typing.h come between them. */
ew_status ew_widen_sheet(ew_sheet *sheet, ew_error *error);
ew_status ew_assign_roles(ew_assembly *assembly, ew_error *error);
ew_status ew_refuse_long_table(const ew_assembly *assembly, ew_error *error);
ew_status ew_join_sheets(ew_assembly *assembly, ew_error *error);
ew_status ew_make_groups(ew_assembly *assembly, ew_error *error);
ew_status ew_make_events(ew_assembly *assembly, ew_error *error);
ew_status ew_make_confounders(ew_assembly *assembly, ew_error *error);
ew_status ew_make_features(ew_assembly *assembly, ew_error *error);

/* Adds those columns of a sample sheet to `ids`. */
ew_status ew_find_sample_ids(const ew_assembly *assembly, const ew_sheet *sheet, ew_id_columns *ids,
                             ew_error *error);
/* Takes the only column of the sample sheets that has no other use, or else fails. */
ew_status ew_choose_target(ew_assembly *assembly, ew_error *error);
bool ew_shares_name(ew_grid_column column, const ew_sheet *other);
/* Whether a column is the count of rows that pandas and R write. */
bool ew_is_row_index(ew_grid_column column);

/* With a model, this takes the place of them all. It may change the request. */
ew_status ew_assemble_for_model(ew_assembly *assembly, ew_read_request *request, ew_error *error);

/* The model's column in the sample sheets, or else in the table, or none. */
ew_status ew_find_anywhere(const ew_assembly *assembly, const ew_model_column *wanted,
                           ew_grid_column *column, ew_error *error);
/* Fills the dataset's `columns` and the assembly's confounders. */
ew_status ew_find_model_columns(ew_assembly *assembly, ew_error *error);

ew_status ew_keep_row_names(ew_assembly *assembly, ew_error *error);

/* Gives the dataset the kept rows of its `columns` of a sparse sheet. With `in_place`, those
 * ascend, and the sheet loses its cells. False without memory. */
bool ew_pack_sparse(ew_assembly *assembly, bool in_place);

/* Makes room for the assembly's confounders in the dataset. Returns false without memory. */
bool ew_allocate_confounders(ew_assembly *assembly);
/* The count of columns besides the target if their names are made up from their places; else 0. */
uint32_t ew_count_unnamed(const ew_assembly *assembly);

/* A grid is the first member of its sheet. */
static inline const ew_sheet *ew_sheet_of(ew_grid_column column) {
    return (const ew_sheet *)column.grid;
}

/* Copies a column's name, and its text in each kept row, into the dataset. */
ew_status ew_caption_rows(ew_assembly *assembly, ew_grid_column column, ew_captions *captions,
                          ew_error *error);

/* After success, call regfree. */
ew_status ew_compile_pattern(regex_t *pattern, const char *option, const char *expression,
                             ew_error *error);
/* What the first brackets match, or else the whole pattern. Its start is NULL without a match. */
ew_text ew_match_pattern(const regex_t *pattern, const char *text);

#endif
