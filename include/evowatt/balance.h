/* Keeps an iterative program's rows split so that its workers end together. A worker is anything
 * that can be timed: a thread, a GPU, a rank. Worker 0 has the first range, worker 1 the next, and
 * so on; the ranges cover every item once, and some may be empty.
 *
 * The ranges depend only on the arguments given so far, bit for bit on any machine, so processes
 * that share their times need not share their ranges. Calls that take a const balancer may run at
 * once; an update must run alone. */
#ifndef EVOWATT_BALANCE_H
#define EVOWATT_BALANCE_H

#include <stddef.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

#define EW_BALANCER_MOST_WORKERS 1000000

typedef struct ew_balancer ew_balancer;

/* What is known of a worker beforehand. Zero is unknown. */
typedef struct ew_balancer_worker {
    size_t most_items; /* that it can hold */
    double speed;      /* a guess, in any unit, for the first split; give it for all or none */
    double busy_watts, idle_watts;
    EW_RESERVED(4);
} ew_balancer_worker;

/* All zero is the default. The arrays are copied. */
typedef struct ew_balancer_options {
    size_t block;        /* a range begins at a multiple of this, or at the end of the items */
    size_t least_items;  /* for every worker, rounded up to blocks; 0 lets one be left out */
    const double *costs; /* one an item, in any unit, if known; what they miss is learnt */
    const ew_balancer_worker *workers; /* one a worker */
    /* From 0 to 1. Minimises (1 - W) * T / T0 + W * E / E0, where T0 and E0 are the seconds and
     * joules of the fastest split. Until every worker's busy power is known, T is minimised. */
    double energy_weight;
    double move_seconds; /* to hand one item to another worker; a move must be worth its time */
    EW_RESERVED(8);
} ew_balancer_options;

/* Starts from an equal split. NULL without memory, or for a count of workers that is out of range.
 */
EW_API ew_balancer *ew_balancer_new(size_t items, int workers);
/* The same with options, which may be NULL, and with the cause of a failure. */
EW_API ew_status ew_balancer_create(size_t items, int workers, const ew_balancer_options *options,
                                    ew_balancer **balancer, ew_error *error);
EW_API void ew_balancer_free(ew_balancer *balancer);

/* The worker's items are those with begin <= index < end. An unknown worker has none. */
EW_API void ew_balancer_range(const ew_balancer *balancer, int worker, size_t *begin, size_t *end);

/* Learns from the seconds that each worker took for its range, without any wait for the others, and
 * may change the ranges. A worker without items may give any number. Zero means too short for the
 * clock. A negative, infinite or NaN time is EW_BAD_INPUT, and changes nothing. Allocates nothing.
 */
EW_API ew_status ew_balancer_update(ew_balancer *balancer, const double *seconds);
/* The same, with the joules that each worker used during its seconds, from which its busy power is
 * learnt. `joules` may be NULL, and an entry NaN, where nothing was measured. */
EW_API ew_status ew_balancer_update_energy(ew_balancer *balancer, const double *seconds,
                                           const double *joules, ew_error *error);

/* How many items changed their owner in the latest update. */
EW_API size_t ew_balancer_moved(const ew_balancer *balancer);
/* What the worker's range is expected to take; 0 before the first update. */
EW_API double ew_balancer_expected_seconds(const ew_balancer *balancer, int worker);

#ifdef __cplusplus
}
#endif
#endif
