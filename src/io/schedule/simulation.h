/* The state of a simulation, which the writers of its outputs read. */
#ifndef EW_IO_SCHEDULE_SIMULATION_H
#define EW_IO_SCHEDULE_SIMULATION_H

#include "evowatt/simulation.h"
#include "io/schedule/kind_list.h"
#include "io/schedule/programs.h"
#include "io/schedule/task_list.h"

struct ew_simulation {
    ew_simulation_options options;
    ew_task_list list;
    ew_program_set programs;
    ew_notes assumptions; /* what the options, not the file, say of the tasks */
    ew_kind_list kinds;
    ew_cluster cluster;
    ew_timetable timetable;
    uint32_t *hosts_of; /* for each server, if hosts are named */
    ew_audit audit, baseline;
    bool has_history;
    ew_audit history;      /* of what the trace recorded */
    size_t measured_count; /* of the jobs whose energy it has */
    double measured_joules;
    double bound; /* NaN if a task is late */
    double seconds;
};

/* Fills the list with tasks that are whole and checked. */
ew_status ew_simulation_load_tasks(ew_simulation *simulation, ew_error *error);
/* Does nothing unless the tasks are of a trace with starts or energies. */
ew_status ew_simulation_replay_history(ew_simulation *simulation, ew_error *error);

static inline const char *ew_kind_name(const ew_simulation *simulation, uint32_t server) {
    return ew_string_set_at(&simulation->kinds.names, simulation->timetable.server_kinds[server]);
}

static inline const char *ew_host_name(const ew_simulation *simulation, uint32_t server) {
    return simulation->hosts_of
               ? ew_string_set_at(&simulation->kinds.hosts, simulation->hosts_of[server])
               : "";
}

/* The real setting of a task with a model; else NULL. */
static inline const ew_setting *ew_setting_of(const ew_simulation *simulation, size_t task) {
    const ew_operating_points *points = simulation->list.tasks[task].points;
    return points ? &points->items[simulation->timetable.placements[task].item].setting : NULL;
}

static inline double ew_late_seconds(const ew_simulation *simulation, size_t task) {
    double over =
        simulation->timetable.placements[task].end_s - simulation->list.tasks[task].deadline_s;
    return over > 0 ? over : 0;
}

#endif
