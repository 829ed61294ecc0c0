#include "runtime/policy.h"

#include <math.h>

/* A CPU chunk is long enough to hide its dispatch, and short enough to get back to breeding. */
static const double SHORTEST_CPU_CHUNK = 40e-6, LONGEST_CPU_CHUNK = 500e-6;
/* A device's chunk is short enough to notice a change of speed, unless its latency forbids. */
static const double LONGEST_DEVICE_CHUNK = 0.05, LATENCIES_WORTH_A_LAUNCH = 8;
/* A chunk grows by at most this factor beyond those that were timed. */
static const double MOST_GROWTH = 8;
static const double LEAST_PATIENCE_SECONDS = 0.01;
enum { MOST_ITEMS_A_LAUNCH = 8192 };

static double least(double a, double b) {
    return b < a ? b : a;
}

static double greatest(double a, double b) {
    return b > a ? b : a;
}

static bool is_left_out(const ew_worker_group *group, size_t index) {
    return group->workers[index].resting || (index == EW_CPU && group->spare_cpu);
}

static bool rests(const ew_worker_group *group, size_t index) {
    for (size_t i = 0; is_left_out(group, index) && i < group->count; i++)
        if (group->workers[i].able && !is_left_out(group, i))
            return true;
    return false;
}

static bool counts(const ew_worker_group *group, size_t index) {
    const ew_worker_state *worker = &group->workers[index];
    return worker->able && ew_throughput_is_known(&worker->throughput) && !rests(group, index);
}

/* Seconds until further items would start. A late device is taken to need as long again. */
static double delay(const ew_worker_group *group, size_t index, double now) {
    const ew_worker_state *worker = &group->workers[index];
    if (index == EW_CPU)
        return worker->chunks < worker->threads
                   ? 0
                   : 0.5 * (double)worker->items * worker->throughput.per_item / worker->threads;
    return worker->throughput.latency + (worker->chunks ? fabs(worker->due - now) : 0);
}

/* When the workers, but for `absent`, would end `items` if all ended together. */
static double common_end(const ew_worker_group *group, size_t absent, double items, double now) {
    size_t count = 0;
    double first_item = INFINITY;
    for (size_t i = 0; i < group->count; i++) {
        const ew_worker_state *worker = &group->workers[i];
        if (i == absent || !counts(group, i))
            continue;
        double start = delay(group, i, now);
        first_item = least(first_item, start + worker->throughput.per_item);
        group->lines[count++] = (ew_line){start, worker->throughput.per_item / worker->threads};
    }
    return count ? greatest(ew_lines_level(group->lines, count, items), first_item) : INFINITY;
}

double ew_fair_share(const ew_worker_group *group, size_t index, double ready, double now) {
    const ew_worker_state *worker = &group->workers[index];
    if (group->count == 1)
        return ready;
    double start = delay(group, index, now);
    if (start + worker->throughput.per_item > common_end(group, index, ready, now))
        return 0;
    double end = common_end(group, SIZE_MAX, ready, now);
    return greatest(1, (end - start) * worker->threads / worker->throughput.per_item + 0.5);
}

static ew_worker_group group_of(const ew_policy *policy, ew_line *lines) {
    return (ew_worker_group){policy->workers, policy->count, policy->spare_cpu, lines};
}

double ew_policy_seconds_without(const ew_policy *policy, size_t worker, uint64_t items,
                                 double now) {
    ew_line lines[EW_MOST_WORKERS];
    ew_worker_group group = group_of(policy, lines);
    return common_end(&group, worker, (double)items, now);
}

static double fixed_share(const ew_policy *policy, size_t index, double ready) {
    double all = ready;
    for (size_t i = 0; i < policy->count; i++)
        all += (double)policy->workers[i].taken;
    return ceil(policy->workers[index].share * all) - (double)policy->workers[index].taken;
}

static double cpu_chunk(const ew_worker_state *cpu, double share) {
    if (!ew_throughput_is_known(&cpu->throughput))
        return 1;
    double guided = share / (2 * cpu->threads) * cpu->throughput.per_item;
    return greatest(1, least(greatest(guided, SHORTEST_CPU_CHUNK), LONGEST_CPU_CHUNK) /
                           cpu->throughput.per_item);
}

/* Half of a large share is left for the other slot, so that transfers and breeding overlap. */
static double device_chunk(const ew_worker_state *device, double share, bool whole) {
    const ew_throughput_model *throughput = &device->throughput;
    if (!ew_throughput_is_known(throughput))
        return device->chunks == 0;
    double seconds = share * throughput->per_item,
           worth = LATENCIES_WORTH_A_LAUNCH * throughput->latency;
    if (device->chunks > 0 && seconds < throughput->latency)
        return 0;
    if (whole)
        return least(share, MOST_ITEMS_A_LAUNCH);
    seconds = least(device->chunks == 0 && seconds > 2 * worth ? seconds / 2 : seconds,
                    greatest(LONGEST_DEVICE_CHUNK, 4 * worth));
    return greatest(
        1, least(least(seconds / throughput->per_item + 0.5, MOST_GROWTH * throughput->most_items),
                 MOST_ITEMS_A_LAUNCH));
}

/* A trial is taken back as soon as it would hold anything up, so it may be larger than is fair. It
 * must be: one item shows a device's latency, and not its rate. */
static double trial_size(const ew_worker_state *device, double ready, double now) {
    double patience =
        greatest(LEAST_PATIENCE_SECONDS, EW_RETRY_PATIENCE * device->throughput.recent_seconds);
    if (device->chunks > 0 || now - device->due < patience)
        return 0;
    return greatest(1, least(least(ready / 8, MOST_GROWTH * device->throughput.most_items),
                             LONGEST_DEVICE_CHUNK / device->throughput.per_item));
}

static double reserved_for_others(const ew_policy *policy, size_t index) {
    double reserved = 0;
    for (size_t i = 0; i < policy->count; i++)
        reserved += i != index && policy->workers[i].able && policy->workers[i].owed &&
                    policy->workers[i].chunks == 0;
    return reserved;
}

uint64_t ew_policy_offer(const ew_policy *policy, size_t index, uint64_t ready, double now) {
    const ew_worker_state *worker = &policy->workers[index];
    if (!worker->able || ready == 0)
        return 0;
    if (worker->owed && worker->chunks == 0)
        return 1;
    ew_line lines[EW_MOST_WORKERS];
    ew_worker_group group = group_of(policy, lines);
    if (rests(&group, index))
        return 0;
    double most = (double)ready - reserved_for_others(policy, index), share;
    if (policy->fixed) {
        share = fixed_share(policy, index, (double)ready);
    } else {
        share = ew_throughput_is_known(&worker->throughput)
                    ? ew_fair_share(&group, index, (double)ready, now)
                    : 1;
        if (share < 1 && index != EW_CPU)
            return (uint64_t)greatest(0, least(most, trial_size(worker, most, now)));
    }
    most = least(most, share);
    if (most < 1)
        return 0;
    return (uint64_t)least(most, index == EW_CPU ? cpu_chunk(worker, most)
                                                 : device_chunk(worker, most, policy->long_items));
}
