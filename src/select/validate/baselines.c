#include "select/validate/baselines.h"

#include "base/error.h"

typedef struct baselines {
    const ew_scope *scope;
    ew_open_fold *folds;
    size_t stop_count;
} baselines;

static bool run_lasso(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    const baselines *work = context;
    const ew_open_fold *own = &work->folds[index];
    const ew_screen *screen = &own->split->screen;
    ew_arena memory = {0};
    ew_item_design design;
    bool done =
        ew_design_of_items(work->scope->problem, &screen->scaler, screen->ranking, own->lasso_items,
                           own->training_set.rows, &memory, &design) &&
        ew_lasso(screen->scaler.kernels, &design, (uint32_t)work->scope->options->keep_count,
                 &own->training_set, own->stops, work->stop_count);
    ew_arena_free(&memory);
    return done;
}

/* Returns about how many bytes the job takes, or 0 without memory. */
static size_t plan_lasso(const ew_validation *validation, ew_open_fold *own, ew_arena *memory) {
    const ew_scope *scope = validation->scope;
    const ew_screen *screen = &own->split->screen;
    size_t sizes = validation->size_count, rows = own->training_set.rows.count, dimensions = 0;
    own->stops = ew_arena_allocate(memory, sizes + 1, sizeof *own->stops);
    for (size_t i = 0; i <= sizes; i++) {
        size_t size = i < sizes ? validation->sizes[i] : own->outcome->choice.selected->group_count;
        uint32_t *places = ew_arena_allocate(memory, size, sizeof *places);
        if (!own->stops || !places)
            return 0;
        own->stops[i] = (ew_lasso_stop){(uint32_t)size, 0, places};
    }
    own->lasso_items = ew_count_affordable(scope, screen->ranking, screen->useful, rows,
                                           ew_candidate_bytes(scope->problem) * rows /
                                               ew_min(rows, scope->options->sample));
    for (uint32_t i = 0; i < own->lasso_items; i++)
        dimensions += ew_item_dimensions(scope->problem, screen->ranking[i]);
    return dimensions * (rows + EW_TILE) * sizeof(float);
}

static bool read_lasso(ew_validation *validation, const ew_open_fold *own) {
    ew_lasso_stop *last = &own->stops[validation->size_count];
    for (ew_lasso_stop *stop = own->stops; stop <= last; stop++)
        for (uint32_t i = 0; i < stop->count; i++)
            stop->places[i] = own->split->screen.ranking[stop->places[i]];
    uint32_t *items = ew_arena_allocate(&validation->work, last->count, sizeof *items);
    if (!items)
        return false;
    memcpy(items, last->places, last->count * sizeof *items);
    own->outcome->lasso = (ew_feature_list){items, ew_sort_distinct(items, last->count)};
    return true;
}

ew_status ew_find_lassos(ew_validation *validation, ew_open_fold *folds, size_t count,
                         ew_arena *memory, ew_error *error) {
    static const ew_job_kind lasso_job = {.run = run_lasso};
    baselines work = {validation->scope, folds, validation->size_count + 1};
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t bytes = plan_lasso(validation, &folds[i], memory);
        if (!bytes)
            return EW_FAIL_MEMORY(error);
        most = ew_max(most, bytes);
    }
    EW_TRY(ew_scope_run(work.scope, &lasso_job, &work, count, most, error));
    for (size_t i = 0; i < count; i++)
        if (!read_lasso(validation, &folds[i]))
            return EW_FAIL_MEMORY(error);
    return EW_OK;
}
