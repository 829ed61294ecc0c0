#include "select/models/saved.h"

#include "base/error.h"
#include "base/hash.h"

static const char KIND[] = "panel";
enum { VERSION = 1 };

/* Returns the array; when reading, a new one, or NULL after a failure. */
static void *transfer_array(ew_record *record, ew_arena *memory, const void *array, size_t count,
                            size_t size) {
    void *own = (void *)array;
    if (record->reading) {
        record->failed |= count > (record->size - record->position) / size;
        own = record->failed ? NULL : ew_arena_allocate(memory, count, size);
        record->failed |= !own;
    }
    ew_record_bytes(record, own, count * size);
    return own;
}

static void transfer_levels(ew_record *record, ew_arena *memory, ew_table *table) {
    uint32_t count = (uint32_t)table->features;
    EW_RECORD_VALUE(record, count);
    table->levels = transfer_array(record, memory, table->levels, count, sizeof(uint32_t));
    table->features = record->failed ? 0 : count;
    for (size_t i = 0; i < table->features; i++)
        record->failed |= table->levels[i] > EW_MAX_LEVELS;
}

static bool start_scaler(ew_saved_model *own) {
    own->table.confounders = own->confounders.features ? &own->confounders : NULL;
    return ew_scaler_init(&own->scaler, &own->table, own->table.confounders);
}

/* Returns the count of the design's columns. */
static size_t transfer_scaler(ew_record *record, ew_saved_model *own) {
    transfer_levels(record, &own->memory, &own->table);
    transfer_levels(record, &own->memory, &own->confounders);
    record->failed |= own->table.features == 0;
    size_t dimensions = 0;
    for (size_t feature = 0; feature < own->table.features; feature++)
        dimensions += ew_feature_dimensions(&own->table, feature);
    size_t terms = own->confounders.features ? ew_count_terms(&own->confounders) : 0;
    if (record->reading)
        record->failed |= record->failed ||
                          (double)dimensions * (double)terms > (double)record->size ||
                          !start_scaler(own);
    ew_record_bytes(record, own->scaler.scales, own->table.features * sizeof(ew_scale));
    ew_record_bytes(record, own->scaler.adjustment.scales,
                    own->confounders.features * sizeof(ew_scale));
    ew_record_bytes(record, own->scaler.effects, dimensions * 2 * terms * sizeof(float));
    return dimensions + 1;
}

static void transfer_neighbours(ew_record *record, ew_saved_model *own, size_t columns) {
    ew_training_set *training_set = &own->training_set;
    ew_record_bounded(record, &training_set->neighbours, EW_MAX_NEIGHBOURS);
    ew_record_bounded(record, &training_set->rows.count, 1 << 24);
    uint32_t rows = training_set->rows.count, width = (uint32_t)ew_round_up(rows, EW_TILE);
    record->failed |= training_set->neighbours == 0 || rows == 0;
    training_set->class_weights = transfer_array(record, &own->memory, training_set->class_weights,
                                                 training_set->classes, sizeof(double));
    training_set->targets =
        transfer_array(record, &own->memory, training_set->targets, rows, sizeof(double));
    for (uint32_t i = 0; !record->failed && training_set->classes && i < rows; i++)
        record->failed =
            !(training_set->targets[i] >= 0 && training_set->targets[i] < training_set->classes);
    const float *values = transfer_array(record, &own->memory, own->references.values,
                                         columns * width, sizeof(float));
    own->references = (ew_columns){values, (uint32_t)columns, width, width};
}

static void transfer(ew_record *record, ew_saved_model *own) {
    ew_record_bounded(record, &own->model, EW_MODEL_LINEAR);
    size_t columns = transfer_scaler(record, own);
    ew_record_bounded(record, &own->table.classes, INT32_MAX);
    ew_record_bounded(record, &own->training_set.classes, own->table.classes);
    uint32_t classes = own->linear.classes = own->training_set.classes;
    bool few = own->table.classes <= EW_MAX_REPORTED_CLASSES;
    record->failed |= own->model == EW_MODEL_AUTO || (own->table.classes && classes < 2) ||
                      (own->model == EW_MODEL_LINEAR && !few);
    own->class_codes =
        transfer_array(record, &own->memory, own->class_codes, classes, sizeof(uint32_t));
    for (uint32_t i = 0; !record->failed && i < classes; i++)
        record->failed = own->class_codes[i] >= own->table.classes;
    if (few) {
        EW_RECORD_VALUE(record, own->linear.centre);
        EW_RECORD_VALUE(record, own->linear.spread);
        own->linear.coefficients = transfer_array(record, &own->memory, own->linear.coefficients,
                                                  columns * ew_outputs_for(classes), sizeof(float));
    }
    if (own->model == EW_MODEL_KNN)
        transfer_neighbours(record, own, columns);
}

static bool copy_levels(const ew_table *from, const uint32_t *features, size_t count,
                        ew_arena *memory, ew_table *to) {
    uint32_t *levels = ew_arena_allocate(memory, count, sizeof *levels);
    for (size_t i = 0; levels && i < count; i++)
        levels[i] = ew_levels(from, features ? features[i] : i);
    to->features = count;
    to->levels = levels;
    return levels != NULL;
}

static bool copy_scaler(const ew_scaler *from, ew_feature_list list, ew_saved_model *own) {
    const ew_table *confounders = from->adjustment.confounders;
    size_t confounder_count = confounders ? confounders->features : 0;
    if (!copy_levels(from->table, list.features, list.count, &own->memory, &own->table) ||
        !copy_levels(confounders, NULL, confounder_count, &own->memory, &own->confounders) ||
        !start_scaler(own))
        return false;
    for (size_t i = 0; i < confounder_count; i++)
        own->scaler.adjustment.scales[i] = from->adjustment.scales[i];
    for (size_t i = 0; i < list.count; i++) {
        own->scaler.scales[i] = from->scales[list.features[i]];
        if (confounders)
            memcpy(ew_effects_of(&own->scaler, i, 0), ew_effects_of(from, list.features[i], 0),
                   ew_feature_dimensions(&own->table, i) * ew_effect_floats(&from->adjustment) *
                       sizeof(float));
    }
    return true;
}

typedef struct saver {
    const ew_scope *scope;
    const ew_split *split;
    ew_feature_list list;
    ew_saved_model own;
} saver;

/* A job, for the sake of its kernels. */
static bool fit(void *context, size_t index, ew_workspace *workspace) {
    (void)index;
    saver *work = context;
    ew_saved_model *own = &work->own;
    const ew_problem *problem = work->scope->problem;
    const ew_scaler *scaler = &work->split->screen.scaler;
    own->model = work->scope->options->model;
    own->table.classes = problem->table->classes;
    own->class_codes = ew_arena_allocate(&own->memory, problem->stratum_count, sizeof(uint32_t));
    if (!own->class_codes || !copy_scaler(scaler, work->list, own) ||
        !ew_training_set_init(&own->training_set, problem, work->split->references, problem->seed,
                              &own->memory))
        return false;
    ew_list_class_codes(problem, own->class_codes);
    own->references =
        ew_design_of_features(scaler, work->list, own->training_set.rows, &own->memory);
    return own->references.values &&
           (!ew_has_few_classes(problem) ||
            ew_linear_learn(ew_kernels_for(workspace->isa), own->references,
                            own->references.count - 1, &own->training_set, &own->memory,
                            &own->linear));
}

ew_status ew_save_model(const ew_scope *scope, const ew_split *split, const ew_front_point *panel,
                        ew_arena *arena, ew_frozen *frozen, ew_error *error) {
    static const ew_job_kind fit_job = {.run = fit};
    saver work = {.scope = scope, .split = split, .list = {panel->features, panel->size}};
    ew_status status = ew_runtime_run(scope->runtime, &fit_job, &work, 1, error);
    ew_record record;
    ew_record_start(&record, KIND, VERSION);
    if (status == EW_OK) {
        transfer(&record, &work.own);
        uint64_t hash = record.failed ? 0 : ew_hash(0, record.bytes, record.size);
        EW_RECORD_VALUE(&record, hash);
        void *bytes = record.failed ? NULL : ew_arena_allocate(arena, record.size, 1);
        if (bytes)
            *frozen = (ew_frozen){memcpy(bytes, record.bytes, record.size), record.size};
        else
            status = EW_FAIL_MEMORY(error);
    }
    ew_record_free(&record);
    ew_saved_model_free(&work.own);
    return status;
}

ew_status ew_open_model(ew_frozen frozen, ew_saved_model *saved, ew_error *error) {
    *saved = (ew_saved_model){0};
    ew_record record;
    EW_TRY(ew_record_open(&record, frozen.bytes, frozen.size, "the frozen model", KIND, VERSION,
                          error));
    transfer(&record, saved);
    if (record.failed || record.position != record.size)
        return EW_FAIL(error, EW_BAD_INPUT, "the frozen model is damaged; restore it from a copy");
    return EW_OK;
}

void ew_saved_model_free(ew_saved_model *saved) {
    ew_scaler_free(&saved->scaler);
    ew_arena_free(&saved->memory);
}
