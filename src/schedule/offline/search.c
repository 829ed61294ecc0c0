/* Offline, several rules each make a timetable. Each is retimed, the best is improved by local
 * search, and the checker's sum decides which is kept. */
#include "schedule/offline/search.h"

#include <math.h>
#include <stdlib.h>

#include "schedule/offline/assignment.h"
#include "schedule/online/sweep.h"

/* Up to SMALL tasks the search is close to exhaustive. Past LARGE, only one rule is refined. */
enum { SMALL = 40, LARGE = 20000, SMALL_ROUNDS = 6 };
/* A quarter of a second or so. */
static const double WORK = 1.5e7;

typedef struct searcher {
    const ew_cluster_problem *problem;
    ew_timetable_options options;
    ew_energy_curve *curves;
    ew_timetable *best;
    double joules, late_s;
} searcher;

/* Keeps the timetable if it is the best so far, and leaves the other one in its place. */
static ew_status offer(searcher *own, ew_timetable *timetable, bool *kept, ew_error *error) {
    ew_audit audit;
    ew_status status = ew_sweep_judge(own->problem, timetable, &audit, kept, error);
    *kept &= status == EW_OK && (audit.late_s < own->late_s ||
                                 (audit.late_s == own->late_s && audit.joules < own->joules));
    if (*kept) {
        ew_timetable other = *own->best;
        *own->best = *timetable;
        *timetable = other;
        own->joules = audit.joules;
        own->late_s = audit.late_s;
    }
    return status;
}

static ew_status rework(searcher *own, ew_assignment *assignment,
                        const ew_assignment_search *search, ew_error *error) {
    bool small = own->problem->count <= SMALL;
    ew_shift_timer timer = {own->problem, own->curves, .sections = small ? 10 : 6};
    if (search) {
        timer.thorough = own->problem->count <= SMALL / 4;
        EW_TRY(ew_assignment_improve(assignment, &timer, search, error));
    }
    timer.thorough = small;
    timer.sections = small ? 24 : own->problem->count <= LARGE ? 12 : 6;
    return ew_assignment_retime(assignment, &timer, error);
}

/* Offers a timetable that is made from `first`. `search` may be NULL. */
static ew_status refine(searcher *own, const ew_timetable *first,
                        const ew_assignment_search *search, ew_error *error) {
    ew_assignment assignment;
    ew_timetable refined = {0};
    bool kept;
    ew_status status = ew_assignment_make(&assignment, own->problem, first, error);
    if (status == EW_OK)
        status = rework(own, &assignment, search, error);
    if (status == EW_OK)
        status = ew_assignment_write(&assignment, &refined, error);
    ew_assignment_free(&assignment);
    if (status == EW_OK)
        status = offer(own, &refined, &kept, error);
    ew_timetable_free(&refined);
    return status;
}

static ew_status try_rule(searcher *own, ew_cluster_policy policy, double theta, bool loose_pairs,
                          double time_price, ew_error *error) {
    const ew_sweep sweep = {
        {.policy = policy, .theta = theta}, time_price, loose_pairs, own->curves};
    ew_timetable timetable;
    bool kept;
    ew_status status = ew_sweep_run(own->problem, &sweep, &timetable, error);
    if (status == EW_OK && (own->problem->count <= LARGE || own->late_s > 0))
        status = refine(own, &timetable, NULL, error);
    if (status == EW_OK)
        status = offer(own, &timetable, &kept, error);
    ew_timetable_free(&timetable);
    return status;
}

static ew_status try_rules(searcher *own, double time_price, ew_error *error) {
    bool together = ew_tasks_arrive_together(own->problem);
    EW_TRY(try_rule(own, EW_CLUSTER_MARGINAL, 1, together, time_price, error));
    EW_TRY(try_rule(own, EW_CLUSTER_EDL, 1, together, time_price, error));
    /* Only whole servers are sure to keep a cap. */
    if (together && own->problem->cluster->power_cap_w > 0) {
        EW_TRY(try_rule(own, EW_CLUSTER_EDL, 1, false, time_price, error));
        EW_TRY(try_rule(own, EW_CLUSTER_EDF_BEST_FIT, 1, false, time_price, error));
    }
    if (own->problem->count > LARGE && own->late_s == 0)
        return EW_OK;
    EW_TRY(try_rule(own, EW_CLUSTER_EDF_BEST_FIT, 1, together, time_price, error));
    EW_TRY(try_rule(own, EW_CLUSTER_MARGINAL, 1, !together, time_price, error));
    return own->late_s == 0 ? EW_OK
                            : try_rule(own, EW_CLUSTER_EDF_WORST_FIT, 1, true, time_price, error);
}

static double mean_watts(const searcher *own) {
    double watts = 0;
    for (size_t i = 0; i < own->problem->count; i++)
        watts += own->curves[i].joules[0] / own->curves[i].seconds[0];
    return watts / (double)own->problem->count;
}

static ew_status run_search(searcher *own, ew_error *error) {
    /* Where a small cluster makes tasks late, all run ever faster; retiming then slows down those
     * that can afford it. */
    static const double time_prices[] = {0, 0.1, 0.4, 1.5, 1e3};
    size_t count = own->problem->count, tries = sizeof time_prices / sizeof *time_prices;
    for (size_t i = 0; i < tries && own->late_s > 0; i++) {
        EW_TRY(try_rules(own, time_prices[i] * mean_watts(own), error));
        if (!ew_cluster_is_limited(own->problem->cluster))
            break;
    }
    /* In tasks' energies. A task that leaves a server often loses much before another follows. */
    static const double tolerances[SMALL_ROUNDS] = {2, 1, 1, 0.5, 0.2, 0};
    double effort = own->options.effort;
    int rounds = count <= SMALL ? SMALL_ROUNDS : 1;
    for (int round = 0; round < rounds && effort > 0 && count > 1; round++) {
        const ew_assignment_search search = {
            .seed = (uint64_t)round,
            .moves = effort * ew_lesser(100.0 * (double)count * (double)count, 2e6),
            .work = effort * WORK / rounds,
            .tolerance = tolerances[SMALL_ROUNDS - rounds + round] * own->joules / (double)count};
        EW_TRY(refine(own, own->best, &search, error));
    }
    return EW_OK;
}

ew_status ew_search_timetable(const ew_cluster_problem *problem,
                              const ew_timetable_options *options, ew_timetable *timetable,
                              ew_error *error) {
    *timetable = (ew_timetable){0};
    if (problem->count == 0)
        return EW_OK;
    searcher own = {problem,   *options, calloc(problem->count, sizeof *own.curves),
                    timetable, INFINITY, INFINITY};
    if (!own.curves)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < problem->count; i++)
        ew_energy_curve_make(&own.curves[i], problem->cluster, &problem->tasks[i]);
    ew_status status = run_search(&own, error);
    free(own.curves);
    return status;
}
