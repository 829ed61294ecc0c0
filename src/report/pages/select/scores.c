/* The held-out scores, beside those of simpler methods and of shuffled targets. */
#include <math.h>

#include "base/array.h"
#include "report/pages/select/sections.h"

enum { LOG_FROM_SIZE = 24, BINS = 24 };

static const struct rival {
    const char *key, *name;
    ew_colour colour;
    bool has_model;
} rivals[] = {
    {"selection", "This selection", EW_BLUE, true},
    {"lasso", "Lasso, same size", EW_ORANGE, true},
    {"lasso_limit", "Lasso, to the size limit", EW_ORANGE, true},
    {"anova", "ANOVA filter, same size", EW_GREEN, true},
    {"all_features", "All features", EW_PURPLE, true},
    {"time_alone", "Nearest rows in time", EW_GREY, false},
    {"confounders_alone", "Confounders alone", EW_GREY, false},
};

static const json_t *entry_of(const ew_shown_selection *shown, const struct rival *rival,
                              const char *model) {
    const json_t *entry = ew_json_at(
        rival->has_model ? ew_json_at(shown->held_out, model) : shown->held_out, rival->key);
    return json_is_object(entry) ? entry : NULL;
}

static double selected_size(const ew_shown_selection *shown) {
    const json_t *groups = ew_json_at(shown->result, "selected_groups");
    return (double)json_array_size(json_is_array(groups) ? groups
                                                         : ew_json_at(shown->result, "selected"));
}

void ew_show_selection_sizes(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const char *key = shown->headline->key;
    const json_t *sizes = ew_json_at(shown->held_out, "by_size");
    bool costs = !isnan(ew_json_number(sizes, "0.cost"));
    ew_values x = ew_page_values(page, sizes, costs ? "cost" : "size");
    /* The rivals match the count, so at our cost they would stand in the wrong place. */
    const json_t *rival_sizes = costs ? NULL : sizes;
    ew_values rival_x = ew_page_values(page, rival_sizes, "size");
    const ew_series series[] = {
        {"evowatt", EW_LINE, EW_BLUE, true, x, ew_page_values(page, sizes, key),
         ew_page_values(page, sizes, ew_page_format(page, "%s_interval.0", key)),
         ew_page_values(page, sizes, ew_page_format(page, "%s_interval.1", key))},
        {"lasso", EW_LINE, EW_ORANGE, .x = rival_x,
         .y = ew_page_values(page, rival_sizes, ew_page_format(page, "lasso.%s", key))},
        {"ANOVA filter", EW_LINE, EW_GREEN, .x = rival_x,
         .y = ew_page_values(page, rival_sizes, ew_page_format(page, "anova.%s", key))},
        {"all features", EW_LEVEL, EW_PURPLE,
         .y = EW_VALUES(ew_json_number(
             shown->held_out, ew_page_format(page, "%s.all_features.%s", shown->model, key)))},
        {"chance", EW_LEVEL, EW_GREY, .y = EW_VALUES(ew_json_number(shown->held_out, "chance"))},
        {"selected", EW_CHOICE,
         .x = EW_VALUES(costs ? ew_json_number(shown->result, "cost") : selected_size(shown)),
         .y = EW_VALUES(ew_json_number(shown->held_out, key))}};
    bool grouped = json_is_array(ew_json_at(shown->result, "selected_groups"));
    const char *caption =
        ew_page_format(page,
                       "Each fold's best subset %s, with its 95%% interval. The ring is the score "
                       "of the sizes that the folds chose themselves.",
                       costs ? "of each size, at the folds' mean cost" : "of at most that size");
    ew_page_plot(page,
                 &(ew_plot){.figure = {.title = costs ? "Held-out score against cost"
                                                      : "Held-out score against subset size",
                                       .caption = caption},
                            .x = {costs     ? "Cost"
                                  : grouped ? "Groups of features"
                                            : "Features",
                                  costs ? EW_TICKS_PLAIN : EW_TICKS_WHOLE,
                                  .log = !costs && x.count && x.at[x.count - 1] >= LOG_FROM_SIZE},
                            .y = {.label = shown->headline->title, .ticks = shown->headline->ticks},
                            .series = series,
                            .count = x.count ? EW_COUNT(series) : 0});
}

static void plot_rivals(const ew_shown_selection *shown) {
    const ew_measure *measure = shown->headline;
    ew_bar bars[EW_COUNT(rivals)];
    size_t count = 0;
    for (const struct rival *rival = rivals; rival < rivals + EW_COUNT(rivals); rival++) {
        const json_t *entry = entry_of(shown, rival, shown->model);
        double value = ew_json_number(entry, measure->key);
        if (entry)
            bars[count++] = (ew_bar){
                rival->name,
                value,
                ew_measure_bound(entry, measure->key, 0),
                ew_measure_bound(entry, measure->key, 1),
                ew_page_format(shown->page, "%s", ew_measure_show(measure->ticks, value).text),
                rival->colour};
    }
    ew_page_bars(
        shown->page,
        &(ew_bars){.figure = {.title = "The selection beside simpler methods",
                              .caption = ew_page_format(
                                  shown->page, "All on the same folds, with %s and 95%% intervals.",
                                  ew_shown_model_name(shown, shown->model))},
                   .axis = {.label = measure->title, .ticks = measure->ticks},
                   .bars = bars,
                   .count = count,
                   .mark_name = "chance",
                   .mark = ew_json_number(shown->held_out, "chance")});
}

static void tabulate_rivals(const ew_shown_selection *shown, const char *model) {
    ew_page *page = shown->page;
    const ew_measure *measure = shown->headline;
    ew_page_table(page, ew_page_format(page, "With %s|>%s%s|>The selection's lead",
                                       ew_shown_model_name(shown, model), measure->title,
                                       shown->regression ? "" : "|>AUC"));
    for (const struct rival *rival = rivals; rival < rivals + EW_COUNT(rivals); rival++) {
        const json_t *entry = entry_of(shown, rival, model);
        if (!entry || (!rival->has_model && model != shown->model))
            continue;
        if (rival == rivals)
            ew_page_mark_row(page);
        ew_page_cell(page, "%s", rival->name);
        ew_measure_cell(page, entry, measure->key, measure->ticks);
        if (!shown->regression)
            ew_measure_cell(page, entry, "auc", EW_TICKS_PLAIN);
        ew_measure_cell(page, rival == rivals ? NULL : entry, "lead", measure->ticks);
    }
}

/* The outline of a histogram. */
static ew_series count_scores(ew_page *page, ew_values scores) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < scores.count; i++) {
        low = fmin(low, scores.at[i]);
        high = fmax(high, scores.at[i]);
    }
    size_t bins = (size_t)fmin(BINS, ceil(sqrt((double)scores.count)) + 1);
    double width = fmax(high - low, 0.01) / (double)bins;
    double *x = ew_page_allocate(page, 4 * bins, sizeof *x);
    if (!x || !isfinite(high - low))
        return (ew_series){0};
    double *y = x + 2 * bins;
    for (size_t i = 0; i < scores.count; i++)
        if (!isnan(scores.at[i]))
            y[2 * (size_t)fmin((double)bins - 1, (scores.at[i] - low) / width)]++;
    for (size_t bin = 0; bin < bins; bin++) {
        x[2 * bin] = low + width * (double)bin;
        x[2 * bin + 1] = x[2 * bin] + width;
        y[2 * bin + 1] = y[2 * bin];
    }
    return (ew_series){"shuffled targets", EW_AREA, EW_GREY, .x = {x, 2 * bins},
                       .y = {y, 2 * bins}};
}

static void plot_permutations(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *test = ew_json_at(shown->held_out, "permutation");
    const ew_series series[] = {
        count_scores(page, ew_page_values(page, ew_json_at(test, "scores"), "")),
        {"the real target", EW_UPRIGHT, EW_RED, .x = EW_VALUES(ew_json_number(test, "observed"))}};
    ew_page_plot(page,
                 &(ew_plot){.figure = {.title = "The permutation test",
                                       .caption = ew_page_format(
                                           page,
                                           "The whole procedure was run on %s shuffles of "
                                           "the target: p = %s.",
                                           ew_show_count(ew_json_number(test, "count")).text,
                                           ew_show_number(ew_json_number(test, "p_value")).text)},
                            .x = {.label = shown->headline->title, .ticks = shown->headline->ticks},
                            .y = {.label = "Shuffles", .ticks = EW_TICKS_WHOLE},
                            .series = series,
                            .count = EW_COUNT(series)});
}

void ew_show_selection_rivals(const ew_shown_selection *shown) {
    if (!entry_of(shown, rivals, shown->model))
        return;
    ew_page_section(shown->page, "Against simpler methods");
    plot_rivals(shown);
    tabulate_rivals(shown, shown->model);
    static const char *const others[] = {"knn", "linear"};
    for (size_t i = 0; i < EW_COUNT(others); i++)
        if (strcmp(others[i], shown->model) != 0 && entry_of(shown, rivals, others[i]))
            tabulate_rivals(shown, others[i]);
    ew_page_note(shown->page, "A lead is the paired difference on the same rows. It counts only if "
                              "its whole interval lies above zero.");
    if (ew_json_is_true(shown->result, "options.costs"))
        ew_page_more(shown->page, " The other methods pay no heed to costs.");
    plot_permutations(shown);
}
