/* Units that stay on a rank from round to round, since their state is large. They move, by way of
 * rank 0, once the time lost to an uneven split exceeds what moving them costs. */
#ifndef EW_RUNTIME_BACKENDS_MPI_RESIDENCE_H
#define EW_RUNTIME_BACKENDS_MPI_RESIDENCE_H

#include "runtime/backends/mpi/round.h"

/* Set the two rounds' task, count, context and callbacks; the rest starts from zero. */
typedef struct ew_residence {
    ew_round advance; /* a lot lists all the units that its rank keeps */
    ew_round fetch;   /* brings their state to rank 0 */
    int *homes;
    bool *arriving; /* the lot that advances it must carry its state */
    int *places;
    uint32_t *quotas;
    double regret, move_seconds;
    uint64_t moves;
} ew_residence;

/* Returns false without memory; free it either way. */
bool ew_residence_init(ew_residence *residence, const ew_world *world);
void ew_residence_free(ew_residence *residence);

/* Runs `advance`, whose unit_seconds the caller may scale first. */
ew_status ew_residence_advance(ew_residence *residence, ew_world *world, ew_error *error);
/* Runs `fetch` for every unit that has been away. They stay where they are. */
ew_status ew_residence_fetch(ew_residence *residence, ew_world *world, ew_error *error);

#endif
