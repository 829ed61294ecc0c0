#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/document.h"
#include "cli/energy/guard.h"
#include "cli/energy/runner.h"
#include "cli/measure/files.h"
#include "cli/options.h"
#include "evowatt/experiments.h"

static const char USAGE[] =
    "Usage: evowatt measure [OPTIONS] -- COMMAND [ARGUMENT...]\n\n"
    "Runs the command, and prints its seconds and joules on standard error. The command keeps its\n"
    "streams, gets the signals, and gives the exit status.\n";

enum { TRACE_ROWS = 1 << 18 };

typedef struct measure_job {
    uint32_t repeat;
    int32_t warmup;
    double idle, interval;
    const char *trace_path, *out;
    bool json, set_clocks;
    double levels[EW_CLOCK_KINDS];
    const char *governor;

    char rank_out[PATH_MAX], rank_trace[PATH_MAX];
    ew_meter *meter;
    guarded_clocks guarded;
    ew_pins held;
    runner launcher;
    ew_process command;
    ew_process_exit last;
    ew_runs runs;
    FILE *trace;
    char *trace_text;
    size_t trace_size;
} measure_job;

#define IN_JOB(member) offsetof(measure_job, member)

static const option_spec measure_options[] = {
    {"repeat", "N", OPTION_COUNT, IN_JOB(repeat), "run it N times, for the mean and spread"},
    {"warmup", "N", OPTION_NATURAL, IN_JOB(warmup), "run it N times before those"},
    {"idle", "SECONDS", OPTION_SECONDS, IN_JOB(idle),
     "first measure the idle power, for the joules above it"},
    {"trace", "FILE", OPTION_TEXT, IN_JOB(trace_path), "write the power over time as CSV"},
    {"interval", "SECONDS", OPTION_SECONDS, IN_JOB(interval),
     "between samples (default about 0.1)"},
    {"out", "FILE", OPTION_TEXT, IN_JOB(out), "write the figures there as JSON"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json),
     "no summary; without --out, JSON takes over standard output"},
    {0}};

static const option_spec clock_options[] = {
    {"set-clocks", NULL, OPTION_FLAG, IN_JOB(set_clocks), "allow those below; they are restored"},
    {"cpu-mhz", "F", OPTION_AMOUNT, IN_JOB(levels[EW_CLOCK_CPU]), "the CPU's clock"},
    {"governor", "NAME", OPTION_TEXT, IN_JOB(governor), "the CPU's governor"},
    {"core-mhz", "F", OPTION_AMOUNT, IN_JOB(levels[EW_CLOCK_GPU_CORE]), "the GPUs' core clock"},
    {"mem-mhz", "F", OPTION_AMOUNT, IN_JOB(levels[EW_CLOCK_GPU_MEMORY]), "the GPUs' memory clock"},
    {"power-limit-w", "P", OPTION_AMOUNT, IN_JOB(levels[EW_CLOCK_POWER_LIMIT]), "of each GPU"},
    {0}};

/* A run that fails ends the series. It is reported only if no good one came before it. */
static ew_status run_all(measure_job *job, ew_error *error) {
    for (int64_t run = -(int64_t)job->warmup; run < job->repeat; run++) {
        ew_energy energy;
        EW_TRY(run_program(&job->launcher, &job->command, &job->last, &energy, error));
        ew_pins_watch(&job->held);
        bool ending = job->last.exit_status || job->launcher.signals.stop_signal;
        if (ending ? run <= 0 : run >= 0) {
            EW_TRY(ew_runs_add(&job->runs, &energy, job->last.peak_bytes, error));
            if (job->trace)
                ew_trace_write_csv(job->meter, job->runs.seconds.count, job->trace);
        }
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

static ew_status deliver(const measure_job *job, ew_error *error) {
    const ew_measurement measurement = {.command = job->command.arguments,
                                        .exit_status = job->last.exit_status,
                                        .signal = job->last.signal,
                                        .meter = job->meter,
                                        .repeats = &job->runs,
                                        .pins = &job->held};
    ew_report *report;
    EW_TRY(ew_report_of_measurement(&measurement, &report, error));
    EW_TRY(add_arguments(report, error));
    ew_status status = EW_OK;
    if (job->out) {
        char *text = json_as_text(report);
        status = save_output(FIGURES_OUTPUT, job->out, text, error);
        free(text);
    } else if (job->json) {
        ew_report_json(report, stdout);
    }
    if (status != EW_OK)
        ew_report_text(report, stderr, NULL); /* so that the figures are not lost */
    else if (!job->json)
        status = ew_report_text(report, stderr, error);
    ew_report_free(report);
    if (job->trace)
        EW_TRY(save_output(TRACE_OUTPUT, job->trace_path,
                           fflush(job->trace) == 0 ? job->trace_text : NULL, error));
    return status;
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
    EW_TRY(claim_output(FIGURES_OUTPUT, &job->out, job->rank_out, error));
    EW_TRY(claim_output(TRACE_OUTPUT, &job->trace_path, job->rank_trace, error));
    if (job->out && job->trace_path && strcmp(job->out, job->trace_path) == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "--out and --trace need a file each");
    if (job->trace_path && !(job->trace = open_memstream(&job->trace_text, &job->trace_size)))
        return EW_FAIL_MEMORY(error);
    if (job->json && !job->out)
        job->command.streams[STDOUT_FILENO] = STDERR_FILENO;
    recover_clocks();
    ew_meter_options options = {.interval = job->interval,
                                .trace_points = job->trace ? TRACE_ROWS : 0,
                                .on_sample = ew_pins_watch,
                                .user = &job->held};
    EW_TRY(ew_meter_new(&options, &job->meter, error));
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
    measure_job job = {.repeat = 1};
    const option_group groups[] = {
        {"Options", measure_options, &job}, {"Clocks", clock_options, &job}, {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_COMMAND, .operand_name = "command"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    job.command.arguments = line.operands;
    if (status == EW_OK && !line.helped)
        status = measure(&job, error);
    close_clocks(&job.guarded);
    if (job.trace)
        fclose(job.trace);
    free(job.trace_text);
    ew_runs_free(&job.runs);
    ew_meter_free(job.meter);
    ew_arena_free(&line.lists);
    if (!job.last.exit_status)
        return status;
    if (status != EW_OK)
        fprintf(stderr, "evowatt: %s\n", error->message);
    exit_like(job.last.exit_status, job.last.signal);
}
