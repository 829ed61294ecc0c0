#include <math.h>

#include "report/json/scores.h"

static json_t *rows_json(const ew_dataset *dataset, const ew_predictions *prediction) {
    json_t *values = json_array(),
           *names = ew_dataset_row_name(dataset, 0) ? json_array() : json_null();
    json_t *shares = prediction->probabilities ? json_array() : json_null();
    for (size_t row = 0; row < prediction->rows; row++) {
        double value = prediction->values[row];
        ew_json_push(&values, prediction->classes && !isnan(value)
                                  ? json_string(ew_dataset_class_name(dataset, (uint32_t)value))
                                  : ew_json_figure(value));
        if (ew_dataset_row_name(dataset, row))
            ew_json_push(&names, json_string(ew_dataset_row_name(dataset, row)));
        if (!prediction->probabilities)
            continue;
        json_t *own = json_array();
        for (size_t class = 0; class < prediction->classes; class ++)
            ew_json_push(
                &own, ew_json_figure(prediction->probabilities[row * prediction->classes + class]));
        ew_json_push(&shares, own);
    }
    return json_pack("{so so so}", "row_names", names, "predictions", values, "probabilities",
                     shares);
}

static json_t *result_json(const ew_dataset *dataset, const ew_predictions *prediction) {
    static const char *const kinds[] = {"category", "site", "class"};
    json_t *selected = ew_json_features(dataset, prediction->selected, prediction->selected_count);
    json_t *unseen = json_array(), *scores = json_null();
    ew_unseen own;
    for (size_t i = 0; ew_dataset_unseen(dataset, i, &own); i++)
        ew_json_push(&unseen,
                     json_pack("{ss ss ss so}", "kind", kinds[own.kind], "column", own.column,
                               "value", own.value, "rows", ew_json_count(own.rows)));
    if (prediction->scored_rows)
        scores = ew_json_merge(
            ew_json_merge(json_pack("{so}", "rows", ew_json_count(prediction->scored_rows)),
                          ew_json_scores(&prediction->scores, prediction->task, true)),
            ew_json_class_report(dataset, &prediction->report));
    if (prediction->risk_groups)
        ew_json_put(&scores, "risk_groups", ew_json_risk_groups(prediction->risk_groups));
    return json_pack("{so so so ss ss ss so so so so}", "rows", ew_json_count(prediction->rows),
                     "training_rows", ew_json_count(prediction->training_rows), "empty_rows",
                     ew_json_count(prediction->empty_rows), "task", ew_task_name(prediction->task),
                     "model", ew_model_kind_name(prediction->model), "target",
                     ew_dataset_target_name(dataset), "classes",
                     ew_json_class_names(dataset, ew_dataset_table(dataset)->classes), "selected",
                     selected, "unseen", unseen, "scores", scores);
}

ew_status ew_report_of_predictions(const ew_dataset *dataset, const ew_predictions *predictions,
                                   bool each_row, const ew_report *run, ew_report **report,
                                   ew_error *error) {
    json_t *result = result_json(dataset, predictions);
    if (each_row)
        result = ew_json_merge(result, rows_json(dataset, predictions));
    return ew_json_finish("apply", result, ew_json_table_run(run, dataset), report, error);
}
