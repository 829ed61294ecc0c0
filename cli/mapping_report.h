/* What --explain-mapping prints, and adds to the JSON. */
#ifndef EW_CLI_MAPPING_REPORT_H
#define EW_CLI_MAPPING_REPORT_H

#include <jansson.h>
#include <stdio.h>

#include "evowatt/mapping.h"

void print_mapping_report(FILE *stream, const ew_mapping_report *report);
/* NULL without memory. */
json_t *mapping_report_json(const ew_mapping_report *report);

#endif
