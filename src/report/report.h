/* The HTML page of a result. */
#ifndef EW_IO_REPORT_REPORT_H
#define EW_IO_REPORT_REPORT_H

#include <jansson.h>
#include <stdbool.h>

#include "evowatt/status.h"

/* The "format" of the documents that commands write, and that pages are drawn from. */
enum { EW_RESULT_FORMAT = 1 };

/* Whether the document's command has a page. */
bool ew_report_has_page(const json_t *document);

/* The whole page, which the caller frees. `source` names the document in messages. */
ew_status ew_report_draw(const json_t *document, const char *source, char **html, ew_error *error);
/* Writes that page to `path`, whole or not at all. */
ew_status ew_report_save(const json_t *document, const char *source, const char *path,
                         ew_error *error);

/* Whether the file starts as those pages do. */
bool ew_report_is_page(const char *path);

#endif
