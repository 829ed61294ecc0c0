/* A search's own plan, under --energy-weight. */
#ifndef EW_CLI_PLAN_SEARCH_PLAN_H
#define EW_CLI_PLAN_SEARCH_PLAN_H

#include "cli/document.h"
#include "cli/energy/search_energy.h"
#include "evowatt/planning.h"

/* Starts from zero. */
typedef struct search_plan {
    const char *weight_text; /* the option, which differs from 0 when absent; NULL for no plan */
    double energy_weight;
    ew_plan_report report;
} search_plan;

ew_status read_search_plan(search_plan *plan, bool set_clocks, ew_error *error);
/* Once the meter has started. A failure is only a warning. */
void start_search_plan(const search_plan *plan, ew_runtime *runtime, const search_energy *energy);

/* These need the report. The JSON is null for no plan. */
json_t *search_plan_json(const search_plan *plan, const ew_runtime *runtime);
void print_search_plan(const search_plan *plan, const ew_runtime *runtime);

#endif
