/* The plan that a search made for itself. */
#include <math.h>

#include "evowatt/plan.h"
#include "report/pages/run/run.h"

const char *ew_page_setting(ew_page *page, const json_t *setting) {
    const char *text = "";
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        if (ew_json_at(setting, ew_knob_name(knob)))
            text = ew_page_format(page, "%s%s%s %g", text, *text ? ", " : "", ew_knob_name(knob),
                                  ew_json_number(setting, ew_knob_name(knob)));
    return text;
}

static void list_duties(ew_page *page, const json_t *workers) {
    ew_page_table(page, "Worker|>Planned share|Setting");
    EW_JSON_EACH (worker, workers) {
        ew_page_cell(page, "%s", ew_json_text(worker, "id"));
        ew_page_cell(page, "%s",
                     ew_json_is_true(worker, "left_out") ? "left out"
                                                         : ew_page_percent(page, worker, "share"));
        ew_page_cell(page, "%s", ew_page_setting(page, worker));
    }
}

static void write_account(ew_page *page, const json_t *plan) {
    bool measured = !isnan(ew_json_number(plan, "actual.joules"));
    ew_page_text(page,
                 "Leaving out the start, the trials and the end, %s evaluations were predicted, "
                 "each by the plan then in force:",
                 ew_page_count(page, plan, "evaluations"));
    ew_page_table(page, measured ? "|>Time|>Energy, measured" : "|>Time|>Energy, estimated");
    for (int actual = 0; actual < 2; actual++) {
        const json_t *expense = ew_json_at(plan, actual ? "actual" : "predicted");
        ew_page_cell(page, "%s", actual ? "Actual" : "Predicted");
        ew_page_cell(page, "%s", ew_page_seconds(page, expense, "seconds"));
        ew_page_cell(page, "%s",
                     ew_page_joules(page, expense, measured ? "joules" : "estimated_joules"));
    }
}

static void write_plan(ew_page *page, const json_t *plan) {
    list_duties(page, ew_json_at(plan, "workers"));
    ew_page_text(page, "It rests on %s power%s, and on %s in %s of the search's own work.",
                 ew_json_text(plan, "power"),
                 ew_json_is_true(plan, "remembered") ? " and an earlier run's model" : "",
                 ew_page_counted(page, plan, "trials", "trial"),
                 ew_page_seconds(page, plan, "calibration_seconds"));
    if (ew_json_number(plan, "saving") > 0)
        ew_page_sentence(
            page, "It should take %s less energy and %s more time than the fastest plan.",
            ew_page_percent(page, plan, "saving"), ew_page_percent(page, plan, "slowdown"));
    if (ew_json_number(plan, "replans") > 0)
        ew_page_sentence(page, "It was made again after a drift, %s.",
                         ew_page_counted(page, plan, "replans", "time"));
    if (json_is_object(ew_json_at(plan, "actual")))
        write_account(page, plan);
}

void ew_page_search_plan(ew_page *page, const json_t *plan) {
    if (!json_is_object(plan))
        return;
    ew_page_section(page, "The plan at an energy weight of %g",
                    ew_json_number(plan, "energy_weight"));
    if (ew_json_is_true(plan, "planned"))
        write_plan(page, plan);
    else
        ew_page_text(page, "The run was too short to plan, so all workers ran at full speed.");
    if (*ew_json_text(plan, "note"))
        ew_page_note(page, "Note: %s.", ew_json_text(plan, "note"));
}
