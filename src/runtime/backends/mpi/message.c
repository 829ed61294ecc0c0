#include "runtime/backends/mpi/message.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"

static const char KIND[] = "message";
enum { VERSION = 1 };

ew_message ew_message_start(int rank, ew_subject subject) {
    ew_message message = {.rank = rank, .heading.subject = subject};
    ew_record_start(&message.body, KIND, VERSION);
    message.body.position = message.body.size; /* of the heading */
    EW_RECORD_VALUE(&message.body, message.heading);
    return message;
}

bool ew_message_send(const ew_transport *transport, ew_message *message) {
    ew_record *body = &message->body;
    if (!body->failed) {
        memcpy(body->bytes + body->position, &message->heading, sizeof message->heading);
        uint64_t hash = ew_hash(0, body->bytes, body->size);
        EW_RECORD_VALUE(body, hash);
    }
    if (body->failed) {
        ew_record_free(body);
        return false;
    }
    ew_parcel parcel = {message->rank, body->bytes, body->size};
    *body = (ew_record){0};
    return transport->send(transport->self, parcel);
}

ew_status ew_message_open(ew_parcel parcel, ew_message *message, ew_error *error) {
    *message = (ew_message){.rank = parcel.rank};
    ew_record *body = &message->body;
    bool valid =
        ew_record_open(body, parcel.bytes, parcel.size, KIND, KIND, VERSION, NULL) == EW_OK;
    body->failed |= !valid;
    EW_RECORD_VALUE(body, message->heading);
    if (body->failed)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "a message from rank %d was damaged on its way, or is from another release",
                       parcel.rank);
    return EW_OK;
}

void *ew_record_optional(ew_record *record, ew_arena *arena, const void *array, size_t count,
                         size_t size) {
    uint32_t present = array != NULL;
    ew_record_bounded(record, &present, 1);
    void *own = (void *)array;
    if (record->reading) {
        record->failed |= present && count > (record->size - record->position) / size;
        own = present && !record->failed ? ew_arena_allocate(arena, count, size) : NULL;
        record->failed |= present && !own;
    }
    if (own)
        ew_record_bytes(record, own, count * size);
    return own;
}

const char *ew_record_text(ew_record *record, ew_arena *arena, const char *text) {
    uint64_t size = text && !record->reading ? strlen(text) + 1 : 0;
    EW_RECORD_VALUE(record, size);
    char *own = ew_record_optional(record, arena, text, size, 1);
    record->failed |= own && (size == 0 || own[size - 1] != '\0');
    return record->failed && record->reading ? NULL : own;
}
