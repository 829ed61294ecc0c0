/* What the JSON and the tables both read from the core's results. */
#ifndef EW_REPORT_RESULTS_H
#define EW_REPORT_RESULTS_H

#include "base/arena.h"
#include "base/strings/number.h"
#include "evowatt/report.h"

typedef struct ew_named_selection {
    const ew_dataset *dataset;
    ew_grouping grouping; /* all zero without one */
    const ew_selection *selection;
    ew_arena memory;
} ew_named_selection;

/* It names any bands. Free its memory, even after a failure. */
ew_status ew_name_selection(const ew_dataset *dataset, const ew_grouping *grouping,
                            const ew_selection *selection, ew_named_selection *named,
                            ew_error *error);

/* The name of a row's group, or else its number, which is written to `room`. */
const char *ew_subject_name(const ew_dataset *dataset, size_t row, ew_digits *room);

/* "up" or "down"; else NULL. */
static inline const char *ew_direction_name(const ew_effect *effect) {
    return effect->direction > 0 ? "up" : effect->direction < 0 ? "down" : NULL;
}

/* Of a table with a target. */
static inline ew_task ew_task_of(const ew_table *table) {
    return table->events    ? EW_TASK_SURVIVAL
           : table->classes ? EW_TASK_CLASSIFICATION
                            : EW_TASK_REGRESSION;
}

/* Without feature groups, the feature's. */
static inline const char *ew_named_group(const ew_named_selection *result, uint32_t group) {
    return result->grouping.names ? result->grouping.names[group]
                                  : ew_dataset_feature_name(result->dataset, group);
}

static inline uint32_t ew_folds_that_chose(const ew_held_out *held_out, uint32_t group) {
    for (size_t i = 0; i < held_out->chosen_count; i++)
        if (held_out->chosen[i].group == group)
            return held_out->chosen[i].folds;
    return 0;
}

/* The word for a variable's value, or NULL unless it is a category. */
static inline const char *ew_category_of(const ew_variable *described, size_t axis, double value) {
    return described && value >= 0 && value < described[axis].category_count
               ? described[axis].categories[(size_t)value]
               : NULL;
}

/* With what it leaves to its objective, or to a default, filled in. */
static inline ew_optimize_problem ew_completed_problem(const ew_optimize_problem *given) {
    ew_optimize_problem problem = *given;
    problem.objectives += problem.objectives == 0;
    if (!problem.objective)
        return problem;
    ew_objective_facts facts = ew_objective_describe(problem.objective);
    problem.variables = facts.variables;
    problem.objectives = facts.objectives;
    problem.constraints = facts.constraints;
    problem.equalities = facts.equalities;
    problem.lower = problem.lower ? problem.lower : facts.lower;
    problem.upper = problem.upper ? problem.upper : facts.upper;
    return problem;
}

#endif
