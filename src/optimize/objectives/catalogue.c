#include "optimize/objectives/catalogue.h"

#include <stdio.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "kernels/optimize/classic.h"
#include "kernels/optimize/fronts.h"
#include "kernels/random.h"
#include "optimize/objectives/classic.h"

static const ew_test_problem problems[] = {
    {"sphere", EW_CLASSIC, EW_SPHERE, 30, -100, 100, 0, 3},
    {"ellipsoid", EW_CLASSIC, EW_ELLIPSOID, 30, -100, 100, 0, 4},
    {"rastrigin", EW_CLASSIC, EW_RASTRIGIN, 30, -5.12, 5.12, 0, 17},
    {"rosenbrock", EW_CLASSIC, EW_ROSENBROCK, 30, -5, 10, 1, 8},
    {"ackley", EW_CLASSIC, EW_ACKLEY, 30, -32.768, 32.768, 0, 18},
    {"griewank", EW_CLASSIC, EW_GRIEWANK, 30, -600, 600, 0, 30},
    {"schwefel", EW_CLASSIC, EW_SCHWEFEL, 30, -500, 500, 420.96874635998205, 36},
    {"ridge", EW_CLASSIC, EW_RIDGE, 30, -100, 100, 0, 4},
    {"levy", EW_CLASSIC, EW_LEVY, 30, -10, 10, 1, 21},
    {"zakharov", EW_CLASSIC, EW_ZAKHAROV, 30, -5, 10, 0, 6},
    {"styblinski-tang", EW_CLASSIC, EW_STYBLINSKI_TANG, 30, -5, 5, -2.903534027771177, 6},
    {"zdt1", EW_FRONTS, EW_ZDT1, 30, 0, 1, 0, 1},
    {"zdt2", EW_FRONTS, EW_ZDT2, 30, 0, 1, 0, 1},
    {"zdt3", EW_FRONTS, EW_ZDT3, 30, 0, 1, 0, 1},
    {"zdt4", EW_FRONTS, EW_ZDT4, 10, -5, 5, 0, 17},
    /* ZDT5 is left out, because it is defined on bit strings. */
    {"zdt6", EW_FRONTS, EW_ZDT6, 10, 0, 1, 0, 1},
    {"dtlz1", EW_FRONTS, EW_DTLZ1, 5, 0, 1, 0, 19},
    {"dtlz2", EW_FRONTS, EW_DTLZ2, 10, 0, 1, 0, 3},
    {"dtlz3", EW_FRONTS, EW_DTLZ3, 10, 0, 1, 0, 19},
    {"dtlz4", EW_FRONTS, EW_DTLZ4, 10, 0, 1, 0, 3},
    {"dtlz5", EW_FRONTS, EW_DTLZ5, 10, 0, 1, 0, 3},
    {"dtlz6", EW_FRONTS, EW_DTLZ6, 10, 0, 1, 0, 70},
    {"dtlz7", EW_FRONTS, EW_DTLZ7, 20, 0, 1, 0, 1},
    {"lsgo1", EW_LSGO, 1, 1000, -100, 100, 0, 0},
    {"lsgo2", EW_LSGO, 2, 1000, -5, 5, 0, 0},
    {"lsgo3", EW_LSGO, 3, 1000, -32, 32, 0, 0},
    {"lsgo4", EW_LSGO, 4, 1000, -100, 100, 0, 0},
    {"lsgo5", EW_LSGO, 5, 1000, -5, 5, 0, 0},
    {"lsgo6", EW_LSGO, 6, 1000, -32, 32, 0, 0},
    {"lsgo7", EW_LSGO, 7, 1000, -100, 100, 0, 0},
    {"lsgo8", EW_LSGO, 8, 1000, -100, 100, 0, 0},
    {"lsgo9", EW_LSGO, 9, 1000, -5, 5, 0, 0},
    {"lsgo10", EW_LSGO, 10, 1000, -32, 32, 0, 0},
    {"lsgo11", EW_LSGO, 11, 1000, -100, 100, 0, 0},
    {"lsgo12", EW_LSGO, 12, 1000, -100, 100, 0, 0},
    {"lsgo13", EW_LSGO, 13, 905, -100, 100, 0, 0},
    {"lsgo14", EW_LSGO, 14, 905, -100, 100, 0, 0},
    {"lsgo15", EW_LSGO, 15, 1000, -100, 100, 0, 0},
};
enum { PROBLEMS = sizeof problems / sizeof *problems, USUAL_OBJECTIVES = 3 };

const char *ew_problem_name(size_t index) {
    return index < PROBLEMS ? problems[index].name : NULL;
}

static ew_objective *make_classic(const ew_test_problem *problem, uint32_t variables,
                                  uint64_t seed) {
    ew_objective *objective = ew_classic_new(problem->function, variables, problem->flops);
    if (!objective)
        return NULL;
    double *optimum = ew_objective_set_box(objective, problem->lower, problem->upper);
    double *shift = (double *)(objective->form + 1);
    /* No island has this number, so a search with the same seed draws other points. */
    ew_random random = ew_random_stream(seed, UINT32_MAX, UINT32_MAX, 0);
    for (uint32_t j = 0; j < variables; j++) {
        double share = 0.1 + 0.8 * 0x1p-32 * ew_random_next(&random);
        optimum[j] =
            seed ? problem->lower + share * (problem->upper - problem->lower) : problem->best;
        shift[j] = optimum[j] - problem->best;
    }
    return objective;
}

static ew_objective *make_front(const ew_test_problem *problem, uint32_t variables,
                                uint32_t objectives) {
    ew_objective_form head = {.function = problem->function,
                              .variables = (int)variables,
                              .objectives = (int)objectives,
                              .stages = EW_FRONTS_STAGES,
                              .work = (int)ew_max(EW_FOLD_LANES, objectives)};
    ew_objective *objective = ew_objective_new(EW_FRONTS, head, sizeof head);
    if (!objective)
        return NULL;
    ew_objective_set_box(objective, problem->lower, problem->upper);
    objective->box[0] = 0;
    objective->box[variables] = 1;
    objective->facts.optimum = NULL;
    ew_describe_fold(objective, problem->flops, 30.0 * objectives);
    return objective;
}

static bool is_dtlz(const ew_test_problem *problem) {
    return problem->family == EW_FRONTS && problem->function >= EW_DTLZ1;
}

static ew_status settle_objectives(const ew_test_problem *problem, ew_problem_options *options,
                                   ew_error *error) {
    uint32_t usual = is_dtlz(problem) ? USUAL_OBJECTIVES : problem->family == EW_FRONTS ? 2 : 1;
    options->objectives = options->objectives ? options->objectives : usual;
    if (!is_dtlz(problem) && options->objectives != usual)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has %u objective%s; only the DTLZ problems take another number",
                       problem->name, usual, usual == 1 ? "" : "s");
    if (is_dtlz(problem) &&
        (options->objectives < 2 || options->objectives > EW_OBJECTIVE_MOST_OUTPUTS))
        return EW_FAIL(error, EW_BAD_INPUT, "%s takes 2 to %d objectives, not %u", problem->name,
                       EW_OBJECTIVE_MOST_OUTPUTS, options->objectives);
    return EW_OK;
}

static ew_status settle_variables(const ew_test_problem *problem, ew_problem_options *options,
                                  ew_error *error) {
    uint32_t usual = problem->variables + (is_dtlz(problem) ? options->objectives - 1 : 0);
    bool chained = problem->family == EW_CLASSIC && problem->function == EW_ROSENBROCK;
    uint32_t least = chained ? 2 : options->objectives;
    options->variables = options->variables ? options->variables : usual;
    if (problem->family == EW_LSGO && options->variables != usual)
        return EW_FAIL(error, EW_BAD_INPUT, "%s has %u variables, not %u; leave the number out",
                       problem->name, usual, options->variables);
    if (options->variables < least || options->variables > EW_OBJECTIVE_MOST_VARIABLES)
        return EW_FAIL(error, EW_BAD_INPUT, "%s takes %u to %d variables, not %u", problem->name,
                       least, EW_OBJECTIVE_MOST_VARIABLES, options->variables);
    return EW_OK;
}

static ew_status make(const ew_test_problem *problem, ew_problem_options options,
                      ew_objective **objective, ew_error *error) {
    EW_TRY(settle_objectives(problem, &options, error));
    EW_TRY(settle_variables(problem, &options, error));
    if (options.shift && (problem->family != EW_CLASSIC || problem->function == EW_SCHWEFEL))
        return EW_FAIL(error, EW_BAD_INPUT, "%s takes no shift, as %s", problem->name,
                       problem->family == EW_LSGO ? "its data holds one"
                                                  : "it is defined only on its own box");
    if (!isfinite(options.offset) || (options.offset != 0 && problem->family == EW_FRONTS))
        return EW_FAIL(error, EW_BAD_INPUT, "an offset is a finite number, for one objective");
    if (problem->family == EW_LSGO)
        return ew_lsgo_make(problem, options.data, objective, error);
    *objective = problem->family == EW_CLASSIC
                     ? make_classic(problem, options.variables, options.shift)
                     : make_front(problem, options.variables, options.objectives);
    return *objective ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status refuse_name(const char *name, ew_error *error) {
    char known[sizeof error->message / 2];
    size_t used = 0;
    for (size_t i = 0; problems[i].family != EW_LSGO; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s, ", problems[i].name);
    return EW_FAIL(error, EW_BAD_INPUT, "there is no problem '%.80s'; use %sor lsgo1 to lsgo15",
                   name, known);
}

ew_status ew_objective_from_problem(const ew_problem_options *options, ew_objective **objective,
                                    ew_error *error) {
    const char *name = options->name ? options->name : "";
    *objective = NULL;
    for (const ew_test_problem *problem = problems; problem < problems + PROBLEMS; problem++) {
        if (strcasecmp(name, problem->name) != 0)
            continue;
        ew_status status = make(problem, *options, objective, error);
        if (status == EW_OK) {
            (*objective)->form->offset = options->offset + 0.0;
            ew_objective_finish(*objective, problem->name);
        } else {
            ew_objective_free(*objective);
            *objective = NULL;
        }
        return status;
    }
    return refuse_name(name, error);
}
