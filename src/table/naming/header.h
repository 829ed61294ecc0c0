/* The names of a table's columns, and how users refer to them. */
#ifndef EW_TABLE_NAMING_HEADER_H
#define EW_TABLE_NAMING_HEADER_H

#include "base/strings/string_set.h"
#include "evowatt/columns.h"
#include "evowatt/model_file.h"

/* All zero is empty. */
struct ew_header {
    size_t count;
    size_t last; /* the column that "last" means */
    ew_string_set names;
    uint32_t *name_of;   /* for each column */
    uint32_t *column_of; /* for each name; EW_SEVERAL where it repeats */
    size_t column_capacity, name_capacity;
    /* NULL unless names repeat. The columns that the file gives name i, ascending, are
       namesakes[first_namesake[i]] up to namesakes[first_namesake[i + 1]]. */
    uint32_t *file_name_of, *namesakes, *first_namesake;
    size_t file_name_count;
};

/* Adds a column. An empty name becomes x and the column's number. False without memory. */
bool ew_header_add(ew_header *header, ew_text name);

/* Gives columns that share a name their number too, as in call#4. False without memory. */
bool ew_header_number_repeats(ew_header *header);

/* Whether the name is the one that a column gets for having none. */
bool ew_header_is_made_up(const ew_header *header, size_t column);

ew_namesake ew_header_namesake(const ew_header *header, size_t column);

/* The columns to which the file gives the name with this index, ascending, and their count. */
const uint32_t *ew_header_namesakes(const ew_header *header, uint32_t name, uint32_t *count);

/* Whether the file calls this column `name`, before any numbering of repeats. */
bool ew_header_was_named(const ew_header *header, size_t column, const char *name);

/* By name, then by name in any letter case, then by number from 1 or "last". May give EW_NONE or
   EW_SEVERAL. */
uint32_t ew_header_find(const ew_header *header, const char *name);

/* For an entry of a list that is no single column: whether it covers this one, as a name that
   several share or as a pattern with *. `found` is what ew_header_find made of it. */
bool ew_header_covers(const ew_header *header, size_t column, const char *name, uint32_t found);

/* As ew_header_find, but explains a failure. `context` starts the message. */
ew_status ew_header_require(const ew_header *header, const char *name, const char *context,
                            uint32_t *column, ew_error *error);

void ew_header_clear(ew_header *header);

static inline const char *ew_header_name(const ew_header *header, size_t column) {
    return ew_string_set_at(&header->names, header->name_of[column]);
}

/* What R and pandas call the column of row names. */
bool ew_name_is_index(const char *name);

#endif
