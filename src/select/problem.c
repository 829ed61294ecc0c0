#include "select/problem.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "select/fitness/fitness.h"
#include "select/targets/target.h"

ew_fitness ew_fitness_for(const ew_table *table, ew_fitness kind) {
    const ew_target_type *target = ew_target_type_of(table);
    return kind != EW_FITNESS_AUTO ? kind : target ? target->usual : EW_FITNESS_KMEANS;
}

static ew_status match_target(const ew_problem *problem, ew_error *error) {
    const ew_fitness_type *type = problem->fitness_type;
    if (!problem->target)
        return EW_FAIL(error, EW_BAD_INPUT, "the %s fitness needs a --target", type->name);
    if (type->few_classes && !ew_has_few_classes(problem))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a linear model takes at most %d classes, and the target has %u; use "
                       "k-NN, or --task regression",
                       EW_MAX_REPORTED_CLASSES, problem->table->classes);
    if (type->target && (type->target == &ew_class_target) != ew_has_classes(problem))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the %s fitness needs %s, and the target was read as %s; leave --fitness "
                       "out, or add --task %s",
                       type->name, type->target->name, problem->target->name,
                       ew_task_name(type->target->task));
    return EW_OK;
}

static ew_status settle_fitness(ew_problem *problem, ew_error *error) {
    const ew_table *table = problem->table;
    ew_fitness_options *fitness = &problem->fitness;
    fitness->kind = ew_fitness_for(table, fitness->kind);
    fitness->neighbours = fitness->neighbours ? fitness->neighbours : 5;
    fitness->clusters = fitness->clusters ? fitness->clusters : 3;
    if (!(problem->fitness_type = ew_fitness_type_of(fitness->kind)))
        return EW_FAIL(error, EW_BAD_INPUT, "the fitness is none of ew_fitness");
    if (fitness->neighbours > EW_MAX_NEIGHBOURS)
        return EW_FAIL(error, EW_BAD_INPUT, "--neighbours must be from 1 to %d", EW_MAX_NEIGHBOURS);
    if (fitness->clusters < 2 || fitness->clusters > EW_MAX_CLUSTERS)
        return EW_FAIL(error, EW_BAD_INPUT, "--clusters must be from 2 to %d", EW_MAX_CLUSTERS);
    if (!problem->fitness_type->unsupervised) {
        problem->target = ew_target_type_of(table);
        return match_target(problem, error);
    }
    if (table->rows <= fitness->clusters)
        return EW_FAIL(error, EW_BAD_INPUT, "%u clusters need more rows than the table's %zu",
                       fitness->clusters, table->rows);
    return EW_OK;
}

static ew_status check_feature(const ew_table *table, const char *kind, size_t feature, bool *gaps,
                               ew_error *error) {
    ew_stored stored = ew_stored_values(table, feature);
    const float *values = stored.values;
    uint32_t levels = ew_feature_levels(table, feature);
    if (levels > EW_MAX_LEVELS)
        return EW_FAIL(error, EW_BAD_INPUT, "%s %zu has %u categories, and the limit is %d", kind,
                       feature, levels, EW_MAX_LEVELS);
    int infinite = 0, missing = stored.gaps.count > 0;
    for (size_t i = 0; i < stored.count; i++) {
        infinite |= fabsf(values[i]) > FLT_MAX;
        missing |= isnan(values[i]);
    }
    *gaps |= missing;
    if (infinite)
        return EW_FAIL(error, EW_BAD_INPUT, "%s %zu holds an infinity; use NaN for a gap", kind,
                       feature);
    for (size_t i = 0; levels && i < stored.count; i++)
        if (!isnan(values[i]) && !ew_is_code(values[i], levels))
            return EW_FAIL(error, EW_BAD_INPUT, "%s %zu, row %zu: %g is not a category below %u",
                           kind, feature, ew_stored_row(stored, i), values[i], levels);
    return EW_OK;
}

static ew_status check_target(const ew_table *table, ew_error *error) {
    bool varies = false;
    for (size_t row = 0; row < table->rows; row++) {
        double value = table->target[row];
        if (!ew_target_type_of(table)->is_valid(table, value))
            return EW_FAIL(error, EW_BAD_INPUT, "row %zu: the target %g is out of range", row,
                           value);
        varies |= value != table->target[0];
    }
    if (!varies)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "every row has the same target, so there is nothing to predict");
    const ew_target_type *type = ew_target_type_of(table);
    return type->check ? type->check(table, error) : EW_OK;
}

static ew_status check_table(ew_problem *problem, ew_error *error) {
    const ew_table *table = problem->table;
    if (table->rows < 2 || table->features < 1)
        return EW_FAIL(error, EW_BAD_INPUT, "a table needs at least 2 rows and 1 feature");
    for (size_t feature = 0; feature < table->features; feature++)
        EW_TRY(check_feature(table, "feature", feature, &problem->has_gaps, error));
    const ew_table *confounders = table->confounders;
    if (confounders && (confounders->rows != table->rows || confounders->features < 1))
        return EW_FAIL(error, EW_BAD_INPUT, "the confounders need a column, and the table's rows");
    for (size_t i = 0; confounders && i < confounders->features; i++)
        EW_TRY(check_feature(confounders, "confounder", i, &(bool){false}, error));
    for (size_t row = 0; table->groups && row < table->rows; row++)
        if (table->groups[row] >= table->rows)
            return EW_FAIL(error, EW_BAD_INPUT, "row %zu: a group must be below the count of rows",
                           row);
    return EW_OK;
}

uint32_t *ew_count_up(ew_arena *arena, size_t count) {
    uint32_t *numbers = ew_arena_allocate(arena, count, sizeof *numbers);
    for (uint32_t i = 0; numbers && i < count; i++)
        numbers[i] = i;
    return numbers;
}

uint32_t ew_renumber(uint32_t *codes, size_t count, size_t bound) {
    uint32_t *numbers = ew_allocate(bound, sizeof *numbers), used = 0; /* from 1; 0 is unseen */
    for (size_t i = 0; numbers && i < count; i++) {
        if (!numbers[codes[i]])
            numbers[codes[i]] = ++used;
        codes[i] = numbers[codes[i]] - 1;
    }
    free(numbers);
    return used;
}

static uint32_t find_root(uint32_t *parents, uint32_t unit) {
    while (parents[unit] != unit)
        unit = parents[unit] = parents[parents[unit]];
    return unit;
}

bool ew_join_rows(ew_problem *problem, const uint32_t *partners) {
    size_t rows = problem->table->rows;
    uint32_t *parents = ew_allocate(problem->unit_count, sizeof *parents);
    if (!parents)
        return false;
    for (uint32_t unit = 0; unit < problem->unit_count; unit++)
        parents[unit] = unit;
    for (size_t row = 0; row < rows; row++) {
        uint32_t root = find_root(parents, problem->units[partners[row]]);
        parents[find_root(parents, problem->units[row])] = root;
    }
    for (size_t row = 0; row < rows; row++)
        problem->units[row] = find_root(parents, problem->units[row]);
    free(parents);
    problem->unit_count = ew_renumber(problem->units, rows, rows);
    return problem->unit_count > 0;
}

ew_status ew_problem_init(ew_problem *problem, const ew_table *table, const ew_problem *original,
                          const ew_fitness_options *fitness, uint64_t seed, ew_error *error) {
    *problem = (ew_problem){.table = table, .fitness = *fitness, .seed = seed};
    EW_TRY(settle_fitness(problem, error));
    if (original) {
        problem->has_gaps = original->has_gaps;
        problem->sparse_bytes = original->sparse_bytes;
        problem->table_id = original->table_id;
    } else {
        EW_TRY(check_table(problem, error));
    }
    if (problem->target)
        EW_TRY(check_target(table, error));
    size_t rows = table->rows;
    problem->items = (uint32_t)table->features;
    problem->strata = ew_allocate(rows, sizeof *problem->strata);
    problem->units = ew_allocate(rows, sizeof *problem->units);
    if (!problem->strata || !problem->units)
        return EW_FAIL_MEMORY(error);
    bool classes = ew_has_classes(problem);
    for (size_t row = 0; row < rows; row++) {
        problem->strata[row] = classes ? (uint32_t)table->target[row] : 0;
        problem->units[row] = table->groups ? table->groups[row] : (uint32_t)row;
    }
    problem->stratum_count = ew_renumber(problem->strata, rows, classes ? table->classes : 1);
    problem->unit_count = ew_renumber(problem->units, rows, rows);
    if (!problem->stratum_count || !problem->unit_count)
        return EW_FAIL_MEMORY(error);
    if (problem->unit_count < 2 && problem->target)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "all rows are in one group, so none has a neighbour; check --group");
    return EW_OK;
}

void ew_problem_free(ew_problem *problem) {
    free(problem->strata);
    free(problem->units);
}
