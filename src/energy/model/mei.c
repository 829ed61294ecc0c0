/* Mei's model of one task, and its point of least energy. */
#include <math.h>

#include "evowatt/plan.h"

static const double LEAST_CORE = 0.5, LEAST_VOLTAGE = 0.5;
static const double GOLDEN = 0.6180339887498949;
/* Leaves the core clock within 1e-7, and so a smooth minimum within 1e-14. */
enum { SECTIONS = 34, SCAN_STEPS = 24 };

typedef struct search {
    const ew_mei_task *task;
    ew_mei_interval interval;
    double budget;
} search;

double ew_mei_voltage(double core) {
    double above = fmax(0, core - LEAST_CORE);
    return LEAST_VOLTAGE + 2 * above * above;
}

static double stable_core(double voltage) {
    return LEAST_CORE + sqrt(fmax(0, voltage - LEAST_VOLTAGE) / 2);
}

static ew_mei_point point_at(const ew_mei_task *task, double voltage, double core, double mem) {
    return (ew_mei_point){voltage, core, mem,
                          task->d_s * (task->delta / core + (1 - task->delta) / mem) + task->t0_s,
                          task->p0_w + task->gamma_w * mem + task->c_w * voltage * voltage * core};
}

ew_mei_point ew_mei_at(const ew_mei_task *task, double voltage, double mem) {
    return point_at(task, voltage, stable_core(voltage), mem);
}

static double joules(ew_mei_point point) {
    return point.seconds * point.watts;
}

/* At one core clock, the best memory clock has a closed form. */
static ew_mei_point best_at(const search *own, double voltage, double core) {
    const ew_mei_task *task = own->task;
    double memory_seconds = task->d_s * (1 - task->delta);
    double other_seconds = task->t0_s + task->d_s * task->delta / core;
    double other_watts = task->p0_w + task->c_w * voltage * voltage * core;
    double mem = own->interval.least_mem;
    if (memory_seconds > 0) {
        double spare = own->budget - other_seconds;
        if (other_watts > 0)
            mem = fmax(mem, sqrt(other_watts * memory_seconds / (task->gamma_w * other_seconds)));
        mem = fmax(mem, spare > 0 ? memory_seconds / spare : INFINITY);
    }
    return point_at(task, voltage, core, fmin(mem, own->interval.most_mem));
}

static ew_mei_point best_on_curve(const search *own, double core) {
    return best_at(own, ew_mei_voltage(core), core);
}

/* A negative p0, as when a caller takes idle power off it, may make several valleys. */
static void narrow_to_deepest(const search *own, double *low, double *high) {
    double step = (*high - *low) / SCAN_STEPS, deepest = *low, least = INFINITY;
    for (int i = 0; i <= SCAN_STEPS; i++) {
        double energy = joules(best_on_curve(own, *low + i * step));
        if (energy < least)
            least = energy, deepest = *low + i * step;
    }
    *low = fmax(*low, deepest - step), *high = fmin(*high, deepest + step);
}

/* The energy is convex in the clocks' logarithms, so it has one valley. */
static double valley(const search *own, double low, double high) {
    if (own->task->p0_w < 0)
        narrow_to_deepest(own, &low, &high);
    double left = high - GOLDEN * (high - low), right = low + GOLDEN * (high - low);
    double at_left = joules(best_on_curve(own, left)), at_right = joules(best_on_curve(own, right));
    for (int section = 0; section < SECTIONS; section++) {
        if (at_left < at_right) {
            high = right, right = left, at_right = at_left;
            left = high - GOLDEN * (high - low);
            at_left = joules(best_on_curve(own, left));
        } else {
            low = left, left = right, at_left = at_right;
            right = low + GOLDEN * (high - low);
            at_right = joules(best_on_curve(own, right));
        }
    }
    return (low + high) / 2;
}

static ew_mei_point best_at_voltage(const search *own, double voltage) {
    voltage = fmin(fmax(voltage, own->interval.least_voltage), own->interval.most_voltage);
    return best_at(own, voltage, stable_core(voltage));
}

bool ew_mei_best(const ew_mei_task *task, ew_mei_interval interval, double budget,
                 ew_mei_point *best) {
    ew_mei_point fastest = *best = ew_mei_at(task, interval.most_voltage, interval.most_mem);
    if (!(fastest.seconds <= budget))
        return false;
    /* A hair inside the budget, so that rounding cannot carry a point over it. */
    const search own = {task, interval, budget * (1 - 1e-13)};
    double spare = own.budget - task->t0_s - task->d_s * (1 - task->delta) / interval.most_mem;
    double low = stable_core(interval.least_voltage), core_seconds = task->d_s * task->delta;
    if (core_seconds > 0)
        low = spare > 0 ? fmin(fmax(low, core_seconds / spare), fastest.core) : fastest.core;
    const double voltages[] = {interval.least_voltage, interval.most_voltage, ew_mei_voltage(low),
                               ew_mei_voltage(valley(&own, low, fastest.core))};
    for (size_t i = 0; i < sizeof voltages / sizeof *voltages; i++) {
        ew_mei_point point = best_at_voltage(&own, voltages[i]);
        if (point.seconds <= budget && joules(point) < joules(*best))
            *best = point;
    }
    return true;
}
