#ifndef EW_BASE_CLOCK_H
#define EW_BASE_CLOCK_H

#include <time.h>

/* Seconds from an arbitrary start; never goes back. */
static inline double ew_clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A finite time on that clock, as a deadline. */
static inline struct timespec ew_clock_instant(double seconds) {
    return (struct timespec){(time_t)seconds, (long)(1e9 * (seconds - (double)(time_t)seconds))};
}

#endif
