/* Our policy: a task takes the place and duration that add least to the expected energy.
 *
 * A server's pairs idle from their last task to the server's. Later arrivals will fill most of such
 * a hole, so only a share of its energy is expected to be spent: more of a hole that is too short
 * for a task or about to open, and nearly all under a light load. */
#ifndef EW_SCHEDULE_ONLINE_MARGIN_H
#define EW_SCHEDULE_ONLINE_MARGIN_H

#include "schedule/online/scheduler.h"

/* A search looks at no more than these, so that its time does not grow with the cluster. */
enum { EW_PAIRS_SEARCHED = 1024, EW_SERVERS_SEARCHED = 256 };

/* One task's view of one fleet. Prices are in watts, for one pair. */
typedef struct ew_outlook {
    ew_fleet *fleet;
    const ew_cluster_task *task;
    const ew_energy_curve *curve;
    double now, woken, latest; /* the starts at once, on a woken server, and at the fastest */
    double pace, joules_scale; /* turn the curve's seconds and joules into the fleet's */
    double hole_price;
    double short_price, short_seconds; /* on top, for the first seconds of a hole */
    double near_price, near_end;       /* on top, for a hole's seconds before this time */
    double run_price;                  /* of each second that the task holds a pair */
    double wait_price;                 /* of each second until it starts */
    double server_joules;              /* of one more time that a server wakes and sleeps */
} ew_outlook;

typedef struct ew_offer {
    double joules;
    ew_fleet *fleet;
    double start;
    double seconds; /* on the curve */
    uint32_t pair;  /* of a task of one pair; EW_NO_ITEM to wake a server */
} ew_offer;

/* The curve's point of least energy at a further price. */
static inline ew_curve_point ew_outlook_best(const ew_outlook *outlook, double price) {
    return ew_energy_curve_best(outlook->curve,
                                (price + outlook->run_price) / outlook->fleet->kind.power);
}

/* Shortens a point so that it ends in time. */
static inline ew_curve_point ew_outlook_fit(const ew_outlook *outlook, ew_curve_point point,
                                            double start) {
    double budget = (outlook->task->deadline_s - start) * outlook->fleet->kind.speed;
    return point.seconds <= budget ? point : ew_energy_curve_at(outlook->curve, budget);
}

/* The cost of one pair's hole. */
static inline double ew_outlook_hole(const ew_outlook *outlook, double from, double to) {
    return outlook->hole_price * (to - from) +
           outlook->short_price * ew_lesser(to - from, outlook->short_seconds) +
           outlook->near_price *
               (ew_lesser(to, outlook->near_end) - ew_lesser(from, outlook->near_end));
}

/* The cost of the task itself on one pair. */
static inline double ew_outlook_run(const ew_outlook *outlook, ew_curve_point point, double start) {
    return point.joules * outlook->joules_scale +
           outlook->run_price * point.seconds * outlook->pace +
           outlook->wait_price * (start - outlook->now);
}

/* Improves on `best` for a task of several pairs, and then also fills the booking's pairs. */
void ew_offer_several(const ew_outlook *outlook, ew_offer *best, ew_booking *booking);

#endif
