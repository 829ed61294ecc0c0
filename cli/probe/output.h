#ifndef EW_CLI_PROBE_OUTPUT_H
#define EW_CLI_PROBE_OUTPUT_H

#include "cli/document.h"
#include "evowatt/probe.h"

/* The document's "result", for at least one probe. NULL without memory. */
json_t *probes_json(const ew_probe *probes, size_t count);

void print_probes(const json_t *document);

#endif
