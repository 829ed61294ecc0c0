/* The ROC curve, the area under it, and the other figures of each class against the rest. */
#include <string.h>

#include "select/validate/metrics.h"

enum { CURVE_POINTS = 200 };

/* Rows by falling probability of one class. */
typedef struct ranking {
    const ew_metrics *metrics;
    uint32_t class, count;
    double inside, outside; /* how many are in the class, and how many not */
} ranking;

/* Rows of equal probability. */
typedef struct tie {
    uint32_t begin, end;
    double inside, outside;
} tie;

static bool is_inside(const ranking *rows, uint32_t place) {
    return rows->metrics->rows.truth[rows->metrics->order[place].index] == rows->class;
}

static ranking rank_rows(const ew_metrics *metrics, const float *probabilities, uint32_t class,
                         uint32_t begin, uint32_t end) {
    ranking rows = {metrics, class, end - begin, 0, 0};
    for (uint32_t i = begin; i < end; i++) {
        float probability = probabilities[(size_t)i * metrics->rows.classes + class];
        metrics->order[i - begin] = (ew_sort_item){~ew_sort_key(probability), i};
        rows.inside += metrics->rows.truth[i] == class;
    }
    rows.outside = rows.count - rows.inside;
    ew_sort(metrics->order, metrics->order + rows.count, rows.count);
    return rows;
}

static tie tie_at(const ranking *rows, uint32_t begin) {
    const ew_sort_item *order = rows->metrics->order;
    tie found = {begin, begin, 0, 0};
    for (; found.end < rows->count && order[found.end].key == order[begin].key; found.end++)
        found.inside += is_inside(rows, found.end);
    found.outside = found.end - begin - found.inside;
    return found;
}

/* Each row's credit is the share of the other side that it is rightly ordered with, after DeLong et
 * al. (1988). Returns the area, and adds the rows' errors to their clusters. */
static double measure_area(const ranking *rows) {
    const ew_metrics *metrics = rows->metrics;
    double inside_above = 0, outside_above = 0, pairs = 0;
    for (tie at = tie_at(rows, 0); at.begin < rows->count; at = tie_at(rows, at.end)) {
        double below = rows->outside - outside_above - at.outside / 2;
        for (uint32_t place = at.begin; place < at.end; place++)
            metrics->credits[place] = is_inside(rows, place)
                                          ? below / rows->outside
                                          : (inside_above + at.inside / 2) / rows->inside;
        pairs += at.inside * below;
        inside_above += at.inside;
        outside_above += at.outside;
    }
    double area = pairs / (rows->inside * rows->outside);
    for (uint32_t place = 0; place < rows->count; place++)
        metrics->cluster_sums[metrics->rows.clusters[metrics->order[place].index]] +=
            (metrics->credits[place] - area) /
            (is_inside(rows, place) ? rows->inside : rows->outside);
    return area;
}

/* The mean over the classes from `first` up to `end`, each against the rest, and over the repeats.
 */
static ew_estimate mean_auc(const ew_metrics *metrics, const float *probabilities, uint32_t first,
                            uint32_t end) {
    double areas = 0, count = 0, inverse_rows = 0;
    memset(metrics->cluster_sums, 0, metrics->cluster_count * sizeof(double));
    for (uint32_t repeat = 0; repeat < metrics->rows.repeats; repeat++) {
        for (uint32_t class = first; class < end; class ++) {
            ranking rows = rank_rows(metrics, probabilities, class, metrics->rows.starts[repeat],
                                     metrics->rows.starts[repeat + 1]);
            if (rows.inside == 0 || rows.outside == 0)
                continue;
            areas += measure_area(&rows);
            inverse_rows += rows.count / (3 * rows.inside * rows.outside); /* as on noise */
            count++;
        }
    }
    if (count == 0)
        return EW_NO_ESTIMATE;
    for (uint32_t cluster = 0; cluster < metrics->cluster_count; cluster++)
        metrics->cluster_sums[cluster] /= count;
    /* Two classes have one curve between them. */
    double curves = fmax(1, count / metrics->rows.repeats - 1);
    return ew_metrics_share(metrics, areas / count, inverse_rows / count / curves);
}

/* Of all repeats together. */
static bool draw_curve(const ew_metrics *metrics, const float *probabilities, uint32_t class,
                       ew_arena *arena, ew_class_scores *scores) {
    ranking rows = rank_rows(metrics, probabilities, class, 0, metrics->rows.count);
    if (rows.inside == 0 || rows.outside == 0)
        return true;
    ew_roc_point *curve = ew_arena_allocate(arena, CURVE_POINTS + 3, sizeof *curve);
    if (!curve)
        return false;
    size_t count = 1;
    double inside = 0, outside = 0, drawn = 0, area = 0;
    for (tie at = tie_at(&rows, 0); at.begin < rows.count; at = tie_at(&rows, at.end)) {
        inside += at.inside;
        outside += at.outside;
        area += at.inside / rows.inside * inside / (inside + outside);
        ew_roc_point point = {outside / rows.outside, inside / rows.inside};
        double way = point.false_positive_rate + point.true_positive_rate;
        if (way - drawn >= 2.0 / CURVE_POINTS || at.end == rows.count) {
            curve[count++] = point;
            drawn = way;
        }
    }
    scores->average_precision = area;
    scores->roc = curve;
    scores->roc_count = count;
    return true;
}

bool ew_metrics_classes(const ew_metrics *metrics, ew_row_predictions predicted,
                        const uint32_t *codes, uint32_t places, ew_arena *arena,
                        ew_class_report *report) {
    if (!predicted.probabilities)
        return true;
    ew_class_scores *all = ew_arena_allocate(arena, places, sizeof *all);
    size_t *confusion = ew_arena_allocate(arena, (size_t)places * places, sizeof *confusion);
    if (!all || !confusion)
        return false;
    *report = (ew_class_report){.classes = places, .by_class = all, .confusion = confusion};
    for (uint32_t place = 0; place < places; place++) {
        all[place].sensitivity = all[place].specificity = all[place].auc = EW_NO_ESTIMATE;
        all[place].precision = EW_NO_ESTIMATE;
        all[place].average_precision = NAN;
    }
    for (uint32_t i = 0; i < metrics->rows.starts[1]; i++) {
        size_t truth = codes[(size_t)metrics->rows.truth[i]];
        confusion[truth * places + codes[(size_t)predicted.values[i]]]++;
        all[truth].rows++;
    }
    for (uint32_t class = 0; class < metrics->rows.classes; class ++) {
        ew_class_scores *scores = &all[codes[class]];
        scores->sensitivity = ew_metrics_side(metrics, predicted.values, class, true);
        scores->specificity = ew_metrics_side(metrics, predicted.values, class, false);
        scores->precision = ew_metrics_precision(metrics, predicted.values, class);
        scores->auc = mean_auc(metrics, predicted.probabilities, class, class + 1);
        if (!draw_curve(metrics, predicted.probabilities, class, arena, scores))
            return false;
    }
    return true;
}

ew_scores ew_metrics_scores(const ew_metrics *metrics, ew_row_predictions predicted) {
    ew_scores scores = ew_metrics_of_values(metrics, predicted.values);
    if (predicted.values && predicted.probabilities && metrics->rows.classes)
        scores.auc = mean_auc(metrics, predicted.probabilities, 0, metrics->rows.classes);
    return scores;
}
