/* How each class fares: the confusion matrix and the ROC curves. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/select/sections.h"

enum { MOST_SIDE_BY_SIDE = 5, MOST_CURVES = 8, MOST_UNFOLDED = 12, MOST_CLASSES = 1000 };

static void plot_confusion(ew_page *page, const json_t *names, const json_t *matrix,
                           const char *remark) {
    size_t count = json_array_size(matrix);
    double *values = ew_page_allocate(page, 2 * count * count, sizeof *values);
    const char **labels = ew_page_allocate(page, count, sizeof *labels);
    if (!values || !labels)
        return;
    double *shades = values + count * count;
    for (size_t row = 0; row < count; row++) {
        labels[row] = ew_json_text(json_array_get(names, row), "");
        double sum = 0;
        for (size_t column = 0; column < count; column++)
            sum += values[row * count + column] =
                ew_json_number(json_array_get(json_array_get(matrix, row), column), "");
        for (size_t column = 0; column < count; column++)
            shades[row * count + column] = values[row * count + column] / fmax(sum, 1);
    }
    ew_page_heat_map(
        page, &(ew_heat_map){.figure = {"Confusion matrix", remark, count <= MOST_SIDE_BY_SIDE},
                             .rows = count,
                             .columns = count,
                             .values = values,
                             .shades = shades,
                             .row_names = labels,
                             .column_names = labels,
                             .row_label = "True class",
                             .column_label = "Predicted class",
                             .key = "Share of the true class",
                             .ticks = EW_TICKS_WHOLE});
}

static void plot_curves(ew_page *page, const json_t *classes, const char *positive) {
    ew_series series[MOST_CURVES + 1] = {
        {.colour = EW_GREY, .x = EW_VALUES(0, 1), .y = EW_VALUES(0, 1)}};
    size_t count = json_array_size(classes), drawn = 0;
    /* With two classes, one curve is the other's mirror image. */
    size_t first = count == 2 && !ew_json_is(classes, "0.class", positive);
    for (size_t i = first; i < (count == 2 ? first + 1 : count) && drawn < MOST_CURVES; i++) {
        const json_t *one = json_array_get(classes, i), *curve = ew_json_at(one, "roc");
        if (json_array_size(curve) == 0)
            continue;
        drawn++;
        series[drawn] = (ew_series){
            ew_page_format(page, "%s (AUC %s)", ew_json_text(one, "class"),
                           ew_metric_show(EW_TICKS_PLAIN, ew_json_number(one, "auc")).text),
            .colour = (ew_colour)drawn, .x = ew_page_values(page, curve, "0"),
            .y = ew_page_values(page, curve, "1")};
    }
    const char *caption = count > MOST_CURVES ? "Each of the first eight classes against the rest."
                          : count > 2         ? "Each class against the rest."
                                              : "The named class counts as positive.";
    ew_page_plot(
        page,
        &(ew_plot){.figure = {drawn == 1 ? "ROC curve" : "ROC curves",
                              ew_page_format(page, "%s The diagonal is chance.", caption), true},
                   .x = {"False positive rate", EW_TICKS_PERCENT, .high = 1},
                   .y = {"True positive rate", EW_TICKS_PERCENT, .high = 1},
                   .series = series,
                   .count = drawn ? drawn + 1 : 0,
                   .square = true});
}

void ew_show_classes(ew_page *page, const json_t *result, const json_t *scores,
                     const char *remark) {
    const json_t *classes = ew_json_at(scores, "by_class"),
                 *matrix = ew_json_at(scores, "confusion");
    size_t count = json_array_size(classes);
    if (count == 0 || json_array_size(matrix) > MOST_CLASSES)
        return;
    ew_page_section(page, "Class by class");
    plot_confusion(page, ew_json_at(result, "classes"), matrix, remark);
    plot_curves(page, classes, ew_json_text(result, "positive"));
    if (count > MOST_UNFOLDED)
        ew_page_fold(page, "The figures of each class");
    ew_page_table(page, ew_json_at(classes, "0.precision")
                            ? "Class|>Sensitivity (recall)|>Specificity|>AUC|>Precision"
                            : "Class|>Sensitivity|>Specificity|>AUC");
    size_t listed = ew_page_is_summary(page) ? ew_min(count, MOST_UNFOLDED) : count;
    for (size_t i = 0; i < listed; i++) {
        const json_t *one = json_array_get(classes, i);
        ew_page_cell(page, "%s", ew_json_text(one, "class"));
        ew_page_aside(page, "%s", ew_page_counted(page, one, "rows", "row"));
        ew_metric_cell(page, one, "sensitivity", EW_TICKS_PERCENT);
        ew_metric_cell(page, one, "specificity", EW_TICKS_PERCENT);
        ew_metric_cell(page, one, "auc", EW_TICKS_PLAIN);
        if (ew_json_at(classes, "0.precision"))
            ew_metric_cell(page, one, "precision", EW_TICKS_PERCENT);
    }
    ew_page_rest(page, count, listed, "classes");
}
