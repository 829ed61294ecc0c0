#include "optimize/scorer.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "optimize/objectives/objective.h"

/* A share of a batch that takes less is not worth another thread. */
static const double LEAST_SHARE_SECONDS = 10e-6;

typedef struct batch {
    const ew_point_scorer *scorer;
    const double *points;
    size_t count, shares;
    double *outputs;
    bool given_up;
    double seconds_per_point; /* in the first share */
} batch;

bool ew_has_function(const ew_optimize_problem *problem) {
    return problem->objective || problem->function || problem->batch || problem->command;
}

ew_status ew_settle_function(ew_optimize_problem *problem, ew_error *error) {
    if (!!problem->objective + !!problem->function + !!problem->batch + !!problem->command > 1)
        return EW_FAIL(error, EW_BAD_INPUT, "a problem takes one function, not several");
    if (problem->objective) {
        ew_objective_facts facts = ew_objective_describe(problem->objective);
        if (problem->variables && problem->variables != facts.variables)
            return EW_FAIL(error, EW_BAD_INPUT, "%s has %u variables, not %u", facts.name,
                           facts.variables, problem->variables);
        problem->variables = facts.variables;
        problem->objectives = facts.objectives;
        problem->constraints = facts.constraints;
        problem->equalities = facts.equalities;
        problem->lower = problem->lower ? problem->lower : facts.lower;
        problem->upper = problem->upper ? problem->upper : facts.upper;
    }
    problem->objectives += problem->objectives == 0;
    if (problem->variables == 0 || problem->variables > EW_MOST_VARIABLES)
        return EW_FAIL(error, EW_BAD_INPUT, "a problem has 1 to %d variables, not %u",
                       EW_MOST_VARIABLES, problem->variables);
    if (problem->objectives > EW_MOST_OBJECTIVES || problem->constraints > EW_MOST_CONSTRAINTS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a problem has at most %d objectives and %d constraints", EW_MOST_OBJECTIVES,
                       EW_MOST_CONSTRAINTS);
    if (problem->equalities > problem->constraints)
        return EW_FAIL(error, EW_BAD_INPUT, "the %u constraints must include the %u equalities",
                       problem->constraints, problem->equalities);
    if (!(problem->tolerance >= 0 && problem->tolerance < INFINITY))
        return EW_FAIL(error, EW_BAD_INPUT, "--tolerance must be a finite number above 0");
    return EW_OK;
}

ew_status ew_point_scorer_open(ew_point_scorer *scorer, const ew_space *space,
                               const ew_optimize_options *options, ew_error *error) {
    const ew_optimize_problem *problem = scorer->problem;
    scorer->seconds_per_point = 1;
    if (ew_has_function(problem) && !scorer->runtime)
        return EW_FAIL(error, EW_BAD_INPUT, "a problem with a function needs a runtime");
    if (!(options->timeout >= 0))
        return EW_FAIL(error, EW_BAD_INPUT, "the time-out must be 0 or more seconds");
    if (problem->objective)
        return ew_mapper_new(scorer->runtime, problem->objective, space, options->mapping,
                             &scorer->mapper, error);
    if (problem->command &&
        !(scorer->command = ew_command_new(problem, options, ew_runtime_width(scorer->runtime))))
        return EW_FAIL_MEMORY(error);
    return EW_OK;
}

void ew_point_scorer_close(ew_point_scorer *scorer) {
    if (scorer->mapper)
        ew_mapper_free(scorer->mapper);
    ew_command_free(scorer->command);
}

static size_t width_of(const ew_point_scorer *scorer) {
    return (size_t)scorer->problem->objectives + scorer->problem->constraints;
}

static void blank(double *outputs, size_t count) {
    for (size_t i = 0; i < count; i++)
        outputs[i] = NAN;
}

bool ew_scores_anywhere(const ew_point_scorer *scorer) {
    const ew_optimize_problem *problem = scorer->problem;
    return problem->objective || (problem->function && problem->thread_safe);
}

bool ew_score_here(const ew_point_scorer *scorer, const double *points, size_t stride, size_t count,
                   double *outputs, ew_workspace *workspace) {
    const ew_optimize_problem *problem = scorer->problem;
    workspace->evaluations += count;
    if (problem->objective)
        return ew_objective_solve(problem->objective, points, stride, count, outputs, workspace);
    blank(outputs, count * width_of(scorer));
    for (size_t i = 0; i < count; i++)
        problem->function(points + i * stride, outputs + i * width_of(scorer), problem->user);
    return true;
}

static bool call_for_share(void *context, size_t share, ew_workspace *workspace) {
    batch *work = context;
    size_t first = share * work->count / work->shares, variables = work->scorer->problem->variables;
    size_t count = (share + 1) * work->count / work->shares - first;
    double started = ew_clock_seconds();
    ew_score_here(work->scorer, work->points + first * variables, variables, count,
                  work->outputs + first * width_of(work->scorer), workspace);
    if (share == 0)
        work->seconds_per_point = (ew_clock_seconds() - started) / (double)count;
    return true;
}

/* A command's work is done by now. Either way, the CPU is credited with it. */
static bool call_for_all(void *context, size_t index, ew_workspace *workspace) {
    (void)index;
    batch *work = context;
    const ew_optimize_problem *problem = work->scorer->problem;
    if (problem->batch) {
        blank(work->outputs, work->count * width_of(work->scorer));
        work->given_up = !problem->batch(work->points, work->count, work->outputs, problem->user);
    }
    workspace->evaluations += work->count;
    return true;
}

ew_status ew_score_batch(ew_point_scorer *scorer, const double *points, size_t count,
                         double *outputs, ew_error *error) {
    return ew_score_first(scorer, points, &(size_t){count}, count, outputs, error);
}

/* The runtime does a lone job on the caller's thread. */
ew_status ew_score_first(ew_point_scorer *scorer, const double *points, size_t *done, size_t count,
                         double *outputs, ew_error *error) {
    static const ew_job_kind share_job = {.run = call_for_share}, all_job = {.run = call_for_all};
    const ew_optimize_problem *problem = scorer->problem;
    if (!problem->command || scorer->delegate)
        *done = count;
    if (scorer->delegate)
        return scorer->delegate(scorer->delegate_context, points, count, outputs, error);
    if (problem->objective)
        return ew_mapper_evaluate(scorer->mapper, points, problem->variables, count, outputs,
                                  error);
    batch work = {.scorer = scorer, .points = points, .count = count, .shares = 1};
    work.outputs = outputs;
    if (problem->function && problem->thread_safe) {
        double worthwhile = (double)count * scorer->seconds_per_point / LEAST_SHARE_SECONDS;
        work.shares = (size_t)fmax(1, fmin((double)count, worthwhile));
    }
    if (problem->command)
        EW_TRY(ew_command_evaluate(scorer->command, points, done, count, outputs, scorer->watcher,
                                   scorer->context, error));
    work.count = *done;
    EW_TRY(ew_runtime_run(scorer->runtime, problem->function ? &share_job : &all_job, &work,
                          work.shares, error));
    scorer->seconds_per_point = work.seconds_per_point;
    return work.given_up ? EW_FAIL(error, EW_INTERRUPTED, "interrupted") : EW_OK;
}
