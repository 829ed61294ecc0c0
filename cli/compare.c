#include "base/clock.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/compare/job.h"
#include "cli/energy/guard.h"

static const char USAGE[] =
    "Usage: evowatt compare MANIFEST... [OPTIONS]\n\n"
    "Builds the versions of a program, checks that their outputs agree, and runs them in turns.\n"
    "Gives each one's lines, seconds and joules, and where it really ran. A manifest is JSON, and\n"
    "its commands are run by the shell:\n\n"
    "  {\"name\": \"heat\", \"tolerance\": 1e-6, \"versions\": [\n"
    "    {\"name\": \"serial\", \"sources\": \"a.c\", \"build\": \"make a\", \"run\": \"./a\"},\n"
    "    {\"name\": \"cuda\", \"sources\": \"b.cu\", \"build\": \"make b\", \"run\": \"./b\"}]}\n";

#define IN_JOB(member) offsetof(compare_job, member)

static const option_spec run_options[] = {
    {"repeat", "N", OPTION_COUNT, IN_JOB(repeat), "timed runs of each version (default 5)"},
    {"warmup", "N", OPTION_NATURAL, IN_JOB(warmup), "untimed runs of each, besides the first"},
    {"timeout", "SECONDS", OPTION_SECONDS, IN_JOB(timeout), "for one build or run (default: none)"},
    {"config", "FILES", OPTION_LIST, IN_JOB(config), CONFIG_HELP},
    {0}};

static const option_spec output_options[] = {
    {"out", "DIR", OPTION_TEXT, IN_JOB(folder.path), "write the result and its report there"},
    {"overwrite", NULL, OPTION_FLAG, IN_JOB(folder.overwrite), "replace the run in DIR"},
    {"show-output", NULL, OPTION_FLAG, IN_JOB(show_output), "the commands', on standard error"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_JOB(quiet), "print no progress"},
    {0}};

static ew_status prepare(compare_job *job, const command_line *line, ew_error *error) {
    EW_TRY(open_counter(job->config, &job->counter, error));
    job->contests = ew_arena_allocate(&job->memory, line->operand_count, sizeof *job->contests);
    if (!job->contests)
        return EW_FAIL_MEMORY(error);
    job->contest_count = line->operand_count;
    for (size_t i = 0; i < job->contest_count; i++)
        EW_TRY(prepare_contest(job, &job->contests[i], line->operands[i], error));
    EW_TRY(open_folder(&job->folder, line->operands[0], error));
    recover_clocks();
    EW_TRY(ew_meter_new(NULL, &job->meter, error));
    EW_TRY(open_runner(&job->launcher, job->meter, false, error));
    return make_scratch(job, error);
}

/* What a script must not miss. A version that cannot run here is no failure. */
static ew_status verdict(const contest *match, ew_error *error) {
    const char *name = match->manifest.shared.name;
    bool any_ran = false;
    for (const version *one = match->versions; one < match->versions + match->count; one++) {
        any_ran |= one->state == RAN;
        if (one->state == RAN && one->output == DIFFERS)
            return EW_FAIL(error, EW_SYSTEM_ERROR, "%s: the output of '%s' differs: %s", name,
                           one->recipe->name, one->reason);
    }
    if (any_ran)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "%s: no version could run; for '%s', %s", name,
                   match->versions->recipe->name, match->versions->reason);
}

/* The figures are printed even if they cannot be saved. */
static ew_status deliver(const compare_job *job, double seconds, ew_error *error) {
    json_t *document = compare_document(job, seconds);
    if (!document)
        return EW_FAIL_MEMORY(error);
    ew_status status = job->folder.path ? save_result(&job->folder, document, error) : EW_OK;
    if (job->json)
        write_json(document, stdout);
    else
        print_contests(job);
    json_decref(document);
    for (size_t i = 0; i < job->contest_count && status == EW_OK; i++)
        status = verdict(&job->contests[i], error);
    return status;
}

static ew_status compare(compare_job *job, const command_line *line, ew_error *error) {
    double started = ew_clock_seconds();
    ew_status status = prepare(job, line, error);
    for (size_t i = 0; i < job->contest_count && status == EW_OK; i++)
        status = hold_contest(job, &job->contests[i], error);
    remove_scratch(job);
    close_runner(&job->launcher);
    return status == EW_OK ? deliver(job, ew_clock_seconds() - started, error) : status;
}

static void free_job(compare_job *job) {
    for (contest *match = job->contests; job->contest_count--; match++) {
        for (size_t i = 0; i < match->count; i++)
            json_decref(match->versions[i].each_run);
        ew_manifest_free(&match->manifest);
    }
    close_folder(&job->folder);
    ew_meter_free(job->meter);
    ew_codestat_free(job->counter);
    ew_arena_free(&job->memory);
}

ew_status command_compare(int count, char **arguments, ew_error *error) {
    static const char *const no_outputs[] = {NULL};
    compare_job job = {.repeat = 5, .folder = {.outputs = no_outputs, .lock = -1}};
    const option_group groups[] = {
        {"The runs", run_options, &job}, {"Output", output_options, &job}, {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_MANY, .operand_name = "manifest"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = compare(&job, &line, error);
    free_job(&job);
    ew_arena_free(&line.lists);
    if (job.launcher.stop_signal)
        exit_like(0, job.launcher.stop_signal);
    return status;
}
