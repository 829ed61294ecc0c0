#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/document.h"
#include "cli/energy/guard.h"
#include "cli/energy/runner.h"
#include "cli/measure/files.h"
#include "cli/measure/live.h"
#include "cli/options.h"

static const char USAGE[] =
    "Usage: evowatt measure [OPTIONS] -- COMMAND [ARGUMENT...]\n\n"
    "Runs the command, and prints its time and energy on standard error. The command keeps its\n"
    "input, output and signals, and evowatt exits with its status. Under mpirun or srun, the\n"
    "result is one total for all nodes.\n";

/* Tells a measure inside the command that the ranks are gathered already. */
static char *const GATHERED[] = {"EVOWATT_GATHERED=1", NULL};

typedef struct measure_job {
    uint32_t repeat;
    int32_t warmup;
    double idle, interval;
    const char *out, *gather;
    live_files live;
    ew_measurement measurement;
    bool json, set_clocks;
    double levels[EW_CLOCK_KINDS];
    const char *governor;

    char rank_paths[OUTPUT_KINDS][PATH_MAX];
    ew_gathering *gathering;
    ew_meter *meter;
    guarded_clocks guarded;
    ew_pins held;
    runner launcher;
    ew_process command;
    ew_process_exit last;
    ew_runs runs;
} measure_job;

#define IN_JOB(member) offsetof(measure_job, member)

static const option_spec measure_options[] = {
    {"repeat", "N", OPTION_COUNT, IN_JOB(repeat), "run it N times, for the mean and spread"},
    {"warmup", "N", OPTION_NATURAL, IN_JOB(warmup),
     "first run it N times without counting those runs"},
    {"idle", "SECONDS", OPTION_SECONDS, IN_JOB(idle),
     "first measure idle power, and report the energy above it"},
    {"trace", "FILE", OPTION_TEXT, IN_JOB(live.trace_path),
     "write power over time as CSV during the run"},
    {"prometheus", "FILE", OPTION_TEXT, IN_JOB(live.metrics_path),
     "keep current metrics in FILE, in Prometheus's text format"},
    {"interval", "SECONDS", OPTION_SECONDS, IN_JOB(interval),
     "time between samples, from 0.001 to 10 (default about 0.1)"},
    {"out", "FILE", OPTION_TEXT, IN_JOB(out), "write the result as JSON"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json),
     "print no summary; without --out, only JSON goes to standard output"},
    {"carbon-intensity", "G", OPTION_AMOUNT, IN_JOB(measurement.site.grams_per_kwh),
     "report CO2 emissions, at G grams per kWh"},
    {"pue", "F", OPTION_AMOUNT, IN_JOB(measurement.site.pue),
     "the facility's power usage effectiveness, for CO2 (default 1)"},
    {"gather", "DIR", OPTION_TEXT, IN_JOB(gather),
     "a folder that all MPI ranks share (default: in your home)"},
    {0}};

static const option_spec clock_options[] = {
    {"set-clocks", NULL, OPTION_FLAG, IN_JOB(set_clocks),
     "allow the options below; old values are restored afterwards"},
    {"cpu-mhz", "F", OPTION_AMOUNT, IN_JOB(levels[EW_CLOCK_CPU]), "the CPU's clock"},
    {"governor", "NAME", OPTION_TEXT, IN_JOB(governor), "the CPU's cpufreq governor"},
    {"core-mhz", "F", OPTION_AMOUNT, IN_JOB(levels[EW_CLOCK_GPU_CORE]), "the GPUs' core clock"},
    {"mem-mhz", "F", OPTION_AMOUNT, IN_JOB(levels[EW_CLOCK_GPU_MEMORY]), "the GPUs' memory clock"},
    {"power-limit-w", "P", OPTION_AMOUNT, IN_JOB(levels[EW_CLOCK_POWER_LIMIT]),
     "each GPU's power limit"},
    {0}};

static void on_sample(void *user) {
    measure_job *job = user;
    ew_pins_watch(&job->held);
    ew_gathering_keep_alive(job->gathering);
    update_live_files(&job->live, &job->measurement, job->meter, false);
}

/* A run that fails ends the series. It is reported only if no good one came before it. */
static ew_status run_all(measure_job *job, ew_error *error) {
    job->measurement.started = (double)time(NULL);
    for (int64_t run = -(int64_t)job->warmup; run < job->repeat; run++) {
        ew_energy energy;
        begin_live_run(&job->live, run < 0 ? 0 : (size_t)run + 1, job->interval);
        EW_TRY(run_program(&job->launcher, &job->command, &job->last, &energy, error));
        ew_pins_watch(&job->held);
        update_live_files(&job->live, &job->measurement, job->meter, true);
        bool ending = job->last.exit_status || job->launcher.signals.stop_signal;
        if (ending ? run <= 0 : run >= 0)
            EW_TRY(ew_runs_add(&job->runs, &energy, job->last.peak_bytes, error));
        if (ending)
            break;
    }
    return EW_OK;
}

/* NULL without memory. */
static char *json_as_text(const ew_report *document) {
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    ew_report_json(document, stream);
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed) {
        text[size - 1] = '\0'; /* save_output ends the line */
        return text;
    }
    free(text);
    return NULL;
}

/* A launcher ends the job only once a failed rank has exited, and then kills the rest soon. */
static bool must_hurry(void *user) {
    measure_job *job = user;
    return job->last.exit_status || ew_signals_poll(&job->launcher.signals);
}

static ew_status save_figures(const measure_job *job, const ew_report *report, ew_error *error) {
    char *text = json_as_text(report);
    ew_status status = save_output(FIGURES_OUTPUT, job->out, text, error);
    free(text);
    return status;
}

static ew_status deliver(measure_job *job, ew_error *error) {
    ew_report *report;
    bool taken;
    job->measurement.exit_status = job->last.exit_status;
    job->measurement.signal = job->last.signal;
    EW_TRY(ew_report_of_measurement(&job->measurement, &report, error));
    EW_TRY(add_arguments(report, error));
    /* A rank's own figures are on disk before it waits for the others. */
    bool to_file = job->out && !is_stream(job->out);
    if (to_file && job->gathering)
        save_figures(job, report, NULL);
    ew_status status = ew_gathering_finish(job->gathering, report, must_hurry, job, &taken, error);
    if (status == EW_OK && job->out && (to_file || !taken))
        status = save_figures(job, report, error);
    else if (!job->out && job->json && !taken)
        ew_report_json(report, stdout);
    if (status != EW_OK)
        ew_report_text(report, stderr, NULL); /* so that the figures are not lost */
    else if (!job->json && !taken)
        status = ew_report_text(report, stderr, error);
    ew_report_free(report);
    return status == EW_OK ? close_live_files(&job->live, error) : status;
}

static ew_status claim_outputs(measure_job *job, ew_error *error) {
    const char **paths[OUTPUT_KINDS] = {&job->out, &job->live.trace_path, &job->live.metrics_path};
    for (output_kind kind = 0; kind < OUTPUT_KINDS; kind++) {
        EW_TRY(claim_output(kind, paths[kind], job->rank_paths[kind], error));
        for (output_kind other = 0; other < kind; other++)
            if (*paths[kind] && *paths[other] && strcmp(*paths[kind], *paths[other]) == 0)
                return EW_FAIL(error, EW_BAD_INPUT,
                               "--out, --trace and --prometheus need a file each");
    }
    return EW_OK;
}

static ew_status check_site(ew_site *site, ew_error *error) {
    site->has_intensity = site->grams_per_kwh >= 0;
    if (site->pue < 1)
        return EW_FAIL(error, EW_BAD_INPUT, "--pue is at least 1, such as 1.4");
    if (site->pue > 1 && !site->has_intensity)
        return EW_FAIL(error, EW_BAD_INPUT, "--pue needs --carbon-intensity");
    return EW_OK;
}

static ew_status join_ranks(measure_job *job, ew_error *error) {
    if (getenv("EVOWATT_GATHERED"))
        return EW_OK;
    ew_status status = ew_gathering_new(job->gather, &job->gathering, error);
    job->command.environment = job->gathering ? GATHERED : NULL;
    if (status == EW_OK || job->gather)
        return status;
    fprintf(stderr, "evowatt: warning: the figures are of this rank alone: %s\n", error->message);
    return EW_OK;
}

static ew_status check_clocks(const measure_job *job, ew_error *error) {
    bool any = job->governor;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        any |= job->levels[kind] > 0;
    if (any == job->set_clocks)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   any ? "that changes the whole machine for a while; allow it with --set-clocks"
                       : "--set-clocks needs a clock to set, such as --cpu-mhz 2000");
}

static ew_status hold_clocks(measure_job *job, ew_error *error) {
    EW_TRY(open_clocks(&job->guarded, error));
    job->held.clocks = job->guarded.clocks;
    if (!job->held.clocks)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "the command was not run; leave the clocks out");
    if (job->governor)
        EW_TRY(ew_clocks_set_governor(job->held.clocks, job->governor, error));
    return ew_pins_set(&job->held, job->levels, error);
}

static ew_status prepare(measure_job *job, ew_error *error) {
    EW_TRY(check_clocks(job, error));
    EW_TRY(check_site(&job->measurement.site, error));
    EW_TRY(claim_outputs(job, error));
    EW_TRY(join_ranks(job, error));
    if (job->json && !job->out)
        job->command.streams[STDOUT_FILENO] = STDERR_FILENO;
    recover_clocks();
    ew_meter_options options = {.interval = job->interval, .on_sample = on_sample, .user = job};
    EW_TRY(ew_meter_new(&options, &job->meter, error));
    job->measurement.meter = job->meter;
    if (job->idle > 0 && ew_meter_sensor_count(job->meter))
        EW_TRY(ew_meter_measure_idle(job->meter, job->idle, error));
    EW_TRY(open_runner(&job->launcher, job->meter, job->repeat > 1 || job->warmup, error));
    return job->set_clocks ? hold_clocks(job, error) : EW_OK;
}

/* Leaves in `last` how this process is to end, if that is not by the status. */
static ew_status measure(measure_job *job, ew_error *error) {
    EW_TRY(prepare(job, error));
    ew_status status = run_all(job, error);
    if (status == EW_INTERRUPTED)
        job->last =
            (ew_process_exit){.exit_status = EW_EXIT_SIGNALLED + job->launcher.signals.stop_signal,
                              .signal = job->launcher.signals.stop_signal};
    if (!close_clocks(&job->guarded) && status == EW_OK)
        status = EW_FAIL(error, EW_SYSTEM_ERROR, "some clocks are still changed");
    ew_status delivery = job->runs.seconds.count ? deliver(job, error) : EW_OK;
    return delivery != EW_OK || status == EW_INTERRUPTED ? delivery : status;
}

ew_status command_measure(int count, char **arguments, ew_error *error) {
    measure_job job = {.repeat = 1,
                       .measurement = {.repeats = &job.runs,
                                       .pins = &job.held,
                                       .site = {.grams_per_kwh = -1, .pue = 1}}};
    const option_group groups[] = {
        {"Options", measure_options, &job}, {"Clocks", clock_options, &job}, {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_COMMAND, .operand_name = "command"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    job.measurement.command = job.command.arguments = line.operands;
    if (status == EW_OK && !line.helped)
        status = measure(&job, error);
    close_clocks(&job.guarded);
    close_live_files(&job.live, NULL);
    ew_gathering_free(job.gathering);
    ew_runs_free(&job.runs);
    ew_meter_free(job.meter);
    ew_arena_free(&line.lists);
    if (!job.last.exit_status)
        return status;
    if (status != EW_OK)
        fprintf(stderr, "evowatt: %s\n", error->message);
    exit_like(job.last.exit_status, job.last.signal);
}
