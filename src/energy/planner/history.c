#include "energy/planner/history.h"

#include <math.h>

/* A steady configuration's mean then stands still, so that a slow drift shows against it. */
static const double MOST_WEIGHT = 16;
/* Fits take logarithms, so nothing draws quite no power. */
static const double LEAST_WATTS = 1e-6;
/* A worker with a smaller share of the evaluations is too noisy to show a change. */
static const double SHARE_THAT_MATTERS = 0.2;

void ew_window_from(const ew_worker_points *points, size_t workers,
                    const ew_configuration *configuration, const ew_work_seen *seen,
                    ew_window *window) {
    *window = (ew_window){.configuration = *configuration, .weight = 1};
    double rate = 0, busy_rate = 0;
    for (size_t i = 0; i < workers; i++) {
        ew_work_seen *own = &window->workers[i];
        own->busy = fmin(1, seen[i].busy);
        own->rate = own->busy > 0 ? seen[i].rate / own->busy : 0;
        own->watts = fmax(LEAST_WATTS, points[i].counted ? seen[i].watts : 0);
        rate += seen[i].rate;
        busy_rate += own->rate;
        window->whole.watts += own->watts;
    }
    window->whole.seconds = 1 / rate;
    window->serial = busy_rate > 0 ? fmax(0, 1 / rate - 1 / busy_rate) : 0;
}

static void blend(double *mean, double value, double share) {
    *mean += share * (value - *mean);
}

void ew_window_blend(ew_window *mean, const ew_window *other, size_t workers) {
    double share = other->weight / (mean->weight += other->weight);
    blend(&mean->whole.seconds, other->whole.seconds, share);
    blend(&mean->whole.watts, other->whole.watts, share);
    blend(&mean->serial, other->serial, share);
    for (size_t i = 0; i < workers; i++) {
        ew_work_seen *own = &mean->workers[i];
        if (other->workers[i].rate > 0)
            blend(&own->rate, other->workers[i].rate, own->rate > 0 ? share : 1);
        blend(&own->busy, other->workers[i].busy, share);
        blend(&own->watts, other->workers[i].watts, share);
    }
}

static bool matters(const ew_window *window, size_t worker) {
    const ew_work_seen *own = &window->workers[worker];
    return own->rate * own->busy * window->whole.seconds > SHARE_THAT_MATTERS;
}

double ew_window_distance(const ew_window *a, const ew_window *b, size_t workers) {
    double most = fmax(fabs(log(a->whole.seconds / b->whole.seconds)),
                       fabs(log(a->whole.watts / b->whole.watts)));
    for (size_t i = 0; i < workers; i++)
        if (matters(a, i) && matters(b, i))
            most = fmax(most, fabs(log(a->workers[i].rate / b->workers[i].rate)));
    return most;
}

void ew_window_history_mean(const ew_window_history *history, const ew_configuration *configuration,
                            bool with_stale, ew_window *mean) {
    *mean = (ew_window){.configuration = *configuration};
    for (const ew_window *own = history->windows; own < history->windows + history->count; own++)
        if ((with_stale || !own->stale) &&
            ew_configuration_equal(&own->configuration, configuration, history->workers))
            ew_window_blend(mean, own, history->workers);
}

/* When there is no room, the window that says least goes. */
static ew_window *free_place(ew_window_history *history) {
    if (history->count < EW_MOST_WINDOWS)
        return &history->windows[history->count++];
    ew_window *weakest = &history->windows[EW_MOST_WINDOWS - 1];
    for (ew_window *own = weakest; own-- > history->windows;)
        if ((weakest->age && !own->age) || (!own->age && own->weight < weakest->weight))
            weakest = own;
    return weakest;
}

void ew_window_history_add_trial(ew_window_history *history, const ew_window *window) {
    for (ew_window *own = history->windows; own < history->windows + history->count; own++)
        own->age += own->age > 0;
    ew_window *place = free_place(history);
    *place = *window;
    place->age = 1;
}

void ew_window_history_add_steady(ew_window_history *history, const ew_window *window) {
    ew_window *same = NULL;
    for (ew_window *own = history->windows; own < history->windows + history->count; own++) {
        own->age = 0;
        if (!own->stale &&
            ew_configuration_equal(&own->configuration, &window->configuration, history->workers))
            same = own;
    }
    if (!same)
        *free_place(history) = *window;
    else if (same->weight < MOST_WEIGHT)
        ew_window_blend(same, window, history->workers);
}

static void rescale(ew_window *own, const ew_window *before, const ew_window *after, double part,
                    size_t workers) {
    double slower = pow(after->whole.seconds / before->whole.seconds, part);
    double old_rate = 0, new_rate = 0, parallel = own->whole.seconds - own->serial;
    own->whole.watts = 0;
    for (size_t i = 0; i < workers; i++) {
        const ew_work_seen *was = &before->workers[i], *is = &after->workers[i];
        ew_work_seen *worker = &own->workers[i];
        old_rate += worker->rate;
        /* One that was resting is taken to have changed like the whole. */
        worker->rate *=
            was->rate > 0 && is->rate > 0 ? pow(is->rate / was->rate, part) : 1 / slower;
        if (was->rate > 0 && worker->rate > 0)
            worker->watts *= pow(is->watts / was->watts, part);
        else if (was->rate == 0 && worker->rate == 0)
            worker->watts += part * (is->watts / was->watts - 1) * worker->watts;
        new_rate += worker->rate;
        own->whole.watts += worker->watts;
    }
    own->serial = fmax(0, own->serial + part * (after->serial - before->serial));
    own->whole.seconds = own->serial + parallel * (new_rate > 0 ? old_rate / new_rate : slower);
}

void ew_window_history_rescale(ew_window_history *history, const ew_window *before,
                               const ew_window *after) {
    uint32_t oldest = 0;
    for (size_t i = 0; i < history->count; i++)
        oldest = history->windows[i].age > oldest ? history->windows[i].age : oldest;
    for (ew_window *own = history->windows; own < history->windows + history->count; own++)
        rescale(own, before, after, own->age ? own->age / (oldest + 1.0) : 1, history->workers);
}

void ew_window_history_discount(ew_window_history *history, const ew_configuration *spared,
                                double factor) {
    for (ew_window *own = history->windows; own < history->windows + history->count; own++) {
        if (ew_configuration_equal(&own->configuration, spared, history->workers))
            continue;
        own->stale = true;
        own->weight = fmax(EW_LEAST_WEIGHT, own->weight * factor);
    }
}

bool ew_window_history_drop_stale(ew_window_history *history, bool only_recalled) {
    size_t before = history->count;
    history->count = 0;
    for (size_t i = 0; i < before; i++)
        if (!(only_recalled ? history->windows[i].recalled : history->windows[i].stale))
            history->windows[history->count++] = history->windows[i];
    return history->count < before;
}
