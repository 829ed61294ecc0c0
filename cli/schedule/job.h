/* One run of `evowatt schedule`, and its steps. */
#ifndef EW_CLI_SCHEDULE_JOB_H
#define EW_CLI_SCHEDULE_JOB_H

#include "cli/folder.h"
#include "cli/schedule/menus.h"
#include "io/schedule/kind_list.h"
#include "io/schedule/task_list.h"

typedef struct workload_request {
    const char *path;
    uint64_t generate, seed;
    const char *slack, *response, *models, *candidates;
    uint32_t processors_per_pair;
} workload_request;

typedef struct slurm_request {
    const char *path;
    double core_mhz, mem_mhz, margin;
} slurm_request;

typedef struct schedule_job {
    workload_request workload;
    ew_server_kind usual;
    const char *cluster_path, *hosts, *clocks, *policy, *saved_tasks;
    ew_timetable_options options;
    slurm_request slurm;
    output_folder folder;
    bool json, quiet;

    ew_task_list list;
    menu_book menus;
    ew_notes assumptions; /* what the options, not the file, say of the tasks */
    ew_kind_list kinds;
    ew_cluster cluster;
    ew_timetable timetable;
    uint32_t *hosts_of; /* for each server, if hosts are named */
    ew_audit audit, baseline;
    double bound; /* NaN if a task is late */
    double seconds;
} schedule_job;

/* Fills the list with tasks that are whole and checked. */
ew_status load_workload(schedule_job *job, ew_error *error);

/* Takes the folder, and refuses to lose any file. */
ew_status open_outputs(schedule_job *job, ew_error *error);
/* Writes the files that were asked for, and prints the result. */
ew_status write_outputs(const schedule_job *job, ew_error *error);

/* These write to a stream, and return false without memory. */
typedef bool job_writer(const schedule_job *job, FILE *out);
job_writer write_tasks_csv, write_placements_csv, write_servers_csv, write_slurm, write_result;

/* Refuses a workload whose clocks cannot be put in Slurm's units. */
ew_status check_slurm(const schedule_job *job, ew_error *error);

/* The result, cut to a size that a page can show. NULL without memory. */
json_t *result_for_page(const schedule_job *job);
/* The mean power in equal steps of time. NULL without memory. */
json_t *power_json(const schedule_job *job);
void print_schedule(const schedule_job *job);

static inline const char *kind_name(const schedule_job *job, uint32_t server) {
    return ew_string_set_at(&job->kinds.names, job->timetable.server_kinds[server]);
}

static inline const char *host_name(const schedule_job *job, uint32_t server) {
    return job->hosts_of ? ew_string_set_at(&job->kinds.hosts, job->hosts_of[server]) : "";
}

/* The real setting of a task with a model; else NULL. */
static inline const ew_setting *setting_of(const schedule_job *job, size_t task) {
    const ew_menu *menu = job->list.tasks[task].menu;
    return menu ? &menu->items[job->timetable.placements[task].item].setting : NULL;
}

static inline double late_seconds(const schedule_job *job, size_t task) {
    double over = job->timetable.placements[task].end_s - job->list.tasks[task].deadline_s;
    return over > 0 ? over : 0;
}

#endif
