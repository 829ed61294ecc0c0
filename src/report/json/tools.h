/* What the builders of plan, tune, measure, compare and codestat share. */
#ifndef EW_REPORT_JSON_TOOLS_H
#define EW_REPORT_JSON_TOOLS_H

#include "evowatt/codestat.h"
#include "evowatt/experiments.h"
#include "report/json/json.h"

/* An object with a key for each knob in use. */
json_t *ew_json_setting(const bool uses[EW_KNOBS], ew_setting setting);
json_t *ew_json_goal(const ew_goal *goal);
/* The object under "result" of plan. */
json_t *ew_json_plans(const ew_plans *plans);

/* {"mean", "deviation", "margin", "least", "most"}, or null if the mean is NAN. */
json_t *ew_json_statistics(const ew_statistics *values);
/* {"repeats", "runs"}: the statistics, and each run's figures. */
json_t *ew_json_repeats(const ew_runs *repeats);

/* {"code_lines", "parallel_lines", "share", "frameworks"}; with `every`, also those of no lines. */
json_t *ew_json_code(const ew_codestat *counter, const ew_code_counts *counts, bool every);

#endif
