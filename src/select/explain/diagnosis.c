/* The panel as a test for one class: its predictive values, and its calibration. */
#include "select/explain/explain.h"

enum { MOST_BINS = 10, LEAST_BINS = 3, ROWS_A_BIN = 25 };

/* Of the calls of one side, the share that is right; NaN if there are none. */
static double predictive_value(double prior, double found, double other_found) {
    double all = prior * found + (1 - prior) * (1 - other_found);
    return all > 0 ? prior * found / all : NAN;
}

/* The bounds are those at the bounds of both rates, which errs on the wide side. */
static ew_estimate predictive_estimate(double prior, ew_estimate found, ew_estimate other) {
    return (ew_estimate){predictive_value(prior, found.value, other.value),
                         predictive_value(prior, found.low, other.low),
                         predictive_value(prior, found.high, other.high)};
}

/* Models weigh classes equally, so Bayes' rule first gives them their shares of the rows. */
static void calibrate(const ew_pooled_folds *pooled, uint32_t positive, double *chances,
                      ew_calibration_bin *bins, ew_diagnosis *found) {
    const ew_metrics *metrics = pooled->metrics;
    size_t count = metrics->rows.starts[1], classes = metrics->rows.classes;
    for (uint32_t i = 0; i < count; i++) {
        const float *own = pooled->predicted.probabilities + i * classes;
        double total = 1e-300;
        for (size_t k = 0; k < classes; k++)
            total += own[k] * metrics->class_sizes[k];
        chances[i] = own[positive] * metrics->class_sizes[positive] / total;
        double miss = chances[i] - (metrics->rows.truth[i] == positive);
        found->brier += miss * miss / (double)count;
        metrics->order[i] = (ew_sort_item){ew_sort_key64(chances[i]), i};
    }
    ew_sort(metrics->order, metrics->order + count, count);
    size_t wanted = ew_min(MOST_BINS, ew_max(LEAST_BINS, count / ROWS_A_BIN));
    for (size_t place = 0; place < count; place++) {
        const ew_sort_item *own = &metrics->order[place];
        /* Equal probabilities share a bin. */
        found->bin_count +=
            place == 0 || (place * wanted / count >= found->bin_count && own->key != own[-1].key);
        ew_calibration_bin *bin = &bins[found->bin_count - 1];
        bin->rows++;
        bin->predicted += chances[own->index];
        bin->observed += metrics->rows.truth[own->index] == positive;
    }
    for (size_t i = 0; i < found->bin_count; i++) {
        bins[i].predicted /= (double)bins[i].rows;
        bins[i].observed /= (double)bins[i].rows;
    }
    found->bins = bins;
}

bool ew_diagnose(const ew_pooled_folds *pooled, ew_held_out *report) {
    const ew_scope *scope = pooled->validation->scope;
    const ew_metrics *metrics = pooled->metrics;
    if (!scope->options->positive || !pooled->predicted.probabilities)
        return true;
    ew_arena memory = {0}, *results = pooled->validation->results;
    uint32_t positive = scope->problem->positive;
    ew_diagnosis *found = ew_arena_allocate(results, 1, sizeof *found);
    ew_calibration_bin *bins = ew_arena_allocate(results, MOST_BINS, sizeof *bins);
    double *calls = ew_arena_allocate(&memory, metrics->rows.count, sizeof *calls);
    if (found && bins && calls) {
        for (size_t i = 0; i < metrics->rows.count; i++)
            calls[i] = report->predictions[i].called ? positive : -1.0;
        found->sensitivity = ew_metrics_side(metrics, calls, positive, true);
        found->specificity = ew_metrics_side(metrics, calls, positive, false);
        found->prevalence = scope->options->prevalence > 0
                                ? scope->options->prevalence
                                : metrics->class_sizes[positive] / metrics->rows.count;
        found->ppv = predictive_estimate(found->prevalence, found->sensitivity, found->specificity);
        found->npv =
            predictive_estimate(1 - found->prevalence, found->specificity, found->sensitivity);
        calibrate(pooled, positive, calls, bins, found);
        report->diagnosis = found;
    }
    ew_arena_free(&memory);
    return report->diagnosis != NULL;
}
