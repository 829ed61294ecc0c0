/* Work over ranks. Rank 0 briefs every rank, itself included, on a search; each then has a hand,
 * which knows the search's trade. A round has units, such as islands, which go to the hands in
 * lots. Rank 0's hand has a thread of its own, and uses the runtime only while a round lasts. */
#ifndef EW_RUNTIME_BACKENDS_MPI_ROUND_H
#define EW_RUNTIME_BACKENDS_MPI_ROUND_H

#include "evowatt/world.h"
#include "runtime/backends/mpi/message.h"
#include "runtime/device.h"

/* NULL unless the runtime leads other ranks. */
ew_world *ew_runtime_world(const ew_runtime *runtime);

typedef struct ew_lot {
    uint32_t task, count;
    const uint32_t *units;
} ew_lot;

typedef struct ew_hand ew_hand;

/* What a hand starts from. It lasts until the debriefing, and `record` until `open` returns. */
typedef struct ew_briefing {
    ew_record *record;
    ew_bytes bulk; /* large data, which rank 0 never copies */
    void *home;    /* the leader's own, for rank 0's hand; NULL on other ranks */
    ew_runtime *runtime;
    ew_hand *hand;
    int ranks_on_node;
    uint32_t first_thread; /* its number among all ranks' threads */
} ew_briefing;

/* A record that a call leaves failed counts as a lack of memory. */
typedef struct ew_trade {
    char name[16];
    /* `close` follows even after a failure, unless *state is still NULL. */
    ew_status (*open)(const ew_briefing *briefing, void **state, ew_error *error);
    ew_status (*work)(void *state, ew_lot lot, ew_record *in, ew_record *out, ew_error *error);
    void (*close)(void *state);
} ew_trade;

/* For long lots: false once the lot is to be cut short. */
bool ew_hand_goes_on(ew_hand *hand);
ew_status ew_world_serve(ew_world *world, const ew_trade *trade, ew_error *error);

/* `record` is one that has been written. Debrief even after a failure. */
ew_status ew_world_brief(ew_world *world, const ew_trade *trade, const ew_record *record,
                         ew_bytes bulk, void *home, ew_error *error);
void ew_world_debrief(ew_world *world);

typedef enum ew_dealing {
    /* A rank starts on a stretch of its own, much the same in each round, and then takes from the
     * end of another's. Lots shrink as the round goes on. */
    EW_DEAL_STRETCHES,
    EW_DEAL_IN_ORDER, /* in small lots, so that a head of the units is always done */
    EW_DEAL_TO_PLACES
} ew_dealing;

enum { EW_NOWHERE = -1 };

typedef struct ew_round {
    uint32_t task, count;
    ew_dealing dealing;
    const int *places;  /* for EW_DEAL_TO_PLACES: each unit's rank, or EW_NOWHERE to skip it */
    bool first_at_home; /* unit 0 must go to rank 0 */
    uint32_t breadth;   /* the threads that one unit can keep busy; 0 for any number */
    /* It is the search's main work, from which speeds are learnt; other rounds go by threads. */
    bool typical;

    void *context;
    void (*write)(void *context, ew_lot lot, ew_record *record);
    void (*read)(void *context, ew_lot lot, ew_record *record);
    /* Optional, and called many times a second. Returning false halts the round. */
    bool (*watch)(void *context);

    double unit_seconds; /* at speed 1, or 0 if unknown; the round sets what it saw */
    /* Results: the round's time, and the part of that which rank 0 spent on messages. */
    double seconds, handling_seconds;
} ew_round;

/* Returns when no lot is out. After a halt it gives EW_INTERRUPTED, and some units are not done. */
ew_status ew_world_run(ew_world *world, ew_round *round, ew_error *error);

/* Whether some rank's progress callback has asked to stop. */
bool ew_world_wants_stop(const ew_world *world);

typedef struct ew_world_size {
    size_t ranks, threads;
    double gain;       /* the speed of all working ranks over that of the fastest */
    int ranks_at_home; /* on rank 0's node */
} ew_world_size;

ew_world_size ew_world_measure(const ew_world *world);
/* How long rank 0 alone would need for the units of a round that has run. */
double ew_world_seconds_at_home(const ew_world *world, const ew_round *round);

#endif
