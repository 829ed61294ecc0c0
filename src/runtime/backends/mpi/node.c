/* ew_world_divide: each rank tells rank 0 what it may use, and is told its part. Drivers are slow
 * to load, so only ranks that share a node list their devices. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/host.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/memory.h"
#include "runtime/backends/mpi/communicator.h"
#include "runtime/backends/mpi/division.h"
#include "runtime/device_list.h"

typedef struct run_identity {
    char version[16];
    uint64_t purpose;
} run_identity;

typedef struct division {
    ew_world *world;
    run_identity own;
    ew_rank_resources *claims;
    ew_rank_share *shares;
    int mismatched; /* the first rank that has come for something else; else 0 */
    run_identity mismatch;
} division;

static void claim_threads(const ew_runtime_options *machine, ew_rank_resources *claim) {
    ew_node_name(claim->node, sizeof claim->node);
    if (sched_getaffinity(0, sizeof claim->mask, claim->mask.sets) != 0)
        memset(&claim->mask, 0xff, sizeof claim->mask);
    claim->allowed = (int32_t)ew_min((size_t)ew_allowed_threads(), (size_t)ew_launcher_node_cpus());
    claim->most = ew_launcher_task_cpus();
    claim->asked = machine->threads;
}

/* Slurm may show each rank another GPU as its first, so an id is the last resort. */
static uint64_t identity_of(const ew_device_info *info) {
    static const unsigned char no_uuid[sizeof info->uuid];
    if (memcmp(info->uuid, no_uuid, sizeof no_uuid) != 0)
        return ew_hash(0, info->uuid, sizeof info->uuid);
    const char *name = *info->pci_address ? info->pci_address : info->id;
    return ew_hash(0, name, strlen(name));
}

/* A fixed split names a share for every device, so each rank keeps them all. */
static ew_status claim_devices(const ew_runtime_options *machine, const ew_rank_share *share,
                               ew_rank_resources *claim, ew_error *error) {
    if (share->ranks_on_node == 1 || machine->split)
        return EW_OK;
    ew_device_list list;
    EW_TRY(ew_device_list_read(machine, &list, error));
    if (list.automatic)
        list.count = ew_devices_for_auto(list.devices);
    claim->needs_device = !list.automatic && !list.cpu;
    claim->device_count = (uint32_t)list.count;
    for (size_t i = 0; i < list.count; i++)
        claim->devices[i] = identity_of(&list.devices[i]);
    return EW_OK;
}

static void read_claim(void *context, int rank, ew_record *record) {
    division *all = context;
    run_identity other = {0};
    EW_RECORD_VALUE(record, other);
    if (memcmp(&other, &all->own, sizeof other) == 0) {
        EW_RECORD_VALUE(record, all->claims[rank]);
    } else if (all->mismatched == 0 || rank < all->mismatched) {
        all->mismatched = rank;
        all->mismatch = other;
    }
}

static void write_share(void *context, int rank, ew_record *record) {
    EW_RECORD_VALUE(record, ((division *)context)->shares[rank]);
}

static ew_status refuse_mismatch(const division *all, ew_error *error) {
    if (strncmp(all->mismatch.version, all->own.version, sizeof all->own.version) != 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "rank %d runs evowatt %.15s, and rank 0 runs %s; install one on all nodes",
                       all->mismatched, all->mismatch.version, all->own.version);
    return EW_FAIL(
        error, EW_BAD_INPUT,
        "rank %d was given other arguments than rank 0, but all ranks make one run; only "
        "the machine's options, such as --threads, may differ. With EVOWATT_MPI=off each "
        "process runs alone",
        all->mismatched);
}

static ew_status divide_nodes(division *all, const ew_runtime_options *machine, ew_error *error) {
    ew_world *world = all->world;
    int count = world->place.ranks;
    EW_TRY(ew_world_exchange(
        world, &(ew_rank_collective){EW_MESSAGE_NODE, 1, all, NULL, read_claim}, error));
    if (all->mismatched)
        return refuse_mismatch(all, error);
    ew_divide_threads(all->claims, count, all->shares);
    for (int rank = 0; rank < count; rank++) {
        ew_rank_info *peer = &world->scheduler.peers[rank];
        memcpy(peer->node, all->claims[rank].node, sizeof peer->node);
        peer->first_on_node = all->shares[rank].first_on_node;
        peer->ranks_on_node = all->shares[rank].ranks_on_node;
        peer->threads = all->shares[rank].threads;
    }
    ew_rank_collective threads = {EW_MESSAGE_THREADS, 1, all, write_share, read_claim};
    EW_TRY(ew_world_request_all(world, &threads, error));
    ew_status own = claim_devices(machine, all->shares, all->claims, error);
    ew_status others = ew_world_receive_all(world, &threads, own == EW_OK ? error : NULL);
    EW_TRY(own != EW_OK ? own : others);
    ew_divide_devices(all->claims, count, all->shares);
    return ew_world_exchange(
        world, &(ew_rank_collective){EW_MESSAGE_DEVICES, 1, all, write_share, NULL}, error);
}

static ew_status receive_share(division *all, const ew_runtime_options *machine, ew_error *error) {
    ew_rank_worker *worker = &all->world->worker;
    for (ew_message_type type = EW_MESSAGE_NODE; type <= EW_MESSAGE_DEVICES; type++) {
        ew_message request;
        ew_status status = ew_rank_worker_receive(worker, &request, error);
        if (type != EW_MESSAGE_NODE)
            EW_RECORD_VALUE(&request.body, *all->shares);
        ew_record_free(&request.body);
        EW_TRY(status);
        if (type == EW_MESSAGE_THREADS)
            EW_TRY(claim_devices(machine, all->shares, all->claims, error));
        ew_message reply = ew_message_start(0, EW_MESSAGE_REPLY);
        EW_RECORD_VALUE(&reply.body, all->own);
        EW_RECORD_VALUE(&reply.body, *all->claims);
        EW_TRY(ew_rank_worker_reply(worker, &reply, EW_OK, error));
    }
    return EW_OK;
}

ew_status ew_world_divide(ew_world *world, uint64_t purpose, ew_runtime_options *machine,
                          ew_error *error) {
    bool coordinates = world->place.rank == 0;
    size_t count = coordinates ? (size_t)world->place.ranks : 1;
    division all = {.world = world,
                    .own = {EW_VERSION, purpose},
                    .claims = ew_allocate(count, sizeof(ew_rank_resources)),
                    .shares = ew_allocate(count, sizeof(ew_rank_share))};
    ew_error cause = {0};
    ew_status status = all.claims && all.shares ? EW_OK : EW_FAIL_MEMORY(&cause);
    if (status == EW_OK) {
        claim_threads(machine, all.claims);
        status = (coordinates ? divide_nodes : receive_share)(&all, machine, &cause);
    }
    if (status == EW_OK) {
        machine->threads = (int)all.shares->threads;
        machine->skipped_devices = all.shares->skipped_devices;
        world->allotted_threads = all.shares->allotted;
        world->worker.ranks_on_node = all.shares->ranks_on_node;
        world->worker.first_thread = all.shares->first_thread;
    }
    free(all.claims);
    free(all.shares);
    return status == EW_OK ? EW_OK : EW_FAIL(error, status, "%s", cause.message);
}
