/* What the writers of a measurement share. */
#ifndef EW_REPORT_MEASURE_MEASURE_H
#define EW_REPORT_MEASURE_MEASURE_H

#include "report/json/tools.h"

#define EW_JOULES_A_KWH 3.6e6

/* NaN without an intensity. */
double ew_site_grams(const ew_site *site, double joules);
/* {"kwh", "estimated_kwh", "pue", "grams_per_kwh", "co2_grams", "estimated_co2_grams"} */
json_t *ew_json_footprint(const ew_site *site, double joules, double estimated_joules);

/* Makes rank 0's `run` that of the whole job. `parts` has, for each rank, null or what
 * ew_json_part gave there. False without memory. */
bool ew_json_total(json_t *run, const json_t *parts);
json_t *ew_json_part(json_t *run);

#endif
