/* The file `model`: a fitted model with the column names that match it to another table. The
 * command, Python and R all read and write it with these calls. docs/output.md gives the layout. */
#ifndef EVOWATT_MODEL_FILE_H
#define EVOWATT_MODEL_FILE_H

#include "evowatt/apply.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Tells apart the columns of a table that have the same name. */
typedef struct ew_namesake {
    uint32_t length; /* of that name, which starts the numbered one */
    uint32_t order;  /* from 0 */
    uint32_t count;  /* 0 where it is unknown, as in a file of version 1 */
} ew_namesake;

/* Start from ew_header_describe. Texts are UTF-8. */
typedef struct ew_model_column {
    const char *name;    /* with the column's number if others share it, as in TP53#4 */
    const char *words;   /* the categories or classes by their codes, each ended by a NUL */
    uint32_t word_count; /* 0 for a number */
    bool has_twin;       /* its table had this name in another letter case too */
    ew_namesake place;
    EW_RESERVED(2);
} ew_model_column;

typedef struct ew_named_model {
    uint32_t features, confounders; /* the features are ew_selection.inputs */
    const ew_model_column *columns; /* those, and then the target */
    uint32_t unnamed_columns; /* of a training table without names, its target apart; else 0 */
    const char *missing;      /* NULL, or further codes for a missing value, as a line of CSV */
    ew_frozen frozen;
    EW_RESERVED(8);
} ew_named_model;

/* The file is written atomically. */
EW_API ew_status ew_named_model_save(const ew_named_model *model, const char *path,
                                     ew_error *error);
/* Free the result, and only such a one, with ew_named_model_free. */
EW_API ew_status ew_named_model_load(const char *path, ew_named_model **model, ew_error *error);
EW_API void ew_named_model_free(ew_named_model *model);

/* Writes the selected features' indices among a frozen model's `inputs` features, and their
 * count. */
EW_API ew_status ew_frozen_panel(ew_frozen frozen, size_t inputs, uint32_t *places, size_t *count,
                                 ew_error *error);

/* The names of a table's columns. */
typedef struct ew_header ew_header;

/* `names` has one for each column, each ended by a NUL. As in a file, outer spaces do not count,
 * and a column without a name is x1, x2 and so on. */
EW_API ew_status ew_header_new(const char *names, size_t count, ew_header **header,
                               ew_error *error);
EW_API void ew_header_free(ew_header *header);

/* All but the words. The name lives as long as the header. */
EW_API ew_model_column ew_header_describe(const ew_header *header, size_t column);
/* For ew_named_model.unnamed_columns. */
EW_API uint32_t ew_header_unnamed_columns(const ew_header *header);

/* Finds `count` of the model's columns, from the `first` on, by the rules of `evowatt apply`. It
 * fails if one is not there; `title` is the table's name in that message. */
EW_API ew_status ew_header_match(const ew_header *header, const char *title,
                                 const ew_named_model *model, size_t first, size_t count,
                                 uint32_t *places, ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
