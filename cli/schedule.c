#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "base/strings/text.h"
#include "cli/commands.h"
#include "cli/folder.h"
#include "evowatt/simulation.h"

static const char USAGE[] =
    "Usage: evowatt schedule TASKS [OPTIONS]\n"
    "       evowatt schedule --generate N [OPTIONS]\n\n"
    "Gives each task a server, a start time and clocks, so that it meets its deadline with\n"
    "little energy. TASKS is a CSV file with the columns id, arrival_s and deadline_s, and\n"
    "either model or p0_w, gamma_w, c_w, d_s, delta and t0_s. It may also be an SWF trace, or\n"
    "the output of sacct --parsable2. A pair is one CPU with one GPU. All energy is simulated.\n";

typedef struct schedule_job {
    ew_simulation_options options;
    const char *policy, *saved_tasks, *slurm_path;
    output_folder folder;
    bool json, quiet;
    ew_simulation *simulation;
} schedule_job;

#define IN_JOB(member) offsetof(schedule_job, member)

static const option_spec task_options[] = {
    {"model", "FILES", OPTION_LIST, IN_JOB(options.models), "models that 'evowatt plan' saved"},
    {"candidates", "FILE", OPTION_TEXT, IN_JOB(options.candidates),
     "the settings allowed for those models (default: the sampled values)"},
    {"generate", "N", OPTION_BUDGET, IN_JOB(options.generate),
     "generate N tasks as in Mei et al., instead of reading TASKS"},
    {"slack", "F[:F]", OPTION_TEXT, IN_JOB(options.slack),
     "for a trace: deadline = arrival + F x run time; F:F draws from a range"},
    {"response", "R", OPTION_TEXT, IN_JOB(options.response),
     "for a trace: response to clocks, papers or P0,GAMMA,C,DELTA,FIXED"},
    {"processors-per-pair", "N", OPTION_COUNT, IN_JOB(options.processors_per_pair),
     "for an SWF trace: processors that count as one pair (default 1)"},
    {"encoding", "NAME", OPTION_TEXT, IN_JOB(options.encoding),
     "the input files' encoding, such as UTF-16 or Windows-1252"},
    {"seed", "N", OPTION_SEED, IN_JOB(options.seed), "the seed of all random draws (default 1)"},
    {0}};

static const option_spec cluster_options[] = {
    {"pairs-per-server", "L", OPTION_COUNT, IN_JOB(options.server.pairs),
     "CPU-GPU pairs in a server, up to 1024 (default 1)"},
    {"idle-watts", "P", OPTION_AMOUNT, IN_JOB(options.server.idle_watts),
     "the power of an idle pair (default 85)"},
    {"wake-joules", "J", OPTION_AMOUNT, IN_JOB(options.server.wake_joules),
     "the energy to switch a server on (default 12000)"},
    {"wake-seconds", "S", OPTION_AMOUNT, IN_JOB(options.server.wake_s),
     "the time to switch a server on (default 0)"},
    {"sleep-after", "S", OPTION_AMOUNT, IN_JOB(options.sleep_after_s),
     "idle seconds before a server sleeps (default 120)"},
    {"servers", "N", OPTION_COUNT, IN_JOB(options.server.count),
     "the number of servers (default: as many as needed)"},
    {"hosts", "LIST", OPTION_LIST, IN_JOB(options.hosts),
     "the servers' names, for --slurm; they also set the number of servers"},
    {"cluster", "FILE", OPTION_TEXT, IN_JOB(options.cluster_path),
     "a CSV file of several kinds of server"},
    {"clocks", "NAME", OPTION_TEXT, IN_JOB(options.clocks),
     "the range of clocks: real, narrow, wide or default (no scaling)"},
    {"power-cap", "W", OPTION_AMOUNT, IN_JOB(options.power_cap_w),
     "the limit on the total power of all servers"},
    {0}};

static const option_spec policy_options[] = {
    {"online", NULL, OPTION_FLAG, IN_JOB(options.timetable.online),
     "place each task permanently when it arrives"},
    {"policy", "NAME", OPTION_TEXT, IN_JOB(policy),
     "marginal (default), edl, edf-best-fit, edf-worst-fit or lpt-first-fit"},
    {"theta", "F", OPTION_FRACTION, IN_JOB(options.timetable.theta),
     "EDL may shorten a task to this share of its best duration (default 1)"},
    {"effort", "F", OPTION_AMOUNT, IN_JOB(options.timetable.effort),
     "multiply the work of the offline search (default 1)"},
    {"allow-late", NULL, OPTION_FLAG, IN_JOB(options.timetable.allow_late),
     "schedule and list late tasks instead of failing"},
    {0}};

static const option_spec output_options[] = {
    {"out", "DIR", OPTION_TEXT, IN_JOB(folder.path), "write the result, its report and two tables"},
    {"save-tasks", "FILE", OPTION_TEXT, IN_JOB(saved_tasks), "write the tasks as CSV"},
    {"slurm", "FILE", OPTION_TEXT, IN_JOB(slurm_path),
     "write a script of sbatch commands; it is not run"},
    {"default-core-mhz", "F", OPTION_AMOUNT, IN_JOB(options.default_core_mhz),
     "for --slurm: the reference core clock of Mei's model"},
    {"default-mem-mhz", "F", OPTION_AMOUNT, IN_JOB(options.default_mem_mhz),
     "for --slurm: the reference memory clock of Mei's model"},
    {"time-margin", "F", OPTION_AMOUNT, IN_JOB(options.time_margin),
     "for --slurm: the share added to each time limit (default 0.5)"},
    {"overwrite", NULL, OPTION_FLAG, IN_JOB(folder.overwrite), "replace earlier output"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_JOB(quiet), "print no notes"},
    {0}};

static ew_status read_policy(schedule_job *job, ew_error *error) {
    ew_cluster_policy *policy = &job->options.timetable.policy;
    while (*policy < EW_CLUSTER_POLICIES &&
           strcmp(job->policy, ew_cluster_policy_name(*policy)) != 0)
        (*policy)++;
    if (*policy == EW_CLUSTER_POLICIES)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "--policy is marginal, edl, edf-best-fit, edf-worst-fit or lpt-first-fit, not '%s'",
            ew_show(job->policy).text);
    if (job->options.timetable.theta != 1 && *policy != EW_CLUSTER_EDL)
        return EW_FAIL(error, EW_BAD_INPUT, "--theta needs --policy edl");
    return EW_OK;
}

static const char PLACEMENTS_FILE[] = "placements.csv", SERVERS_FILE[] = "servers.csv";
static const char *const OUTPUTS[] = {PLACEMENTS_FILE, SERVERS_FILE, NULL};

static bool same_file(const char *first, const char *second) {
    struct stat one, other;
    return first && second &&
           (strcmp(first, second) == 0 ||
            (stat(first, &one) == 0 && stat(second, &other) == 0 && one.st_dev == other.st_dev &&
             one.st_ino == other.st_ino));
}

static ew_status protect_inputs(const schedule_job *job, const char *path, ew_error *error) {
    const char *input;
    for (size_t i = 0; (input = ew_simulation_input(job->simulation, i)); i++)
        if (same_file(path, input))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "the run would replace its own input %s; choose another name",
                           ew_show_path(path).text);
    return EW_OK;
}

/* Takes the folder, and refuses to lose any file. */
static ew_status open_outputs(schedule_job *job, ew_error *error) {
    const char *const files[] = {job->saved_tasks, job->slurm_path};
    if (same_file(files[0], files[1]))
        return EW_FAIL(error, EW_BAD_INPUT, "--save-tasks and --slurm need a file each");
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct stat facts;
        EW_TRY(protect_inputs(job, files[i], error));
        if (files[i] && lstat(files[i], &facts) == 0 &&
            !(job->folder.overwrite && S_ISREG(facts.st_mode)))
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "%s exists; choose another name, or replace a plain file with --overwrite",
                ew_show_path(files[i]).text);
    }
    job->folder.outputs = OUTPUTS;
    EW_TRY(open_folder(&job->folder, job->options.path, error));
    for (const char *const *name = OUTPUTS; job->folder.path && *name; name++) {
        char path[PATH_MAX];
        EW_TRY(protect_inputs(job, path_in_folder(&job->folder, *name, path), error));
    }
    return EW_OK;
}

static ew_status save(const schedule_job *job, const char *path, ew_simulation_output output,
                      ew_error *error) {
    ew_atomic_file file;
    if (!path)
        return EW_OK;
    EW_TRY(ew_atomic_file_open(&file, path, error));
    ew_status status =
        ew_simulation_write(job->simulation, output, typed_arguments(), file.stream, error);
    if (status == EW_OK)
        return ew_atomic_file_commit(&file, error);
    fclose(file.stream);
    unlink(file.temporary_path);
    free(file.temporary_path);
    return status;
}

static ew_status stage(const schedule_job *job, ew_error *error) {
    const output_folder *folder = &job->folder;
    char path[PATH_MAX];
    EW_TRY(save(job, staged_path(folder, RESULT_FILE, path), EW_SIMULATION_JSON, error));
    EW_TRY(save(job, staged_path(folder, PLACEMENTS_FILE, path), EW_SIMULATION_PLACEMENTS, error));
    EW_TRY(save(job, staged_path(folder, SERVERS_FILE, path), EW_SIMULATION_SERVERS, error));
    ew_report *report;
    EW_TRY(ew_report_of_simulation(job->simulation, &report, error));
    EW_TRY(add_arguments(report, error));
    ew_status status = ew_report_save_page(report, staged_path(folder, REPORT_FILE, path), error);
    ew_report_free(report);
    return status;
}

static ew_status write_outputs(const schedule_job *job, ew_error *error) {
    if (job->folder.path)
        EW_TRY(publish_folder(&job->folder, stage(job, error), error));
    EW_TRY(save(job, job->saved_tasks, EW_SIMULATION_TASKS, error));
    EW_TRY(save(job, job->slurm_path, EW_SIMULATION_SLURM, error));
    const ew_audit *audit = ew_simulation_audit(job->simulation);
    size_t count;
    ew_simulation_tasks(job->simulation, &count);
    if (audit->late_count > 0)
        fprintf(stderr, "evowatt: warning: %zu of %zu tasks end late, by %.6g s in all\n",
                audit->late_count, count, audit->late_s);
    if (job->slurm_path && ew_simulation_uses(job->simulation, EW_KNOB_POWER_LIMIT_W) &&
        !job->quiet)
        fputs("evowatt: note: sbatch sets no GPU power limit; each job gets its own as "
              "EVOWATT_POWER_LIMIT_W, to apply with nvidia-smi -pl\n",
              stderr);
    return ew_simulation_write(job->simulation,
                               job->json ? EW_SIMULATION_JSON : EW_SIMULATION_SUMMARY,
                               typed_arguments(), stdout, error);
}

static ew_status run(schedule_job *job, ew_error *error) {
    EW_TRY(read_policy(job, error));
    EW_TRY(ew_simulation_new(&job->options, &job->simulation, error));
    if (job->slurm_path)
        EW_TRY(ew_simulation_check_slurm(job->simulation, error));
    EW_TRY(open_outputs(job, error));
    EW_TRY(ew_simulation_run(job->simulation, error));
    return write_outputs(job, error);
}

ew_status command_schedule(int count, char **arguments, ew_error *error) {
    schedule_job job = {.options = ew_simulation_defaults(),
                        .policy = ew_cluster_policy_name(EW_CLUSTER_MARGINAL),
                        .folder.lock = -1};
    const option_group groups[] = {{"The tasks", task_options, &job},
                                   {"The cluster", cluster_options, &job},
                                   {"The policy", policy_options, &job},
                                   {"Output", output_options, &job},
                                   {0}};
    command_line line = {.usage = USAGE,
                         .groups = groups,
                         .rule = OPERANDS_OPTIONAL,
                         .operand_name = "file of tasks"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped) {
        job.options.path = line.operands[0];
        status = run(&job, error);
    }
    close_folder(&job.folder);
    ew_simulation_free(job.simulation);
    ew_arena_free(&line.lists);
    return status;
}
