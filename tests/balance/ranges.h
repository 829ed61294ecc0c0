#ifndef EW_TESTS_BALANCE_RANGES_H
#define EW_TESTS_BALANCE_RANGES_H

#include "evowatt/balance.h"

/* Sets one cut more than there are workers. Aborts unless the ranges cover the items in order. */
void read_cuts(const ew_balancer *balancer, size_t items, int workers, size_t *cuts);

size_t count_moved(int workers, const size_t *before, const size_t *after);
size_t items_of(const ew_balancer *balancer, int worker);

/* Runs iterations in which a worker with items takes its latency, if given, plus its seconds an
 * item for each. Returns the longest time in the last. */
double run_lines(ew_balancer *balancer, int workers, const double *latencies,
                 const double *per_item, int iterations);

#endif
