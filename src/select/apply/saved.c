#include "select/apply/saved.h"

#include "base/error.h"
#include "base/hash.h"
#include "select/explain/explain.h"
#include "select/models/inner_folds.h"
#include "select/models/linear.h"

static const char KIND[] = "panel";
/* Version 2 adds the blend, and ends with what transfer_inputs lists. Version 3 starts with what
 * transfer_task lists. */
enum { VERSION = 3 };

static void transfer_levels(ew_record *record, ew_arena *memory, ew_table *table) {
    uint32_t count = (uint32_t)table->features;
    EW_RECORD_VALUE(record, count);
    table->levels = ew_transfer_array(record, memory, table->levels, count, sizeof(uint32_t));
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

static void transfer_model(ew_record *record, ew_saved_model *own, ew_model_kind kind,
                           size_t columns) {
    const ew_model_type *type = ew_model_type_of(own->target, kind, own->table.classes);
    if (!type || record->failed)
        return;
    if (record->reading)
        own->models[kind] = ew_arena_allocate(&own->memory, 1, type->size);
    if (own->models[kind])
        type->transfer(own->models[kind], (ew_model_shape){own->classes, columns}, record,
                       &own->memory);
    else
        record->failed = true;
}

static void transfer_inputs(ew_record *record, ew_saved_model *own) {
    ew_transformation *transformation = &own->transformation;
    ew_arena *memory = &own->memory;
    size_t count = own->table.features, transformed = 0;
    ew_record_bounded(record, &transformation->kind, EW_TRANSFORM_DERIVATIVE);
    EW_RECORD_VALUE(record, own->input_count);
    own->places = ew_transfer_array(record, memory, own->places, count, sizeof(uint32_t));
    for (size_t i = 0; !record->failed && i < count; i++)
        record->failed = own->places[i] >= (i + 1 < count ? own->places[i + 1] : own->input_count);
    if (transformation->kind != EW_TRANSFORM_NONE)
        transformation->floors = ew_transfer_array(record, memory, transformation->floors,
                                                   own->input_count, sizeof(float));
    for (size_t i = 0; !record->failed && transformation->floors && i < own->input_count; i++)
        transformed += ew_transforms(transformation, i);
    record->failed |= transformation->kind == EW_TRANSFORM_AUTO ||
                      (transformation->kind == EW_TRANSFORM_DERIVATIVE && transformed < 3);
    EW_RECORD_VALUE(record, transformation->prior);
    EW_RECORD_VALUE(record, transformation->most_depth);
    ew_record_bounded(record, &transformation->whole, 1);
    ew_record_bounded(record, &transformation->gaps_are_zeros, 1);
    own->scaler.fills = ew_transfer_array(record, memory, own->scaler.fills, count, sizeof(float));
    own->usual = ew_transfer_array(record, memory, own->usual, count, sizeof *own->usual);
    ew_transfer_fingerprints(record, memory, &own->fingerprints);
}

/* Before version 3, the classes told the task. */
static ew_task transfer_task(ew_record *record, ew_saved_model *own) {
    uint32_t task = own->target ? own->target->task : EW_TASK_AUTO;
    if (record->reading && ew_record_version(record) < 3)
        return task;
    ew_record_bounded(record, &task, EW_TASK_SURVIVAL);
    own->table.event_name = ew_record_text(record, &own->memory, own->table.event_name);
    return task;
}

static void transfer(ew_record *record, ew_saved_model *own) {
    ew_task task = transfer_task(record, own);
    ew_record_bounded(record, &own->model, EW_MODEL_KINDS - 1);
    size_t columns = transfer_scaler(record, own);
    ew_record_bounded(record, &own->table.classes, INT32_MAX);
    ew_record_bounded(record, &own->classes, own->table.classes);
    own->target = ew_target_type_for(task                 ? task
                                     : own->table.classes ? EW_TASK_CLASSIFICATION
                                                          : EW_TASK_REGRESSION);
    record->failed |= (own->target == &ew_class_target) != (own->table.classes > 0) ||
                      !ew_model_type_of(own->target, own->model, own->table.classes) ||
                      (own->table.classes && own->classes < 2);
    own->class_codes =
        ew_transfer_array(record, &own->memory, own->class_codes, own->classes, sizeof(uint32_t));
    for (uint32_t i = 0; !record->failed && i < own->classes; i++)
        record->failed = own->class_codes[i] >= own->table.classes;
    transfer_model(record, own, EW_MODEL_LINEAR, columns);
    if (own->model != EW_MODEL_LINEAR)
        transfer_model(record, own, own->model, columns);
    if (!record->reading || ew_record_version(record) > 1) {
        transfer_inputs(record, own);
        return;
    }
    own->transformation.kind = EW_TRANSFORM_NONE;
    own->input_count = (uint32_t)own->table.features;
    own->places = ew_count_up(&own->memory, own->input_count);
    own->usual = ew_arena_allocate(&own->memory, own->input_count, sizeof *own->usual);
    record->failed |= !own->places || !own->usual;
    for (size_t i = 0; !record->failed && !own->confounders.features && i < own->input_count; i++)
        if (!own->table.levels[i])
            own->usual[i] = ew_usual_values_of(own->scaler.scales[i]);
}

static bool copy_levels(const ew_table *from, const uint32_t *features, size_t count,
                        ew_arena *memory, ew_table *to) {
    uint32_t *levels = ew_arena_allocate(memory, count, sizeof *levels);
    for (size_t i = 0; levels && i < count; i++)
        levels[i] = ew_feature_levels(from, features ? features[i] : i);
    to->features = count;
    to->levels = levels;
    return levels != NULL;
}

static bool copy_scaler(const ew_scaler *from, ew_feature_list list, ew_saved_model *own) {
    const ew_table *confounders = from->adjustment.confounders;
    size_t confounder_count = confounders ? confounders->features : 0;
    if (!copy_levels(from->table, list.features, list.count, &own->memory, &own->table) ||
        !copy_levels(confounders, NULL, confounder_count, &own->memory, &own->confounders) ||
        !start_scaler(own) || !(own->scaler.fills = ew_floats(&own->memory, list.count)))
        return false;
    for (size_t i = 0; i < confounder_count; i++)
        own->scaler.adjustment.scales[i] = from->adjustment.scales[i];
    for (size_t i = 0; i < list.count; i++) {
        own->scaler.scales[i] = from->scales[list.features[i]];
        own->scaler.fills[i] = from->fills ? from->fills[list.features[i]] : 0;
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
    ew_training_set training;
    ew_model_settings settings[EW_MODEL_KINDS];
    double linear_penalty, threshold;
} saver;

static bool fit_model(saver *work, const ew_kernels *kernels, ew_model_kind kind) {
    ew_saved_model *own = &work->own;
    const ew_model_type *type = ew_model_type_of(own->target, kind, own->table.classes);
    ew_fit fit = {
        .kernels = kernels, .training = &work->training, .settings = work->settings[kind]};
    if (!type)
        return true;
    own->models[kind] = ew_arena_allocate(&own->memory, 1, type->size);
    if (!own->models[kind] ||
        !ew_designs_init(&fit.designs, kernels, &work->split->screen.scaler, work->list,
                         work->training.rows, (ew_row_list){0}, &own->memory))
        return false;
    if (kind == EW_MODEL_LINEAR)
        work->linear_penalty = ew_linear_penalty(&fit);
    return type->fit(own->models[kind], &fit, &own->memory);
}

static bool fit(saver *work) {
    ew_saved_model *own = &work->own;
    const ew_problem *problem = work->scope->problem;
    const ew_scaler *scaler = &work->split->screen.scaler;
    own->model = work->scope->options->model;
    own->target = problem->target;
    own->table.event_name = work->scope->source->table->event_name;
    own->table.classes = problem->table->classes;
    own->class_codes = ew_arena_allocate(&own->memory, problem->stratum_count, sizeof(uint32_t));
    const ew_kernels *kernels = ew_split_kernels(work->split);
    bool wanted[EW_MODEL_KINDS] = {[EW_MODEL_LINEAR] = true};
    wanted[own->model] = true;
    bool done =
        own->class_codes && copy_scaler(scaler, work->list, own) &&
        ew_training_set_init(&work->training, problem, work->split->references, &own->memory) &&
        ew_tune_models(work->scope, work->split, work->list, wanted, work->settings) &&
        ew_find_threshold(work->scope, work->split, work->list, work->settings, &work->threshold);
    if (done)
        ew_list_class_codes(problem, own->class_codes);
    own->classes = work->training.classes;
    for (int kind = 0; done && kind < EW_MODEL_KINDS; kind++)
        done = !wanted[kind] || fit_model(work, kernels, kind);
    return done;
}

/* Lists the inputs in the selection, whose arena holds them. */
static bool describe_inputs(saver *work, ew_arena *arena, ew_selection *selection) {
    ew_saved_model *own = &work->own;
    const ew_source *source = work->scope->source;
    const ew_transformation *all = &source->transformation;
    ew_feature_list panel = work->list;
    size_t most = ew_needs_whole_rows(all) ? source->table->features : panel.count;
    uint32_t *inputs = ew_arena_allocate(arena, most + panel.count, sizeof *inputs);
    own->transformation = *all;
    own->transformation.floors = ew_floats(&own->memory, most);
    own->places = ew_arena_allocate(&own->memory, panel.count, sizeof *own->places);
    own->usual = ew_arena_allocate(&own->memory, panel.count, sizeof *own->usual);
    bool done = inputs && own->transformation.floors && own->places && own->usual &&
                ew_take_fingerprints(source->table, panel, &own->memory, &own->fingerprints);
    for (uint32_t feature = 0, next = 0; done && feature < source->table->features; feature++) {
        bool selected = next < panel.count && panel.features[next] == feature;
        if (!selected && !(ew_needs_whole_rows(all) && ew_transforms(all, feature)))
            continue;
        if (selected) {
            done = ew_find_usual_values(work->scope->problem, feature, work->split->references,
                                        &own->usual[next]);
            own->places[next++] = own->input_count;
        }
        if (selected && ew_gaps_tell(&work->split->screen.scaler, feature))
            inputs[most + selection->telling_gap_count++] = feature;
        own->transformation.floors[own->input_count] = all->floors ? all->floors[feature] : 0;
        inputs[own->input_count++] = feature;
    }
    selection->inputs = inputs;
    selection->input_count = own->input_count;
    selection->telling_gaps = done ? inputs + most : NULL;
    return done;
}

ew_status ew_save_model(const ew_scope *scope, const ew_split *split, ew_arena *arena,
                        ew_selection *selection, ew_error *error) {
    const ew_front_point *panel = selection->selected;
    saver work = {.scope = scope,
                  .split = split,
                  .list = {panel->features, panel->size},
                  .linear_penalty = NAN};
    ew_status status = fit(&work) ? EW_OK : EW_FAIL_MEMORY(error);
    if (status == EW_OK && (!describe_inputs(&work, arena, selection) ||
                            !ew_write_formula(scope, &work.own, arena, selection)))
        status = EW_FAIL_MEMORY(error);
    selection->linear_penalty = work.linear_penalty;
    selection->threshold = work.threshold;
    ew_record record;
    ew_record_start(&record, KIND, VERSION);
    if (status == EW_OK) {
        transfer(&record, &work.own);
        uint64_t hash = record.failed ? 0 : ew_hash(0, record.bytes, record.size);
        EW_RECORD_VALUE(&record, hash);
        void *bytes = record.failed ? NULL : ew_arena_allocate(arena, record.size, 1);
        if (bytes)
            selection->frozen = (ew_frozen){memcpy(bytes, record.bytes, record.size), record.size};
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

ew_status ew_frozen_describe(ew_frozen frozen, ew_frozen_facts *facts, ew_error *error) {
    ew_saved_model saved;
    ew_status status = ew_open_model(frozen, &saved, error);
    *facts = (ew_frozen_facts){.task = status == EW_OK ? saved.target->task : EW_TASK_AUTO};
    const char *name = status == EW_OK ? saved.table.event_name : NULL;
    if (name && strlen(name) < sizeof facts->event_name)
        memcpy(facts->event_name, name, strlen(name));
    ew_saved_model_free(&saved);
    return status;
}

void ew_saved_model_free(ew_saved_model *saved) {
    ew_scaler_free(&saved->scaler);
    ew_arena_free(&saved->memory);
}
