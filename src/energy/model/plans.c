#include <math.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/strings/text.h"
#include "evowatt/plan.h"

enum { GRID_STEPS = 8, MEI_INTERVALS = 3, MOST_PREDICTIONS = 1000000 };

/* The plans come first, so that a pointer to them leads here. */
typedef struct plan_store {
    ew_plans plans;
    size_t predictions;
    ew_arena memory;
} plan_store;

static ew_status make_room(plan_store *store, ew_task_plan *plan, size_t count, ew_error *error) {
    store->predictions += count;
    if (store->predictions > MOST_PREDICTIONS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "that makes over %d predictions; give fewer tasks or candidates",
                       MOST_PREDICTIONS);
    plan->predictions = ew_arena_allocate(&store->memory, count, sizeof *plan->predictions);
    return plan->predictions ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status list_grids(plan_store *store, ew_error *error) {
    const ew_plans *made = &store->plans;
    ew_setting *grid = ew_arena_allocate(&store->memory, EW_MOST_SETTINGS, sizeof *grid);
    if (!grid)
        return EW_FAIL_MEMORY(error);
    for (ew_task_plan *plan = made->tasks; plan < made->tasks + made->count; plan++) {
        EW_TRY(ew_model_check(made->model, plan->task, NULL, error));
        plan->count = ew_model_grid(made->model, plan->task, GRID_STEPS, grid);
        EW_TRY(make_room(store, plan, plan->count, error));
        for (size_t i = 0; i < plan->count; i++)
            plan->predictions[i].setting = grid[i];
    }
    return EW_OK;
}

static ew_status list_candidates(plan_store *store, const ew_samples *candidates, ew_error *error) {
    const ew_plans *made = &store->plans;
    const ew_sample *end = candidates->rows + candidates->count;
    bool named = candidates->task_count > 0;
    for (const ew_sample *row = candidates->rows; named && row < end; row++)
        made->tasks[row->task].count++;
    for (size_t i = 0; i < made->count; i++) {
        ew_task_plan *plan = &made->tasks[i];
        EW_TRY(make_room(store, plan, named ? plan->count : candidates->count, error));
        plan->count = 0;
        for (const ew_sample *row = candidates->rows; !named && row < end; row++)
            plan->predictions[plan->count++].setting = row->setting;
    }
    for (const ew_sample *row = candidates->rows; named && row < end; row++)
        made->tasks[row->task].predictions[made->tasks[row->task].count++].setting = row->setting;
    return EW_OK;
}

/* Candidates may leave out a knob that had only one value. */
static ew_status complete_settings(const ew_model *model, const bool given[EW_KNOBS],
                                   ew_task_plan *plan, ew_error *error) {
    const bool *sampled = ew_model_samples(model)->uses;
    ew_task_report report = ew_model_report(model, plan->task);
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        if (given[knob] && !sampled[knob])
            return EW_FAIL(error, EW_BAD_INPUT,
                           "the candidates have a column %s and the samples have none; sample it, "
                           "or remove it",
                           ew_knob_name(knob));
        if (!given[knob] && report.least.knobs[knob] < report.most.knobs[knob])
            return EW_FAIL(error, EW_BAD_INPUT,
                           "the candidates need a column %s, as the samples vary it",
                           ew_knob_name(knob));
        for (size_t i = 0; !given[knob] && i < plan->count; i++)
            plan->predictions[i].setting.knobs[knob] = report.most.knobs[knob];
    }
    return EW_OK;
}

static bool is_outside(const ew_task_report *report, ew_knob knob, double value) {
    const double rounding = 1e-9;
    return value < report->least.knobs[knob] * (1 - rounding) ||
           value > report->most.knobs[knob] * (1 + rounding);
}

static bool find_optima(const ew_plans *all, size_t task, ew_mei_optimum best[MEI_INTERVALS]) {
    const ew_samples *samples = ew_model_samples(all->model);
    ew_mei_task mei;
    if (samples->estimated || !ew_model_mei(all->model, task, &mei))
        return false;
    ew_task_report report = ew_model_report(all->model, task);
    const double *least = report.least.knobs, *most = report.most.knobs;
    bool mem_varies = least[EW_KNOB_MEM_MHZ] < most[EW_KNOB_MEM_MHZ];
    double core = samples->default_core_mhz;
    double mem = mem_varies ? samples->default_mem_mhz : most[EW_KNOB_MEM_MHZ];
    static const char *const names[MEI_INTERVALS] = {"sampled", "narrow", "wide"};
    ew_mei_interval intervals[MEI_INTERVALS] = {{ew_mei_voltage(least[EW_KNOB_CORE_MHZ] / core),
                                                 ew_mei_voltage(most[EW_KNOB_CORE_MHZ] / core),
                                                 least[EW_KNOB_MEM_MHZ] / mem,
                                                 most[EW_KNOB_MEM_MHZ] / mem},
                                                EW_MEI_NARROW,
                                                EW_MEI_WIDE};
    ew_mei_point usual = ew_mei_at(&mei, 1, 1);
    double budget = fmin(all->goal.deadline, usual.seconds * (1 + all->goal.max_slowdown));
    for (size_t i = 0; i < MEI_INTERVALS; i++) {
        ew_mei_optimum *own = &best[i];
        if (!mem_varies)
            intervals[i].least_mem = intervals[i].most_mem = 1;
        own->interval = names[i];
        own->in_time = ew_mei_best(&mei, intervals[i], budget, &own->point);
        own->core_mhz = own->point.core * core;
        own->mem_mhz = own->point.mem * mem;
        own->saving = 1 - own->point.seconds * own->point.watts / (usual.seconds * usual.watts);
        own->outside = is_outside(&report, EW_KNOB_CORE_MHZ, own->core_mhz) ||
                       is_outside(&report, EW_KNOB_MEM_MHZ, own->mem_mhz);
    }
    return true;
}

static ew_status decide(plan_store *store, ew_task_plan *plan, ew_error *error) {
    const ew_plans *all = &store->plans;
    plan->errors = ew_arena_allocate(&store->memory, EW_FORMS, sizeof *plan->errors);
    plan->optima = ew_arena_allocate(&store->memory, MEI_INTERVALS, sizeof *plan->optima);
    if (!plan->errors || !plan->optima)
        return EW_FAIL_MEMORY(error);
    for (ew_prediction *own = plan->predictions; own < plan->predictions + plan->count; own++) {
        EW_TRY(ew_model_check(all->model, plan->task, &own->setting, error));
        *own = ew_model_predict(all->model, plan->task, own->setting);
    }
    for (int form = 0; form < EW_FORMS; form++)
        EW_TRY(ew_model_cross_validate(all->model, plan->task, form, &plan->errors[form], error));
    EW_TRY(ew_plan_choose(plan->predictions, plan->count, all->goal,
                          ew_model_samples(all->model)->estimated, &plan->choice, error));
    const ew_prediction *chosen = &plan->predictions[plan->choice.chosen];
    const ew_prediction *fastest = &plan->predictions[plan->choice.fastest];
    plan->slowdown = chosen->seconds / fastest->seconds - 1;
    plan->saving = 1 - (1 + plan->slowdown) * chosen->watts / fastest->watts;
    plan->optimum_count = find_optima(all, plan->task, plan->optima) ? MEI_INTERVALS : 0;
    return EW_OK;
}

static ew_status fill(plan_store *store, const ew_samples *candidates, ew_error *error) {
    bool named = candidates && candidates->task_count, listed = candidates && candidates->count;
    ew_plans *made = &store->plans;
    const ew_model *model = made->model;
    made->count = (named ? candidates : ew_model_samples(model))->task_count;
    made->tasks = ew_arena_allocate(&store->memory, made->count, sizeof *made->tasks);
    if (!made->tasks)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < made->count; i++) {
        made->tasks[i].task = i;
        if (named && !ew_model_find_task(model, candidates->tasks[i], &made->tasks[i].task))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "task '%s' has no samples; check its name, or sample it",
                           ew_show(candidates->tasks[i]).text);
    }
    EW_TRY(listed ? list_candidates(store, candidates, error) : list_grids(store, error));
    for (ew_task_plan *plan = made->tasks; plan < made->tasks + made->count; plan++) {
        if (listed)
            EW_TRY(complete_settings(model, candidates->uses, plan, error));
        EW_TRY(decide(store, plan, error));
    }
    return EW_OK;
}

ew_status ew_plans_make(const ew_model *model, const ew_samples *candidates, ew_goal goal,
                        ew_plans **plans, ew_error *error) {
    plan_store *store = calloc(1, sizeof *store);
    *plans = NULL;
    if (!store)
        return EW_FAIL_MEMORY(error);
    store->plans = (ew_plans){.model = model, .goal = goal};
    ew_status status = fill(store, candidates, error);
    if (status == EW_OK)
        *plans = &store->plans;
    else
        ew_plans_free(&store->plans);
    return status;
}

void ew_plans_free(ew_plans *plans) {
    if (plans)
        ew_arena_free(&((plan_store *)plans)->memory);
    free(plans);
}
