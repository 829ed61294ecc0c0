/* Scores with their intervals. */
#include <math.h>
#include <stdio.h>

#include "report/pages/select/sections.h"

const ew_measure ew_balanced_accuracy = {"balanced_accuracy", "Balanced accuracy",
                                         "a balanced accuracy", EW_TICKS_PERCENT},
                 ew_plain_accuracy = {"accuracy", "Accuracy", "an accuracy", EW_TICKS_PERCENT},
                 ew_area_under_roc = {"auc", "Area under ROC", "an AUC", EW_TICKS_PLAIN},
                 ew_r_squared = {"r2", "R\u00B2", "an R\u00B2", EW_TICKS_PLAIN};

double ew_measure_bound(const json_t *scores, const char *key, int side) {
    char path[64];
    snprintf(path, sizeof path, "%s_interval.%d", key, side);
    return ew_json_number(scores, path);
}

ew_digits ew_measure_show(ew_ticks ticks, double value) {
    if (ticks == EW_TICKS_PERCENT)
        return ew_show_percent(value);
    ew_digits shown = ew_show_number(value);
    if (fabs(value) < 10)
        snprintf(shown.text, sizeof shown.text, "%.3f", value);
    return shown;
}

const char *ew_measure_interval(ew_page *page, const json_t *scores, const char *key,
                                ew_ticks ticks) {
    double low = ew_measure_bound(scores, key, 0), high = ew_measure_bound(scores, key, 1);
    if (isnan(low) || isnan(high))
        return "";
    return ew_page_format(page, "%s\u00A0to\u00A0%s", ew_measure_show(ticks, low).text,
                          ew_measure_show(ticks, high).text);
}

void ew_measure_cell(ew_page *page, const json_t *scores, const char *key, ew_ticks ticks) {
    ew_page_cell(page, "%s", ew_measure_show(ticks, ew_json_number(scores, key)).text);
    ew_page_aside(page, "%s", ew_measure_interval(page, scores, key, ticks));
}

void ew_measure_facts(ew_page *page, const json_t *scores) {
    static const ew_measure *const measures[] = {&ew_balanced_accuracy, &ew_plain_accuracy,
                                                 &ew_area_under_roc, &ew_r_squared, NULL};
    for (size_t i = 0; measures[i]; i++) {
        const ew_measure *measure = measures[i];
        double value = ew_json_number(scores, measure->key);
        if (!isnan(value))
            ew_page_fact(page, measure->title, ew_measure_show(measure->ticks, value).text,
                         ew_measure_interval(page, scores, measure->key, measure->ticks));
    }
}

const char *ew_shown_model_name(const ew_shown_selection *shown, const char *model) {
    if (strcmp(model, "blend") == 0)
        return shown->regression ? "a Gaussian process" : "the LDA blend";
    if (strcmp(model, "linear") == 0)
        return shown->regression ? "ridge regression" : "logistic regression";
    return ew_page_format(shown->page, "%s-NN",
                          ew_show_count(ew_json_number(shown->result, "options.neighbours")).text);
}
