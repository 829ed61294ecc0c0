/* Scores with their intervals. */
#include <math.h>
#include <stdio.h>

#include "report/pages/select/sections.h"

const ew_page_metric ew_balanced_accuracy = {"balanced_accuracy", "Balanced accuracy",
                                             "a balanced accuracy", EW_TICKS_PERCENT},
                     ew_plain_accuracy = {"accuracy", "Accuracy", "an accuracy", EW_TICKS_PERCENT},
                     ew_area_under_roc = {"auc", "Area under ROC", "an AUC", EW_TICKS_PLAIN},
                     ew_r_squared = {"r2", "R\u00B2", "an R\u00B2", EW_TICKS_PLAIN},
                     ew_concordance = {"concordance", "Concordance", "a concordance",
                                       EW_TICKS_PLAIN};

const ew_page_metric *ew_headline_metric(const json_t *result) {
    return ew_json_is(result, "task", "regression") ? &ew_r_squared
           : ew_json_is(result, "task", "survival") ? &ew_concordance
                                                    : &ew_balanced_accuracy;
}

double ew_metric_bound(const json_t *scores, const char *key, int side) {
    char path[64];
    snprintf(path, sizeof path, "%s_interval.%d", key, side);
    return ew_json_number(scores, path);
}

ew_digits ew_metric_show(ew_ticks ticks, double value) {
    if (ticks == EW_TICKS_PERCENT)
        return ew_show_percent(value);
    ew_digits shown = ew_show_number(value);
    if (fabs(value) < 10)
        snprintf(shown.text, sizeof shown.text, "%.3f", value);
    return shown;
}

const char *ew_metric_interval(ew_page *page, const json_t *scores, const char *key,
                               ew_ticks ticks) {
    double low = ew_metric_bound(scores, key, 0), high = ew_metric_bound(scores, key, 1);
    if (isnan(low) || isnan(high))
        return "";
    return ew_page_format(page, "%s\u00A0to\u00A0%s", ew_metric_show(ticks, low).text,
                          ew_metric_show(ticks, high).text);
}

static const char *with_interval(ew_page *page, ew_digits value, const char *interval) {
    return ew_page_format(page, *interval ? "%s (%s)" : "%s%s", value.text, interval);
}

const char *ew_metric_text(ew_page *page, const json_t *scores, const char *key, ew_ticks ticks) {
    return with_interval(page, ew_metric_show(ticks, ew_json_number(scores, key)),
                         ew_metric_interval(page, scores, key, ticks));
}

static const char *figure_interval(ew_page *page, const json_t *scores, const char *key) {
    double low = ew_metric_bound(scores, key, 0), high = ew_metric_bound(scores, key, 1);
    return isnan(low) || isnan(high)
               ? ""
               : ew_page_format(page, "%s\u00A0to\u00A0%s", ew_show_number(low).text,
                                ew_show_number(high).text);
}

const char *ew_figure_text(ew_page *page, const json_t *scores, const char *key) {
    return with_interval(page, ew_show_number(ew_json_number(scores, key)),
                         figure_interval(page, scores, key));
}

void ew_metric_cell(ew_page *page, const json_t *scores, const char *key, ew_ticks ticks) {
    ew_page_cell(page, "%s", ew_metric_show(ticks, ew_json_number(scores, key)).text);
    ew_page_aside(page, "%s", ew_metric_interval(page, scores, key, ticks));
}

void ew_metric_facts(ew_page *page, const json_t *scores) {
    static const ew_page_metric *const metrics[] = {&ew_balanced_accuracy, &ew_plain_accuracy,
                                                    &ew_area_under_roc,    &ew_r_squared,
                                                    &ew_concordance,       NULL};
    for (size_t i = 0; metrics[i]; i++) {
        const ew_page_metric *metric = metrics[i];
        double value = ew_json_number(scores, metric->key);
        if (!isnan(value))
            ew_page_fact(page, metric->title, ew_metric_show(metric->ticks, value).text,
                         ew_metric_interval(page, scores, metric->key, metric->ticks));
    }
    static const char *const errors[][2] = {{"rmse", "RMSE"}, {"bias", "Bias"}};
    for (size_t i = 0; i < 2; i++)
        if (!isnan(ew_json_number(scores, errors[i][0])))
            ew_page_fact(page, errors[i][1],
                         ew_show_number(ew_json_number(scores, errors[i][0])).text,
                         figure_interval(page, scores, errors[i][0]));
}

const char *ew_shown_model_name(ew_page *page, const json_t *result, const char *model) {
    bool regression = ew_json_is(result, "task", "regression");
    if (strcmp(model, "blend") == 0)
        return regression ? "a Gaussian process" : "the LDA blend";
    if (strcmp(model, "linear") == 0)
        return regression                               ? "ridge regression"
               : ew_json_is(result, "task", "survival") ? "Cox regression"
                                                        : "logistic regression";
    if (!ew_json_at(result, "options.neighbours"))
        return "k-NN";
    return ew_page_format(page, "%s-NN", ew_page_count(page, result, "options.neighbours"));
}
