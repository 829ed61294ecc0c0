#include "select/prepare/scaler.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "select/fitness/fitness.h"
#include "select/prepare/column_step.h"

/* Adjusted categories obey the bounds of any scaled value, and are left as they are otherwise. */
static const ew_scale UNCHANGED = {.low = -INFINITY, .high = INFINITY, .factor = 1};

size_t ew_scaler_bytes(const ew_table *table) {
    size_t bytes = table->features * sizeof(ew_scale);
    if (!table->confounders)
        return bytes;
    size_t effects = 2 * sizeof(float) * ew_count_terms(table->confounders);
    for (size_t feature = 0; feature < table->features; feature++)
        bytes += sizeof(size_t) + ew_feature_dimensions(table, feature) * effects;
    return bytes;
}

bool ew_scaler_init(ew_scaler *scaler, const ew_table *table, const ew_table *confounders) {
    *scaler = (ew_scaler){.table = table, .kernels = &ew_plain_kernels};
    ew_arena *memory = &scaler->memory;
    scaler->scales = ew_arena_allocate(memory, table->features, sizeof(ew_scale));
    if (!confounders || !scaler->scales)
        return scaler->scales != NULL;
    scaler->adjustment = (ew_adjustment){
        confounders, ew_arena_allocate(memory, confounders->features, sizeof(ew_scale)),
        ew_count_terms(confounders)};
    size_t *first = ew_arena_allocate(memory, table->features + 1, sizeof *first);
    if (!first || !scaler->adjustment.scales)
        return false;
    for (size_t feature = 0; feature < table->features; feature++)
        first[feature + 1] = first[feature] + ew_feature_dimensions(table, feature);
    scaler->first_dimension = first;
    scaler->effects = ew_arena_allocate(memory, first[table->features],
                                        ew_effect_floats(&scaler->adjustment) * sizeof(float));
    return scaler->effects != NULL;
}

void ew_scaler_free(ew_scaler *scaler) {
    ew_arena_free(&scaler->memory);
    *scaler = (ew_scaler){0};
}

/* What the effects are fitted to and removed from: a number as it stands, or a scaled category. */
static void gather(const ew_scaler *scaler, size_t feature, uint32_t dimension, ew_row_list rows,
                   float *values) {
    uint32_t levels = ew_feature_levels(scaler->table, feature);
    ew_gather_values(scaler->table, feature, rows, values);
    if (levels)
        ew_apply_scale(scaler->kernels, &scaler->scales[feature], levels, dimension, values,
                       rows.count);
}

void ew_scale_dimension(const ew_scaler *scaler, size_t feature, uint32_t dimension,
                        ew_row_list rows, float *scaled) {
    uint32_t levels = ew_feature_levels(scaler->table, feature);
    gather(scaler, feature, dimension, rows, scaled);
    if (scaler->effects)
        ew_remove_effects(&scaler->adjustment, rows, ew_effects_of(scaler, feature, dimension),
                          scaled);
    if (!levels || scaler->effects)
        ew_apply_scale(scaler->kernels, levels ? &UNCHANGED : &scaler->scales[feature], 0, 0,
                       scaled, rows.count);
    if (!levels && ew_gaps_tell(scaler, feature))
        for (uint32_t i = 0; i < rows.count; i++)
            if (isnan(ew_feature_value(scaler->table, feature, rows.rows[i])))
                scaled[i] = scaler->fills[feature];
}

float *ew_scale_columns(const ew_scaler *scaler, ew_feature_list list, ew_row_list rows,
                        size_t stride, float *scaled) {
    for (size_t i = 0; i < list.count; i++)
        for (uint32_t d = 0; d < ew_feature_dimensions(scaler->table, list.features[i]);
             d++, scaled += stride)
            ew_scale_dimension(scaler, list.features[i], d, rows, scaled);
    return scaled;
}

typedef struct fitter {
    ew_scaler *scaler;
    ew_row_list training;
    ew_feature_list list;
    bool winsorise;
} fitter;

static void fit_feature(const fitter *work, size_t feature, float *values, void *scratch) {
    ew_scaler *scaler = work->scaler;
    ew_row_list rows = work->training;
    uint32_t levels = ew_feature_levels(scaler->table, feature);
    if (levels || !scaler->effects)
        scaler->scales[feature] =
            ew_fit_feature(scaler->table, feature, rows, work->winsorise, scratch);
    for (uint32_t d = 0; scaler->effects && d < ew_feature_dimensions(scaler->table, feature);
         d++) {
        gather(scaler, feature, d, rows, values);
        ew_scale scale = ew_fit_effects(&scaler->adjustment, rows, values,
                                        ew_effects_of(scaler, feature, d), scratch);
        if (!levels)
            scaler->scales[feature] = scale;
    }
}

static void fit_tile(const fitter *work, ew_feature_list tile, float *scratch) {
    ew_scale scales[EW_TILE];
    ew_fit_scales(work->scaler->kernels, work->scaler->table, tile, work->training, scratch,
                  scales);
    for (size_t i = 0; i < tile.count; i++)
        work->scaler->scales[tile.features[i]] = scales[i];
}

static bool fit_some(const void *context, size_t begin, size_t end) {
    const fitter *work = context;
    size_t rows = work->training.count;
    bool in_tiles = work->winsorise && !work->scaler->effects;
    size_t bytes = ew_adjustment_scratch_bytes(&work->scaler->adjustment, rows);
    unsigned char *scratch =
        ew_allocate(1, bytes + (in_tiles ? EW_TILE : 1) * rows * sizeof(float));
    uint32_t waiting[EW_TILE];
    size_t count = 0;
    for (size_t i = begin; scratch && i < end; i++) {
        size_t feature = work->list.features ? work->list.features[i] : i;
        ew_prefetch_feature(work->scaler->table, feature);
        if (in_tiles && !ew_feature_levels(work->scaler->table, feature))
            waiting[count++] = (uint32_t)feature;
        else
            fit_feature(work, feature, (float *)(scratch + bytes), scratch);
        if (count == EW_TILE || (count && i + 1 == end)) {
            fit_tile(work, (ew_feature_list){waiting, count}, (float *)scratch);
            count = 0;
        }
    }
    bool done = scratch != NULL;
    free(scratch);
    return done;
}

static bool needs_cpu(const void *context, size_t feature) {
    const ew_scaler *scaler = ((const fitter *)context)->scaler;
    return ew_feature_levels(scaler->table, feature) || scaler->scales[feature].factor < 0;
}

ew_status ew_scaler_fit(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                        ew_feature_list list, ew_scaler *scaler, ew_error *error) {
    const ew_table *confounders = problem->table->confounders;
    ew_kernels *kernels = ew_scaler_init(scaler, problem->table, confounders)
                              ? ew_arena_allocate(&scaler->memory, 1, sizeof *kernels)
                              : NULL;
    if (!kernels)
        return EW_FAIL_MEMORY(error);
    *kernels = ew_kernels_of(runtime);
    scaler->kernels = kernels;
    scaler->table_id = problem->table_id;
    for (size_t i = 0; confounders && i < confounders->features; i++) {
        float *scratch = ew_allocate(ew_scale_scratch_floats(training.count), sizeof *scratch);
        if (!scratch)
            return EW_FAIL_MEMORY(error);
        scaler->adjustment.scales[i] = ew_fit_feature(confounders, i, training, true, scratch);
        free(scratch);
    }
    fitter work = {scaler, training, list, !problem->fitness_type->plain_scores};
    ew_column_step step = {.kind = work.winsorise && !list.features ? &ew_fitting_offload : NULL,
                           .scaler = scaler,
                           .rows = training,
                           .columns = list.count,
                           .seconds_a_value = EW_SECONDS_TO_FIT_A_VALUE,
                           .unit = 1,
                           .answer_bytes = sizeof(ew_scale),
                           .answers = scaler->scales,
                           .context = &work,
                           .solve = fit_some,
                           .needs_cpu = needs_cpu};
    return ew_run_column_step(&step) ? EW_OK : EW_FAIL_MEMORY(error);
}
