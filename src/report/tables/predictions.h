/* The cells that predictions.csv and held_out.csv share. All but the first start with a comma. */
#ifndef EW_REPORT_TABLES_PREDICTIONS_H
#define EW_REPORT_TABLES_PREDICTIONS_H

#include "report/tables/csv.h"

/* Ends the line before, and writes the row's name or number. */
void ew_csv_start_row(const ew_dataset *dataset, size_t row, FILE *stream);
/* A class's name if there are `classes`, or else the number. NaN leaves a cell empty. */
void ew_csv_add_target(const ew_dataset *dataset, uint32_t classes, double value, FILE *stream);
void ew_csv_title_probabilities(const ew_dataset *dataset, uint32_t classes, FILE *stream);
void ew_csv_add_probabilities(const float *probabilities, uint32_t classes, FILE *stream);

#endif
