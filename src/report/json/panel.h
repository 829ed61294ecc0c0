/* The parts of a selection's result that show what its panel does. */
#ifndef EW_REPORT_JSON_PANEL_H
#define EW_REPORT_JSON_PANEL_H

#include "report/json/json.h"
#include "report/results.h"

/* panel.c */
json_t *ew_json_effect(const ew_dataset *dataset, const ew_effect *effect);
/* {effects, confirmed_effects, formula, values, spectrum} */
json_t *ew_json_explanation(const ew_named_selection *result);

/* held_out.c: {diagnosis, risk_groups, by_subject, subjects, sample} */
json_t *ew_json_held_out_rows(const ew_named_selection *result);

#endif
