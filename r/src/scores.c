/* Copies scores out of the library. */
#include "glue.h"

void put_estimate(SEXP list, const char *name, ew_estimate estimate) {
    put_doubles(list, name, (double[]){estimate.value, estimate.low, estimate.high}, 3);
}

void put_scores(SEXP list, const char *name, const ew_scores *scores) {
    SEXP own = put_list(list, name);
    put_estimate(own, "balanced_accuracy", scores->balanced_accuracy);
    put_estimate(own, "r2", scores->r2);
    put_estimate(own, "concordance", scores->concordance);
    put_estimate(own, "accuracy", scores->accuracy);
    put_estimate(own, "auc", scores->auc);
    put_estimate(own, "rmse", scores->rmse);
    put_estimate(own, "bias", scores->bias);
}

void put_class_report(SEXP list, const ew_class_report *report) {
    size_t classes = report->classes;
    if (classes == 0)
        return;
    double *counts = put_room(list, "confusion", classes * classes);
    for (size_t i = 0; i < classes * classes; i++)
        counts[i] = (double)report->confusion[i];
    SEXP all = put_list(list, "by_class"), curves = put_list(list, "roc");
    for (size_t code = 0; code < classes; code++) {
        const ew_class_scores *scores = &report->by_class[code];
        SEXP own = put_list(all, NULL);
        put_number(own, "rows", (double)scores->rows);
        put_number(own, "sensitivity", scores->sensitivity.value);
        put_number(own, "specificity", scores->specificity.value);
        put_number(own, "precision", scores->precision.value);
        put_number(own, "auc", scores->auc.value);
        double *curve = REAL(put(curves, NULL, Rf_allocMatrix(REALSXP, (int)scores->roc_count, 2)));
        for (size_t i = 0; i < scores->roc_count; i++) {
            curve[i] = scores->roc[i].false_positive_rate;
            curve[scores->roc_count + i] = scores->roc[i].true_positive_rate;
        }
    }
}
