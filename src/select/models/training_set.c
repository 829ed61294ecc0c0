#include "select/models/training_set.h"

#include "base/memory.h"
#include "select/rows/folds.h"
#include "select/targets/target.h"

bool ew_training_set_init(ew_training_set *set, const ew_problem *problem, ew_row_list rows,
                          ew_arena *arena) {
    uint32_t count = rows.count, classes = ew_has_classes(problem) ? problem->stratum_count : 0;
    *set = (ew_training_set){.rows = {ew_arena_allocate(arena, count, sizeof(uint32_t)), count},
                             .loss = problem->target->loss,
                             .classes = classes,
                             .targets = ew_arena_allocate(arena, count, sizeof(double)),
                             .class_sizes = ew_arena_allocate(arena, classes, sizeof(uint32_t)),
                             .class_weights = ew_arena_allocate(arena, classes, sizeof(double)),
                             .neighbours = problem->fitness.neighbours};
    if (!set->rows.rows || !set->targets || !set->class_sizes || !set->class_weights)
        return false;
    for (uint32_t i = 0; i < count; i++)
        set->rows.rows[i] = rows.rows[i];
    ew_shuffle(set->rows.rows, count, problem->seed);
    for (uint32_t i = 0; i < count; i++) {
        set->targets[i] = problem->target->truth(problem, set->rows.rows[i]);
        if (classes)
            set->present_classes += set->class_sizes[(size_t)set->targets[i]]++ == 0;
    }
    for (uint32_t class = 0; class < classes; class ++)
        set->class_weights[class] =
            count / (double)ew_max(1, (size_t)set->present_classes * set->class_sizes[class]);
    return true;
}

void ew_list_class_codes(const ew_problem *problem, uint32_t *codes) {
    for (size_t row = 0; ew_has_classes(problem) && row < problem->table->rows; row++)
        codes[problem->strata[row]] = (uint32_t)problem->table->target[row];
}
