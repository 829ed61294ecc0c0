#include "select/statistics.h"

#include <math.h>
#include <string.h>

static const ew_estimate NOT_APPLICABLE = {NAN, NAN, NAN};

/* Folds share training rows, so their errors go together and a textbook interval is too narrow.
 * On tables of noise, the variance of accuracy is up to 1.4 times the binomial one. */
static const double FOLD_DEPENDENCE = 1.5;

static void weigh_rows(ew_judge *judge) {
    const ew_problem *problem = judge->problem;
    ew_row_list list = judge->rows;
    double *sizes = judge->class_means, mean = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        judge->class_count += sizes[problem->strata[list.rows[i]]]++ == 0;
        mean += problem->table->target[list.rows[i]] / list.count;
    }
    for (uint32_t i = 0; i < list.count; i++) {
        double offset = problem->table->target[list.rows[i]] - mean;
        judge->target_variance += offset * offset / list.count;
        judge->plain_weights[i] = 1.0 / list.count;
        judge->balanced_weights[i] =
            1 / (sizes[problem->strata[list.rows[i]]] * judge->class_count);
    }
}

bool ew_judge_init(ew_judge *judge, const ew_problem *problem, ew_row_list rows, uint32_t *clusters,
                   ew_arena *arena) {
    double *room =
        ew_arena_allocate(arena, 4 * (size_t)rows.count + problem->stratum_count, sizeof *room);
    if (!room)
        return false;
    *judge = (ew_judge){.problem = problem,
                        .rows = rows,
                        .clusters = clusters,
                        .cluster_count = ew_renumber(clusters, rows.count, problem->table->rows),
                        .plain_weights = room,
                        .balanced_weights = room + rows.count,
                        .credits = room + 2 * (size_t)rows.count,
                        .cluster_sums = room + 3 * (size_t)rows.count,
                        .class_means = room + 4 * (size_t)rows.count};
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

/* Scaling the first weight to 1 makes a plain mean exact; dividing by the weights' own sum makes
 * a perfect score exactly 1. */
static double mean_credit(const ew_judge *judge, const double *weights) {
    double sum = 0, total = 0;
    for (uint32_t i = 0; i < judge->rows.count; i++) {
        sum += weights[i] / weights[0] * judge->credits[i];
        total += weights[i] / weights[0];
    }
    return sum / total;
}

/* Class sizes are given, so a balanced mean varies only within the classes. */
static double credit_variance(const ew_judge *judge, const double *weights, double mean) {
    const uint32_t *strata = judge->problem->strata, *rows = judge->rows.rows;
    bool balanced = weights == judge->balanced_weights;
    memset(judge->class_means, 0, judge->problem->stratum_count * sizeof(double));
    memset(judge->cluster_sums, 0, judge->cluster_count * sizeof(double));
    for (uint32_t i = 0; i < judge->rows.count; i++)
        judge->class_means[strata[rows[i]]] += weights[i] * judge->class_count * judge->credits[i];
    for (uint32_t i = 0; i < judge->rows.count; i++)
        judge->cluster_sums[judge->clusters[i]] +=
            weights[i] *
            (judge->credits[i] - (balanced ? judge->class_means[strata[rows[i]]] : mean));
    return cluster_variance(judge);
}

/* Wilson's interval, which stays sound near 0 and 1, on the rows that the data are worth. */
static ew_estimate proportion(const ew_judge *judge, const double *weights) {
    double share = mean_credit(judge, weights), variance = credit_variance(judge, weights, share);
    double inverse_rows = 0, point = student_point(judge->cluster_count - 1);
    for (uint32_t i = 0; i < judge->rows.count; i++)
        inverse_rows += weights[i] * weights[i];
    if (share > 0 && share < 1)
        inverse_rows = fmax(inverse_rows, variance / (share * (1 - share)));
    double pull = point * point * FOLD_DEPENDENCE * inverse_rows,
           centre = (share + pull / 2) / (1 + pull);
    double reach = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
    return (ew_estimate){share, fmax(0, fmin(share, centre - reach)),
                         fmin(1, fmax(share, centre + reach))};
}

static ew_estimate around(const ew_judge *judge, double value, double variance) {
    double reach = student_point(judge->cluster_count - 1) * sqrt(FOLD_DEPENDENCE * variance);
    return (ew_estimate){value, value - reach, value + reach};
}

static double credit(const ew_judge *judge, uint32_t i, double prediction) {
    uint32_t row = judge->rows.rows[i];
    if (ew_has_classes(judge->problem))
        return prediction == judge->problem->strata[row];
    double miss = prediction - judge->problem->table->target[row];
    return judge->target_variance > 0 ? 1 - miss * miss / judge->target_variance : 0;
}

ew_scores ew_judge_scores(const ew_judge *judge, const double *predictions) {
    for (uint32_t i = 0; i < judge->rows.count; i++)
        judge->credits[i] = credit(judge, i, predictions[i]);
    if (ew_has_classes(judge->problem))
        return (ew_scores){proportion(judge, judge->plain_weights),
                           proportion(judge, judge->balanced_weights), NOT_APPLICABLE};
    double mean = mean_credit(judge, judge->plain_weights);
    ew_estimate r2 = around(judge, mean, credit_variance(judge, judge->plain_weights, mean));
    r2.high = fmin(1, r2.high);
    return (ew_scores){NOT_APPLICABLE, NOT_APPLICABLE, r2};
}

ew_estimate ew_judge_lead(const ew_judge *judge, const double *predictions, const double *rival) {
    for (uint32_t i = 0; i < judge->rows.count; i++)
        judge->credits[i] = credit(judge, i, predictions[i]) - credit(judge, i, rival[i]);
    const double *weights =
        ew_has_classes(judge->problem) ? judge->balanced_weights : judge->plain_weights;
    double mean = mean_credit(judge, weights);
    return around(judge, mean, credit_variance(judge, weights, mean));
}
