/* The HTML report. This is part of libevowatt_io. */
#ifndef EVOWATT_REPORT_H
#define EVOWATT_REPORT_H

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads a result as --json prints it, and writes its self-contained page, whole or not at all.
 * Threads may call this at once, for different pages. */
EW_API ew_status ew_report_write(const char *result_path, const char *page_path, ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
