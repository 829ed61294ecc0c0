#include <math.h>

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
    json_t *object = json_pack("{so si si si}", "problem", ew_json_word(name), "variables",
                               (int)problem->variables, "objectives", (int)problem->objectives,
                               "constraints", (int)problem->constraints);
    if (problem->equalities)
        ew_json_put(&object, "equalities",
                    json_pack("{si sf}", "count", (int)problem->equalities, "tolerance",
                              problem->tolerance > 0 ? problem->tolerance : EW_USUAL_TOLERANCE));
    return object;
}

/* A variable without a name is x1, x2 and so on. */
static json_t *named_json(const ew_optimize_problem *problem, const double *x) {
    json_t *object = json_object();
    for (size_t i = 0; i < problem->variables; i++) {
        const char *name = problem->described[i].name;
        const char *category = ew_category_of(problem->described, i, x[i]);
        json_t *key = name ? ew_json_word(name) : json_sprintf("x%zu", i + 1);
        ew_json_put(&object, json_string_value(key),
                    category                                  ? ew_json_word(category)
                    : problem->integer && problem->integer[i] ? json_integer((json_int_t)x[i])
                                                              : ew_json_figure(x[i]));
        json_decref(key);
    }
    return object;
}

static json_t *bounds_json(const ew_optimize_problem *problem) {
    json_t *object =
        json_pack("{so so}", "lower", numbers_json(problem->lower, problem->variables, NULL),
                  "upper", numbers_json(problem->upper, problem->variables, NULL));
    if (!problem->described)
        return object;
    json_t *scales = json_array();
    for (const ew_variable *own = problem->described; own < problem->described + problem->variables;
         own++)
        ew_json_push(&scales, json_string(own->category_count ? "category"
                                          : own->log          ? "log"
                                                              : "linear"));
    ew_json_put(&object, "scales", scales);
    return object;
}

static json_t *noise_json(ew_noise_report noise) {
    return json_pack("{si so so}", "repeats", (int)noise.repeats, "deviation",
                     ew_json_figure(noise.deviation), "standard_error",
                     ew_json_figure(noise.deviation / sqrt(noise.repeats)));
}

static json_t *solution_json(const ew_optimize_problem *problem, const ew_solution *solution) {
    json_t *object = json_pack("{so so}", "f", objectives_json(problem, solution->f), "x",
                               numbers_json(solution->x, problem->variables, problem->integer));
    if (problem->described)
        ew_json_put(&object, "named", named_json(problem, solution->x));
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
    if (optimum->noise.repeats)
        ew_json_put(&result, "noise", noise_json(optimum->noise));
    ew_json_put(&result, "bounds", bounds_json(problem));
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
    if (!problem->command)
        return run;
    json_t *own = json_pack(
        "{sI sI sI sI sI so}", "processes", (json_int_t)command->processes, "crashes",
        (json_int_t)command->crashes, "timeouts", (json_int_t)command->timeouts, "bad_answers",
        (json_int_t)command->bad_answers, "lost_points", (json_int_t)command->lost_points, "busy",
        ew_json_figure(command->busy > 0 ? command->busy : NAN));
    if (command->suggested_population)
        ew_json_put(&own, "suggested_population", json_integer(command->suggested_population));
    ew_json_put(&run, "command", own);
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
