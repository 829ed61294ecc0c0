/* The result of `optimize`: the best point or the front, and how the search got there. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/optimize/mapping.h"
#include "report/pages/run/run.h"

enum { MOST_ROWS = 200, SUMMARY_POINTS = 11, LISTED_VARIABLES = 30, MOST_OBJECTIVES = 32 };
enum { MOST_PAIRED = 4 /* objectives that are plotted against each other */ };

/* Whether the values are positive and span more than two decades. */
static bool suits_log(ew_values values) {
    double low = INFINITY, high = 0;
    for (size_t i = 0; i < values.count; i++) {
        if (values.at[i] < 0)
            return false;
        low = values.at[i] > 0 ? fmin(low, values.at[i]) : low;
        high = fmax(high, values.at[i]);
    }
    return high > 100 * low;
}

static void show_history(ew_page *page, const json_t *result, bool front) {
    const json_t *history = ew_json_at(result, "history");
    ew_series series = {.stroke = EW_STEPS,
                        .x = ew_page_values(page, history, "0"),
                        .y = ew_page_values(page, history, "1")};
    bool log = !front && suits_log(series.y);
    ew_page_section(page, "Progress");
    ew_page_text(page, "The search (%s, %s of %s) %s after %s.",
                 ew_json_text(result, "search.algorithm"),
                 ew_page_counted(page, result, "search.islands", "island"),
                 ew_page_count(page, result, "search.population"),
                 ew_page_ending(ew_json_text(result, "stop")),
                 ew_page_counted(page, result, "generations", "generation"));
    ew_page_plot(
        page,
        &(ew_plot){.figure = {.title = front ? "Hypervolume so far" : "Best value so far",
                              .caption = front ? "Up to a corner behind the search's first points."
                                         : log ? "A value of exactly 0 is not drawn."
                                               : NULL},
                   .x = {.label = "Evaluations", .from_zero = true},
                   .y = {.label = front ? "Hypervolume" : "f", .log = log},
                   .series = &series,
                   .count = 1});
}

/* Adds a number, or up to `most` of a list. Whole variables keep all their digits. */
static void add_numbers(ew_page *page, const json_t *numbers, size_t most, int digits) {
    size_t count = json_is_array(numbers) ? json_array_size(numbers) : 1;
    for (size_t i = 0; i < ew_min(count, most); i++) {
        const json_t *number = json_is_array(numbers) ? json_array_get(numbers, i) : numbers;
        ew_page_more(page, "%s%.*g", i ? ", " : "", json_is_integer(number) ? 17 : digits,
                     ew_json_number(number, ""));
    }
    if (count > most)
        ew_page_more(page, " and %zu more", count - most);
}

static void add_value(ew_page *page, const json_t *value, int digits) {
    if (json_is_string(value))
        ew_page_more(page, "%s", json_string_value(value));
    else
        add_numbers(page, value, 1, digits);
}

/* By their names, if they have any. */
static void add_variables(ew_page *page, const json_t *point, size_t most, int digits) {
    json_t *named = (json_t *)ew_json_at(point, "named"), *value;
    const char *name;
    size_t count = 0;
    if (!named)
        add_numbers(page, ew_json_at(point, "x"), most, digits);
    json_object_foreach(named, name, value) {
        if (count == most) {
            ew_page_more(page, " and %zu more", json_object_size(named) - most);
            break;
        }
        ew_page_more(page, "%s%s = ", count++ ? ", " : "", name);
        add_value(page, value, digits);
    }
}

/* Of the variable's range, on its own scale. A category has none. */
static double share_of_range(const json_t *scale, double x, double lower, double upper) {
    if (ew_json_is(scale, "", "log"))
        return log(x / lower) / log(upper / lower);
    return ew_json_is(scale, "", "category") ? NAN : (x - lower) / (upper - lower);
}

static void write_best(ew_page *page, const json_t *result, size_t on_bounds) {
    const json_t *best = ew_json_at(result, "best"), *noise = ew_json_at(result, "noise");
    ew_page_section(page, "The best point");
    ew_page_list(page, "f = %.12g", ew_json_number(best, "f"));
    ew_page_list(page, "%s", ew_json_at(best, "named") ? "" : "x = ");
    add_variables(page, best, LISTED_VARIABLES, 10);
    if (noise)
        ew_page_text(page,
                     "The function is noisy, so f is the average of %.0f fresh evaluations at this "
                     "point. Its standard error is %.2g.",
                     ew_json_number(noise, "repeats"), ew_json_number(noise, "standard_error"));
    if (on_bounds)
        ew_page_text(page, "%zu variable%s on a bound.", on_bounds,
                     on_bounds == 1 ? " lies" : "s lie");
}

static void show_best(ew_page *page, const json_t *result) {
    ew_values x = ew_page_values(page, ew_json_at(result, "best.x"), "");
    ew_values lower = ew_page_values(page, ew_json_at(result, "bounds.lower"), "");
    ew_values upper = ew_page_values(page, ew_json_at(result, "bounds.upper"), "");
    size_t count = ew_min(x.count, ew_min(lower.count, upper.count)), on_bounds = 0;
    double *numbers = ew_page_allocate(page, 2 * count, sizeof *numbers);
    for (size_t i = 0; numbers && i < count; i++) {
        numbers[i] = (double)i + 1;
        numbers[count + i] = share_of_range(json_array_get(ew_json_at(result, "bounds.scales"), i),
                                            x.at[i], lower.at[i], upper.at[i]);
        on_bounds += numbers[count + i] < 1e-9 || 1 - numbers[count + i] < 1e-9;
    }
    write_best(page, result, on_bounds);
    if (ew_page_is_summary(page))
        return;
    if (numbers)
        ew_page_plot(
            page, &(ew_plot){.figure = {.title = "Where each variable lies within its bounds",
                                        .caption = "At 0% or 100%, wider bounds might do better."},
                             .x = {.label = "Variable", .ticks = EW_TICKS_WHOLE},
                             .y = {.label = "Share of range", .ticks = EW_TICKS_PERCENT, .high = 1},
                             .series = &(ew_series){.stroke = EW_POINTS,
                                                    .x = {numbers, count},
                                                    .y = {numbers + count, count}},
                             .count = 1});
    if (count > 12)
        ew_page_fold(page, "The variables");
    ew_page_table(page, ">Variable|>Value|>Lower bound|>Upper bound");
    json_t *named = (json_t *)ew_json_at(result, "best.named");
    void *entry = json_object_iter(named);
    for (size_t i = 0; i < ew_min(count, MOST_ROWS); i++) {
        const char *category = json_string_value(json_object_iter_value(entry));
        ew_page_cell(page, "%s",
                     entry ? json_object_iter_key(entry) : ew_page_format(page, "%zu", i + 1));
        ew_page_cell(page, "%s", category ? category : ew_page_format(page, "%.15g", x.at[i]));
        ew_page_cell(page, "%s", category ? "" : ew_page_format(page, "%.15g", lower.at[i]));
        ew_page_cell(page, "%s", category ? "" : ew_page_format(page, "%.15g", upper.at[i]));
        entry = json_object_iter_next(named, entry);
    }
    ew_page_rest(page, count, MOST_ROWS, "variables");
}

static void show_pair(ew_page *page, const json_t *front, size_t first, size_t second, bool half) {
    const char *x = ew_page_format(page, "f%zu", first + 1);
    const char *y = ew_page_format(page, "f%zu", second + 1);
    ew_series series = {.stroke = EW_POINTS,
                        .x = ew_page_values(page, front, ew_page_format(page, "f.%zu", first)),
                        .y = ew_page_values(page, front, ew_page_format(page, "f.%zu", second))};
    ew_page_plot(page, &(ew_plot){.figure = {.title = ew_page_format(page, "%s against %s", y, x),
                                             .half = half},
                                  .x = {.label = x},
                                  .y = {.label = y},
                                  .series = &series,
                                  .count = 1});
}

/* Evenly spaced points, if there is no room for all. */
static void list_front(ew_page *page, const json_t *front, size_t objectives) {
    size_t count = json_array_size(front);
    size_t shown = ew_min(count, ew_page_is_summary(page) ? SUMMARY_POINTS : MOST_ROWS);
    const char *headings = "";
    for (size_t axis = 0; axis < objectives; axis++)
        headings = ew_page_format(page, "%s>f%zu|", headings, axis + 1);
    ew_page_fold(page, "The points");
    ew_page_table(page, ew_page_format(page, "%s+Variables", headings));
    for (size_t i = 0; i < shown; i++) {
        const json_t *point = json_array_get(front, i * (count - 1) / ew_max(1, shown - 1));
        for (size_t axis = 0; axis < objectives; axis++)
            ew_page_cell(page, "%.6g",
                         ew_json_number(json_array_get(ew_json_at(point, "f"), axis), ""));
        ew_page_cell(page, "%s", "");
        add_variables(page, point, 8, 8);
    }
    ew_page_rest(page, count, shown, "points");
}

static void show_front(ew_page *page, const json_t *front, const json_t *hypervolume) {
    size_t objectives = ew_min(ew_json_size(front, "0.f"), MOST_OBJECTIVES);
    ew_page_section(page, "The front");
    if (json_is_object(hypervolume)) {
        ew_page_text(page, "Its hypervolume is %s%.6g, up to ",
                     ew_json_is_true(hypervolume, "exact") ? "" : "about ",
                     ew_json_number(hypervolume, "value"));
        add_numbers(page, ew_json_at(hypervolume, "reference"), MOST_OBJECTIVES, 6);
        ew_page_more(page, ".");
    }
    ew_page_detail(page, "No point here is better than another in every objective.");
    if (objectives > MOST_PAIRED)
        ew_page_more(page, " The figures show the first %d of the %zu.", MOST_PAIRED, objectives);
    for (size_t second = 1; second < ew_min(objectives, MOST_PAIRED); second++)
        for (size_t first = 0; first < second; first++)
            show_pair(page, front, first, second, objectives > 2);
    list_front(page, front, objectives);
}

static void show_values(ew_page *page, const json_t *values) {
    size_t count = json_array_size(values);
    ew_page_lead(page, "The function was evaluated at %s point%s.",
                 ew_show_count((double)count).text, ew_plural(count));
    ew_page_section(page, "Values");
    ew_page_table(page, ">Point|>Value");
    for (size_t i = 0; i < ew_min(count, MOST_ROWS); i++) {
        ew_page_cell(page, "%zu", i + 1);
        ew_page_cell(page, "%s", "");
        add_numbers(page, json_array_get(values, i), 8, 8);
    }
    ew_page_rest(page, count, MOST_ROWS, "values");
}

static void show_answer(ew_page *page, const json_t *result, const json_t *front) {
    ew_digits evaluations = ew_show_count(ew_json_number(result, "evaluations"));
    size_t count = json_array_size(front);
    if (!ew_json_is_true(result, "feasible"))
        ew_page_lead(page,
                     "No point met the constraints in %s evaluations. The nearest exceeds them by "
                     "%.6g in all.",
                     evaluations.text,
                     ew_json_number(result, front ? "front.0.violation" : "best.violation"));
    else if (front)
        ew_page_lead(page, "%s evaluations found a front of %zu point%s.", evaluations.text, count,
                     ew_plural(count));
    else
        ew_page_lead(page, "The %s found in %s evaluations is %.6g.",
                     ew_json_at(result, "noise") ? "best average" : "least value", evaluations.text,
                     ew_json_number(result, "best.f"));
    if (ew_page_is_summary(page))
        return;
    ew_page_fact(page, front ? "Hypervolume" : "Best value",
                 ew_page_format(page, "%.6g",
                                ew_json_number(result, front ? "hypervolume.value" : "best.f")),
                 front && !ew_json_is_true(result, "hypervolume.exact") ? "estimated" : NULL);
    ew_page_fact(page, "Variables", ew_page_count(page, result, "variables"),
                 ew_json_text(result, "problem"));
    ew_page_fact(page, "Evaluations", evaluations.text,
                 ew_page_format(page, "stopped by: %s", ew_json_text(result, "stop")));
}

static void show_methods(ew_page *page, const json_t *result) {
    const json_t *search = ew_json_at(result, "search");
    ew_page_text(page,
                 "The algorithm was %s, with a population of %s and the seed %.0f. It ran for %s "
                 "generations.",
                 ew_json_text(search, "algorithm"), ew_page_count(page, search, "population"),
                 ew_json_number(search, "seed"), ew_page_count(page, result, "generations"));
    if (ew_json_at(search, "migration"))
        ew_page_more(page,
                     " Each of %.0f islands, in the topology %s, took in up to %.0f of its "
                     "neighbours' best every %.0f generations.",
                     ew_json_number(search, "islands"), ew_json_text(search, "migration.topology"),
                     ew_json_number(search, "migration.migrants"),
                     ew_json_number(search, "migration.interval"));
    if (ew_json_is(result, "stop", "time"))
        ew_page_more(page,
                     " For the same result on any machine, replace --time by --generations %.0f.",
                     ew_json_number(result, "generations"));
}

void ew_optimize_page(ew_page *page, const json_t *document) {
    const json_t *result = ew_json_at(document, "result");
    const json_t *front = ew_json_at(result, "front"), *values = ew_json_at(result, "values");
    if (!ew_page_needs(page,
                       values  ? "result.values"
                       : front ? "result.front"
                               : "result.best.x",
                       JSON_ARRAY))
        return;
    if (values)
        show_values(page, values);
    else
        show_answer(page, result, front);
    double lost = ew_json_number(document, "run.command.lost_points");
    if (lost > 0)
        ew_page_warning(page, "The command failed on every try at %s of the points.",
                        ew_show_count(lost).text);
    double population = ew_json_number(document, "run.command.suggested_population");
    if (population > 0)
        ew_page_text(page,
                     "The copies of the command often had no point to work on. --population %.0f "
                     "would keep them busier, though the search may then need more evaluations.",
                     population);
    if (!values) {
        if (front)
            show_front(page, front, ew_json_at(result, "hypervolume"));
        else
            show_best(page, result);
        show_history(page, result, front);
    }
    ew_page_run(page);
    ew_page_mapping(page, ew_json_at(document, "run.mapping"));
    ew_page_methods(page);
    if (!values)
        show_methods(page, result);
    ew_page_command(page, NAN);
}
