/* Writers for ew_csv_save, whose subject is an ew_named_selection. */
#ifndef EW_REPORT_TABLES_SELECT_H
#define EW_REPORT_TABLES_SELECT_H

#include "report/tables/csv.h"

void ew_write_formula_csv(const void *subject, FILE *stream);
void ew_write_held_out_csv(const void *subject, FILE *stream);

#endif
