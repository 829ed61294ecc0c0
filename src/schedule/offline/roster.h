/* A timetable taken apart into shifts, and put together again. */
#ifndef EW_SCHEDULE_OFFLINE_ROSTER_H
#define EW_SCHEDULE_OFFLINE_ROSTER_H

#include "schedule/offline/shift.h"

typedef struct ew_roster {
    const ew_cluster_problem *problem;
    const ew_timetable *first; /* what it was made from, which must outlive it */
    ew_shift *shifts;          /* some are empty, for tasks to move into */
    size_t count;
    uint32_t *shift_of; /* for each berth of `first` */
} ew_roster;

/* Free the roster even when this fails. */
ew_status ew_roster_make(ew_roster *roster, const ew_cluster_problem *problem,
                         const ew_timetable *first, ew_error *error);
void ew_roster_free(ew_roster *roster);

/* The shift of a task's first pair. */
static inline uint32_t *ew_roster_shift_of(const ew_roster *roster, size_t task) {
    return &roster->shift_of[roster->first->placements[task].berths - roster->first->berths];
}

/* Gives the shifts as few servers as it can. Free the timetable even when this fails. */
ew_status ew_roster_write(const ew_roster *roster, ew_timetable *timetable, ew_error *error);

/* Times each shift anew, and keeps what is better. */
ew_status ew_roster_retime(ew_roster *roster, ew_shift_timer *timer, ew_error *error);

typedef struct ew_roster_search {
    uint64_t seed;
    double moves, work; /* it stops at whichever comes first */
    double tolerance;   /* joules that a move may lose at the start; this falls to 0 */
} ew_roster_search;

/* Moves and swaps tasks at random, and ends on the best roster that it met. */
ew_status ew_roster_improve(ew_roster *roster, ew_shift_timer *timer,
                            const ew_roster_search *search, ew_error *error);

#endif
