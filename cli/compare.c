#include "evowatt/compare.h"
#include "base/error.h"
#include "base/strings/text.h"
#include "cli/commands.h"
#include "cli/energy/guard.h"
#include "cli/energy/runner.h"
#include "cli/folder.h"

static const char USAGE[] =
    "Usage: evowatt compare MANIFEST... [OPTIONS]\n\n"
    "Builds the versions of a program, checks that their outputs agree, and runs them in turns.\n"
    "Reports each one's lines of code, time and energy, and whether it ran on a GPU. A manifest\n"
    "is JSON, and its commands are run by the shell:\n\n"
    "  {\"name\": \"heat\", \"tolerance\": 1e-6, \"versions\": [\n"
    "    {\"name\": \"serial\", \"sources\": \"a.c\", \"build\": \"make a\", \"run\": \"./a\"},\n"
    "    {\"name\": \"cuda\", \"sources\": \"b.cu\", \"build\": \"make b\", \"run\": \"./b\"}]}\n";

typedef struct compare_job {
    ew_compare_options options;
    output_folder folder;
    bool show_output, json, quiet;
    ew_comparison *comparison;
} compare_job;

#define IN_JOB(member) offsetof(compare_job, member)

static const option_spec run_options[] = {
    {"repeat", "N", OPTION_COUNT, IN_JOB(options.repeat), "timed runs of each version (default 5)"},
    {"warmup", "N", OPTION_NATURAL, IN_JOB(options.warmup),
     "extra untimed runs of each version; the first run is never timed"},
    {"timeout", "SECONDS", OPTION_SECONDS, IN_JOB(options.timeout),
     "time limit for one build or run (default: none)"},
    {"config", "FILES", OPTION_LIST, IN_JOB(options.configs),
     "JSON files that add or extend frameworks, as for 'codestat'"},
    {0}};

static const option_spec output_options[] = {
    {"out", "DIR", OPTION_TEXT, IN_JOB(folder.path), "write the result and its report there"},
    {"overwrite", NULL, OPTION_FLAG, IN_JOB(folder.overwrite), "replace the run in DIR"},
    {"show-output", NULL, OPTION_FLAG, IN_JOB(show_output),
     "copy the commands' output to standard error"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_JOB(quiet), "print no progress"},
    {0}};

static void take_file(const ew_source_file *file, void *user) {
    (void)user;
    if (file->skipped)
        fprintf(stderr, "Not counted: %s: %s.\n", ew_show_path(file->path).text, file->skipped);
}

static void show_progress(const char *program, const char *version, const char *stage, void *user) {
    (void)user;
    fprintf(stderr, "%s, %s: %s\n", program, version, stage);
}

static ew_status compare(compare_job *job, const command_line *line, ew_error *error) {
    job->options.echo = job->show_output ? stderr : NULL;
    job->options.on_progress = job->quiet ? NULL : show_progress;
    EW_TRY(ew_comparison_new((const char *const *)line->operands, &job->options, &job->comparison,
                             error));
    EW_TRY(open_folder(&job->folder, line->operands[0], error));
    recover_clocks();
    signal(SIGCHLD, SIG_DFL);
    EW_TRY(ew_comparison_run(job->comparison, error));
    ew_report *report;
    EW_TRY(ew_report_of_comparison(job->comparison, &report, error));
    EW_TRY(add_arguments(report, error));
    /* The figures are printed even if they cannot be saved. */
    ew_status status = print_report(report, job->json, stdout, error);
    if (status == EW_OK && job->folder.path)
        status = save_result(&job->folder, report, error);
    ew_report_free(report);
    return status == EW_OK ? ew_comparison_check(job->comparison, error) : status;
}

ew_status command_compare(int count, char **arguments, ew_error *error) {
    static const char *const no_outputs[] = {NULL};
    compare_job job = {.options = {.forward_signals = true, .on_file = take_file},
                       .folder = {.outputs = no_outputs, .lock = -1}};
    const option_group groups[] = {
        {"The runs", run_options, &job}, {"Output", output_options, &job}, {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_MANY, .operand_name = "manifest"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = compare(&job, &line, error);
    int stop_signal = job.comparison ? ew_comparison_signal(job.comparison) : 0;
    ew_comparison_free(job.comparison);
    close_folder(&job.folder);
    ew_arena_free(&line.lists);
    if (stop_signal)
        exit_like(0, stop_signal);
    return status;
}
