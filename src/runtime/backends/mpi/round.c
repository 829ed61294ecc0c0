/* The dispatcher: takes a round's lots to the ranks and back. */
#include <math.h>

#include "base/error.h"
#include "runtime/backends/mpi/dealer.h"
#include "runtime/backends/mpi/world.h"

static const double WATCH_SECONDS = 0.05, POLL_SECONDS = 2;
/* The latency follows each round's least, and drifts back while no lot leaves rank 0. */
static const double LATENCY_WEIGHT = 0.1;

typedef struct dispatch {
    ew_world *world;
    ew_round *round;
    ew_dealer dealer;
    double started, watched, waited, latency;
    ew_status status;
    ew_error *error;
} dispatch;

static double elapsed(const dispatch *work) {
    return work->world->transport.now(work->world->transport.self) - work->started;
}

/* The first failure stands, and only an interruption gives way to a later one. */
static void halt(dispatch *work, ew_status status, const ew_error *cause) {
    ew_world *world = work->world;
    for (int rank = 0; work->status == EW_OK && rank < world->roster.count; rank++) {
        if (world->roster.peers[rank].owes) {
            ew_message message = ew_message_start(rank, EW_SUBJECT_HALT);
            ew_world_ask(world, &message, NULL);
        }
    }
    if (work->status == EW_OK || work->status == EW_INTERRUPTED)
        work->status = EW_FAIL(work->error, status, "%s", cause->message);
}

static void send_lot(dispatch *work, int rank, ew_lot lot) {
    ew_message message = ew_message_start(rank, EW_SUBJECT_LOT);
    EW_RECORD_VALUE(&message.body, lot.task);
    EW_RECORD_VALUE(&message.body, lot.count);
    ew_record_bytes(&message.body, (void *)lot.units, lot.count * sizeof *lot.units);
    if (lot.count)
        work->round->write(work->round->context, lot, &message.body);
    ew_traffic *traffic = &work->world->roster.peers[rank].traffic;
    if (work->round->typical && lot.count) {
        traffic->lots++;
        traffic->units += lot.count;
        traffic->bytes_out += message.body.size;
    }
    ew_error cause;
    ew_status status = ew_world_ask(work->world, &message, &cause);
    if (status != EW_OK)
        halt(work, status, &cause);
}

static void offer(dispatch *work, int rank) {
    if (work->status != EW_OK || work->world->roster.peers[rank].owes)
        return;
    ew_lot lot = ew_dealer_deal(&work->dealer, rank, elapsed(work));
    if (lot.count)
        send_lot(work, rank, lot);
}

/* Ranks with a stretch of their own go first, or the others would take it. One without work gets
 * an empty lot now and then, to tell of a signal, and always under an energy weight, for its watts.
 */
static void open_round(dispatch *work) {
    ew_roster *roster = &work->world->roster;
    bool polls = work->round->typical &&
                 (roster->energy_weight > 0 || work->started > roster->polled + POLL_SECONDS);
    roster->polled = polls ? work->started : roster->polled;
    for (int rank = 0; rank < roster->count; rank++)
        if (rank == 0 || work->dealer.stretches[rank].begin < work->dealer.stretches[rank].end)
            offer(work, rank);
    for (int rank = 0; rank < roster->count; rank++) {
        offer(work, rank);
        if (polls && !roster->peers[rank].owes)
            send_lot(work, rank, (ew_lot){0});
    }
}

static void take_in(dispatch *work, ew_message *answer) {
    const ew_stretch *own = &work->dealer.stretches[answer->rank];
    if (own->lot.count == 0)
        return;
    if (answer->rank > 0)
        work->latency =
            fmin(work->latency, elapsed(work) - own->dealt_at - answer->heading.seconds);
    if (work->round->typical)
        work->world->roster.peers[answer->rank].traffic.bytes_back += answer->body.size;
    ew_lot lot = own->lot;
    ew_dealer_land(&work->dealer, answer->rank, answer->heading.seconds);
    offer(work, answer->rank); /* first, so that the rank does not wait for the reading */
    work->round->read(work->round->context, lot, &answer->body);
    ew_error cause;
    if (answer->body.failed)
        halt(work, EW_FAIL_MEMORY(&cause), &cause);
}

static void attend(dispatch *work) {
    ew_message answer;
    ew_error cause;
    double before = elapsed(work);
    ew_status status = ew_world_hear(work->world, WATCH_SECONDS, &answer, &cause);
    work->waited += elapsed(work) - before;
    if (status != EW_OK)
        halt(work, status, &cause);
    else if (answer.rank != EW_NOWHERE)
        take_in(work, &answer);
    ew_record_free(&answer.body);
    if (!work->round->watch || elapsed(work) - work->watched < WATCH_SECONDS)
        return;
    work->watched = elapsed(work);
    if (!work->round->watch(work->round->context))
        halt(work, EW_FAIL(&cause, EW_INTERRUPTED, "interrupted"), &cause);
}

static void learn(dispatch *work) {
    ew_roster *roster = &work->world->roster;
    double latency = isinf(work->latency) ? EW_USUAL_LATENCY : fmax(0, work->latency);
    roster->latency += LATENCY_WEIGHT * (latency - roster->latency);
    work->round->unit_seconds = ew_roster_learn(roster);
    ew_roster_choose(roster, work->started + work->round->seconds);
}

ew_status ew_world_run(ew_world *world, ew_round *round, ew_error *error) {
    dispatch work = {.world = world, .round = round, .latency = INFINITY, .error = error};
    work.started = elapsed(&work);
    if (world->broken || !ew_dealer_start(&work.dealer, &world->roster, round))
        work.status = EW_FAIL_MEMORY(error);
    else
        open_round(&work);
    /* Even out of touch with the others, rank 0's own hand must be done with the caller's data. */
    while (world->broken ? world->roster.peers[0].owes : world->owed > 0)
        attend(&work);
    round->seconds = elapsed(&work);
    round->handling_seconds = round->seconds - work.waited;
    if (work.status == EW_OK && round->typical)
        learn(&work);
    ew_dealer_free(&work.dealer);
    return work.status;
}

bool ew_world_wants_stop(const ew_world *world) {
    return world->wants_stop;
}

ew_world_size ew_world_measure(const ew_world *world) {
    const ew_peer *peers = world->roster.peers;
    ew_world_size size = {(size_t)world->roster.count, .ranks_at_home = peers->ranks_on_node};
    double most = 0;
    for (const ew_peer *peer = peers; peer < peers + size.ranks; peer++) {
        size.threads += peer->threads;
        size.gain += peer->resting ? 0 : peer->speed;
        most = fmax(most, peer->resting ? 0 : peer->speed);
    }
    size.gain /= most;
    return size;
}

double ew_world_seconds_at_home(const ew_world *world, const ew_round *round) {
    return round->count * round->unit_seconds / world->roster.peers[0].speed;
}
