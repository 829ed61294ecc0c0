/* A plan for each task of a model, and how `plan` and `tune` show them. */
#ifndef EW_CLI_PLAN_PLANS_H
#define EW_CLI_PLAN_PLANS_H

#include "cli/document.h"
#include "cli/options.h"
#include "evowatt/plan.h"

/* Start from NO_GOAL_REQUEST. */
typedef struct goal_request {
    double energy_weight, deadline;
    const char *max_slowdown;
} goal_request;

#define NO_GOAL_REQUEST ((goal_request){.energy_weight = -1})

/* --energy-weight, --max-slowdown and --deadline. Takes a goal_request. */
extern const option_spec goal_options[];

/* Without a weight, a limit asks for the least energy within it, and no limit for a weight of 0.5.
 */
ew_status read_goal(const goal_request *request, ew_goal *goal, ew_error *error);

typedef struct task_plan {
    size_t task;
    ew_prediction *predictions;
    size_t count;
    ew_choice choice;
} task_plan;

typedef struct plans {
    const ew_model *model; /* borrowed */
    ew_goal goal;
    task_plan *tasks;
    size_t count;
    ew_arena memory;
} plans;

/* Only the candidates' tasks and settings are read. If they name no task (task_count is 0), each
 * task gets them all. NULL stands for a grid over the sampled range. Call free_plans either way. */
ew_status make_plans(const ew_model *model, const ew_samples *candidates, ew_goal goal, plans *made,
                     ew_error *error);
void free_plans(plans *all);

/* The object under "result"; NULL without memory. */
json_t *plans_json(const plans *all);
/* An object with a key for each knob in use. */
json_t *setting_json(const bool uses[EW_KNOBS], ew_setting setting);

enum { SETTING_TEXT = 256 };
/* Such as "core_mhz 1380, threads 4". Returns `text`. */
const char *setting_text(const bool uses[EW_KNOBS], ew_setting setting, char text[SETTING_TEXT]);
void print_plans(const plans *all);

/* A page with each task's time-energy front. `verdict` is NULL, or a paragraph for its top. */
ew_status save_plan_page(const plans *all, const char *verdict, const char *path, ew_error *error);

#endif
