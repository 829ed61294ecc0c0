#include "report/json/scores.h"

#include <math.h>

enum { MOST_STEPS = 2000 };

json_t *ew_json_interval(const char *name, ew_estimate figure) {
    return json_pack("{so s+o}", name, ew_json_figure(figure.value), name, "_interval",
                     isnan(figure.value) ? json_null()
                                         : json_pack("[oo]", ew_json_figure(figure.low),
                                                     ew_json_figure(figure.high)));
}

json_t *ew_json_scores(const ew_scores *scores, ew_task task, bool ranked) {
    if (task == EW_TASK_SURVIVAL)
        return ew_json_interval("concordance", scores->concordance);
    if (task == EW_TASK_REGRESSION)
        return ew_json_merge(ew_json_interval("r2", scores->r2),
                             ew_json_merge(ew_json_interval("rmse", scores->rmse),
                                           ew_json_interval("bias", scores->bias)));
    json_t *all = ew_json_merge(ew_json_interval("accuracy", scores->accuracy),
                                ew_json_interval("balanced_accuracy", scores->balanced_accuracy));
    return ranked ? ew_json_merge(all, ew_json_interval("auc", scores->auc)) : all;
}

static json_t *class_json(const char *name, const ew_class_scores *scores) {
    json_t *curve = json_array();
    for (size_t i = 0; i < scores->roc_count; i++)
        ew_json_push(&curve, json_pack("[ff]", scores->roc[i].false_positive_rate,
                                       scores->roc[i].true_positive_rate));
    json_t *own = json_pack("{ss so}", "class", name, "rows", ew_json_count(scores->rows));
    own = ew_json_merge(own, ew_json_interval("sensitivity", scores->sensitivity));
    own = ew_json_merge(own, ew_json_interval("specificity", scores->specificity));
    own = ew_json_merge(own, ew_json_interval("auc", scores->auc));
    own = ew_json_merge(own, ew_json_interval("precision", scores->precision));
    ew_json_put(&own, "average_precision", ew_json_figure(scores->average_precision));
    ew_json_put(&own, "roc", curve);
    return own;
}

json_t *ew_json_class_report(const ew_dataset *dataset, const ew_class_report *report) {
    if (!report->classes)
        return json_pack("{sn sn}", "by_class", "confusion");
    json_t *by_class = json_array(), *confusion = json_array();
    for (uint32_t class = 0; class < report->classes; class ++) {
        json_t *row = json_array();
        for (size_t other = 0; other < report->classes; other++)
            ew_json_push(
                &row, ew_json_count(report->confusion[(size_t) class * report->classes + other]));
        ew_json_push(&confusion, row);
        ew_json_push(&by_class,
                     class_json(ew_dataset_class_name(dataset, class), &report->by_class[class]));
    }
    return json_pack("{so so}", "by_class", by_class, "confusion", confusion);
}

/* A long curve keeps evenly spaced steps, and its last. */
static json_t *survival_json(const ew_survival_curve *curve) {
    json_t *steps = json_array();
    size_t stride = curve->step_count / MOST_STEPS + 1;
    for (size_t i = 0; i < curve->step_count; i++)
        if (i % stride == 0 || i + 1 == curve->step_count)
            ew_json_push(&steps, json_pack("[ffo]", curve->steps[i].time, curve->steps[i].survival,
                                           ew_json_count(curve->steps[i].at_risk)));
    return json_pack("{so so so so}", "rows", ew_json_count(curve->rows), "events",
                     ew_json_count(curve->events), "median", ew_json_figure(curve->median), "steps",
                     steps);
}

json_t *ew_json_risk_groups(const ew_risk_groups *groups) {
    if (!groups)
        return json_null();
    return ew_json_merge(json_pack("{so so so}", "cut", ew_json_figure(groups->cut), "low",
                                   survival_json(&groups->low), "high",
                                   survival_json(&groups->high)),
                         ew_json_interval("hazard_ratio", groups->hazard_ratio));
}

json_t *ew_json_class_names(const ew_dataset *dataset, uint32_t classes) {
    json_t *names = classes ? json_array() : json_null();
    for (uint32_t class = 0; class < classes; class ++)
        ew_json_push(&names, json_string(ew_dataset_class_name(dataset, class)));
    return names;
}

json_t *ew_json_features(const ew_dataset *dataset, const uint32_t *features, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        ew_json_push(&list, json_string(ew_dataset_feature_name(dataset, features[i])));
    return list;
}

json_t *ew_json_table_run(const ew_report *run, const ew_dataset *dataset) {
    json_t *copy = ew_json_run(run), *notes = json_array();
    for (size_t i = 0; ew_dataset_note(dataset, i); i++)
        ew_json_push(&notes, json_string(ew_dataset_note(dataset, i)));
    ew_json_put(&copy, "notes", notes);
    return copy;
}

ew_status ew_report_of_scores(const ew_dataset *dataset, ew_fitness fitness, const double *scores,
                              size_t count, const ew_report *run, ew_report **report,
                              ew_error *error) {
    const ew_table *table = ew_dataset_table(dataset);
    fitness = ew_fitness_for(table, fitness);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        ew_json_push(&list, fitness == EW_FITNESS_KMEANS
                                ? json_pack("[ff]", scores[2 * i], scores[2 * i + 1])
                                : json_real(scores[i]));
    json_t *result = json_pack("{so so ss so}", "rows", ew_json_count(table->rows), "features",
                               ew_json_count(table->features), "fitness", ew_fitness_name(fitness),
                               "scores", list);
    return ew_json_finish("score", result, ew_json_table_run(run, dataset), report, error);
}
