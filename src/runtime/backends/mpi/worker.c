/* A rank's side of the conversation: it opens services and runs chunks of tasks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "runtime/backends/mpi/communicator.h"

static const double PATIENT_SECONDS = 1;
/* A window spans several ticks of the slowest sensor. */
static const double WINDOW_SECONDS = 0.4, WORKING_SHARE = 0.3, RESTING_SHARE = 0.02;

static bool is_told_to_stop(ew_rank_worker *worker) {
    const ew_enlistment *own = &worker->settings;
    worker->wants_stop |=
        own->progress &&
        !own->progress(&(ew_progress){.stage = EW_STAGE_SEARCHING, .done = NAN, .warning = NULL},
                       own->user);
    return worker->wants_stop;
}

bool ew_rank_worker_goes_on(ew_rank_worker *worker) {
    ew_mpi_packet packet;
    /* During a chunk, nothing but a cancellation can come. */
    if (!worker->cancelled &&
        worker->transport.receive(worker->transport.self, 0, &packet) == EW_ARRIVAL_MESSAGE) {
        free(packet.bytes);
        worker->cancelled = true;
    }
    return !worker->cancelled && !is_told_to_stop(worker);
}

void ew_rank_worker_add_setup(ew_rank_worker *worker, double seconds) {
    worker->setup_seconds += seconds;
}

ew_status ew_rank_worker_reply(ew_rank_worker *worker, ew_message *reply, ew_status status,
                               ew_error *error) {
    if (status == EW_OK && reply->body.failed)
        status = EW_FAIL_MEMORY(error);
    if (status != EW_OK) {
        ew_record_free(&reply->body);
        *reply = ew_message_start(0, EW_MESSAGE_REPLY);
        EW_RECORD_VALUE(&reply->body, *error);
    }
    reply->header.status = (uint16_t)status;
    reply->header.wants_stop = is_told_to_stop(worker);
    reply->header.working_watts = worker->wattmeter.working_watts;
    reply->header.resting_watts = worker->wattmeter.resting_watts;
    worker->owes = false;
    worker->broken |= !ew_message_send(&worker->transport, reply);
    return worker->broken ? EW_FAIL_MEMORY(error) : status;
}

static ew_status reply_with_status(ew_rank_worker *worker, ew_status status, ew_error *error) {
    ew_message reply = ew_message_start(0, EW_MESSAGE_REPLY);
    return ew_rank_worker_reply(worker, &reply, status, error);
}

ew_status ew_rank_worker_receive(ew_rank_worker *worker, ew_message *request, ew_error *error) {
    *request = (ew_message){0};
    while (!worker->exiting && !worker->broken) {
        ew_mpi_packet packet;
        ew_mpi_arrival arrival =
            worker->transport.receive(worker->transport.self, PATIENT_SECONDS, &packet);
        worker->broken = arrival == EW_ARRIVAL_BROKEN;
        if (arrival != EW_ARRIVAL_MESSAGE)
            continue;
        ew_status status = ew_message_open(packet, request, error);
        worker->broken = status != EW_OK; /* it may have been the call to a broadcast */
        EW_TRY(status);
        worker->owes = request->header.type != EW_MESSAGE_CANCEL;
        worker->exiting = request->header.type == EW_MESSAGE_EXIT;
        if (worker->owes && !worker->exiting)
            return EW_OK;
        ew_record_free(&request->body);
    }
    return worker->broken ? EW_FAIL_MEMORY(error) : EW_INTERRUPTED;
}

void ew_rank_worker_refuse(ew_rank_worker *worker, ew_message_type until, ew_status status,
                           ew_error *error) {
    for (ew_message request = {0};;) {
        if (worker->owes && !worker->broken)
            reply_with_status(worker, status, error);
        ew_record_free(&request.body);
        if (request.header.type == until || ew_rank_worker_receive(worker, &request, NULL) != EW_OK)
            break;
    }
    if (worker->owes && !worker->broken)
        reply_with_status(worker, EW_OK, error); /* the request to exit */
}

/* Sensors see the whole node, and the estimate only this rank's part. */
static void measure_watts(ew_rank_worker *worker, double busy_seconds) {
    ew_meter *meter = worker->settings.meter;
    ew_rank_wattmeter *own = &worker->wattmeter;
    if (!meter || !(worker->settings.energy_weight > 0))
        return;
    own->busy_seconds += busy_seconds;
    if (ew_clock_seconds() - own->marked < WINDOW_SECONDS)
        return;
    ew_mark mark;
    ew_energy energy;
    ew_meter_mark(meter, &mark);
    ew_meter_between(meter, &own->mark, &mark, &energy);
    if (energy.seconds <= 0) /* the meter has stopped */
        return;
    double joules =
        fmax(0, energy.joules) / worker->ranks_on_node + fmax(0, energy.estimate.joules);
    double share = own->busy_seconds / energy.seconds, watts = joules / energy.seconds;
    double *kept = share > WORKING_SHARE ? &own->working_watts : &own->resting_watts;
    if (share > WORKING_SHARE || share < RESTING_SHARE)
        *kept = *kept > 0 ? (*kept + watts) / 2 : watts;
    own->mark = mark;
    own->marked = ew_clock_seconds();
    own->busy_seconds = 0;
}

static ew_status run_chunk(ew_rank_worker *worker, ew_record *in, ew_error *error) {
    ew_message reply = ew_message_start(0, EW_MESSAGE_REPLY);
    ew_arena memory = {0};
    ew_task_chunk chunk = {0};
    uint32_t number = 0;
    ew_record_bounded(in, &number, EW_MOST_TASK_KINDS - 1);
    ew_record_chunk(in, &memory, &chunk);
    const ew_task_kind *kind = worker->service->kinds[number];
    in->failed |= !kind || !worker->replica;
    ew_status status = EW_OK;
    double started = ew_clock_seconds();
    worker->cancelled = false;
    worker->setup_seconds = 0;
    if (kind && !in->failed && chunk.count)
        status = kind->run(worker->replica, chunk, in, &reply.body, error);
    ew_arena_free(&memory);
    double seconds = ew_clock_seconds() - started;
    reply.header.seconds = fmax(0, seconds - worker->setup_seconds);
    reply.header.setup_seconds = worker->setup_seconds;
    measure_watts(worker, seconds);
    status = ew_rank_worker_reply(
        worker, &reply, status == EW_OK && in->failed ? EW_FAIL_MEMORY(error) : status, error);
    return status == EW_INTERRUPTED ? EW_OK : status;
}

static void close_service(ew_rank_worker *worker) {
    if (worker->replica)
        worker->service->close(worker->replica);
    if (worker->transport.broadcast) {
        free(worker->record.bytes);
        free((void *)worker->bulk.start);
    }
    worker->replica = NULL;
    worker->record = (ew_record){0};
    worker->bulk = (ew_bytes){0};
}

static ew_status make_room(ew_rank_worker *worker, ew_record *in, ew_error *error) {
    close_service(worker);
    char name[sizeof worker->service->name] = "";
    EW_RECORD_VALUE(in, name);
    EW_RECORD_VALUE(in, worker->record.size);
    EW_RECORD_VALUE(in, worker->bulk.size);
    if (strncmp(name, worker->service->name, sizeof name) != 0)
        return EW_FAIL(error, EW_BAD_INPUT, "it serves %s, not %.15s", worker->service->name, name);
    worker->record.bytes = ew_allocate(worker->record.size, 1);
    worker->record.reading = true;
    worker->bulk.start = ew_allocate(worker->bulk.size, 1);
    return worker->record.bytes && worker->bulk.start ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status open_service(ew_rank_worker *worker, ew_error *error) {
    const ew_transport *transport = &worker->transport;
    if (transport->broadcast) {
        transport->broadcast(transport->self, worker->record.bytes, worker->record.size);
        transport->broadcast(transport->self, (void *)worker->bulk.start, worker->bulk.size);
    }
    ew_service_input input = {&worker->record,          worker->bulk, worker->original,
                              worker->settings.runtime, worker,       worker->ranks_on_node,
                              worker->first_thread};
    EW_TRY(worker->service->open(&input, &worker->replica, error));
    worker->wattmeter.busy_seconds = 0;
    worker->wattmeter.marked = ew_clock_seconds();
    if (worker->settings.meter)
        ew_meter_mark(worker->settings.meter, &worker->wattmeter.mark);
    return EW_OK;
}

/* Returns at a request of that type, without answering it. */
static ew_status serve_until(ew_rank_worker *worker, ew_message_type until, ew_error *error) {
    ew_status status = EW_OK;
    for (ew_message_type type = EW_MESSAGE_REPLY; status == EW_OK && type != until;) {
        ew_message request;
        status = ew_rank_worker_receive(worker, &request, error);
        type = status == EW_OK ? request.header.type : until;
        if (type == EW_MESSAGE_TASKS)
            status = run_chunk(worker, &request.body, error);
        else if (type == EW_MESSAGE_ALLOCATE)
            status = reply_with_status(worker, make_room(worker, &request.body, error), error);
        else if (type == EW_MESSAGE_OPEN)
            status = reply_with_status(worker, open_service(worker, error), error);
        else if (type != until) {
            close_service(worker);
            status = reply_with_status(worker, EW_OK, error);
        }
        ew_record_free(&request.body);
    }
    return status;
}

ew_status ew_world_serve(ew_world *world, const ew_service *service, ew_error *error) {
    ew_rank_worker *worker = &world->worker;
    ew_error cause = {0};
    worker->service = service;
    ew_status status = serve_until(worker, EW_MESSAGE_GATHER, &cause);
    if (status != EW_OK)
        close_service(worker);
    return status == EW_OK ? EW_OK : EW_FAIL(error, status, "%s", cause.message);
}

void *ew_rank_worker_serve_locally(void *argument) {
    ew_rank_worker *worker = argument;
    ew_error error = {0};
    ew_status status = serve_until(worker, EW_MESSAGE_CLOSE, &error);
    close_service(worker);
    if (status == EW_OK)
        reply_with_status(worker, EW_OK, &error);
    else
        ew_rank_worker_refuse(worker, EW_MESSAGE_CLOSE, status, &error);
    return NULL;
}

void ew_world_answer_roll(ew_world *world, const char *text) {
    ew_message reply = ew_message_start(0, EW_MESSAGE_REPLY);
    ew_error error;
    ew_record_text(&reply.body, NULL, text);
    ew_rank_worker_reply(&world->worker, &reply, EW_OK, &error);
}
