/* Walks on a device. Means are timed from the host, which OpenCL and CUDA both allow. */
#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "tools/probe/device/session.h"

enum {
    SHORT_WALK = 16384,
    REPEATS = 2,
    REPEATS_OF_LONG_WALK = 6, /* they cost little beside its writing */
    PATIENCE_SECONDS = 10,
    /* Enough for a pass to outlast the jitter of its launch. */
    GPU_LOADS = 8192,
    CPU_LOADS = 131072,
    LOADS_OF_LONG_WALK = 8192
};

/* Two passes: the walk is written, and read once in order, as a lap would. */
static void prepare(ew_probe_session *session, ew_walk walk) {
    ew_probe_order order = {.task = EW_LINK_UP, .count = (uint32_t)walk.count};
    ew_session_add(session, order, ew_divide_up(walk.count, EW_PROBE_LANES), false);
    order.task = EW_HURRY;
    order.lanes = session->info->is_cpu ? 1 : EW_PROBE_LANES; /* there, threads take turns */
    ew_session_add(session, order, 1, false);
}

static void add_chase(ew_probe_session *session, ew_walk walk, size_t first, size_t loads) {
    ew_session_add(session,
                   (ew_probe_order){.task = EW_CHASE,
                                    .start = walk.offsets[first % walk.count],
                                    .loads = (uint32_t)loads},
                   1, true);
}

/* A walk that ends elsewhere was not the one that was timed. */
static const uint32_t *launch_and_check(ew_probe_session *session, ew_walk walk, size_t stops,
                                        size_t output_words) {
    const uint32_t *output = ew_session_launch(session, walk, output_words);
    if (output && output[0] != walk.offsets[stops % walk.count] / sizeof(uint32_t))
        session->status =
            EW_FAIL(session->error, EW_SYSTEM_ERROR, "it followed a chain of loads to a wrong end");
    return session->status == EW_OK ? output : NULL;
}

/* A GPU empties its first cache for each pass, so a pass of one lap is set against a longer one. */
static double mean(void *state, ew_walk walk) {
    ew_probe_session *session = state;
    bool is_cpu = session->info->is_cpu, is_short = walk.count <= SHORT_WALK;
    size_t lap = is_short && !is_cpu ? ew_round_up(walk.count, EW_UNROLLED) : 0;
    size_t loads = is_cpu ? (is_short ? CPU_LOADS : LOADS_OF_LONG_WALK) : ew_max(GPU_LOADS, lap);
    size_t first = 0;
    prepare(session, walk);
    for (size_t i = 0; i < (is_short ? REPEATS : REPEATS_OF_LONG_WALK); i++, first += lap + loads) {
        if (lap)
            add_chase(session, walk, first, lap);
        add_chase(session, walk, first, lap + loads);
    }
    if (!launch_and_check(session, walk, first, 1))
        return INFINITY;
    double seconds = lap ? ew_session_least(session, 3, 2) - ew_session_least(session, 2, 2)
                         : ew_session_least(session, 2, 1) - session->empty_seconds;
    return seconds > 0 ? 1e9 * seconds / (double)loads : INFINITY;
}

static const float *trace(void *state, ew_walk walk, size_t loads) {
    ew_probe_session *session = state;
    prepare(session, walk);
    ew_session_add(
        session,
        (ew_probe_order){.task = EW_TRACE, .start = walk.offsets[0], .loads = (uint32_t)loads}, 1,
        false);
    const uint32_t *output = launch_and_check(session, walk, loads, 1 + loads);
    session->times.size = 0;
    float *times = output ? ew_record_extend(&session->times, loads * sizeof *times) : NULL;
    for (size_t i = 0; times && i < loads; i++)
        times[i] = (float)(1e9 * output[1 + i] / session->hertz);
    return times;
}

ew_chaser ew_session_chaser(ew_probe_session *session) {
    return (ew_chaser){session,          session->bytes, session->info->is_cpu ? 4 : 2,
                       PATIENCE_SECONDS, mean,           session->hertz > 0 ? trace : NULL};
}
