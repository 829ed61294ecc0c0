#include "schedule/model/problem.h"

#include <math.h>
#include <stdlib.h>

#include "base/limits.h"

/* Far above any real machine, and low enough that no product of them overflows a float. */
static const double MOST_WATTS = 1e9, MOST_JOULES = 1e15, MOST_FACTOR = 1e3, LEAST_SECONDS = 1e-9;

typedef struct range {
    const char *name;
    double value, least, most;
} range;

static ew_status check_ranges(const range *ranges, size_t count, ew_error *error) {
    for (const range *each = ranges; each < ranges + count; each++)
        if (!(each->value >= each->least && each->value <= each->most))
            return EW_FAIL(error, EW_BAD_INPUT, "%s is %s%.10g; it must be from %.10g to %.10g",
                           each->name, each->value < 0 ? "negative, " : "", each->value,
                           each->least, each->most);
    return EW_OK;
}

#define CHECK_RANGES(error, ...)                                                                   \
    check_ranges((const range[]){__VA_ARGS__},                                                     \
                 sizeof((const range[]){__VA_ARGS__}) / sizeof(range), (error))

static ew_status check_points(const ew_operating_points *points, double runs, ew_error *error) {
    if (points->usual >= points->count)
        return EW_FAIL(error, EW_BAD_INPUT, "the operating points lack the usual one");
    for (size_t i = 0; i < points->count; i++)
        EW_TRY(CHECK_RANGES(
            error,
            {"the duration", points->items[i].seconds * runs, LEAST_SECONDS, EW_LATEST_SECONDS},
            {"the power", points->items[i].watts, 0, MOST_WATTS}));
    return EW_OK;
}

ew_status ew_cluster_task_check(const ew_cluster_task *task, ew_error *error) {
    EW_TRY(CHECK_RANGES(error, {"arrival_s", task->arrival_s, 0, EW_LATEST_SECONDS},
                        {"deadline_s", task->deadline_s, 0, EW_LATEST_SECONDS},
                        {"default_w", task->default_watts, 0, MOST_WATTS},
                        {"pairs", task->pairs, 1, EW_MOST_PAIRS_A_TASK}));
    if (task->deadline_s < task->arrival_s)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "deadline_s is %.10g s before arrival_s; both count from time 0",
                       task->arrival_s - task->deadline_s);
    if (task->points)
        return check_points(task->points, task->runs, error);
    const ew_mei_task *mei = &task->mei;
    return CHECK_RANGES(error, {"p0_w", mei->p0_w, 0, MOST_WATTS},
                        {"gamma_w", mei->gamma_w, 0, MOST_WATTS}, {"c_w", mei->c_w, 0, MOST_WATTS},
                        {"d_s", mei->d_s, 0, EW_LATEST_SECONDS}, {"delta", mei->delta, 0, 1},
                        {"t0_s", mei->t0_s, 0, EW_LATEST_SECONDS},
                        {"d_s + t0_s", mei->d_s + mei->t0_s, LEAST_SECONDS, EW_LATEST_SECONDS});
}

double ew_cluster_task_default_watts(const ew_cluster_task *task) {
    return task->points ? ew_item_watts(task, task->points->usual)
                        : ew_mei_at(&task->mei, 1, 1).watts;
}

ew_status ew_server_kind_check(const ew_server_kind *kind, ew_error *error) {
    return CHECK_RANGES(error, {"the number of pairs", kind->pairs, 1, EW_MOST_PAIRS_A_SERVER},
                        {"the idle power", kind->idle_watts, 0, MOST_WATTS},
                        {"the energy of waking", kind->wake_joules, 0, MOST_JOULES},
                        {"the time of waking", kind->wake_s, 0, EW_LATEST_SECONDS},
                        {"the speed", kind->speed, 1 / MOST_FACTOR, MOST_FACTOR},
                        {"the power", kind->power, 1 / MOST_FACTOR, MOST_FACTOR});
}

ew_status ew_cluster_check(const ew_cluster *cluster, ew_error *error) {
    const ew_mei_interval *interval = &cluster->interval;
    EW_TRY(CHECK_RANGES(
        error, {"the number of kinds", (double)cluster->kind_count, 1, EW_MOST_SERVER_KINDS},
        {"the time before sleep", cluster->sleep_after_s, 0, EW_LATEST_SECONDS},
        {"the power cap", cluster->power_cap_w, 0, MOST_JOULES},
        {"the least voltage", interval->least_voltage, 0.5, 1},
        {"the highest voltage", interval->most_voltage, 1, 10},
        {"the least memory clock", interval->least_mem, 0.01, 1},
        {"the highest memory clock", interval->most_mem, 1, 10}));
    for (size_t i = 0; i < cluster->kind_count; i++)
        EW_TRY(ew_server_kind_check(&cluster->kinds[i], error));
    return EW_OK;
}

ew_status ew_cluster_check_options(const ew_timetable_options *options, ew_error *error) {
    return CHECK_RANGES(error, {"the policy", options->policy, 0, EW_CLUSTER_POLICIES - 1},
                        {"theta", options->theta, 0, 1}, {"the effort", options->effort, 0, 1e4});
}

bool ew_server_kind_holds(const ew_server_kind *kind, uint32_t pairs) {
    return kind->count == 0 || (uint64_t)kind->count * kind->pairs >= pairs;
}

bool ew_cluster_is_limited(const ew_cluster *cluster) {
    for (size_t i = 0; i < cluster->kind_count; i++)
        if (cluster->kinds[i].count == 0)
            return false;
    return true;
}

ew_status ew_cluster_admit(const ew_cluster *cluster, const ew_cluster_task *task,
                           ew_error *error) {
    ew_error cause;
    if (ew_cluster_task_check(task, &cause) != EW_OK)
        return EW_FAIL(error, EW_BAD_INPUT, "task '%.60s': %s", ew_cluster_task_name(task),
                       cause.message);
    double most = 0;
    for (const ew_server_kind *kind = cluster->kinds; kind < cluster->kinds + cluster->kind_count;
         kind++) {
        if (ew_server_kind_holds(kind, task->pairs))
            return EW_OK;
        most = ew_greater(most, (double)kind->count * kind->pairs);
    }
    return EW_FAIL(error, EW_BAD_INPUT,
                   "the cluster is too small: task '%.60s' needs %u pairs of one kind, %.0f more "
                   "than there are; add servers",
                   ew_cluster_task_name(task), task->pairs, task->pairs - most);
}

static size_t count_berths(const ew_cluster_problem *problem) {
    size_t berths = 0;
    for (size_t i = 0; i < problem->count; i++)
        berths += problem->tasks[i].pairs;
    return berths;
}

ew_status ew_cluster_check_problem(const ew_cluster_problem *problem, ew_error *error) {
    enum { BYTES_A_BERTH = 64, SURELY_FITS = 1 << 20 };
    EW_TRY(ew_cluster_check(problem->cluster, error));
    for (size_t i = 0; i < problem->count; i++)
        EW_TRY(ew_cluster_admit(problem->cluster, &problem->tasks[i], error));
    size_t berths = count_berths(problem);
    if (berths > INT32_MAX ||
        (berths > SURELY_FITS && berths > ew_allowed_memory() / BYTES_A_BERTH))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the tasks take %zu pairs in all, too many for the memory; schedule a "
                       "shorter period",
                       berths);
    return EW_OK;
}

bool ew_timetable_allocate(ew_timetable *timetable, const ew_cluster_problem *problem) {
    *timetable = (ew_timetable){.placements = calloc(problem->count + 1, sizeof(ew_placement)),
                                .berths = calloc(count_berths(problem) + 1, sizeof(ew_berth))};
    if (!timetable->placements || !timetable->berths)
        return false;
    for (size_t i = 0, first = 0; i < problem->count; first += problem->tasks[i++].pairs)
        timetable->placements[i].berths = timetable->berths + first;
    return true;
}

void ew_timetable_free(ew_timetable *timetable) {
    free(timetable->placements);
    free(timetable->berths);
    free(timetable->server_kinds);
    *timetable = (ew_timetable){0};
}
