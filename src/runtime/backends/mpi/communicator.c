#include "runtime/backends/mpi/communicator.h"

#include <stdlib.h>

#include "base/error.h"

static ew_status open_world(ew_world *world, ew_error *error) {
    EW_TRY(ew_link_open(&world->link, &world->place, error));
    int started = ew_launcher_place().ranks;
    if (started > 1 && world->place.ranks != started)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "%d ranks were started, but MPI joins only %d; use srun --mpi=pmix, or the "
                       "mpirun of the MPI that evowatt was built with",
                       started, world->place.ranks);
    bool coordinates = world->place.rank == 0;
    world->transport = ew_link_transport(world->link);
    world->worker.transport = coordinates ? ew_link_local_transport(world->link) : world->transport;
    if (!coordinates)
        return EW_OK;
    return ew_rank_scheduler_init(&world->scheduler, world->place.ranks) ? EW_OK
                                                                         : EW_FAIL_MEMORY(error);
}

static void free_world(ew_world *world, bool orderly) {
    if (world->link)
        ew_link_close(world->link, orderly);
    ew_arena_free(&world->answers);
    ew_rank_scheduler_free(&world->scheduler);
    free(world);
}

ew_status ew_world_join(ew_world **world, ew_error *error) {
    ew_world *made = calloc(1, sizeof *made);
    ew_status status = made ? open_world(made, error) : EW_FAIL_MEMORY(error);
    if (made && status != EW_OK)
        free_world(made, made->place.ranks == 1);
    *world = status == EW_OK ? made : NULL;
    return status;
}

ew_status ew_world_leave(ew_world *world, ew_status status, ew_error *error) {
    ew_error cause;
    if (world->place.rank == 0) {
        ew_world_exchange(world, &(ew_rank_collective){.type = EW_MESSAGE_EXIT, .first_rank = 1},
                          NULL);
    } else {
        ew_error_format(&cause, "%s", status != EW_OK && error ? error->message : "it has left");
        ew_rank_worker_refuse(&world->worker, EW_MESSAGE_EXIT,
                              status != EW_OK ? status : EW_SYSTEM_ERROR, &cause);
    }
    bool broken = world->broken || world->worker.broken;
    int rank = world->place.rank;
    free_world(world, !broken);
    return broken ? EW_FAIL(error, EW_SYSTEM_ERROR,
                            "rank %d lost a message, for lack of memory or by damage", rank)
                  : EW_OK;
}

void ew_world_enlist(ew_world *world, const ew_enlistment *enlistment) {
    world->worker.settings = *enlistment;
    if (enlistment->meter)
        ew_meter_allot(enlistment->meter, world->allotted_threads);
    if (world->place.rank > 0 || world->place.ranks == 1)
        return;
    world->worker.settings.progress = NULL; /* the search has its own */
    world->scheduler.energy_weight = enlistment->energy_weight;
    ew_runtime_set_world(enlistment->runtime, world);
}

ew_status ew_world_start(const ew_runtime_options *machine, ew_world **world, ew_runtime **runtime,
                         ew_error *error) {
    ew_runtime_options share = *machine;
    *runtime = NULL;
    EW_TRY(ew_world_join(world, error));
    ew_status status = ew_world_divide(*world, 0, &share, error);
    if (status == EW_OK)
        status = ew_runtime_new(&share, runtime, error);
    if (status == EW_OK) {
        ew_world_enlist(*world, &(ew_enlistment){.runtime = *runtime});
        return EW_OK;
    }
    ew_world_leave(*world, status, error);
    *world = NULL;
    return status;
}

ew_launch_place ew_world_place(const ew_world *world) {
    return world->place;
}

ew_rank_report ew_world_rank_report(const ew_world *world, int rank) {
    if (world->place.rank > 0)
        return (ew_rank_report){.ranks_on_node = world->worker.ranks_on_node};
    const ew_rank_info *peer = &world->scheduler.peers[rank];
    return (ew_rank_report){.node = peer->node,
                            .first_on_node = peer->first_on_node,
                            .ranks_on_node = peer->ranks_on_node,
                            .left_out = world->scheduler.workers[rank].resting,
                            .traffic = peer->traffic,
                            .answer = peer->answer};
}
