/* Turns timings into a description. Nothing here touches a device, or sees what a driver reports.
 */
#ifndef EW_TOOLS_PROBE_INFER_INFER_H
#define EW_TOOLS_PROBE_INFER_INFER_H

#include "evowatt/probe.h"
#include "tools/probe/chaser.h"

/* Fills the latency curve, and the caches but for their rates. Returns in `beyond_ns` the latency
 * of the largest array, which is main memory's only if that array is larger than every cache. */
ew_status ew_infer_caches(const ew_chaser *chaser, ew_probe *probe, double *beyond_ns,
                          ew_error *error);

/* Twice what the largest TLBs of CPUs hold. With more, the page tables fall out of the caches,
 * which would look like another TLB. */
enum { EW_MOST_CPU_PAGES = 8192 };

/* Fills the translation curve and the TLBs, once the caches are known. `page` is at most the size
 * of the array's pages. */
ew_status ew_infer_tlbs(const ew_chaser *chaser, size_t page, ew_probe *probe, ew_error *error);

/* Fills the latency and the banks, from strides of 4 bytes and each double of that. */
void ew_infer_banks(ew_probe_shared *shared);

#endif
