#include "cli/scores.h"

#include <math.h>

enum { LABEL_WIDTH = 24, FIGURE_WIDTH = 25, MOST_CLASS_LINES = 12 };

json_t *interval_json(const char *name, ew_estimate figure) {
    return json_pack("{so s+o}", name, ew_json_figure(figure.value), name, "_interval",
                     isnan(figure.value) ? json_null()
                                         : json_pack("[oo]", ew_json_figure(figure.low),
                                                     ew_json_figure(figure.high)));
}

json_t *scores_json(const ew_scores *scores, bool classes, bool ranked) {
    if (!classes)
        return interval_json("r2", scores->r2);
    json_t *all = ew_json_merge(interval_json("accuracy", scores->accuracy),
                                interval_json("balanced_accuracy", scores->balanced_accuracy));
    return ranked ? ew_json_merge(all, interval_json("auc", scores->auc)) : all;
}

static json_t *class_json(const char *name, const ew_class_scores *scores) {
    json_t *curve = json_array();
    for (size_t i = 0; i < scores->roc_count; i++)
        ew_json_push(&curve, json_pack("[ff]", scores->roc[i].false_positive_rate,
                                       scores->roc[i].true_positive_rate));
    json_t *own = json_pack("{ss so}", "class", name, "rows", ew_json_count(scores->rows));
    own = ew_json_merge(own, interval_json("sensitivity", scores->sensitivity));
    own = ew_json_merge(own, interval_json("specificity", scores->specificity));
    own = ew_json_merge(own, interval_json("auc", scores->auc));
    ew_json_put(&own, "roc", curve);
    return own;
}

json_t *class_report_json(const ew_dataset *dataset, const ew_class_report *report) {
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

json_t *class_names_json(const ew_dataset *dataset, uint32_t classes) {
    json_t *names = classes ? json_array() : json_null();
    for (uint32_t class = 0; class < classes; class ++)
        ew_json_push(&names, json_string(ew_dataset_class_name(dataset, class)));
    return names;
}

double headline_of(const ew_scores *scores) {
    return isnan(scores->accuracy.value) ? scores->r2.value : scores->balanced_accuracy.value;
}

model_words describe_model(ew_model_kind model, bool classes, uint32_t neighbours) {
    model_words words = {"k-NN"};
    if (model == EW_MODEL_BLEND)
        snprintf(words.text, sizeof words.text, "%s",
                 classes ? "the LDA blend" : "a Gaussian process");
    else if (model == EW_MODEL_LINEAR)
        snprintf(words.text, sizeof words.text, "%s regression", classes ? "logistic" : "ridge");
    else if (neighbours)
        snprintf(words.text, sizeof words.text, "%u-NN", neighbours);
    return words;
}

static void print_estimates(FILE *stream, const char *label, const ew_estimate *figures,
                            size_t count) {
    int column = fprintf(stream, "  %s", label);
    for (size_t i = 0; i < count; i++) {
        int gap = 2 + LABEL_WIDTH + (int)i * FIGURE_WIDTH - column;
        if (!isnan(figures[i].value))
            column += fprintf(stream, "%*s%.3f (%.3f to %.3f)", gap > 1 ? gap : 1, "",
                              figures[i].value, figures[i].low, figures[i].high);
    }
    fputc('\n', stream);
}

static void print_titles(FILE *stream, const char *first, const char *second) {
    fprintf(stream, "  %*s%-*s%-*sAUC\n", LABEL_WIDTH, "", FIGURE_WIDTH, first, FIGURE_WIDTH,
            second);
}

void print_score_titles(FILE *stream, bool classes) {
    if (classes)
        print_titles(stream, "accuracy", "balanced accuracy");
    else
        fprintf(stream, "  %*sR2\n", LABEL_WIDTH, "");
}

void print_scores(FILE *stream, const char *label, const ew_scores *scores) {
    ew_estimate figures[] = {scores->accuracy, scores->balanced_accuracy, scores->auc};
    if (isnan(scores->accuracy.value))
        figures[0] = scores->r2;
    print_estimates(stream, label, figures, 3);
}

void print_class_report(FILE *stream, const ew_dataset *dataset, const ew_class_report *report) {
    if (report->classes)
        print_titles(stream, "sensitivity", "specificity");
    for (uint32_t class = 0; class < report->classes && class < MOST_CLASS_LINES; class ++) {
        const ew_class_scores *own = &report->by_class[class];
        print_estimates(stream, ew_dataset_class_name(dataset, class),
                        (ew_estimate[]){own->sensitivity, own->specificity, own->auc}, 3);
    }
    if (report->classes > MOST_CLASS_LINES)
        fprintf(stream, "  and %u more classes, which --json lists\n",
                report->classes - MOST_CLASS_LINES);
}
