#include "runtime/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* Taking work back wastes it, so it must be clearly worth it. */
static const double RESCUE_FACTOR = 1.25, RESCUE_SECONDS = 50e-6;

static ew_flow_span *span_at(const ew_span_queue *queue, size_t place) {
    return &queue->spans[(queue->first + place) & (queue->capacity - 1)];
}

static bool make_room(ew_flow_schedule *schedule, ew_span_queue *queue) {
    if (queue->count < queue->capacity)
        return true;
    size_t capacity = ew_max(16, 2 * queue->capacity);
    ew_flow_span *spans = ew_allocate(capacity, sizeof *spans);
    schedule->out_of_memory |= !spans;
    if (!spans)
        return false;
    for (size_t i = 0; i < queue->count; i++)
        spans[i] = *span_at(queue, i);
    free(queue->spans);
    *queue = (ew_span_queue){spans, capacity, 0, queue->count};
    return true;
}

static void push_last(ew_flow_schedule *schedule, ew_span_queue *queue, ew_flow_span span) {
    if (make_room(schedule, queue))
        *span_at(queue, queue->count++) = span;
}

static void push_first(ew_flow_schedule *schedule, ew_span_queue *queue, ew_flow_span span) {
    if (!make_room(schedule, queue))
        return;
    queue->first--;
    queue->count++;
    *span_at(queue, 0) = span;
}

/* Up to `most` items of the first span. */
static ew_flow_span pop(ew_span_queue *queue, uint64_t most) {
    ew_flow_span *first = span_at(queue, 0), taken = *first;
    first->begin = taken.end = (uint32_t)ew_min(taken.end, taken.begin + most);
    if (first->begin == first->end) {
        queue->first++;
        queue->count--;
    }
    return taken;
}

void ew_schedule_start(ew_flow_schedule *schedule, uint32_t streams) {
    free(schedule->outstanding);
    schedule->outstanding = ew_allocate(streams, sizeof *schedule->outstanding);
    schedule->out_of_memory = !schedule->outstanding;
    schedule->ready.count = schedule->to_advance.count = 0;
    schedule->ready_items = 0;
    schedule->running = streams;
    for (uint32_t stream = 0; stream < streams; stream++)
        push_last(schedule, &schedule->to_advance, (ew_flow_span){.stream = stream});
}

void ew_schedule_free(ew_flow_schedule *schedule) {
    for (size_t worker = 0; worker < EW_MOST_WORKERS; worker++)
        for (int slot = 0; slot < EW_DEVICE_SLOTS; slot++)
            free(schedule->chunks[worker][slot].spans.spans);
    free(schedule->ready.spans);
    free(schedule->to_advance.spans);
    free(schedule->outstanding);
}

bool ew_schedule_next_stream(ew_flow_schedule *schedule, uint32_t *stream) {
    if (schedule->to_advance.count == 0)
        return false;
    *stream = pop(&schedule->to_advance, 0).stream;
    return true;
}

void ew_schedule_open_round(ew_flow_schedule *schedule, uint32_t stream, uint32_t items) {
    schedule->outstanding[stream] = items;
    schedule->ready_items += items;
    if (items)
        push_last(schedule, &schedule->ready, (ew_flow_span){stream, 0, items});
    else
        schedule->running--;
}

static void assign(ew_flow_schedule *schedule, ew_worker_state *worker, uint64_t items) {
    schedule->ready_items -= items;
    worker->chunks++;
    worker->items += items;
    worker->taken += items;
}

static void unassign(ew_worker_state *worker, uint64_t items) {
    worker->chunks--;
    worker->items -= items;
}

static void complete(ew_flow_schedule *schedule, ew_flow_span span) {
    schedule->outstanding[span.stream] -= span.end - span.begin;
    if (schedule->outstanding[span.stream] == 0)
        push_last(schedule, &schedule->to_advance, (ew_flow_span){.stream = span.stream});
}

bool ew_schedule_take_span(ew_flow_schedule *schedule, double now, ew_flow_span *span) {
    uint64_t items = ew_policy_offer(&schedule->policy, EW_CPU, schedule->ready_items, now);
    if (items == 0 || schedule->out_of_memory)
        return false;
    *span = pop(&schedule->ready, items);
    assign(schedule, &schedule->policy.workers[EW_CPU], span->end - span->begin);
    return true;
}

void ew_schedule_end_span(ew_flow_schedule *schedule, ew_flow_span span, double seconds) {
    ew_worker_state *cpu = &schedule->policy.workers[EW_CPU];
    unassign(cpu, span.end - span.begin);
    cpu->owed = false;
    ew_throughput_learn_rate(&cpu->throughput, span.end - span.begin, seconds);
    complete(schedule, span);
}

bool ew_schedule_take_chunk(ew_flow_schedule *schedule, size_t worker, int slot, double now) {
    ew_worker_state *device = &schedule->policy.workers[worker];
    ew_flow_chunk *chunk = &schedule->chunks[worker][slot];
    uint64_t wanted = ew_policy_offer(&schedule->policy, worker, schedule->ready_items, now);
    if (wanted == 0 || schedule->out_of_memory)
        return false;
    chunk->spans.count = chunk->items = 0;
    while (chunk->items < wanted) {
        /* A stream that one worker has whole waits for no other. */
        const ew_flow_span *next = span_at(&schedule->ready, 0);
        if (chunk->spans.count >= 2 && chunk->items + (next->end - next->begin) > wanted)
            break;
        ew_flow_span span = pop(&schedule->ready, wanted - chunk->items);
        push_last(schedule, &chunk->spans, span);
        chunk->items += span.end - span.begin;
    }
    chunk->state = EW_CHUNK_HELD;
    device->busy_since = device->chunks ? device->busy_since : now;
    chunk->expected = ew_throughput_is_known(&device->throughput)
                          ? ew_throughput_seconds(&device->throughput, (double)chunk->items)
                          : INFINITY;
    device->due = fmax(now, device->chunks ? device->due : 0) + chunk->expected;
    assign(schedule, device, chunk->items);
    return true;
}

bool ew_schedule_receive_chunk(ew_flow_schedule *schedule, size_t worker, int slot, double now) {
    ew_worker_state *device = &schedule->policy.workers[worker];
    ew_flow_chunk *chunk = &schedule->chunks[worker][slot];
    ew_throughput_learn(&device->throughput, (double)chunk->items, now - device->busy_since);
    device->busy_seconds += now - device->busy_since;
    device->busy_since = now;
    unassign(device, chunk->items);
    device->due =
        now +
        (device->chunks ? ew_throughput_seconds(&device->throughput, (double)device->items) : 0);
    bool wanted = chunk->state != EW_CHUNK_REVOKED;
    chunk->state = wanted ? EW_CHUNK_HELD : EW_CHUNK_FREE;
    return wanted;
}

void ew_schedule_end_chunk(ew_flow_schedule *schedule, size_t worker, int slot) {
    ew_flow_chunk *chunk = &schedule->chunks[worker][slot];
    for (size_t i = 0; i < chunk->spans.count; i++)
        complete(schedule, chunk->spans.spans[i]);
    chunk->state = EW_CHUNK_FREE;
    schedule->policy.workers[worker].owed = false;
}

void ew_schedule_revoke(ew_flow_schedule *schedule, size_t worker) {
    schedule->policy.workers[worker].able = false;
    for (int slot = 0; slot < EW_DEVICE_SLOTS; slot++) {
        ew_flow_chunk *chunk = &schedule->chunks[worker][slot];
        if (chunk->state != EW_CHUNK_FLYING)
            continue;
        for (size_t i = chunk->spans.count; i-- > 0;)
            push_first(schedule, &schedule->ready, chunk->spans.spans[i]);
        schedule->ready_items += chunk->items;
        chunk->state = EW_CHUNK_REVOKED;
    }
}

double ew_schedule_rescue(ew_flow_schedule *schedule, double now) {
    double next_look = INFINITY;
    for (size_t worker = EW_CPU + 1; worker < schedule->policy.count; worker++) {
        const ew_worker_state *device = &schedule->policy.workers[worker];
        if (!device->able || device->chunks == 0 || device->owed || schedule->policy.fixed)
            continue;
        double redo =
            RESCUE_SECONDS +
            RESCUE_FACTOR * ew_policy_seconds_without(&schedule->policy, worker,
                                                      device->items + schedule->ready_items, now);
        if (fabs(device->due - now) > redo) {
            ew_schedule_revoke(schedule, worker);
            return now;
        }
        next_look = fmin(next_look, device->due + redo + RESCUE_SECONDS);
    }
    return next_look;
}
