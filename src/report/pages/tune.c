/* The advice of `tune`, and the runs behind it. */
#include <math.h>

#include "report/pages/plan/sections.h"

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

void ew_tune_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "result.plan.tasks.0", JSON_OBJECT))
        return;
    const json_t *result = ew_json_at(document, "result"), *plan = ew_json_at(result, "plan");
    bool measured = ew_json_is(result, "power", "measured");
    ew_page_lead(page, "%s", ew_json_text(result, "advice"));
    if (*ew_json_text(result, "line"))
        ew_page_code(page, "%s", ew_json_text(result, "line"));
    ew_page_text(page, "The model chose %s.", ew_plan_choice(page, ew_json_at(plan, "tasks.0")));
    ew_plan_goal(page, plan);
    if (measured)
        ew_page_text(page, "The joules are those of %s, other programs included.",
                     ew_page_parts(page, ew_json_at(result, "sensors_cover"), NULL));
    else
        ew_page_detail(page, "No sensor covered the CPU, so its energy is estimated from time.");
    if (!isnan(ew_json_number(result, "check.runs")))
        write_check(page, ew_json_at(result, "check"), measured);
    ew_plan_sections(page, plan);
    ew_page_methods(page);
    ew_page_text(page,
                 "After one run to warm up, the command was sampled %zu times, and its time and "
                 "power were fitted by multiple linear regression. The choice has the least cost "
                 "(1 - W) T / T0 + W E / E0, with W = %g, and T0 and E0 those of the fastest "
                 "setting. It is recommended only if, on fresh runs, its cost is below the "
                 "default's by more than half the 95%% interval of Welch's test.",
                 ew_json_size(result, "samples"), ew_json_number(plan, "goal.energy_weight"));
    ew_page_command(page, NAN);
}
