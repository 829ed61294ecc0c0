/* The sections of the page of `select`. Each leaves out what the result lacks. */
#ifndef EW_REPORT_PAGES_SELECT_SECTIONS_H
#define EW_REPORT_PAGES_SELECT_SECTIONS_H

#include "report/pages/run/run.h"

/* A held-out score. In JSON it stands under `key`, with its interval under KEY_interval. */
typedef struct ew_page_metric {
    const char *key, *title, *words;
    ew_ticks ticks;
} ew_page_metric;

extern const ew_page_metric ew_balanced_accuracy, ew_plain_accuracy, ew_area_under_roc,
    ew_r_squared, ew_concordance;

typedef struct ew_shown_selection {
    ew_page *page;
    const json_t *document, *result;
    const json_t *held_out; /* NULL without validation */
    const ew_page_metric *headline;
    const char *model; /* the headline's: "blend", "knn" or "linear" */
    bool clustering, regression, survival, classes;
} ew_shown_selection;

/* metrics.c. A key is that of a figure with an interval, such as "auc" or "lead". */
double ew_metric_bound(const json_t *scores, const char *key, int side);
ew_digits ew_metric_show(ew_ticks ticks, double value);
/* Such as "86.1% to 97.0%", or "" without an interval. */
const char *ew_metric_interval(ew_page *page, const json_t *scores, const char *key,
                               ew_ticks ticks);
/* Such as "92.1% (86.1% to 97.0%)". */
const char *ew_metric_text(ew_page *page, const json_t *scores, const char *key, ew_ticks ticks);
/* The same for a figure of any size, to three digits. */
const char *ew_figure_text(ew_page *page, const json_t *scores, const char *key);
/* That of the result's task. */
const ew_page_metric *ew_headline_metric(const json_t *result);
/* A table's cell with the figure and its interval. */
void ew_metric_cell(ew_page *page, const json_t *scores, const char *key, ew_ticks ticks);
/* Tiles for those metrics that `scores` has. */
void ew_metric_facts(ew_page *page, const json_t *scores);

/* Such as "5-NN" or "logistic regression". */
const char *ew_shown_model_name(ew_page *page, const json_t *result, const char *model);

void ew_show_selection_baselines(const ew_shown_selection *shown);
void ew_show_selection_panel(const ew_shown_selection *shown);
void ew_show_selection_data(const ew_shown_selection *shown);
void ew_show_selection_spectrum(const ew_shown_selection *shown);
void ew_show_selection_predictions(const ew_shown_selection *shown);
void ew_show_selection_formula(const ew_shown_selection *shown);
void ew_show_selection_search(const ew_shown_selection *shown);
void ew_show_selection_methods(const ew_shown_selection *shown);
/* The notes on reading the table, or the others. Older results do not tell them apart. */
void ew_show_selection_notes(const ew_shown_selection *shown, bool on_reading);
/* Of an effect or a term, such as "smoker = yes". */
const char *ew_shown_feature(ew_page *page, const json_t *effect);
/* Such as "up in AML" or "lower risk". */
const char *ew_shown_direction(const ew_shown_selection *shown, const json_t *effect);
/* From the "risk_groups" of `scores`. */
void ew_show_survival(ew_page *page, const json_t *result, const json_t *scores,
                      const char *remark);
/* A list to copy. */
void ew_show_names(ew_page *page, const json_t *names);
/* From the "confusion" and "by_class" of `scores`. `remark` says where the predictions are from. */
void ew_show_classes(ew_page *page, const json_t *result, const json_t *scores, const char *remark);

#endif
