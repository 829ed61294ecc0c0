#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/tune/job.h"
#include "io/text.h"

static const char USAGE[] =
    "Usage: evowatt tune [OPTIONS] -- COMMAND [ARGUMENT...]\n\n"
    "Runs the command many times: samples a few settings, fits time and power, and measures the\n"
    "choice against the default. {threads}, {gpu_share} and {cpu_share} in the command are filled\n"
    "in; without {threads}, it gets OMP_NUM_THREADS and that many CPUs. A LIST is levels with "
    "commas,\n"
    "or auto. Name no knob, and all that apply are tuned.\n";

enum { MOST_REPEATS = 1000 };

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
    {"sweep", NULL, OPTION_FLAG, IN_JOB(sweep), "measure every setting of the grid"},
    {"repeat", "N", OPTION_COUNT, IN_JOB(repeat), "runs of each setting (default 2)"},
    {"confirm", "N", OPTION_NATURAL, IN_JOB(confirm),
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

static ew_status prepare(tune_job *job, ew_error *error) {
    if (job->repeat > MOST_REPEATS || job->confirm > MOST_REPEATS || job->confirm == 1)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "--repeat takes up to %d, and --confirm 0 or from 2 to as many: one run shows "
            "no noise",
            MOST_REPEATS);
    EW_TRY(read_goal(&job->request, &job->goal, error));
    EW_TRY(read_lists(job, error));
    EW_TRY(open_folder(&job->folder, NULL, error));
    job->samples.tasks = &job->task;
    job->samples.task_count = 1;
    job->discard = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (job->discard < 0)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot open /dev/null: %s", strerror(errno));
    job->complaints = job->show_output ? NULL : tmpfile();
    if (job->complaints)
        fcntl(fileno(job->complaints), F_SETFD, FD_CLOEXEC);
    recover_clocks();
    EW_TRY(ew_meter_new(&(ew_meter_options){.on_sample = watch_pins, .user = &job->held},
                        &job->meter, error));
    /* Signals are held from here, so before any clock changes. */
    EW_TRY(open_runner(&job->launcher, job->meter, true, error));
    EW_TRY(choose_knobs(job, error));
    return make_grid(job, error);
}

static ew_status deliver(tune_job *job, double seconds, ew_error *error) {
    json_t *document = tune_json(job, seconds);
    if (!document)
        return EW_FAIL_MEMORY(error);
    if (job->json)
        write_json(document, stdout);
    else
        print_tuning(job);
    ew_status status = job->folder.path ? save_result(&job->folder, document, error) : EW_OK;
    json_decref(document);
    if (status == EW_OK && job->folder.path && !job->quiet)
        fprintf(stderr, "Wrote %s, %s and %s to %s.\n", RESULT_FILE, REPORT_FILE, SAMPLES_FILE,
                ew_show_path(job->folder.path).text);
    return status;
}

static ew_status tune(tune_job *job, ew_error *error) {
    double started = ew_clock_seconds();
    EW_TRY(prepare(job, error));
    EW_TRY(warm_up(job, error));
    EW_TRY(take_samples(job, error));
    EW_TRY(choose_setting(job, error));
    EW_TRY(confirm_choice(job, error));
    /* Before the output, whose reader may have gone. */
    bool restored = close_clocks(&job->guarded);
    EW_TRY(deliver(job, ew_clock_seconds() - started, error));
    return restored ? EW_OK : EW_FAIL(error, EW_SYSTEM_ERROR, "some clocks are still changed");
}

static void close_job(tune_job *job) {
    close_clocks(&job->guarded);
    ew_meter_free(job->meter);
    free_plans(&job->made);
    ew_model_free(job->model);
    if (job->complaints)
        fclose(job->complaints);
    if (job->discard >= 0)
        close(job->discard);
    close_folder(&job->folder);
    ew_arena_free(&job->memory);
    close_runner(&job->launcher);
}

ew_status command_tune(int count, char **arguments, ew_error *error) {
    const char *const outputs[] = {SAMPLES_FILE, NULL};
    tune_job job = {.repeat = 2,
                    .confirm = 5,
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
        read_command(&job, line.operands);
        status = tune(&job, error);
    }
    if (status != EW_OK && job.folder.path && job.samples.count &&
        access(job.folder.journal_path, F_OK) == 0)
        fprintf(stderr, "The samples so far are in %s, for 'evowatt plan'.\n",
                ew_show_path(job.folder.journal_path).text);
    close_job(&job);
    ew_arena_free(&line.lists);
    if (status == EW_INTERRUPTED)
        exit_like(1, job.launcher.stop_signal);
    return status;
}
