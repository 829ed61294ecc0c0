/* From samples to a model, and its predictions. */
#include "energy/model/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static int compare_numbers(double a, double b) {
    return (a > b) - (a < b);
}

int ew_setting_compare(const ew_setting *a, const ew_setting *b) {
    int order = 0;
    for (int knob = 0; knob < EW_KNOBS && !order; knob++)
        order = compare_numbers(a->knobs[knob], b->knobs[knob]);
    return order;
}

/* A total order, so that the order of the user's rows changes no bit. */
static int compare_samples(const void *left, const void *right) {
    const ew_sample *a = left, *b = right;
    int order = compare_numbers((double)a->task, (double)b->task);
    order = order ? order : ew_setting_compare(&a->setting, &b->setting);
    order = order ? order : compare_numbers(a->seconds, b->seconds);
    return order ? order : compare_numbers(a->watts, b->watts);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(**(const char *const *const *)left, **(const char *const *const *)right);
}

static int compare_points(const void *setting, const void *point) {
    return ew_setting_compare(setting, &((const ew_sampled_point *)point)->setting);
}

static ew_setting keep_used(const ew_samples *samples, ew_setting setting) {
    for (int knob = 0; knob < EW_KNOBS; knob++)
        setting.knobs[knob] = samples->uses[knob] ? setting.knobs[knob] : 0;
    return setting;
}

static ew_status copy_samples(ew_model *model, const ew_samples *given, ew_error *error) {
    ew_sample *rows = ew_arena_allocate(&model->memory, given->count, sizeof *rows);
    const char **names = ew_arena_allocate(&model->memory, given->task_count, sizeof *names);
    model->by_name = ew_arena_allocate(&model->memory, given->task_count, sizeof *model->by_name);
    if (!rows || !names || !model->by_name)
        return EW_FAIL_MEMORY(error);
    for (size_t task = 0; task < given->task_count; task++) {
        size_t size = strlen(given->tasks[task]) + 1;
        char *name = ew_arena_allocate(&model->memory, size, 1);
        if (!name)
            return EW_FAIL_MEMORY(error);
        names[task] = memcpy(name, given->tasks[task], size);
        model->by_name[task] = &names[task];
    }
    qsort(model->by_name, given->task_count, sizeof *model->by_name, compare_names);
    for (size_t i = 1; i < given->task_count; i++)
        if (compare_names(&model->by_name[i - 1], &model->by_name[i]) == 0)
            return EW_FAIL(error, EW_BAD_INPUT, "two tasks are named '%s'", *model->by_name[i]);
    for (size_t i = 0; i < given->count; i++) {
        rows[i] = given->rows[i];
        rows[i].setting = keep_used(given, rows[i].setting);
    }
    qsort(rows, given->count, sizeof *rows, compare_samples);
    model->samples = *given;
    model->samples.parameters = NULL;
    model->samples.parameter_count = 0;
    model->samples.rows = rows;
    model->samples.tasks = names;
    return EW_OK;
}

/* Repeats become one point, with their mean time and their mean energy. */
static void merge_repeats(ew_model *model, ew_sampled_point *points) {
    const ew_sample *row = model->samples.rows, *end = row + model->samples.count;
    for (ew_sampled_point *point = points; row < end; point++) {
        const ew_sample *first = row;
        double seconds = 0, extra_joules = 0;
        for (; row < end && row->task == first->task &&
               ew_setting_compare(&row->setting, &first->setting) == 0;
             row++) {
            seconds += row->seconds;
            extra_joules += row->seconds * (row->watts - first->watts);
        }
        *point = (ew_sampled_point){
            .setting = first->setting,
            .figures = {seconds / (double)(row - first), first->watts + extra_joules / seconds},
            .weight = 1};
        ew_task_model *task = &model->tasks[first->task];
        task->points = task->count++ ? task->points : point;
        task->sample_count += (size_t)(row - first);
    }
}

static void find_scales(ew_model *model) {
    for (int knob = 0; knob < EW_KNOBS; knob++)
        for (size_t i = 0; i < model->samples.count; i++)
            model->scales.knobs[knob] =
                fmax(model->scales.knobs[knob], model->samples.rows[i].setting.knobs[knob]);
    model->scales.knobs[EW_KNOB_GPU_SHARE] = 1;
    if (model->samples.default_core_mhz == 0)
        model->samples.default_core_mhz = model->scales.knobs[EW_KNOB_CORE_MHZ];
    if (model->samples.default_mem_mhz == 0)
        model->samples.default_mem_mhz = model->scales.knobs[EW_KNOB_MEM_MHZ];
}

ew_knob_layout ew_model_layout(const ew_model *model, ew_form form) {
    ew_knob_layout layout = {.form = form, .scales = model->scales};
    memcpy(layout.uses, model->samples.uses, sizeof layout.uses);
    if (form == EW_FORM_MEI) {
        layout.scales.knobs[EW_KNOB_CORE_MHZ] = model->samples.default_core_mhz;
        layout.scales.knobs[EW_KNOB_MEM_MHZ] = model->samples.default_mem_mhz;
    }
    return layout;
}

static ew_status fit_task(ew_model *model, size_t index, ew_error *error) {
    ew_task_model *task = &model->tasks[index];
    const char *name = model->samples.tasks[index];
    if (task->count == 0 || task->count > EW_MOST_SETTINGS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "task '%s' has samples at %zu settings; a fit takes from 1 to %d", name,
                       task->count, EW_MOST_SETTINGS);
    ew_knob_layout layout = ew_model_layout(model, model->form);
    if (!ew_surface_fit(&task->surface, &layout, task->points, task->count))
        return EW_FAIL_MEMORY(error);
    if (model->form == EW_FORM_MEI && !ew_knob_layout_suits_mei(&task->surface.layout))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "Mei's model needs a GPU's core_mhz that varies, and no other knob that "
                       "does but mem_mhz; for task '%s', use the default form",
                       name);
    task->enough = ew_surface_check_support(&task->surface, name, NULL) == EW_OK;
    layout = ew_model_layout(model, EW_FORM_MEI);
    if (ew_knob_layout_suits_mei(&task->surface.layout) && !ew_task_fit_mei(task, &layout))
        return EW_FAIL_MEMORY(error);
    return EW_OK;
}

static ew_status fit(ew_model *model, const ew_samples *samples, ew_error *error) {
    EW_TRY(ew_samples_check(samples, error));
    EW_TRY(copy_samples(model, samples, error));
    model->tasks = ew_arena_allocate(&model->memory, samples->task_count, sizeof *model->tasks);
    ew_sampled_point *points = ew_arena_allocate(&model->memory, samples->count, sizeof *points);
    if (!model->tasks || !points)
        return EW_FAIL_MEMORY(error);
    merge_repeats(model, points);
    find_scales(model);
    for (size_t task = 0; task < samples->task_count; task++)
        EW_TRY(fit_task(model, task, error));
    return model->form != EW_FORM_SHAPED || ew_model_add_transfers(model) ? EW_OK
                                                                          : EW_FAIL_MEMORY(error);
}

ew_status ew_model_fit(const ew_samples *samples, ew_form form, ew_model **model, ew_error *error) {
    *model = calloc(1, sizeof **model);
    if (!*model)
        return EW_FAIL_MEMORY(error);
    (*model)->form = form;
    ew_status status = fit(*model, samples, error);
    if (status != EW_OK) {
        ew_model_free(*model);
        *model = NULL;
    }
    return status;
}

void ew_model_free(ew_model *model) {
    if (model)
        ew_arena_free(&model->memory);
    free(model);
}

const ew_samples *ew_model_samples(const ew_model *model) {
    return &model->samples;
}

ew_form ew_model_form(const ew_model *model) {
    return model->form;
}

bool ew_model_find_task(const ew_model *model, const char *name, size_t *task) {
    const char *const *key = &name;
    const char *const *const *found =
        bsearch(&key, model->by_name, model->samples.task_count, sizeof key, compare_names);
    if (found)
        *task = (size_t)(*found - model->samples.tasks);
    return found != NULL;
}

static const ew_sampled_point *find_point(const ew_task_model *task, const ew_setting *setting) {
    return bsearch(setting, task->points, task->count, sizeof *task->points, compare_points);
}

ew_status ew_model_check(const ew_model *model, size_t task, const ew_setting *setting,
                         ew_error *error) {
    const ew_task_model *own = &model->tasks[task];
    const char *name = model->samples.tasks[task];
    ew_setting used = keep_used(&model->samples, setting ? *setting : own->surface.least);
    if (setting && find_point(own, &used))
        return EW_OK;
    if (!own->enough)
        return ew_surface_check_support(&own->surface, name, error);
    EW_TRY(ew_setting_check(model->samples.uses, &used, error));
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (!own->surface.layout.varies[knob] && used.knobs[knob] != own->surface.least.knobs[knob])
            return EW_FAIL(error, EW_BAD_INPUT,
                           "task '%s' was sampled only at %s %g, which says nothing of %g; sample "
                           "other values of it, or leave that candidate out",
                           name, ew_knob_name(knob), own->surface.least.knobs[knob],
                           used.knobs[knob]);
    return EW_OK;
}

ew_prediction ew_model_predict(const ew_model *model, size_t task, ew_setting setting) {
    const ew_task_model *own = &model->tasks[task];
    ew_prediction made = {.setting = keep_used(&model->samples, setting)};
    const ew_sampled_point *point = find_point(own, &made.setting);
    ew_figures figures = {NAN, NAN}, factors = {1, 1};
    made.sampled = point && (model->form == EW_FORM_SHAPED || !own->enough);
    if (made.sampled) {
        figures = point->figures;
    } else if (ew_model_check(model, task, &made.setting, NULL) == EW_OK) {
        figures = ew_surface_at(&own->surface, &made.setting);
        factors = ew_transfer_correction(own, &made.setting);
    }
    made.seconds = figures.seconds * factors.seconds;
    made.watts = figures.watts * factors.watts;
    for (int knob = 0; knob < EW_KNOBS; knob++)
        made.outside |= made.setting.knobs[knob] < own->surface.least.knobs[knob] ||
                        made.setting.knobs[knob] > own->surface.most.knobs[knob];
    return made;
}
