/* The master-worker model: an evaluation takes the master's serial time, plus one over the sum of
 * the working workers' rates. Each draws its busy power for that second part, and else idles. */
#ifndef EW_ENERGY_PLANNER_COST_MODEL_H
#define EW_ENERGY_PLANNER_COST_MODEL_H

#include "energy/planner/cost.h"
#include "energy/planner/history.h"

/* Factors on the model for a configuration that was seen to differ from it, as when workers
 * compete. */
typedef struct ew_configuration_correction {
    ew_configuration configuration;
    ew_figures factors;
} ew_configuration_correction;

typedef struct ew_cost_model {
    size_t workers;
    ew_worker_points points[EW_MOST_PLANNED];
    ew_configuration_correction corrections[EW_MOST_WINDOWS];
    size_t correction_count;
} ew_cost_model;

/* `noise` is the relative spread of one window's figures. */
void ew_cost_model_fit(ew_cost_model *model, const ew_window_history *history, double noise);

/* Trials use the optimistic estimate, and plans use the pessimistic one. */
typedef enum ew_estimate_bias { EW_LIKELY, EW_OPTIMISTIC, EW_PESSIMISTIC } ew_estimate_bias;

/* For one evaluation; infinitely slow if nobody works. */
ew_figures ew_cost_model_predict(const ew_cost_model *model, const ew_configuration *configuration,
                                 ew_estimate_bias bias);

/* Changes one worker at a time while that lowers the cost. For a ratio of sums, that ends at the
 * best configuration. Returns the cost. */
double ew_cost_model_improve(const ew_cost_model *model, const ew_plan_aim *aim,
                             ew_estimate_bias bias, ew_configuration *configuration);

#endif
