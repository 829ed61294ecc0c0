/* A paragraph for a paper's methods, and how to repeat the run. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/select/references.h"
#include "report/pages/select/sections.h"

enum { CLASS_BYTES = 400 };

static ew_digits count_at(const ew_shown_selection *shown, const char *path) {
    return ew_show_count(ew_json_number(shown->result, path));
}

static bool is_above(const ew_shown_selection *shown, const char *path, double least) {
    return ew_json_number(shown->result, path) > least;
}

static const char *fitness_in_words(const ew_shown_selection *shown) {
    const char *fitness = ew_json_text(shown->result, "fitness");
    if (shown->clustering)
        return ew_page_format(shown->page,
                              "the distances within and between the %s clusters of k-means",
                              count_at(shown, "options.clusters").text);
    const char *measure =
        strcmp(fitness, "margin") == 0  ? "a nearest-neighbour margin"
        : strcmp(fitness, "ridge") == 0 ? "the penalised squared error of a ridge regression"
        : strcmp(fitness, "linear") == 0
            ? "the loss of a linear model"
            : ew_page_format(shown->page, "the leave-one-out %s of %s",
                             shown->classes ? "error rate" : "squared error",
                             ew_shown_model_name(shown->page, shown->result, "knn"));
    return ew_page_format(shown->page, "their %s and %s",
                          ew_json_is_true(shown->result, "options.costs") ? "cost" : "size",
                          measure);
}

static void describe_transform(const ew_shown_selection *shown) {
    static const char *const steps[][2] = {
        {"log", "Values were replaced by their logarithms to the base 2"},
        {"cpm", "Counts were normalised for depth, as log2 counts per million"},
        {"snv", "Each row was standardised (standard normal variate; " EW_CITE_SNV ")"},
        {"derivative",
         "Each row was replaced by its second derivative over 11 columns (" EW_CITE_DERIVATIVE
         ")"}};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (ew_json_is(shown->result, "transform", steps[i][0]))
            ew_page_more(shown->page, " %s.", steps[i][1]);
    if (is_above(shown, "thinned_depth", 0))
        ew_page_more(
            shown->page,
            " As the depth went with the target, deeper rows were first thinned to %s counts.",
            count_at(shown, "thinned_depth").text);
}

static void describe_target(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *classes = ew_json_at(ew_json_at(shown->held_out, shown->model), "by_class");
    ew_texts names = ew_page_texts(page, ew_json_at(shown->result, "classes"));
    if (shown->clustering)
        return;
    ew_page_more(page, " The target was \u201C%s\u201D", ew_json_text(shown->result, "target"));
    if (shown->survival)
        ew_page_more(page, ", the time to the event \u201C%s\u201D or to censoring",
                     ew_json_text(shown->result, "event"));
    /* Where only a sample was held out, its counts are not the table's. */
    if (!is_above(shown, "rows", ew_json_number(shown->held_out, "rows")))
        for (size_t i = 0; i < ew_min(names.count, json_array_size(classes)); i++)
            names.at[i] = ew_page_format(page, "%s (n\u00A0=\u00A0%s)", names.at[i],
                                         ew_page_count(page, json_array_get(classes, i), "rows"));
    ew_page_more(page, "%s", names.count ? ", with the classes " : "");
    ew_page_names(page, names, CLASS_BYTES);
    ew_page_more(page, ".");
}

static void describe_table(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *seed = ew_json_at(shown->result, "options.seed");
    ew_page_text(page,
                 "Features were selected with evowatt %s (seed %llu) from a table of %s rows and "
                 "%s features.",
                 ew_json_text(shown->document, "evowatt"),
                 (unsigned long long)json_integer_value(seed), count_at(shown, "rows").text,
                 count_at(shown, "features").text);
    describe_target(shown);
    describe_transform(shown);
    const json_t *adjusted = ew_json_at(shown->result, "options.adjust");
    size_t count = json_array_size(adjusted);
    for (size_t i = 0; i < count; i++)
        ew_page_more(page, "%s%s%s",
                     i == 0          ? " The effects of "
                     : i + 1 < count ? ", "
                                     : " and ",
                     ew_json_text(json_array_get(adjusted, i), ""),
                     i + 1 < count ? ""
                                   : " were removed from each feature by least squares, without "
                                     "the target.");
    ew_page_more(page, " Features were %sz-scored, and gaps filled with the mean or the mode.",
                 ew_json_is(shown->result, "fitness", "error") ? "" : "winsorised and ");
    if (ew_json_size(shown->result, "telling_gaps"))
        ew_page_more(
            page, " Gaps that went with the target in the training rows got a value of their own.");
}

static void describe_search(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    bool grouped = is_above(shown, "options.feature_groups", 0);
    const char *fitness = ew_json_text(shown->result, "fitness");
    bool tuned = strcmp(fitness, "ridge") == 0;
    if (is_above(shown, "options.bands", 0))
        ew_page_more(page, " The columns were cut into %s contiguous bands, each chosen whole.",
                     count_at(shown, "options.bands").text);
    if (shown->survival)
        ew_page_more(page, " The search took the martingale residuals of the times for its target "
                           "(" EW_CITE_RESIDUALS ").");
    if (tuned)
        ew_page_more(page,
                     " Greedy ridge regression on inner folds set the size of the panel and the "
                     "penalty (%s), and made a shortlist of %s.",
                     ew_show_number(ew_json_number(shown->result, "search.penalty")).text,
                     count_at(shown, "search.shortlisted").text);
    else if (is_above(shown, "options.resamples", 0))
        ew_page_more(page, " A univariate ranking and backward elimination made a shortlist of %s.",
                     count_at(shown, "search.shortlisted").text);
    else if (is_above(shown, grouped ? "options.feature_groups" : "features",
                      ew_json_number(shown->result, "search.shortlisted")))
        ew_page_more(page, " The search drew on %s of them.",
                     count_at(shown, "search.shortlisted").text);
    ew_page_more(page, " NSGA-II (" EW_CITE_NSGA ") searched subsets of at most %s %sfeatures",
                 count_at(shown, "options.max_features").text, grouped ? "groups of " : "");
    if (is_above(shown, "options.max_cost", 0))
        ew_page_more(page, " that cost at most %.10g",
                     ew_json_number(shown->result, "options.max_cost"));
    bool priced = !shown->clustering && !tuned && strcmp(fitness, "error") != 0;
    ew_page_more(page, ", judged by %s%s.", fitness_in_words(shown),
                 priced ? ", with a penalty for each feature" : "");
    if (is_above(shown, "options.kept", 0))
        ew_page_more(page, " Every subset held %s fixed in advance.",
                     count_at(shown, "options.kept").text);
}

static void describe_effort(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    bool voted = is_above(shown, "options.resamples", 0);
    if (voted)
        ew_page_more(page,
                     " The selection is the consensus of %s searches, each on about two thirds of "
                     "the rows, by a vote that also weighs the place on the shortlist.",
                     count_at(shown, "options.resamples").text);
    ew_page_more(page,
                 " %s search had %s island%s of %s members and ran for %s generations, and %s "
                 "subsets were proposed for the selection.",
                 voted ? "Each" : "The", count_at(shown, "options.islands").text,
                 is_above(shown, "options.islands", 1) ? "s" : "",
                 count_at(shown, "options.population").text,
                 count_at(shown, "search.generations").text,
                 count_at(shown, "search.evaluations").text);
    if (is_above(shown, "rows", ew_json_number(shown->result, "search.rows")))
        ew_page_more(page, " They were scored on at most %s rows.",
                     count_at(shown, "search.rows").text);
}

static void describe_validation(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    ew_page_more(page, " Scores come from %s-fold cross-validation",
                 count_at(shown, "held_out.folds").text);
    if (is_above(shown, "held_out.repeats", 1))
        ew_page_more(page, ", repeated %s times", count_at(shown, "held_out.repeats").text);
    ew_page_more(page,
                 ": each fold took all these steps on its training rows alone (" EW_CITE_NESTING
                 "), and %s then "
                 "predicted its held-out rows.",
                 ew_shown_model_name(shown->page, shown->result, shown->model));
    if (strcmp(shown->model, "blend") == 0)
        ew_page_more(
            page,
            shown->regression
                ? " That has a linear kernel, and a radial one where inner folds showed a gain."
                : " That is linear discriminant analysis with a shrunken covariance and equal "
                  "priors, joined by a vote of nearest prototypes where inner folds showed a gain, "
                  "and calibrated on those folds.");
    if (shown->survival)
        ew_page_more(
            page,
            " Cox models (" EW_CITE_COX ") had a ridge penalty and Efron's rule for ties, "
            "and risks were scored by their concordance (" EW_CITE_CONCORDANCE "). "
            "Risk groups were split at the median, for Kaplan-Meier curves (" EW_CITE_CURVES ").");
    if (*ew_json_text(shown->result, "options.group"))
        ew_page_more(page, " Rows of one group in \u201C%s\u201D shared a fold.",
                     ew_json_text(shown->result, "options.group"));
    else if (ew_json_is_true(shown->result, "options.grouped_rows"))
        ew_page_more(page, " Rows of one group, such as a subject, shared a fold.");
    if (ew_json_size(shown->held_out, "subjects"))
        ew_page_more(page, " There were %zu such groups.",
                     ew_json_size(shown->held_out, "subjects"));
    if (ew_json_is_true(shown->result, "search.time_ordered"))
        ew_page_more(page, " Rows were taken to be in time order, and held out in stretches.");
    if (is_above(shown, "search.repeated_rows", 0) &&
        !ew_json_is_true(shown->result, "search.repeats_separable"))
        ew_page_more(page, " Identical rows shared a fold.");
    if (is_above(shown, "search.near_copies", 0))
        ew_page_more(page, " Near-copies of a row shared a fold.");
    if (json_is_object(ew_json_at(shown->held_out, "linear")))
        ew_page_more(page, " Lasso (" EW_CITE_LASSO
                           ") and an ANOVA filter chose as many on the same folds.");
    if (json_is_object(ew_json_at(shown->held_out, "pls")))
        ew_page_more(page, " Partial least squares (" EW_CITE_PLS
                           ") used all features, with as many components as inner folds chose.");
    if (is_above(shown, "held_out.permutation.count", 0))
        ew_page_more(page,
                     " Rerunning the whole procedure on %s shuffles of the target gave p = %s.",
                     count_at(shown, "held_out.permutation.count").text,
                     ew_show_number(ew_json_number(shown->held_out, "permutation.p_value")).text);
    ew_page_more(page, " Intervals are 95%%, and widened because folds share training rows.");
}

void ew_show_selection_methods(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    ew_page_methods(page);
    describe_table(shown);
    describe_search(shown);
    describe_effort(shown);
    if (shown->held_out)
        describe_validation(shown);
    if (!shown->clustering && json_is_array(ew_json_at(shown->result, "confirmed")))
        ew_page_more(
            page, " Features were confirmed by forward steps against the greatest gain of "
                  "any feature under 199 permutations of the target (p \u2264 0.015), and "
                  "pairs by the product of their ranks under Bonferroni's bound (p \u2264 0.01).");
    if (ew_json_size(shown->result, "effects"))
        ew_page_more(page, " Effects are %s, on all rows and not corrected for the selection.",
                     shown->classes    ? "standardised differences of means (" EW_CITE_EFFECTS ")"
                     : shown->survival ? "hazard ratios for one standard deviation"
                                       : "Pearson correlations");
    ew_page_references(page);
    const char *stop = ew_json_text(shown->result, "search.stopped_by");
    ew_page_command(page, strcmp(stop, "time") == 0
                              ? ew_json_number(shown->result, "search.evaluations")
                              : NAN);
    ew_show_selection_notes(shown, true);
}

void ew_show_selection_notes(const ew_shown_selection *shown, bool on_reading) {
    double first_other = ew_json_number(shown->document, "run.reading_notes");
    EW_JSON_EACH (note, ew_json_at(shown->document, "run.notes"))
        if (((double)note_at >= first_other) != on_reading)
            (on_reading ? ew_page_note : ew_page_text)(shown->page, "%s", ew_json_text(note, ""));
}
