/* Runs searches on the ranks of an MPI job. Rank 0 calls ew_select or the optimizer as it would
 * alone, and the other ranks work for it. No result depends on the ranks. The library never joins
 * MPI by itself, and a search whose function or scorer is a callback stays on rank 0.
 *
 * Every rank calls ew_world_start, and at the end, or after any later failure, ew_world_leave. One
 * thread makes all these calls, and on rank 0 the searches too.
 *
 *     ew_world_start(&machine, &world, &runtime, &error);
 *     if (ew_world_place(world).rank == 0)
 *         status = ew_select(runtime, &table, &options, &selection, &error);
 *     else
 *         status = ew_select_serve(world, &error);
 *     ew_world_leave(world, status, &error);
 *     ew_runtime_free(runtime);
 */
#ifndef EVOWATT_WORLD_H
#define EVOWATT_WORLD_H

#include "evowatt/meter.h"
#include "evowatt/runtime.h"
#include "evowatt/search.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What mpirun or srun has told this process. Without either, or with EVOWATT_MPI=off in the
 * environment, it is rank 0 of 1. */
typedef struct ew_launch_place {
    int rank, ranks;
} ew_launch_place;

EW_API ew_launch_place ew_launcher_place(void);

/* Open MPI binds a rank to one core or socket unless it is told otherwise. This undoes that default
 * for the calling thread and those that it starts, and keeps a binding that the user asked for. */
EW_API void ew_launcher_unbind(void);

typedef struct ew_world ew_world;

/* Joins the job, and makes a runtime of this rank's part of `machine`. Free the runtime after
 * leaving. After a failure the rank has left already, and both are NULL. */
EW_API ew_status ew_world_start(const ew_runtime_options *machine, ew_world **world,
                                ew_runtime **runtime, ew_error *error);

/* Loads the plug-in, and starts MPI unless the program has. For a meter, an energy weight, a
 * progress callback or a check of the options, take the steps of ew_world_start yourself:
 *
 *     ew_world_join(&world, &error);
 *     ew_world_divide(world, 0, &machine, &error);
 *     ew_runtime_new(&machine, &runtime, &error);
 *     ew_world_enlist(world, &(ew_enlistment){.runtime = runtime, .meter = meter});
 */
EW_API ew_status ew_world_join(ew_world **world, ew_error *error);

/* On rank 0, tells the other ranks to stop. Another rank waits for that, and meanwhile answers
 * every request with `status` and the message, so that rank 0's call fails with them. If this call
 * fails, the ranks can no longer communicate: exit with a status other than 0, and the launcher
 * ends the rest. */
EW_API ew_status ew_world_leave(ew_world *world, ew_status status, ew_error *error);

/* Cuts `machine` down to this rank's part of its node's threads and devices; a count of threads
 * that is set stays. It fails unless all ranks give the same `purpose`, such as a hash of options.
 */
EW_API ew_status ew_world_divide(ew_world *world, uint64_t purpose, ew_runtime_options *machine,
                                 ew_error *error);

/* What a rank works with. All of it must last until ew_world_leave, or until the rank's last search
 * or last call of ew_select_serve or ew_optimize_serve has ended. */
typedef struct ew_enlistment {
    ew_runtime *runtime;
    ew_meter *meter;      /* or NULL; from now on it estimates only this rank's part of the node */
    double energy_weight; /* above 0, rank 0 leaves out nodes whose joules outweigh their speed */
    /* NULL, or asked often while this rank serves. Returning false stops the search on all. */
    ew_progress_callback *progress;
    void *user;
    EW_RESERVED(4);
} ew_enlistment;

/* Gives this rank its runtime and meter, after ew_world_divide. */
EW_API void ew_world_enlist(ew_world *world, const ew_enlistment *enlistment);

/* On the other ranks: works for rank 0's selections, and sleeps between them. It returns EW_OK when
 * rank 0 calls ew_world_call_roll, and EW_INTERRUPTED when rank 0 leaves. */
EW_API ew_status ew_select_serve(ew_world *world, ew_error *error);
/* The same for optimisations. */
EW_API ew_status ew_optimize_serve(ew_world *world, ew_error *error);

/* On rank 0: waits until each other rank has given ew_world_answer_roll a text. */
EW_API ew_status ew_world_call_roll(ew_world *world, ew_error *error);
/* On another rank: sends the text that rank 0 then finds in ew_rank_report.answer. */
EW_API void ew_world_answer_roll(ew_world *world, const char *text);

/* The messages between rank 0 and one rank during searches. `units` counts the islands or points
 * that were sent, and `lots` the batches that held them. */
typedef struct ew_traffic {
    uint64_t lots, units, bytes_out, bytes_back;
} ew_traffic;

typedef struct ew_rank_report {
    const char *node; /* its host name, or $EVOWATT_NODE */
    int first_on_node, ranks_on_node;
    bool left_out; /* it gets no work, to save energy */
    ew_traffic traffic;
    const char *answer; /* to the last roll call; else NULL */
    EW_RESERVED(4);
} ew_rank_report;

/* After ew_world_divide. Rank 0 knows all ranks, and another rank only its own `ranks_on_node`.
 * The strings last until the next roll call. */
EW_API ew_rank_report ew_world_rank_report(const ew_world *world, int rank);
EW_API ew_launch_place ew_world_place(const ew_world *world);

#ifdef __cplusplus
}
#endif
#endif
