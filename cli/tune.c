#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/library.h"
#include "base/strings/text.h"
#include "cli/commands.h"
#include "cli/energy/guard.h"
#include "cli/folder.h"
#include "cli/tune/knobs.h"

static const char USAGE[] =
    "Usage: evowatt tune [OPTIONS] -- COMMAND [ARGUMENT...]\n\n"
    "Runs the command at several settings to find the best one, and checks that against the\n"
    "default. {threads}, {gpu_share}, {cpu_share} and each knob's {NAME} are replaced in the\n"
    "command. Without {threads}, it gets OMP_NUM_THREADS and that many CPUs. A LIST is values\n"
    "separated by commas, or auto. If you name no knob, all that apply are tuned.\n";

static const char SAMPLES_FILE[] = "samples.csv";
enum { MESSAGE_TAIL = 400 };

typedef struct tune_job {
    knob_request knobs;
    ew_tune_options options;
    bool show_output, json, quiet;
    double timeout;
    goal_request request;
    output_folder folder;

    tuned_command command;
    char checkpoint[PATH_MAX];
    int discard;    /* the command's standard output */
    FILE *messages; /* its standard error */
    ew_meter *meter;
    guarded_clocks guarded;
    ew_pins pins;
    runner launcher;
    ew_tune_result *tuning;
} tune_job;

#define IN_JOB(member) offsetof(tune_job, member)

static const option_spec run_options[] = {
    {"sweep", NULL, OPTION_FLAG, IN_JOB(options.sweep), "measure every setting of the grid"},
    {"repeat", "N", OPTION_COUNT, IN_JOB(options.repeat),
     "runs of each setting (default: 2 in a sweep, else as needed)"},
    {"trials", "N", OPTION_COUNT, IN_JOB(options.trials),
     "limit the search to N runs (default: at most a third of a sweep)"},
    {"timeout", "SECONDS", OPTION_SECONDS, IN_JOB(timeout),
     "skip a setting whose run takes longer"},
    {"confirm", "N", OPTION_NATURAL, IN_JOB(options.confirm),
     "final runs of the choice and of the default (default 5); 0 for none"},
    {0}};

static const option_spec output_options[] = {
    {"out", "DIR", OPTION_TEXT, IN_JOB(folder.path),
     "write the result, its report and samples.csv"},
    {"resume", NULL, OPTION_FLAG, IN_JOB(folder.resume), "continue from the runs saved in DIR"},
    {"overwrite", NULL, OPTION_FLAG, IN_JOB(folder.overwrite), "replace the run in DIR"},
    {"show-output", NULL, OPTION_FLAG, IN_JOB(show_output),
     "show the command's output on standard error"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_JOB(quiet), "print no progress"},
    {0}};

static ew_status refuse_failure(const tune_job *job, const ew_tune_result *tuning,
                                const ew_setting *setting, ew_process_exit outcome,
                                ew_error *error) {
    char last[MESSAGE_TAIL + 1] = "", text[EW_SETTING_TEXT];
    if (job->messages) {
        off_t size = lseek(fileno(job->messages), 0, SEEK_END);
        ssize_t length = pread(fileno(job->messages), last, MESSAGE_TAIL,
                               size > MESSAGE_TAIL ? size - MESSAGE_TAIL : 0);
        last[length > 0 ? length - (last[length - 1] == '\n') : 0] = '\0';
    }
    char how[64] = "ran out of time";
    if (!outcome.timed_out)
        snprintf(how, sizeof how, "failed with status %d", outcome.exit_status);
    return EW_FAIL(error, EW_SYSTEM_ERROR, "the command %s at %s%s%s", how,
                   setting ? ew_samples_setting_text(&tuning->samples, *setting, text)
                           : "its default setting",
                   *last ? "; its last words: " : "", ew_make_printable(last));
}

static ew_status run_once(const ew_tune_result *tuning, const ew_setting *setting,
                          ew_energy *energy, void *user, ew_error *error) {
    tune_job *job = user;
    ew_arena memory = {0};
    ew_process process;
    ew_process_exit outcome = {0};
    ew_status status = make_program(&job->command, tuning, setting, &memory, &process, error);
    process.timeout = job->timeout;
    process.own_group = job->timeout > 0;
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
    /* A program that is itself a knob's value may be missing like any other setting. */
    if (status == EW_BAD_INPUT && outcome.exit_status && strchr(*job->command.typed, '{'))
        return EW_SYSTEM_ERROR;
    return status == EW_OK && outcome.exit_status
               ? refuse_failure(job, tuning, setting, outcome, error)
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
            fprintf(stderr, "[%zu/%zu] %s", samples->count + tuning->failure_count, trial->planned,
                    ew_samples_setting_text(samples, sample->setting, text));
        else
            fprintf(stderr, "[check] %s", trial->of_choice ? "the choice" : "the default");
        fprintf(stderr, ": %.3f s, %.4g J %s\n", sample->seconds, sample->seconds * sample->watts,
                samples->estimated ? "estimated" : "measured");
    }
    return trial->planned && job->folder.path
               ? ew_samples_write(samples, job->folder.journal_path, error)
               : EW_OK;
}

/* The checkpoint lies beside the samples, and so is staged while an earlier run has to be kept. */
static void place_checkpoint(tune_job *job) {
    output_folder *folder = &job->folder;
    if (!folder->path)
        return;
    job->options.checkpoint =
        (folder->replaces ? staged_path : path_in_folder)(folder, CHECKPOINT_FILE, job->checkpoint);
    if (folder->resume && access(job->checkpoint, F_OK) == 0)
        job->options.resume = job->checkpoint;
    if (!job->quiet)
        announce_resuming(folder);
}

static ew_status save(const tune_job *job, const ew_report *report, ew_error *error) {
    char path[PATH_MAX];
    EW_TRY(ew_samples_write(&job->tuning->samples, job->folder.journal_path, error));
    EW_TRY(save_result(&job->folder, report, error));
    if (rename(job->checkpoint, path_in_folder(&job->folder, CHECKPOINT_FILE, path)) == 0)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot replace %s: %s", path, strerror(errno));
}

static ew_status prepare(tune_job *job, ew_error *error) {
    EW_TRY(read_goal(&job->request, &job->options.goal, error));
    EW_TRY(open_folder(&job->folder, NULL, error));
    place_checkpoint(job);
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
    if (job->knobs.set_clocks)
        EW_TRY(open_clocks(&job->guarded, error));
    job->pins.clocks = job->guarded.clocks;
    job->options.pins = job->knobs.set_clocks ? &job->pins : NULL;
    job->options.meter = job->meter;
    job->options.name = job->command.task;
    job->options.identity = job->command.identity;
    job->options.splits = job->command.names_share;
    return EW_OK;
}

static ew_status deliver(tune_job *job, ew_error *error) {
    ew_report *report;
    char *line = ew_tune_recommends(job->tuning) ? shell_line(&job->command, job->tuning) : NULL;
    ew_status status = ew_report_of_tuning(job->tuning, job->command.typed, line, &report, error);
    free(line);
    EW_TRY(status);
    EW_TRY(add_arguments(report, error));
    status = print_report(report, job->json, stdout, error);
    if (status == EW_OK && job->folder.path)
        status = save(job, report, error);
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
    tune_job job = {.options = {.skips_failures = true,
                                .confirm = 5,

                                .run = run_once,
                                .is_default = is_default,
                                .on_trial = take_trial,
                                .on_warning = warn,
                                .user = &job},
                    .request = NO_GOAL_REQUEST,
                    .folder = {.outputs = outputs, .journal = SAMPLES_FILE, .lock = -1},
                    .discard = -1};
    const option_group groups[] = {{"The goal", goal_options, &job.request},
                                   {"The knobs", knob_options, &job.knobs},
                                   {"The runs", run_options, &job},
                                   {"Output", output_options, &job},
                                   {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_COMMAND, .operand_name = "command"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = read_knob_request(&job.knobs, line.operands, &line.lists, &job.options,
                                   &job.command, error);
    if (status == EW_OK && !line.helped)
        status = tune(&job, error);
    if (status != EW_OK && job.folder.path && job.tuning && job.tuning->samples.count &&
        access(job.folder.journal_path, F_OK) == 0)
        fprintf(stderr, "The samples so far are in %s. Add --resume to go on.\n",
                ew_show_path(job.folder.journal_path).text);
    close_job(&job);
    ew_arena_free(&line.lists);
    if (status == EW_INTERRUPTED)
        exit_like(1, job.launcher.signals.stop_signal);
    return status;
}
