/* ew_select: runs the study, then its permutations, and assembles the result. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "select/notes.h"
#include "select/prepare/bands.h"
#include "select/study/checkpoint.h"
#include "select/study/distributed.h"
#include "select/study/revalidation.h"
#include "select/targets/target.h"
#include "select/validate/row_order.h"
#include "select/validate/verdict.h"

/* No other folds could score clearly above an interval that reaches this. */
static const double CEILING = 0.99;

typedef struct owned_selection {
    ew_selection selection;
    ew_arena arena;
} owned_selection;

static ew_status test_by_permutation(ew_study *study, ew_select_ranks *ranks,
                                     const ew_select_options *asked, ew_held_out *held_out,
                                     ew_error *error) {
    EW_TRY(ranks->world ? ew_select_ranks_permute(ranks, error)
                        : ew_study_permute_all(study, asked, error));
    if (study->permuted < study->options.permutations)
        study->selection->stop = EW_STOP_INTERRUPTED;
    ew_permutation_test *test = ew_arena_allocate(study->results, 1, sizeof *test);
    if (!test)
        return EW_FAIL_MEMORY(error);
    double observed = ew_headline(held_out->by_repeat).value, as_good = 1;
    for (uint32_t i = 0; i < study->permuted; i++)
        as_good += !(study->null_scores[i] < observed - 1e-12); /* a tie or NaN counts against us */
    *test = (ew_permutation_test){.count = study->permuted,
                                  .observed = observed,
                                  .scores = study->null_scores,
                                  .p_value = as_good / (study->permuted + 1)};
    held_out->permutation = test;
    return EW_OK;
}

/* The headline stays that of contiguous folds, which is the cautious one. */
static ew_status try_shuffled_folds(ew_study *study, ew_select_options asked, ew_held_out *held_out,
                                    ew_error *error) {
    const ew_kernels kernels = ew_kernels_of(study->scope.runtime);
    ew_estimate headline = ew_headline(&held_out->selection);
    bool matters = study->problem.time_ordered && !held_out->beats_chance;
    if (!matters && !ew_order_may_matter(&kernels, &study->problem, held_out->folds,
                                         held_out->fold_of, &matters))
        return EW_FAIL_MEMORY(error);
    if (!matters || headline.high > CEILING)
        return EW_OK;
    ew_scores *scores = ew_arena_allocate(study->results, 1, sizeof *scores);
    if (!scores)
        return EW_FAIL_MEMORY(error);
    asked.order = EW_ORDER_INDEPENDENT;
    asked.folds = study->options.folds;
    if (!study->evolution.interrupted)
        EW_TRY(ew_study_validate_again(study, asked, study->problem.table, true, scores, error));
    if (study->evolution.interrupted)
        study->selection->stop = EW_STOP_INTERRUPTED;
    else if (ew_headline(scores).value > headline.high)
        held_out->shuffled = scores;
    return EW_OK;
}

/* The rule of one standard error, as in glmnet. */
static void find_smallest(ew_selection *selection, ew_held_out *held_out) {
    ew_estimate headline = ew_headline(&held_out->selection);
    double least = headline.value - (headline.value - headline.low) / 2;
    const ew_size_scores *size = held_out->by_size, *end = size + held_out->size_count;
    while (size < end && !(ew_headline(&size->search).value >= least))
        size++;
    if (size == end || size->size >= selection->selected->group_count || !held_out->beats_chance)
        return;
    for (const ew_front_point *point = selection->front;
         point < selection->front + selection->front_count; point++)
        if (point->group_count <= size->size &&
            (!selection->smallest || point->loss < selection->smallest->loss))
            selection->smallest = point;
    held_out->smallest = selection->smallest ? size : NULL;
}

/* The study sees only the transformed table. It points into itself, so it must stay where it is. */
typedef struct transformed_table {
    ew_source source;
    ew_table given, table;
    ew_arena memory;
} transformed_table;

static ew_status transform(const ew_table *table, ew_select_options *asked, transformed_table *own,
                           ew_selection *selection, ew_error *error) {
    ew_transformation *transformation = &own->source.transformation;
    own->given = *table;
    EW_TRY(ew_pack_target(&own->given, &own->memory, error));
    own->source.table = table = &own->given;
    own->table = *table;
    EW_TRY(ew_settle_transformation(table, asked, &own->memory, transformation, error));
    asked->transform = transformation->kind;
    if (transformation->kind == EW_TRANSFORM_NONE)
        return EW_OK;
    for (size_t feature = 0; feature < table->features; feature++)
        selection->transformed += ew_transforms(transformation, feature);
    selection->thinned_depth = transformation->most_depth;
    return ew_transform_table(transformation, table, &own->memory, &own->table, error);
}

static ew_status run(ew_study *study, ew_select_ranks *ranks, const ew_table *table,
                     ew_select_options *asked, transformed_table *transformed, ew_error *error) {
    ew_transform asked_transform = asked->transform;
    EW_TRY(ew_check_layout(table, error));
    EW_TRY(ew_cut_bands(table, asked, study->results, error));
    if (asked->bands)
        study->selection->bands = asked->feature_groups;
    study->selection->threshold = NAN;
    if (asked->resume && asked->checkpoint)
        EW_TRY(ew_study_recall_defaults(study, table, asked, error));
    EW_TRY(transform(table, asked, transformed, study->selection, error));
    study->options = *asked;
    study->scope.source = &transformed->source;
    EW_TRY(ew_study_open(study, &transformed->table, error));
    ew_select_options *options = &study->options;
    study->share = 1 / (1 + options->permutations * ew_permutation_share(study));
    if (options->checkpoint)
        EW_TRY(ew_study_open_checkpoint(study, error));
    EW_TRY(ew_select_ranks_open(ranks, study, asked, error));
    ew_held_out *held_out;
    EW_TRY(ew_study_run(study, ranks->world ? &ranks->stages : NULL, &held_out, error));
    if (held_out && options->permutations)
        EW_TRY(test_by_permutation(study, ranks, asked, held_out, error));
    if (held_out && !options->scorer) /* whose fits are too dear to repeat unasked */
        EW_TRY(try_shuffled_folds(study, *asked, held_out, error));
    if (held_out && !ew_write_verdict(held_out, study->problem.target, options->fitness.neighbours,
                                      study->results))
        return EW_FAIL_MEMORY(error);
    study->selection->held_out = held_out;
    if (held_out)
        find_smallest(study->selection, held_out);
    if (ew_has_spectra(options) &&
        !(study->selection->spectrum = ew_mean_spectrum(table, study->results)))
        return EW_FAIL_MEMORY(error);
    ew_select_options *used = &study->selection->options;
    ew_fitness searched = used->fitness.kind;
    *used = *options;
    used->fitness.kind = searched;
    used->keep = NULL;
    used->feature_groups = (ew_feature_groups){.count = options->feature_groups.count};
    used->costs = NULL;
    used->checkpoint = NULL;
    used->scorer = NULL;
    used->progress = NULL;
    used->user = NULL;
    return ew_write_notes(study, asked_transform) ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_select(ew_runtime *runtime, const ew_table *table, const ew_select_options *options,
                    ew_selection **selection, ew_error *error) {
    *selection = NULL;
    owned_selection *result = calloc(1, sizeof *result);
    if (!result)
        return EW_FAIL_MEMORY(error);
    ew_study study = {.scope.runtime = runtime,
                      .is_alone = !ew_runtime_world(runtime),
                      .selection = &result->selection,
                      .results = &result->arena,
                      .evolution.started = ew_clock_seconds()};
    ew_select_options asked = *options;
    transformed_table transformed = {0};
    ew_select_ranks ranks = {0};
    ew_status status = run(&study, &ranks, table, &asked, &transformed, error);
    ew_select_ranks_close(&ranks);
    ew_study_close(&study);
    ew_arena_free(&transformed.memory);
    if (status == EW_OK)
        *selection = &result->selection;
    else
        ew_selection_free(&result->selection);
    return status;
}

void ew_selection_free(ew_selection *selection) {
    owned_selection *owned = (owned_selection *)selection;
    if (owned)
        ew_arena_free(&owned->arena);
    free(owned);
}
