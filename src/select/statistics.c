#include "select/statistics.h"

#include <string.h>

const ew_estimate EW_NO_ESTIMATE = {NAN, NAN, NAN};

/* Folds share training rows, so their errors go together and a textbook interval is too narrow.
 * On tables of noise, the variance of accuracy is up to 1.4 times the binomial one. */
static const double FOLD_DEPENDENCE = 1.5;

static size_t class_of(const ew_judge *judge, uint32_t i) {
    return judge->rows.classes ? (size_t)judge->rows.truth[i] : 0;
}

static double target_offset(const ew_judge *judge, uint32_t i) {
    return judge->rows.truth[i] - judge->rows.truth[0] - judge->mean_offset;
}

static void weigh_rows(ew_judge *judge) {
    uint32_t count = judge->rows.count;
    for (uint32_t i = 0; i < count; i++) {
        judge->present_classes += judge->class_sizes[class_of(judge, i)]++ == 0;
        judge->mean_offset += (judge->rows.truth[i] - judge->rows.truth[0]) / count;
    }
    for (uint32_t i = 0; i < count; i++) {
        double offset = target_offset(judge, i);
        judge->target_variance += offset * offset / count;
        judge->plain_weights[i] = 1.0 / count;
        judge->balanced_weights[i] =
            1 / (judge->class_sizes[class_of(judge, i)] * judge->present_classes);
    }
}

bool ew_judge_init(ew_judge *judge, ew_judged_rows rows, ew_arena *arena) {
    size_t count = rows.count, classes = (size_t)rows.classes + 1;
    double *room = ew_arena_allocate(arena, 5 * count + 2 * classes, sizeof *room);
    uint32_t *clusters = ew_arena_allocate(arena, count, sizeof *clusters);
    ew_sort_item *order = ew_arena_allocate(arena, 2 * count, sizeof *order);
    if (!room || !clusters || !order)
        return false;
    rows.clusters = memcpy(clusters, rows.clusters, count * sizeof *clusters);
    *judge = (ew_judge){.rows = rows,
                        .cluster_count = ew_renumber(clusters, count, rows.cluster_bound),
                        .plain_weights = room,
                        .balanced_weights = room + count,
                        .credits = room + 2 * count,
                        .weights = room + 3 * count,
                        .cluster_sums = room + 4 * count,
                        .class_means = room + 5 * count,
                        .class_sizes = room + 5 * count + classes,
                        .order = order};
    weigh_rows(judge);
    return judge->cluster_count > 0;
}

/* Student's 97.5% point: exact for 1 and 2 degrees of freedom, then Cornish and Fisher's series. */
static double student_point(uint32_t freedom) {
    if (freedom < 3)
        return freedom < 2 ? 12.706 : 4.303;
    double f = 1.0 / freedom;
    return 1.959964 + f * (2.372272 + f * (2.822499 + f * (2.555850 + f * 1.589534)));
}

/* Of the sum of cluster_sums, each of which has the mean 0. */
static double cluster_variance(const ew_judge *judge) {
    double squares = 0, clusters = judge->cluster_count;
    for (uint32_t cluster = 0; cluster < judge->cluster_count; cluster++)
        squares += judge->cluster_sums[cluster] * judge->cluster_sums[cluster];
    return squares * clusters / fmax(1, clusters - 1);
}

/* Scaling the greatest weight to 1 makes a plain mean exact; dividing by the weights' own sum makes
 * a perfect score exactly 1. */
static double mean_credit(const ew_judge *judge, const double *weights) {
    double sum = 0, total = 0, unit = 0;
    for (uint32_t i = 0; i < judge->rows.count; i++)
        unit = weights[i] > unit ? weights[i] : unit;
    for (uint32_t i = 0; i < judge->rows.count; i++) {
        sum += weights[i] / unit * judge->credits[i];
        total += weights[i] / unit;
    }
    return sum / total;
}

/* Fills cluster_sums. Class sizes are given, so a balanced mean varies only within the classes. */
static void sum_errors(const ew_judge *judge, const double *weights, double mean) {
    bool balanced = weights == judge->balanced_weights;
    memset(judge->class_means, 0, ((size_t)judge->rows.classes + 1) * sizeof(double));
    memset(judge->cluster_sums, 0, judge->cluster_count * sizeof(double));
    for (uint32_t i = 0; i < judge->rows.count; i++)
        judge->class_means[class_of(judge, i)] +=
            weights[i] * judge->present_classes * judge->credits[i];
    for (uint32_t i = 0; i < judge->rows.count; i++)
        judge->cluster_sums[judge->rows.clusters[i]] +=
            weights[i] *
            (judge->credits[i] - (balanced ? judge->class_means[class_of(judge, i)] : mean));
}

/* How many standard errors the interval reaches. */
static double interval_point(const ew_judge *judge) {
    return student_point(judge->cluster_count - 1) *
           (judge->rows.from_folds ? sqrt(FOLD_DEPENDENCE) : 1);
}

/* Wilson's interval, which stays sound near 0 and 1, on the rows that the data are worth. */
ew_estimate ew_judge_share(const ew_judge *judge, double share, double inverse_rows) {
    if (share > 0 && share < 1)
        inverse_rows = fmax(inverse_rows, cluster_variance(judge) / (share * (1 - share)));
    double point = interval_point(judge), pull = point * point * inverse_rows;
    double centre = (share + pull / 2) / (1 + pull);
    double reach = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
    return (ew_estimate){share, fmax(0, fmin(share, centre - reach)),
                         fmin(1, fmax(share, centre + reach))};
}

/* Repeats bring no new rows. */
static ew_estimate proportion(const ew_judge *judge, const double *weights) {
    double share = mean_credit(judge, weights), inverse_rows = 0;
    for (uint32_t i = 0; i < judge->rows.count; i++)
        inverse_rows += weights[i] * weights[i] * judge->rows.repeats;
    sum_errors(judge, weights, share);
    return ew_judge_share(judge, share, inverse_rows);
}

/* An R2, or a lead in it, is `base` plus a ratio to the target's variance. That variance comes from
 * the same rows, so each row's share of it enters the error too (the delta method). */
static ew_estimate mean_with_interval(const ew_judge *judge, const double *weights, double base) {
    double mean = mean_credit(judge, weights);
    bool ratio = !judge->rows.classes && judge->target_variance > 0;
    for (uint32_t i = 0; ratio && i < judge->rows.count; i++) {
        double offset = target_offset(judge, i);
        judge->credits[i] += (base - mean) * (offset * offset / judge->target_variance - 1);
    }
    sum_errors(judge, weights, mean);
    double reach = interval_point(judge) * sqrt(cluster_variance(judge));
    return (ew_estimate){mean, mean - reach, mean + reach};
}

static double credit(const ew_judge *judge, uint32_t i, double prediction) {
    if (judge->rows.classes)
        return prediction == judge->rows.truth[i];
    double miss = prediction - judge->rows.truth[i];
    return judge->target_variance > 0 ? 1 - miss * miss / judge->target_variance : 0;
}

ew_scores ew_judge_scores(const ew_judge *judge, ew_forecast forecast) {
    ew_scores scores = {EW_NO_ESTIMATE, EW_NO_ESTIMATE, EW_NO_ESTIMATE, EW_NO_ESTIMATE};
    if (!forecast.values)
        return scores;
    for (uint32_t i = 0; i < judge->rows.count; i++)
        judge->credits[i] = credit(judge, i, forecast.values[i]);
    if (!judge->rows.classes) {
        scores.r2 = mean_with_interval(judge, judge->plain_weights, 1);
        scores.r2.high = fmin(1, scores.r2.high);
        return scores;
    }
    scores.accuracy = proportion(judge, judge->plain_weights);
    scores.balanced_accuracy = proportion(judge, judge->balanced_weights);
    if (forecast.probabilities)
        scores.auc = ew_judge_auc(judge, forecast.probabilities, 0, judge->rows.classes);
    return scores;
}

ew_estimate ew_judge_lead(const ew_judge *judge, const double *predictions, const double *rival) {
    if (!predictions || !rival)
        return EW_NO_ESTIMATE;
    for (uint32_t i = 0; i < judge->rows.count; i++)
        judge->credits[i] = credit(judge, i, predictions[i]) - credit(judge, i, rival[i]);
    return mean_with_interval(
        judge, judge->rows.classes ? judge->balanced_weights : judge->plain_weights, 0);
}

ew_estimate ew_judge_side(const ew_judge *judge, const double *predictions, uint32_t class,
                          bool inside) {
    double size =
        inside ? judge->class_sizes[class] : judge->rows.count - judge->class_sizes[class];
    if (size == 0)
        return EW_NO_ESTIMATE;
    for (uint32_t i = 0; i < judge->rows.count; i++) {
        judge->weights[i] = (judge->rows.truth[i] == class) == inside ? 1 / size : 0;
        judge->credits[i] = (predictions[i] == class) == inside;
    }
    return proportion(judge, judge->weights);
}
