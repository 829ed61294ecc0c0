/* Numbers the categories or classes of a column by first appearance, joining their spellings. */
#ifndef EW_TABLE_CODER_H
#define EW_TABLE_CODER_H

#include "table/column.h"

/* Texts, each with a code. */
typedef struct ew_code_set {
    ew_string_set texts;
    uint32_t *codes;
    size_t capacity;
} ew_code_set;

/* All zero is empty. Words that differ only in letter case, width, invisible characters or a final
 * full stop share a code, except single letters and genotypes such as Aa. */
typedef struct ew_coder {
    bool exact; /* every spelling has a code of its own */
    uint32_t count;
    uint32_t *first_rows; /* for each code; EW_NONE if it was taught */
    size_t row_capacity;
    size_t respelt_row; /* the first that took another spelling's code, if `respelt` */
    uint32_t respelt_code;
    bool respelt;
    ew_code_set written, plain;
} ew_coder;

/* Gives a model's word the next code, whatever came before. False without memory. */
bool ew_coder_teach(ew_coder *coder, const char *word);

/* The code of a row that has a value; EW_NONE without memory. */
uint32_t ew_coder_code(ew_coder *coder, ew_grid_column column, size_t row);

/* Writes a code for each of the rows, and EW_NONE for a gap. False without memory. */
bool ew_coder_code_rows(ew_coder *coder, ew_grid_column column, ew_grid_rows rows, uint32_t *codes);

/* Says so if spellings were joined, and returns whether they were. `what` is a plural noun. */
bool ew_coder_note_spellings(const ew_coder *coder, ew_grid_column column, const char *what,
                             ew_notes *notes);

void ew_coder_free(ew_coder *coder);

/* Reads a new table's column in a model's terms: as numbers if the coder was taught no words. In a
 * target, a word that the model lacks and that means no value is a gap. */
ew_status ew_column_recode(ew_grid_column column, size_t rows, ew_coder *coder, bool is_target,
                           double *values, ew_error *error);

#endif
