/* What the held-out predictions show beyond the headline. */
#include <math.h>

#include "base/memory.h"
#include "base/sort.h"
#include "report/charts/scale.h"
#include "report/pages/select/sections.h"

enum { MOST_SUBJECTS = 30 };

static void show_errors(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *sample = ew_json_at(shown->held_out, "sample");
    if (isnan(ew_json_number(shown->held_out, "rmse")))
        return;
    if (!ew_page_is_brief(page))
        ew_page_section(page, "Held-out predictions");
    ew_page_text(page, "The RMSE is %s, and the bias (predicted minus observed) is %s.",
                 ew_figure_text(page, shown->held_out, "rmse"),
                 ew_figure_text(page, shown->held_out, "bias"));
    ew_values observed = ew_page_values(page, sample, "0");
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < observed.count; i++) {
        low = fmin(low, observed.at[i]);
        high = fmax(high, observed.at[i]);
    }
    const ew_series series[] = {
        {.colour = EW_GREY, .x = EW_VALUES(low, high), .y = EW_VALUES(low, high)},
        {NULL, EW_POINTS, EW_BLUE, .x = observed, .y = ew_page_values(page, sample, "1")}};
    ew_page_plot(
        page, &(ew_plot){
                  .figure = {.title = "Predicted against observed",
                             .caption = "A dot is a held-out row. On the line, the two are equal."},
                  .x = {.label = ew_page_format(page, "Observed %s",
                                                ew_json_text(shown->result, "target"))},
                  .y = {.label = "Predicted"},
                  .series = series,
                  .count = 2,
                  .square = true});
}

/* A point of the ROC curve and the class's share of the rows give the precision. */
static void plot_precision(const ew_shown_selection *shown, const char *positive) {
    ew_page *page = shown->page;
    const json_t *own = NULL;
    EW_JSON_EACH (one, ew_json_at(ew_json_at(shown->held_out, shown->model), "by_class"))
        own = ew_json_is(one, "class", positive) ? one : own;
    double share = ew_json_number(own, "rows") / ew_json_number(shown->held_out, "rows");
    ew_values false_rates = ew_page_values(page, ew_json_at(own, "roc"), "0"),
              recalls = ew_page_values(page, ew_json_at(own, "roc"), "1");
    size_t count = ew_min(false_rates.count, recalls.count);
    double *precisions = ew_page_allocate(page, count, sizeof *precisions);
    for (size_t i = 0; precisions && i < count; i++)
        precisions[i] =
            share * recalls.at[i] / (share * recalls.at[i] + (1 - share) * false_rates.at[i]);
    const ew_series series[] = {
        {.stroke = EW_LEVEL, .y = EW_VALUES(share)},
        {ew_page_format(page, "average precision %.3f", ew_json_number(own, "average_precision")),
         EW_LINE, EW_BLUE, .x = recalls, .y = {precisions, precisions ? count : 0}}};
    ew_page_plot(
        page, &(ew_plot){.figure = {"Precision and recall",
                                    "At the table's prevalence, which the level line marks.", true},
                         .x = {"Recall", EW_TICKS_PERCENT, .high = 1},
                         .y = {"Precision", EW_TICKS_PERCENT, .high = 1},
                         .series = series,
                         .count = 2,
                         .square = true});
}

static void plot_calibration(ew_page *page, const json_t *diagnosis) {
    const json_t *bins = ew_json_at(diagnosis, "calibration");
    const ew_series series[] = {
        {.colour = EW_GREY, .x = EW_VALUES(0, 1), .y = EW_VALUES(0, 1)},
        {ew_page_format(page, "Brier score %.3f", ew_json_number(diagnosis, "brier")), EW_LINE,
         EW_BLUE, true, .x = ew_page_values(page, bins, "predicted"),
         .y = ew_page_values(page, bins, "observed")}};
    ew_page_plot(page,
                 &(ew_plot){.figure = {"Calibration",
                                       "Rows in bins of about equal size, with probabilities moved "
                                       "to the table's prevalence.",
                                       true},
                            .x = {"Predicted probability", EW_TICKS_PERCENT, .high = 1},
                            .y = {"Observed share", EW_TICKS_PERCENT, .high = 1},
                            .series = series,
                            .count = 2,
                            .square = true});
}

static void write_threshold(const ew_shown_selection *shown) {
    const char *aim =
        ew_json_number(shown->result, "options.sensitivity") > 0 ? "sensitivity" : "specificity";
    double threshold = ew_json_number(shown->result, "threshold");
    if (isnan(threshold))
        return;
    ew_page_text(shown->page, "For a %s of %s, the threshold on the probability of %s is %.4g.",
                 aim, ew_page_percent(shown->page, ew_json_at(shown->result, "options"), aim),
                 ew_json_text(shown->result, "positive"), threshold);
    if (shown->held_out && !ew_page_is_brief(shown->page))
        ew_page_more(shown->page,
                     " For the figures below, each fold chose its own on training rows.");
}

static void show_diagnosis(const ew_shown_selection *shown) {
    static const char *const rates[][2] = {{"sensitivity", "Sensitivity"},
                                           {"specificity", "Specificity"},
                                           {"ppv", "PPV"},
                                           {"npv", "NPV"}};
    ew_page *page = shown->page;
    const json_t *diagnosis = ew_json_at(shown->held_out, "diagnosis");
    const char *positive = ew_json_text(shown->result, "positive");
    if (json_is_object(diagnosis) && !ew_page_is_brief(page))
        ew_page_section(page, "As a test for %s", positive);
    write_threshold(shown);
    if (!json_is_object(diagnosis))
        return;
    if (ew_page_is_brief(page)) {
        ew_page_text(page,
                     "As a test for %s: sensitivity %s, specificity %s; at a prevalence of %s, PPV "
                     "%s, NPV %s.",
                     positive, ew_page_percent(page, diagnosis, "sensitivity"),
                     ew_page_percent(page, diagnosis, "specificity"),
                     ew_page_percent(page, diagnosis, "prevalence"),
                     ew_page_percent(page, diagnosis, "ppv"),
                     ew_page_percent(page, diagnosis, "npv"));
        return;
    }
    for (size_t i = 0; i < 4; i++)
        ew_page_fact(page, rates[i][1], ew_page_percent(page, diagnosis, rates[i][0]),
                     ew_metric_interval(page, diagnosis, rates[i][0], EW_TICKS_PERCENT));
    ew_page_note(
        page,
        "These figures come from held-out rows. The predictive values are at a prevalence of %s; "
        "--prevalence sets it.",
        ew_page_percent(page, diagnosis, "prevalence"));
    plot_precision(shown, positive);
    plot_calibration(page, diagnosis);
}

/* The page may be passed on, so only the terminal names the subjects. */
static void list_subjects(const ew_shown_selection *shown, const json_t *subjects) {
    ew_page *page = shown->page;
    ew_values scores = ew_page_values(page, subjects, "score");
    ew_sort_item *order = ew_page_allocate(page, 2 * scores.count, sizeof *order);
    double *points = ew_page_allocate(page, 2 * scores.count, sizeof *points);
    if (!order || !points)
        return;
    for (uint32_t i = 0; i < scores.count; i++)
        order[i] = (ew_sort_item){ew_sort_key64(shown->classes ? scores.at[i] : -scores.at[i]), i};
    ew_sort(order, order + scores.count, scores.count);
    for (size_t i = 0; i < scores.count; i++) {
        points[i] = (double)i + 1;
        points[scores.count + i] = scores.at[order[i].index];
    }
    ew_axis axis = {shown->classes ? "Accuracy" : "RMSE",
                    shown->classes ? EW_TICKS_PERCENT : EW_TICKS_PLAIN, .from_zero = true};
    ew_page_plot(page,
                 &(ew_plot){.figure = {.title = "Held-out score by subject",
                                       .caption = "A dot is a subject. The JSON has their names."},
                            .x = {.label = "Subjects, from the worst", .ticks = EW_TICKS_WHOLE},
                            .y = axis,
                            .series = &(ew_series){NULL, EW_POINTS, .x = {points, scores.count},
                                                   .y = {points + scores.count, scores.count}},
                            .count = 1});
    if (!ew_page_is_summary(page))
        return;
    ew_page_table(page, ew_page_format(page, "Subject, from the worst|>Rows|>%s", axis.label));
    for (size_t i = 0; i < ew_min(scores.count, MOST_SUBJECTS); i++) {
        const json_t *own = json_array_get(subjects, order[i].index);
        ew_page_cell(page, "%s", ew_json_text(own, "name"));
        ew_page_cell(page, "%s", ew_page_count(page, own, "rows"));
        ew_page_cell(page, "%s", ew_chart_scale_show(axis.ticks, points[scores.count + i]).text);
    }
    ew_page_rest(page, scores.count, MOST_SUBJECTS, "subjects");
}

static void show_subjects(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *subjects = ew_json_at(shown->held_out, "subjects"),
                 *means = ew_json_at(shown->held_out, "by_subject");
    bool listed = !isnan(ew_json_number(subjects, "0.score")) && !ew_page_is_brief(page);
    if (!ew_page_is_brief(page) && (listed || json_is_object(means)))
        ew_page_section(page, "By subject");
    if (json_is_object(means))
        ew_page_text(page, "The mean prediction of each of %zu subjects gives %s of %s.",
                     json_array_size(subjects), shown->headline->words,
                     ew_metric_text(page, means, shown->headline->key, shown->headline->ticks));
    if (listed)
        list_subjects(shown, subjects);
}

void ew_show_selection_predictions(const ew_shown_selection *shown) {
    /* Before the precision was stored, the confusion matrix summed the repeats. */
    const json_t *scores = ew_json_at(shown->held_out, shown->model);
    const char *remark = !(ew_json_number(shown->held_out, "repeats") > 1) ? "Held-out rows."
                         : ew_json_at(scores, "by_class.0.precision")
                             ? "Held-out rows, in the first repeat of the validation."
                             : "Held-out rows, counted once in each repeat of the validation.";
    if (!ew_page_is_brief(shown->page))
        ew_show_classes(shown->page, shown->result, scores, remark);
    show_diagnosis(shown);
    show_errors(shown);
    ew_show_survival(shown->page, shown->result, shown->held_out, "The held-out rows");
    show_subjects(shown);
}
