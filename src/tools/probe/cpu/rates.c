/* Peak rates: the best of many short stretches of work. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "tools/probe/cpu/cpu.h"
#include "tools/probe/cpu/loops.h"

enum { PIECE = 64 << 10, FMA_ROUNDS = 8192, THREAD_TRIES = 200, TEAM_TRIES = 12 };
static const double THREAD_SECONDS = 1e-4, TEAM_SECONDS = 5e-3, START_SECONDS = 1e-3;

/* Goes round and round its bytes, a piece at a time. */
typedef struct worker {
    ew_memory_loop *loop;
    char *start;
    size_t bytes, position;
    double begin, end, done;
    pthread_t thread;
} worker;

static const ew_loops *fastest_loops(void) {
    ew_isa isa;
    ew_isa_choose(NULL, &isa, NULL);
    return EW_FOR_ISA(ew_loops, isa);
}

/* Enough work to hide the reading of the clock. */
static double work_a_little(worker *own) {
    double done = 0;
    for (size_t passed = 0; passed < (size_t)8 * PIECE && (own->start || !passed);) {
        size_t piece = ew_min(PIECE, own->bytes - own->position);
        done += own->loop(own->start ? own->start + own->position : NULL, piece);
        own->position = (own->position + piece) % own->bytes;
        passed += piece;
    }
    return done;
}

static double thread_rate(worker own) {
    double best = 0;
    for (size_t lap = 0; own.start && lap < 2; lap++)
        own.loop(own.start, own.bytes);
    for (int try = 0; try < THREAD_TRIES && own.loop; try++) {
        double started = ew_clock_seconds(), done = 0, seconds;
        do
            done += work_a_little(&own);
        while ((seconds = ew_clock_seconds() - started) < THREAD_SECONDS);
        best = fmax(best, done / seconds);
    }
    return best;
}

/* An addition of two registers takes one cycle on every core, and none folds a chain of them. */
static double add_in_a_chain(const char *start, size_t count) {
    uintptr_t sum = 0, term = (uintptr_t)start;
    __asm__("" : "+r"(term));
    for (size_t i = 0; i < count; i += 16) {
#pragma GCC unroll 16
        for (int k = 0; k < 16; k++) {
            sum += term;
            __asm__ volatile("" : "+r"(sum));
        }
    }
    return (double)count;
}

void ew_cpu_thread_rates(const ew_probe_region *region, ew_probe *probe) {
    const ew_loops *loops = fastest_loops();
    probe->hertz = thread_rate((worker){add_in_a_chain, .bytes = PIECE});
    ew_probe_rates *rates = &probe->thread_rates;
    rates->single_fma_per_second = thread_rate((worker){loops->single_fma, .bytes = FMA_ROUNDS});
    rates->double_fma_per_second = thread_rate((worker){loops->double_fma, .bytes = FMA_ROUNDS});
    for (size_t i = 0; i < probe->cache_count; i++) {
        size_t bytes = ew_round_up(probe->caches[i].bytes / 2, EW_READ_BLOCK);
        if (i == 0 || bytes > probe->caches[i - 1].bytes * 3 / 2)
            probe->caches[i].bytes_per_second =
                thread_rate((worker){loops->read, region->start, .bytes = bytes});
    }
    if (probe->memory_latency_ns > 0)
        rates->memory_bytes_per_second =
            thread_rate((worker){loops->read, region->start, .bytes = region->bytes});
}

/* Only work that lies wholly in the team's window counts, so threads that take turns on one core
 * do not add up. */
static void *work_in_window(void *argument) {
    worker *shared = argument; /* it shares a line with its neighbours, so a copy does the work */
    worker own = {shared->loop, shared->start, shared->bytes, .position = shared->position};
    double begin = shared->begin, end = shared->end, done = 0;
    for (double before = ew_clock_seconds(); before < end;) {
        double piece = work_a_little(&own), now = ew_clock_seconds();
        done += before >= begin && now <= end ? piece : 0;
        before = now;
    }
    shared->done = done;
    shared->position = own.position;
    return NULL;
}

/* A page lies near the thread that writes it first. */
static void *write_share(void *argument) {
    const worker *own = argument;
    memset(own->start, 1, own->bytes);
    return NULL;
}

static bool run_team(worker *team, size_t count, void *(*run)(void *)) {
    size_t started = 0;
    while (started < count && ew_thread_start(&team[started].thread, run, &team[started]) == 0)
        started++;
    for (size_t i = 0; i < started; i++)
        pthread_join(team[i].thread, NULL);
    return started == count;
}

/* 0 if the threads do not start. */
static double team_rate(worker *team, size_t count, ew_memory_loop *loop,
                        const ew_probe_region *region) {
    size_t share = region ? region->bytes / count / EW_READ_BLOCK * EW_READ_BLOCK : FMA_ROUNDS;
    for (size_t i = 0; i < count; i++)
        team[i] = (worker){loop, region ? region->start + i * share : NULL, .bytes = share};
    if (!loop || share == 0 || (region && !run_team(team, count, write_share)))
        return 0;
    double best = 0;
    for (int try = 0; try < TEAM_TRIES; try++) {
        double begin = ew_clock_seconds() + START_SECONDS * (1 + (double)count / 8), done = 0;
        for (size_t i = 0; i < count; i++) {
            team[i].begin = begin;
            team[i].end = begin + TEAM_SECONDS;
        }
        if (!run_team(team, count, work_in_window))
            return 0;
        for (size_t i = 0; i < count; i++)
            done += team[i].done;
        best = fmax(best, done / TEAM_SECONDS);
    }
    return best;
}

/* A team that falls short of one thread had to share its cores, and its peak is unknown. */
static double unless_crowded(double team, double alone) {
    return team >= 0.9 * alone ? team : 0;
}

ew_status ew_cpu_team_rates(size_t bytes, ew_probe *probe, ew_error *error) {
    const ew_loops *loops = fastest_loops();
    size_t count = (size_t)probe->threads;
    if (count == 1) {
        probe->rates = probe->thread_rates;
        return EW_OK;
    }
    worker *team = ew_allocate(count, sizeof *team);
    if (!team)
        return EW_FAIL_MEMORY(error);
    const ew_probe_rates *alone = &probe->thread_rates;
    probe->rates.single_fma_per_second = unless_crowded(
        team_rate(team, count, loops->single_fma, NULL), alone->single_fma_per_second);
    probe->rates.double_fma_per_second = unless_crowded(
        team_rate(team, count, loops->double_fma, NULL), alone->double_fma_per_second);
    ew_probe_region region;
    if (bytes && ew_region_map(&region, bytes, true, NULL) == EW_OK) {
        probe->rates.memory_bytes_per_second = unless_crowded(
            team_rate(team, count, loops->read, &region), alone->memory_bytes_per_second);
        ew_region_unmap(&region);
    }
    free(team);
    return EW_OK;
}
