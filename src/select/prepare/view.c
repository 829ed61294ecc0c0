#include "select/prepare/view.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/sort.h"
#include "select/fitness/fitness.h"
#include "select/rows/folds.h"
#include "select/targets/target.h"

enum {
    CELLS_A_JOB = 1 << 14,
    /* Blocks and classes are compared as floats. */
    MOST_ROWS = 1 << 24
};

typedef struct builder {
    const ew_problem *problem;
    const ew_view_plan *plan;
    ew_view *view;
    uint32_t *places; /* for each of the view's rows, its place in the plan's list */
    ew_row_list ordered;
    size_t items_a_job;
} builder;

static bool fill_some(void *context, size_t job, ew_workspace *workspace) {
    (void)workspace;
    const builder *work = context;
    const ew_view_plan *plan = work->plan;
    size_t begin = job * work->items_a_job;
    for (size_t i = begin; i < ew_min(begin + work->items_a_job, plan->item_count); i++) {
        size_t first = work->view->first_dimension ? work->view->first_dimension[i] : i;
        ew_scale_columns(plan->scaler, ew_item_features(work->problem, &plan->items[i]),
                         work->ordered, work->view->rows.stride,
                         ew_view_row(work->view, EW_FIRST_VALUE_ROW + first));
    }
    return true;
}

static bool balances_classes(const ew_view *view) {
    return view->classes && view->type->balances_classes;
}

/* The margin's kernel needs rows sorted by class. The others get a shuffle, which also chooses
 * the starting rows of k-means. */
static bool order_rows(builder *work) {
    ew_row_list list = work->plan->rows;
    for (uint32_t i = 0; i < list.count; i++)
        work->places[i] = i;
    if (balances_classes(work->view)) {
        ew_sort_item *items = ew_allocate(2 * (size_t)list.count, sizeof *items);
        if (!items)
            return false;
        for (uint32_t i = 0; i < list.count; i++)
            items[i] = (ew_sort_item){work->problem->strata[list.rows[i]], i};
        ew_sort(items, items + list.count, list.count);
        for (uint32_t i = 0; i < list.count; i++)
            work->places[i] = items[i].index;
        free(items);
    } else {
        ew_shuffle(work->places, list.count, work->problem->seed);
    }
    for (uint32_t i = 0; i < list.count; i++)
        work->ordered.rows[i] = list.rows[work->places[i]];
    return true;
}

static bool set_blocks(const builder *work, float *blocks) {
    uint32_t count = work->ordered.count,
             *codes = work->view->blocks = ew_allocate(count, sizeof *codes);
    if (!codes)
        return false;
    for (uint32_t i = 0; i < count; i++)
        codes[i] = work->plan->blocks ? work->plan->blocks[work->places[i]]
                                      : work->problem->units[work->ordered.rows[i]];
    uint32_t distinct = ew_renumber(codes, count, work->problem->table->rows);
    work->view->rows.shared_blocks = distinct < count;
    for (uint32_t i = 0; i < count; i++)
        blocks[i] = (float)codes[i];
    return distinct > 0;
}

/* Weights average EW_LOSS_UNIT. */
static void set_weights(ew_view *view) {
    const ew_rows *rows = &view->rows;
    float *weights = ew_view_row(view, EW_WEIGHT_ROW);
    double total = 0;
    for (uint32_t begin = 0, end = 0; begin < rows->count; begin = end) {
        while (end < rows->count && rows->target[end] == rows->target[begin])
            end++;
        float weight =
            balances_classes(view) ? 1 / (float)ew_max(end - begin, EW_FULL_CLASS_ROWS) : 1;
        for (uint32_t row = begin; row < end; row++)
            total += weights[row] = weight;
    }
    for (uint32_t row = 0; row < rows->count; row++)
        weights[row] = (float)(weights[row] * (rows->count / total) * EW_LOSS_UNIT);
}

static bool allocate_storage(ew_view *view, size_t first_dimension, size_t width) {
    view->stride = (uint32_t)ew_round_up(width, EW_TILE);
    view->bytes = (first_dimension + view->dimensions) * view->stride * sizeof(float);
    view->storage = ew_allocate(view->bytes, 1);
    return view->storage != NULL;
}

bool ew_view_allocate_products(ew_view *view, uint32_t outputs) {
    view->outputs = outputs;
    view->rows.target = view->rows.block = view->rows.values = NULL;
    return allocate_storage(view, outputs, view->dimensions);
}

bool ew_view_allocate(ew_view *view) {
    if (!allocate_storage(view, EW_FIRST_VALUE_ROW, view->rows.count))
        return false;
    view->rows.target = ew_view_row(view, EW_TARGET_ROW);
    view->rows.block = ew_view_row(view, EW_BLOCK_ROW);
    view->rows.values = ew_view_row(view, EW_FIRST_VALUE_ROW);
    return true;
}

static ew_status allocate_view(builder *work, ew_error *error) {
    const ew_view_plan *plan = work->plan;
    ew_view *view = work->view;
    size_t dimensions = 0, stride = view->rows.stride;
    for (uint32_t i = 0; i < plan->item_count; i++)
        dimensions += ew_item_dimensions(work->problem, plan->items[i]);
    if (plan->rows.count > MOST_ROWS || dimensions > UINT32_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "a fitness takes at most %d rows; use a sample of them",
                       MOST_ROWS);
    size_t bytes = dimensions * stride * sizeof(float);
    /* Asking for the limit reads several files, which a small table need not wait for. */
    if (bytes > (size_t)1 << 26 && bytes > ew_allowed_memory())
        return EW_FAIL(
            error, EW_NO_MEMORY,
            "the scaled table needs %zu MB, more than there is; use fewer rows or columns",
            bytes >> 20);
    if (dimensions > plan->item_count) {
        view->first_dimension = ew_allocate((size_t)plan->item_count + 1, sizeof(uint32_t));
        if (!view->first_dimension)
            return EW_FAIL_MEMORY(error);
        for (uint32_t i = 0; i < plan->item_count; i++)
            view->first_dimension[i + 1] =
                view->first_dimension[i] +
                (uint32_t)ew_item_dimensions(work->problem, plan->items[i]);
    }
    if (work->problem->feature_groups.count) {
        view->columns = ew_allocate(plan->item_count, sizeof *view->columns);
        if (!view->columns)
            return EW_FAIL_MEMORY(error);
        for (uint32_t i = 0; i < plan->item_count; i++)
            view->columns[i] = (uint32_t)ew_item_features(work->problem, &plan->items[i]).count;
    }
    view->dimensions = (uint32_t)dimensions;
    return ew_view_allocate(view) ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status fill_view(ew_runtime *runtime, builder *work, ew_error *error) {
    static const ew_job_kind fill_job = {.run = fill_some};
    ew_view *view = work->view;
    EW_TRY(allocate_view(work, error));
    if (!order_rows(work) || !set_blocks(work, ew_view_row(view, EW_BLOCK_ROW)) ||
        !ew_scale_target(work->problem, work->ordered, ew_view_row(view, EW_TARGET_ROW)))
        return EW_FAIL_MEMORY(error);
    set_weights(view);
    EW_TRY(ew_runtime_run(runtime, &fill_job, work,
                          ew_divide_up(work->plan->item_count, work->items_a_job), error));
    bool done = !view->type->finish_view ||
                view->type->finish_view(view, work->problem, work->plan->penalty,
                                        work->plan->scaler->kernels);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_view_build(ew_runtime *runtime, const ew_problem *problem, const ew_view_plan *plan,
                        ew_view *view, ew_error *error) {
    uint32_t count = plan->rows.count;
    *view = (ew_view){.fitness = {.kind = plan->fitness,
                                  .neighbours = problem->fitness.neighbours,
                                  .clusters = problem->fitness.clusters},
                      .type = ew_fitness_type_of(plan->fitness),
                      .classes = ew_has_classes(problem) ? problem->stratum_count : 0,
                      .table_rows = ew_allocate(count, sizeof(uint32_t)),
                      .items = plan->items,
                      .rows = {.count = count,
                               .stride = (uint32_t)ew_round_up(count, EW_TILE),
                               .neighbours = problem->fitness.neighbours}};
    builder work = {.problem = problem,
                    .plan = plan,
                    .view = view,
                    .places = ew_allocate(count, sizeof(uint32_t)),
                    .ordered = {view->table_rows, count},
                    .items_a_job = ew_divide_up(CELLS_A_JOB, count)};
    ew_status status =
        work.places && work.ordered.rows ? fill_view(runtime, &work, error) : EW_FAIL_MEMORY(error);
    free(work.places);
    return status;
}

void ew_view_free(ew_view *view) {
    free(view->storage);
    free(view->table_rows);
    free(view->blocks);
    free(view->first_dimension);
    free(view->columns);
    *view = (ew_view){0};
}
