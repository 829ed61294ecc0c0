/* A probed device's figures beside the claims, in words, for the terminal and for the page. */
#ifndef EW_IO_REPORT_PAGES_PROBE_FINDINGS_H
#define EW_IO_REPORT_PAGES_PROBE_FINDINGS_H

#include <jansson.h>

/* Its texts last only for the call that gets it. */
typedef struct ew_finding {
    const char *part; /* such as L1; empty if it is the last finding's */
    const char *what, *measured;
    const char *claimed; /* empty without a claim */
} ew_finding;

typedef void ew_finding_sink(void *context, const ew_finding *finding);

/* `device` is an item of result.devices, and may be damaged. */
void ew_list_findings(const json_t *device, ew_finding_sink *sink, void *context);

#endif
