#ifndef EW_REPORT_TABLES_CSV_H
#define EW_REPORT_TABLES_CSV_H

#include <limits.h>

#include "io/csv_cell.h"
#include "report/results.h"

typedef void ew_csv_writer(const void *subject, FILE *stream);

/* These two keep the caller's locale out of the numbers. The file is whole or absent. */
void ew_csv_write(ew_csv_writer *write, const void *subject, FILE *stream);
ew_status ew_csv_save(ew_csv_writer *write, const void *subject, const char *folder,
                      const char *name, ew_error *error);

ew_status ew_path_in_folder(const char *folder, const char *name, char path[PATH_MAX],
                            ew_error *error);

#endif
