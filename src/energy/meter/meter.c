#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/thread.h"
#include "energy/meter/state.h"

enum { TRACE_POINTS = 256 };
/* Seconds between samples. */
static const double SHORTEST = 0.01, USUAL = 0.1, LONGEST = 1, LONGEST_ASKED = 10;
/* Of one core. NVML can take milliseconds for each GPU. */
static const double SAMPLING_SHARE = 0.002;
/* A step of the trace spans this many of the slowest counter's ticks. */
static const double TICKS_A_STEP = 4;

ew_status ew_meter_new(const ew_meter_options *options, ew_meter **meter, ew_error *error) {
    *meter = NULL;
    ew_meter_options chosen = options ? *options : (ew_meter_options){0};
    if (chosen.interval != 0 && !(chosen.interval >= 0.001 && chosen.interval <= LONGEST_ASKED))
        return EW_FAIL(error, EW_BAD_INPUT, "the interval must be from 0.001 to %g seconds",
                       LONGEST_ASKED);
    ew_meter *made = calloc(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->options = chosen;
    made->owner = getpid();
    made->allotted_threads = ew_allowed_threads();
    made->innermost = -1;
    for (size_t i = 0; i < EW_MOST_SENSORS; i++)
        made->idle_watts[i] = NAN;
    ew_condition_init(&made->stopping);
    pthread_mutex_init(&made->lock, NULL);
    ew_status status = ew_sensors_open(&made->sensors, !chosen.no_drivers, error);
    if (status == EW_OK)
        *meter = made;
    else
        ew_meter_free(made);
    return status;
}

void ew_meter_free(ew_meter *meter) {
    if (!meter)
        return;
    bool in_fork = meter->owner != getpid();
    /* The fork may have caught another thread growing these, so the child leaves them. */
    if (!in_fork) {
        ew_meter_stop(meter, NULL);
        pthread_cond_destroy(&meter->stopping);
        pthread_mutex_destroy(&meter->lock);
        ew_regions_forget(meter);
        free(meter->regions);
        ew_timeline_free(&meter->trace);
    }
    ew_sensors_close(&meter->sensors, in_fork);
    free(meter);
}

void ew_meter_allot(ew_meter *meter, int threads) {
    meter->allotted_threads = threads;
}

size_t ew_meter_sensor_count(const ew_meter *meter) {
    return meter->sensors.count;
}

ew_sensor_report ew_meter_sensor(const ew_meter *meter, size_t sensor) {
    return meter->sensors.list[sensor].report;
}

size_t ew_meter_gap_count(const ew_meter *meter) {
    return meter->sensors.gap_count;
}

ew_sensor_gap ew_meter_gap(const ew_meter *meter, size_t gap) {
    return meter->sensors.gaps[gap];
}

static void extend_trace(ew_meter *meter, bool last) {
    size_t count = meter->sensors.count;
    double row[2 + 2 * EW_MOST_SENSORS] = {meter->latest.seconds, meter->latest.cpu_seconds};
    for (size_t i = 0; i < count; i++) {
        row[2 + i] = meter->latest.joules[i];
        row[2 + count + i] = meter->latest.faults[i];
    }
    ew_timeline_offer(&meter->trace, row, last);
}

static ew_mark trace_mark(const ew_meter *meter, size_t step) {
    size_t count = meter->sensors.count;
    const double *row = ew_timeline_row(&meter->trace, step);
    ew_mark mark = {.seconds = row[0], .cpu_seconds = row[1]};
    for (size_t i = 0; i < count; i++) {
        mark.joules[i] = row[2 + i];
        mark.faults[i] = (uint32_t)row[2 + count + i];
    }
    return mark;
}

size_t ew_meter_trace_count(const ew_meter *meter) {
    return meter->owner == getpid() ? meter->trace.count : 0;
}

double ew_meter_trace_step(const ew_meter *meter, size_t step, ew_energy *energy) {
    ew_mark from = step ? trace_mark(meter, step - 1) : (ew_mark){0}, to = trace_mark(meter, step);
    ew_meter_between(meter, &from, &to, energy);
    return to.seconds;
}

double ew_meter_tick_seconds(const ew_meter *meter) {
    double seconds = 0;
    for (size_t i = 0; i < meter->sensors.count; i++)
        if (meter->sensors.list[i].report.counted)
            seconds = fmax(seconds, meter->sensors.list[i].report.tick_seconds);
    return seconds;
}

/* Short runs get a trace too, and no wrap is missed whatever was asked for. */
static double next_interval(const ew_meter *meter, double cost) {
    double seconds = meter->options.interval;
    if (seconds == 0) {
        seconds = fmin(
            fmax(meter->latest.seconds / 16, fmax(SHORTEST, ew_meter_tick_seconds(meter))), USUAL);
        seconds = fmin(fmax(seconds, cost / SAMPLING_SHARE), LONGEST);
    }
    for (size_t i = 0; i < meter->sensors.count; i++)
        seconds = fmin(seconds, fmax(SHORTEST, ew_sensor_safe_seconds(&meter->sensors.list[i])));
    return seconds;
}

static double thread_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static void *sample(void *argument) {
    ew_meter *meter = argument;
    pthread_setname_np(pthread_self(), "meter");
    double cost = 0, used = thread_seconds();
    pthread_mutex_lock(&meter->lock);
    while (meter->running) {
        struct timespec due = ew_clock_instant(ew_clock_seconds() + next_interval(meter, cost));
        if (pthread_cond_timedwait(&meter->stopping, &meter->lock, &due) == 0 || !meter->running)
            continue;
        /* Between marks, only the estimate needs the children's time. */
        ew_meter_update(meter, !(meter->sensors.claimed & EW_PART_CPU));
        extend_trace(meter, false);
        pthread_mutex_unlock(&meter->lock);
        if (meter->options.on_sample)
            meter->options.on_sample(meter->options.user);
        double before = used;
        used = thread_seconds();
        cost = used - before;
        pthread_mutex_lock(&meter->lock);
    }
    pthread_mutex_unlock(&meter->lock);
    return NULL;
}

static ew_status start(ew_meter *meter, ew_error *error) {
    if (meter->running)
        return EW_FAIL(error, EW_BAD_INPUT, "the meter is running already; stop it first");
    const ew_meter_options *options = &meter->options;
    ew_regions_forget(meter);
    ew_timeline_free(&meter->trace);
    meter->trace = (ew_timeline){
        .width = 2 + 2 * meter->sensors.count,
        .most_rows = options->trace_points ? ew_max(2, options->trace_points) : TRACE_POINTS,
        .spacing = options->interval > 0 ? 0 : TICKS_A_STEP * ew_meter_tick_seconds(meter)};
    meter->latest = (ew_mark){0};
    meter->running = ew_thread_start(&meter->sampler, sample, meter) == 0;
    if (!meter->running)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "cannot start the meter's thread; raise the limit on processes");
    meter->cpu_at_start = ew_family_cpu_seconds(true);
    meter->started = ew_clock_seconds();
    for (size_t i = 0; i < meter->sensors.count; i++)
        ew_sensor_start(&meter->sensors.list[i], meter->started);
    return EW_OK;
}

ew_status ew_meter_start(ew_meter *meter, ew_error *error) {
    EW_TRY(ew_meter_lock(meter, error));
    ew_status status = start(meter, error);
    pthread_mutex_unlock(&meter->lock);
    return status;
}

void ew_meter_stop(ew_meter *meter, ew_energy *energy) {
    if (ew_meter_lock(meter, NULL) == EW_OK) {
        bool was_running = meter->running;
        if (was_running) {
            ew_meter_update(meter, true);
            extend_trace(meter, true);
            ew_regions_end_all(meter);
        }
        meter->running = false;
        pthread_cond_signal(&meter->stopping);
        pthread_mutex_unlock(&meter->lock);
        if (was_running)
            pthread_join(meter->sampler, NULL);
    }
    if (energy) {
        ew_mark end;
        ew_meter_mark(meter, &end);
        ew_meter_between(meter, &(ew_mark){0}, &end, energy);
    }
}

ew_status ew_meter_measure_idle(ew_meter *meter, double seconds, ew_error *error) {
    if (!(seconds > 0 && seconds <= 3600))
        return EW_FAIL(error, EW_BAD_INPUT, "measure the idle power for up to an hour");
    EW_TRY(ew_meter_start(meter, error));
    struct timespec due = ew_clock_instant(ew_clock_seconds() + seconds);
    int interrupted = clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    ew_energy idle;
    ew_meter_stop(meter, &idle);
    if (interrupted)
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted while measuring the idle power");
    for (size_t i = 0; i < meter->sensors.count; i++) {
        bool asleep = meter->sensors.list[i].report.sampled && meter->latest.joules[i] == 0;
        meter->idle_watts[i] = asleep ? 0 : idle.sensors[i].joules / idle.seconds;
    }
    return EW_OK;
}

double ew_meter_idle_watts(const ew_meter *meter, size_t sensor) {
    return meter->idle_watts[sensor];
}
