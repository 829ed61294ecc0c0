#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "report/pages/plan/sections.h"

enum { MOST_ROWS = 200 };

static double mean_of(ew_page *page, const json_t *tasks, const char *key) {
    ew_values values = ew_page_values(page, tasks, key);
    double sum = 0;
    for (size_t i = 0; i < values.count; i++)
        sum += values.at[i];
    return sum / (double)values.count;
}

static void write_head(ew_page *page, const json_t *plan, const json_t *tasks) {
    size_t count = json_array_size(tasks);
    const char *power = ew_json_text(plan, "power");
    ew_digits saving = ew_show_percent(mean_of(page, tasks, "saving"));
    ew_digits slowdown = ew_show_percent(mean_of(page, tasks, "slowdown"));
    if (count == 1)
        ew_page_lead(page, "Run %s at %s.", ew_json_text(tasks, "0.task"),
                     ew_plan_setting(page, plan, ew_json_at(tasks, "0.choice")));
    else
        ew_page_lead(page, "The settings chosen for %zu tasks save %s of the energy on average.",
                     count, saving.text);
    ew_page_fact(page, "Energy saved", saving.text, ew_page_format(page, "from %s power", power));
    ew_page_fact(page, "Time added", slowdown.text, "to that of the fastest setting");
    ew_page_fact(page, "Energy weight",
                 ew_page_format(page, "%g", ew_json_number(plan, "goal.energy_weight")),
                 "0 is time alone, 1 energy alone");
    double most = ew_json_number(plan, "goal.max_slowdown");
    double deadline = ew_json_number(plan, "goal.deadline_s");
    if (!isnan(most))
        ew_page_fact(page, "Slowdown allowed", ew_show_percent(most).text, NULL);
    if (!isnan(deadline))
        ew_page_fact(page, "Deadline", ew_show_seconds(deadline).text, NULL);
    if (strcmp(power, "measured") != 0)
        ew_page_warning(page,
                        "The samples' power is an estimate, so it decides no clock or limit.");
}

static void list_choices(ew_page *page, const json_t *plan, const json_t *tasks) {
    ew_page_table(page, "Task|Choice|>Energy saved|>Time added");
    for (size_t i = 0; i < ew_min(json_array_size(tasks), MOST_ROWS); i++) {
        const json_t *task = json_array_get(tasks, i);
        ew_page_cell(page, "%s", ew_json_text(task, "task"));
        ew_page_cell(page, "%s%s%s", ew_plan_setting(page, plan, ew_json_at(task, "choice")),
                     ew_json_is_true(task, "chosen.outside") ? " (outside the sampled range)" : "",
                     ew_json_is_true(task, "in_time") ? "" : " (misses the deadline)");
        ew_page_cell(page, "%s", ew_show_percent(ew_json_number(task, "saving")).text);
        ew_page_cell(page, "%s", ew_show_percent(ew_json_number(task, "slowdown")).text);
    }
    if (json_array_size(tasks) > MOST_ROWS)
        ew_page_note(page, "And %zu more.", json_array_size(tasks) - MOST_ROWS);
}

void ew_plan_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "result.tasks.0", JSON_OBJECT))
        return;
    const json_t *plan = ew_json_at(document, "result"), *tasks = ew_json_at(plan, "tasks");
    write_head(page, plan, tasks);
    if (json_array_size(tasks) > 1)
        list_choices(page, plan, tasks);
    ew_plan_sections(page, plan);
    ew_page_section(page, "Methods");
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
