/* The state behind evowatt/world.h and round.h. */
#ifndef EW_RUNTIME_BACKENDS_MPI_WORLD_H
#define EW_RUNTIME_BACKENDS_MPI_WORLD_H

#include <pthread.h>

#include "runtime/backends/mpi/link.h"
#include "runtime/backends/mpi/roster.h"
#include "runtime/backends/mpi/round.h"

/* A rank's power, over windows in which it mostly worked or only waited. */
typedef struct ew_wattmeter {
    ew_mark mark;
    double marked; /* on the clock */
    double busy_seconds, working_watts, resting_watts;
} ew_wattmeter;

struct ew_hand {
    ew_transport transport;
    ew_enlistment enlistment;
    int ranks_on_node;
    uint32_t first_thread;
    bool owes, halted, wants_stop, dismissed, broken;
    ew_wattmeter wattmeter;

    /* Of a briefing. Rank 0's hand borrows the record and the bulk. */
    const ew_trade *trade;
    void *home, *state;
    ew_record record;
    ew_bytes bulk;
};

struct ew_world {
    ew_link *link; /* NULL in a simulation */
    ew_launch_place place;
    ew_hand hand;
    int allotted_threads;

    /* The rest is rank 0's. */
    ew_transport transport;
    ew_roster roster;
    int owed; /* answers */
    bool broken, wants_stop, has_hand;
    pthread_t hand_thread;
    ew_arena answers;
};

void ew_runtime_lead(ew_runtime *runtime, ew_world *world);

/* leader.c. An ask fails only without memory. */
ew_status ew_world_ask(ew_world *world, ew_message *message, ew_error *error);
/* Waits that long for an answer; without one its rank is EW_NOWHERE. It returns the failure that
 * the answer brings, with the rank's name. The caller frees the body. */
ew_status ew_world_hear(ew_world *world, double seconds, ew_message *answer, ew_error *error);

/* Either callback may be NULL. */
typedef struct ew_circular {
    ew_subject subject;
    int first_rank;
    void *context;
    void (*write)(void *context, int rank, ew_record *record);
    void (*read)(void *context, int rank, ew_record *record);
} ew_circular;

/* Both steps, or each alone. The wait is for every answer, and gives the first failure. */
ew_status ew_world_circulate(ew_world *world, const ew_circular *circular, ew_error *error);
ew_status ew_world_ask_all(ew_world *world, const ew_circular *circular, ew_error *error);
ew_status ew_world_hear_all(ew_world *world, const ew_circular *circular, ew_error *error);

/* hand.c. Sleeps until the next ask; gives EW_INTERRUPTED after the farewell. The caller frees the
 * body. */
ew_status ew_hand_listen(ew_hand *hand, ew_message *ask, ew_error *error);
/* Answers the last ask with the message, or if `status` is a failure with that. */
ew_status ew_hand_answer(ew_hand *hand, ew_message *answer, ew_status status, ew_error *error);
/* Answers every ask with a failure, until the one of that subject or the farewell. */
void ew_hand_refuse(ew_hand *hand, ew_subject until, ew_status status, ew_error *error);
/* The thread of rank 0's hand, from a briefing to its end. */
void *ew_hand_work_at_home(void *argument);

#endif
