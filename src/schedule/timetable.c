/* Runs the chosen policy, and says which tasks are late and why. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "schedule/offline/search.h"
#include "schedule/online/sweep.h"

enum { MOST_NAMED = 5 };

/* The tasks that are late, with the first few by name. */
typedef struct late_list {
    size_t count;
    double worst;
    char text[600];
} late_list;

const char *ew_cluster_policy_name(ew_cluster_policy policy) {
    static const char *const names[] = {"marginal", "edl", "edf-best-fit", "edf-worst-fit",
                                        "lpt-first-fit"};
    return (size_t)policy < EW_CLUSTER_POLICIES ? names[policy] : NULL;
}

ew_timetable_options ew_timetable_defaults(void) {
    return (ew_timetable_options){.policy = EW_CLUSTER_MARGINAL, .theta = 1, .effort = 1};
}

static void add_late(late_list *list, const ew_cluster_task *task, double seconds) {
    if (seconds <= 0)
        return;
    size_t used = strlen(list->text);
    list->worst = ew_greater(list->worst, seconds);
    if (list->count++ < MOST_NAMED)
        snprintf(list->text + used, sizeof list->text - used, "%s'%.60s' by %.6g s",
                 used ? ", " : "", ew_cluster_task_name(task), seconds);
}

static const char *finish(late_list *list) {
    size_t used = strlen(list->text);
    if (list->count > MOST_NAMED)
        snprintf(list->text + used, sizeof list->text - used, " and %zu more, by up to %.6g s",
                 list->count - MOST_NAMED, list->worst);
    return list->text;
}

/* The earliest end on an empty cluster whose servers are awake as soon as they can be. */
static double soonest_end(const ew_cluster *cluster, const ew_cluster_task *task) {
    ew_clocking fastest = ew_clocking_fastest(cluster, task);
    double end = INFINITY;
    for (size_t i = 0; i < cluster->kind_count; i++) {
        const ew_server_kind *kind = &cluster->kinds[i];
        ew_placement placement = {0};
        ew_clocking_place(&fastest, kind, ew_greater(task->arrival_s, kind->wake_s),
                          task->deadline_s, &placement);
        if (ew_server_kind_holds(kind, task->pairs))
            end = ew_lesser(end, placement.end_s);
    }
    return end;
}

static ew_status refuse_impossible(const ew_cluster_problem *problem, ew_error *error) {
    late_list late = {0};
    for (const ew_cluster_task *task = problem->tasks; task < problem->tasks + problem->count;
         task++)
        add_late(&late, task, soonest_end(problem->cluster, task) - task->deadline_s);
    if (late.count == 0)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "even the fastest setting misses the deadline of task %s; move the deadline, or "
                   "run late tasks anyway with --allow-late",
                   finish(&late));
}

/* A cap that the best timetable keeps anyway must cost nothing. */
static ew_status search(const ew_cluster_problem *problem, const ew_timetable_options *options,
                        ew_timetable *timetable, ew_error *error) {
    ew_cluster uncapped = *problem->cluster;
    uncapped.power_cap_w = 0;
    EW_TRY(ew_search_timetable(&(ew_cluster_problem){&uncapped, problem->tasks, problem->count},
                               options, timetable, error));
    bool keeps_cap = true;
    if (problem->cluster->power_cap_w > 0)
        EW_TRY(ew_sweep_judge(problem, timetable, &(ew_audit){0}, &keeps_cap, error));
    if (keeps_cap)
        return EW_OK;
    ew_timetable_free(timetable);
    return ew_search_timetable(problem, options, timetable, error);
}

static ew_status run_policy(const ew_cluster_problem *problem, const ew_timetable_options *options,
                            ew_timetable *timetable, ew_error *error) {
    if (options->policy == EW_CLUSTER_MARGINAL && !options->online)
        return search(problem, options, timetable, error);
    ew_sweep sweep = {*options,
                      .loose_pairs = !options->online && ew_tasks_arrive_together(problem)};
    EW_TRY(ew_sweep_run(problem, &sweep, timetable, error));
    bool keeps_cap = true;
    if (sweep.loose_pairs && problem->cluster->power_cap_w > 0)
        EW_TRY(ew_sweep_judge(problem, timetable, &(ew_audit){0}, &keeps_cap, error));
    if (keeps_cap)
        return EW_OK;
    ew_timetable_free(timetable);
    sweep.loose_pairs = false;
    return ew_sweep_run(problem, &sweep, timetable, error);
}

static late_list list_late(const ew_cluster_problem *problem, const ew_timetable *timetable) {
    late_list late = {0};
    for (size_t i = 0; i < problem->count; i++)
        add_late(&late, &problem->tasks[i],
                 timetable->placements[i].end_s - problem->tasks[i].deadline_s);
    return late;
}

/* Runs the policy on ever more servers, in the kinds' proportions, until no task is late. Gives 0
 * if even the largest cluster tried has late tasks. */
static size_t servers_that_suffice(const ew_cluster_problem *problem,
                                   ew_timetable_options options) {
    ew_server_kind kinds[EW_MOST_SERVER_KINDS];
    ew_cluster cluster = *problem->cluster;
    cluster.kinds = kinds;
    const ew_cluster_problem larger = {&cluster, problem->tasks, problem->count};
    options.effort = 0;
    /* Each trial is a whole run, so a large workload gets only that of a boundless cluster. */
    size_t trials = (size_t)ew_lesser(12, 1 + 2e5 / (double)problem->count), enough = 0;
    double too_few = 0, plenty = INFINITY, most = 0; /* servers of the commonest kind */
    for (size_t i = 0; i < cluster.kind_count; i++)
        too_few = most = ew_greater(most, problem->cluster->kinds[i].count);
    for (size_t trial = 0; trial < trials && plenty - too_few > 1; trial++) {
        double count = floor((too_few + plenty) / 2);
        for (size_t i = 0; i < cluster.kind_count; i++) {
            kinds[i] = problem->cluster->kinds[i];
            kinds[i].count = trial ? (uint32_t)ceil(kinds[i].count * count / most) : 0;
        }
        ew_timetable timetable;
        bool on_time = run_policy(&larger, &options, &timetable, NULL) == EW_OK &&
                       list_late(&larger, &timetable).count == 0;
        if (on_time && (!enough || timetable.server_count < enough))
            enough = timetable.server_count;
        ew_timetable_free(&timetable);
        if (trial == 0 && (!on_time || most == 0))
            break;
        *(on_time ? &plenty : &too_few) = trial ? count : 2.0 * (double)enough;
    }
    return enough;
}

static ew_status refuse_late(const ew_cluster_problem *problem, const ew_timetable_options *options,
                             const ew_timetable *timetable, ew_error *error) {
    late_list late = list_late(problem, timetable);
    if (late.count == 0)
        return EW_OK;
    size_t enough = servers_that_suffice(problem, *options), servers = 0;
    for (size_t i = 0; i < problem->cluster->kind_count; i++)
        servers += problem->cluster->kinds[i].count;
    if (enough == 0 && problem->cluster->power_cap_w > 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "under the power cap this policy misses the deadline of task %s; raise "
                       "--power-cap, or run late tasks anyway with --allow-late",
                       finish(&late));
    if (enough == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "no server wakes in time, which would delay task %s; move the deadline, or "
                       "run late tasks anyway with --allow-late",
                       finish(&late));
    return EW_FAIL(error, EW_BAD_INPUT,
                   "the cluster of %zu server%s is too small for this policy, which misses the "
                   "deadline of task %s. It is on time with %zu; add servers, or run late tasks "
                   "anyway with --allow-late",
                   servers, servers == 1 ? "" : "s", finish(&late), enough);
}

ew_status ew_timetable_make(const ew_cluster *cluster, const ew_cluster_task *tasks, size_t count,
                            const ew_timetable_options *options, ew_timetable *timetable,
                            ew_error *error) {
    const ew_cluster_problem problem = {cluster, tasks, count};
    *timetable = (ew_timetable){0};
    EW_TRY(ew_cluster_check_options(options, error));
    EW_TRY(ew_cluster_check_problem(&problem, error));
    if (!options->allow_late)
        EW_TRY(refuse_impossible(&problem, error));
    EW_TRY(run_policy(&problem, options, timetable, error));
    return options->allow_late ? EW_OK : refuse_late(&problem, options, timetable, error);
}
