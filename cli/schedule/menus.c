#include "cli/schedule/menus.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

static ew_status list_programs(menu_book *book, const ew_model *model, ew_error *error) {
    const ew_samples *samples = ew_model_samples(model);
    for (size_t task = 0; task < samples->task_count; task++) {
        size_t known = book->names.count;
        uint32_t index = ew_string_set_add(&book->names, ew_text_of(samples->tasks[task]));
        if (index == EW_NONE || !EW_RESERVE(book->programs, book->capacity, known + 1))
            return EW_FAIL_MEMORY(error);
        book->programs[index] = (program){{0}, samples->tasks[task], model, task, index < known};
    }
    return EW_OK;
}

ew_status open_menus(menu_book *book, const char *paths, const char *candidates, ew_error *error) {
    if (!paths)
        return candidates ? EW_FAIL(error, EW_BAD_INPUT, "--candidates needs --model") : EW_OK;
    EW_TRY(ew_fields_split_list(&book->paths, paths, error));
    book->models = ew_arena_allocate(&book->arena, book->paths.count + 1, sizeof(ew_model *));
    if (!book->models)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < book->paths.count; i++) {
        EW_TRY(ew_model_load(ew_fields_at(&book->paths, i), &book->models[i], error));
        EW_TRY(list_programs(book, book->models[i], error));
    }
    if (book->names.count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "--model needs a file that 'evowatt plan' saved");
    return candidates ? read_candidates(candidates, &book->candidates, error) : EW_OK;
}

void close_menus(menu_book *book) {
    for (size_t i = 0; book->models && i < book->paths.count; i++)
        ew_model_free(book->models[i]);
    ew_fields_free(&book->paths);
    free_sample_file(&book->candidates);
    ew_string_set_free(&book->names);
    free(book->programs);
    ew_arena_free(&book->arena);
}

/* A model that has too few samples for a fit knows only those. */
static ew_setting usual_setting(const program *own, const ew_setting *known, size_t count) {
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

static ew_status list_candidates(const menu_book *book, const program *own, ew_setting *settings,
                                 size_t *count, ew_error *error) {
    const ew_samples *listed = &book->candidates.samples;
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

static ew_status fill_menu(menu_book *book, program *own, ew_setting *settings, ew_error *error) {
    size_t count = ew_model_grid(own->model, own->task, 0, settings);
    ew_setting usual = usual_setting(own, settings, count);
    if (book->candidates.samples.count > 0)
        EW_TRY(list_candidates(book, own, settings, &count, error));
    ew_prediction *items = ew_arena_allocate(&book->arena, count + 1, sizeof *items);
    if (!items)
        return EW_FAIL_MEMORY(error);
    items[0] = ew_model_predict(own->model, own->task, usual);
    own->menu = (ew_menu){items, 1, 0};
    /* An estimate knows nothing of what a clock saves, so it may choose none. */
    bool estimated = ew_model_samples(own->model)->estimated;
    book->estimated |= estimated;
    for (size_t i = 0; i < count; i++) {
        ew_prediction item = ew_model_predict(own->model, own->task, settings[i]);
        if (isfinite(item.seconds) && (!estimated || same_clocks(&settings[i], &usual)))
            items[own->menu.count++] = item;
    }
    return EW_OK;
}

ew_status find_menu(menu_book *book, const char *name, const ew_menu **menu, ew_error *error) {
    uint32_t index = ew_string_set_find(&book->names, ew_text_of(name));
    if (index == EW_NONE)
        index = ew_string_set_find_like(&book->names, ew_text_of(name));
    if (index >= book->names.count) {
        ew_tally known = {0};
        for (size_t i = 0; i < book->names.count; i++)
            ew_tally_add(&known, book->programs[i].name);
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "no model has the task '%s'; --model FILE loads one, and those loaded have %s",
            ew_show(name).text, ew_tally_list(&known).text);
    }
    program *own = &book->programs[index];
    if (own->ambiguous)
        return EW_FAIL(error, EW_BAD_INPUT, "two models have the task '%s'; load only one",
                       ew_show(name).text);
    *menu = &own->menu;
    if (own->menu.count > 0)
        return EW_OK;
    ew_setting *settings = calloc(EW_MOST_SETTINGS, sizeof *settings);
    ew_status status = settings ? fill_menu(book, own, settings, error) : EW_FAIL_MEMORY(error);
    free(settings);
    return status;
}
