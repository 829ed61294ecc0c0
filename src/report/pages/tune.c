/* The advice of `tune`, and the runs behind it. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "report/pages/plan/sections.h"

enum { SUMMARY_ROWS = 10, MOST_ROWS = 200 };

static void write_setting(ew_page *page, const char *name, const json_t *own, const char *joules) {
    const json_t *energy = ew_json_at(own, joules);
    ew_page_cell(page, "%s", name);
    ew_page_cell(page, "%s", ew_page_seconds(page, own, "seconds.mean"));
    ew_page_cell(page, "%s", ew_page_seconds(page, own, "seconds.deviation"));
    ew_page_cell(page, "%s", ew_page_joules(page, energy, "mean"));
    ew_page_cell(page, "%s", ew_page_joules(page, energy, "deviation"));
}

static void write_check(ew_page *page, const json_t *check, bool measured) {
    const char *joules = measured ? "joules" : "estimated_joules";
    ew_page_fact(page, "Cost saved", ew_page_percent(page, check, "gain"), "of the default's");
    ew_page_fact(page, "Noise", ew_page_percent(page, check, "noise"),
                 "half the 95% interval of that");
    ew_page_table(page, measured ? "Setting|>Time|>Deviation|>Energy, measured|>Deviation"
                                 : "Setting|>Time|>Deviation|>Energy, estimated|>Deviation");
    write_setting(page, "The default", ew_json_at(check, "default"), joules);
    write_setting(page, "The choice", ew_json_at(check, "choice"), joules);
    ew_page_note(page, "Means and standard deviations of %s fresh runs of each, taken in turns.",
                 ew_page_count(page, check, "runs"));
}

/* The values in `setting` of the knobs that the choice has. */
static const char *name_setting(ew_page *page, const json_t *result, const json_t *setting) {
    const char *text = "", *name;
    json_t *chosen;
    json_object_foreach(json_object_get(result, "choice"), name, chosen) {
        const json_t *value = json_object_get(setting, name);
        const char *shown = json_is_number(value)
                                ? ew_page_format(page, "%.12g", json_number_value(value))
                                : ew_json_text(value, "");
        text =
            ew_page_format(page, "%s%s%s %s", text, *text ? ", " : "", name, *shown ? shown : "''");
    }
    return text;
}

static int compare_costs(const void *left, const void *right) {
    double a = ew_json_number(*(const json_t *const *)left, "cost"),
           b = ew_json_number(*(const json_t *const *)right, "cost");
    return (a > b) - (a < b);
}

static void write_candidates(ew_page *page, const json_t *result, bool measured) {
    const json_t *list = ew_json_at(result, "candidates");
    const json_t **order = ew_page_allocate(page, json_array_size(list), sizeof(json_t *));
    size_t count = 0;
    EW_JSON_EACH (item, list)
        if (order && !isnan(ew_json_number(item, "cost")))
            order[count++] = item;
    if (!count)
        return;
    qsort((void *)order, count, sizeof(json_t *), compare_costs);
    size_t shown = ew_min(count, ew_page_is_summary(page) ? SUMMARY_ROWS : MOST_ROWS);
    ew_page_section(page, "The settings that ran");
    ew_page_table(page, measured ? "Setting|>Time|>Energy, measured|>Cost"
                                 : "Setting|>Time|>Energy, estimated|>Cost");
    for (size_t i = 0; i < shown; i++) {
        double watts = ew_json_number(order[i], measured ? "power_w" : "estimated_power_w");
        ew_page_cell(page, "%s", name_setting(page, result, order[i]));
        ew_page_cell(page, "%s", ew_page_seconds(page, order[i], "time_s"));
        ew_page_cell(page, "%s",
                     ew_show_amount(watts * ew_json_number(order[i], "time_s"), "J").text);
        ew_page_cell(page, "%.3f", ew_json_number(order[i], "cost"));
    }
    ew_page_rest(page, count, shown, "settings");
}

static void write_failures(ew_page *page, const json_t *failed) {
    size_t count = json_array_size(failed);
    size_t shown = ew_min(count, ew_page_is_summary(page) ? SUMMARY_ROWS : MOST_ROWS);
    if (count)
        ew_page_section(page, "The settings that were skipped");
    for (size_t i = 0; i < shown; i++)
        ew_page_text(page, "%s", ew_json_text(json_array_get(failed, i), "cause"));
    ew_page_rest(page, count, shown, "failures");
}

void ew_tune_page(ew_page *page, const json_t *document) {
    bool planned = !ew_json_size(document, "result.candidates");
    if (!ew_page_needs(page, planned ? "result.plan.tasks.0" : "result.choice", JSON_OBJECT))
        return;
    const json_t *result = ew_json_at(document, "result"), *plan = ew_json_at(result, "plan");
    bool measured = ew_json_is(result, "power", "measured");
    ew_page_lead(page, "%s", ew_json_text(result, "advice"));
    if (*ew_json_text(result, "line"))
        ew_page_code(page, "%s", ew_json_text(result, "line"));
    ew_page_text(page, "The model chose %s.",
                 planned ? ew_plan_choice(page, ew_json_at(plan, "tasks.0"))
                         : name_setting(page, result, ew_json_at(result, "choice")));
    if (!planned && !ew_json_is_true(result, "in_time"))
        ew_page_warning(page, "That is the fastest setting, and it MISSES the deadline.");
    ew_plan_goal(page, planned ? plan : result);
    if (measured)
        ew_page_text(page, "The joules are those of %s, other programs included.",
                     ew_page_parts(page, ew_json_at(result, "sensors_cover"), NULL));
    else
        ew_page_detail(page, "No sensor covered the CPU, so its energy is estimated from time.");
    if (!isnan(ew_json_number(result, "check.runs")))
        write_check(page, ew_json_at(result, "check"), measured);
    if (planned)
        ew_plan_sections(page, plan);
    write_candidates(page, result, measured);
    write_failures(page, ew_json_at(result, "failed"));
    ew_page_methods(page);
    ew_page_text(page,
                 "After one run to warm up, the command was sampled %zu times, and its time and "
                 "power were modelled from those runs. The choice has the least cost "
                 "(1 - W) T / T0 + W E / E0, with W = %g, and T0 and E0 those of the fastest "
                 "setting. It is recommended only if, on fresh runs, its cost is below the "
                 "default's by more than half the 95%% interval of Welch's test.",
                 ew_json_size(result, "samples"),
                 ew_json_number(planned ? plan : result, "goal.energy_weight"));
    ew_page_command(page, NAN);
}
