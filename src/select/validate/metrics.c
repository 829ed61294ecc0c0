#include "select/validate/metrics.h"

#include <string.h>

const ew_estimate EW_NO_ESTIMATE = {NAN, NAN, NAN};

/* Folds share training rows, so their errors go together and a textbook interval is too narrow.
 * On tables of noise, the variance of accuracy is up to 1.4 times the binomial one. */
static const double FOLD_DEPENDENCE = 1.5;

static size_t class_of(const ew_metrics *metrics, uint32_t i) {
    return metrics->rows.classes ? (size_t)metrics->rows.truth[i] : 0;
}

static double target_offset(const ew_metrics *metrics, uint32_t i) {
    return metrics->rows.truth[i] - metrics->rows.truth[0] - metrics->mean_offset;
}

static void weigh_rows(ew_metrics *metrics) {
    uint32_t count = metrics->rows.count;
    for (uint32_t i = 0; i < count; i++) {
        metrics->present_classes += metrics->class_sizes[class_of(metrics, i)]++ == 0;
        metrics->mean_offset += (metrics->rows.truth[i] - metrics->rows.truth[0]) / count;
    }
    for (uint32_t i = 0; i < count; i++) {
        double offset = target_offset(metrics, i);
        metrics->target_variance += offset * offset / count;
        metrics->plain_weights[i] = 1.0 / count;
        metrics->balanced_weights[i] =
            1 / (metrics->class_sizes[class_of(metrics, i)] * metrics->present_classes);
    }
}

bool ew_metrics_init(ew_metrics *metrics, ew_scored_rows rows, ew_arena *arena) {
    size_t count = rows.count, classes = (size_t)rows.classes + 1;
    double *room = ew_arena_allocate(arena, 5 * count + 2 * classes, sizeof *room);
    uint32_t *clusters = ew_arena_allocate(arena, count, sizeof *clusters);
    ew_sort_item *order = ew_arena_allocate(arena, 2 * count, sizeof *order);
    if (!room || !clusters || !order)
        return false;
    rows.clusters = memcpy(clusters, rows.clusters, count * sizeof *clusters);
    *metrics = (ew_metrics){.rows = rows,
                            .cluster_count = ew_renumber(clusters, count, rows.cluster_bound),
                            .plain_weights = room,
                            .balanced_weights = room + count,
                            .credits = room + 2 * count,
                            .weights = room + 3 * count,
                            .cluster_sums = room + 4 * count,
                            .class_means = room + 5 * count,
                            .class_sizes = room + 5 * count + classes,
                            .order = order};
    weigh_rows(metrics);
    return metrics->cluster_count > 0 &&
           (!rows.scoring->start || rows.scoring->start(metrics, arena));
}

/* Student's 97.5% point: exact for 1 and 2 degrees of freedom, then Cornish and Fisher's series. */
static double student_point(uint32_t freedom) {
    if (freedom < 3)
        return freedom < 2 ? 12.706 : 4.303;
    double f = 1.0 / freedom;
    return 1.959964 + f * (2.372272 + f * (2.822499 + f * (2.555850 + f * 1.589534)));
}

/* Of the sum of cluster_sums, each of which has the mean 0. */
static double cluster_variance(const ew_metrics *metrics) {
    double squares = 0, clusters = metrics->cluster_count;
    for (uint32_t cluster = 0; cluster < metrics->cluster_count; cluster++)
        squares += metrics->cluster_sums[cluster] * metrics->cluster_sums[cluster];
    return squares * clusters / fmax(1, clusters - 1);
}

/* Scaling the greatest weight to 1 makes a plain mean exact; dividing by the weights' own sum makes
 * a perfect score exactly 1. */
static double mean_credit(const ew_metrics *metrics, const double *weights) {
    double sum = 0, total = 0, unit = 0;
    for (uint32_t i = 0; i < metrics->rows.count; i++)
        unit = weights[i] > unit ? weights[i] : unit;
    for (uint32_t i = 0; i < metrics->rows.count; i++) {
        sum += weights[i] / unit * metrics->credits[i];
        total += weights[i] / unit;
    }
    return sum / total;
}

/* Fills cluster_sums. Class sizes are given, so a balanced mean varies only within the classes. */
static void sum_errors(const ew_metrics *metrics, const double *weights, double mean) {
    bool balanced = weights == metrics->balanced_weights;
    memset(metrics->class_means, 0, ((size_t)metrics->rows.classes + 1) * sizeof(double));
    memset(metrics->cluster_sums, 0, metrics->cluster_count * sizeof(double));
    for (uint32_t i = 0; i < metrics->rows.count; i++)
        metrics->class_means[class_of(metrics, i)] +=
            weights[i] * metrics->present_classes * metrics->credits[i];
    for (uint32_t i = 0; i < metrics->rows.count; i++)
        metrics->cluster_sums[metrics->rows.clusters[i]] +=
            weights[i] *
            (metrics->credits[i] - (balanced ? metrics->class_means[class_of(metrics, i)] : mean));
}

/* How many standard errors the interval reaches. */
static double interval_point(const ew_metrics *metrics) {
    return student_point(metrics->cluster_count - 1) *
           (metrics->rows.from_folds ? sqrt(FOLD_DEPENDENCE) : 1);
}

/* Wilson's interval, which stays sound near 0 and 1, on the rows that the data are worth. */
ew_estimate ew_metrics_share(const ew_metrics *metrics, double share, double inverse_rows) {
    if (share > 0 && share < 1)
        inverse_rows = fmax(inverse_rows, cluster_variance(metrics) / (share * (1 - share)));
    double point = interval_point(metrics), pull = point * point * inverse_rows;
    double centre = (share + pull / 2) / (1 + pull);
    double reach = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
    return (ew_estimate){share, fmax(0, fmin(share, centre - reach)),
                         fmin(1, fmax(share, centre + reach))};
}

ew_estimate ew_metrics_mean(const ew_metrics *metrics, double mean) {
    double reach = interval_point(metrics) * sqrt(cluster_variance(metrics));
    return (ew_estimate){mean, mean - reach, mean + reach};
}

/* Repeats bring no new rows. */
static ew_estimate proportion(const ew_metrics *metrics, const double *weights) {
    double share = mean_credit(metrics, weights), inverse_rows = 0;
    for (uint32_t i = 0; i < metrics->rows.count; i++)
        inverse_rows += weights[i] * weights[i] * metrics->rows.repeats;
    sum_errors(metrics, weights, share);
    return ew_metrics_share(metrics, share, inverse_rows);
}

/* An R2, or a lead in it, is `base` plus a ratio to the target's variance. That variance comes from
 * the same rows, so each row's share of it enters the error too (the delta method). */
static ew_estimate mean_with_interval(const ew_metrics *metrics, const double *weights,
                                      double base) {
    double mean = mean_credit(metrics, weights);
    bool ratio = !metrics->rows.classes && metrics->target_variance > 0;
    for (uint32_t i = 0; ratio && i < metrics->rows.count; i++) {
        double offset = target_offset(metrics, i);
        metrics->credits[i] += (base - mean) * (offset * offset / metrics->target_variance - 1);
    }
    sum_errors(metrics, weights, mean);
    return ew_metrics_mean(metrics, mean);
}

static double credit(const ew_metrics *metrics, uint32_t i, double prediction) {
    if (metrics->rows.classes)
        return prediction == metrics->rows.truth[i];
    double miss = prediction - metrics->rows.truth[i];
    return metrics->target_variance > 0 ? 1 - miss * miss / metrics->target_variance : 0;
}

static void give_credits(const ew_metrics *metrics, const double *predictions) {
    for (uint32_t i = 0; i < metrics->rows.count; i++)
        metrics->credits[i] = credit(metrics, i, predictions[i]);
}

static void score_classes(const ew_metrics *metrics, const double *predictions, ew_scores *scores) {
    give_credits(metrics, predictions);
    scores->accuracy = proportion(metrics, metrics->plain_weights);
    scores->balanced_accuracy = proportion(metrics, metrics->balanced_weights);
}

static ew_estimate mean_miss(const ew_metrics *metrics, const double *predictions, bool squared) {
    for (uint32_t i = 0; i < metrics->rows.count; i++) {
        double miss = predictions[i] - metrics->rows.truth[i];
        metrics->credits[i] = squared ? miss * miss : miss;
    }
    double mean = mean_credit(metrics, metrics->plain_weights);
    sum_errors(metrics, metrics->plain_weights, mean);
    return ew_metrics_mean(metrics, mean);
}

static void score_number(const ew_metrics *metrics, const double *predictions, ew_scores *scores) {
    give_credits(metrics, predictions);
    scores->r2 = mean_with_interval(metrics, metrics->plain_weights, 1);
    scores->r2.high = fmin(1, scores->r2.high);
    ew_estimate squared = mean_miss(metrics, predictions, true);
    scores->rmse =
        (ew_estimate){sqrt(squared.value), sqrt(fmax(0, squared.low)), sqrt(squared.high)};
    scores->bias = mean_miss(metrics, predictions, false);
}

static ew_estimate lead_in_credit(const ew_metrics *metrics, const double *predictions,
                                  const double *rival) {
    for (uint32_t i = 0; i < metrics->rows.count; i++)
        metrics->credits[i] = credit(metrics, i, predictions[i]) - credit(metrics, i, rival[i]);
    return mean_with_interval(
        metrics, metrics->rows.classes ? metrics->balanced_weights : metrics->plain_weights, 0);
}

const ew_scoring ew_class_scoring = {.chance = 1, .score = score_classes, .lead = lead_in_credit};
const ew_scoring ew_number_scoring = {.score = score_number, .lead = lead_in_credit};

ew_scores ew_metrics_of_values(const ew_metrics *metrics, const double *predictions) {
    ew_scores scores = {0};
    scores.accuracy = scores.balanced_accuracy = scores.auc = scores.r2 = EW_NO_ESTIMATE;
    scores.concordance = scores.rmse = scores.bias = EW_NO_ESTIMATE;
    if (predictions)
        metrics->rows.scoring->score(metrics, predictions, &scores);
    return scores;
}

ew_estimate ew_metrics_lead(const ew_metrics *metrics, const double *predictions,
                            const double *rival) {
    return predictions && rival ? metrics->rows.scoring->lead(metrics, predictions, rival)
                                : EW_NO_ESTIMATE;
}

ew_estimate ew_metrics_side(const ew_metrics *metrics, const double *predictions, uint32_t class,
                            bool inside) {
    double size =
        inside ? metrics->class_sizes[class] : metrics->rows.count - metrics->class_sizes[class];
    if (size == 0)
        return EW_NO_ESTIMATE;
    for (uint32_t i = 0; i < metrics->rows.count; i++) {
        metrics->weights[i] = (metrics->rows.truth[i] == class) == inside ? 1 / size : 0;
        metrics->credits[i] = (predictions[i] == class) == inside;
    }
    return proportion(metrics, metrics->weights);
}

ew_estimate ew_metrics_precision(const ew_metrics *metrics, const double *predictions,
                                 uint32_t class) {
    double called = 0;
    for (uint32_t i = 0; i < metrics->rows.count; i++)
        called += predictions[i] == class;
    if (called == 0)
        return EW_NO_ESTIMATE;
    for (uint32_t i = 0; i < metrics->rows.count; i++) {
        metrics->weights[i] = (predictions[i] == class) / called;
        metrics->credits[i] = metrics->rows.truth[i] == class;
    }
    return proportion(metrics, metrics->weights);
}
