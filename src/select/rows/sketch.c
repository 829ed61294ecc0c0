#include "select/rows/sketch.h"

#include "select/prepare/scaling.h"

ew_feature_list ew_sketched_features(const ew_table *table, size_t most, ew_arena *arena) {
    uint32_t *features = ew_arena_allocate(arena, most, sizeof *features);
    size_t count = 0, step = ew_divide_up(table->features, most);
    for (size_t feature = 0; features && feature < table->features; feature += step)
        if (!ew_feature_levels(table, feature))
            features[count++] = (uint32_t)feature;
    return (ew_feature_list){features, count};
}

ew_columns ew_sketch(const ew_kernels *kernels, const ew_table *table, ew_feature_list list,
                     ew_row_list rows, ew_arena *arena) {
    ew_columns sketch = ew_columns_new(list.count, rows.count, arena);
    float *scratch =
        ew_floats(arena, ew_scale_scratch_floats(rows.count) + (size_t)EW_TILE * rows.count);
    if (!sketch.values || !scratch)
        return (ew_columns){0};
    sketch.count = 0;
    ew_scale scales[EW_TILE];
    for (size_t i = 0; i < list.count; i++) {
        if (i % EW_TILE == 0)
            ew_fit_scales(kernels, table,
                          (ew_feature_list){list.features + i, ew_min(EW_TILE, list.count - i)},
                          rows, scratch, scales);
        ew_scale scale = scales[i % EW_TILE];
        if (!(scale.factor > 0))
            continue;
        float *column = ew_column_at(sketch, sketch.count++);
        ew_gather_values(table, list.features[i], rows, column);
        ew_apply_scale(kernels, &scale, 0, 0, column, rows.count);
    }
    return sketch;
}

float *ew_sketch_distances(const ew_kernels *kernels, ew_columns sketch, ew_arena *arena) {
    float *distances = ew_floats(arena, (size_t)sketch.stride * sketch.stride);
    if (distances)
        kernels->add_distances(sketch.values, sketch.stride, sketch.values, sketch.stride,
                               sketch.count, distances);
    return distances;
}
