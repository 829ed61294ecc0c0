#include "select/lesson.h"

#include <math.h>

#include "base/memory.h"
#include "select/folds.h"

static void plan_vote(ew_lesson *lesson) {
    double *weights = lesson->class_weights, classes = 0;
    for (uint32_t i = 0; i < lesson->rows.count; i++)
        classes += weights[(size_t)lesson->targets[i]]++ == 0;
    double mean_size = lesson->rows.count / classes;
    for (uint32_t stratum = 0; stratum < lesson->classes; stratum++)
        weights[stratum] = fmax(1, mean_size / 2 / fmax(1, weights[stratum]));
    lesson->neighbours = (uint32_t)ew_min(lesson->neighbours, 2 * (size_t)mean_size - 1);
}

bool ew_lesson_init(ew_lesson *lesson, const ew_problem *problem, ew_row_list training,
                    uint64_t seed, ew_arena *arena) {
    uint32_t count = training.count, classes = ew_has_classes(problem) ? problem->stratum_count : 0;
    *lesson = (ew_lesson){.rows = {ew_arena_allocate(arena, count, sizeof(uint32_t)), count},
                          .classes = classes,
                          .targets = ew_arena_allocate(arena, count, sizeof(double)),
                          .folds = ew_arena_allocate(arena, count, sizeof(uint32_t)),
                          .class_weights = ew_arena_allocate(arena, classes, sizeof(double)),
                          .neighbours = problem->fitness.neighbours};
    if (!lesson->rows.rows || !lesson->targets || !lesson->folds || !lesson->class_weights ||
        !ew_cut_rows(problem, training, EW_TUNING_FOLDS, lesson->folds))
        return false;
    for (uint32_t i = 0; i < count; i++)
        lesson->rows.rows[i] = training.rows[i];
    ew_shuffle(lesson->rows.rows, count, seed);
    ew_shuffle(lesson->folds, count, seed);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = lesson->rows.rows[i];
        lesson->targets[i] = classes ? problem->strata[row] : problem->table->target[row];
    }
    if (classes)
        plan_vote(lesson);
    return true;
}

void ew_list_class_codes(const ew_problem *problem, uint32_t *codes) {
    for (size_t row = 0; ew_has_classes(problem) && row < problem->table->rows; row++)
        codes[problem->strata[row]] = (uint32_t)problem->table->target[row];
}
