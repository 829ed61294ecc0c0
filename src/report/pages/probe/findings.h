/* A probed device's figures beside the claims. */
#ifndef EW_REPORT_PAGES_PROBE_FINDINGS_H
#define EW_REPORT_PAGES_PROBE_FINDINGS_H

#include "report/page.h"

/* A table for an item of result.devices. */
void ew_list_findings(ew_page *page, const json_t *device);

#endif
