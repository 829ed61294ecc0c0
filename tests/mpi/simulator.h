/* A simulated cluster behind the real dispatcher: a transport with a clock of its own, whose ranks
 * answer real messages after a modelled time. It is never reported as hardware. */
#ifndef EW_TESTS_MPI_SIMULATOR_H
#define EW_TESTS_MPI_SIMULATOR_H

#include "runtime/backends/mpi/round.h"

/* Nodes have 16, 32 or 64 threads, each of speed 0.6 to 1.4, and one in eight a GPU that makes it
 * three times as fast. Every lot's time has 3% of noise, and a unit costs 0.8 to 1.2 of the mean.
 */
typedef struct simulated_cluster {
    int nodes;
    uint64_t seed;
    double latency, bandwidth; /* seconds one way; bytes a second of rank 0's link, each way */
    bool charges_real_time;    /* rank 0 also takes as long as the dispatcher really does */

    double energy_weight;
    int wasteful_node; /* unless 0, it draws 20 times the others' watts */
    int failing_node;  /* unless 0, it fails on its first lot */
    int slowing_node;  /* unless 0, it has a quarter of its speed after a third of the rounds */
} simulated_cluster;

typedef struct simulated_job {
    uint32_t units; /* or 0, for `units_a_thread` */
    double units_a_thread;
    uint32_t rounds, breadth;
    ew_dealing dealing; /* EW_DEAL_TO_PLACES keeps the units resident */
    bool first_at_home;
    double unit_seconds;          /* on one thread of speed 1, in each round */
    double bytes_out, bytes_back; /* of a unit, in each round */
    double state_bytes;           /* of a resident unit that moves */
} simulated_job;

typedef struct simulated_outcome {
    ew_status status;
    ew_error error;
    uint32_t units, threads;
    double efficiency;   /* the work over what all nodes could have done in the time */
    double leader_share; /* of the time, that rank 0 spent on messages */
    uint64_t moves;
    /* Units that a round did not do exactly once, or did without their state; and answers unread.
     */
    uint64_t faults;
    int resting;
    bool wasteful_rests;
} simulated_outcome;

simulated_outcome simulate_cluster(const simulated_cluster *cluster, const simulated_job *job);

#endif
