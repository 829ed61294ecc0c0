/* Copies held-out predictions, and what follows from them, out of the library. */
#include "glue.h"

void put_predictions(SEXP list, const ew_held_out *held_out, size_t classes) {
    size_t count = held_out->prediction_count;
    size_t shares = count && held_out->predictions[0].probabilities ? classes : 0;
    SEXP all = put_list(list, "predictions");
    double *rows = put_room(all, "row", count), *repeats = put_room(all, "repeat", count);
    double *folds = put_room(all, "fold", count), *values = put_room(all, "prediction", count);
    double *probabilities = put_room(all, "probabilities", count * shares);
    for (size_t i = 0; i < count; i++) {
        const ew_held_out_row *own = &held_out->predictions[i];
        rows[i] = own->row + 1;
        repeats[i] = own->repeat + 1;
        folds[i] = own->fold + 1;
        values[i] = own->value;
        for (size_t code = 0; code < shares; code++)
            probabilities[i * shares + code] = own->probabilities[code];
    }
}

void put_diagnosis(SEXP list, const ew_diagnosis *diagnosis) {
    if (!diagnosis)
        return;
    SEXP own = put_list(list, "diagnosis"), scores = put_list(own, "scores");
    put_estimate(scores, "sensitivity", diagnosis->sensitivity);
    put_estimate(scores, "specificity", diagnosis->specificity);
    put_estimate(scores, "ppv", diagnosis->ppv);
    put_estimate(scores, "npv", diagnosis->npv);
    put_number(own, "prevalence", diagnosis->prevalence);
    put_number(own, "brier", diagnosis->brier);
    SEXP bins = put_list(own, "calibration");
    for (size_t i = 0; i < diagnosis->bin_count; i++) {
        SEXP bin = put_list(bins, NULL);
        put_number(bin, "rows", (double)diagnosis->bins[i].rows);
        put_number(bin, "predicted", diagnosis->bins[i].predicted);
        put_number(bin, "observed", diagnosis->bins[i].observed);
    }
}

static void put_curve(SEXP list, const ew_survival_curve *curve) {
    put_number(list, "rows", (double)curve->rows);
    put_number(list, "events", (double)curve->events);
    put_number(list, "median", curve->median);
    SEXP steps = put_list(list, "curve");
    for (size_t i = 0; i < curve->step_count; i++) {
        SEXP step = put_list(steps, NULL);
        put_number(step, "time", curve->steps[i].time);
        put_number(step, "survival", curve->steps[i].survival);
        put_number(step, "at_risk", (double)curve->steps[i].at_risk);
    }
}

void put_risk_groups(SEXP list, const ew_risk_groups *groups) {
    if (!groups)
        return;
    SEXP own = put_list(list, "risk_groups");
    put_number(own, "cut", groups->cut);
    put_estimate(own, "hazard_ratio", groups->hazard_ratio);
    put_curve(put_list(own, "low"), &groups->low);
    put_curve(put_list(own, "high"), &groups->high);
}
