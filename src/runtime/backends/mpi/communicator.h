/* The state behind evowatt/world.h and runtime/task.h. */
#ifndef EW_RUNTIME_BACKENDS_MPI_COMMUNICATOR_H
#define EW_RUNTIME_BACKENDS_MPI_COMMUNICATOR_H

#include <pthread.h>

#include "runtime/backends/mpi/link.h"
#include "runtime/backends/mpi/message.h"
#include "runtime/backends/mpi/scheduler.h"

/* A rank's power, over windows in which it mostly worked or only waited. */
typedef struct ew_rank_wattmeter {
    ew_mark mark;
    double marked; /* on the clock */
    double busy_seconds, working_watts, resting_watts;
} ew_rank_wattmeter;

struct ew_rank_worker {
    ew_transport transport;
    ew_enlistment settings;
    int ranks_on_node;
    uint32_t first_thread;
    bool owes, cancelled, wants_stop, exiting, broken;
    ew_rank_wattmeter wattmeter;

    /* Of a service. Rank 0's worker borrows the record and the bulk. */
    const ew_service *service;
    void *original, *replica;
    double setup_seconds; /* of the present chunk */
    ew_record record;
    ew_bytes bulk;
};

struct ew_world {
    ew_mpi_link *link; /* NULL in a simulation */
    ew_launch_place place;
    ew_rank_worker worker;
    int allotted_threads;

    /* The rest is rank 0's. */
    ew_transport transport;
    ew_rank_scheduler scheduler;
    double polled; /* when the ranks without work were last asked */
    int owed;      /* replies */
    bool broken, wants_stop, has_worker;
    pthread_t worker_thread;
    ew_arena answers;
};

/* coordinator.c. A request fails only without memory. */
ew_status ew_world_request(ew_world *world, ew_message *message, ew_error *error);
/* Waits that long for a reply; without one its rank is EW_NO_RANK. It returns the failure that
 * the reply brings, with the rank's name. The caller frees the body. */
ew_status ew_world_receive(ew_world *world, double seconds, ew_message *reply, ew_error *error);

/* Either callback may be NULL. */
typedef struct ew_rank_collective {
    ew_message_type type;
    int first_rank;
    void *context;
    void (*write)(void *context, int rank, ew_record *record);
    void (*read)(void *context, int rank, ew_record *record);
} ew_rank_collective;

/* Both steps, or each alone. The wait is for every reply, and gives the first failure. */
ew_status ew_world_exchange(ew_world *world, const ew_rank_collective *collective, ew_error *error);
ew_status ew_world_request_all(ew_world *world, const ew_rank_collective *collective,
                               ew_error *error);
ew_status ew_world_receive_all(ew_world *world, const ew_rank_collective *collective,
                               ew_error *error);

/* worker.c. Sleeps until the next request; gives EW_INTERRUPTED after the request to exit. The
 * caller frees the body. */
ew_status ew_rank_worker_receive(ew_rank_worker *worker, ew_message *request, ew_error *error);
/* Replies to the last request with the message, or if `status` is a failure with that. */
ew_status ew_rank_worker_reply(ew_rank_worker *worker, ew_message *reply, ew_status status,
                               ew_error *error);
/* Replies to every request with a failure, until the one of that type or the request to exit. */
void ew_rank_worker_refuse(ew_rank_worker *worker, ew_message_type until, ew_status status,
                           ew_error *error);
/* The thread of rank 0's worker, for as long as a service lasts. */
void *ew_rank_worker_serve_locally(void *argument);

#endif
