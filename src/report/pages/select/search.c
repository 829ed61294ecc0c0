/* The search behind the selection: its front, and how it converged. */
#include <math.h>

#include "base/array.h"
#include "base/memory.h"
#include "report/pages/select/sections.h"

enum { SUMMARY_POINTS = 12, SUMMARY_BYTES = 52, PAGE_BYTES = 2000 /* of names in a row */ };

static void plot_front(const ew_shown_selection *shown, const json_t *front) {
    ew_page *page = shown->page;
    const json_t *chosen = NULL;
    EW_JSON_EACH (point, front)
        chosen = ew_json_is_true(point, "selected") ? point : chosen;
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

static bool is_among(const json_t *names, const char *name) {
    EW_JSON_EACH (other, names)
        if (ew_json_is(other, "", name))
            return true;
    return false;
}

/* The summary has room for few, so those that the row `before` lacks come first. */
static void write_names(ew_page *page, const json_t *names, const json_t *before) {
    ew_texts texts = ew_page_texts(page, names);
    bool summary = ew_page_is_summary(page);
    for (size_t i = 0, moved = 0; summary && i < texts.count && moved < SUMMARY_BYTES; i++) {
        const char *name = texts.at[i];
        if (is_among(before, name))
            continue;
        memmove((void *)(texts.at + moved + 1), (void *)(texts.at + moved),
                (i - moved) * sizeof name);
        texts.at[moved++] = name;
    }
    ew_page_cell(page, "%s", "");
    ew_page_names(page, texts, summary ? SUMMARY_BYTES : PAGE_BYTES);
}

/* The selected point repeats the scores of the whole procedure. */
static void write_size_scores(const ew_shown_selection *shown, double size, bool selected) {
    static const char *const methods[] = {"", "lasso", "anova"};
    const json_t *own = selected ? ew_json_at(shown->held_out, shown->model) : NULL;
    EW_JSON_EACH (scores, ew_json_at(shown->held_out, "by_size"))
        if (!selected && ew_json_number(scores, "size") == size)
            own = scores;
    for (size_t i = 0; i < EW_COUNT(methods); i++) {
        const json_t *scores = selected && i == 0 ? shown->held_out : ew_json_at(own, methods[i]);
        ew_page_cell(
            shown->page, "%s",
            ew_metric_show(shown->headline->ticks, ew_json_number(scores, shown->headline->key))
                .text);
    }
}

/* A long front is thinned to round sizes, or evenly if it is not ordered by size. */
static bool suits_summary(size_t index, size_t count, size_t size, bool by_size) {
    if (count <= SUMMARY_POINTS || index == 0 || index + 1 == count)
        return true;
    if (!by_size)
        return index % (count / SUMMARY_POINTS + 1) == 0;
    return size <= 5 || size == 7 || size == 15 || (size <= 50 && size % 10 == 0);
}

static void introduce_front(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    ew_page_text(page, "The selected subset is marked on the front");
    if (shown->clustering)
        ew_page_more(page, ", whose hypervolume is %.4f",
                     ew_json_number(shown->result, "hypervolume"));
    else if (shown->held_out && ew_page_is_summary(page))
        ew_page_more(page, ". %s is given for each size, on held-out rows", shown->headline->title);
    ew_page_more(page, ".");
}

static void list_front(const ew_shown_selection *shown, const json_t *front) {
    ew_page *page = shown->page;
    bool costs = !isnan(ew_json_number(front, "0.cost")), grouped = ew_json_at(front, "0.groups");
    ew_page_fold(page, "The subsets on the front");
    introduce_front(shown);
    ew_page_table(page, ew_page_format(page, ">Size|%s%s%s", costs ? ">Cost|" : "",
                                       shown->clustering ? ">Within|>Between|"
                                       : shown->held_out ? "~>Search|~>Lasso|~>ANOVA|"
                                                         : "",
                                       grouped ? "Groups" : "Features"));
    const json_t *before = NULL;
    EW_JSON_EACH (point, front) {
        const json_t *names = ew_json_at(point, grouped ? "groups" : "features");
        size_t size = json_array_size(names);
        bool selected = ew_json_is_true(point, "selected");
        if (selected)
            ew_page_mark_row(page);
        else if (ew_page_is_summary(page) && !suits_summary(point_at, json_array_size(front), size,
                                                            !shown->clustering && !costs))
            continue;
        ew_page_cell(page, "%zu", size);
        if (costs)
            ew_page_cell(page, "%.10g", ew_json_number(point, "cost"));
        if (shown->clustering) {
            ew_page_cell(page, "%.1f", ew_json_number(point, "within"));
            ew_page_cell(page, "%.2f", ew_json_number(point, "between"));
        } else if (shown->held_out) {
            write_size_scores(shown, (double)size, selected);
        }
        write_names(page, names, before);
        before = names;
    }
}

static void remark_on_rows(ew_page *page, const json_t *result) {
    const json_t *search = ew_json_at(result, "search");
    if (ew_json_number(search, "merged_groups") > 0)
        ew_page_text(page, "%s groups were joined to others, with which they have identical rows.",
                     ew_page_count(page, search, "merged_groups"));
    if (ew_json_is_true(search, "time_ordered"))
        ew_page_text(page, "Rows were taken to follow each other in time, so none had a neighbour "
                           "from its own stretch (--order).");
    if (ew_json_number(search, "repeated_rows") > 0)
        ew_page_text(page, "%s rows repeat an earlier one; %s.",
                     ew_page_count(page, search, "repeated_rows"),
                     ew_json_is_true(search, "repeats_separable")
                         ? "so few patterns must repeat by chance, so they count as separate rows"
                         : "copies share a fold and are not each other's neighbours");
    if (ew_json_number(search, "rows") < ew_json_number(result, "rows"))
        ew_page_text(page, "The search scored subsets on a sample of %s rows (--sample).",
                     ew_page_count(page, search, "rows"));
}

static void remark_on_time(ew_page *page, const json_t *search) {
    ew_page_text(page, "Time ran out at generation %s; --evaluations %.0f repeats this result.",
                 ew_page_count(page, search, "generations"), ew_json_number(search, "evaluations"));
}

static void remark_on_effort(ew_page *page, const json_t *result) {
    const json_t *search = ew_json_at(result, "search");
    const char *generation = ew_page_count(page, search, "generations");
    bool grouped = ew_json_number(result, "options.feature_groups") > 0;
    if (ew_json_number(search, "shortlisted") <
        ew_json_number(result, grouped ? "options.feature_groups" : "features"))
        ew_page_text(page, "The search drew on %s %s; the others rank lower%s or are constant.",
                     ew_page_count(page, search, "shortlisted"), grouped ? "groups" : "features",
                     ew_json_number(result, "options.max_cost") > 0 ? ", cost too much" : "");
    if (ew_json_is(search, "stopped_by", "time"))
        remark_on_time(page, search);
    else if (!ew_json_is(search, "stopped_by", "evaluations"))
        ew_page_text(page, "The search %s at generation %s.",
                     ew_page_ending(ew_json_text(search, "stopped_by")), generation);
}

void ew_show_selection_search(const ew_shown_selection *shown) {
    const json_t *front = ew_json_at(shown->result, "front");
    if (ew_page_is_brief(shown->page) && !shown->clustering) {
        if (ew_json_is(shown->result, "search.stopped_by", "time"))
            remark_on_time(shown->page, ew_json_at(shown->result, "search"));
        return;
    }
    ew_page_section(shown->page, "The search");
    plot_front(shown, front);
    plot_convergence(shown->page, ew_json_at(shown->result, "search.history"),
                     ew_json_number(shown->result, "options.resamples") > 0);
    remark_on_rows(shown->page, shown->result);
    remark_on_effort(shown->page, shown->result);
    list_front(shown, front);
}
