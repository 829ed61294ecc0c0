#include <math.h>

#include "report/measure/measure.h"

double ew_site_grams(const ew_site *site, double joules) {
    return site->has_intensity ? joules / EW_JOULES_A_KWH * fmax(1, site->pue) * site->grams_per_kwh
                               : NAN;
}

json_t *ew_json_footprint(const ew_site *site, double joules, double estimated_joules) {
    return json_pack("{so so sf so so so}", "kwh", ew_json_figure(joules / EW_JOULES_A_KWH),
                     "estimated_kwh", ew_json_figure(estimated_joules / EW_JOULES_A_KWH), "pue",
                     fmax(1, site->pue), "grams_per_kwh",
                     ew_json_figure(site->has_intensity ? site->grams_per_kwh : NAN), "co2_grams",
                     ew_json_figure(ew_site_grams(site, joules)), "estimated_co2_grams",
                     ew_json_figure(ew_site_grams(site, estimated_joules)));
}
