#include <math.h>

#include "cli/mapping_report.h"
#include "cli/optimize/job.h"

/* JSON has no NaN or infinity. */
static json_t *number_json(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *numbers_json(const double *values, size_t count, const bool *integer) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        ew_json_push(&array, integer && integer[i] ? json_integer((json_int_t)values[i])
                                                   : number_json(values[i]));
    return array;
}

static json_t *objectives_json(const optimize_job *job, const double *values) {
    size_t count = job->problem.objectives;
    return count == 1 ? number_json(*values) : numbers_json(values, count, NULL);
}

static json_t *problem_json(const optimize_job *job) {
    const ew_optimize_problem *problem = &job->problem;
    return json_pack("{ss si si si}", "problem", problem_name(job), "variables",
                     (int)problem->variables, "objectives", (int)problem->objectives, "constraints",
                     (int)problem->constraints);
}

static json_t *solution_json(const optimize_job *job, const ew_solution *solution) {
    json_t *object =
        json_pack("{so so}", "f", objectives_json(job, solution->f), "x",
                  numbers_json(solution->x, job->problem.variables, job->problem.integer));
    if (job->problem.constraints)
        ew_json_put(&object, "violation", number_json(solution->violation));
    return object;
}

static json_t *search_json(const ew_optimize_options *options) {
    json_t *object = json_pack("{ss sI si si}", "algorithm", options->algorithm, "seed",
                               (json_int_t)options->seed, "population", (int)options->population,
                               "islands", (int)options->islands);
    if (options->islands > 1)
        ew_json_put(&object, "migration",
                    json_pack("{ss si si}", "topology", ew_topology_name(options->topology),
                              "interval", (int)options->migration_interval, "migrants",
                              (int)options->migrants));
    return object;
}

static void put_front(json_t **result, const optimize_job *job, const ew_optimum *optimum) {
    json_t *front = json_array();
    for (size_t i = 0; i < optimum->count; i++)
        ew_json_push(&front, solution_json(job, &optimum->solutions[i]));
    ew_json_put(result, "hypervolume",
                !optimum->reference
                    ? json_null()
                    : json_pack("{so sb so}", "value", number_json(optimum->hypervolume), "exact",
                                optimum->hypervolume_is_exact, "reference",
                                numbers_json(optimum->reference, optimum->objectives, NULL)));
    ew_json_put(result, "front", front);
}

json_t *optimum_json(const optimize_job *job, const ew_optimum *optimum) {
    const ew_optimize_problem *problem = &job->problem;
    json_t *result = problem_json(job), *history = json_array();
    ew_json_put(&result, "search", search_json(&optimum->options));
    ew_json_put(&result, "stop", json_string(ew_stop_name(optimum->stop)));
    ew_json_put(&result, "evaluations", json_integer((json_int_t)optimum->evaluations));
    ew_json_put(&result, "generations", json_integer((json_int_t)optimum->generations));
    ew_json_put(&result, "feasible", json_boolean(optimum->feasible));
    if (optimum->objectives == 1)
        ew_json_put(&result, "best", solution_json(job, optimum->solutions));
    else
        put_front(&result, job, optimum);
    ew_json_put(&result, "bounds",
                json_pack("{so so}", "lower",
                          numbers_json(problem->lower, problem->variables, NULL), "upper",
                          numbers_json(problem->upper, problem->variables, NULL)));
    for (size_t i = 0; i < optimum->history_count; i++)
        ew_json_push(&history, json_pack("[I o]", (json_int_t)optimum->history[i].evaluations,
                                         number_json(optimum->history[i].value)));
    ew_json_put(&result, "history", history);
    return result;
}

json_t *values_json(const optimize_job *job, const double *outputs) {
    size_t objectives = job->problem.objectives, constraints = job->problem.constraints;
    json_t *result = problem_json(job), *values = json_array(), *limits = json_array();
    for (size_t i = 0; i < job->points.count; i++, outputs += objectives + constraints) {
        ew_json_push(&values, objectives_json(job, outputs));
        if (constraints)
            ew_json_push(&limits, numbers_json(outputs + objectives, constraints, NULL));
    }
    ew_json_put(&result, "values", values);
    if (constraints)
        ew_json_put(&result, "constraint_values", json_incref(limits));
    json_decref(limits);
    return result;
}

json_t *optimize_run_json(const optimize_job *job, const ew_command_report *command) {
    json_t *run = search_run_json(&job->run);
    if (job->problem.command)
        ew_json_put(&run, "command",
                    json_pack("{sI sI sI sI sI}", "processes", (json_int_t)command->processes,
                              "crashes", (json_int_t)command->crashes, "timeouts",
                              (json_int_t)command->timeouts, "bad_answers",
                              (json_int_t)command->bad_answers, "lost_points",
                              (json_int_t)command->lost_points));
    if (job->mapping)
        ew_json_put(&run, "mapping", mapping_report_json(job->mapping));
    return run;
}
