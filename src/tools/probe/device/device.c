/* The probe of an OpenCL or CUDA device. */
#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "base/memory.h"
#include "tools/probe/device/session.h"
#include "tools/probe/infer/infer.h"
#include "tools/probe/probe.h"

enum {
    LEAST_PAGE = 4096,
    MOST_GROUPS = 1 << 22,
    FMA_ROUNDS = 1024,
    BANK_LOADS = 16384,
    MOST_BANK_STRIDE = 128,
    QUEUED_LAUNCHES = 64
};
static const double ENOUGH_SECONDS = 4e-3;

/* Adds groups until a pass lasts long enough, and returns the best rate that any had from then. */
static double thread_rate(ew_probe_session *session, ew_probe_order order, size_t groups) {
    double seconds;
    while ((seconds = ew_session_time(session, order, groups)) < ENOUGH_SECONDS &&
           groups < MOST_GROUPS)
        groups *= 2;
    seconds = fmin(seconds, ew_session_time(session, order, groups));
    return seconds > 0 ? (double)groups * EW_PROBE_LANES * order.loads / seconds : 0;
}

static size_t power_of_two_within(size_t number) {
    return (size_t)1 << (63 - __builtin_clzll(number));
}

/* Groups read neighbouring stretches, round and round the array. Beyond the first cache the
 * stretches are short, so that groups that run together do not read the same one. */
static double read_rate(ew_probe_session *session, size_t bytes, bool is_first_cache) {
    bool is_cpu = session->info->is_cpu;
    uint32_t loads = is_first_cache ? 256 : 16;
    const ew_probe_order order = {.task = EW_READ,
                                  .loads = loads,
                                  .mask = (uint32_t)(bytes / EW_QUAD_BYTES - 1),
                                  .lane_step = is_cpu ? loads : 1,
                                  .load_step = is_cpu ? 1 : EW_PROBE_LANES,
                                  .skips_first_cache = !is_first_cache};
    size_t one_lap = ew_divide_up(bytes, (size_t)EW_PROBE_LANES * loads * EW_QUAD_BYTES);
    return EW_QUAD_BYTES * thread_rate(session, order, one_lap);
}

static double fma_rate(ew_probe_session *session, uint32_t task, uint32_t width) {
    const ew_probe_order order = {.task = task, .loads = FMA_ROUNDS, .lanes = 1};
    return width ? width * thread_rate(session, order, (size_t)session->info->traits.units) : 0;
}

static void measure_rates(ew_probe_session *session, ew_probe *probe) {
    for (size_t i = 0; i < probe->cache_count; i++) {
        size_t bytes = power_of_two_within(probe->caches[i].bytes * 3 / 4);
        if (i == 0 || bytes > probe->caches[i - 1].bytes * 3 / 2)
            probe->caches[i].bytes_per_second = read_rate(session, bytes, i == 0);
    }
    size_t whole = power_of_two_within(session->bytes);
    if (ew_probe_leaves_caches(probe, whole))
        probe->rates.memory_bytes_per_second = read_rate(session, whole, false);
    probe->rates.single_fma_per_second =
        fma_rate(session, EW_SINGLE_FMA, session->description[EW_SINGLE_WIDTH]);
    probe->rates.double_fma_per_second =
        fma_rate(session, EW_DOUBLE_FMA, session->description[EW_DOUBLE_WIDTH]);
}

/* Of launches that are queued behind one another, as a search's are. */
static double launch_ns(ew_probe_session *session) {
    for (int i = 0; i < 4 * QUEUED_LAUNCHES; i++) {
        ew_pass *pass = ew_session_add(session, (ew_probe_order){.task = EW_DESCRIBE}, 1, false);
        if (!pass)
            break;
        pass->starts_clock = i % QUEUED_LAUNCHES == 0;
        pass->stops_clock = (i + 1) % QUEUED_LAUNCHES == 0;
    }
    ew_session_launch(session, (ew_walk){0}, EW_DESCRIPTION);
    return 1e9 * ew_session_least(session, 0, 1) / QUEUED_LAUNCHES;
}

static void measure_banks(ew_probe_session *session, ew_probe_shared *shared) {
    ew_probe_curve *curve = &shared->strides;
    for (uint32_t stride = 1; stride <= MOST_BANK_STRIDE; stride *= 2) {
        if ((double)(sizeof(uint32_t) * EW_BANK_LANES * stride) >
            session->info->traits.group_shared)
            break;
        const ew_probe_order order = {.task = EW_BANKS, .loads = BANK_LOADS, .lane_step = stride};
        curve->bytes[curve->count] = (double)(sizeof(uint32_t) * stride);
        curve->ns[curve->count++] = 1e9 * fmax(0, ew_session_time(session, order, 1)) / BANK_LOADS;
    }
    ew_infer_banks(shared);
}

static ew_status measure(ew_probe_session *session, ew_probe *probe, ew_error *error) {
    ew_chaser chaser = ew_session_chaser(session);
    double beyond_ns;
    EW_TRY(session->status);
    EW_TRY(ew_infer_caches(&chaser, probe, &beyond_ns, error));
    if (session->info->is_cpu)
        chaser.bytes = ew_min(chaser.bytes, (size_t)EW_MOST_CPU_PAGES * LEAST_PAGE);
    EW_TRY(ew_infer_tlbs(&chaser, LEAST_PAGE, probe, error));
    probe->memory_latency_ns = ew_probe_leaves_caches(probe, session->bytes) ? beyond_ns : 0;
    probe->hertz = session->hertz;
    measure_rates(session, probe);
    probe->launch_ns = launch_ns(session);
    if (!session->info->is_cpu)
        measure_banks(session, &probe->shared);
    return session->status;
}

static ew_probe_claims claims_of(const ew_device_claims *claims) {
    return (ew_probe_claims){.cache_count = claims->cache_bytes > 0,
                             .caches = {{.level = claims->cache_level,
                                         .line_bytes = claims->line_bytes,
                                         .bytes = (uint64_t)claims->cache_bytes}},
                             .hertz = claims->hertz,
                             .rates = {.memory_bytes_per_second = claims->memory_rate,
                                       .double_fma_per_second = claims->fma_rate}};
}

ew_status ew_probe_device(const ew_probe_options *options, const ew_device_info *info,
                          ew_probe *probe, ew_error *error) {
    snprintf(probe->name, sizeof probe->name, "%s", info->name);
    probe->claims = claims_of(&info->claims);
    ew_probe_session session = {.info = info, .error = error};
    EW_TRY(ew_probe_array_bytes(options, probe, info->memory, &session.bytes, error));
    ew_session_open(&session);
    ew_status status = measure(&session, probe, error);
    ew_session_close(&session);
    return status;
}
