/* Text as a cell of a CSV file. */
#ifndef EW_IO_CSV_CELL_H
#define EW_IO_CSV_CELL_H

#include <stdio.h>

#include "io/text.h"

/* Quotes `text` where needed. Text that a spreadsheet would run as a formula, such as =1+1 or -x,
   gets an apostrophe in front; numbers such as -1 do not. */
void ew_csv_write_text(FILE *stream, const char *text);
/* One cell of a plain word and then a name. */
void ew_csv_write_title(FILE *stream, const char *prefix, const char *name);

/* Takes that apostrophe off again. */
ew_text ew_csv_unguard(ew_text text);

#endif
