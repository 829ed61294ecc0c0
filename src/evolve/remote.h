/* Islands that live on the ranks. A step brings back only an island's best members, and takes out
 * its migrants. Its state travels for a checkpoint, or by way of rank 0 when it moves. */
#ifndef EW_EVOLVE_REMOTE_H
#define EW_EVOLVE_REMOTE_H

#include "evolve/search.h"
#include "runtime/task.h"

/* Tasks are the islands of all searches, numbered through. */
extern const ew_task_kind ew_advance_islands_kind, ew_fetch_islands_kind;

/* On a rank: the first member of a service's replica. Only islands that live here have states. */
typedef struct ew_island_host ew_island_host;
struct ew_island_host {
    ew_search *searches;
    size_t count;
    /* Optional: reads what `encode_problem` wrote, before an island of that search arrives. */
    ew_status (*decode_problem)(ew_island_host *host, size_t search, ew_record *in,
                                ew_error *error);
    /* Takes all islands that live here from one generation to another. `seconds_left` is for
     * ew_runtime_expect, and 0 while unknown. */
    ew_status (*advance)(ew_island_host *host, ew_task_chunk islands, uint64_t from, uint64_t to,
                         double seconds_left, ew_error *error);
};

/* On rank 0. Set the first group, and zero the rest. */
typedef struct ew_remote_islands {
    ew_world *world;
    ew_search *searches;
    size_t count;
    void *context;
    void (*encode_problem)(void *context, size_t search, ew_record *out); /* optional */
    void (*report)(void *context); /* called many times a second during a step */
    double seconds_left;

    ew_task_batch step; /* the last */
    ew_task_placement placement;
    int *fetched; /* as a batch's ranks */
    uint64_t from, to;
    bool stale, releases;
} ew_remote_islands;

/* Takes islands that stand at one generation to another. Any other island comes back to rank 0.
 * Without a list, the chunk is of the first islands. */
ew_status ew_remote_islands_advance(ew_remote_islands *remote, ew_task_chunk islands, uint64_t to,
                                    ew_error *error);
/* Brings rank 0's states up to date. The islands stay where they are. */
ew_status ew_remote_islands_fetch(ew_remote_islands *remote, ew_error *error);
/* Brings all back if `status` is EW_OK, frees the rest, and returns the first failure. The islands
 * may go out again. */
ew_status ew_remote_islands_recall(ew_remote_islands *remote, ew_status status, ew_error *error);

#endif
