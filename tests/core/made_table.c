#include "made_table.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "kernels/random.h"

static float bell(ew_random *random) {
    int sum = 0;
    for (int i = 0; i < 3; i++)
        sum += (int)ew_random_below(random, 1 << 20) - (1 << 19);
    return (float)sum / (1 << 19);
}

static float make_value(const table_recipe *recipe, uint32_t feature, double target,
                        uint32_t levels, ew_random *random) {
    float value = bell(random) + (feature < recipe->informative ? 1.5F * (float)target : 0);
    if (recipe->messy && ew_random_below(random, 10) == 0)
        return NAN;
    if (levels)
        return (float)ew_random_below(random, levels);
    return recipe->coarse ? (float)((value > 0.5F) - (value < -0.5F)) : value;
}

made_table make_table(table_recipe recipe) {
    size_t rows = recipe.rows;
    made_table made = {.values = ew_allocate(rows * recipe.features, sizeof(float)),
                       .target = ew_allocate(rows, sizeof(double)),
                       .levels = ew_allocate(recipe.features, sizeof(uint32_t)),
                       .groups = ew_allocate(rows, sizeof(uint32_t))};
    ew_random random = ew_random_stream(recipe.seed, 0, 0, 0);
    for (uint32_t row = 0; row < rows; row++) {
        if (recipe.classes)
            made.target[row] =
                row < recipe.classes ? row : ew_random_below(&random, recipe.classes);
        else
            made.target[row] = bell(&random);
        made.groups[row] = recipe.group_rows ? row / recipe.group_rows : 0;
    }
    for (uint32_t feature = 0; feature < recipe.features; feature++) {
        made.levels[feature] = recipe.messy && feature % 7 == 6 ? 4 : 0;
        for (size_t row = 0; row < rows; row++)
            made.values[feature * rows + row] =
                make_value(&recipe, feature, made.target[row], made.levels[feature], &random);
    }
    for (size_t row = 0; recipe.product && row < rows; row++) {
        float *last = &made.values[(recipe.features - 1) * rows + row];
        *last = last[-(ptrdiff_t)rows] * (float)(2 * made.target[row] - 1);
    }
    made.table = (ew_table){.rows = rows,
                            .features = recipe.features,
                            .values = made.values,
                            .levels = made.levels,
                            .target = made.target,
                            .classes = recipe.classes,
                            .groups = recipe.group_rows ? made.groups : NULL};
    return made;
}

void free_table(made_table *made) {
    free(made->values);
    free(made->target);
    free(made->levels);
    free(made->groups);
}

static uint64_t point_digest(uint64_t hash, const ew_front_point *point) {
    double objectives[] = {point->loss, point->within, point->between};
    return ew_hash(ew_hash(hash, objectives, sizeof objectives), point->features,
                   point->size * sizeof *point->features);
}

uint64_t selection_digest(const ew_selection *selection) {
    uint64_t hash = point_digest(selection->evaluations + selection->stop, selection->selected);
    for (size_t i = 0; i < selection->front_count; i++)
        hash = point_digest(hash, &selection->front[i]);
    hash = ew_hash(hash, selection->history, selection->history_count * sizeof(double));
    hash = ew_hash(hash, selection->frozen.bytes, selection->frozen.size);
    hash = ew_hash(hash, selection->confirmed, selection->confirmed_count * sizeof(uint32_t));
    hash = ew_hash(hash, selection->pairs, selection->pair_count * sizeof *selection->pairs);
    for (size_t i = 0; i < selection->selected->group_count; i++) {
        const ew_member *member = &selection->members[i];
        hash = ew_hash(hash + member->group, &member->support_with_stand_ins, sizeof(double));
        for (size_t k = 0; k < member->stand_in_count; k++)
            hash = ew_hash(hash, &member->stand_ins[k].correlation, sizeof(double));
    }
    const ew_held_out *held_out = selection->held_out;
    if (!held_out)
        return hash;
    for (uint32_t fold = 0; fold < held_out->folds * held_out->repeats; fold++)
        hash = point_digest(hash, &held_out->fold_choices[fold]);
    hash = ew_hash(hash, &held_out->selection, sizeof held_out->selection);
    hash = ew_hash(hash, held_out->knn->standings, sizeof held_out->knn->standings);
    hash = ew_hash(hash, held_out->linear->standings, sizeof held_out->linear->standings);
    hash = ew_hash(hash, held_out->headline->standings, sizeof held_out->headline->standings);
    const ew_permutation_test *test = held_out->permutation;
    if (test)
        hash = ew_hash(hash, test->scores, test->count * sizeof *test->scores);
    for (size_t i = 0; i < held_out->size_count; i++) {
        const ew_size_scores *at = &held_out->by_size[i];
        ew_scores scores[] = {at->search, at->filter, at->lasso};
        hash = ew_hash(hash, scores, sizeof scores);
    }
    return hash;
}

ew_selection *run_selection(const ew_table *table, const ew_select_options *options,
                            ew_runtime_options machine) {
    ew_runtime *runtime;
    ew_selection *selection;
    ew_error error;
    if (ew_runtime_new(&machine, &runtime, &error) != EW_OK ||
        ew_select(runtime, table, options, &selection, &error) != EW_OK) {
        fprintf(stderr, "%s\n", error.message);
        abort();
    }
    ew_runtime_free(runtime);
    return selection;
}
