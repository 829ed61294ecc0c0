/* Turns the options that describe a problem into one. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/strings/text.h"
#include "cli/optimize/job.h"
#include "cli/optimize/variables.h"

static ew_status read_topology(optimize_job *job, ew_error *error) {
    for (ew_topology *topology = &job->options.topology; ew_topology_name(*topology); ++*topology)
        if (!job->topology || strcasecmp(job->topology, ew_topology_name(*topology)) == 0)
            return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT, "--topology needs ring, torus or full, not '%s'",
                   ew_show(job->topology).text);
}

static ew_status check_combination(const optimize_job *job, ew_error *error) {
    const char *name = job->named.name, *command = job->problem.command;
    if (!!name + !!command + !!job->source != 1)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "name one function, by --problem, --command or --source; 'evowatt optimize "
                       "--help' shows how");
    const struct {
        bool misplaced;
        const char *message;
    } rules[] = {
        {!name && (job->named.shift || job->named.data || job->named.offset != 0),
         "--shift, --offset and --data go with --problem"},
        {!command && (job->constraints || job->equalities),
         "--constraints and --equalities go with --command"},
        {job->problem.tolerance <= 0, "--tolerance must be above 0"},
        {!command && (job->options.timeout > 0 || job->retries >= 0),
         "--timeout and --retries go with --command"},
        {job->source && job->named.objectives, "a source file declares its own objectives"},
        {command && (job->options.mapping || job->explain_mapping),
         "a command has no mapping to a device; use --problem or --source"},
        {command && !command[strspn(command, " \t")], "--command is empty"},
        {job->start && job->starts, "give --start or --starts, not both"},
        {job->encoding && !job->starts && !job->evaluate,
         "--encoding goes with --starts or --evaluate; save a source file as UTF-8"},
        {job->evaluate && (job->start || job->starts || job->folder.resume || job->explain_mapping),
         "--evaluate makes no search, so it has none to start, resume or explain"},
        {!name && !job->evaluate && !job->bounds, "give the variables' range, as --bounds LO:HI"},
    };
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (rules[i].misplaced)
            return EW_FAIL(error, EW_BAD_INPUT, "%s", rules[i].message);
    return EW_OK;
}

/* Without --dim, whatever has an entry for each variable gives their number. */
static ew_status open_function(optimize_job *job, ew_error *error) {
    ew_optimize_problem *problem = &job->problem;
    size_t variables = job->named.variables ? job->named.variables : job->points.variables;
    bool has_each = job->bounds && strpbrk(job->bounds, ",=");
    if (!variables)
        variables = count_items(has_each ? job->bounds : job->start);
    if (!variables && !job->named.name)
        return EW_FAIL(error, EW_BAD_INPUT, "give the number of variables, as --dim D");
    if (variables > EW_MOST_VARIABLES || job->named.objectives > EW_MOST_OBJECTIVES ||
        (int64_t)job->constraints + job->equalities > EW_MOST_CONSTRAINTS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a problem has at most %d variables, %d objectives and %d constraints",
                       EW_MOST_VARIABLES, EW_MOST_OBJECTIVES, EW_MOST_CONSTRAINTS);
    problem->variables = job->named.variables = (uint32_t)variables;
    bool seeks_front = job->options.algorithm && strcasecmp(job->options.algorithm, "nsga2") == 0;
    problem->objectives = job->named.objectives ? job->named.objectives : seeks_front ? 2 : 1;
    problem->equalities = (uint32_t)job->equalities;
    problem->constraints = (uint32_t)job->constraints + problem->equalities;
    if (problem->command)
        return EW_OK;
    EW_TRY(job->source ? ew_objective_from_source(job->source, problem->variables,
                                                  &problem->objective, error)
                       : ew_objective_from_problem(&job->named, &problem->objective, error));
    ew_objective_facts facts = ew_objective_describe(problem->objective);
    problem->variables = facts.variables;
    problem->objectives = facts.objectives;
    problem->constraints = facts.constraints;
    problem->equalities = facts.equalities;
    problem->lower = facts.lower;
    problem->upper = facts.upper;
    return EW_OK;
}

ew_status open_problem(optimize_job *job, ew_error *error) {
    ew_optimize_options *options = &job->options;
    const char *file = job->evaluate ? job->evaluate : job->starts;
    EW_TRY(check_combination(job, error));
    EW_TRY(read_topology(job, error));
    if (file)
        EW_TRY(
            ew_points_read_encoded(file, job->encoding, job->named.variables, &job->points, error));
    EW_TRY(open_function(job, error));
    EW_TRY(read_variables(job->bounds, job->integers, &job->problem, &job->arena, error));
    options->retries = job->retries < 0 ? options->retries : (uint32_t)job->retries;
    options->starts = job->points.values;
    options->start_count = job->start ? 1 : job->points.count;
    if (job->start)
        EW_TRY(read_numbers("--start", job->start, job->problem.variables, "variable",
                            job->problem.described, &job->arena, &options->starts, error));
    if (job->reference)
        EW_TRY(read_numbers("--reference", job->reference, job->problem.objectives, "objective",
                            NULL, &job->arena, &options->reference, error));
    return EW_OK;
}

void close_problem(optimize_job *job) {
    ew_objective_free(job->problem.objective);
    free(job->points.values);
    ew_arena_free(&job->arena);
}

const char *problem_name(const optimize_job *job) {
    return job->problem.command ? "command"
           : job->source        ? "source"
                                : ew_objective_describe(job->problem.objective).name;
}
