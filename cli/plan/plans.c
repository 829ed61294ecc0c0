#include "cli/plan/plans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/notes.h"

enum { GRID_STEPS = 8, MOST_PREDICTIONS = 1000000 };

const option_spec goal_options[] = {
    {"energy-weight", "W", OPTION_FRACTION, offsetof(goal_request, energy_weight),
     "0 for the least time, 1 for the least energy (default 0.5; 1 with a limit)"},
    {"max-slowdown", "P%", OPTION_TEXT, offsetof(goal_request, max_slowdown),
     "take at most that much longer than the fastest setting"},
    {"deadline", "SECONDS", OPTION_SECONDS, offsetof(goal_request, deadline),
     "take at most that long; also 5m or 2h"},
    {0}};

/* 1.1 might mean 1.1%, 10% or 110%, so from 1 up the sign is needed. */
static ew_status read_slowdown(const char *text, double *share, ew_error *error) {
    char *end;
    *share = strtod(text, &end);
    bool percent = strcmp(end, "%") == 0;
    if (end == text || !(*share >= 0) || isinf(*share) || (!percent && (*end || *share >= 1)))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--max-slowdown needs a percentage such as 10%%, or a share below 1 such as "
                       "0.1, not '%s'",
                       text);
    *share /= percent ? 100 : 1;
    return EW_OK;
}

ew_status read_goal(const goal_request *request, ew_goal *goal, ew_error *error) {
    *goal = (ew_goal){request->energy_weight, INFINITY,
                      request->deadline > 0 ? request->deadline : INFINITY};
    if (goal->energy_weight < 0)
        goal->energy_weight = request->max_slowdown || request->deadline > 0 ? 1 : 0.5;
    return request->max_slowdown ? read_slowdown(request->max_slowdown, &goal->max_slowdown, error)
                                 : EW_OK;
}

static ew_status make_room(plans *made, task_plan *plan, size_t count, ew_error *error) {
    made->predictions += count;
    if (made->predictions > MOST_PREDICTIONS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "that makes over %d predictions; give fewer tasks or candidates",
                       MOST_PREDICTIONS);
    plan->predictions = ew_arena_allocate(&made->memory, count, sizeof *plan->predictions);
    return plan->predictions ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status list_grids(plans *made, ew_error *error) {
    ew_setting *grid = ew_arena_allocate(&made->memory, EW_MOST_SETTINGS, sizeof *grid);
    if (!grid)
        return EW_FAIL_MEMORY(error);
    for (task_plan *plan = made->tasks; plan < made->tasks + made->count; plan++) {
        EW_TRY(ew_model_check(made->model, plan->task, NULL, error));
        plan->count = ew_model_grid(made->model, plan->task, GRID_STEPS, grid);
        EW_TRY(make_room(made, plan, plan->count, error));
        for (size_t i = 0; i < plan->count; i++)
            plan->predictions[i].setting = grid[i];
    }
    return EW_OK;
}

static ew_status list_candidates(plans *made, const ew_samples *candidates, ew_error *error) {
    const ew_sample *end = candidates->rows + candidates->count;
    bool named = candidates->task_count > 0;
    for (const ew_sample *row = candidates->rows; named && row < end; row++)
        made->tasks[row->task].count++;
    for (size_t i = 0; i < made->count; i++) {
        task_plan *plan = &made->tasks[i];
        EW_TRY(make_room(made, plan, named ? plan->count : candidates->count, error));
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
                                   task_plan *plan, ew_error *error) {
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

static ew_status decide(const plans *all, task_plan *plan, ew_error *error) {
    for (ew_prediction *own = plan->predictions; own < plan->predictions + plan->count; own++) {
        EW_TRY(ew_model_check(all->model, plan->task, &own->setting, error));
        *own = ew_model_predict(all->model, plan->task, own->setting);
    }
    for (int form = 0; form < EW_FORMS; form++)
        EW_TRY(ew_model_cross_validate(all->model, plan->task, form, &plan->errors[form], error));
    return ew_plan_choose(plan->predictions, plan->count, all->goal,
                          ew_model_samples(all->model)->estimated, &plan->choice, error);
}

ew_status make_plans(const ew_model *model, const ew_samples *candidates, ew_goal goal, plans *made,
                     ew_error *error) {
    bool named = candidates && candidates->task_count, listed = candidates && candidates->count;
    *made = (plans){.model = model,
                    .goal = goal,
                    .count = (named ? candidates : ew_model_samples(model))->task_count};
    made->tasks = ew_arena_allocate(&made->memory, made->count, sizeof *made->tasks);
    if (!made->tasks)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < made->count; i++) {
        made->tasks[i].task = i;
        if (named && !ew_model_find_task(model, candidates->tasks[i], &made->tasks[i].task))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "task '%s' has no samples; check its name, or sample it",
                           ew_show(candidates->tasks[i]).text);
    }
    EW_TRY(listed ? list_candidates(made, candidates, error) : list_grids(made, error));
    for (task_plan *plan = made->tasks; plan < made->tasks + made->count; plan++) {
        if (listed)
            EW_TRY(complete_settings(model, candidates->uses, plan, error));
        EW_TRY(decide(made, plan, error));
    }
    return EW_OK;
}

void free_plans(plans *all) {
    ew_arena_free(&all->memory);
}

double plan_slowdown(const task_plan *plan) {
    return plan->predictions[plan->choice.chosen].seconds /
               plan->predictions[plan->choice.fastest].seconds -
           1;
}

double plan_saving(const task_plan *plan) {
    return 1 - (1 + plan_slowdown(plan)) * plan->predictions[plan->choice.chosen].watts /
                   plan->predictions[plan->choice.fastest].watts;
}

static bool is_outside(const ew_task_report *report, ew_knob knob, double value) {
    const double rounding = 1e-9;
    return value < report->least.knobs[knob] * (1 - rounding) ||
           value > report->most.knobs[knob] * (1 + rounding);
}

bool find_mei_best(const plans *all, size_t task, mei_best best[MEI_INTERVALS]) {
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
        mei_best *own = &best[i];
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
