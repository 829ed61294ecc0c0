#include "runtime/backends/mpi/message.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"

static const char KIND[] = "message";
enum { VERSION = 1 };

ew_message ew_message_start(int rank, ew_message_type type) {
    ew_message message = {.rank = rank, .header.type = type};
    ew_record_start(&message.body, KIND, VERSION);
    message.body.position = message.body.size; /* of the header */
    EW_RECORD_VALUE(&message.body, message.header);
    return message;
}

bool ew_message_send(const ew_transport *transport, ew_message *message) {
    ew_record *body = &message->body;
    if (!body->failed) {
        memcpy(body->bytes + body->position, &message->header, sizeof message->header);
        uint64_t hash = ew_hash(0, body->bytes, body->size);
        EW_RECORD_VALUE(body, hash);
    }
    if (body->failed) {
        ew_record_free(body);
        return false;
    }
    ew_mpi_packet packet = {message->rank, body->bytes, body->size};
    *body = (ew_record){0};
    return transport->send(transport->self, packet);
}

ew_status ew_message_open(ew_mpi_packet packet, ew_message *message, ew_error *error) {
    *message = (ew_message){.rank = packet.rank};
    ew_record *body = &message->body;
    bool valid =
        ew_record_open(body, packet.bytes, packet.size, KIND, KIND, VERSION, NULL) == EW_OK;
    body->failed |= !valid;
    EW_RECORD_VALUE(body, message->header);
    if (body->failed)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "a message from rank %d was damaged on its way, or is from another release",
                       packet.rank);
    return EW_OK;
}

void ew_record_chunk(ew_record *record, ew_arena *arena, ew_task_chunk *chunk) {
    EW_RECORD_VALUE(record, chunk->count);
    EW_RECORD_OPTIONAL(record, arena, chunk->tasks, chunk->count);
    record->failed |= chunk->count && !chunk->tasks;
    for (uint32_t i = 1; !record->failed && i < chunk->count; i++)
        record->failed = chunk->tasks[i] <= chunk->tasks[i - 1];
}
