/* Finds a model's columns in a new table: by name, and by order among those of one name. */
#ifndef EW_TABLE_NAMING_MATCHING_H
#define EW_TABLE_NAMING_MATCHING_H

#include "base/strings/notes.h"
#include "table/naming/header.h"

/* *column is EW_NONE if the table lacks the column. Fails where a shared name leaves it in doubt.
 * `title` is the table's name, here and below. */
ew_status ew_match_column(const ew_header *header, const char *title, const ew_named_model *model,
                          const ew_model_column *wanted, uint32_t *column, ew_error *error);

/* Names that are made up from places match only if the places do. */
ew_status ew_check_unnamed(const char *title, const ew_named_model *model, uint32_t unnamed_columns,
                           ew_error *error);

/* Fails unless the tally is empty. */
ew_status ew_refuse_lacking(const char *title, const ew_tally *lacking, bool may_be_flipped,
                            ew_error *error);

#endif
