/* Turns the folds' predictions into the report. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "select/explain/explain.h"
#include "select/validate/confounding.h"
#include "select/validate/metrics.h"
#include "select/validate/validation.h"

enum { STRETCHES_A_FOLD = 4 };

typedef struct reporter {
    const ew_validation *validation;
    const ew_problem *problem;
    size_t folds, outcomes; /* of a repeat, and of all */
    ew_metrics metrics;
    uint32_t *class_codes;
    ew_row_predictions headline, selection, other; /* room for all folds' rows, end to end */
    ew_arena *results, *work;
} reporter;

/* In a recording, a stretch of one of the first repeat's folds is a cluster. Runs of a class, or
 * groups, are clusters already, if they are few. NULL without memory. */
static const uint32_t *find_clusters(const reporter *work) {
    const ew_problem *problem = work->problem;
    if (!problem->time_ordered || problem->table->groups ||
        problem->unit_count <= work->folds * STRETCHES_A_FOLD)
        return problem->units;
    const uint32_t *fold_of = work->validation->fold_of;
    uint32_t *clusters = ew_arena_allocate(work->work, problem->table->rows, sizeof *clusters);
    struct {
        uint32_t rows, placed, leader;
    } *folds = ew_arena_allocate(work->work, work->folds, sizeof *folds);
    if (!clusters || !folds)
        return NULL;
    for (uint32_t row = 0; row < problem->table->rows; row++)
        folds[fold_of[row]].rows++;
    for (uint32_t row = 0; row < problem->table->rows; row++) {
        uint32_t fold = fold_of[row];
        if (folds[fold].placed++ % ew_divide_up(folds[fold].rows, STRETCHES_A_FOLD) == 0)
            folds[fold].leader = row;
        clusters[row] = folds[fold].leader;
    }
    return clusters;
}

static bool make_room(const reporter *work, ew_row_predictions *room) {
    ew_scored_rows rows = work->metrics.rows;
    size_t classes = ew_has_few_classes(work->problem) ? rows.classes : 0;
    room->values = ew_arena_allocate(work->work, rows.count, sizeof(double));
    room->probabilities = ew_arena_allocate(work->work, rows.count * classes, sizeof(float));
    return room->values && room->probabilities;
}

static bool start(reporter *work) {
    const ew_problem *problem = work->problem;
    const ew_fold_outcome *outcomes = work->validation->outcomes;
    uint32_t repeats = work->validation->scope->options->repeats, count = 0;
    uint32_t classes = ew_has_classes(problem) ? problem->stratum_count : 0;
    for (size_t i = 0; i < work->outcomes; i++)
        count += outcomes[i].tests.count;
    const uint32_t *cluster_of = find_clusters(work);
    double *truth = ew_arena_allocate(work->work, count, sizeof *truth);
    uint32_t *clusters = ew_arena_allocate(work->work, count, sizeof *clusters);
    uint32_t *starts = ew_arena_allocate(work->work, (size_t)repeats + 1, sizeof *starts);
    work->class_codes = ew_arena_allocate(work->work, classes, sizeof *work->class_codes);
    if (!cluster_of || !truth || !clusters || !starts || !work->class_codes)
        return false;
    ew_list_class_codes(problem, work->class_codes);
    for (uint32_t i = 0, at = 0; i < work->outcomes; i++) {
        for (uint32_t k = 0; k < outcomes[i].tests.count; k++, at++) {
            uint32_t row = outcomes[i].tests.rows[k];
            truth[at] = problem->target->truth(problem, row);
            clusters[at] = cluster_of[row];
        }
        starts[i / work->folds + 1] = at;
    }
    ew_scored_rows rows = {count,
                           classes,
                           truth,
                           clusters,
                           problem->table->rows,
                           repeats,
                           starts,
                           true,
                           problem->target->scoring};
    return ew_metrics_init(&work->metrics, rows, work->work) && make_room(work, &work->headline) &&
           make_room(work, &work->selection) && make_room(work, &work->other);
}

/* Returns `room`, less what the entry lacks. */
static ew_row_predictions gather(const reporter *work, size_t entry, ew_row_predictions room) {
    const ew_fold_outcome *outcomes = work->validation->outcomes;
    size_t classes = work->metrics.rows.classes;
    if (!outcomes->predicted[entry].values)
        return (ew_row_predictions){0};
    if (entry >= EW_FIRST_BY_SIZE || !outcomes->predicted[entry].probabilities)
        room.probabilities = NULL;
    for (size_t i = 0, at = 0; i < work->outcomes; at += outcomes[i++].tests.count) {
        ew_row_predictions own = outcomes[i].predicted[entry];
        size_t rows = outcomes[i].tests.count;
        memcpy(room.values + at, own.values, rows * sizeof(double));
        if (room.probabilities)
            memcpy(room.probabilities + at * classes, own.probabilities,
                   rows * classes * sizeof(float));
    }
    return room;
}

static ew_standing compare_entry(const reporter *work, size_t entry, const double *selection) {
    ew_row_predictions own = gather(work, entry, work->other);
    return (ew_standing){.scores = ew_metrics_scores(&work->metrics, own),
                         .lead = ew_metrics_lead(&work->metrics, selection, own.values),
                         .headline_lead =
                             ew_metrics_lead(&work->metrics, work->headline.values, own.values)};
}

static bool score_model(const reporter *work, ew_model_kind model, const ew_model_scores **scored) {
    ew_row_predictions selection = gather(work, ew_entry_of(model, EW_SELECTION), work->selection);
    if (!selection.values)
        return true;
    ew_model_scores *scores = ew_arena_allocate(work->results, 1, sizeof *scores);
    for (ew_contender contender = 0; scores && contender < EW_CONTENDERS; contender++)
        scores->standings[contender] =
            compare_entry(work, ew_entry_of(model, contender), selection.values);
    *scored = scores;
    return scores &&
           ew_metrics_classes(&work->metrics, selection, work->class_codes,
                              work->problem->table->classes, work->results, &scores->report);
}

static bool score_baseline(const reporter *work, size_t entry, const ew_standing **scored) {
    if (!work->validation->outcomes->predicted[entry].values)
        return true;
    ew_standing *standing = ew_arena_allocate(work->results, 1, sizeof *standing);
    if (standing)
        *standing = compare_entry(work, entry, work->headline.values);
    *scored = standing;
    return standing != NULL;
}

static bool score_repeats(const reporter *work, ew_held_out *report) {
    ew_scores *all = ew_arena_allocate(work->results, report->repeats, sizeof *all);
    bool done = all != NULL;
    for (uint32_t repeat = 0; done && repeat < report->repeats; repeat++) {
        ew_scored_rows rows = work->metrics.rows;
        size_t first = rows.starts[repeat];
        uint32_t bounds[] = {0, rows.starts[repeat + 1] - rows.starts[repeat]};
        ew_row_predictions own = {work->headline.values + first, work->headline.probabilities};
        if (own.probabilities)
            own.probabilities += first * rows.classes;
        rows = (ew_scored_rows){bounds[1],
                                rows.classes,
                                rows.truth + first,
                                rows.clusters + first,
                                rows.cluster_bound,
                                1,
                                bounds,
                                true,
                                rows.scoring};
        ew_arena memory = {0};
        ew_metrics metrics;
        done = ew_metrics_init(&metrics, rows, &memory);
        if (done)
            all[repeat] = ew_metrics_scores(&metrics, own);
        ew_arena_free(&memory);
    }
    report->by_repeat = all;
    return done;
}

static bool score_sizes(const reporter *work, ew_held_out *report) {
    const ew_validation *validation = work->validation;
    ew_size_scores *curve = ew_arena_allocate(work->results, validation->size_count, sizeof *curve);
    for (size_t i = 0; curve && i < validation->size_count; i++) {
        ew_scores *scores[EW_ENTRIES_A_SIZE] = {&curve[i].search, &curve[i].filter,
                                                &curve[i].lasso};
        for (size_t k = 0; k < EW_ENTRIES_A_SIZE; k++)
            *scores[k] = ew_metrics_scores(
                &work->metrics,
                gather(work, EW_FIRST_BY_SIZE + i * EW_ENTRIES_A_SIZE + k, work->other));
        curve[i].size = validation->sizes[i];
        for (size_t k = 0; k < work->outcomes; k++)
            curve[i].cost += ew_choice_within(&validation->outcomes[k].choice, curve[i].size)->cost;
        curve[i].cost /= (double)work->outcomes;
    }
    report->by_size = curve;
    report->size_count = validation->size_count;
    return curve != NULL;
}

static int commonest_first(const void *a, const void *b) {
    const ew_group_count *first = a, *second = b;
    int by_folds = ew_compare_indices(&second->folds, &first->folds);
    return by_folds ? by_folds : ew_compare_indices(&first->group, &second->group);
}

static bool count_choices(const reporter *work, ew_held_out *report) {
    const ew_fold_outcome *outcomes = work->validation->outcomes;
    size_t total = 0;
    for (size_t i = 0; i < work->outcomes; i++)
        total += outcomes[i].choice.selected->group_count;
    ew_front_point *choices = ew_arena_allocate(work->results, work->outcomes, sizeof *choices);
    ew_group_count *counts = ew_arena_allocate(work->results, total, sizeof *counts);
    uint32_t *items = ew_arena_allocate(work->work, total, sizeof *items), *next = items;
    if (!choices || !counts || !items)
        return false;
    for (size_t i = 0; i < work->outcomes; i++) {
        choices[i] = *outcomes[i].choice.selected;
        next = mempcpy(next, choices[i].groups, choices[i].group_count * sizeof *next);
    }
    qsort(items, total, sizeof *items, ew_compare_indices);
    for (size_t i = 0; i < total; i++) {
        if (i == 0 || items[i] != items[i - 1])
            counts[report->chosen_count++].group = items[i];
        counts[report->chosen_count - 1].folds++;
    }
    qsort(counts, report->chosen_count, sizeof *counts, commonest_first);
    report->chosen = counts;
    report->fold_choices = choices;
    return true;
}

static ew_feature_list items_of(const ew_fold_outcome *outcome, bool lasso) {
    const ew_front_point *chosen = outcome->choice.selected;
    return lasso ? outcome->lasso : (ew_feature_list){chosen->groups, chosen->group_count};
}

static double mean_overlap(const reporter *work, bool lasso) {
    const ew_fold_outcome *outcomes = work->validation->outcomes;
    double sum = 0, pairs = 0;
    for (size_t i = 0; i < work->outcomes && items_of(outcomes, lasso).count; i++) {
        for (size_t k = i - i % work->folds; k < i; k++, pairs++) {
            ew_feature_list a = items_of(&outcomes[i], lasso), b = items_of(&outcomes[k], lasso);
            size_t shared = 0;
            for (size_t in_a = 0, in_b = 0; in_a < a.count && in_b < b.count;) {
                int order = ew_compare_indices(&a.features[in_a], &b.features[in_b]);
                shared += order == 0;
                in_a += order <= 0;
                in_b += order >= 0;
            }
            sum += (double)shared / (double)(a.count + b.count - shared);
        }
    }
    return pairs > 0 ? sum / pairs : NAN;
}

static bool check_confounders(const reporter *work, bool *beats) {
    const ew_scope *scope = work->validation->scope;
    size_t rows = work->problem->table->rows,
           entry = ew_entry_of(scope->options->model, EW_SELECTION);
    double *predictions = ew_arena_allocate(work->work, rows, sizeof *predictions);
    for (size_t row = 0; predictions && row < rows; row++)
        predictions[row] = NAN;
    for (size_t fold = 0; predictions && fold < work->folds; fold++) {
        const ew_fold_outcome *own = &work->validation->outcomes[fold];
        for (uint32_t i = 0; i < own->tests.count; i++)
            predictions[own->tests.rows[i]] = own->predicted[entry].values[i];
    }
    return predictions && ew_beats_confounders(scope, predictions, beats);
}

static bool explain(const reporter *work, ew_held_out *report) {
    ew_pooled_folds pooled = {work->validation, &work->metrics, work->headline, work->class_codes};
    return work->validation->brief ||
           (ew_list_predictions(&pooled, report) && ew_diagnose(&pooled, report) &&
            ew_score_subjects(&pooled, report) &&
            ew_find_risk_groups(&work->metrics, work->headline.values, work->results,
                                &report->risk_groups));
}

ew_held_out *ew_validation_report(ew_validation *validation) {
    const ew_select_options *options = validation->scope->options;
    reporter work = {.validation = validation,
                     .problem = validation->scope->problem,
                     .folds = (size_t)options->folds,
                     .outcomes = (size_t)options->folds * options->repeats,
                     .results = validation->results,
                     .work = &validation->work};
    ew_held_out *report = ew_arena_allocate(work.results, 1, sizeof *report);
    if (!report || !start(&work))
        return NULL;
    work.headline = gather(&work, ew_entry_of(options->model, EW_SELECTION), work.headline);
    *report = (ew_held_out){.folds = (uint32_t)work.folds,
                            .repeats = options->repeats,
                            .rows = work.metrics.rows.starts[1],
                            .fold_of = validation->fold_of,
                            .selection = ew_metrics_scores(&work.metrics, work.headline),
                            .chance = work.problem->target->scoring->chance /
                                      work.metrics.present_classes,
                            .overlap = mean_overlap(&work, false),
                            .lasso_overlap = mean_overlap(&work, true)};
    if (!score_model(&work, EW_MODEL_KNN, &report->knn) ||
        !score_model(&work, EW_MODEL_LINEAR, &report->linear) ||
        !score_model(&work, EW_MODEL_BLEND, &report->blend) ||
        !score_baseline(&work, EW_TIME_ALONE, &report->time_alone) ||
        !score_baseline(&work, EW_CONFOUNDERS_ALONE, &report->confounders_alone) ||
        !score_baseline(&work, EW_KEPT_ALONE, &report->kept_alone) ||
        !score_baseline(&work, EW_PLS, &report->pls) || !explain(&work, report) ||
        !score_repeats(&work, report) || !score_sizes(&work, report) ||
        !count_choices(&work, report))
        return NULL;
    const ew_model_scores *by_kind[EW_MODEL_KINDS] = {NULL, report->knn, report->linear,
                                                      report->blend};
    report->headline = by_kind[options->model];
    report->beats_chance = ew_headline(&report->selection).low > report->chance &&
                           (!report->time_alone || report->time_alone->lead.low > 0);
    const ew_problem *problem = work.problem;
    bool doubtful =
        report->beats_chance && problem->table->confounders && ew_has_few_classes(problem);
    return !doubtful || check_confounders(&work, &report->beats_chance) ? report : NULL;
}
