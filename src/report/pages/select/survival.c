/* The groups of low and of high risk, and their Kaplan-Meier curves. */
#include <math.h>

#include "report/charts/scale.h"
#include "report/pages/select/sections.h"

/* A curve of as many steps may have been thinned, so it does not give all rows at risk. */
enum { THINNED_FROM = 1000, RISK_TIMES = 4 };

static const char *const SIDES[][2] = {{"low", "Low risk"}, {"high", "High risk"}};

/* The steps, after one at the time 0. */
static ew_series curve_of(ew_page *page, const json_t *groups, size_t side) {
    const json_t *group = ew_json_at(groups, SIDES[side][0]), *steps = ew_json_at(group, "steps");
    size_t count = json_array_size(steps) + 1;
    double *x = ew_page_allocate(page, 2 * count, sizeof *x);
    if (!x)
        return (ew_series){0};
    double *y = x + count;
    y[0] = 1;
    EW_JSON_EACH (step, steps) {
        x[step_at + 1] = ew_json_number(step, "0");
        y[step_at + 1] = ew_json_number(step, "1");
    }
    return (ew_series){SIDES[side][1], EW_STEPS, side ? EW_ORANGE : EW_BLUE, .x = {x, count},
                       .y = {y, count}};
}

static double count_at_risk(const json_t *steps, double time) {
    EW_JSON_EACH (step, steps)
        if (ew_json_number(step, "0") >= time)
            return ew_json_number(step, "2");
    return 0;
}

static void tabulate_groups(ew_page *page, const json_t *groups, const ew_series *curves) {
    ew_chart_scale times = ew_chart_scale_start(&(ew_axis){0});
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < curves[side].x.count; i++)
            ew_chart_scale_cover(&times, curves[side].x.at[i]);
    if (curves[0].x.count < THINNED_FROM && curves[1].x.count < THINNED_FROM)
        ew_chart_scale_fit(&times, RISK_TIMES, false);
    ew_page_table(page, "Group|>Rows|>Events|>Median time");
    for (size_t i = 1; i < times.count; i++)
        ew_page_column(page, true, "At risk at %s", times.labels[i].text);
    for (size_t side = 0; side < 2; side++) {
        const json_t *group = ew_json_at(groups, SIDES[side][0]);
        double median = ew_json_number(group, "median");
        ew_page_cell(page, "%s", SIDES[side][1]);
        ew_page_cell(page, "%s", ew_page_count(page, group, "rows"));
        ew_page_cell(page, "%s", ew_page_count(page, group, "events"));
        ew_page_cell(page, "%s", isnan(median) ? "not reached" : ew_show_number(median).text);
        for (size_t i = 1; i < times.count; i++)
            ew_page_cell(
                page, "%s",
                ew_show_count(count_at_risk(ew_json_at(group, "steps"), times.ticks[i])).text);
    }
}

void ew_show_survival(ew_page *page, const json_t *result, const json_t *scores,
                      const char *remark) {
    const json_t *groups = ew_json_at(scores, "risk_groups");
    if (!json_is_object(groups))
        return;
    if (!ew_page_is_brief(page))
        ew_page_section(page, "Groups by risk");
    ew_page_text(page, "%s were split at their median risk.", remark);
    if (!isnan(ew_json_number(groups, "hazard_ratio")))
        ew_page_more(page, " The hazard ratio of high to low is %s.",
                     ew_figure_text(page, groups, "hazard_ratio"));
    if (ew_page_is_brief(page))
        return;
    const ew_series series[] = {curve_of(page, groups, 0), curve_of(page, groups, 1)};
    ew_page_plot(
        page,
        &(ew_plot){.figure = {.title = "Kaplan-Meier curves",
                              .caption = "A curve is uncertain where few rows are still at risk."},
                   .x = {.label = ew_json_text(result, "target")},
                   .y = {"Without the event", EW_TICKS_PERCENT, .high = 1},
                   .series = series,
                   .count = 2});
    tabulate_groups(page, groups, series);
}
