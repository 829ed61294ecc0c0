/* What is to be scheduled, and the helpers that every part needs. */
#ifndef EW_SCHEDULE_MODEL_PROBLEM_H
#define EW_SCHEDULE_MODEL_PROBLEM_H

#include "base/error.h"
#include "evowatt/schedule.h"

typedef struct ew_cluster_problem {
    const ew_cluster *cluster;
    const ew_cluster_task *tasks;
    size_t count;
} ew_cluster_problem;

ew_status ew_cluster_check(const ew_cluster *cluster, ew_error *error);
ew_status ew_cluster_check_options(const ew_timetable_options *options, ew_error *error);
/* Also refuses a task that is wider than the cluster. */
ew_status ew_cluster_admit(const ew_cluster *cluster, const ew_cluster_task *task, ew_error *error);
ew_status ew_cluster_check_problem(const ew_cluster_problem *problem, ew_error *error);

/* Whether the servers of a kind have that many pairs between them. */
bool ew_server_kind_holds(const ew_server_kind *kind, uint32_t pairs);
bool ew_cluster_is_limited(const ew_cluster *cluster);

/* Of a task with operating points. */
static inline double ew_item_watts(const ew_cluster_task *task, size_t item) {
    double own = task->points->items[item].watts;
    if (task->default_watts == 0)
        return own;
    double usual = task->points->items[task->points->usual].watts;
    return task->default_watts >= usual ? own + (task->default_watts - usual)
                                        : own * (task->default_watts / usual);
}

/* Gives each placement its berths. Free the timetable even when this fails. */
bool ew_timetable_allocate(ew_timetable *timetable, const ew_cluster_problem *problem);

/* Unlike fmin and fmax, these are one instruction. */
static inline double ew_lesser(double a, double b) {
    return a < b ? a : b;
}

static inline double ew_greater(double a, double b) {
    return a > b ? a : b;
}

static inline const char *ew_cluster_task_name(const ew_cluster_task *task) {
    return task->id ? task->id : "unnamed";
}

#endif
