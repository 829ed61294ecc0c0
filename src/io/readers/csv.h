/* The parts of the reader for tables of delimited text. */
#ifndef EW_IO_READERS_CSV_H
#define EW_IO_READERS_CSV_H

#include "io/delimited/layout.h"
#include "io/readers/reader.h"

/* The layout of a table with a feature a row, whose header is the next line. It consumes nothing.
 */
ew_status ew_csv_declare(ew_input *input, const ew_read_request *request, size_t annotation_columns,
                         ew_layout *layout, ew_error *error);
/* Reads the table whose layout a format declares, and closes the input. */
ew_status ew_csv_read_declared(ew_input *input, const ew_layout *layout, ew_sheet *sheet,
                               ew_error *error);

/* Of a sheet that has only its header: *named is NULL, or says for each column whether a sample
 * sheet names it. That happens only if the table is transposed, or if the names show that it is.
 * `first_row` is the first row of data. The caller frees *named. */
ew_status ew_find_named_samples(const ew_sheet *sheet, const ew_fields *first_row, bool **named,
                                ew_error *error);

/* Makes a column of each row of a sheet that is still stored row by row. */
ew_status ew_flip_sheet(ew_sheet *sheet, const ew_layout *layout, const bool *named,
                        ew_error *error);

/* Leaves out closing rows of totals, means and the like. Call it before the sheet is turned. */
void ew_csv_drop_summaries(ew_sheet *sheet);

#endif
