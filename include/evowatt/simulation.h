/* Reads or generates a workload, schedules it on a cluster, and writes the result. This is part of
 * libevowatt_io; schedule.h has the scheduling itself. All energy is simulated. */
#ifndef EVOWATT_SIMULATION_H
#define EVOWATT_SIMULATION_H

#include "evowatt/report.h"
#include "evowatt/schedule.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Start from ew_simulation_defaults. The texts are those that the options of `evowatt schedule`
 * take, may be NULL, and must outlive the simulation. */
typedef struct ew_simulation_options {
    const char *path;  /* a CSV file of tasks, an SWF trace or the output of sacct */
    uint64_t generate; /* in place of that, how many tasks of Mei's workload to draw */
    uint64_t seed;
    const char *slack;      /* a trace's deadlines, in run times after arrival: "2" or "1.2:4" */
    const char *response;   /* a trace's response to clocks: "papers" or "P0,GAMMA,C,DELTA,FIXED" */
    const char *models;     /* the paths of saved models, with commas between */
    const char *candidates; /* a CSV file of their settings */
    uint32_t processors_per_pair; /* of an SWF trace */

    ew_server_kind server;    /* the only kind, or what the rows of `cluster_path` leave empty */
    const char *cluster_path; /* a CSV file of several kinds */
    const char *hosts;        /* without that file, the servers' names, with commas between */
    double sleep_after_s;
    const char *clocks; /* "real", "narrow", "wide" or "default"; NULL for the one that suits */
    ew_timetable_options timetable;

    /* For a Slurm script: the clocks that are 1 in Mei's model, and the share that is added to each
     * time limit. */
    double default_core_mhz, default_mem_mhz, time_margin;

    const char *encoding; /* of the tasks, the cluster and the candidates, as iconv names it */
    double power_cap_w;   /* as in ew_cluster */
    EW_RESERVED(14);
} ew_simulation_options;

EW_API ew_simulation_options ew_simulation_defaults(void);

/* One thread at a time may use it. */
typedef struct ew_simulation ew_simulation;

/* Reads and checks the cluster and the tasks. Free the simulation even after a failure. */
EW_API ew_status ew_simulation_new(const ew_simulation_options *options, ew_simulation **simulation,
                                   ew_error *error);
/* Accepts NULL. */
EW_API void ew_simulation_free(ew_simulation *simulation);

/* What these three give lives as long as the simulation. The last two need ew_simulation_run. */
EW_API const ew_cluster_task *ew_simulation_tasks(const ew_simulation *simulation, size_t *count);
EW_API const ew_timetable *ew_simulation_timetable(const ew_simulation *simulation);
EW_API const ew_audit *ew_simulation_audit(const ew_simulation *simulation);

/* The path of each file that was read, counted from 0; NULL past the last. */
EW_API const char *ew_simulation_input(const ew_simulation *simulation, size_t index);
/* Whether any of the models has the knob. */
EW_API bool ew_simulation_uses(const ew_simulation *simulation, ew_knob knob);
/* Fails if the workload cannot be put in Slurm's units. */
EW_API ew_status ew_simulation_check_slurm(const ew_simulation *simulation, ew_error *error);

/* Makes and verifies the timetable, that of EDL at default clocks, what a trace recorded, and the
 * lower bound. Online, a simple rule takes the place of the default policy where it does better.
 * Call it once. */
EW_API ew_status ew_simulation_run(ew_simulation *simulation, ew_error *error);

typedef enum ew_simulation_output {
    EW_SIMULATION_SUMMARY,    /* as ew_report_text, with the deadlines too */
    EW_SIMULATION_JSON,       /* the result of `evowatt schedule` */
    EW_SIMULATION_TASKS,      /* as CSV, which can be read again */
    EW_SIMULATION_PLACEMENTS, /* as CSV */
    EW_SIMULATION_SERVERS,    /* as CSV: when each is on */
    EW_SIMULATION_SLURM       /* a script of sbatch commands */
} ew_simulation_output;

/* Writes one output of the run as it goes, since it may be long. `arguments` is NULL, or as for
 * ew_report_set_arguments. The caller checks the stream for errors. */
EW_API ew_status ew_simulation_write(const ew_simulation *simulation, ew_simulation_output output,
                                     char *const *arguments, FILE *stream, ew_error *error);
/* The result of the run, with its lists cut to a size that a page can show. The caller frees it. */
EW_API ew_status ew_report_of_simulation(const ew_simulation *simulation, ew_report **report,
                                         ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
