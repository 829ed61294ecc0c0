#include "select/models/training_set.h"

#include <math.h>

#include "base/memory.h"
#include "select/prepare/folds.h"

static void plan_vote(ew_training_set *training_set) {
    double *weights = training_set->class_weights, classes = 0;
    for (uint32_t i = 0; i < training_set->rows.count; i++)
        classes += weights[(size_t)training_set->targets[i]]++ == 0;
    double mean_size = training_set->rows.count / classes;
    for (uint32_t stratum = 0; stratum < training_set->classes; stratum++)
        weights[stratum] = fmax(1, mean_size / 2 / fmax(1, weights[stratum]));
    training_set->neighbours =
        (uint32_t)ew_min(training_set->neighbours, 2 * (size_t)mean_size - 1);
}

bool ew_training_set_init(ew_training_set *training_set, const ew_problem *problem,
                          ew_row_list training, uint64_t seed, ew_arena *arena) {
    uint32_t count = training.count, classes = ew_has_classes(problem) ? problem->stratum_count : 0;
    *training_set =
        (ew_training_set){.rows = {ew_arena_allocate(arena, count, sizeof(uint32_t)), count},
                          .classes = classes,
                          .targets = ew_arena_allocate(arena, count, sizeof(double)),
                          .folds = ew_arena_allocate(arena, count, sizeof(uint32_t)),
                          .class_weights = ew_arena_allocate(arena, classes, sizeof(double)),
                          .neighbours = problem->fitness.neighbours};
    if (!training_set->rows.rows || !training_set->targets || !training_set->folds ||
        !training_set->class_weights ||
        !ew_cut_rows(problem, training, EW_TUNING_FOLDS, training_set->folds))
        return false;
    for (uint32_t i = 0; i < count; i++)
        training_set->rows.rows[i] = training.rows[i];
    ew_shuffle(training_set->rows.rows, count, seed);
    ew_shuffle(training_set->folds, count, seed);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = training_set->rows.rows[i];
        training_set->targets[i] = classes ? problem->strata[row] : problem->table->target[row];
    }
    if (classes)
        plan_vote(training_set);
    return true;
}

void ew_list_class_codes(const ew_problem *problem, uint32_t *codes) {
    for (size_t row = 0; ew_has_classes(problem) && row < problem->table->rows; row++)
        codes[problem->strata[row]] = (uint32_t)problem->table->target[row];
}
