#include "select/prepare/design.h"

static ew_columns start_design(size_t dimensions, ew_row_list rows, ew_arena *arena) {
    ew_columns columns = ew_columns_new(dimensions + 1, rows.count, arena);
    for (uint32_t row = 0; columns.values && row < rows.count; row++)
        columns.values[row] = 1;
    return columns;
}

ew_columns ew_design_of_features(const ew_scaler *scaler, ew_feature_list list, ew_row_list rows,
                                 ew_arena *arena) {
    ew_columns columns = start_design(ew_count_dimensions(scaler->table, list), rows, arena);
    if (columns.values)
        ew_scale_columns(scaler, list, rows, columns.stride, ew_column_at(columns, 1));
    return columns;
}

typedef struct item_columns {
    const ew_problem *problem;
    const ew_scaler *scaler;
    const uint32_t *items;
    ew_row_list rows;
    const ew_item_design *design;
} item_columns;

static bool scale_items(const void *context, size_t begin, size_t end) {
    const item_columns *work = context;
    const ew_problem *problem = work->problem;
    ew_columns columns = work->design->columns;
    for (size_t i = begin; i < end; i++) {
        ew_prefetch_scaled(
            work->scaler,
            *ew_item_features(problem, &work->items[ew_min(i + 4, end - 1)]).features);
        ew_scale_columns(work->scaler, ew_item_features(problem, &work->items[i]), work->rows,
                         columns.stride, ew_column_at(columns, work->design->first[i]));
    }
    return true;
}

bool ew_design_of_items(const ew_problem *problem, const ew_scaler *scaler, const uint32_t *items,
                        uint32_t count, ew_row_list rows, ew_arena *arena, ew_item_design *design) {
    size_t dimensions = 0;
    for (uint32_t i = 0; i < count; i++)
        dimensions += ew_item_dimensions(problem, items[i]);
    design->columns = start_design(dimensions, rows, arena);
    design->count = count;
    design->first = ew_arena_allocate(arena, (size_t)count + 1, sizeof *design->first);
    design->roots = ew_arena_allocate(arena, count, sizeof *design->roots);
    if (!design->columns.values || !design->first || !design->roots)
        return false;
    design->first[0] = 1;
    for (uint32_t i = 0; i < count; i++) {
        design->first[i + 1] = design->first[i] + (uint32_t)ew_item_dimensions(problem, items[i]);
        design->roots[i] = sqrtf((float)ew_item_features(problem, &items[i]).count);
    }
    return ew_run_ranges(scaler->kernels->runtime, scale_items,
                         &(item_columns){problem, scaler, items, rows, design}, count,
                         (double)rows.count * EW_SCALING_COST);
}

void ew_weigh_columns(const ew_kernels *kernels, ew_columns columns, const float *weights,
                      const float *roots) {
    for (size_t i = 0; i < columns.count; i++) {
        float *column = ew_column_at(columns, i);
        float mean = (float)ew_dot(kernels, column, weights, columns.width);
        for (size_t row = 0; row < columns.width; row++)
            column[row] = (column[row] - mean) * roots[row];
    }
}
