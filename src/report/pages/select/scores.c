/* The held-out scores, beside those of simpler methods and of shuffled targets. */
#include <math.h>

#include "base/array.h"
#include "report/pages/select/sections.h"

enum { LOG_FROM_SIZE = 24, BINS = 24 };

static const struct baseline {
    const char *key, *name;
    ew_colour colour;
    bool has_model;
} baselines[] = {
    {"selection", "This selection", EW_BLUE, true},
    {"lasso", "Lasso, same size", EW_ORANGE, true},
    {"lasso_limit", "Lasso, to the size limit", EW_ORANGE, true},
    {"anova", "ANOVA filter, same size", EW_GREEN, true},
    {"all_features", "All features", EW_PURPLE, true},
    {"pls", "PLS, all features", EW_SKY, false},
    {"kept_alone", "Kept features alone", EW_GREY, false},
    {"time_alone", "Nearest rows in time", EW_GREY, false},
    {"confounders_alone", "Confounders alone", EW_GREY, false},
};

static const json_t *entry_of(const ew_shown_selection *shown, const struct baseline *baseline,
                              const char *model) {
    const json_t *entry = ew_json_at(
        baseline->has_model ? ew_json_at(shown->held_out, model) : shown->held_out, baseline->key);
    return json_is_object(entry) ? entry : NULL;
}

static double selected_size(const ew_shown_selection *shown) {
    const json_t *groups = ew_json_at(shown->result, "selected_groups");
    return (double)json_array_size(json_is_array(groups) ? groups
                                                         : ew_json_at(shown->result, "selected"));
}

static void plot_sizes(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const char *key = shown->headline->key;
    const json_t *sizes = ew_json_at(shown->held_out, "by_size");
    bool costs = !isnan(ew_json_number(sizes, "0.cost"));
    ew_values x = ew_page_values(page, sizes, costs ? "cost" : "size");
    /* The baselines match the count, so at our cost they would stand in the wrong place. */
    const json_t *baseline_sizes = costs ? NULL : sizes;
    ew_values baseline_x = ew_page_values(page, baseline_sizes, "size");
    const ew_series series[] = {
        {"evowatt", EW_LINE, EW_BLUE, true, x, ew_page_values(page, sizes, key),
         ew_page_values(page, sizes, ew_page_format(page, "%s_interval.0", key)),
         ew_page_values(page, sizes, ew_page_format(page, "%s_interval.1", key))},
        {"lasso", EW_LINE, EW_ORANGE, .x = baseline_x,
         .y = ew_page_values(page, baseline_sizes, ew_page_format(page, "lasso.%s", key))},
        {"ANOVA filter", EW_LINE, EW_GREEN, .x = baseline_x,
         .y = ew_page_values(page, baseline_sizes, ew_page_format(page, "anova.%s", key))},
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

static void plot_baselines(const ew_shown_selection *shown) {
    const ew_page_metric *metric = shown->headline;
    ew_bar bars[EW_COUNT(baselines)];
    size_t count = 0;
    for (const struct baseline *baseline = baselines; baseline < baselines + EW_COUNT(baselines);
         baseline++) {
        const json_t *entry = entry_of(shown, baseline, shown->model);
        double value = ew_json_number(entry, metric->key);
        if (entry)
            bars[count++] = (ew_bar){
                baseline->name,
                value,
                ew_metric_bound(entry, metric->key, 0),
                ew_metric_bound(entry, metric->key, 1),
                ew_page_format(shown->page, "%s", ew_metric_show(metric->ticks, value).text),
                baseline->colour};
    }
    ew_page_bars(
        shown->page,
        &(ew_bars){.figure = {.title = "The selection beside simpler methods",
                              .caption = ew_page_format(
                                  shown->page, "All on the same folds, with %s and 95%% intervals.",
                                  ew_shown_model_name(shown->page, shown->result, shown->model))},
                   .axis = {.label = metric->title, .ticks = metric->ticks},
                   .bars = bars,
                   .count = count,
                   .mark_name = "chance",
                   .mark = ew_json_number(shown->held_out, "chance")});
}

static void tabulate_baselines(const ew_shown_selection *shown, const char *model) {
    ew_page *page = shown->page;
    const ew_page_metric *metric = shown->headline;
    ew_page_table(page, ew_page_format(page, "With %s%s|>%s%s|+>The selection's lead",
                                       ew_shown_model_name(page, shown->result, model),
                                       shown->classes ? "|~>Accuracy" : "", metric->title,
                                       shown->classes ? "|>AUC" : ""));
    for (const struct baseline *baseline = baselines; baseline < baselines + EW_COUNT(baselines);
         baseline++) {
        const json_t *entry = entry_of(shown, baseline, model);
        if (!entry || (!baseline->has_model && model != shown->model) ||
            (ew_page_is_brief(page) && strcmp(baseline->key, "lasso_limit") == 0))
            continue;
        if (baseline == baselines && model == shown->model)
            ew_page_mark_row(page);
        ew_page_cell(page, "%s", baseline->name);
        if (shown->classes)
            ew_metric_cell(page, entry, "accuracy", EW_TICKS_PERCENT);
        ew_metric_cell(page, entry, metric->key, metric->ticks);
        if (shown->classes)
            ew_metric_cell(page, entry, "auc", EW_TICKS_PLAIN);
        ew_metric_cell(page, baseline == baselines ? NULL : entry, "lead", metric->ticks);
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
                                           ew_page_count(page, test, "count"),
                                           ew_show_number(ew_json_number(test, "p_value")).text)},
                            .x = {.label = shown->headline->title, .ticks = shown->headline->ticks},
                            .y = {.label = "Shuffles", .ticks = EW_TICKS_WHOLE},
                            .series = series,
                            .count = EW_COUNT(series)});
}

static void write_procedure(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    ew_page_text(page,
                 "Scores are on %s held-out rows, with 95%% intervals; report the marked one.",
                 ew_page_count(page, shown->held_out, "rows"));
    ew_page_sentence(page, "Each of %s folds", ew_page_count(page, shown->held_out, "folds"));
    if (ew_json_number(shown->held_out, "repeats") > 1)
        ew_page_more(page, ", in each of %s repeats,",
                     ew_page_count(page, shown->held_out, "repeats"));
    ew_page_more(page, " made its own selection, so they are scores of the whole procedure.");
    ew_page_sentence(
        page, "Without the features, chance is %s of %s.", shown->headline->words,
        ew_metric_show(shown->headline->ticks, ew_json_number(shown->held_out, "chance")).text);
}

static void write_gain(const ew_shown_selection *shown) {
    const json_t *kept = ew_json_at(shown->held_out, "kept_alone");
    if (json_is_object(kept))
        ew_page_text(shown->page, "The panel's gain over the kept features alone is %s.",
                     ew_metric_text(shown->page, kept, "lead", shown->headline->ticks));
}

void ew_show_selection_baselines(const ew_shown_selection *shown) {
    if (!entry_of(shown, baselines, shown->model))
        return;
    if (ew_page_is_brief(shown->page)) {
        ew_page_section(shown->page,
                        "Against simpler methods, on %s held-out rows, with 95%% intervals",
                        ew_page_count(shown->page, shown->held_out, "rows"));
        tabulate_baselines(shown, shown->model);
        write_gain(shown);
        return;
    }
    ew_page_section(shown->page, "Against simpler methods");
    write_procedure(shown);
    plot_baselines(shown);
    tabulate_baselines(shown, shown->model);
    static const char *const others[] = {"knn", "linear"};
    for (size_t i = 0; i < EW_COUNT(others); i++)
        if (strcmp(others[i], shown->model) != 0 && entry_of(shown, baselines, others[i]))
            tabulate_baselines(shown, others[i]);
    ew_page_detail(shown->page,
                   "A lead is the paired difference on the same rows. It counts only if "
                   "its whole interval lies above zero.");
    if (ew_json_is_true(shown->result, "options.costs"))
        ew_page_more(shown->page, " The other methods pay no heed to costs.");
    write_gain(shown);
    plot_sizes(shown);
    plot_permutations(shown);
}
