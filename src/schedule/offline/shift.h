/* A shift is one stretch in which a server is on. Offline search moves tasks between shifts. */
#ifndef EW_SCHEDULE_OFFLINE_SHIFT_H
#define EW_SCHEDULE_OFFLINE_SHIFT_H

#include "schedule/model/clocking.h"

/* Timing takes the square of a pair's tasks, so a shift with more on one pair stays as it is. */
enum { EW_LONGEST_QUEUE = 24 };

typedef struct ew_shift_entry {
    uint32_t task, pair;
    double start;
    double seconds; /* on the task's curve; 0 while it keeps its first placement */
} ew_shift_entry;

typedef struct ew_shift {
    ew_shift_entry *entries; /* by pair, then in order of running */
    uint32_t count;
    uint32_t kind;
    bool fixed;              /* it holds a task of several pairs, or too long a queue */
    double earliest, latest; /* what keeps it clear of the other shifts of a limited kind */
    double begin, end;
    double joules; /* huge if a task is late */
} ew_shift;

typedef struct ew_shift_timer {
    const ew_cluster_problem *problem;
    const ew_energy_curve *curves;
    int sections;  /* each narrows a time down to 0.62 of its range */
    bool thorough; /* tries every begin with every end, not one after the other */
    double work;   /* counts steps, so that a search can stop at the same point everywhere */
} ew_shift_timer;

/* The energy of being on from begin to end with every pair idle, and of waking and sleeping. */
double ew_shift_overhead(const ew_cluster *cluster, const ew_shift *shift, double seconds);

/* Finds the starts and durations of least energy for this order of tasks. False if a task must be
 * late; the entries' times are then undefined. */
bool ew_shift_time(ew_shift_timer *timer, ew_shift *shift);

#endif
