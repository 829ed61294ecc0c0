/* What a result is described with, once, for both its HTML page and its summary on a terminal. The
 * description of the command NAME is pages/NAME.c, which the build finds by its name, and which
 * defines
 *
 *     void ew_NAME_page(ew_page *page, const json_t *document);
 *
 * The summary leaves out figures, details and the methods. No call takes markup: text is formatted
 * first, and then escaped or masked whole. No call fails: the page keeps its first error. The
 * document may be damaged, so a page indexes no array by a number from it without a check, and
 * casts none to an integer.
 *
 * Give a new page a small result in tests/report/results/NAME.json. The tests lay it out in
 * Chromium, wide and narrow, and make the page and the summary from damaged copies. */
#ifndef EW_REPORT_PAGE_H
#define EW_REPORT_PAGE_H

#include "report/charts/chart.h"
#include "report/values.h"

#define EW_FORMATS(at) __attribute__((format(printf, at, (at) + 1)))

/* False, and the page fails as damaged, unless `path` in the document holds that type. JSON_REAL
 * stands for any number. */
bool ew_page_needs(ew_page *page, const char *path, json_type type);
const json_t *ew_page_document(const ew_page *page);
/* What the page's filter (stream.h) made of the items that the document lacks; NULL if it is whole.
 */
const void *ew_page_gathered(const ew_page *page);
/* Whether this is the summary, which has room for fewer rows. */
bool ew_page_is_summary(const ew_page *page);
/* Whether it is the summary without --verbose. */
bool ew_page_is_brief(const ew_page *page);
/* Whether the open paragraph holds these words so far. */
bool ew_page_has_said(ew_page *page, const char *words);

/* Each of these starts a block, which lasts until the next one. */

/* The answer in one sentence. On the HTML page it must come first. */
void ew_page_lead(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* A headline figure, in large type. Several in a row stand side by side. `note` may be NULL. */
void ew_page_fact(ew_page *page, const char *label, const char *value, const char *note);
void ew_page_section(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* The last section but for any appendix. The summary leaves it out. */
void ew_page_methods(ew_page *page);
void ew_page_text(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* A paragraph that stands out. */
void ew_page_warning(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* A paragraph in small type. */
void ew_page_note(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* A note that the summary leaves out. */
void ew_page_detail(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* Lines to copy, which stay as they are. */
void ew_page_code(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* Items to copy. A line may break after any comma and space. */
void ew_page_list(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* `headings` is like "Task|>Seconds|+>Joules", where > sets a column flush right. A column that
 * starts with + is only on the HTML page, and one with ~ only in the summary. */
void ew_page_table(ew_page *page, const char *headings);
/* Adds a column to the table, before its first cell. Its heading may hold any text. */
void ew_page_column(ew_page *page, bool flush_right, const char *format, ...) EW_FORMATS(3);
/* A note that only `shown` of the `things` were listed, if that is so. */
void ew_page_rest(ew_page *page, size_t count, size_t shown, const char *things);

/* The table's next cell. A row ends when it is full. */
void ew_page_cell(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* Makes the row that the next cell starts stand out. */
void ew_page_mark_row(ew_page *page);
/* Adds to the open paragraph or cell. */
void ew_page_more(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* Adds as many of the names as fit in `room` bytes, and the number of the others. */
void ew_page_names(ew_page *page, ew_texts names, size_t room);
/* Adds a sentence to the open paragraph. In the summary it has a line of its own. */
void ew_page_sentence(ew_page *page, const char *format, ...) EW_FORMATS(2);
/* Adds a line in small type to the open cell, such as an interval. The summary brackets it. */
void ew_page_aside(ew_page *page, const char *format, ...) EW_FORMATS(2);

/* On the HTML page, hides what follows behind `title` until the reader asks, up to the next section
 * or fold. */
void ew_page_fold(ew_page *page, const char *title);
/* The same for all that follows, sections included. */
void ew_page_appendix(ew_page *page, const char *title);

#endif
