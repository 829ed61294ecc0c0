/* The settings that `plan` chose, and the models behind them. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/plan/sections.h"

enum { MOST_ROWS = 200, SUMMARY_TASKS = 3 /* that get a section each */ };

static double mean_of(ew_page *page, const json_t *tasks, const char *key) {
    ew_values values = ew_page_values(page, tasks, key);
    double sum = 0;
    for (size_t i = 0; i < values.count; i++)
        sum += values.at[i];
    return sum / (double)values.count;
}

static void write_head(ew_page *page, const json_t *plan, const json_t *tasks) {
    size_t count = json_array_size(tasks);
    ew_digits saving = ew_show_percent(mean_of(page, tasks, "saving"));
    if (count == 1)
        ew_page_lead(page, "Run %s at %s.", ew_json_text(tasks, "0.task"),
                     ew_plan_choice(page, json_array_get(tasks, 0)));
    else
        ew_page_lead(page, "The settings chosen for %zu tasks save %s of the energy on average.",
                     count, saving.text);
    if (!ew_page_is_summary(page)) {
        ew_page_fact(page, "Energy saved", saving.text,
                     ew_page_format(page, "from %s power", ew_json_text(plan, "power")));
        ew_page_fact(page, "Time added", ew_show_percent(mean_of(page, tasks, "slowdown")).text,
                     "to that of the fastest setting");
        ew_page_fact(page, "Energy weight",
                     ew_page_format(page, "%g", ew_json_number(plan, "goal.energy_weight")),
                     "0 is time alone, 1 energy alone");
    }
    ew_plan_goal(page, plan);
}

/* The summary is the command's answer, so it leaves out no task. */
static void list_choices(ew_page *page, const json_t *tasks) {
    size_t count = json_array_size(tasks);
    size_t shown = ew_page_is_summary(page) ? count : ew_min(count, MOST_ROWS);
    ew_page_table(page, "Task|Choice");
    for (size_t i = 0; i < shown; i++) {
        const json_t *task = json_array_get(tasks, i);
        ew_page_cell(page, "%s", ew_json_text(task, "task"));
        ew_page_cell(page, "%s", ew_plan_choice(page, task));
    }
    ew_page_rest(page, count, shown, "tasks");
}

void ew_plan_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "result.tasks.0", JSON_OBJECT))
        return;
    const json_t *plan = ew_json_at(document, "result"), *tasks = ew_json_at(plan, "tasks");
    write_head(page, plan, tasks);
    if (json_array_size(tasks) > 1)
        list_choices(page, tasks);
    if (json_array_size(tasks) > SUMMARY_TASKS) {
        ew_page_section(page, "The fits, on average");
        ew_plan_errors(page, plan, 0, json_array_size(tasks));
        ew_page_note(page,
                     "--task NAME shows one task's front and coefficients; the JSON has them all.");
    }
    if (json_array_size(tasks) <= SUMMARY_TASKS || !ew_page_is_summary(page))
        ew_plan_sections(page, plan);
    ew_page_methods(page);
    ew_page_text(page,
                 "Time and power were fitted to each task's samples by multiple linear regression, "
                 "in the %s form. norm[p](a, b) is (a^p + b^p)^(1/p): a sum for p = 1, and nearly "
                 "the greater for a large p. The choice has the least cost (1 - W) T / T0 + W E / "
                 "E0, with W the energy weight, and T0 and E0 the time and energy of the fastest "
                 "setting. Cross-validation predicts each sampled setting from the others, so with "
                 "few samples it mostly extrapolates and overstates the error.",
                 ew_json_text(plan, "form"));
    ew_page_command(page, NAN);
}
