#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/schedule/job.h"

static const char USAGE[] =
    "Usage: evowatt schedule TASKS [OPTIONS]\n"
    "       evowatt schedule --generate N [OPTIONS]\n\n"
    "Gives each task a server, a start and clocks, so that it meets its deadline with the least\n"
    "energy. TASKS is a CSV file with the columns id, arrival_s, deadline_s and either p0_w, "
    "gamma_w,\n"
    "c_w, d_s, delta, t0_s or model; or it is an SWF trace, or the output of sacct --parsable2.\n"
    "All energy is simulated.\n";

#define IN_JOB(member) offsetof(schedule_job, member)

static const option_spec task_options[] = {
    {"model", "FILES", OPTION_LIST, IN_JOB(workload.models), "models that 'evowatt plan' saved"},
    {"candidates", "FILE", OPTION_TEXT, IN_JOB(workload.candidates),
     "their settings (default: a grid over the samples)"},
    {"generate", "N", OPTION_BUDGET, IN_JOB(workload.generate),
     "draw the workload of Mei's papers in place of TASKS"},
    {"slack", "F[:F]", OPTION_TEXT, IN_JOB(workload.slack),
     "a trace's deadlines, in run times after arrival"},
    {"response", "R", OPTION_TEXT, IN_JOB(workload.response),
     "a trace's clock response: papers, or P0,GAMMA,C,DELTA,FIXED"},
    {"processors-per-pair", "N", OPTION_COUNT, IN_JOB(workload.processors_per_pair),
     "of an SWF trace (default 1)"},
    {"seed", "N", OPTION_SEED, IN_JOB(workload.seed), "for all that is drawn (default 1)"},
    {0}};

static const option_spec cluster_options[] = {
    {"pairs-per-server", "L", OPTION_COUNT, IN_JOB(usual.pairs), "CPU-GPU pairs (default 1)"},
    {"idle-watts", "P", OPTION_AMOUNT, IN_JOB(usual.idle_watts), "of an idle pair (default 85)"},
    {"wake-joules", "J", OPTION_AMOUNT, IN_JOB(usual.wake_joules),
     "to switch a server on (default 12000)"},
    {"wake-seconds", "S", OPTION_AMOUNT, IN_JOB(usual.wake_s), "how long that takes (default 0)"},
    {"sleep-after", "S", OPTION_AMOUNT, IN_JOB(cluster.sleep_after_s),
     "idle seconds before a server sleeps (default 120)"},
    {"servers", "N", OPTION_COUNT, IN_JOB(usual.count), "how many there are (default: enough)"},
    {"hosts", "LIST", OPTION_LIST, IN_JOB(hosts), "their names, for --slurm"},
    {"cluster", "FILE", OPTION_TEXT, IN_JOB(cluster_path), "a CSV file of several kinds of server"},
    {"clocks", "NAME", OPTION_TEXT, IN_JOB(clocks),
     "the interval: wide (default), narrow, or default for none"},
    {0}};

static const option_spec policy_options[] = {
    {"online", NULL, OPTION_FLAG, IN_JOB(options.online),
     "place each task for good when it arrives"},
    {"policy", "NAME", OPTION_TEXT, IN_JOB(policy),
     "marginal (default), edl, edf-best-fit, edf-worst-fit or lpt-first-fit"},
    {"theta", "F", OPTION_FRACTION, IN_JOB(options.theta),
     "EDL may cut a duration to this share (default 1)"},
    {"effort", "F", OPTION_AMOUNT, IN_JOB(options.effort), "scales the offline search (default 1)"},
    {"allow-late", NULL, OPTION_FLAG, IN_JOB(options.allow_late),
     "run and list the tasks that miss their deadline"},
    {0}};

static const option_spec output_options[] = {
    {"out", "DIR", OPTION_TEXT, IN_JOB(folder.path), "write the result, its report and two tables"},
    {"save-tasks", "FILE", OPTION_TEXT, IN_JOB(saved_tasks), "write the tasks as CSV"},
    {"slurm", "FILE", OPTION_TEXT, IN_JOB(slurm.path),
     "write a script of sbatch commands; it is not run"},
    {"default-core-mhz", "F", OPTION_AMOUNT, IN_JOB(slurm.core_mhz),
     "for --slurm: the clock that is 1 in Mei's model"},
    {"default-mem-mhz", "F", OPTION_AMOUNT, IN_JOB(slurm.mem_mhz), "likewise"},
    {"time-margin", "F", OPTION_AMOUNT, IN_JOB(slurm.margin),
     "for --slurm: the share added to each time limit (default 0.5)"},
    {"overwrite", NULL, OPTION_FLAG, IN_JOB(folder.overwrite), "replace earlier output"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_JOB(quiet), "print no notes"},
    {0}};

static ew_status read_policy(schedule_job *job, ew_error *error) {
    ew_cluster_policy *policy = &job->options.policy;
    while (*policy < EW_CLUSTER_POLICIES &&
           strcmp(job->policy, ew_cluster_policy_name(*policy)) != 0)
        (*policy)++;
    if (*policy == EW_CLUSTER_POLICIES)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "--policy is marginal, edl, edf-best-fit, edf-worst-fit or lpt-first-fit, not '%s'",
            ew_show(job->policy).text);
    if (job->options.theta != 1 && *policy != EW_CLUSTER_EDL)
        return EW_FAIL(error, EW_BAD_INPUT, "--theta needs --policy edl");
    bool narrow = strcmp(job->clocks, "narrow") == 0;
    job->cluster.interval = narrow ? EW_MEI_NARROW : EW_MEI_WIDE;
    job->cluster.default_clocks = strcmp(job->clocks, "default") == 0;
    if (!narrow && !job->cluster.default_clocks && strcmp(job->clocks, "wide") != 0)
        return EW_FAIL(error, EW_BAD_INPUT, "--clocks is wide, narrow or default, not '%s'",
                       ew_show(job->clocks).text);
    return EW_OK;
}

static ew_status load_cluster(schedule_job *job, ew_error *error) {
    ew_kind_list *kinds = &job->kinds;
    EW_TRY(ew_server_kind_check(&job->usual, error));
    if (job->cluster_path && job->hosts)
        return EW_FAIL(error, EW_BAD_INPUT, "with --cluster, list the hosts in its column 'hosts'");
    EW_TRY(job->cluster_path ? ew_kind_list_read(kinds, job->cluster_path, &job->usual, error)
                             : ew_kind_list_add(kinds, "server", job->usual,
                                                job->hosts ? job->hosts : "", error));
    for (size_t i = 0; job->cluster_path && i < kinds->count; i++) {
        ew_error cause;
        if (ew_server_kind_check(&kinds->kinds[i], &cause) != EW_OK)
            return EW_FAIL(error, EW_BAD_INPUT, "%s, line %zu: %s",
                           ew_show_path(job->cluster_path).text, kinds->lines[i], cause.message);
    }
    job->cluster.kinds = kinds->kinds;
    job->cluster.kind_count = kinds->count;
    return EW_OK;
}

static ew_status simulate(const schedule_job *job, const ew_cluster *cluster,
                          const ew_timetable_options *options, ew_timetable *timetable,
                          ew_audit *audit, ew_error *error) {
    const ew_task_list *list = &job->list;
    EW_TRY(ew_timetable_make(cluster, list->tasks, list->count, options, timetable, error));
    ew_status status = ew_timetable_audit(cluster, list->tasks, list->count, options->online,
                                          timetable, audit, error);
    /* The input has passed, so a fault here is the policy's. */
    return status == EW_BAD_INPUT ? EW_SYSTEM_ERROR : status;
}

static ew_status compare(schedule_job *job, ew_error *error) {
    const ew_timetable_options edl = {EW_CLUSTER_EDL, job->options.online, 1, .allow_late = true};
    ew_cluster unchanged = job->cluster;
    unchanged.default_clocks = true;
    ew_timetable timetable;
    ew_status status = simulate(job, &unchanged, &edl, &timetable, &job->baseline, error);
    ew_timetable_free(&timetable);
    job->bound = NAN;
    if (status != EW_OK || job->audit.late_count > 0)
        return status;
    return ew_timetable_bound(&job->cluster, job->list.tasks, job->list.count, &job->bound, error);
}

static ew_status name_servers(schedule_job *job, ew_error *error) {
    if (job->kinds.hosts.count == 0)
        return EW_OK;
    size_t next[EW_MOST_SERVER_KINDS];
    memcpy(next, job->kinds.first_hosts, sizeof next);
    job->hosts_of = calloc(job->timetable.server_count, sizeof *job->hosts_of);
    for (size_t i = 0; job->hosts_of && i < job->timetable.server_count; i++)
        job->hosts_of[i] = (uint32_t)next[job->timetable.server_kinds[i]]++;
    return job->hosts_of ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status run(schedule_job *job, ew_error *error) {
    EW_TRY(read_policy(job, error));
    EW_TRY(load_cluster(job, error));
    EW_TRY(load_workload(job, error));
    if (job->slurm.path)
        EW_TRY(check_slurm(job, error));
    EW_TRY(open_outputs(job, error));
    double started = ew_clock_seconds();
    EW_TRY(simulate(job, &job->cluster, &job->options, &job->timetable, &job->audit, error));
    EW_TRY(compare(job, error));
    EW_TRY(name_servers(job, error));
    job->seconds = ew_clock_seconds() - started;
    return write_outputs(job, error);
}

static void close_job(schedule_job *job) {
    close_folder(&job->folder);
    ew_task_list_free(&job->list);
    close_menus(&job->menus);
    ew_string_set_free(&job->assumptions.sentences);
    ew_kind_list_free(&job->kinds);
    ew_timetable_free(&job->timetable);
    free(job->hosts_of);
    ew_audit_free(&job->audit);
    ew_audit_free(&job->baseline);
}

ew_status command_schedule(int count, char **arguments, ew_error *error) {
    schedule_job job = {
        .workload = {.seed = 1, .processors_per_pair = 1},
        .usual = {.pairs = 1, .idle_watts = 85, .wake_joules = 12000, .speed = 1, .power = 1},
        .clocks = "wide",
        .policy = ew_cluster_policy_name(EW_CLUSTER_MARGINAL),
        .options = ew_timetable_defaults(),
        .slurm.margin = 0.5,
        .folder.lock = -1,
        .cluster.sleep_after_s = 120};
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
        job.workload.path = line.operands[0];
        status = run(&job, error);
    }
    close_job(&job);
    ew_arena_free(&line.lists);
    return status;
}
