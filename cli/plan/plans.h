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
    ew_fit_error errors[EW_FORMS]; /* cross-validated */
} task_plan;

typedef struct plans {
    const ew_model *model; /* borrowed */
    ew_goal goal;
    task_plan *tasks;
    size_t count, predictions;
    ew_arena memory;
} plans;

/* Only the candidates' tasks and settings are read. If they name no task, each of the model's gets
 * them all. NULL or no rows stands for a grid over the sampled range. Call free_plans either way.
 */
ew_status make_plans(const ew_model *model, const ew_samples *candidates, ew_goal goal, plans *made,
                     ew_error *error);
void free_plans(plans *all);

/* Mei's point of least energy within the goal's limits, in one interval of voltage and clocks. */
typedef struct mei_best {
    const char *interval; /* "sampled", "narrow" or "wide" */
    ew_mei_point point;
    double core_mhz, mem_mhz, saving; /* that is of the energy at the default clocks */
    bool in_time, outside;
} mei_best;

enum { MEI_INTERVALS = 3 };
/* False if Mei's model does not suit the task, or its power is only estimated. */
bool find_mei_best(const plans *all, size_t task, mei_best best[MEI_INTERVALS]);

/* Of the chosen setting, as shares of the fastest one's time and energy. */
double plan_slowdown(const task_plan *plan);
double plan_saving(const task_plan *plan);

/* The object under "result"; NULL without memory. */
json_t *plans_json(const plans *all);
/* An object with a key for each knob in use. */
json_t *setting_json(const bool uses[EW_KNOBS], ew_setting setting);

enum { SETTING_TEXT = 256, EQUATION_TEXT = 1024 };
/* Such as "core_mhz 1380, threads 4". Returns `text`. */
const char *setting_text(const bool uses[EW_KNOBS], ew_setting setting, char text[SETTING_TEXT]);
/* Such as "0.2 + 1.5 core^-1". Returns `text`. */
const char *equation_text(const ew_equation *equation, char text[EQUATION_TEXT]);
void print_plans(const plans *all);

#endif
