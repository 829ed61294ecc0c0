/* The cluster's power over time. */
#include <math.h>

#include "cli/schedule/job.h"

enum { STEPS = 240 };

/* Adds the mean power of an interval to the steps that it touches. */
static void spread(double *watts, double step, double from, double to, double power) {
    for (int i = (int)(from / step); i < STEPS && i * step < to; i++)
        watts[i] += power * fmax(0, fmin(to, (i + 1) * step) - fmax(from, i * step)) / step;
}

static json_t *steps_json(const double *watts) {
    json_t *list = json_array();
    for (int i = 0; i < STEPS; i++)
        json_push(&list, json_real(fmax(0, watts[i])));
    return list;
}

json_t *power_json(const schedule_job *job) {
    double running[STEPS] = {0}, idle[STEPS] = {0}, waking[STEPS] = {0}, first = INFINITY, last = 0;
    const ew_awake_period *periods = job->audit.periods, *end = periods + job->audit.period_count;
    for (const ew_awake_period *period = periods; period < end; period++) {
        first = fmin(first, period->on_s);
        last = fmax(last, period->off_s);
    }
    double step = fmax(last - first, 1e-9) / STEPS;
    for (const ew_awake_period *period = periods; period < end; period++) {
        const ew_server_kind *kind =
            &job->cluster.kinds[job->timetable.server_kinds[period->server]];
        spread(idle, step, period->on_s - first, period->off_s - first,
               kind->pairs * kind->idle_watts);
        waking[(int)fmin((period->on_s - first) / step, STEPS - 1)] += kind->wake_joules / step;
    }
    for (size_t i = 0; i < job->list.count; i++) {
        const ew_placement *at = &job->timetable.placements[i];
        double pairs = job->list.tasks[i].pairs, from = at->start_s - first, to = at->end_s - first;
        spread(running, step, from, to, pairs * at->watts);
        spread(idle, step, from, to,
               -pairs *
                   job->cluster.kinds[job->timetable.server_kinds[at->berths->server]].idle_watts);
    }
    return json_pack("{sf sf so so so}", "start_s", first, "step_s", step, "running_watts",
                     steps_json(running), "idle_watts", steps_json(idle), "waking_watts",
                     steps_json(waking));
}
