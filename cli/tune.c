#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/library.h"
#include "base/strings/text.h"
#include "cli/commands.h"
#include "cli/energy/guard.h"
#include "cli/folder.h"
#include "cli/tune/job.h"

static const char USAGE[] =
    "Usage: evowatt tune [OPTIONS] -- COMMAND [ARGUMENT...]\n\n"
    "Runs the command many times: samples a few settings, fits time and power, and measures the\n"
    "choice against the default. {threads}, {gpu_share} and {cpu_share} in the command are filled\n"
    "in; without {threads}, it gets OMP_NUM_THREADS and that many CPUs. A LIST is levels with "
    "commas,\n"
    "or auto. Name no knob, and all that apply are tuned.\n";

static const char SAMPLES_FILE[] = "samples.csv";
enum { MOST_THREADS = 65536, MESSAGE_TAIL = 400 };

typedef struct tune_job {
    const char *lists[EW_KNOBS];
    ew_tune_options options;
    bool set_clocks, show_output, json, quiet;
    goal_request request;
    output_folder folder;

    tuned_command command;
    ew_knob_levels knobs[EW_KNOBS];
    double levels[EW_KNOBS][EW_MOST_LEVELS];
    int discard;    /* the command's standard output */
    FILE *messages; /* its standard error */
    ew_meter *meter;
    guarded_clocks guarded;
    ew_pins pins;
    runner launcher;
    ew_tune_result *tuning;
} tune_job;

#define IN_JOB(member) offsetof(tune_job, member)

static const option_spec knob_options[] = {
    {"threads", "LIST", OPTION_LIST, IN_JOB(lists[EW_KNOB_THREADS]), "such as 1,2,4,8"},
    {"gpu-share", "LIST", OPTION_LIST, IN_JOB(lists[EW_KNOB_GPU_SHARE]),
     "of the work, from 0 to 1; a search's --split"},
    {"set-clocks", NULL, OPTION_FLAG, IN_JOB(set_clocks),
     "allow the four below; they are restored"},
    {"cpu-mhz", "LIST", OPTION_LIST, IN_JOB(lists[EW_KNOB_CPU_MHZ]), "the CPU's clock"},
    {"core-mhz", "LIST", OPTION_LIST, IN_JOB(lists[EW_KNOB_CORE_MHZ]), "the GPUs' core clock"},
    {"mem-mhz", "LIST", OPTION_LIST, IN_JOB(lists[EW_KNOB_MEM_MHZ]), "the GPUs' memory clock"},
    {"power-limit-w", "LIST", OPTION_LIST, IN_JOB(lists[EW_KNOB_POWER_LIMIT_W]), "of each GPU"},
    {0}};

static const option_spec run_options[] = {
    {"sweep", NULL, OPTION_FLAG, IN_JOB(options.sweep), "measure every setting of the grid"},
    {"repeat", "N", OPTION_COUNT, IN_JOB(options.repeat), "runs of each setting (default 2)"},
    {"confirm", "N", OPTION_NATURAL, IN_JOB(options.confirm),
     "runs of the choice and of the default (default 5); 0 for none"},
    {0}};

static const option_spec output_options[] = {
    {"out", "DIR", OPTION_TEXT, IN_JOB(folder.path),
     "write the result, its report and samples.csv"},
    {"overwrite", NULL, OPTION_FLAG, IN_JOB(folder.overwrite), "replace the run in DIR"},
    {"show-output", NULL, OPTION_FLAG, IN_JOB(show_output), "the command's, on standard error"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_JOB(quiet), "print no progress"},
    {0}};

static ew_status read_list(const char *list, ew_knob knob, double *values, size_t *count,
                           ew_error *error) {
    for (const char *at = list; strcmp(list, "auto") != 0 && at;) {
        char *end;
        double value = strtod(at, &end);
        bool fits = knob == EW_KNOB_GPU_SHARE ? value >= 0 && value <= 1
                    : knob == EW_KNOB_THREADS
                        ? value >= 1 && value <= MOST_THREADS && value == floor(value)
                        : value > 0 && isfinite(value);
        if (end == at || (*end && *end != ',') || !fits || *count == EW_MOST_LEVELS)
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "the levels of %s are auto, or up to %d %s with commas between; not '%s'",
                ew_knob_name(knob), EW_MOST_LEVELS,
                knob == EW_KNOB_GPU_SHARE ? "numbers from 0 to 1"
                : knob == EW_KNOB_THREADS ? "whole numbers from 1"
                                          : "numbers above 0",
                list);
        values[(*count)++] = value;
        at = *end ? end + 1 : NULL;
    }
    return EW_OK;
}

static ew_status read_lists(tune_job *job, ew_error *error) {
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++) {
        if (!job->lists[knob])
            continue;
        ew_knob_levels *levels = &job->knobs[job->options.knob_count++];
        *levels = (ew_knob_levels){knob, job->levels[knob], 0};
        EW_TRY(read_list(job->lists[knob], knob, job->levels[knob], &levels->count, error));
    }
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (job->lists[ew_clock_knob(kind)] && !job->set_clocks)
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "--%s changes the whole machine for a while; allow that with --set-clocks",
                ew_clock_option(kind));
    if (job->lists[EW_KNOB_GPU_SHARE] && !job->command.names_share)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--gpu-share needs {gpu_share} in the command, or a search with --devices "
                       "cpu,ID and no --split");
    return EW_OK;
}

static ew_status refuse_failure(const tune_job *job, const ew_tune_result *tuning,
                                const ew_setting *setting, int exit_status, ew_error *error) {
    char last[MESSAGE_TAIL + 1] = "", text[EW_SETTING_TEXT];
    if (job->messages) {
        off_t size = lseek(fileno(job->messages), 0, SEEK_END);
        ssize_t length = pread(fileno(job->messages), last, MESSAGE_TAIL,
                               size > MESSAGE_TAIL ? size - MESSAGE_TAIL : 0);
        last[length > 0 ? length - (last[length - 1] == '\n') : 0] = '\0';
    }
    return EW_FAIL(
        error, EW_SYSTEM_ERROR, "the command failed with status %d at %s%s%s", exit_status,
        setting ? ew_setting_text(tuning->samples.uses, *setting, text) : "its default setting",
        *last ? "; its last words: " : "", ew_make_printable(last));
}

static ew_status run_once(const ew_tune_result *tuning, const ew_setting *setting,
                          ew_energy *energy, void *user, ew_error *error) {
    tune_job *job = user;
    ew_arena memory = {0};
    ew_process process;
    ew_process_exit outcome = {0};
    ew_status status = make_program(&job->command, tuning, setting, &memory, &process, error);
    process.streams[STDOUT_FILENO] = job->show_output ? STDERR_FILENO : job->discard;
    if (job->messages && ftruncate(fileno(job->messages), 0) == 0) {
        process.streams[STDERR_FILENO] = fileno(job->messages);
        lseek(fileno(job->messages), 0, SEEK_SET);
    }
    if (status == EW_OK)
        status = run_program(&job->launcher, &process, &outcome, energy, error);
    ew_arena_free(&memory);
    if (job->launcher.signals.stop_signal)
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    return status == EW_OK && outcome.exit_status
               ? refuse_failure(job, tuning, setting, outcome.exit_status, error)
               : status;
}

static bool is_default(const ew_tune_result *tuning, const ew_setting *setting, void *user) {
    return runs_as_default(&((tune_job *)user)->command, tuning, setting);
}

static void warn(const char *message, void *user) {
    (void)user;
    fprintf(stderr, "evowatt: warning: %s\n", message);
}

/* Samples are saved after every run, so that a sweep which is cut short loses nothing. */
static ew_status take_trial(const ew_tune_result *tuning, const ew_tune_trial *trial, void *user,
                            ew_error *error) {
    const tune_job *job = user;
    const ew_samples *samples = &tuning->samples;
    const ew_sample *sample = &trial->sample;
    char text[EW_SETTING_TEXT];
    if (!job->quiet) {
        if (trial->planned)
            fprintf(stderr, "[%zu/%zu] %s", samples->count, trial->planned,
                    ew_setting_text(samples->uses, sample->setting, text));
        else
            fprintf(stderr, "[check] %s", trial->of_choice ? "the choice" : "the default");
        fprintf(stderr, ": %.3f s, %.4g J %s\n", sample->seconds, sample->seconds * sample->watts,
                samples->estimated ? "estimated" : "measured");
    }
    return trial->planned && job->folder.path
               ? ew_samples_write(samples, job->folder.journal_path, error)
               : EW_OK;
}

static ew_status prepare(tune_job *job, ew_error *error) {
    EW_TRY(read_goal(&job->request, &job->options.goal, error));
    EW_TRY(read_lists(job, error));
    EW_TRY(open_folder(&job->folder, NULL, error));
    job->discard = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (job->discard < 0)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot open /dev/null: %s", strerror(errno));
    job->messages = job->show_output ? NULL : tmpfile();
    if (job->messages)
        fcntl(fileno(job->messages), F_SETFD, FD_CLOEXEC);
    recover_clocks();
    EW_TRY(ew_meter_new(&(ew_meter_options){.on_sample = ew_pins_watch, .user = &job->pins},
                        &job->meter, error));
    /* Signals are held from here, so before any clock changes. */
    EW_TRY(open_runner(&job->launcher, job->meter, true, error));
    if (job->set_clocks)
        EW_TRY(open_clocks(&job->guarded, error));
    job->pins.clocks = job->guarded.clocks;
    job->options.pins = job->set_clocks ? &job->pins : NULL;
    job->options.meter = job->meter;
    job->options.name = job->command.task;
    job->options.splits = job->command.names_share;
    return EW_OK;
}

static ew_status deliver(tune_job *job, ew_error *error) {
    ew_report *report;
    char *line =
        job->tuning->verdict == EW_TUNE_RECOMMENDED ? shell_line(&job->command, job->tuning) : NULL;
    ew_status status = ew_report_of_tuning(job->tuning, job->command.typed, line, &report, error);
    free(line);
    EW_TRY(status);
    EW_TRY(add_arguments(report, error));
    status = print_report(report, job->json, stdout, error);
    if (status == EW_OK && job->folder.path)
        status = save_result(&job->folder, report, error);
    ew_report_free(report);
    if (status == EW_OK && job->folder.path && !job->quiet)
        fprintf(stderr, "Wrote %s, %s and %s to %s.\n", RESULT_FILE, REPORT_FILE, SAMPLES_FILE,
                ew_show_path(job->folder.path).text);
    return status;
}

static ew_status tune(tune_job *job, ew_error *error) {
    EW_TRY(prepare(job, error));
    EW_TRY(ew_tune(&job->options, &job->tuning, error));
    /* Before the output, whose reader may have gone. */
    bool restored = close_clocks(&job->guarded);
    EW_TRY(deliver(job, error));
    return restored ? EW_OK : EW_FAIL(error, EW_SYSTEM_ERROR, "some clocks are still changed");
}

static void close_job(tune_job *job) {
    close_clocks(&job->guarded);
    ew_meter_free(job->meter);
    ew_tune_result_free(job->tuning);
    if (job->messages)
        fclose(job->messages);
    if (job->discard >= 0)
        close(job->discard);
    close_folder(&job->folder);
    ew_signals_release(&job->launcher.signals);
}

ew_status command_tune(int count, char **arguments, ew_error *error) {
    const char *const outputs[] = {SAMPLES_FILE, NULL};
    tune_job job = {.options = {.repeat = 2,
                                .confirm = 5,
                                .knobs = job.knobs,
                                .run = run_once,
                                .is_default = is_default,
                                .on_trial = take_trial,
                                .on_warning = warn,
                                .user = &job},
                    .request = NO_GOAL_REQUEST,
                    .folder = {.outputs = outputs, .journal = SAMPLES_FILE, .lock = -1},
                    .discard = -1};
    const option_group groups[] = {{"The goal", goal_options, &job.request},
                                   {"The knobs", knob_options, &job},
                                   {"The runs", run_options, &job},
                                   {"Output", output_options, &job},
                                   {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_COMMAND, .operand_name = "command"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped) {
        job.command = read_command(line.operands);
        status = tune(&job, error);
    }
    if (status != EW_OK && job.folder.path && job.tuning && job.tuning->samples.count &&
        access(job.folder.journal_path, F_OK) == 0)
        fprintf(stderr, "The samples so far are in %s, for 'evowatt plan'.\n",
                ew_show_path(job.folder.journal_path).text);
    close_job(&job);
    ew_arena_free(&line.lists);
    if (status == EW_INTERRUPTED)
        exit_like(1, job.launcher.signals.stop_signal);
    return status;
}
