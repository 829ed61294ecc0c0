/* ew_world_divide: each rank tells rank 0 what it may use, and is told its part. Drivers are slow
 * to load, so only ranks that share a node list their devices. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/library.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/memory.h"
#include "runtime/device_list.h"
#include "runtime/mpi/division.h"
#include "runtime/mpi/world.h"

typedef struct introduction {
    char version[16];
    uint64_t purpose;
} introduction;

typedef struct meeting {
    ew_world *world;
    introduction own;
    ew_claim *claims;
    ew_portion *portions;
    int stranger; /* the first rank that has come for something else; else 0 */
    introduction strange;
} meeting;

static void claim_threads(const ew_runtime_options *machine, ew_claim *claim) {
    const char *node = getenv("EVOWATT_NODE");
    if (node && *node)
        snprintf(claim->node, sizeof claim->node, "%s", node);
    else
        gethostname(claim->node, sizeof claim->node - 1);
    ew_make_printable(claim->node);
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
static ew_status claim_devices(const ew_runtime_options *machine, const ew_portion *portion,
                               ew_claim *claim, ew_error *error) {
    if (portion->ranks_on_node == 1 || machine->split)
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
    meeting *all = context;
    introduction other = {0};
    EW_RECORD_VALUE(record, other);
    if (memcmp(&other, &all->own, sizeof other) == 0) {
        EW_RECORD_VALUE(record, all->claims[rank]);
    } else if (all->stranger == 0 || rank < all->stranger) {
        all->stranger = rank;
        all->strange = other;
    }
}

static void write_portion(void *context, int rank, ew_record *record) {
    EW_RECORD_VALUE(record, ((meeting *)context)->portions[rank]);
}

static ew_status refuse_stranger(const meeting *all, ew_error *error) {
    if (strncmp(all->strange.version, all->own.version, sizeof all->own.version) != 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "rank %d runs evowatt %.15s, and rank 0 runs %s; install one on all nodes",
                       all->stranger, all->strange.version, all->own.version);
    return EW_FAIL(
        error, EW_BAD_INPUT,
        "rank %d was given other arguments than rank 0, but all ranks make one run; only "
        "the machine's options, such as --threads, may differ. With EVOWATT_MPI=off each "
        "process runs alone",
        all->stranger);
}

static ew_status lead(meeting *all, const ew_runtime_options *machine, ew_error *error) {
    ew_world *world = all->world;
    int count = world->place.ranks;
    EW_TRY(ew_world_circulate(world, &(ew_circular){EW_SUBJECT_NODE, 1, all, NULL, read_claim},
                              error));
    if (all->stranger)
        return refuse_stranger(all, error);
    ew_divide_threads(all->claims, count, all->portions);
    for (int rank = 0; rank < count; rank++) {
        ew_peer *peer = &world->roster.peers[rank];
        memcpy(peer->node, all->claims[rank].node, sizeof peer->node);
        peer->first_on_node = all->portions[rank].first_on_node;
        peer->ranks_on_node = all->portions[rank].ranks_on_node;
        peer->speed = peer->threads = all->portions[rank].threads;
    }
    ew_circular threads = {EW_SUBJECT_THREADS, 1, all, write_portion, read_claim};
    EW_TRY(ew_world_ask_all(world, &threads, error));
    ew_status own = claim_devices(machine, all->portions, all->claims, error);
    ew_status others = ew_world_hear_all(world, &threads, own == EW_OK ? error : NULL);
    EW_TRY(own != EW_OK ? own : others);
    ew_divide_devices(all->claims, count, all->portions);
    return ew_world_circulate(
        world, &(ew_circular){EW_SUBJECT_DEVICES, 1, all, write_portion, NULL}, error);
}

static ew_status follow(meeting *all, const ew_runtime_options *machine, ew_error *error) {
    ew_hand *hand = &all->world->hand;
    for (ew_subject subject = EW_SUBJECT_NODE; subject <= EW_SUBJECT_DEVICES; subject++) {
        ew_message ask;
        ew_status status = ew_hand_listen(hand, &ask, error);
        if (subject != EW_SUBJECT_NODE)
            EW_RECORD_VALUE(&ask.body, *all->portions);
        ew_record_free(&ask.body);
        EW_TRY(status);
        if (subject == EW_SUBJECT_THREADS)
            EW_TRY(claim_devices(machine, all->portions, all->claims, error));
        ew_message answer = ew_message_start(0, EW_SUBJECT_ANSWER);
        EW_RECORD_VALUE(&answer.body, all->own);
        EW_RECORD_VALUE(&answer.body, *all->claims);
        EW_TRY(ew_hand_answer(hand, &answer, EW_OK, error));
    }
    return EW_OK;
}

ew_status ew_world_divide(ew_world *world, uint64_t purpose, ew_runtime_options *machine,
                          ew_error *error) {
    bool leads = world->place.rank == 0;
    size_t count = leads ? (size_t)world->place.ranks : 1;
    meeting all = {.world = world,
                   .own = {EW_VERSION, purpose},
                   .claims = ew_allocate(count, sizeof(ew_claim)),
                   .portions = ew_allocate(count, sizeof(ew_portion))};
    ew_error cause = {0};
    ew_status status = all.claims && all.portions ? EW_OK : EW_FAIL_MEMORY(&cause);
    if (status == EW_OK) {
        claim_threads(machine, all.claims);
        status = (leads ? lead : follow)(&all, machine, &cause);
    }
    if (status == EW_OK) {
        machine->threads = (int)all.portions->threads;
        machine->skipped_devices = all.portions->skipped_devices;
        world->allotted_threads = all.portions->allotted;
        world->hand.ranks_on_node = all.portions->ranks_on_node;
        world->hand.first_thread = all.portions->first_thread;
    }
    free(all.claims);
    free(all.portions);
    return status == EW_OK ? EW_OK : EW_FAIL(error, status, "%s", cause.message);
}
