/* Places tasks with deadlines on a cluster, for the least energy. Times are seconds from the
 * cluster's start, when every server is off; powers are watts. All energy is simulated. The same
 * input gives the same timetable. One thread at a time may use a scheduler. A pair is one CPU with
 * one GPU. simulation.h reads and writes the command's files.
 *
 * To place tasks as they arrive:
 *
 *     ew_server_kind kind = {.pairs = 4, .idle_watts = 85, .speed = 1, .power = 1};
 *     ew_cluster cluster = {&kind, 1, .sleep_after_s = 120, .interval = EW_MEI_WIDE};
 *     ew_timetable_options options = ew_timetable_defaults();
 *     ew_scheduler_new(&cluster, &options, &scheduler, &error);
 *     ew_cluster_task task = {"train", .deadline_s = 2000, .pairs = 1,
 *                             .mei = {60, 30, 100, 900, 0.5, 100}};
 *     ew_berth berth;
 *     ew_placement placement = {.berths = &berth};
 *     ew_scheduler_place(scheduler, &task, &placement, &error);
 *     ew_scheduler_free(scheduler);
 */
#ifndef EVOWATT_SCHEDULE_H
#define EVOWATT_SCHEDULE_H

#include <stdint.h>

#include "evowatt/plan.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tasks ---- */

#define EW_LATEST_SECONDS 1e12
enum { EW_MOST_PAIRS_A_TASK = 1 << 20, EW_MOST_PAIRS_A_SERVER = 1024, EW_MOST_SERVER_KINDS = 64 };

/* The real settings of a measured program. Of each, only `setting`, `seconds` and `watts` count. */
typedef struct ew_operating_points {
    const ew_prediction *items;
    size_t count;
    size_t usual; /* the item that stands for default clocks */
    EW_RESERVED(4);
} ew_operating_points;

/* A task keeps one setting and the same CPU-GPU pairs for its whole run. */
typedef struct ew_cluster_task {
    const char *id; /* for messages */
    double arrival_s, deadline_s;
    uint32_t pairs;  /* on servers of one kind; each pair draws the task's power */
    ew_mei_task mei; /* used if `points` is NULL */
    const ew_operating_points *points; /* may be NULL */
    double runs;                       /* multiplies the points' seconds */
    /* 0, or the power at the usual point. Less than the point's own scales them all, and more is
     * added to each. */
    double default_watts;
    EW_RESERVED(3);
} ew_cluster_task;

EW_API ew_status ew_cluster_task_check(const ew_cluster_task *task, ew_error *error);
/* Of each pair, at default clocks. */
EW_API double ew_cluster_task_default_watts(const ew_cluster_task *task);

/* Task `index` of `count` in the workload of Mei et al. Its id is NULL. Online, a fifth arrive at
 * time 0 and the rest over a day, in no order. */
EW_API ew_cluster_task ew_workload_task(uint64_t seed, size_t index, size_t count, bool online);

/* ---- The cluster ---- */

typedef struct ew_server_kind {
    uint32_t pairs;
    uint32_t count;     /* 0 for as many as are needed */
    double idle_watts;  /* of each idle pair of a server that is on */
    double wake_joules; /* all that it costs to switch a server on */
    double wake_s;
    double speed, power; /* divide a task's seconds and multiply its watts; 1 leaves them */
    EW_RESERVED(4);
} ew_server_kind;

EW_API ew_status ew_server_kind_check(const ew_server_kind *kind, ew_error *error);

/* A server is on from its first task's start until `sleep_after_s` past its last task's end. It
 * sleeps in between wherever all its pairs idle for longer than that plus its `wake_s`. */
typedef struct ew_cluster {
    const ew_server_kind *kinds;
    size_t kind_count;
    double sleep_after_s;
    ew_mei_interval interval;
    bool default_clocks; /* no task may leave them */
    double power_cap_w;  /* 0, or the most that running and idle pairs may draw at any moment */
    EW_RESERVED(7);
} ew_cluster;

/* ---- Timetables ---- */

typedef enum ew_cluster_policy {
    EW_CLUSTER_MARGINAL, /* the default: each task goes where it adds the least energy */
    EW_CLUSTER_EDL,
    EW_CLUSTER_EDF_BEST_FIT,
    EW_CLUSTER_EDF_WORST_FIT,
    EW_CLUSTER_LPT_FIRST_FIT,
    EW_CLUSTER_POLICIES
} ew_cluster_policy;

EW_API const char *ew_cluster_policy_name(ew_cluster_policy policy);

typedef struct ew_timetable_options {
    ew_cluster_policy policy;
    bool online;     /* a task is placed irrevocably when it arrives, and is unknown before */
    double theta;    /* EDL may shorten a task to this share of its best duration */
    double effort;   /* scales the default policy's offline search; 0 leaves it out */
    bool allow_late; /* else a task that would be late is EW_BAD_INPUT */
    EW_RESERVED(8);
} ew_timetable_options;

EW_API ew_timetable_options ew_timetable_defaults(void);

/* One pair of one server. Both count from 0. */
typedef struct ew_berth {
    uint32_t server, pair;
} ew_berth;

typedef struct ew_placement {
    double start_s, end_s;
    double watts;              /* of each of its pairs */
    double voltage, core, mem; /* of a task without operating points */
    size_t item;               /* of a task with them */
    ew_berth *berths;          /* one for each of its pairs */
    EW_RESERVED(2);
} ew_placement;

typedef struct ew_timetable {
    ew_placement *placements; /* in the order of the tasks */
    ew_berth *berths;         /* what the placements point into */
    uint32_t *server_kinds;
    size_t server_count;
    EW_RESERVED(4);
} ew_timetable;

/* Schedules all the tasks. Free the timetable even when this fails. */
EW_API ew_status ew_timetable_make(const ew_cluster *cluster, const ew_cluster_task *tasks,
                                   size_t count, const ew_timetable_options *options,
                                   ew_timetable *timetable, ew_error *error);
EW_API void ew_timetable_free(ew_timetable *timetable);

/* ---- Checking ---- */

typedef struct ew_awake_period {
    uint32_t server;
    double on_s, off_s;
} ew_awake_period;

typedef struct ew_audit {
    double joules, running_joules, idle_joules, waking_joules;
    size_t late_count;
    double late_s;            /* summed over the tasks */
    ew_awake_period *periods; /* by server, then by time */
    size_t period_count;
    double peak_watts;   /* of running and idle pairs */
    bool shares_servers; /* of a history: some runs were on one server at once */
    EW_RESERVED(6);
} ew_audit;

/* Verifies a timetable from anywhere, with none of the policies' code, and adds up its energy.
 * Late tasks are counted; any other fault is EW_BAD_INPUT. Free the audit even when this fails. */
EW_API ew_status ew_timetable_audit(const ew_cluster *cluster, const ew_cluster_task *tasks,
                                    size_t count, bool online, const ew_timetable *timetable,
                                    ew_audit *audit, ew_error *error);
EW_API void ew_audit_free(ew_audit *audit);

/* A job on one server, or where the servers are not known, the whole job. */
typedef struct ew_past_run {
    double start_s, end_s;
    double pairs, watts; /* the latter of each pair */
    uint32_t server, kind;
    EW_RESERVED(2);
} ew_past_run;

/* Adds up the energy of what a cluster really ran, by the rules of a timetable. Without
 * `on_servers`, each run goes to the first server with room, of the first kind. Free the audit even
 * when this fails. */
EW_API ew_status ew_history_audit(const ew_cluster *cluster, const ew_past_run *runs, size_t count,
                                  bool on_servers, ew_audit *audit, ew_error *error);

/* Gives a lower bound. No timetable that meets every deadline takes less energy, even one that
 * knows the future. */
EW_API ew_status ew_timetable_bound(const ew_cluster *cluster, const ew_cluster_task *tasks,
                                    size_t count, double *joules, ew_error *error);

/* ---- One arrival at a time ---- */

typedef struct ew_scheduler ew_scheduler;

/* Copies the cluster. The scheduler is online whatever the options say. */
EW_API ew_status ew_scheduler_new(const ew_cluster *cluster, const ew_timetable_options *options,
                                  ew_scheduler **scheduler, ew_error *error);
EW_API void ew_scheduler_free(ew_scheduler *scheduler);

/* Places a task irrevocably. The caller points `placement->berths` at an array with an entry for
 * each of its pairs. Arrival times must not decrease. Give tasks that arrive together in order of
 * deadline, as ew_timetable_make does for the default policy. A task that is refused changes
 * nothing. */
EW_API ew_status ew_scheduler_place(ew_scheduler *scheduler, const ew_cluster_task *task,
                                    ew_placement *placement, ew_error *error);

/* The kind of a server that a placement named. */
EW_API uint32_t ew_scheduler_server_kind(const ew_scheduler *scheduler, uint32_t server);

#ifdef __cplusplus
}
#endif
#endif
