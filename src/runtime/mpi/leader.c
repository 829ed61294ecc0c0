/* Rank 0's side of the conversation. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/thread.h"
#include "runtime/mpi/world.h"

static const double PATIENT_SECONDS = 1;

ew_status ew_world_ask(ew_world *world, ew_message *message, ew_error *error) {
    ew_peer *peer = &world->roster.peers[message->rank];
    bool wants_answer = message->heading.subject != EW_SUBJECT_HALT;
    if (!ew_message_send(&world->transport, message))
        return EW_FAIL_MEMORY(error);
    peer->owes |= wants_answer;
    world->owed += wants_answer;
    return EW_OK;
}

static ew_status pass_on_failure(const ew_world *world, ew_message *answer, ew_error *error) {
    ew_error cause = {0};
    EW_RECORD_VALUE(&answer->body, cause);
    cause.message[sizeof cause.message - 1] = '\0';
    ew_status status = answer->heading.status;
    const char *node = world->roster.peers[answer->rank].node;
    if (answer->rank == 0)
        return EW_FAIL(error, status, "%s", cause.message);
    return EW_FAIL(error, status, "rank %d%s%s: %s", answer->rank, *node ? " on " : "", node,
                   cause.message);
}

ew_status ew_world_hear(ew_world *world, double seconds, ew_message *answer, ew_error *error) {
    *answer = (ew_message){.rank = EW_NOWHERE};
    ew_parcel parcel;
    ew_arrival arrival = world->transport.receive(world->transport.self, seconds, &parcel);
    world->broken |= arrival == EW_ARRIVAL_BROKEN;
    if (arrival != EW_ARRIVAL_MESSAGE)
        return world->broken ? EW_FAIL_MEMORY(error) : EW_OK;
    ew_peer *peer = &world->roster.peers[parcel.rank];
    peer->owes = false;
    world->owed--;
    EW_TRY(ew_message_open(parcel, answer, error));
    world->wants_stop |= answer->heading.wants_stop;
    peer->working_watts = answer->heading.working_watts;
    peer->resting_watts = answer->heading.resting_watts;
    return answer->heading.status == EW_OK ? EW_OK : pass_on_failure(world, answer, error);
}

ew_status ew_world_ask_all(ew_world *world, const ew_circular *circular, ew_error *error) {
    for (int rank = circular->first_rank; rank < world->roster.count; rank++) {
        ew_message message = ew_message_start(rank, circular->subject);
        if (circular->write)
            circular->write(circular->context, rank, &message.body);
        world->broken |= ew_world_ask(world, &message, NULL) != EW_OK;
    }
    return world->broken ? EW_FAIL_MEMORY(error) : EW_OK;
}

ew_status ew_world_hear_all(ew_world *world, const ew_circular *circular, ew_error *error) {
    ew_status first = EW_OK;
    while (world->owed > 0 && !world->broken) {
        ew_message answer;
        ew_error *message = first == EW_OK ? error : NULL;
        ew_status status = ew_world_hear(world, PATIENT_SECONDS, &answer, message);
        if (status == EW_OK && answer.rank != EW_NOWHERE && circular->read) {
            circular->read(circular->context, answer.rank, &answer.body);
            status = answer.body.failed ? EW_FAIL_MEMORY(message) : EW_OK;
        }
        ew_record_free(&answer.body);
        first = first == EW_OK ? status : first;
    }
    return first;
}

ew_status ew_world_circulate(ew_world *world, const ew_circular *circular, ew_error *error) {
    EW_TRY(ew_world_ask_all(world, circular, error));
    return ew_world_hear_all(world, circular, error);
}

static void describe_briefing(void *context, int rank, ew_record *record) {
    (void)rank;
    ew_hand *hand = context;
    ew_record_bytes(record, (void *)hand->trade->name, sizeof hand->trade->name);
    EW_RECORD_VALUE(record, hand->record.size);
    EW_RECORD_VALUE(record, hand->bulk.size);
}

/* No rank may fail between being told of a broadcast and taking part, so room is made first. */
ew_status ew_world_brief(ew_world *world, const ew_trade *trade, const ew_record *record,
                         ew_bytes bulk, void *home, ew_error *error) {
    ew_hand *hand = &world->hand;
    if (record->failed)
        return EW_FAIL_MEMORY(error);
    hand->trade = trade;
    hand->home = home;
    hand->record = (ew_record){.bytes = record->bytes, .size = record->size, .reading = true};
    hand->bulk = bulk;
    EW_TRY(ew_world_circulate(
        world, &(ew_circular){EW_SUBJECT_ROOM, 1, hand, describe_briefing, NULL}, error));
    int failure = ew_thread_start(&world->hand_thread, ew_hand_work_at_home, hand);
    if (failure)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start a thread: %s", strerror(failure));
    world->has_hand = true;
    const ew_circular briefing = {.subject = EW_SUBJECT_BRIEFING};
    EW_TRY(ew_world_ask_all(world, &briefing, error));
    world->transport.broadcast(world->transport.self, record->bytes, record->size);
    world->transport.broadcast(world->transport.self, (void *)bulk.start, bulk.size);
    return ew_world_hear_all(world, &briefing, error);
}

void ew_world_debrief(ew_world *world) {
    ew_circular debriefing = {.subject = EW_SUBJECT_DEBRIEFING, .first_rank = !world->has_hand};
    ew_world_circulate(world, &debriefing, NULL);
    if (world->has_hand)
        pthread_join(world->hand_thread, NULL);
    world->has_hand = false;
}

static void keep_answer(void *context, int rank, ew_record *record) {
    ew_world *world = context;
    world->roster.peers[rank].answer = ew_record_text(record, &world->answers, NULL);
}

ew_status ew_world_call_roll(ew_world *world, ew_error *error) {
    ew_arena_free(&world->answers);
    for (int rank = 0; rank < world->roster.count; rank++)
        world->roster.peers[rank].answer = NULL;
    return ew_world_circulate(world, &(ew_circular){EW_SUBJECT_ROLL, 1, world, NULL, keep_answer},
                              error);
}
