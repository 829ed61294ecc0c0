/* What ranks say. Rank 0 requests, and a rank replies once to each request but a cancellation, even
 * after a failure. So rank 0 always knows what it waits for, and nothing is in flight at the end.
 */
#ifndef EW_RUNTIME_BACKENDS_MPI_MESSAGE_H
#define EW_RUNTIME_BACKENDS_MPI_MESSAGE_H

#include "base/arena.h"

#include "runtime/backends/mpi/transport.h"
#include "runtime/task.h"

typedef enum ew_message_type {
    EW_MESSAGE_REPLY,
    EW_MESSAGE_NODE, /* these three divide a node */
    EW_MESSAGE_THREADS,
    EW_MESSAGE_DEVICES,
    EW_MESSAGE_ALLOCATE, /* make room for a service's input */
    EW_MESSAGE_OPEN,     /* take it in, by broadcast */
    EW_MESSAGE_TASKS,
    EW_MESSAGE_CANCEL, /* cut the present chunk short */
    EW_MESSAGE_CLOSE,
    EW_MESSAGE_GATHER,
    EW_MESSAGE_EXIT
} ew_message_type;

/* Begins every message. The rest is for replies; after a failure an ew_error follows. */
typedef struct ew_message_header {
    uint32_t type;
    uint16_t status, wants_stop;
    double seconds, setup_seconds;       /* of a chunk's work, and of what came before it */
    double working_watts, resting_watts; /* the rank's part of its node's; 0 while unknown */
} ew_message_header;

typedef struct ew_message {
    int rank; /* at the other end */
    ew_message_header header;
    ew_record body; /* whoever has the message frees it, unless it is sent */
} ew_message;

/* The header may change until the message is sent. */
ew_message ew_message_start(int rank, ew_message_type type);
/* Returns false without memory. */
bool ew_message_send(const ew_transport *transport, ew_message *message);
/* Takes the packet's bytes over, even if they are damaged. */
ew_status ew_message_open(ew_mpi_packet packet, ew_message *message, ew_error *error);

/* Writes a chunk, or reads one into the arena. Reading fails unless its tasks ascend. */
void ew_record_chunk(ew_record *record, ew_arena *arena, ew_task_chunk *chunk);

#endif
