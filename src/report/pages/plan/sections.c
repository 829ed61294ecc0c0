#include "report/pages/plan/sections.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

enum { MOST_TASKS = 40, MOST_ROWS = 50, SUMMARY_ROWS = 12, MOST_FORMS = 3 };

/* The kinds of point on the chart. A point of the front is also of another kind. */
enum { PREDICTED, OUTSIDE, SAMPLED, FRONT, KINDS };

static int kind_of(const json_t *prediction) {
    return ew_json_is_true(prediction, "sampled")   ? SAMPLED
           : ew_json_is_true(prediction, "outside") ? OUTSIDE
                                                    : PREDICTED;
}

static const char *const KIND_NAMES[KINDS] = {"predicted", "predicted OUTSIDE the sampled range",
                                              "sampled", "front"};

void ew_plan_goal(ew_page *page, const json_t *plan) {
    ew_page_text(page, "The choice is for an energy weight of %g",
                 ew_json_number(plan, "goal.energy_weight"));
    if (!isnan(ew_json_number(plan, "goal.max_slowdown")))
        ew_page_more(page, ", at most %g%% slower than the fastest",
                     100 * ew_json_number(plan, "goal.max_slowdown"));
    if (!isnan(ew_json_number(plan, "goal.deadline_s")))
        ew_page_more(page, ", within %s", ew_page_seconds(page, plan, "goal.deadline_s"));
    ew_page_more(page, ".");
    if (ew_json_is(plan, "power", "measured"))
        ew_page_more(page, " The samples' power is measured.");
    else
        ew_page_warning(page, "The samples' power is ESTIMATED, so it decides no clock or limit.");
}

const char *ew_plan_choice(ew_page *page, const json_t *task) {
    const json_t *chosen = ew_json_at(task, "chosen");
    const char *merit = "the fastest";
    if (!ew_json_is_true(task, "in_time"))
        merit = ew_page_format(page, "the fastest; at %s it MISSES the deadline",
                               ew_page_seconds(page, chosen, "time_s"));
    else if (!json_equal(chosen, ew_json_at(task, "fastest")))
        merit = ew_page_format(page, "%s less energy and %s more time than the fastest",
                               ew_page_percent(page, task, "saving"),
                               ew_page_percent(page, task, "slowdown"));
    return ew_page_format(page, "%s (%s), %s", ew_page_setting(page, chosen),
                          KIND_NAMES[kind_of(chosen)], merit);
}

static int compare_by_time(const void *left, const void *right) {
    double a = ew_json_number(*(const json_t *const *)left, "time_s"),
           b = ew_json_number(*(const json_t *const *)right, "time_s");
    return (a > b) - (a < b);
}

typedef struct selection {
    const json_t **items; /* by rising time */
    size_t count;
} selection;

static selection select_kind(ew_page *page, const json_t *predictions, int kind) {
    selection made = {ew_page_allocate(page, json_array_size(predictions), sizeof(json_t *)), 0};
    for (size_t i = 0; made.items && i < json_array_size(predictions); i++) {
        const json_t *item = json_array_get(predictions, i);
        if ((kind == FRONT ? ew_json_is_true(item, "front") : kind_of(item) == kind) &&
            !isnan(ew_json_number(item, "time_s")))
            made.items[made.count++] = item;
    }
    if (made.count)
        qsort(made.items, made.count, sizeof(json_t *), compare_by_time);
    return made;
}

static ew_values values_of(ew_page *page, selection chosen, const char *key, double factor) {
    double *values = ew_page_allocate(page, chosen.count, sizeof *values);
    for (size_t i = 0; values && i < chosen.count; i++)
        values[i] = factor * ew_json_number(chosen.items[i], key);
    return (ew_values){values, values ? chosen.count : 0};
}

static void plot_front(ew_page *page, const json_t *plan, const json_t *task) {
    static const ew_colour colours[KINDS] = {EW_GREY, EW_ORANGE, EW_GREEN, EW_BLUE};
    const json_t *chosen = ew_json_at(task, "chosen");
    bool brief = ew_json_number(chosen, "time_s") < 0.1;
    double factor = brief ? 1e3 : 1;
    ew_series series[KINDS + 1];
    for (int kind = 0; kind < KINDS; kind++) {
        selection own = select_kind(page, ew_json_at(task, "predictions"), kind);
        series[kind] = (ew_series){KIND_NAMES[kind], kind == FRONT ? EW_STEPS : EW_POINTS,
                                   colours[kind], .x = values_of(page, own, "time_s", factor),
                                   .y = values_of(page, own, "energy_j", factor)};
    }
    selection choice = {&chosen, 1};
    series[KINDS] =
        (ew_series){"choice", EW_CHOICE, EW_RED, .x = values_of(page, choice, "time_s", factor),
                    .y = values_of(page, choice, "energy_j", factor)};
    double fastest = ew_json_number(task, "fastest.time_s") * factor, slowest = fastest;
    for (int kind = 0; kind < FRONT; kind++)
        if (series[kind].x.count)
            slowest = fmax(slowest, series[kind].x.at[series[kind].x.count - 1]);
    bool wide = slowest > 5 * fastest;
    const char *energy = ew_page_format(page, "%s, from %s power", brief ? "Millijoules" : "Joules",
                                        ew_json_text(plan, "power"));
    ew_page_plot(page, &(ew_plot){.figure = {"Time against energy",
                                             "Each point is a setting. No other beats one on the "
                                             "front in both time and energy.",
                                             false},
                                  .x = {.label = brief ? "Milliseconds" : "Seconds", .log = wide},
                                  .y = {.label = energy, .log = wide},
                                  .series = series,
                                  .count = KINDS + 1});
}

static void write_figures(ew_page *page, const json_t *point) {
    ew_page_cell(page, "%s", ew_page_seconds(page, point, "time_s"));
    ew_page_cell(page, "%s", ew_show_amount(ew_json_number(point, "power_w"), "W").text);
    ew_page_cell(page, "%s", ew_page_joules(page, point, "energy_j"));
}

static void list_front(ew_page *page, const json_t *task) {
    selection front = select_kind(page, ew_json_at(task, "predictions"), FRONT);
    size_t stride = ew_divide_up(front.count, ew_page_is_summary(page) ? SUMMARY_ROWS : MOST_ROWS);
    ew_page_text(page, "The time-energy front has %zu of %zu settings%s:", front.count,
                 ew_json_size(task, "predictions"), stride > 1 ? "; these are some" : "");
    ew_page_table(page, ">Time|>Power|>Energy|>Cost|Setting");
    for (size_t i = 0; i < front.count; i++) {
        const json_t *item = front.items[i];
        if (json_equal(item, ew_json_at(task, "chosen")))
            ew_page_mark_row(page);
        else if (i % stride && i + 1 < front.count)
            continue;
        write_figures(page, item);
        ew_page_cell(page, "%.3f", ew_json_number(item, "cost"));
        ew_page_cell(page, "%s", ew_page_setting(page, item));
        ew_page_aside(page, "%s", KIND_NAMES[kind_of(item)]);
    }
}

void ew_plan_errors(ew_page *page, const json_t *plan, size_t first, size_t count) {
    static const char *const forms[MOST_FORMS] = {"shaped", "linear", "mei"};
    size_t rows = 0;
    for (size_t form = 0; form < MOST_FORMS; form++) {
        double time = 0, power = 0, known = 0;
        for (size_t i = first; i < first + count; i++) {
            const json_t *task = json_array_get(ew_json_at(plan, "tasks"), i);
            const json_t *errors = ew_json_at(ew_json_at(task, "fit.cross_validated"), forms[form]);
            time += errors ? ew_json_number(errors, "time") : 0;
            power += errors ? ew_json_number(errors, "power") : 0;
            known += errors != NULL;
        }
        if (known == 0)
            continue;
        if (!rows++)
            ew_page_table(page, "Form|>Cross-validated error in time|>In power");
        if (ew_json_is(plan, "form", forms[form]))
            ew_page_mark_row(page);
        ew_page_cell(page, "%s", forms[form]);
        ew_page_cell(page, "%s", ew_show_percent(time / known).text);
        ew_page_cell(page, "%s", ew_show_percent(power / known).text);
    }
    if (!rows)
        ew_page_text(page, "The cross-validated error is unknown, as the samples are too few.");
}

static void write_fit(ew_page *page, const json_t *plan, const json_t *fit) {
    ew_page_text(
        page, "The %s fit to %s samples, with each knob divided by %s:", ew_json_text(plan, "form"),
        ew_page_count(page, fit, "samples"), ew_page_setting(page, ew_json_at(fit, "scales")));
    ew_page_code(page, "seconds = %s\nwatts   = %s", ew_json_text(fit, "time.text"),
                 ew_json_text(fit, "power.text"));
}

static void write_mei(ew_page *page, const json_t *mei) {
    const json_t *points = ew_json_at(mei, "best");
    if (json_array_size(points) == 0)
        return;
    ew_page_text(page, "Mei's model has");
    static const char *const names[] = {"p0_w", "gamma_w", "c_w", "d_s", "delta", "t0_s"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        ew_page_more(page, "%s %s %.4g", i ? "," : "", names[i], ew_json_number(mei, names[i]));
    ew_page_more(page, ". Its points of least energy:");
    ew_page_table(page, "Interval|>Voltage|>Core MHz|>Memory MHz|>Time|>Power|>Energy");
    for (size_t i = 0; i < ew_min(json_array_size(points), MOST_ROWS); i++) {
        const json_t *point = json_array_get(points, i);
        ew_page_cell(page, "%s%s%s", ew_json_text(point, "interval"),
                     ew_json_is_true(point, "outside") ? ", OUTSIDE the sampled range" : "",
                     ew_json_is_true(point, "in_time") ? "" : ", too slow");
        ew_page_cell(page, "%.2f", ew_json_number(point, "voltage"));
        ew_page_cell(page, "%s", ew_page_count(page, point, "core_mhz"));
        ew_page_cell(page, "%s", ew_page_count(page, point, "mem_mhz"));
        write_figures(page, point);
    }
}

static void write_task(ew_page *page, const json_t *plan, size_t index, bool alone) {
    const json_t *task = json_array_get(ew_json_at(plan, "tasks"), index);
    ew_page_section(page, "%s",
                    alone ? "Time and energy of each setting" : ew_json_text(task, "task"));
    if (!ew_json_is_true(task, "in_time"))
        ew_page_warning(page, "No setting meets the deadline, so the fastest is chosen.");
    if (ew_json_is_true(task, "chosen.outside"))
        ew_page_warning(page, "The choice lies outside the sampled range. Measure it before use.");
    plot_front(page, plan, task);
    if (!alone)
        ew_page_fold(page, "The front and the fit");
    list_front(page, task);
    if (json_is_object(ew_json_at(task, "fit"))) {
        write_fit(page, plan, ew_json_at(task, "fit"));
        ew_plan_errors(page, plan, index, 1);
    }
    write_mei(page, ew_json_at(task, "mei"));
}

void ew_plan_sections(ew_page *page, const json_t *plan) {
    size_t count = ew_json_size(plan, "tasks");
    for (size_t i = 0; i < ew_min(count, MOST_TASKS); i++)
        write_task(page, plan, i, count == 1);
    if (count > MOST_TASKS) {
        ew_page_section(page, "The other %zu tasks", count - MOST_TASKS);
        ew_page_text(page, "They are in result.json; --task NAME gives one its own page.");
    }
}
