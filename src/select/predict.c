#include "select/predict.h"

#include <string.h>

#include "base/memory.h"
#include "runtime/job.h"
#include "select/cpu/kernels.h"

enum {
    BLOCK = 33 * EW_TILE, /* rows at a time; an odd multiple spreads columns over the cache */
    DEPTH = 64            /* dimensions at a time */
};

typedef struct predictor {
    const ew_problem *problem;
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
    return (ew_row_list){list.rows + first, (uint32_t)ew_min(BLOCK, list.count - first)};
}

static uint32_t stride_of(ew_row_list block) {
    return (uint32_t)ew_round_up(block.count, EW_TILE);
}

static void scale_block(const ew_table *table, const ew_scale *scales, uint32_t feature,
                        uint32_t dimension, ew_row_list block, float *scaled) {
    ew_apply_scale(&scales[feature], ew_column(table, feature), ew_levels(table, feature),
                   dimension, block, scaled);
    memset(scaled + block.count, 0, (stride_of(block) - block.count) * sizeof *scaled);
}

static void measure_block(const ew_table *table, const ew_prediction_task *task,
                          const ew_kernels *kernels, ew_row_list queries, ew_row_list references,
                          workbench *bench) {
    size_t query_stride = stride_of(queries), reference_stride = stride_of(references), depth = 0;
    memset(bench->distances, 0, query_stride * reference_stride * sizeof(float));
    for (size_t i = 0; i < task->feature_count; i++) {
        uint32_t feature = task->features[i], dimensions = ew_feature_dimensions(table, feature);
        for (uint32_t d = 0; d < dimensions; d++) {
            scale_block(table, task->scales, feature, d, queries,
                        bench->queries + depth * query_stride);
            scale_block(table, task->scales, feature, d, references,
                        bench->references + depth * reference_stride);
            if (++depth < DEPTH && (i + 1 < task->feature_count || d + 1 < dimensions))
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

uint32_t ew_plan_vote(const ew_problem *problem, ew_row_list references, double *weights) {
    if (!ew_has_classes(problem))
        return problem->fitness.neighbours;
    size_t classes = 0;
    memset(weights, 0, problem->stratum_count * sizeof *weights);
    for (uint32_t i = 0; i < references.count; i++)
        classes += weights[problem->strata[references.rows[i]]]++ == 0;
    double mean_size = references.count / (double)classes;
    for (uint32_t stratum = 0; stratum < problem->stratum_count; stratum++)
        weights[stratum] = fmax(1, mean_size / 2 / fmax(1, weights[stratum]));
    return (uint32_t)ew_min(problem->fitness.neighbours, 2 * (size_t)mean_size - 1);
}

/* A tied vote goes to the class of the nearest row. */
static double conclude(const ew_problem *problem, const ew_prediction_task *task,
                       const ew_nearest *nearest) {
    uint32_t rows[EW_MAX_NEIGHBOURS], found = 0, winner = 0;
    double sum = 0, most = 0;
    for (; found < task->neighbours && nearest->targets[found] < INFINITY; found++) {
        rows[found] = task->references.rows[(size_t)nearest->targets[found]];
        sum += problem->table->target[rows[found]];
    }
    if (!ew_has_classes(problem))
        return sum / found;
    for (uint32_t k = 0; k < found; k++) {
        uint32_t class = problem->strata[rows[k]];
        double votes = 0;
        for (uint32_t other = k; other < found; other++)
            votes += problem->strata[rows[other]] == class ? task->vote_weights[class] : 0;
        winner = votes > most ? class : winner;
        most = fmax(most, votes);
    }
    return winner;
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
    int neighbours = (int)task->neighbours;
    ew_row_list queries = block_of(task->tests, first_query);
    for (size_t query = 0; query < stride_of(queries); query++) {
        ew_nearest_clear(&bench->nearest[query], neighbours);
        bench->farthest[query] = query < queries.count ? INFINITY : 0;
    }
    for (size_t first = 0; first < task->references.count; first += BLOCK) {
        ew_row_list references = block_of(task->references, first);
        measure_block(work->problem->table, task, ew_kernels_for(workspace->isa), queries,
                      references, bench);
        keep_nearest(bench, stride_of(queries), first, references.count, neighbours);
    }
    for (size_t query = 0; query < queries.count; query++)
        task->predictions[first_query + query] =
            conclude(work->problem, task, &bench->nearest[query]);
    return true;
}

ew_status ew_predict(ew_runtime *runtime, const ew_problem *problem,
                     const ew_prediction_task *tasks, size_t count, ew_error *error) {
    static const ew_job_kind predict_job = {.run = predict_block};
    predictor work = {.problem = problem, .tasks = tasks};
    for (size_t i = 0; i < count; i++)
        work.blocks_a_task = ew_max(work.blocks_a_task, ew_divide_up(tasks[i].tests.count, BLOCK));
    return ew_runtime_run(runtime, &predict_job, &work, count * work.blocks_a_task, error);
}
