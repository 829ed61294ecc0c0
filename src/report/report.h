/* The HTML page of a result, in memory. */
#ifndef EW_REPORT_REPORT_H
#define EW_REPORT_REPORT_H

#include "report/json/json.h"

/* The whole page, which the caller frees. `source` names the document in messages. */
ew_status ew_report_draw(const json_t *document, const char *source, char **html, ew_error *error);

#endif
