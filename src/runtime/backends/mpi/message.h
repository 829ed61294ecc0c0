/* What ranks say. Rank 0 asks, and the rank answers each ask but a halt exactly once, even after a
 * failure. So rank 0 always knows what it waits for, and nothing is in flight at the end. */
#ifndef EW_RUNTIME_BACKENDS_MPI_MESSAGE_H
#define EW_RUNTIME_BACKENDS_MPI_MESSAGE_H

#include "base/arena.h"
#include "base/record.h"
#include "runtime/backends/mpi/transport.h"

typedef enum ew_subject {
    EW_SUBJECT_ANSWER,
    EW_SUBJECT_NODE, /* these three divide a node */
    EW_SUBJECT_THREADS,
    EW_SUBJECT_DEVICES,
    EW_SUBJECT_ROOM,     /* make room for a briefing */
    EW_SUBJECT_BRIEFING, /* take it in, by broadcast */
    EW_SUBJECT_LOT,
    EW_SUBJECT_HALT, /* cut the present lot short */
    EW_SUBJECT_DEBRIEFING,
    EW_SUBJECT_ROLL,
    EW_SUBJECT_FAREWELL
} ew_subject;

/* Begins every message. The rest is for answers; after a failure an ew_error follows. */
typedef struct ew_heading {
    uint32_t subject;
    uint16_t status, wants_stop;
    double seconds;                      /* that a lot took */
    double working_watts, resting_watts; /* the rank's part of its node's; 0 while unknown */
} ew_heading;

typedef struct ew_message {
    int rank; /* at the other end */
    ew_heading heading;
    ew_record body; /* whoever has the message frees it, unless it is sent */
} ew_message;

/* The heading may change until the message is sent. */
ew_message ew_message_start(int rank, ew_subject subject);
/* Returns false without memory. */
bool ew_message_send(const ew_transport *transport, ew_message *message);
/* Takes the parcel's bytes over, even if they are damaged. */
ew_status ew_message_open(ew_parcel parcel, ew_message *message, ew_error *error);

/* Writes an array, or NULL, and returns it. When reading it returns a copy in the arena. */
void *ew_record_optional(ew_record *record, ew_arena *arena, const void *array, size_t count,
                         size_t size);
const char *ew_record_text(ew_record *record, ew_arena *arena, const char *text);
#define EW_RECORD_OPTIONAL(record, arena, array, count)                                            \
    ((array) = ew_record_optional((record), (arena), (array), (count), sizeof *(array)))

#endif
