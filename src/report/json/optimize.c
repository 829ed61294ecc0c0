#include "report/json/json.h"
#include "report/results.h"

static json_t *numbers_json(const double *values, size_t count, const bool *integer) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        ew_json_push(&array, integer && integer[i] ? json_integer((json_int_t)values[i])
                                                   : ew_json_figure(values[i]));
    return array;
}

static json_t *objectives_json(const ew_optimize_problem *problem, const double *values) {
    size_t count = problem->objectives;
    return count == 1 ? ew_json_figure(*values) : numbers_json(values, count, NULL);
}

static json_t *problem_json(const char *name, const ew_optimize_problem *problem) {
    return json_pack("{so si si si}", "problem", ew_json_word(name), "variables",
                     (int)problem->variables, "objectives", (int)problem->objectives, "constraints",
                     (int)problem->constraints);
}

static json_t *solution_json(const ew_optimize_problem *problem, const ew_solution *solution) {
    json_t *object = json_pack("{so so}", "f", objectives_json(problem, solution->f), "x",
                               numbers_json(solution->x, problem->variables, problem->integer));
    if (problem->constraints)
        ew_json_put(&object, "violation", ew_json_figure(solution->violation));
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

static void put_front(json_t **result, const ew_optimize_problem *problem,
                      const ew_optimum *optimum) {
    json_t *front = json_array();
    for (size_t i = 0; i < optimum->count; i++)
        ew_json_push(&front, solution_json(problem, &optimum->solutions[i]));
    ew_json_put(result, "hypervolume",
                !optimum->reference
                    ? json_null()
                    : json_pack("{so sb so}", "value", ew_json_figure(optimum->hypervolume),
                                "exact", optimum->hypervolume_is_exact, "reference",
                                numbers_json(optimum->reference, optimum->objectives, NULL)));
    ew_json_put(result, "front", front);
}

static json_t *optimum_json(const char *name, const ew_optimize_problem *problem,
                            const ew_optimum *optimum) {
    json_t *result = problem_json(name, problem), *history = json_array();
    ew_json_put(&result, "search", search_json(&optimum->options));
    ew_json_put(&result, "stop", json_string(ew_stop_name(optimum->stop)));
    ew_json_put(&result, "evaluations", json_integer((json_int_t)optimum->evaluations));
    ew_json_put(&result, "generations", json_integer((json_int_t)optimum->generations));
    ew_json_put(&result, "feasible", json_boolean(optimum->feasible));
    if (optimum->objectives == 1)
        ew_json_put(&result, "best", solution_json(problem, optimum->solutions));
    else
        put_front(&result, problem, optimum);
    ew_json_put(&result, "bounds",
                json_pack("{so so}", "lower",
                          numbers_json(problem->lower, problem->variables, NULL), "upper",
                          numbers_json(problem->upper, problem->variables, NULL)));
    for (size_t i = 0; i < optimum->history_count; i++)
        ew_json_push(&history, json_pack("[I o]", (json_int_t)optimum->history[i].evaluations,
                                         ew_json_figure(optimum->history[i].value)));
    ew_json_put(&result, "history", history);
    return result;
}

static json_t *values_json(const char *name, const ew_optimize_problem *problem,
                           const double *outputs, size_t count) {
    size_t objectives = problem->objectives, constraints = problem->constraints;
    json_t *result = problem_json(name, problem), *values = json_array(), *limits = json_array();
    for (size_t i = 0; i < count; i++, outputs += objectives + constraints) {
        ew_json_push(&values, objectives_json(problem, outputs));
        if (constraints)
            ew_json_push(&limits, numbers_json(outputs + objectives, constraints, NULL));
    }
    ew_json_put(&result, "values", values);
    if (constraints)
        ew_json_put(&result, "constraint_values", json_incref(limits));
    json_decref(limits);
    return result;
}

static json_t *run_json(const ew_report *given, const ew_optimize_problem *problem,
                        const ew_command_report *command) {
    json_t *run = ew_json_run(given);
    if (problem->command)
        ew_json_put(&run, "command",
                    json_pack("{sI sI sI sI sI}", "processes", (json_int_t)command->processes,
                              "crashes", (json_int_t)command->crashes, "timeouts",
                              (json_int_t)command->timeouts, "bad_answers",
                              (json_int_t)command->bad_answers, "lost_points",
                              (json_int_t)command->lost_points));
    return run;
}

ew_status ew_report_of_optimum(const char *name, const ew_optimize_problem *problem,
                               const ew_optimum *optimum, const ew_mapping_report *mapping,
                               const ew_report *run, ew_report **report, ew_error *error) {
    ew_optimize_problem whole = ew_completed_problem(problem);
    json_t *own_run = run_json(run, problem, &optimum->command);
    if (mapping)
        ew_json_put(&own_run, "mapping", ew_json_mapping(mapping));
    return ew_json_finish("optimize", optimum_json(name, &whole, optimum), own_run, report, error);
}

ew_status ew_report_of_values(const char *name, const ew_optimize_problem *problem,
                              const double *outputs, size_t count, const ew_command_report *command,
                              const ew_report *run, ew_report **report, ew_error *error) {
    ew_optimize_problem whole = ew_completed_problem(problem);
    return ew_json_finish("optimize", values_json(name, &whole, outputs, count),
                          run_json(run, problem, command), report, error);
}
