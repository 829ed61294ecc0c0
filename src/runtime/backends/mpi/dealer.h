/* Decides which units of a round each rank gets next. It has no clock and sends nothing. */
#ifndef EW_RUNTIME_BACKENDS_MPI_DEALER_H
#define EW_RUNTIME_BACKENDS_MPI_DEALER_H

#include "runtime/backends/mpi/roster.h"
#include "runtime/backends/mpi/round.h"

typedef struct ew_stretch {
    uint32_t begin, end; /* of the dealer's `waiting` */
    double speed;
    uint32_t grain; /* the units that keep all its threads busy */
    bool retired;   /* it gets no more in this round */
    ew_lot lot;     /* that is out; else its count is 0 */
    double dealt_at;
} ew_stretch;

typedef struct ew_dealer {
    const ew_round *round;
    ew_roster *roster;
    ew_stretch *stretches;
    uint32_t *waiting, *dealt;
    uint32_t left, dealt_count;
    int active;
    double speed;    /* of the active ranks */
    double quickest; /* the least time for a lot, in units at speed 1 */
    /* Sums over the lots that are out, and over those that are back. */
    double out_units, out_speed, out_starts, back_units, back_work;
} ew_dealer;

/* Returns false without memory; free it either way. */
bool ew_dealer_start(ew_dealer *dealer, ew_roster *roster, const ew_round *round);
void ew_dealer_free(ew_dealer *dealer);

/* The next lot for a rank that has none, which may be empty. `now` counts from the round's start.
 */
ew_lot ew_dealer_deal(ew_dealer *dealer, int rank, double now);
/* The rank's lot is back, and took that long. */
void ew_dealer_land(ew_dealer *dealer, int rank, double seconds);

#endif
