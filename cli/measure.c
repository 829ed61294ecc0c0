#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/energy/guard.h"
#include "cli/energy/output.h"
#include "cli/energy/repeats.h"
#include "cli/energy/runner.h"
#include "cli/options.h"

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
    bool json;

    ew_meter *meter;
    runner launcher;
    program command;
    program_outcome last;
    repeats runs;
    uint64_t peak_bytes;
    json_t *each_run;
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

/* A link or a device, such as /dev/stderr, must be written to and not replaced. */
static bool is_special(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

/* Before the run, which may be long and hard to repeat. */
static ew_status check_output(const char *option, const char *path, ew_error *error) {
    char folder[PATH_MAX];
    struct stat facts;
    if (!path)
        return EW_OK;
    snprintf(folder, sizeof folder, "%s", path);
    if (!*path || path[strlen(path) - 1] == '/' ||
        (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode)))
        return EW_FAIL(error, EW_BAD_INPUT, "%s needs a file's name, not '%s'", option, path);
    if (access(is_special(path) ? path : dirname(folder), W_OK) != 0)
        return EW_FAIL(error, EW_BAD_INPUT, "cannot write %s: %s; choose another %s", path,
                       strerror(errno), option);
    return EW_OK;
}

static ew_status save_line(const char *path, const char *text, const char *end, ew_error *error) {
    if (!text)
        return EW_FAIL_MEMORY(error);
    if (!is_special(path)) {
        ew_atomic_file file;
        EW_TRY(ew_atomic_file_open(&file, path, error));
        fprintf(file.stream, "%s%s", text, end);
        return ew_atomic_file_commit(&file, error);
    }
    FILE *stream = fopen(path, strncmp(path, "/dev/", strlen("/dev/")) == 0 ? "ae" : "we");
    bool written = stream && fprintf(stream, "%s%s", text, end) >= 0;
    if (stream && fclose(stream) == 0 && written)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write %s: %s", path, strerror(errno));
}

static void keep_run(measure_job *job) {
    const ew_energy *energy = &job->last.energy;
    repeats_add(&job->runs, energy);
    if (job->last.peak_bytes > job->peak_bytes)
        job->peak_bytes = job->last.peak_bytes;
    json_push(&job->each_run, json_pack("{sf sf so so}", "seconds", energy->seconds, "cpu_seconds",
                                        energy->cpu_seconds, "joules", json_figure(energy->joules),
                                        "estimate", estimate_json(energy)));
    if (job->trace)
        write_trace(job->trace, job->meter, job->runs.seconds.count);
}

/* A run that fails ends the series. It is reported only if no good one came before it. */
static ew_status run_all(measure_job *job, ew_error *error) {
    for (int64_t run = -(int64_t)job->warmup; run < job->repeat; run++) {
        EW_TRY(run_program(&job->launcher, &job->command, &job->last, error));
        bool ending = job->last.exit_status || job->launcher.stop_signal;
        if (ending ? run <= 0 : run >= 0)
            keep_run(job);
        if (ending)
            break;
    }
    return EW_OK;
}

static void print_spread(const char *title, const spread *values, const char *unit) {
    if (!isnan(values->mean))
        fprintf(stderr, "  %-17s %.4g %s +- %.2g, from %.4g to %.4g\n", title, values->mean, unit,
                spread_deviation(values), values->least, values->most);
}

static void print_summary(const measure_job *job) {
    const repeats *runs = &job->runs;
    if (job->last.signal)
        fprintf(stderr, "The command was ended by signal %d.\n", job->last.signal);
    else if (job->last.exit_status)
        fprintf(stderr, "The command failed with status %d.\n", job->last.exit_status);
    if (runs->seconds.count > 1) {
        fprintf(stderr, "Mean and standard deviation of %zu runs:\n", runs->seconds.count);
        print_spread("time", &runs->seconds, "s");
        print_spread("measured energy", &runs->joules, "J");
        print_spread("estimated energy", &runs->estimated_joules, "J");
    }
    fprintf(stderr, "Time: %.3f s, with %.3f s on the CPU and %.1f MiB at most\n",
            runs->mean.seconds, runs->mean.cpu_seconds, (double)job->peak_bytes / (1 << 20));
    print_energy(stderr, job->meter, &runs->mean, true);
}

static json_t *measure_json(const measure_job *job) {
    const ew_energy *mean = &job->runs.mean;
    json_t *run = json_pack(
        "{so so si so sf sf sI so so sO}", "arguments", arguments_json(), "command",
        words_json(job->command.arguments), "exit_status", job->last.exit_status, "signal",
        job->last.signal ? json_integer(job->last.signal) : json_null(), "seconds", mean->seconds,
        "cpu_seconds", mean->cpu_seconds, "peak_bytes", (json_int_t)job->peak_bytes, "energy",
        energy_json(job->meter, mean), "repeats", repeats_json(&job->runs), "runs", job->each_run);
    json_t *document = json_document("measure", json_null(), run);
    json_object_del(document, "result");
    return document;
}

static ew_status deliver(measure_job *job, ew_error *error) {
    ew_status status = EW_OK;
    if (job->out) {
        json_t *document = measure_json(job);
        char *text = json_dumps(document, JSON_INDENT(2));
        status = save_line(job->out, text, "\n", error);
        free(text);
        json_decref(document);
    } else if (job->json) {
        status = print_document(measure_json(job), error);
    }
    if (!job->json || status != EW_OK)
        print_summary(job);
    if (job->trace)
        EW_TRY(save_line(job->trace_path, fflush(job->trace) == 0 ? job->trace_text : NULL, "",
                         error));
    return status;
}

static ew_status prepare(measure_job *job, ew_error *error) {
    EW_TRY(check_output("--out", job->out, error));
    EW_TRY(check_output("--trace", job->trace_path, error));
    if (job->out && job->trace_path && strcmp(job->out, job->trace_path) == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "--out and --trace need a file each");
    job->each_run = json_array();
    if (job->trace_path && !(job->trace = open_memstream(&job->trace_text, &job->trace_size)))
        return EW_FAIL_MEMORY(error);
    if (job->json && !job->out)
        job->command.streams[STDOUT_FILENO] = STDERR_FILENO;
    recover_clocks();
    ew_meter_options options = {.interval = job->interval,
                                .trace_points = job->trace ? TRACE_ROWS : 0};
    EW_TRY(ew_meter_new(&options, &job->meter, error));
    if (job->idle > 0 && ew_meter_sensor_count(job->meter))
        EW_TRY(ew_meter_measure_idle(job->meter, job->idle, error));
    return open_runner(&job->launcher, job->meter, job->repeat > 1 || job->warmup, error);
}

/* Leaves in `last` how this process is to end, if that is not by the status. */
static ew_status measure(measure_job *job, ew_error *error) {
    EW_TRY(prepare(job, error));
    ew_status status = run_all(job, error);
    if (status == EW_INTERRUPTED)
        job->last = (program_outcome){.exit_status = 128 + job->launcher.stop_signal,
                                      .signal = job->launcher.stop_signal};
    ew_status delivery = job->runs.seconds.count ? deliver(job, error) : EW_OK;
    return delivery != EW_OK || status == EW_INTERRUPTED ? delivery : status;
}

ew_status command_measure(int count, char **arguments, ew_error *error) {
    measure_job job = {.repeat = 1};
    const option_group groups[] = {{"Options", measure_options, &job}, {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_COMMAND, .operand_name = "command"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    job.command.arguments = line.operands;
    if (status == EW_OK && !line.helped)
        status = measure(&job, error);
    if (job.trace)
        fclose(job.trace);
    free(job.trace_text);
    json_decref(job.each_run);
    ew_meter_free(job.meter);
    ew_arena_free(&line.lists);
    if (!job.last.exit_status)
        return status;
    if (status != EW_OK)
        fprintf(stderr, "evowatt: %s\n", error->message);
    exit_like(job.last.exit_status, job.last.signal);
}
