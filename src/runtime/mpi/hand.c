/* A rank's side of the conversation: it takes briefings and works on lots. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "runtime/mpi/world.h"

static const double PATIENT_SECONDS = 1;
/* A window spans several ticks of the slowest sensor. */
static const double WINDOW_SECONDS = 0.4, WORKING_SHARE = 0.3, RESTING_SHARE = 0.02;

static bool is_told_to_stop(ew_hand *hand) {
    const ew_enlistment *own = &hand->enlistment;
    hand->wants_stop |=
        own->progress && !own->progress(&(ew_progress){EW_STAGE_SEARCHING, NAN, NULL}, own->user);
    return hand->wants_stop;
}

bool ew_hand_goes_on(ew_hand *hand) {
    ew_parcel parcel;
    /* During a lot, nothing but a halt can come. */
    if (!hand->halted &&
        hand->transport.receive(hand->transport.self, 0, &parcel) == EW_ARRIVAL_MESSAGE) {
        free(parcel.bytes);
        hand->halted = true;
    }
    return !hand->halted && !is_told_to_stop(hand);
}

ew_status ew_hand_answer(ew_hand *hand, ew_message *answer, ew_status status, ew_error *error) {
    if (status == EW_OK && answer->body.failed)
        status = EW_FAIL_MEMORY(error);
    if (status != EW_OK) {
        ew_record_free(&answer->body);
        *answer = ew_message_start(0, EW_SUBJECT_ANSWER);
        EW_RECORD_VALUE(&answer->body, *error);
    }
    answer->heading.status = (uint16_t)status;
    answer->heading.wants_stop = is_told_to_stop(hand);
    answer->heading.working_watts = hand->wattmeter.working_watts;
    answer->heading.resting_watts = hand->wattmeter.resting_watts;
    hand->owes = false;
    hand->broken |= !ew_message_send(&hand->transport, answer);
    return hand->broken ? EW_FAIL_MEMORY(error) : status;
}

static ew_status answer_plainly(ew_hand *hand, ew_status status, ew_error *error) {
    ew_message answer = ew_message_start(0, EW_SUBJECT_ANSWER);
    return ew_hand_answer(hand, &answer, status, error);
}

ew_status ew_hand_listen(ew_hand *hand, ew_message *ask, ew_error *error) {
    *ask = (ew_message){0};
    while (!hand->dismissed && !hand->broken) {
        ew_parcel parcel;
        ew_arrival arrival =
            hand->transport.receive(hand->transport.self, PATIENT_SECONDS, &parcel);
        hand->broken = arrival == EW_ARRIVAL_BROKEN;
        if (arrival != EW_ARRIVAL_MESSAGE)
            continue;
        ew_status status = ew_message_open(parcel, ask, error);
        hand->broken = status != EW_OK; /* it may have been the call to a broadcast */
        EW_TRY(status);
        hand->owes = ask->heading.subject != EW_SUBJECT_HALT;
        hand->dismissed = ask->heading.subject == EW_SUBJECT_FAREWELL;
        if (hand->owes && !hand->dismissed)
            return EW_OK;
        ew_record_free(&ask->body);
    }
    return hand->broken ? EW_FAIL_MEMORY(error) : EW_INTERRUPTED;
}

void ew_hand_refuse(ew_hand *hand, ew_subject until, ew_status status, ew_error *error) {
    for (ew_message ask = {0};;) {
        if (hand->owes && !hand->broken)
            answer_plainly(hand, status, error);
        ew_record_free(&ask.body);
        if (ask.heading.subject == until || ew_hand_listen(hand, &ask, NULL) != EW_OK)
            break;
    }
    if (hand->owes && !hand->broken)
        answer_plainly(hand, EW_OK, error); /* the farewell */
}

/* Sensors see the whole node, and the estimate only this rank's part. */
static void weigh(ew_hand *hand, double busy_seconds) {
    ew_meter *meter = hand->enlistment.meter;
    ew_wattmeter *own = &hand->wattmeter;
    if (!meter || !(hand->enlistment.energy_weight > 0))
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
    double joules = fmax(0, energy.joules) / hand->ranks_on_node + fmax(0, energy.estimate.joules);
    double share = own->busy_seconds / energy.seconds, watts = joules / energy.seconds;
    double *kept = share > WORKING_SHARE ? &own->working_watts : &own->resting_watts;
    if (share > WORKING_SHARE || share < RESTING_SHARE)
        *kept = *kept > 0 ? (*kept + watts) / 2 : watts;
    own->mark = mark;
    own->marked = ew_clock_seconds();
    own->busy_seconds = 0;
}

static ew_status work_on_lot(ew_hand *hand, ew_record *in, ew_error *error) {
    ew_message answer = ew_message_start(0, EW_SUBJECT_ANSWER);
    ew_lot lot = {0};
    EW_RECORD_VALUE(in, lot.task);
    EW_RECORD_VALUE(in, lot.count);
    uint32_t *units = ew_allocate(lot.count, sizeof *units);
    ew_status status = units ? EW_OK : EW_FAIL_MEMORY(error);
    double started = ew_clock_seconds();
    if (units && lot.count) {
        ew_record_bytes(in, units, lot.count * sizeof *units);
        lot.units = units;
        hand->halted = false;
        status = hand->trade->work(hand->state, lot, in, &answer.body, error);
    }
    free(units);
    answer.heading.seconds = ew_clock_seconds() - started;
    weigh(hand, answer.heading.seconds);
    status = ew_hand_answer(hand, &answer,
                            status == EW_OK && in->failed ? EW_FAIL_MEMORY(error) : status, error);
    return status == EW_INTERRUPTED ? EW_OK : status;
}

static ew_status make_room(ew_hand *hand, ew_record *in, ew_error *error) {
    char name[sizeof hand->trade->name] = "";
    EW_RECORD_VALUE(in, name);
    EW_RECORD_VALUE(in, hand->record.size);
    EW_RECORD_VALUE(in, hand->bulk.size);
    if (strncmp(name, hand->trade->name, sizeof name) != 0)
        return EW_FAIL(error, EW_BAD_INPUT, "it serves %s, not %.15s", hand->trade->name, name);
    hand->record.bytes = ew_allocate(hand->record.size, 1);
    hand->record.reading = true;
    hand->bulk.start = ew_allocate(hand->bulk.size, 1);
    return hand->record.bytes && hand->bulk.start ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status take_briefing(ew_hand *hand, ew_error *error) {
    const ew_transport *transport = &hand->transport;
    if (transport->broadcast) {
        transport->broadcast(transport->self, hand->record.bytes, hand->record.size);
        transport->broadcast(transport->self, (void *)hand->bulk.start, hand->bulk.size);
    }
    ew_briefing briefing = {
        &hand->record, hand->bulk,          hand->home,        hand->enlistment.runtime,
        hand,          hand->ranks_on_node, hand->first_thread};
    EW_TRY(hand->trade->open(&briefing, &hand->state, error));
    hand->wattmeter.busy_seconds = 0;
    hand->wattmeter.marked = ew_clock_seconds();
    if (hand->enlistment.meter)
        ew_meter_mark(hand->enlistment.meter, &hand->wattmeter.mark);
    return EW_OK;
}

static void end_briefing(ew_hand *hand) {
    if (hand->state)
        hand->trade->close(hand->state);
    if (hand->transport.broadcast) {
        free(hand->record.bytes);
        free((void *)hand->bulk.start);
    }
    hand->state = NULL;
    hand->record = (ew_record){0};
    hand->bulk = (ew_bytes){0};
}

/* Returns at an ask of that subject, without answering it. */
static ew_status serve_until(ew_hand *hand, ew_subject until, ew_error *error) {
    ew_status status = EW_OK;
    for (ew_subject subject = EW_SUBJECT_ANSWER; status == EW_OK && subject != until;) {
        ew_message ask;
        status = ew_hand_listen(hand, &ask, error);
        subject = status == EW_OK ? ask.heading.subject : until;
        if (subject == EW_SUBJECT_LOT)
            status = work_on_lot(hand, &ask.body, error);
        else if (subject == EW_SUBJECT_ROOM)
            status = answer_plainly(hand, make_room(hand, &ask.body, error), error);
        else if (subject == EW_SUBJECT_BRIEFING)
            status = answer_plainly(hand, take_briefing(hand, error), error);
        else if (subject != until) {
            end_briefing(hand);
            status = answer_plainly(hand, EW_OK, error);
        }
        ew_record_free(&ask.body);
    }
    return status;
}

ew_status ew_world_serve(ew_world *world, const ew_trade *trade, ew_error *error) {
    ew_hand *hand = &world->hand;
    ew_error cause = {0};
    hand->trade = trade;
    ew_status status = serve_until(hand, EW_SUBJECT_ROLL, &cause);
    if (status != EW_OK)
        end_briefing(hand);
    return status == EW_OK ? EW_OK : EW_FAIL(error, status, "%s", cause.message);
}

void *ew_hand_work_at_home(void *argument) {
    ew_hand *hand = argument;
    ew_error error = {0};
    ew_status status = serve_until(hand, EW_SUBJECT_DEBRIEFING, &error);
    end_briefing(hand);
    if (status == EW_OK)
        answer_plainly(hand, EW_OK, &error);
    else
        ew_hand_refuse(hand, EW_SUBJECT_DEBRIEFING, status, &error);
    return NULL;
}

void ew_world_answer_roll(ew_world *world, const char *text) {
    ew_message answer = ew_message_start(0, EW_SUBJECT_ANSWER);
    ew_error error;
    ew_record_text(&answer.body, NULL, text);
    ew_hand_answer(&world->hand, &answer, EW_OK, &error);
}
