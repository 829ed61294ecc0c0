/* Which tasks each rank gets. A rank is a worker of runtime/policy.h, with the throughput model of
 * a device. The scheduler has no clock and sends nothing. */
#ifndef EW_RUNTIME_BACKENDS_MPI_SCHEDULER_H
#define EW_RUNTIME_BACKENDS_MPI_SCHEDULER_H

#include "energy/planner/nodes.h"
#include "runtime/policy.h"
#include "runtime/task.h"

/* What rank 0 knows of a rank. */
typedef struct ew_rank_info {
    char node[72];
    int first_on_node, ranks_on_node;
    uint32_t threads;
    ew_throughput_model
        measured[EW_MOST_TASK_KINDS]; /* for a generation of a task, or a whole one */
    double working_watts, resting_watts;
    ew_task_chunk chunk;   /* that is out; else its count is 0 */
    double sent_at;        /* its last chunk */
    uint32_t first, count; /* its tasks in the scheduler's order, or its quota in a placement */
    bool owes;             /* a reply */
    ew_traffic traffic;
    const char *answer;
} ew_rank_info;

typedef struct ew_rank_scheduler {
    int count;
    ew_rank_info *peers;
    ew_worker_state *workers; /* their throughputs are for the present batch's tasks */
    ew_line *lines;
    ew_planned_node *nodes;
    double latency; /* what a chunk on another rank costs besides its work, in seconds */
    double energy_weight;
    double rested_since; /* on the clock; in the future while all work for a trial */

    const ew_task_batch *batch;
    int kind;
    uint32_t *order, next;
    double least_latency;
} ew_rank_scheduler;

/* Both return false without memory. Free the scheduler, and end the batch, either way. */
bool ew_rank_scheduler_init(ew_rank_scheduler *scheduler, int ranks);
bool ew_rank_scheduler_begin(ew_rank_scheduler *scheduler, const ew_task_batch *batch, int kind);
void ew_rank_scheduler_free(ew_rank_scheduler *scheduler);

/* The next chunk for a rank that has none, which may be empty. */
ew_task_chunk ew_rank_scheduler_take(ew_rank_scheduler *scheduler, int rank, double now);
/* The rank's chunk is back, after that much work and set-up. */
void ew_rank_scheduler_complete(ew_rank_scheduler *scheduler, int rank, double seconds,
                                double setup_seconds, double now);
void ew_rank_scheduler_end(ew_rank_scheduler *scheduler, double now);

/* As ew_tasks_place. */
uint32_t ew_rank_scheduler_place(ew_rank_scheduler *scheduler, const ew_task_batch *batch, int kind,
                                 ew_task_placement *placement);

#endif
