/* The result as a person reads it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/select/output.h"

enum { LINE_WIDTH = 100, SCORE_WIDTH = 26, MOST_FRONT_LINES = 12 };

static double headline(const ew_scores *scores) {
    return isnan(scores->accuracy.value) ? scores->r2.value : scores->balanced_accuracy.value;
}

const char *held_out_verdict(const ew_held_out *held_out, size_t index) {
    const char *verdicts[3] = {0};
    size_t count = 0;
    if (held_out->lead_over_time.low <= 0 && headline(&held_out->time_alone) > held_out->chance)
        verdicts[count++] = "The selection is no better than chance, as time alone predicts as "
                            "well: do not rely on it.";
    else if (!held_out->beats_chance)
        verdicts[count++] =
            "The selection is no better than chance on held-out rows: do not rely on it.";
    if (held_out->lead_over_filter.high < 0)
        verdicts[count++] =
            "The selection is no better than the ANOVA filter: it is clearly worse.";
    else if (held_out->lead_over_filter.low <= 0)
        verdicts[count++] =
            "The selection is no better than the ANOVA filter, within the uncertainty.";
    else if (held_out->beats_chance)
        verdicts[count++] = "The selection beats chance and the ANOVA filter.";
    if (held_out->lead_over_all_features.high < 0)
        verdicts[count++] = "Using all features scores clearly higher.";
    return index < count ? verdicts[index] : NULL;
}

static uint32_t folds_that_chose(const ew_held_out *held_out, uint32_t feature) {
    for (size_t i = 0; i < held_out->chosen_count; i++)
        if (held_out->chosen[i].feature == feature)
            return held_out->chosen[i].folds;
    return 0;
}

static void print_selected(const ew_dataset *dataset, const ew_selection *selection) {
    const ew_front_point *selected = selection->selected;
    const ew_held_out *held_out = selection->held_out;
    printf("\nSelected %zu of %zu features", selected->size, ew_dataset_table(dataset)->features);
    if (held_out)
        printf(", by how many of the %u folds chose them too", held_out->folds);
    puts(":");
    for (int folds = held_out ? (int)held_out->folds : 0; folds >= 0; folds--) {
        int column = 0, indent = 0;
        for (size_t i = 0; i < selected->size; i++) {
            if (held_out && folds_that_chose(held_out, selected->features[i]) != (uint32_t)folds)
                continue;
            const char *name = ew_dataset_feature_name(dataset, selected->features[i]);
            if (column == 0)
                column = indent = held_out ? printf("  %2d  ", folds) : printf("  ");
            else if ((size_t)column + strlen(name) + 3 > LINE_WIDTH)
                column = printf(",\n%*s", indent, "") - 2;
            else
                column += printf(", ");
            column += printf("%s", name);
        }
        if (column)
            putchar('\n');
    }
}

static int print_estimate(ew_estimate figure) {
    return printf("%.3f (%.3f to %.3f)", figure.value, figure.low, figure.high);
}

static void print_scores(const char *label, const ew_scores *scores) {
    printf("  %-26s", label);
    if (isnan(scores->accuracy.value)) {
        print_estimate(scores->r2);
    } else {
        printf("%*s", SCORE_WIDTH - print_estimate(scores->accuracy), "");
        print_estimate(scores->balanced_accuracy);
    }
    putchar('\n');
}

static void print_held_out(const ew_selection *selection) {
    const ew_held_out *held_out = selection->held_out;
    bool classes = !isnan(held_out->selection.accuracy.value);
    printf("\nHeld-out scores of %u-NN on %zu rows, with 95%% intervals; each fold ran its own "
           "search:\n",
           selection->options.fitness.neighbours, held_out->rows);
    printf("  %-26s%s\n", "", classes ? "accuracy                  balanced accuracy" : "R2");
    print_scores("this selection", &held_out->selection);
    print_scores("ANOVA filter, same size", &held_out->filter);
    print_scores("all features", &held_out->all_features);
    if (!isnan(held_out->lead_over_time.value))
        print_scores("nearest rows in time", &held_out->time_alone);
    printf("  %-*s%.3f\n", classes ? 26 + SCORE_WIDTH : 26, "chance", held_out->chance);
    for (size_t i = 0; held_out_verdict(held_out, i); i++)
        puts(held_out_verdict(held_out, i));
}

static bool holds_feature(const ew_front_point *point, uint32_t feature) {
    for (size_t i = 0; point && i < point->size; i++)
        if (point->features[i] == feature)
            return true;
    return false;
}

/* As many names as the line has room for, those that `before` lacks first. */
static void print_features(const ew_dataset *dataset, const ew_front_point *point,
                           const ew_front_point *before, int column) {
    size_t shown = 0;
    for (size_t i = 0; i < 2 * point->size; i++) {
        uint32_t feature = point->features[i < point->size ? i : i - point->size];
        if (holds_feature(before, feature) != (i >= point->size))
            continue;
        const char *name = ew_dataset_feature_name(dataset, feature);
        if (shown && (size_t)column + strlen(name) + strlen(",  and 00 more") > LINE_WIDTH) {
            printf(" and %zu more", point->size - shown);
            break;
        }
        column += shown++ ? printf(", ") : 0;
        column += printf("%s", name);
    }
    putchar('\n');
}

static int print_size_scores(const ew_held_out *held_out, size_t size) {
    for (size_t i = 0; i < held_out->size_count; i++)
        if (held_out->by_size[i].size == size)
            return printf("%8.3f%8.3f", headline(&held_out->by_size[i].search),
                          headline(&held_out->by_size[i].filter));
    return printf("%16s", "");
}

static bool is_worth_a_line(size_t size) {
    return size <= 5 || size == 7 || size == 15 || (size <= 50 && size % 10 == 0);
}

static void print_front(const ew_dataset *dataset, const ew_selection *selection) {
    const ew_held_out *held_out = selection->held_out;
    bool clustering = isnan(selection->selected->loss);
    if (clustering)
        printf("\nThe front, with hypervolume %.4f (* is selected: its clusters stand furthest "
               "apart):\n"
               "   size    within  between  features\n",
               selection->hypervolume);
    else if (held_out)
        printf("\nThe front (* is selected), with held-out %s at each size:\n"
               "   size  search   ANOVA  features\n",
               isnan(held_out->selection.accuracy.value) ? "R2" : "balanced accuracy");
    else
        puts(
            "\nThe front (* is selected). Validation was skipped, so there is no score to report:\n"
            "   size  features");
    size_t count = selection->front_count, step = count / MOST_FRONT_LINES + 1;
    const ew_front_point *before = NULL;
    for (size_t i = 0; i < count; i++) {
        const ew_front_point *point = &selection->front[i];
        bool wanted = count <= MOST_FRONT_LINES || i == 0 || i + 1 == count ||
                      (clustering ? i % step == 0 : is_worth_a_line(point->size));
        if (!wanted && point != selection->selected)
            continue;
        int column = printf(" %c%5zu", point == selection->selected ? '*' : ' ', point->size);
        if (clustering)
            column += printf("%10.1f%9.2f", point->within, point->between);
        else if (held_out && point == selection->selected)
            column +=
                printf("%8.3f%8.3f", headline(&held_out->selection), headline(&held_out->filter));
        else if (held_out)
            column += print_size_scores(held_out, point->size);
        column += printf("  ");
        print_features(dataset, point, before, column);
        before = point;
    }
}

static void print_remarks(const ew_dataset *dataset, const ew_selection *selection) {
    const ew_table *table = ew_dataset_table(dataset);
    for (size_t i = 0; i < selection->selected->size; i++)
        if (ew_dataset_feature_only_rises(dataset, selection->selected->features[i]))
            printf(
                "%s only rises down the rows; if it is a clock or a serial number, --ignore it.\n",
                ew_dataset_feature_name(dataset, selection->selected->features[i]));
    if (selection->merged_groups)
        printf("%zu groups were joined to others, with which they have identical rows.\n",
               selection->merged_groups);
    if (selection->time_ordered)
        puts("Rows were taken to follow each other in time, so none had a neighbour from its own "
             "stretch (--order).");
    if (selection->repeated_rows)
        printf("%zu rows repeat an earlier one; %s.\n", selection->repeated_rows,
               selection->repeats_separable
                   ? "so few patterns must repeat by chance, so they count as separate rows"
                   : "copies share a fold and are not each other's neighbours");
    if (selection->search_rows < table->rows)
        printf("The search scored subsets on a sample of %zu rows (--sample).\n",
               selection->search_rows);
    if (selection->candidates < table->features)
        printf("The search drew on %zu features; the others are constant or rank lowest.\n",
               selection->candidates);
    if (selection->stop == EW_STOP_TIME)
        printf("Time ran out at generation %u; --evaluations %" PRIu64 " repeats this result.\n",
               selection->generations, selection->evaluations);
    else if (selection->stop != EW_STOP_EVALUATIONS)
        printf("The search ended at generation %u: %s.\n", selection->generations,
               selection->stop == EW_STOP_STALL       ? "it had stalled"
               : selection->stop == EW_STOP_EXHAUSTED ? "no new subset was left to try"
                                                      : "it was interrupted");
}

void print_summary(const table_job *job, const ew_selection *selection) {
    print_selected(job->dataset, selection);
    if (selection->held_out)
        print_held_out(selection);
    print_front(job->dataset, selection);
    putchar('\n');
    print_remarks(job->dataset, selection);
    print_search_run(&job->run);
}
