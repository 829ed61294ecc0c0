/* Who holds which items of a flow. It has no lock, thread or clock of its own: the dispatcher
 * brings those, and a simulation can bring others. */
#ifndef EW_RUNTIME_SCHEDULE_H
#define EW_RUNTIME_SCHEDULE_H

#include "runtime/flow.h"
#include "runtime/policy.h"

/* A ring that grows. */
typedef struct ew_span_queue {
    ew_flow_span *spans;
    size_t capacity, first, count;
} ew_span_queue;

typedef enum ew_chunk_state {
    EW_CHUNK_FREE,
    EW_CHUNK_HELD,   /* its worker is reading or writing the flow's data */
    EW_CHUNK_FLYING, /* on the device, and so it can be taken back */
    EW_CHUNK_REVOKED /* others do its items; the device's answers will be dropped */
} ew_chunk_state;

/* What a device has in one slot. Its spans start at spans.spans[0]. */
typedef struct ew_flow_chunk {
    ew_chunk_state state;
    ew_span_queue spans;
    uint64_t items;
    double expected; /* seconds; infinite if unknown */
} ew_flow_chunk;

typedef struct ew_flow_schedule {
    ew_policy policy;
    ew_flow_chunk chunks[EW_MOST_WORKERS][EW_DEVICE_SLOTS];
    ew_span_queue ready;
    uint64_t ready_items;
    ew_span_queue to_advance; /* streams whose round is complete */
    uint32_t *outstanding;    /* items of each stream's round */
    uint32_t running;         /* streams that have not ended */
    bool out_of_memory;
} ew_flow_schedule;

/* Begins a flow. Throughputs carry over, as do chunks that were revoked and have not returned. */
void ew_schedule_start(ew_flow_schedule *schedule, uint32_t streams);
void ew_schedule_free(ew_flow_schedule *schedule);

/* For CPU threads. */
bool ew_schedule_next_stream(ew_flow_schedule *schedule, uint32_t *stream);
void ew_schedule_open_round(ew_flow_schedule *schedule, uint32_t stream, uint32_t items);
bool ew_schedule_take_span(ew_flow_schedule *schedule, double now, ew_flow_span *span);
void ew_schedule_end_span(ew_flow_schedule *schedule, ew_flow_span span, double seconds);

/* For a device. A chunk that was taken is HELD, and its worker sets it FLYING. */
bool ew_schedule_take_chunk(ew_flow_schedule *schedule, size_t worker, int slot, double now);
/* The device has answered. Returns false if that was too late; else the chunk is HELD again. */
bool ew_schedule_receive_chunk(ew_flow_schedule *schedule, size_t worker, int slot, double now);
void ew_schedule_end_chunk(ew_flow_schedule *schedule, size_t worker, int slot);
/* Gives all the worker's items to the others; it is not able until its chunks are back. */
void ew_schedule_revoke(ew_flow_schedule *schedule, size_t worker);

/* For a CPU thread with nothing to do: takes back what others would end sooner. Returns the time at
 * which to look again, which is `now` if it took something back. */
double ew_schedule_rescue(ew_flow_schedule *schedule, double now);

#endif
