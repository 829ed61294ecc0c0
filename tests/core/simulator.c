#include "simulator.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "kernels/random.h"
#include "runtime/schedule.h"

enum { STEPS = 44, START_UP_STEPS = 4, HALFWAY = 24, ROUNDS = 10, POPULATION = 32 };
enum { MOST_THREADS = 16, MOST_ISLANDS = 64 };
static const double BREEDING_SECONDS = 16e-6;

typedef struct thread {
    double started, done; /* 0 while idle */
    ew_flow_span span;    /* empty while breeding */
} thread;

typedef struct device {
    double done[EW_DEVICE_SLOTS], free_at;
    int oldest, flying;
} device;

typedef struct world {
    const scenario *plan;
    ew_flow_schedule schedule;
    thread threads[MOST_THREADS];
    device devices[MOST_SIMULATED];
    uint32_t rounds[MOST_ISLANDS];
    uint64_t delivered;
    double now, next;
    bool slowed;
    ew_random random;
} world;

static double duration(world *all, size_t worker, double seconds) {
    double slowdown = all->plan->workers[worker].slowdown;
    return seconds * (0.9 + ew_random_below(&all->random, 1000) / 5000.0) *
           (all->slowed && slowdown > 0 ? slowdown : 1);
}

static bool move_thread(world *all, thread *own) {
    ew_flow_schedule *schedule = &all->schedule;
    if (own->done > all->now)
        return false;
    bool ended = own->done > 0;
    if (ended && own->span.end == 0) {
        ew_schedule_open_round(schedule, own->span.stream,
                               all->rounds[own->span.stream]++ < ROUNDS ? POPULATION : 0);
    } else if (ended) {
        ew_schedule_end_span(schedule, own->span, all->now - own->started);
        all->delivered += own->span.end - own->span.begin;
    }
    *own = (thread){.started = all->now};
    if (ew_schedule_next_stream(schedule, &own->span.stream)) {
        own->done = all->now + BREEDING_SECONDS;
    } else if (ew_schedule_take_span(schedule, all->now, &own->span)) {
        own->done = all->now + duration(all, EW_CPU,
                                        (own->span.end - own->span.begin) *
                                            all->plan->workers[EW_CPU].per_item);
    } else {
        double look = ew_schedule_rescue(schedule, all->now);
        all->next = fmin(all->next, look);
        return ended || look == all->now;
    }
    return true;
}

static bool move_device(world *all, size_t worker) {
    ew_flow_schedule *schedule = &all->schedule;
    device *own = &all->devices[worker];
    if (own->flying && own->done[own->oldest] <= all->now) {
        if (ew_schedule_receive_chunk(schedule, worker, own->oldest, all->now)) {
            all->delivered += schedule->chunks[worker][own->oldest].items;
            ew_schedule_end_chunk(schedule, worker, own->oldest);
        }
        own->oldest = (own->oldest + 1) % EW_DEVICE_SLOTS;
        schedule->policy.workers[worker].able |= --own->flying == 0;
        return true;
    }
    int slot = (own->oldest + own->flying) % EW_DEVICE_SLOTS;
    if (own->flying == EW_DEVICE_SLOTS || !ew_schedule_take_chunk(schedule, worker, slot, all->now))
        return false;
    const simulated_worker *speed = &all->plan->workers[worker];
    ew_flow_chunk *chunk = &schedule->chunks[worker][slot];
    chunk->state = EW_CHUNK_FLYING;
    /* A launch's latency passes while the one before it runs. */
    own->free_at = fmax(own->free_at, all->now + duration(all, worker, speed->latency)) +
                   duration(all, worker, (double)chunk->items * speed->per_item);
    own->done[slot] = own->free_at;
    own->flying++;
    return true;
}

static void move_all(world *all) {
    for (bool moved = true; moved;) {
        moved = false;
        all->next = INFINITY;
        for (size_t worker = 1; worker < all->schedule.policy.count; worker++) {
            const device *own = &all->devices[worker];
            moved |= move_device(all, worker);
            all->next = fmin(all->next, own->flying ? own->done[own->oldest] : INFINITY);
        }
        for (thread *own = all->threads; own < all->threads + all->plan->threads; own++) {
            moved |= move_thread(all, own);
            all->next = fmin(all->next, own->done > 0 ? own->done : INFINITY);
        }
    }
}

static void run_step(world *all) {
    for (uint32_t island = 0; island < all->plan->islands; island++)
        all->rounds[island] = 0;
    all->delivered = 0;
    ew_schedule_start(&all->schedule, all->plan->islands);
    for (move_all(all); all->schedule.running > 0; move_all(all)) {
        if (isinf(all->next))
            abort();
        all->now = all->next;
    }
    if (all->delivered != (uint64_t)all->plan->islands * ROUNDS * POPULATION)
        abort();
}

simulated_rates simulate(const scenario *plan) {
    world *all = ew_allocate(1, sizeof *all);
    all->plan = plan;
    all->random = ew_random_stream(1, 0, 0, 0);
    ew_policy *policy = &all->schedule.policy;
    for (size_t worker = 0; worker < MOST_SIMULATED; worker++) {
        bool scores = plan->workers[worker].per_item > 0;
        policy->workers[worker] = (ew_worker_state){
            .threads = worker == EW_CPU ? plan->threads : 1, .able = scores, .owed = scores};
        policy->count = scores ? worker + 1 : policy->count;
    }
    double times[STEPS + 1] = {0};
    for (int step = 0; step < STEPS; step++) {
        all->slowed = step >= HALFWAY;
        run_step(all);
        times[step + 1] = all->now;
    }
    double items = (double)all->delivered;
    ew_schedule_free(&all->schedule);
    free(all);
    return (simulated_rates){items * (HALFWAY - START_UP_STEPS) /
                                 (times[HALFWAY] - times[START_UP_STEPS]),
                             items * (STEPS - HALFWAY) / (times[STEPS] - times[HALFWAY])};
}
