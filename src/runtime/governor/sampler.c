#include "runtime/governor/sampler.h"

#include <math.h>

#include "base/clock.h"
#include "base/limits.h"

/* Counters that tick faster than this need no waiting for. */
static const double FAST_TICK_SECONDS = 0.005;
/* A CPU thread's work shows only as each item ends, so a window must hold this many. */
enum { ITEMS_A_THREAD = 12 };

void ew_sampler_count(const ew_worker_set *worker_set, double working_seconds,
                      ew_sampler_reading *reading) {
    ew_dispatcher *dispatcher = worker_set->dispatcher;
    pthread_mutex_lock(&dispatcher->lock);
    double now = ew_clock_seconds();
    const ew_worker_state *workers = dispatcher->schedule.policy.workers;
    reading->members[EW_MASTER] =
        (ew_sampler_counts){ew_pool_report(worker_set->pool).evaluations, working_seconds, now};
    reading->cpu_item_seconds = workers[EW_CPU].resting ? 0 : workers[EW_CPU].throughput.per_item;
    for (size_t i = EW_MASTER + 1; i < worker_set->count; i++) {
        size_t worker = worker_set->members[i].worker;
        const ew_worker_state *device = &workers[worker];
        reading->members[i] =
            (ew_sampler_counts){dispatcher->worker_slots[worker].evaluations, device->busy_seconds,
                                device->chunks ? device->busy_since : now};
    }
    pthread_mutex_unlock(&dispatcher->lock);
}

void ew_sampler_read(const ew_worker_set *worker_set, ew_sampler_reading *reading) {
    ew_meter *meter = worker_set->planning.meter;
    ew_meter_mark(meter, &reading->mark);
    reading->awaited = 0;
    for (size_t i = 0; i < ew_meter_sensor_count(meter); i++) {
        ew_sensor_report sensor = ew_meter_sensor(meter, i);
        reading->joules[i] = reading->mark.joules[i];
        reading->stamps[i] = reading->mark.seconds;
        if (!worker_set->blind && !sensor.sampled && sensor.tick_seconds > FAST_TICK_SECONDS)
            reading->awaited |= (uint64_t)1 << i;
    }
}

void ew_sampler_poll(const ew_worker_set *worker_set, ew_sampler_reading *reading) {
    ew_mark mark;
    ew_meter_mark(worker_set->planning.meter, &mark);
    for (size_t i = 0; i < EW_MOST_SENSORS; i++) {
        if (!(reading->awaited >> i & 1) || mark.joules[i] == reading->joules[i])
            continue;
        reading->joules[i] = mark.joules[i];
        reading->stamps[i] = mark.seconds;
        reading->awaited &= ~((uint64_t)1 << i);
    }
}

bool ew_sampler_is_enough(const ew_worker_set *worker_set, const ew_sampler_reading *from,
                          const ew_sampler_reading *to, int threads) {
    uint64_t evaluations = 0;
    for (size_t i = 0; i < worker_set->count; i++) {
        if (to->members[i].stamp <= from->members[i].stamp)
            return false;
        evaluations += to->members[i].evaluations - from->members[i].evaluations;
    }
    return evaluations >= (uint64_t)threads * ITEMS_A_THREAD &&
           to->members[EW_MASTER].stamp - from->members[EW_MASTER].stamp >=
               ITEMS_A_THREAD * to->cpu_item_seconds;
}

bool ew_sampler_rates(const ew_worker_set *worker_set, const ew_sampler_reading *from,
                      const ew_sampler_reading *to, ew_work_seen *seen) {
    bool any = false;
    for (size_t i = 0; i < worker_set->count; i++) {
        const ew_sampler_counts *before = &from->members[i], *after = &to->members[i];
        double seconds = after->stamp - before->stamp;
        seen[i] = (ew_work_seen){0};
        if (seconds > 0 && after->busy_seconds > before->busy_seconds) {
            seen[i].rate = (double)(after->evaluations - before->evaluations) / seconds;
            seen[i].busy = (after->busy_seconds - before->busy_seconds) / seconds;
        }
        any |= seen[i].rate > 0;
    }
    return any;
}

/* NaN if the sensor gave no figure. */
static double sensor_watts(const ew_energy *energy, const ew_sampler_reading *from,
                           const ew_sampler_reading *to, size_t sensor) {
    double watts =
        (to->joules[sensor] - from->joules[sensor]) / (to->stamps[sensor] - from->stamps[sensor]);
    return energy->sensors[sensor].state == EW_READING_MEASURED && watts > 0 ? watts : NAN;
}

bool ew_sampler_watts(const ew_worker_set *worker_set, const ew_sampler_reading *from,
                      const ew_sampler_reading *to, ew_work_seen *seen) {
    const ew_meter *meter = worker_set->planning.meter;
    ew_energy energy;
    ew_meter_between(meter, &from->mark, &to->mark, &energy);
    double total = 0, devices = 0;
    for (size_t i = EW_MASTER + 1; i < worker_set->count; i++) {
        const ew_governed_worker *member = &worker_set->members[i];
        seen[i].watts = member->sensor == EW_NO_INDEX
                            ? member->guessed_watts * seen[i].busy
                            : sensor_watts(&energy, from, to, (size_t)member->sensor);
        devices += member->sensor == EW_NO_INDEX ? 0 : seen[i].watts;
    }
    /* A side counter that stands still, as some of the memory's do, is left out. */
    for (size_t i = 0; worker_set->cpu_measured && i < ew_meter_sensor_count(meter); i++) {
        ew_sensor_report sensor = ew_meter_sensor(meter, i);
        if (sensor.counted &&
            (sensor.parts & EW_PART_CPU || energy.sensors[i].state != EW_READING_BELOW_RESOLUTION))
            total += sensor_watts(&energy, from, to, i);
    }
    seen[EW_MASTER].watts =
        worker_set->cpu_measured
            ? total - devices
            : ew_estimate_energy(ew_allowed_threads(), energy.seconds, energy.cpu_seconds).joules /
                  energy.seconds;
    return isfinite(seen[EW_MASTER].watts + devices);
}
