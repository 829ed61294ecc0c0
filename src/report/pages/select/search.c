/* The search behind the selection: its front, and how it converged. */
#include <math.h>

#include "base/array.h"
#include "base/memory.h"
#include "report/pages/select/sections.h"

enum { MOST_LISTED = 200 };

static void plot_front(const ew_shown_selection *shown, const json_t *front) {
    ew_page *page = shown->page;
    const json_t *chosen = NULL;
    for (size_t i = 0; i < json_array_size(front); i++)
        if (ew_json_is_true(json_array_get(front, i), "selected"))
            chosen = json_array_get(front, i);
    bool costs = !isnan(ew_json_number(front, "0.cost"));
    const char *x = shown->clustering ? "within" : costs ? "cost" : "size";
    const char *y = shown->clustering ? "between" : "search_loss";
    const ew_series series[] = {{"the front", shown->clustering || costs ? EW_POINTS : EW_STEPS,
                                 EW_BLUE, true, .x = ew_page_values(page, front, x),
                                 .y = ew_page_values(page, front, y)},
                                {"selected", EW_CHOICE, .x = EW_VALUES(ew_json_number(chosen, x)),
                                 .y = EW_VALUES(ew_json_number(chosen, y))}};
    ew_plot plot = {
        .figure = {"The front",
                   "The best subsets found. The loss was minimised on the rows that it is measured "
                   "on, so it is no score.",
                   true},
        .x = {.label = costs                           ? "Cost"
                       : ew_json_at(front, "0.groups") ? "Groups of features"
                                                       : "Features",
              .ticks = costs ? EW_TICKS_PLAIN : EW_TICKS_WHOLE},
        .y = {.label = "Search loss"},
        .series = series,
        .count = EW_COUNT(series)};
    if (shown->clustering) {
        plot.figure.caption = "The best subsets found. Up and to the left is better.";
        plot.x = (ew_axis){.label = "Distance within clusters"};
        plot.y = (ew_axis){.label = "Distance between clusters"};
    }
    ew_page_plot(page, &plot);
}

static void plot_convergence(ew_page *page, const json_t *history, bool voted) {
    ew_series series = {.name = voted ? "the mean of the searches" : "the search",
                        .x = ew_page_values(page, history, "generation"),
                        .y = ew_page_values(page, history, "hypervolume")};
    ew_page_plot(
        page,
        &(ew_plot){
            .figure =
                {"Convergence",
                 "The front's hypervolume. If it still rises at the end, more evaluations may "
                 "find better subsets.",
                 true},
            .x = {.label = "Generation", .ticks = EW_TICKS_WHOLE},
            .y = {.label = "Hypervolume"},
            .series = &series,
            .count = 1});
}

static void list_front(ew_page *page, const json_t *front) {
    if (json_array_size(front) == 0)
        return;
    ew_page_fold(page, "The subsets on the front");
    bool costs = !isnan(ew_json_number(front, "0.cost")), grouped = ew_json_at(front, "0.groups");
    ew_page_table(page, ew_page_format(page, ">Size|%s%s", costs ? ">Cost|" : "",
                                       grouped ? "Groups" : "Features"));
    for (size_t i = 0; i < json_array_size(front); i++) {
        const json_t *point = json_array_get(front, i);
        const json_t *names = ew_json_at(point, grouped ? "groups" : "features");
        size_t count = json_array_size(names);
        if (ew_json_is_true(point, "selected"))
            ew_page_mark_row(page);
        ew_page_cell(page, "%zu", count);
        if (costs)
            ew_page_cell(page, "%.10g", ew_json_number(point, "cost"));
        ew_page_cell(page, "%s", "");
        for (size_t j = 0; j < ew_min(count, MOST_LISTED); j++)
            ew_page_more(page, "%s%s", j ? ", " : "", ew_json_text(json_array_get(names, j), ""));
        if (count > MOST_LISTED)
            ew_page_more(page, " and %zu more", count - MOST_LISTED);
    }
}

void ew_show_selection_search(const ew_shown_selection *shown) {
    const json_t *front = ew_json_at(shown->result, "front");
    ew_page_section(shown->page, "The search");
    plot_front(shown, front);
    plot_convergence(shown->page, ew_json_at(shown->result, "search.history"),
                     ew_json_number(shown->result, "options.resamples") > 0);
    list_front(shown->page, front);
}
