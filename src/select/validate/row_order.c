#include "select/validate/row_order.h"

#include <stdlib.h>

#include "select/prepare/scaling.h"
#include "select/rows/folds.h"
#include "select/screen/evidence.h"

enum { FEATURES = 256 };

typedef struct trial {
    const ew_problem *problem;
    ew_row_list rows;
    const float *distances;
    size_t stride;
    float *target;
    uint32_t *shuffled; /* a fold for each row of the table */
} trial;

/* Each row's loss from its nearest row in another fold. */
static void find_losses(const trial *work, const uint32_t *parts, float *losses) {
    const uint32_t *rows = work->rows.rows;
    for (uint32_t i = 0; i < work->rows.count; i++) {
        const float *own = work->distances + i * work->stride;
        float least = INFINITY, miss = 0;
        for (uint32_t other = 0; other < work->rows.count; other++) {
            if (own[other] < least && parts[rows[other]] != parts[rows[i]]) {
                least = own[other];
                miss = work->target[other] - work->target[i];
            }
        }
        losses[i] = ew_has_classes(work->problem) ? (float)(miss != 0) : fabsf(miss);
    }
}

static bool compare(const ew_kernels *kernels, trial *work, const uint32_t *fold_of,
                    ew_arena *memory, bool *matters) {
    const ew_table *table = work->problem->table;
    uint32_t count = work->rows.count;
    ew_feature_list list = ew_sketched_features(table, FEATURES, memory);
    ew_columns sketch =
        list.features ? ew_sketch(kernels, table, list, work->rows, memory) : (ew_columns){0};
    float *stored = work->target = ew_floats(memory, 4 * (size_t)count);
    work->distances = sketch.values ? ew_sketch_distances(kernels, sketch, memory) : NULL;
    work->stride = sketch.stride;
    if (!stored || !work->distances || !ew_scale_target(work->problem, work->rows, work->target))
        return false;
    stored += count;
    float *shuffled = stored + count, *weights = shuffled + count;
    for (uint32_t i = 0; i < count; i++)
        weights[i] = 1 / (float)count;
    find_losses(work, fold_of, stored);
    find_losses(work, work->shuffled, shuffled);
    ew_mean gain = ew_mean_of(stored, shuffled, weights, count);
    *matters = gain.value > EW_CLEAR_GAIN * sqrt(gain.variance);
    return true;
}

bool ew_order_may_matter(const ew_kernels *kernels, const ew_problem *problem, uint32_t folds,
                         const uint32_t *fold_of, bool *matters) {
    ew_arena memory = {0};
    uint32_t rows = (uint32_t)problem->table->rows;
    ew_row_list all = {ew_count_up(&memory, rows), rows};
    trial work = {.problem = problem,
                  .shuffled = ew_arena_allocate(&memory, rows, sizeof(uint32_t))};
    ew_problem mixed = *problem;
    mixed.shuffled_folds = true;
    bool done =
        all.rows && work.shuffled && ew_cut_folds(&mixed, folds, 0, work.shuffled) &&
        ew_sample_rows(problem, all, EW_MOST_SKETCHED_ROWS, 0, EW_FOR_SEARCH_ROWS, &work.rows) &&
        compare(kernels, &work, fold_of, &memory, matters);
    free(work.rows.rows);
    ew_arena_free(&memory);
    return done;
}
