#ifndef EW_REPORT_PAGES_OPTIMIZE_MAPPING_H
#define EW_REPORT_PAGES_OPTIMIZE_MAPPING_H

#include "report/page.h"

/* What --explain-mapping has under "run.mapping". Writes nothing without it. */
void ew_page_mapping(ew_page *page, const json_t *report);

#endif
