/* What a command's page is written with. The page of the command NAME is pages/NAME.c, which the
 * build finds by its name, and which defines
 *
 *     void ew_NAME_page(ew_page *page, const json_t *document);
 *
 * No call takes markup: text is formatted first and escaped whole. No call fails: the page keeps
 * its first error. The document may be damaged, so a page indexes no array by a number from it
 * without a check, and casts none to an integer. */
#ifndef EW_IO_REPORT_PAGE_H
#define EW_IO_REPORT_PAGE_H

#include "report/charts/chart.h"
#include "report/values.h"

#define EW_FORMATS(at) __attribute__((format(printf, at, (at) + 1)))

/* False, and the page fails as damaged, unless `path` in the document holds that type. JSON_REAL
 * stands for any number. */
bool ew_page_needs(ew_page *page, const char *path, json_type type);

/* Each of these starts a block, which lasts until the next one. */

/* The answer in one sentence. It comes first. */
void ew_page_lead(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* A headline figure, in large type. Several in a row stand side by side. `note` may be NULL. */
void ew_page_fact(ew_page *page, const char *label, const char *value, const char *note);
void ew_page_section(ew_page *page, const char *format, ...) EW_FORMATS(2);
void ew_page_text(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* A paragraph that stands out. */
void ew_page_warning(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* A paragraph in small type. */
void ew_page_note(ew_page *page, const char *format, ...) EW_FORMATS(2);
void ew_page_code(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* `headings` is like "Task|>Seconds|>Joules", where > sets a column flush right. */
void ew_page_table(ew_page *page, const char *headings);

/* The table's next cell. A row ends when it is full. */
void ew_page_cell(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* Makes the row that the next cell starts stand out. */
void ew_page_mark_row(ew_page *page);
/* Adds to the open paragraph or cell. */
void ew_page_more(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* Adds a line in small type to the open cell, such as an interval. */
void ew_page_aside(ew_page *page, const char *format, ...) EW_FORMATS(2);

/* Hides what follows behind `summary` until the reader asks, up to the next section or fold. */
void ew_page_fold(ew_page *page, const char *summary);

/* Sections that commands share; a page ends with them. */

/* From "run": time, energy, and the workers and their power over time, as far as it has them. */
void ew_page_run(ew_page *page);
/* The command that repeats the run, as a sentence and a line for the shell, under the current
 * section. A search that a clock or a signal stopped gives its `evaluations`; others give NaN. */
void ew_page_command(ew_page *page, double evaluations);

#endif
