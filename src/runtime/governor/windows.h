/* The stretches of time in which a governor measures one setting. */
#ifndef EW_RUNTIME_GOVERNOR_WINDOWS_H
#define EW_RUNTIME_GOVERNOR_WINDOWS_H

#include <math.h>

#define EW_SHORTEST_WINDOW 0.04
/* A change takes this share of a window to show. */
#define EW_SETTLING_SHARE 0.25
/* A plan that is only watched has windows this many times as long as a trial's. */
#define EW_WATCHING_FACTOR 3.0
/* After this many in a row without joules, the sensors count as failed. */
enum { EW_MOST_BLIND_WINDOWS = 3 };

/* `shortest` is what the sensors need. A long run can afford more. */
static inline double ew_window_seconds(double shortest, double run_seconds) {
    const double longest = 2, windows_a_run = 2000;
    return fmax(fmax(EW_SHORTEST_WINDOW, shortest), fmin(run_seconds / windows_a_run, longest));
}

#endif
