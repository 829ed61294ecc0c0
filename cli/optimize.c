#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/strings/number.h"
#include "cli/commands.h"
#include "cli/optimize/job.h"

static const char USAGE[] =
    "Usage: evowatt optimize --problem NAME [--dim D] [OPTIONS]\n"
    "       evowatt optimize --command CMD --dim D --bounds LO:HI [OPTIONS]\n"
    "       evowatt optimize --source FILE --dim D --bounds LO:HI [OPTIONS]\n\n"
    "Minimises a function, or finds the Pareto front of several objectives. CMD reads one point\n"
    "per line, and answers each with a line of its objectives, then its constraints, which are\n"
    "met at 0 or below, and then its equalities. Lists take commas,\n"
    "as in --bounds width=1:5,rate=1e-6:1:log,layers=1:9:int,solver=cg/lu.\n";

static const char *const OUTPUTS[] = {"solutions.csv", "history.csv", "evaluations.csv",
                                      "values.csv", NULL};

#define IN_JOB(member) offsetof(optimize_job, member)

static const option_spec function_options[] = {
    {"problem", "NAME", OPTION_TEXT, IN_JOB(named.name),
     "a test problem, such as rastrigin, zdt1, dtlz2 or lsgo1"},
    {"shift", "SEED", OPTION_SEED, IN_JOB(named.shift),
     "move the test problem's optimum to a random point (0: do not move it)"},
    {"offset", "VALUE", OPTION_NUMBER, IN_JOB(named.offset),
     "add a constant to the test problem's values"},
    {"data", "DIR", OPTION_TEXT, IN_JOB(named.data), "the folder of the LSGO suite's files"},
    {"source", "FILE", OPTION_TEXT, IN_JOB(source),
     "a C file that defines double objective(const double *x, int n)"},
    {"command", "CMD", OPTION_TEXT, IN_JOB(problem.command),
     "a shell command; one copy runs per thread"},
    {"objectives", "M", OPTION_COUNT, IN_JOB(named.objectives),
     "number of objectives of CMD (default 1; 2 for nsga2) or of DTLZ (3)"},
    {"constraints", "K", OPTION_NATURAL, IN_JOB(constraints),
     "number of inequality constraints of CMD (default 0)"},
    {"equalities", "E", OPTION_NATURAL, IN_JOB(equalities),
     "number of equality constraints of CMD (default 0)"},
    {"tolerance", "T", OPTION_AMOUNT, IN_JOB(problem.tolerance),
     "how near 0 an equality must come (default 1e-6)"},
    {"noisy", NULL, OPTION_FLAG, IN_JOB(problem.noisy),
     "the function is noisy (the default algorithm tests real variables)"},
    {"timeout", "SECONDS", OPTION_SECONDS, IN_JOB(options.timeout),
     "wait for an answer (default: 1h, then 100 x the slowest, at least 30)"},
    {"retries", "N", OPTION_NATURAL, IN_JOB(retries),
     "retries of a point after a crash or a time-out (default 2)"},
    {"evaluate", "FILE", OPTION_TEXT, IN_JOB(evaluate),
     "only evaluate the points in FILE, one per line"},
    {0}};

static const option_spec variable_options[] = {
    {"dim", "D", OPTION_COUNT, IN_JOB(named.variables), "number of variables"},
    {"bounds", "LO:HI", OPTION_LIST, IN_JOB(bounds),
     "for all variables or for each: [NAME=]LO:HI[:log][:int] or A/B/C"},
    {"integers", "LIST", OPTION_LIST, IN_JOB(integers),
     "the integer variables: all, or numbers from 1 such as 1,3-5"},
    {"start", "POINT", OPTION_TEXT, IN_JOB(start), "a point to start from, such as 0.5,2"},
    {"starts", "FILE", OPTION_TEXT, IN_JOB(starts), "a file of starting points, one per line"},
    {"encoding", "NAME", OPTION_TEXT, IN_JOB(encoding),
     "encoding of a file of points, such as UTF-16 or Windows-1252"},
    {0}};

static const option_spec search_options[] = {
    {"algorithm", "NAME", OPTION_TEXT, IN_JOB(options.algorithm),
     "auto (default), portfolio, pso, cso, de, cmaes or nsga2"},
    {"seed", "N", OPTION_SEED, IN_JOB(options.seed),
     "the same seed gives the same result (default 1)"},
    {"evaluations", "N", OPTION_BUDGET, IN_JOB(options.evaluations),
     "stop after N evaluations, on all islands together"},
    {"generations", "N", OPTION_BUDGET, IN_JOB(options.generations), "stop after N generations"},
    {"time", "SECONDS", OPTION_SECONDS, IN_JOB(options.seconds),
     "stop after this long; also 5m or 2h"},
    {"target", "VALUE", OPTION_NUMBER, IN_JOB(options.target), "stop at this value or below"},
    {"stall", "N", OPTION_COUNT, IN_JOB(options.stall),
     "stop after N generations without improvement"},
    {"population", "N", OPTION_COUNT, IN_JOB(options.population),
     "members per island; 4 per thread keep the copies of CMD busy"},
    {"islands", "N", OPTION_COUNT, IN_JOB(options.islands), "number of populations (default 1)"},
    {"topology", "NAME", OPTION_TEXT, IN_JOB(topology), "ring (default), torus or full"},
    {"migration-interval", "N", OPTION_COUNT, IN_JOB(options.migration_interval),
     "generations between migrations (default 50)"},
    {"migrants", "N", OPTION_COUNT, IN_JOB(options.migrants),
     "members that an island receives (default 1; a tenth for a front)"},
    {"reference", "POINT", OPTION_TEXT, IN_JOB(reference),
     "reference point for the hypervolume of a Pareto front"},
    {"mapping", "NAME", OPTION_TEXT, IN_JOB(options.mapping),
     "how a device divides the work among threads (default: the fastest)"},
    {"explain-mapping", NULL, OPTION_FLAG, IN_JOB(explain_mapping),
     "list the mappings with their predicted and measured speed"},
    {0}};

static void expect_progress(optimize_job *job, bool expected) {
    if (job->source && job->options.seconds > 0)
        wind_watchdog(&job->watch, expected ? job->options.seconds : 0);
}

static bool on_progress(const ew_progress *progress, void *user) {
    optimize_job *job = user;
    expect_progress(job, true);
    double standing = job->optimizer ? ew_optimizer_standing(job->optimizer).value : NAN;
    if (job->problem.objectives == 1 && !isnan(standing))
        snprintf(job->display.note, sizeof job->display.note, ", best %.6g", standing);
    return show_progress(&job->display, progress);
}

static void warn_of_failures(const ew_command_report *command) {
    if (command->crashes || command->timeouts || command->bad_answers)
        fprintf(stderr,
                "evowatt: warning: the command had %" PRIu64 " crash%s, %" PRIu64
                " time-out%s and %" PRIu64 " bad answer%s; %" PRIu64
                " point%s failed on every try.\n",
                command->crashes, command->crashes == 1 ? "" : "es", command->timeouts,
                ew_plural(command->timeouts), command->bad_answers, ew_plural(command->bad_answers),
                command->lost_points, ew_plural(command->lost_points));
}

static ew_status save(const optimize_job *job, const ew_optimum *optimum, const ew_report *report,
                      ew_error *error) {
    ew_status status = stage_result(&job->folder, report, error);
    if (status == EW_OK)
        status = ew_optimum_save(optimum, job->folder.staging, error);
    if (status == EW_OK)
        status = ew_evaluations_save(&job->problem, job->optimizer, job->folder.staging, error);
    return publish_folder(&job->folder, status, error);
}

/* The result is printed before the folder is written, so a full disk loses nothing. */
static ew_status deliver(const optimize_job *job, const ew_optimum *optimum, ew_error *error) {
    warn_of_failures(&optimum->command);
    ew_report *report;
    EW_TRY(ew_report_of_optimum(problem_name(job), &job->problem, optimum, job->mapping,
                                job->run.report, &report, error));
    EW_TRY(add_arguments(report, error));
    ew_status status = print_report(report, job->run.json, stdout, error);
    if (status == EW_OK && job->folder.path)
        status = save(job, optimum, report, error);
    ew_report_free(report);
    EW_TRY(status);
    if (job->folder.path && !job->run.quiet)
        fprintf(stderr, "Wrote result.json, report.html, solutions.csv%s to %s.\n",
                ew_optimizer_evaluation(job->optimizer, &(ew_evaluation){0})
                    ? ", history.csv and evaluations.csv"
                    : " and history.csv",
                ew_show_path(job->folder.path).text);
    if (optimum->stop == EW_STOP_INTERRUPTED)
        return fail_as_interrupted(&job->folder, error);
    if (!optimum->feasible)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "no point met the constraints; allow more evaluations, loosen them, or give "
                       "a --start that meets them");
    return EW_OK;
}

static ew_status search(optimize_job *job, ew_error *error) {
    ew_optimize_options *options = &job->options;
    options->checkpoint = job->folder.journal_path;
    options->resume = job->folder.resume && job->folder.has_checkpoint;
    EW_TRY(ew_optimizer_new(job->run.runtime, &job->problem, options, &job->optimizer, error));
    if (!job->run.quiet)
        announce_resuming(&job->folder);
    start_progress(&job->display, &job->run);
    begin_work(&job->run);
    expect_progress(job, true);
    ew_status status = ew_optimizer_run(job->optimizer, UINT64_MAX, error);
    expect_progress(job, false);
    status = end_work(&job->run, status, error);
    end_progress(&job->display);
    EW_TRY(status);
    ew_optimum *optimum;
    EW_TRY(ew_optimizer_result(job->optimizer, &optimum, error));
    ew_error failure;
    if (job->explain_mapping &&
        ew_optimizer_explain(job->optimizer, &job->mapping, &failure) != EW_OK)
        fprintf(stderr, "evowatt: warning: cannot explain the mapping: %s\n", failure.message);
    status = deliver(job, optimum, error);
    ew_mapping_report_free(job->mapping);
    ew_optimum_free(optimum);
    return status;
}

/* The digits read back exactly. */
static void print_values(const double *outputs, size_t count, size_t width) {
    for (size_t i = 0; i < count * width; i++)
        printf("%s%c", isnan(outputs[i]) ? "nan" : ew_format_double(outputs[i]).text,
               (i + 1) % width ? ' ' : '\n');
    fflush(stdout);
}

static ew_status deliver_values(const optimize_job *job, const double *outputs,
                                const ew_command_report *command, ew_error *error) {
    size_t count = job->points.count;
    ew_report *report;
    EW_TRY(ew_report_of_values(problem_name(job), &job->problem, outputs, count, command,
                               job->run.report, &report, error));
    EW_TRY(add_arguments(report, error));
    ew_status status = job->run.json ? print_report(report, true, stdout, error) : EW_OK;
    if (status == EW_OK && job->folder.path)
        status = stage_result(&job->folder, report, error);
    ew_report_free(report);
    if (!job->folder.path)
        return status;
    if (status == EW_OK)
        status = ew_values_save(&job->problem, outputs, count, job->folder.staging, error);
    return publish_folder(&job->folder, status, error);
}

static ew_status evaluate(optimize_job *job, ew_error *error) {
    size_t width = (size_t)job->problem.objectives + job->problem.constraints;
    double *outputs = ew_arena_allocate(&job->arena, job->points.count, width * sizeof *outputs);
    if (!outputs)
        return EW_FAIL_MEMORY(error);
    ew_command_report command;
    start_progress(&job->display, &job->run);
    begin_work(&job->run);
    expect_progress(job, true);
    ew_status status =
        ew_optimize_evaluate(job->run.runtime, &job->problem, &job->options, job->points.values,
                             job->points.count, outputs, &command, error);
    expect_progress(job, false);
    status = end_work(&job->run, status, error);
    end_progress(&job->display);
    EW_TRY(status);
    warn_of_failures(&command);
    if (!job->run.json)
        print_values(outputs, job->points.count, width);
    return deliver_values(job, outputs, &command, error);
}

static ew_status optimize(optimize_job *job, ew_error *error) {
    job->options.progress = on_progress;
    job->options.user = job;
    EW_TRY(open_problem(job, error));
    job->folder.journal = job->evaluate ? NULL : CHECKPOINT_FILE;
    EW_TRY(open_folder(&job->folder, job->evaluate ? job->evaluate : job->starts, error));
    EW_TRY(open_search_run(&job->run, error));
    return (job->evaluate ? evaluate : search)(job, error);
}

ew_status command_optimize(int count, char **arguments, ew_error *error) {
    optimize_job job = {.options = ew_optimize_defaults(),
                        .problem.tolerance = EW_USUAL_TOLERANCE,
                        .retries = -1,
                        .folder = {.outputs = OUTPUTS, .lock = -1}};
    const option_group groups[] = {
        {"The function", function_options, &job}, {"The variables", variable_options, &job},
        {"The search", search_options, &job},     {"Output", search_folder_options, &job.folder},
        {"The run", machine_options, &job.run},   {0}};
    command_line line = {.usage = USAGE, .groups = groups, .rule = OPERANDS_NONE};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = optimize(&job, error);
    ew_optimizer_free(job.optimizer);
    close_search_run(&job.run);
    close_problem(&job);
    close_folder(&job.folder);
    ew_arena_free(&line.lists);
    return status;
}
