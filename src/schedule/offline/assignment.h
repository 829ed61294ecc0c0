/* A timetable taken apart into shifts, and put together again. */
#ifndef EW_SCHEDULE_OFFLINE_ASSIGNMENT_H
#define EW_SCHEDULE_OFFLINE_ASSIGNMENT_H

#include "schedule/offline/shift.h"

typedef struct ew_assignment {
    const ew_cluster_problem *problem;
    const ew_timetable *first; /* what it was made from, which must outlive it */
    ew_shift *shifts;          /* some are empty, for tasks to move into */
    size_t count;
    uint32_t *shift_of; /* for each berth of `first` */
} ew_assignment;

/* Free the assignment even when this fails. */
ew_status ew_assignment_make(ew_assignment *assignment, const ew_cluster_problem *problem,
                             const ew_timetable *first, ew_error *error);
void ew_assignment_free(ew_assignment *assignment);

/* The shift of a task's first pair. */
static inline uint32_t *ew_assignment_shift_of(const ew_assignment *assignment, size_t task) {
    return &assignment
                ->shift_of[assignment->first->placements[task].berths - assignment->first->berths];
}

/* Gives the shifts as few servers as it can. Free the timetable even when this fails. */
ew_status ew_assignment_write(const ew_assignment *assignment, ew_timetable *timetable,
                              ew_error *error);

/* Times each shift anew, and keeps what is better. */
ew_status ew_assignment_retime(ew_assignment *assignment, ew_shift_timer *timer, ew_error *error);

typedef struct ew_assignment_search {
    uint64_t seed;
    double moves, work; /* it stops at whichever comes first */
    double tolerance;   /* joules that a move may lose at the start; this falls to 0 */
} ew_assignment_search;

/* Moves and swaps tasks at random, and ends on the best assignment that it met. */
ew_status ew_assignment_improve(ew_assignment *assignment, ew_shift_timer *timer,
                                const ew_assignment_search *search, ew_error *error);

#endif
