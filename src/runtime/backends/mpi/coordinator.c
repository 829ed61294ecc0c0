/* Rank 0's side of the conversation. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/thread.h"
#include "runtime/backends/mpi/communicator.h"

static const double PATIENT_SECONDS = 1;

ew_status ew_world_request(ew_world *world, ew_message *message, ew_error *error) {
    ew_rank_info *peer = &world->scheduler.peers[message->rank];
    bool wants_reply = message->header.type != EW_MESSAGE_CANCEL;
    if (!ew_message_send(&world->transport, message))
        return EW_FAIL_MEMORY(error);
    peer->owes |= wants_reply;
    world->owed += wants_reply;
    return EW_OK;
}

static ew_status pass_on_failure(const ew_world *world, ew_message *reply, ew_error *error) {
    ew_error cause = {0};
    EW_RECORD_VALUE(&reply->body, cause);
    cause.message[sizeof cause.message - 1] = '\0';
    ew_status status = reply->header.status;
    const char *node = world->scheduler.peers[reply->rank].node;
    if (reply->rank == 0)
        return EW_FAIL(error, status, "%s", cause.message);
    return EW_FAIL(error, status, "rank %d%s%s: %s", reply->rank, *node ? " on " : "", node,
                   cause.message);
}

ew_status ew_world_receive(ew_world *world, double seconds, ew_message *reply, ew_error *error) {
    *reply = (ew_message){.rank = EW_NO_RANK};
    ew_mpi_packet packet;
    ew_mpi_arrival arrival = world->transport.receive(world->transport.self, seconds, &packet);
    world->broken |= arrival == EW_ARRIVAL_BROKEN;
    if (arrival != EW_ARRIVAL_MESSAGE)
        return world->broken ? EW_FAIL_MEMORY(error) : EW_OK;
    ew_rank_info *peer = &world->scheduler.peers[packet.rank];
    peer->owes = false;
    world->owed--;
    EW_TRY(ew_message_open(packet, reply, error));
    world->wants_stop |= reply->header.wants_stop;
    peer->working_watts = reply->header.working_watts;
    peer->resting_watts = reply->header.resting_watts;
    return reply->header.status == EW_OK ? EW_OK : pass_on_failure(world, reply, error);
}

ew_status ew_world_request_all(ew_world *world, const ew_rank_collective *collective,
                               ew_error *error) {
    for (int rank = collective->first_rank; rank < world->scheduler.count; rank++) {
        ew_message message = ew_message_start(rank, collective->type);
        if (collective->write)
            collective->write(collective->context, rank, &message.body);
        world->broken |= ew_world_request(world, &message, NULL) != EW_OK;
    }
    return world->broken ? EW_FAIL_MEMORY(error) : EW_OK;
}

ew_status ew_world_receive_all(ew_world *world, const ew_rank_collective *collective,
                               ew_error *error) {
    ew_status first = EW_OK;
    while (world->owed > 0 && !world->broken) {
        ew_message reply;
        ew_error *message = first == EW_OK ? error : NULL;
        ew_status status = ew_world_receive(world, PATIENT_SECONDS, &reply, message);
        if (status == EW_OK && reply.rank != EW_NO_RANK && collective->read) {
            collective->read(collective->context, reply.rank, &reply.body);
            status = reply.body.failed ? EW_FAIL_MEMORY(message) : EW_OK;
        }
        ew_record_free(&reply.body);
        first = first == EW_OK ? status : first;
    }
    return first;
}

ew_status ew_world_exchange(ew_world *world, const ew_rank_collective *collective,
                            ew_error *error) {
    EW_TRY(ew_world_request_all(world, collective, error));
    return ew_world_receive_all(world, collective, error);
}

static void describe_service(void *context, int rank, ew_record *record) {
    (void)rank;
    ew_rank_worker *worker = context;
    ew_record_bytes(record, (void *)worker->service->name, sizeof worker->service->name);
    EW_RECORD_VALUE(record, worker->record.size);
    EW_RECORD_VALUE(record, worker->bulk.size);
}

/* No rank may fail between being told of a broadcast and taking part, so room is made first. */
ew_status ew_service_open(ew_world *world, const ew_service *service, const ew_record *record,
                          ew_bytes bulk, void *original, ew_error *error) {
    ew_rank_worker *worker = &world->worker;
    if (record->failed)
        return EW_FAIL_MEMORY(error);
    worker->service = service;
    worker->original = original;
    worker->record = (ew_record){.bytes = record->bytes, .size = record->size, .reading = true};
    worker->bulk = bulk;
    for (int rank = 0; rank < world->scheduler.count; rank++)
        memset(world->scheduler.peers[rank].measured, 0, sizeof world->scheduler.peers->measured);
    EW_TRY(ew_world_exchange(
        world, &(ew_rank_collective){EW_MESSAGE_ALLOCATE, 1, worker, describe_service, NULL},
        error));
    int failure = ew_thread_start(&world->worker_thread, ew_rank_worker_serve_locally, worker);
    if (failure)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start a thread: %s", strerror(failure));
    world->has_worker = true;
    const ew_rank_collective opening = {.type = EW_MESSAGE_OPEN};
    EW_TRY(ew_world_request_all(world, &opening, error));
    world->transport.broadcast(world->transport.self, record->bytes, record->size);
    world->transport.broadcast(world->transport.self, (void *)bulk.start, bulk.size);
    return ew_world_receive_all(world, &opening, error);
}

void ew_service_close(ew_world *world) {
    ew_rank_collective closing = {.type = EW_MESSAGE_CLOSE, .first_rank = !world->has_worker};
    ew_world_exchange(world, &closing, NULL);
    if (world->has_worker)
        pthread_join(world->worker_thread, NULL);
    world->has_worker = false;
}

static void keep_answer(void *context, int rank, ew_record *record) {
    ew_world *world = context;
    world->scheduler.peers[rank].answer = ew_record_text(record, &world->answers, NULL);
}

ew_status ew_world_call_roll(ew_world *world, ew_error *error) {
    ew_arena_free(&world->answers);
    for (int rank = 0; rank < world->scheduler.count; rank++)
        world->scheduler.peers[rank].answer = NULL;
    return ew_world_exchange(
        world, &(ew_rank_collective){EW_MESSAGE_GATHER, 1, world, NULL, keep_answer}, error);
}
