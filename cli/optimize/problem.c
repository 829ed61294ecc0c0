/* Turns the options that describe a problem into one. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/strings/number.h"
#include "cli/optimize/job.h"

static size_t count_items(const char *list) {
    size_t count = list != NULL;
    for (; list && *list; list++)
        count += *list == ',';
    return count;
}

/* Returns the text up to the separator, and leaves what follows it. */
static ew_text cut(ew_text *text, char separator) {
    const char *end = memchr(text->start, separator, text->length);
    ew_text head = {text->start, end ? (size_t)(end - text->start) : text->length};
    *text = ew_text_after(*text, head.length + (end != NULL));
    return head;
}

static double number_in(ew_text text) {
    return ew_number_parse(ew_text_trim(text), '.');
}

static ew_status read_numbers(optimize_job *job, const char *option, const char *list, size_t count,
                              const char *each, const double **numbers, ew_error *error) {
    if (count_items(list) != count)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s needs a number for each %s, with commas between: %zu, not %zu", option,
                       each, count, count_items(list));
    double *values = ew_arena_allocate(&job->arena, count, sizeof *values);
    if (!(*numbers = values))
        return EW_FAIL_MEMORY(error);
    ew_text rest = ew_text_of(list);
    for (size_t i = 0; i < count; i++) {
        ew_text item = cut(&rest, ',');
        if (!isfinite(values[i] = number_in(item)))
            return EW_FAIL(error, EW_BAD_INPUT, "%s needs numbers, not '%s'", option,
                           ew_show_text(item).text);
    }
    return EW_OK;
}

static ew_status read_bounds(optimize_job *job, ew_error *error) {
    size_t variables = job->problem.variables, count = count_items(job->bounds);
    if (count != 1 && count != variables)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--bounds needs one LO:HI for all variables or one for each: %zu, not %zu",
                       variables, count);
    double *lower = ew_arena_allocate(&job->arena, 2 * variables, sizeof *lower);
    if (!lower)
        return EW_FAIL_MEMORY(error);
    double *upper = lower + variables;
    ew_text rest = ew_text_of(job->bounds);
    for (size_t i = 0; i < variables; i++) {
        ew_text item = count == 1 ? rest : cut(&rest, ','), high = item;
        lower[i] = number_in(cut(&high, ':'));
        upper[i] = number_in(high);
        if (!isfinite(lower[i]) || !isfinite(upper[i]))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "--bounds needs LO:HI with finite numbers, such as -5:5.5, not '%s'",
                           ew_show_text(item).text);
    }
    job->problem.lower = lower;
    job->problem.upper = upper;
    return EW_OK;
}

static ew_status read_integers(optimize_job *job, ew_error *error) {
    uint32_t variables = job->problem.variables;
    bool *integer = ew_arena_allocate(&job->arena, variables, sizeof *integer);
    if (!(job->problem.integer = integer))
        return EW_FAIL_MEMORY(error);
    ew_text rest = ew_text_of(job->integers);
    for (size_t count = count_items(job->integers); count > 0; count--) {
        ew_text item = ew_text_trim(cut(&rest, ',')), end = item;
        bool all = ew_text_is_like(item, "all"), range = memchr(item.start, '-', item.length);
        double first = all ? 1 : number_in(cut(&end, '-'));
        double last = all ? variables : range ? number_in(end) : first;
        if (!(first >= 1 && first <= last && last <= variables) || first != floor(first) ||
            last != floor(last))
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "--integers needs all, or variables from 1 to %u such as 1,3-5, not '%s'",
                variables, ew_show_text(item).text);
        memset(integer + (size_t)first - 1, true, (size_t)(last - first) + 1);
    }
    return EW_OK;
}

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
        {!name && (job->named.shift || job->named.data), "--shift and --data go with --problem"},
        {!command && job->constraints, "--constraints goes with --command"},
        {!command && (job->options.timeout > 0 || job->retries >= 0),
         "--timeout and --retries go with --command"},
        {job->source && job->named.objectives, "a source file declares its own objectives"},
        {command && (job->options.mapping || job->explain_mapping),
         "a command has no mapping to a device; use --problem or --source"},
        {command && !command[strspn(command, " \t")], "--command is empty"},
        {job->start && job->starts, "give --start or --starts, not both"},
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
    if (!variables)
        variables = count_items(count_items(job->bounds) > 1 ? job->bounds : job->start);
    if (!variables && !job->named.name)
        return EW_FAIL(error, EW_BAD_INPUT, "give the number of variables, as --dim D");
    if (variables > EW_MOST_VARIABLES || job->named.objectives > EW_MOST_OBJECTIVES ||
        job->constraints > EW_MOST_CONSTRAINTS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a problem has at most %d variables, %d objectives and %d constraints",
                       EW_MOST_VARIABLES, EW_MOST_OBJECTIVES, EW_MOST_CONSTRAINTS);
    problem->variables = job->named.variables = (uint32_t)variables;
    bool seeks_front = job->options.algorithm && strcasecmp(job->options.algorithm, "nsga2") == 0;
    problem->objectives = job->named.objectives ? job->named.objectives : seeks_front ? 2 : 1;
    problem->constraints = (uint32_t)job->constraints;
    if (problem->command)
        return EW_OK;
    EW_TRY(job->source ? ew_objective_from_source(job->source, problem->variables,
                                                  &problem->objective, error)
                       : ew_objective_from_problem(&job->named, &problem->objective, error));
    ew_objective_facts facts = ew_objective_describe(problem->objective);
    problem->variables = facts.variables;
    problem->objectives = facts.objectives;
    problem->constraints = facts.constraints;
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
        EW_TRY(ew_points_read(file, job->named.variables, &job->points, error));
    EW_TRY(open_function(job, error));
    if (job->bounds)
        EW_TRY(read_bounds(job, error));
    if (job->integers)
        EW_TRY(read_integers(job, error));
    options->retries = job->retries < 0 ? options->retries : (uint32_t)job->retries;
    options->starts = job->points.values;
    options->start_count = job->start ? 1 : job->points.count;
    if (job->start)
        EW_TRY(read_numbers(job, "--start", job->start, job->problem.variables, "variable",
                            &options->starts, error));
    if (job->reference)
        EW_TRY(read_numbers(job, "--reference", job->reference, job->problem.objectives,
                            "objective", &options->reference, error));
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
