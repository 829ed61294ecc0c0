/* The plan that a search made for itself. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/plan/sections.h"

enum { MOST_WORKERS = 64 };

static void list_duties(ew_page *page, const json_t *workers) {
    static const char *const knobs[] = {"threads", "cpu_mhz", "core_mhz", "mem_mhz",
                                        "power_limit_w"};
    ew_page_table(page, "Worker|Setting|>Planned share");
    for (size_t i = 0; i < ew_min(json_array_size(workers), MOST_WORKERS); i++) {
        const json_t *worker = json_array_get(workers, i);
        const char *setting = "";
        for (size_t knob = 0; knob < sizeof knobs / sizeof *knobs; knob++)
            if (ew_json_at(worker, knobs[knob]))
                setting = ew_page_format(page, "%s%s%s %g", setting, *setting ? ", " : "",
                                         knobs[knob], ew_json_number(worker, knobs[knob]));
        ew_page_cell(page, "%s", ew_json_text(worker, "id"));
        ew_page_cell(page, "%s", setting);
        ew_page_cell(page, "%s",
                     ew_json_is_true(worker, "left_out")
                         ? "left out"
                         : ew_show_percent(ew_json_number(worker, "share")).text);
    }
}

static void write_expense(ew_page *page, const char *label, const json_t *expense) {
    double measured = ew_json_number(expense, "joules");
    double joules = isnan(measured) ? ew_json_number(expense, "estimated_joules") : measured;
    ew_page_cell(page, "%s", label);
    ew_page_cell(page, "%s", ew_show_seconds(ew_json_number(expense, "seconds")).text);
    ew_page_cell(page, "%s", ew_show_amount(joules, "J").text);
}

void ew_plan_of_search(ew_page *page, const json_t *plan) {
    if (!json_is_object(plan))
        return;
    ew_page_section(page, "The plan at an energy weight of %g",
                    ew_json_number(plan, "energy_weight"));
    if (!ew_json_is_true(plan, "planned")) {
        ew_page_text(page, "The run was too short to plan, so all workers ran at full speed.");
        return;
    }
    list_duties(page, ew_json_at(plan, "workers"));
    ew_page_text(page,
                 "The search tried %s settings in %s of its own work. By %s power, the plan should "
                 "take %s less energy and %s more time than the fastest one.",
                 ew_show_count(ew_json_number(plan, "trials")).text,
                 ew_show_seconds(ew_json_number(plan, "calibration_seconds")).text,
                 ew_json_text(plan, "power"), ew_show_percent(ew_json_number(plan, "saving")).text,
                 ew_show_percent(ew_json_number(plan, "slowdown")).text);
    if (json_is_object(ew_json_at(plan, "actual"))) {
        bool measured = !isnan(ew_json_number(plan, "actual.joules"));
        ew_page_table(page, measured ? "The work under a plan|>Time|>Energy, measured"
                                     : "The work under a plan|>Time|>Energy, estimated");
        write_expense(page, "Predicted", ew_json_at(plan, "predicted"));
        write_expense(page, "Actual", ew_json_at(plan, "actual"));
    }
    if (*ew_json_text(plan, "note"))
        ew_page_note(page, "Note: %s.", ew_json_text(plan, "note"));
}
