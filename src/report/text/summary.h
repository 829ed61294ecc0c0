/* Lays a page out as lines for a terminal. */
#ifndef EW_REPORT_TEXT_SUMMARY_H
#define EW_REPORT_TEXT_SUMMARY_H

#include "report/document.h"

/* Takes a closed page, and masks the control characters among its words. */
void ew_summary_write(const ew_page *page, FILE *out);

#endif
