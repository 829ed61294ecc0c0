/* Checks a problem and its options, and chooses what was left open. No choice depends on the
 * machine. */
#include <stdio.h>
#include <strings.h>

#include "base/error.h"
#include "optimize/algorithms/algorithms.h"
#include "optimize/optimizer.h"

enum { DEFAULT_INTERVAL = 50 };

static const ew_algorithm *const algorithms[] = {&ew_portfolio_algorithm,
                                                 &ew_pso_algorithm,
                                                 &ew_cso_algorithm,
                                                 &ew_de_algorithm,
                                                 &ew_cmaes_algorithm,
                                                 &ew_full_cmaes_algorithm,
                                                 &ew_separable_cmaes_algorithm,
                                                 &ew_nsga2_algorithm};

const char *ew_algorithm_name(size_t index) {
    return index < sizeof algorithms / sizeof(ew_algorithm *) ? algorithms[index]->name : NULL;
}

const char *ew_topology_name(ew_topology topology) {
    static const char *const names[] = {"ring", "torus", "full"};
    return (unsigned)topology <= EW_TOPOLOGY_FULL ? names[topology] : NULL;
}

ew_optimize_options ew_optimize_defaults(void) {
    return (ew_optimize_options){.seed = 1, .target = NAN, .retries = 2, .checkpoint_seconds = 2};
}

static ew_status refuse_algorithm(const char *name, ew_error *error) {
    char known[sizeof error->message] = "auto";
    for (size_t i = 0, length; ew_algorithm_name(i); i++) {
        length = strlen(known);
        snprintf(known + length, sizeof known - length, "%s%s",
                 ew_algorithm_name(i + 1) ? ", " : " or ", ew_algorithm_name(i));
    }
    return EW_FAIL(error, EW_BAD_INPUT, "there is no algorithm '%.40s'; use %s", name, known);
}

static ew_status choose_algorithm(ew_optimizer *optimizer, ew_error *error) {
    const char *name = optimizer->options.algorithm;
    uint32_t objectives = optimizer->space.objectives;
    if (!name || strcasecmp(name, "auto") == 0)
        name = (objectives > 1 ? ew_nsga2_algorithm : ew_portfolio_algorithm).name;
    size_t index = 0;
    while (ew_algorithm_name(index) && strcasecmp(name, ew_algorithm_name(index)) != 0)
        index++;
    if (!ew_algorithm_name(index))
        return refuse_algorithm(name, error);
    optimizer->search.plan.algorithm = algorithms[index];
    optimizer->options.algorithm = name = algorithms[index]->name;
    if (algorithms[index]->multi_objective != (objectives > 1))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is for %s, and this problem has %u; leave the algorithm to the default",
                       name, objectives > 1 ? "one objective" : "two or more objectives",
                       objectives);
    return EW_OK;
}

static ew_status check_limits(const ew_optimizer *optimizer, ew_error *error) {
    const ew_optimize_options *options = &optimizer->options;
    uint32_t objectives = optimizer->space.objectives;
    if (!(options->seconds >= 0))
        return EW_FAIL(error, EW_BAD_INPUT, "the time limit must be 0 or more seconds");
    if (objectives > 1 && !isnan(options->target))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a target is for one objective; stop by evaluations, time or stall");
    if (options->reference && objectives == 1)
        return EW_FAIL(error, EW_BAD_INPUT, "a reference point is for two or more objectives");
    for (size_t i = 0; options->reference && i < objectives; i++)
        if (!isfinite(options->reference[i]))
            return EW_FAIL(error, EW_BAD_INPUT, "the reference point must be finite");
    if (!ew_topology_name(options->topology))
        return EW_FAIL(error, EW_BAD_INPUT, "the topology must be ring, torus or full");
    if (options->islands > EW_MOST_ISLANDS)
        return EW_FAIL(error, EW_BAD_INPUT, "use at most %d islands", EW_MOST_ISLANDS);
    if (options->evaluations &&
        options->evaluations < ew_max(options->islands, options->start_count))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "each island and each starting point needs an evaluation; allow more");
    if (options->resume && !options->checkpoint)
        return EW_FAIL(error, EW_BAD_INPUT, "resuming needs a checkpoint");
    return EW_OK;
}

/* A command is likely to be slow, so it gets a tenth. */
static uint64_t default_budget(const ew_optimizer *optimizer) {
    const ew_optimize_options *options = &optimizer->options;
    uint64_t variables = optimizer->space.variables;
    uint64_t budget =
        optimizer->space.objectives > 1 ? ew_max(25000, 800 * variables) : 10000 * variables;
    budget = ew_min(budget, 1000000) / (optimizer->problem.command ? 10 : 1);
    uint64_t members = (uint64_t)ew_max(options->population, 10) * options->islands;
    return ew_max(budget, ew_max(100 * members, 10 * options->start_count));
}

static ew_status settle_sizes(ew_optimizer *optimizer, ew_error *error) {
    ew_optimize_options *options = &optimizer->options;
    const ew_algorithm *algorithm = optimizer->search.plan.algorithm;
    options->islands += options->islands == 0;
    if (!options->evaluations && !options->generations && options->seconds == 0 && !options->stall)
        options->evaluations = default_budget(optimizer);
    if (!optimizer->budget)
        optimizer->budget = options->evaluations;
    size_t starts = ew_divide_up(options->start_count, options->islands);
    if (!options->population)
        options->population = (uint32_t)ew_max(
            ew_max(starts, algorithm->least_population),
            algorithm->default_population(&optimizer->space, optimizer->budget / options->islands));
    if (options->population < ew_max(algorithm->least_population, starts))
        return EW_FAIL(error, EW_BAD_INPUT, "%s needs a population of at least %zu%s",
                       algorithm->name, ew_max(algorithm->least_population, starts),
                       starts > algorithm->least_population ? " for these starting points" : "");
    if ((uint64_t)options->population * options->islands > EW_MOST_MEMBERS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "all islands together may hold %d members; lower the population or islands",
                       EW_MOST_MEMBERS);
    if (!options->migration_interval)
        options->migration_interval = DEFAULT_INTERVAL;
    if (!options->migrants)
        options->migrants =
            optimizer->space.objectives > 1 ? (uint32_t)ew_divide_up(options->population, 10) : 1;
    if (options->migrants > options->population)
        return EW_FAIL(error, EW_BAD_INPUT, "a population of %u cannot take in %u migrants",
                       options->population, options->migrants);
    return EW_OK;
}

ew_status ew_optimizer_settle(ew_optimizer *optimizer, ew_error *error) {
    ew_optimize_options *options = &optimizer->options;
    ew_store *store = &optimizer->store;
    ew_optimize_problem *problem = &optimizer->problem;
    EW_TRY(ew_settle_function(problem, error));
    EW_TRY(ew_variables_settle(&optimizer->variables, problem, options, store, &optimizer->space,
                               error));
    EW_TRY(choose_algorithm(optimizer, error));
    EW_TRY(check_limits(optimizer, error));
    EW_TRY(settle_sizes(optimizer, error));
    problem->described = optimizer->variables.described;
    problem->command = ew_store_text(store, problem->command);
    problem->name = ew_store_text(store, problem->name);
    options->starts = optimizer->variables.starts;
    options->reference =
        ew_store_copy(store, options->reference, problem->objectives, sizeof(double));
    options->checkpoint = ew_store_text(store, options->checkpoint);
    options->mapping = ew_store_text(store, options->mapping);
    return store->failed ? EW_FAIL_MEMORY(error) : EW_OK;
}
