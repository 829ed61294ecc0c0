#include "select/models/knn.h"

#include <string.h>

#include "base/error.h"
#include "select/models/linear.h"

enum {
    BLOCK = 33 * EW_TILE, /* rows at a time; an odd multiple spreads columns over the cache */
    DEPTH = 64            /* dimensions at a time */
};

typedef struct predictor {
    const ew_prediction_task *tasks;
    size_t blocks_a_task;
} predictor;

typedef struct workbench {
    float queries[DEPTH * BLOCK], references[DEPTH * BLOCK];
    float distances[BLOCK * BLOCK];
    float farthest[BLOCK];
    ew_nearest nearest[BLOCK]; /* the targets are places in the list of references */
} workbench;

static ew_row_list block_of(ew_row_list list, size_t first) {
    return (ew_row_list){list.rows ? list.rows + first : NULL,
                         (uint32_t)ew_min(BLOCK, list.count - first)};
}

static uint32_t stride_of(ew_row_list block) {
    return (uint32_t)ew_round_up(block.count, EW_TILE);
}

static void pad(ew_row_list block, float *scaled) {
    memset(scaled + block.count, 0, (stride_of(block) - block.count) * sizeof *scaled);
}

static void measure_block(const ew_prediction_task *task, const ew_kernels *kernels,
                          ew_row_list queries, size_t first, workbench *bench) {
    ew_row_list references = block_of(task->training_set->rows, first);
    size_t query_stride = stride_of(queries), reference_stride = stride_of(references), depth = 0;
    const float *stored = task->stored.values ? task->stored.values + first : NULL;
    memset(bench->distances, 0, query_stride * reference_stride * sizeof(float));
    for (size_t i = 0; i < task->list.count; i++) {
        uint32_t feature = task->list.features[i];
        uint32_t dimensions = ew_feature_dimensions(task->scaler->table, feature);
        for (uint32_t d = 0; d < dimensions; d++) {
            float *query = bench->queries + depth * query_stride;
            float *reference = bench->references + depth * reference_stride;
            ew_scale_dimension(task->scaler, feature, d, queries, query);
            if (stored)
                memcpy(reference, stored += task->stored.stride, references.count * sizeof *stored);
            else
                ew_scale_dimension(task->scaler, feature, d, references, reference);
            pad(queries, query);
            pad(references, reference);
            if (++depth < DEPTH && (i + 1 < task->list.count || d + 1 < dimensions))
                continue;
            kernels->add_distances(bench->queries, (uint32_t)query_stride, bench->references,
                                   (uint32_t)reference_stride, (uint32_t)depth, bench->distances);
            depth = 0;
        }
    }
}

static void keep_nearest(workbench *bench, size_t stride, size_t first, size_t count,
                         int neighbours) {
    for (size_t reference = 0; reference < count; reference++) {
        const float *distances = bench->distances + reference * stride;
        for (size_t tile = 0; tile < stride; tile += EW_TILE) {
            int closer = 0;
#pragma GCC unroll 1 /* unrolled, it would not be vectorised */
            for (size_t query = tile; query < tile + EW_TILE; query++)
                closer |= -(distances[query] < bench->farthest[query]);
            for (size_t query = tile; closer && query < tile + EW_TILE; query++) {
                if (distances[query] >= bench->farthest[query])
                    continue;
                ew_nearest_offer(&bench->nearest[query], neighbours, distances[query],
                                 (float)(first + reference));
                bench->farthest[query] = bench->nearest[query].distances[neighbours - 1];
            }
        }
    }
}

/* A tied vote goes to the class of the nearest row. */
static void conclude(const ew_prediction_task *task, const ew_nearest *nearest, size_t row) {
    const ew_training_set *training_set = task->training_set;
    double targets[EW_MAX_NEIGHBOURS], sum = 0, most = 0;
    uint32_t found = 0;
    for (; found < training_set->neighbours && nearest->targets[found] < INFINITY; found++) {
        targets[found] = training_set->targets[(size_t)nearest->targets[found]];
        sum += training_set->classes ? training_set->class_weights[(size_t)targets[found]]
                                     : targets[found];
    }
    task->predicted.values[row] = training_set->classes ? 0 : sum / found;
    for (uint32_t k = 0; training_set->classes && k < found; k++) {
        double votes = 0;
        for (uint32_t other = 0; other < found; other++)
            votes +=
                targets[other] == targets[k] ? training_set->class_weights[(size_t)targets[k]] : 0;
        if (task->predicted.probabilities)
            task->predicted.probabilities[row * training_set->classes + (size_t)targets[k]] =
                (float)(votes / sum);
        task->predicted.values[row] = votes > most ? targets[k] : task->predicted.values[row];
        most = fmax(most, votes);
    }
}

static bool predict_block(void *context, size_t job, ew_workspace *workspace) {
    const predictor *work = context;
    const ew_prediction_task *task = &work->tasks[job / work->blocks_a_task];
    size_t first_query = job % work->blocks_a_task * BLOCK;
    if (first_query >= task->tests.count)
        return true;
    workbench *bench = ew_workspace_scratch(workspace, sizeof *bench);
    if (!bench)
        return false;
    int neighbours = (int)task->training_set->neighbours;
    ew_row_list queries = block_of(task->tests, first_query);
    for (size_t query = 0; query < stride_of(queries); query++) {
        ew_nearest_clear(&bench->nearest[query], neighbours);
        bench->farthest[query] = query < queries.count ? INFINITY : 0;
    }
    for (size_t first = 0; first < task->training_set->rows.count; first += BLOCK) {
        measure_block(task, ew_kernels_for(workspace->isa), queries, first, bench);
        keep_nearest(bench, stride_of(queries), first,
                     block_of(task->training_set->rows, first).count, neighbours);
    }
    for (size_t query = 0; query < queries.count; query++)
        conclude(task, &bench->nearest[query], first_query + query);
    return true;
}

ew_status ew_predict(ew_runtime *runtime, const ew_prediction_task *tasks, size_t count,
                     ew_error *error) {
    static const ew_job_kind predict_job = {.run = predict_block};
    predictor work = {.tasks = tasks};
    for (size_t i = 0; i < count; i++)
        work.blocks_a_task = ew_max(work.blocks_a_task, ew_divide_up(tasks[i].tests.count, BLOCK));
    return ew_runtime_run(runtime, &predict_job, &work, count * work.blocks_a_task, error);
}

static bool fit_and_predict(void *context, size_t index, ew_workspace *workspace) {
    const ew_prediction_task *task = (const ew_prediction_task *)context + index;
    return ew_linear_fit_and_predict(ew_kernels_for(workspace->isa), task->scaler, task->list,
                                     task->training_set, task->tests, task->predicted);
}

static size_t task_bytes(const ew_prediction_task *task) {
    return ew_design_bytes(ew_count_dimensions(task->scaler->table, task->list),
                           task->training_set->rows.count, task->tests.count);
}

/* The large ones go first, and may have to take turns. */
ew_status ew_predict_linear(const ew_scope *scope, ew_prediction_task *tasks, size_t count,
                            ew_error *error) {
    static const ew_job_kind fit_job = {.run = fit_and_predict};
    size_t most = 0, large = 0;
    for (size_t i = 0; i < count; i++)
        most = ew_max(most, task_bytes(&tasks[i]));
    size_t small = most / 4;
    for (size_t i = 0; i < count; i++) {
        ew_prediction_task task = tasks[i];
        if (task_bytes(&task) > small) {
            tasks[i] = tasks[large];
            tasks[large++] = task;
        }
    }
    EW_TRY(ew_scope_run(scope, &fit_job, tasks, large, most, error));
    return ew_scope_run(scope, &fit_job, tasks + large, count - large, small, error);
}
