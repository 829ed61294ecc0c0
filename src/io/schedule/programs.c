#include "io/schedule/programs.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

static ew_status list_programs(ew_program_set *set, const ew_model *model, ew_error *error) {
    const ew_samples *samples = ew_model_samples(model);
    for (size_t task = 0; task < samples->task_count; task++) {
        size_t known = set->names.count;
        uint32_t index = ew_string_set_add(&set->names, ew_text_of(samples->tasks[task]));
        if (index == EW_NONE || !EW_RESERVE(set->items, set->capacity, known + 1))
            return EW_FAIL_MEMORY(error);
        set->items[index] =
            (ew_modelled_program){{0}, samples->tasks[task], model, task, index < known};
    }
    return EW_OK;
}

ew_status ew_program_set_open(ew_program_set *set, const char *paths, const char *candidates,
                              const char *encoding, ew_error *error) {
    if (!paths)
        return candidates ? EW_FAIL(error, EW_BAD_INPUT, "--candidates needs --model") : EW_OK;
    EW_TRY(ew_fields_split_list(&set->paths, paths, error));
    set->models = ew_arena_allocate(&set->arena, set->paths.count + 1, sizeof(ew_model *));
    if (!set->models)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < set->paths.count; i++) {
        EW_TRY(ew_model_load(ew_fields_at(&set->paths, i), &set->models[i], error));
        EW_TRY(list_programs(set, set->models[i], error));
    }
    if (set->names.count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "--model needs a file that 'evowatt plan' saved");
    return candidates ? ew_sample_file_read(candidates, encoding, false, &set->candidates, error)
                      : EW_OK;
}

void ew_program_set_free(ew_program_set *set) {
    for (size_t i = 0; set->models && i < set->paths.count; i++)
        ew_model_free(set->models[i]);
    ew_fields_free(&set->paths);
    ew_sample_file_free(set->candidates);
    ew_string_set_free(&set->names);
    free(set->items);
    ew_arena_free(&set->arena);
}

/* A model that has too few samples for a fit knows only those. */
static ew_setting usual_setting(const ew_modelled_program *own, const ew_setting *known,
                                size_t count) {
    const ew_samples *samples = ew_model_samples(own->model);
    ew_setting usual = ew_model_report(own->model, own->task).most;
    ew_setting stated = usual;
    if (samples->uses[EW_KNOB_CORE_MHZ] && samples->default_core_mhz > 0)
        stated.knobs[EW_KNOB_CORE_MHZ] = samples->default_core_mhz;
    if (samples->uses[EW_KNOB_MEM_MHZ] && samples->default_mem_mhz > 0)
        stated.knobs[EW_KNOB_MEM_MHZ] = samples->default_mem_mhz;
    if (ew_model_check(own->model, own->task, &stated, NULL) == EW_OK)
        return stated;
    return ew_model_check(own->model, own->task, &usual, NULL) == EW_OK ? usual : known[count - 1];
}

static ew_status list_candidates(const ew_program_set *set, const ew_modelled_program *own,
                                 ew_setting *settings, size_t *count, ew_error *error) {
    const ew_samples *listed = ew_sample_file_samples(set->candidates);
    *count = 0;
    for (const ew_sample *row = listed->rows; row < listed->rows + listed->count; row++) {
        if (listed->task_count && !ew_text_is(ew_text_of(listed->tasks[row->task]), own->name))
            continue;
        if (*count == EW_MOST_SETTINGS)
            return EW_FAIL(error, EW_BAD_INPUT, "'%s' has over %d candidates; list fewer",
                           ew_show(own->name).text, EW_MOST_SETTINGS);
        for (int knob = 0; knob < EW_KNOBS; knob++)
            if (listed->uses[knob] != ew_model_samples(own->model)->uses[knob])
                return EW_FAIL(error, EW_BAD_INPUT,
                               "only one of the candidates and the model of '%s' has %s; give them "
                               "the same knobs",
                               ew_show(own->name).text, ew_knob_name(knob));
        EW_TRY(ew_model_check(own->model, own->task, &row->setting, error));
        settings[(*count)++] = row->setting;
    }
    if (*count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "the candidates have no setting for '%s'; add some",
                       ew_show(own->name).text);
    return EW_OK;
}

static bool same_clocks(const ew_setting *first, const ew_setting *second) {
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (knob != EW_KNOB_THREADS && knob != EW_KNOB_GPU_SHARE &&
            first->knobs[knob] != second->knobs[knob])
            return false;
    return true;
}

static ew_status list_points(ew_program_set *set, ew_modelled_program *own, ew_setting *settings,
                             ew_error *error) {
    size_t count = ew_model_grid(own->model, own->task, 0, settings);
    ew_setting usual = usual_setting(own, settings, count);
    if (set->candidates)
        EW_TRY(list_candidates(set, own, settings, &count, error));
    ew_prediction *items = ew_arena_allocate(&set->arena, count + 1, sizeof *items);
    if (!items)
        return EW_FAIL_MEMORY(error);
    items[0] = ew_model_predict(own->model, own->task, usual);
    own->points = (ew_operating_points){.items = items, .count = 1, .usual = 0};
    /* An estimate knows nothing of what a clock saves, so it may choose none. */
    bool estimated = ew_model_samples(own->model)->estimated;
    set->estimated |= estimated;
    for (size_t i = 0; i < count; i++) {
        ew_prediction item = ew_model_predict(own->model, own->task, settings[i]);
        if (isfinite(item.seconds) && (!estimated || same_clocks(&settings[i], &usual)))
            items[own->points.count++] = item;
    }
    return EW_OK;
}

ew_status ew_program_set_find(ew_program_set *set, const char *name,
                              const ew_operating_points **points, ew_error *error) {
    uint32_t index = ew_string_set_find(&set->names, ew_text_of(name));
    if (index == EW_NONE)
        index = ew_string_set_find_like(&set->names, ew_text_of(name));
    if (index >= set->names.count) {
        ew_tally known = {0};
        for (size_t i = 0; i < set->names.count; i++)
            ew_tally_add(&known, set->items[i].name);
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "no model has the task '%s'; --model FILE loads one, and those loaded have %s",
            ew_show(name).text, ew_tally_list(&known).text);
    }
    ew_modelled_program *own = &set->items[index];
    if (own->ambiguous)
        return EW_FAIL(error, EW_BAD_INPUT, "two models have the task '%s'; load only one",
                       ew_show(name).text);
    *points = &own->points;
    if (own->points.count > 0)
        return EW_OK;
    ew_setting *settings = calloc(EW_MOST_SETTINGS, sizeof *settings);
    ew_status status = settings ? list_points(set, own, settings, error) : EW_FAIL_MEMORY(error);
    free(settings);
    return status;
}
