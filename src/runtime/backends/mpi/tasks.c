/* Takes a batch's chunks to the ranks and back. */
#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "runtime/backends/mpi/communicator.h"

static const double WATCH_SECONDS = 0.05, POLL_SECONDS = 2;

typedef struct dispatch {
    ew_world *world;
    ew_task_batch *batch;
    double watched, waited;
    ew_status status;
    ew_error *error;
} dispatch;

static double now(const ew_world *world) {
    return world->transport.now(world->transport.self);
}

static int number_of(const ew_world *world, const ew_task_kind *kind) {
    int number = 0;
    while (world->worker.service->kinds[number] != kind)
        number++;
    return number;
}

/* The first failure stands, and only an interruption gives way to a later one. */
static void cancel(dispatch *work, ew_status status, const ew_error *cause) {
    ew_world *world = work->world;
    for (int rank = 0; work->status == EW_OK && rank < world->scheduler.count; rank++) {
        if (world->scheduler.peers[rank].owes) {
            ew_message message = ew_message_start(rank, EW_MESSAGE_CANCEL);
            ew_world_request(world, &message, NULL);
        }
    }
    if (work->status == EW_OK || work->status == EW_INTERRUPTED)
        work->status = EW_FAIL(work->error, status, "%s", cause->message);
}

/* Sends the rank its next chunk. With `even_empty` it is at least asked for its news. */
static void offer(dispatch *work, int rank, bool even_empty) {
    ew_rank_scheduler *scheduler = &work->world->scheduler;
    if (work->status != EW_OK)
        return;
    ew_task_chunk chunk = ew_rank_scheduler_take(scheduler, rank, now(work->world));
    if (chunk.count == 0 && !even_empty)
        return;
    ew_message message = ew_message_start(rank, EW_MESSAGE_TASKS);
    EW_RECORD_VALUE(&message.body, scheduler->kind);
    ew_record_chunk(&message.body, NULL, &chunk);
    if (chunk.count)
        work->batch->kind->encode(work->batch->context, chunk, &message.body);
    ew_traffic *traffic = &scheduler->peers[rank].traffic;
    if (work->batch->generations > 0 && chunk.count) {
        traffic->lots++;
        traffic->units += chunk.count;
        traffic->bytes_out += message.body.size;
    }
    ew_error cause;
    ew_status status = ew_world_request(work->world, &message, &cause);
    if (status != EW_OK)
        cancel(work, status, &cause);
}

static void take_in(dispatch *work, ew_message *reply) {
    ew_rank_scheduler *scheduler = &work->world->scheduler;
    ew_task_batch *batch = work->batch;
    ew_task_chunk chunk = scheduler->peers[reply->rank].chunk;
    if (chunk.count == 0)
        return;
    if (batch->generations > 0)
        scheduler->peers[reply->rank].traffic.bytes_back += reply->body.size;
    batch->setup_seconds = fmax(batch->setup_seconds, reply->header.setup_seconds);
    ew_rank_scheduler_complete(scheduler, reply->rank, reply->header.seconds,
                               reply->header.setup_seconds, now(work->world));
    offer(work, reply->rank, false); /* first, so that the rank does not wait for the decoding */
    batch->kind->decode(batch->context, chunk, &reply->body);
    ew_error cause;
    if (reply->body.failed)
        cancel(work, EW_FAIL_MEMORY(&cause), &cause);
}

static void await_reply(dispatch *work) {
    ew_message reply;
    ew_error cause;
    double before = now(work->world);
    ew_status status = ew_world_receive(work->world, WATCH_SECONDS, &reply, &cause);
    work->waited += now(work->world) - before;
    if (status != EW_OK)
        cancel(work, status, &cause);
    else if (reply.rank != EW_NO_RANK)
        take_in(work, &reply);
    ew_record_free(&reply.body);
    if (!work->batch->watch || now(work->world) - work->watched < WATCH_SECONDS)
        return;
    work->watched = now(work->world);
    if (!work->batch->watch(work->batch->context))
        cancel(work, EW_FAIL(&cause, EW_INTERRUPTED, "interrupted"), &cause);
}

ew_status ew_tasks_run(ew_world *world, ew_task_batch *batch, ew_error *error) {
    ew_rank_scheduler *scheduler = &world->scheduler;
    double started = now(world);
    dispatch work = {.world = world, .batch = batch, .watched = started, .error = error};
    if (!ew_rank_scheduler_begin(scheduler, batch, number_of(world, batch->kind)) || world->broken)
        work.status = EW_FAIL_MEMORY(error);
    /* A rank without work tells of a signal now and then, and under an energy weight of its watts.
     */
    bool polls = batch->generations > 0 &&
                 (scheduler->energy_weight > 0 || started > world->polled + POLL_SECONDS);
    world->polled = polls ? started : world->polled;
    for (int rank = 0; rank < scheduler->count; rank++)
        offer(&work, rank, polls);
    /* Even out of touch with the others, rank 0's worker must be done with the caller's data. */
    while (world->broken ? scheduler->peers[0].owes : world->owed > 0)
        await_reply(&work);
    batch->seconds = now(world) - started;
    batch->coordinator_seconds = batch->seconds - work.waited;
    ew_rank_scheduler_end(scheduler, now(world));
    return work.status;
}

uint32_t ew_tasks_place(ew_world *world, const ew_task_batch *batch, ew_task_placement *placement) {
    return ew_rank_scheduler_place(&world->scheduler, batch, number_of(world, batch->kind),
                                   placement);
}

double ew_tasks_local_seconds(const ew_world *world, const ew_task_batch *batch) {
    return ew_throughput_seconds(&world->scheduler.workers[0].throughput, batch->count);
}

bool ew_world_wants_stop(const ew_world *world) {
    return world->wants_stop;
}

ew_world_size ew_world_measure(const ew_world *world) {
    const ew_rank_info *peers = world->scheduler.peers;
    ew_world_size size = {(size_t)world->scheduler.count, .local_ranks = peers->ranks_on_node};
    for (const ew_rank_info *peer = peers; peer < peers + size.ranks; peer++) {
        size.threads += peer->threads;
        size.most_threads = ew_max(size.most_threads, peer->threads);
    }
    return size;
}
