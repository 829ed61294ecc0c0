/* Tasks: work that can leave the process. Rank 0, the coordinator, opens a service on every rank,
 * itself included, which gives each a replica of the problem. It then dispatches batches of
 * numbered tasks in chunks. Each rank shares a chunk among its own threads and devices.
 * Rank 0's worker has a thread of its own, and uses the runtime only while a batch lasts. */
#ifndef EW_RUNTIME_TASK_H
#define EW_RUNTIME_TASK_H

#include "base/record.h"
#include "evowatt/world.h"
#include "runtime/device.h"

/* NULL unless the runtime coordinates other ranks. */
ew_world *ew_runtime_world(const ew_runtime *runtime);
void ew_runtime_set_world(ew_runtime *runtime, ew_world *world);

/* Some of a batch's tasks, ascending. */
typedef struct ew_task_chunk {
    uint32_t count;
    const uint32_t *tasks;
} ew_task_chunk;

/* Rank 0 encodes a chunk's input, a rank runs it, and rank 0 decodes the output. `run` must check
 * the tasks' numbers. A record that a call leaves failed ends the batch. */
typedef struct ew_task_kind {
    void (*encode)(void *context, ew_task_chunk chunk, ew_record *in);
    ew_status (*run)(void *replica, ew_task_chunk chunk, ew_record *in, ew_record *out,
                     ew_error *error);
    void (*decode)(void *context, ew_task_chunk chunk, ew_record *out);
} ew_task_kind;

typedef struct ew_rank_worker ew_rank_worker;

/* What a replica is made from. It lasts as long as the service, and `record` until `open` returns.
 */
typedef struct ew_service_input {
    ew_record *record;
    ew_bytes bulk;  /* large data, which rank 0 never copies */
    void *original; /* the coordinator's own state, for rank 0's worker; NULL on other ranks */
    ew_runtime *runtime;
    ew_rank_worker *worker;
    int ranks_on_node;
    uint32_t first_thread; /* its number among all ranks' threads */
} ew_service_input;

enum { EW_MOST_TASK_KINDS = 6 };

typedef struct ew_service {
    char name[16];
    /* `close` follows even after a failure, unless *replica is still NULL. */
    ew_status (*open)(const ew_service_input *input, void **replica, ew_error *error);
    void (*close)(void *replica);
    const ew_task_kind *kinds[EW_MOST_TASK_KINDS];
} ew_service;

/* On a rank that works. The first is false once the chunk is to be cut short. The second names
 * time that went into setting up, which says nothing of the rank's speed. */
bool ew_rank_worker_goes_on(ew_rank_worker *worker);
void ew_rank_worker_add_setup(ew_rank_worker *worker, double seconds);
ew_status ew_world_serve(ew_world *world, const ew_service *service, ew_error *error);

/* The rest is for rank 0. `record` is one that has been written. Close even after a failure. */
ew_status ew_service_open(ew_world *world, const ew_service *service, const ew_record *record,
                          ew_bytes bulk, void *original, ew_error *error);
void ew_service_close(ew_world *world);

enum { EW_NO_RANK = -1, EW_ANY_RANK = -2 };

typedef struct ew_task_batch {
    const ew_task_kind *kind; /* one of the service's */
    void *context;
    uint32_t count;
    /* Each task's rank, or EW_NO_RANK to skip it. With NULL, tasks go in order to whoever is free.
     */
    const int *ranks;
    bool singly;         /* each chunk is then as small as fills its rank */
    bool first_is_local; /* ew_tasks_place gives task 0 to rank 0 */
    uint32_t breadth;    /* the threads that one task can keep busy; 0 for any number */
    /* Of a step of the search, each task's generations; else 0. Steps count as traffic, and decide
     * which nodes rest. */
    double generations;
    /* Optional, and called many times a second. Returning false cancels the batch. */
    bool (*watch)(void *context);

    /* Results: the batch's time, rank 0's part in it, and the longest set-up of a rank. */
    double seconds, coordinator_seconds, setup_seconds;
} ew_task_batch;

/* Returns when no chunk is out. After a cancellation it gives EW_INTERRUPTED, and some tasks are
 * not done. */
ew_status ew_tasks_run(ew_world *world, ew_task_batch *batch, ew_error *error);

/* Where tasks stay from batch to batch. Zero the rest at first. */
typedef struct ew_task_placement {
    int *ranks;
    double move_seconds; /* what moving one task costs */
    double lost_seconds; /* to an uneven split, since the last move */
} ew_task_placement;

/* Gives a rank to each task that has EW_ANY_RANK, in runs that follow the ranks' speeds. Others
 * move once the time lost exceeds what that costs. Returns how many have moved. */
uint32_t ew_tasks_place(ew_world *world, const ew_task_batch *batch, ew_task_placement *placement);

/* How long rank 0 alone would need for a batch that has just run. */
double ew_tasks_local_seconds(const ew_world *world, const ew_task_batch *batch);

/* Whether some rank's progress callback has asked to stop. */
bool ew_world_wants_stop(const ew_world *world);

typedef struct ew_world_size {
    size_t ranks, threads;
    size_t most_threads; /* of one rank */
    int local_ranks;     /* on rank 0's node */
} ew_world_size;

ew_world_size ew_world_measure(const ew_world *world);

#endif
