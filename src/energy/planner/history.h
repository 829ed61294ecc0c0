/* The windows seen so far, kept in the units of the present: when the work gets heavier or lighter,
 * the past is scaled to match. */
#ifndef EW_ENERGY_PLANNER_HISTORY_H
#define EW_ENERGY_PLANNER_HISTORY_H

#include "energy/planner/points.h"

enum { EW_MOST_WINDOWS = 160 };
#define EW_LEAST_WEIGHT 0.1

/* One window, or the mean of several with the same configuration. */
typedef struct ew_window {
    ew_configuration configuration;
    double weight;
    bool stale;    /* it is from before a change, or from another run, and may no longer hold */
    bool recalled; /* from another run */
    /* Of a trial since the last steady window, how many steps ago it was; else 0. */
    uint32_t age;
    ew_figures whole; /* the seconds of one evaluation, and all counted watts */
    double serial;    /* of those seconds */
    ew_work_seen workers[EW_MOST_PLANNED]; /* but the rate is that while busy */
} ew_window;

typedef struct ew_window_history {
    size_t workers, count;
    ew_window windows[EW_MOST_WINDOWS];
} ew_window_history;

void ew_window_from(const ew_worker_points *points, size_t workers,
                    const ew_configuration *configuration, const ew_work_seen *seen,
                    ew_window *window);
void ew_window_blend(ew_window *mean, const ew_window *other, size_t workers);

/* The greatest logarithm of a ratio between the two: in time, in power, or in the rate of a worker
 * that matters. */
double ew_window_distance(const ew_window *a, const ew_window *b, size_t workers);

/* The mean of a configuration's windows. Its weight is 0 if there is none. */
void ew_window_history_mean(const ew_window_history *history, const ew_configuration *configuration,
                            bool with_stale, ew_window *mean);
void ew_window_history_add_trial(ew_window_history *history, const ew_window *window);
/* Merges it into an earlier one of its configuration, so that a long run needs no more room. */
void ew_window_history_add_steady(ew_window_history *history, const ew_window *window);

/* Scales the past by the change between two views of one configuration. Trials since the last
 * steady window are taken to have had part of the change already. */
void ew_window_history_rescale(ew_window_history *history, const ew_window *before,
                               const ew_window *after);
/* Makes all but one configuration's windows stale, and multiplies their weights. */
void ew_window_history_discount(ew_window_history *history, const ew_configuration *spared,
                                double factor);
/* All of them, or only those of other runs. Returns whether there were any. */
bool ew_window_history_drop_stale(ew_window_history *history, bool only_recalled);

#endif
