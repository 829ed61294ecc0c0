/* Tells noise from change in the windows of the plan in force. */
#ifndef EW_ENERGY_PLANNER_WATCH_H
#define EW_ENERGY_PLANNER_WATCH_H

#include "energy/planner/history.h"

typedef struct ew_plan_watch {
    double noise, noise_weight; /* the relative spread of one window's figures */
    ew_window last, recent;     /* the latter is a running mean */
    bool suspicious;            /* the last was far off */
} ew_plan_watch;

typedef enum ew_window_class {
    EW_STEADY,
    EW_SUSPECT, /* far off, but it may be an outlier: the next window will tell */
    EW_CHANGED  /* from the mean to `recent` */
} ew_window_class;

void ew_watch_start(ew_plan_watch *watch);

/* `mean` is that of the earlier windows with this configuration. */
ew_window_class ew_watch_classify(ew_plan_watch *watch, const ew_window *mean,
                                  const ew_window *window, size_t workers);

#endif
