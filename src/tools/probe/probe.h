/* The probes of the two kinds of device. Each fills a zeroed ew_probe. */
#ifndef EW_TOOLS_PROBE_PROBE_H
#define EW_TOOLS_PROBE_PROBE_H

#include "evowatt/probe.h"
#include "runtime/measured.h"

ew_status ew_probe_cpu(const ew_probe_options *options, ew_probe *probe, ew_error *error);
ew_status ew_probe_device(const ew_probe_options *options, const ew_device_info *info,
                          ew_probe *probe, ew_error *error);

/* The bytes of the largest array, from the reported sizes and the device's memory. */
ew_status ew_probe_array_bytes(const ew_probe_options *options, const ew_probe *probe,
                               size_t memory, size_t *bytes, ew_error *error);

/* Whether an array of this size lies mostly in main memory. The timings cannot show that no larger
 * cache exists, so here a reported size may mark a finding as uncertain. */
bool ew_probe_leaves_caches(const ew_probe *probe, size_t bytes);

ew_measured ew_probe_for_model(const ew_probe *probe);

#endif
