#include "select/split.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "select/fitness/fitness.h"
#include "select/prepare/condense.h"
#include "select/rows/folds.h"
#include "select/rows/order.h"
#include "select/search/prices.h"
#include "select/validate/confounding.h"

enum {
    /* These keep validation's time linear in the rows, and its memory small with many classes. */
    MOST_REFERENCES = 16384,
    MOST_TESTS = 20480, /* of all folds together */
    CLASSES_AT_MOST_TESTS = 20,
    TIME_BLOCKS = 5,
    STAND_IN_ROWS = 640,
    LEAST_CANDIDATE_BYTES = 8 << 20,
    CANDIDATE_SHARE = 12,           /* of the table */
    LEAST_SPARSE_BYTES = 384 << 20, /* a sparser table gets the shares of one this large */
    BASELINE_SHARE = 3,
    SHORTLIST_A_PLACE = 4,
    TUNED_SHORTLIST_A_PLACE = 3,
    SHORTLIST_EXTRA = 20,
    INNER_FOLDS = 4 * EW_INNER_PARTS
};

size_t ew_candidate_bytes(const ew_problem *problem) {
    size_t table_bytes = problem->table->rows * problem->table->features * sizeof(float);
    /* Without labels there is no ranking to cut by. */
    if (!problem->target)
        return SIZE_MAX;
    if (problem->sparse_bytes)
        table_bytes = ew_min(table_bytes, ew_max(LEAST_SPARSE_BYTES, problem->sparse_bytes));
    return ew_max(LEAST_CANDIDATE_BYTES, table_bytes / CANDIDATE_SHARE);
}

static size_t shortlist_length(const ew_problem *problem, const ew_select_options *options,
                               uint32_t size) {
    size_t a_place = problem->fitness_type->tuned ? TUNED_SHORTLIST_A_PLACE : SHORTLIST_A_PLACE;
    return options->keep_count + a_place * ew_free_places(options, size) + SHORTLIST_EXTRA;
}

ew_feature_list ew_tuned_path(const ew_tuning *tuning, uint32_t number) {
    ew_feature_list path = {tuning->paths + (size_t)number * tuning->size, 0};
    while (path.count < tuning->size && path.features[path.count] != UINT32_MAX)
        path.count++;
    return path;
}

const ew_fitness_type *ew_split_fitness(const ew_split *split) {
    return ew_fitness_type_of(split->tuning.fitness);
}

bool ew_makes_shortlists(const ew_scope *scope) {
    return scope->options->resamples || scope->problem->fitness_type->tuned;
}

size_t ew_split_screen_bytes(const ew_problem *problem) {
    return ew_scaler_bytes(problem->table) + problem->items * (sizeof(uint32_t) + sizeof(float)) +
           ew_min(problem->table->rows, MOST_REFERENCES + MOST_TESTS) * sizeof(uint32_t);
}

size_t ew_split_view_bytes(const ew_problem *problem, const ew_select_options *options) {
    size_t stride = ew_round_up(ew_min(problem->table->rows, options->sample), EW_TILE);
    if (problem->fitness_type->tuned) /* its views hold products */
        stride = ew_min(problem->items, shortlist_length(problem, options, options->max_features)) +
                 EW_TILE;
    size_t dimensions = 0;
    for (uint32_t item = 0; item < problem->items; item++)
        dimensions += ew_item_dimensions(problem, item);
    size_t bytes = dimensions * stride * sizeof(float), an_item = bytes / ew_max(problem->items, 1);
    size_t least = ew_min(bytes, an_item * 2 * options->max_features);
    if (!options->resamples && !problem->fitness_type->tuned)
        return ew_max(least, ew_min(bytes, ew_candidate_bytes(problem)));
    size_t views = (size_t)options->resamples + 1;
    bytes = ew_min(bytes, an_item * shortlist_length(problem, options, options->max_features));
    return ew_max(views * least, ew_min(views * bytes, 2 * ew_candidate_bytes(problem)));
}

uint32_t ew_count_affordable(const ew_scope *scope, const uint32_t *ranking, size_t count,
                             size_t rows, size_t bytes) {
    size_t affordable = bytes / (ew_round_up(rows, EW_TILE) * sizeof(float)), taken = 0;
    for (size_t dimensions = 0; taken < count; taken++) {
        dimensions += ew_item_dimensions(scope->problem, ranking[taken]);
        if (dimensions > affordable && taken >= 2 * (size_t)scope->options->max_features)
            break;
    }
    return (uint32_t)ew_max(1, taken);
}

static uint32_t most_tests(const ew_scope *scope) {
    const ew_problem *problem = scope->problem;
    size_t classes = ew_has_few_classes(problem) ? problem->table->classes : 0;
    size_t rows =
        (size_t)MOST_TESTS * CLASSES_AT_MOST_TESTS / ew_max(CLASSES_AT_MOST_TESTS, classes);
    return (uint32_t)(rows / (size_t)scope->options->folds);
}

size_t ew_most_baseline_dimensions(const ew_scope *scope) {
    const ew_problem *problem = scope->problem;
    if (!problem->sparse_bytes || !scope->options->folds)
        return SIZE_MAX;
    size_t bytes = ew_max(2 * (size_t)LEAST_SPARSE_BYTES, problem->sparse_bytes) / BASELINE_SHARE;
    size_t rows = ew_min(problem->table->rows,
                         ew_max(MOST_REFERENCES, scope->options->sample) + most_tests(scope));
    size_t dimensions = 0;
    for (size_t feature = 0; feature < problem->table->features; feature++)
        dimensions += ew_feature_dimensions(problem->table, feature);
    return ew_designs_bytes(dimensions, rows, 0) > bytes ? bytes / (rows * sizeof(float))
                                                         : SIZE_MAX;
}

static bool list_rows(const ew_scope *scope, ew_split *split) {
    const ew_problem *problem = scope->problem;
    const uint32_t *fold_of = split->fold_of;
    uint32_t rows = (uint32_t)problem->table->rows, held_out = 0;
    uint32_t *sorted = ew_allocate(rows, sizeof *sorted);
    if (!sorted)
        return false;
    for (uint32_t row = 0; fold_of && row < rows; row++)
        held_out += fold_of[row] == split->fold;
    ew_row_list tests = {sorted, 0}, training = {sorted + held_out, 0};
    for (uint32_t row = 0; row < rows; row++) {
        ew_row_list *list = fold_of && fold_of[row] == split->fold ? &tests : &training;
        list->rows[list->count++] = row;
    }
    bool done =
        ew_sample_rows(problem, training, (uint32_t)ew_max(MOST_REFERENCES, scope->options->sample),
                       0, EW_FOR_REFERENCES, &split->references) &&
        (!fold_of || ew_sample_rows(problem, tests, most_tests(scope), problem->seed,
                                    EW_FOR_TEST_ROWS, &split->tests));
    free(sorted);
    return done;
}

ew_status ew_split_screen(const ew_scope *scope, ew_split *split, ew_error *error) {
    const ew_problem *problem = scope->problem;
    const ew_select_options *options = scope->options;
    if (!list_rows(scope, split))
        return EW_FAIL_MEMORY(error);
    ew_screen *screen = &split->screen;
    EW_TRY(ew_screen_features(scope->runtime, problem, split->references, options, screen, error));
    if (!split->fold_of && screen->useful == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "every %sfeature is constant" EW_OWN_WORDS ", so none can be chosen",
                       options->max_cost > 0 ? "affordable " : "",
                       problem->table->confounders ? " after --adjust" : "");
    if (!ew_is_time_ordered(ew_split_kernels(split), problem, options->order, split->references,
                            &split->time_ordered))
        return EW_FAIL_MEMORY(error);
    if (problem->target && problem->table->confounders && ew_has_few_classes(problem) &&
        !ew_is_confounded(problem, &screen->scaler, split->references, &split->confounded))
        return EW_FAIL_MEMORY(error);
    if (problem->target && ew_has_few_classes(problem) && (problem->finds_pairs || !split->fold_of))
        EW_TRY(ew_scan_pairs(scope, screen, split->references, split->time_ordered, &split->pairs,
                             error));
    if (problem->finds_pairs)
        ew_promote_pairs(&split->pairs, options->keep_count, screen);
    split->candidates = ew_count_affordable(scope, screen->ranking, screen->useful,
                                            ew_min(split->references.count, options->sample),
                                            ew_candidate_bytes(problem));
    split->shortlist = screen->ranking;
    split->listed = split->candidates;
    split->tuning = (ew_tuning){.fitness = problem->fitness.kind, .size = options->max_features};
    return EW_OK;
}

bool ew_order_candidates(ew_split *split, const float *merits) {
    uint32_t count = split->candidates;
    split->shortlist = ew_arena_allocate(&split->memory, count, sizeof *split->shortlist);
    if (!split->shortlist || !ew_rank_by_merit(merits, count, count, split->shortlist))
        return false;
    for (uint32_t i = 0; i < count; i++)
        split->shortlist[i] = split->screen.ranking[split->shortlist[i]];
    return true;
}

bool ew_split_tuning_rows(const ew_scope *scope, const ew_split *split, ew_row_list *rows) {
    return ew_sample_rows(scope->problem, split->references, scope->options->sample, 0,
                          EW_FOR_SEARCH_ROWS, rows);
}

/* A recording has only its contiguous thirds, since shuffled folds would leak. */
uint32_t ew_inner_fold_count(const ew_split *split) {
    return split->time_ordered ? EW_INNER_PARTS : INNER_FOLDS;
}

bool ew_split_inner_fold(const ew_scope *scope, const ew_split *split, ew_row_list rows,
                         uint32_t number, ew_arena *arena, ew_row_list *training,
                         ew_row_list *tests) {
    uint32_t *room = ew_arena_allocate(arena, 3 * (size_t)rows.count, sizeof *room);
    if (!room)
        return false;
    *training = (ew_row_list){room, 0};
    *tests = (ew_row_list){room + rows.count, 0};
    uint32_t *parts = tests->rows + rows.count;
    ew_row_list kept = {0};
    bool whole = number == ew_inner_fold_count(split);
    bool done =
        whole || (split->time_ordered ? ew_cut_rows(scope->problem, rows, EW_INNER_PARTS, parts)
                                      : ew_resample_rows(scope->problem, rows, number, &kept));
    for (uint32_t i = 0; done && i < rows.count; i++) {
        bool trains =
            whole || (split->time_ordered ? parts[i] != number
                                          : training->count < kept.count &&
                                                kept.rows[training->count] == rows.rows[i]);
        ew_row_list *list = trains ? training : tests;
        list->rows[list->count++] = rows.rows[i];
    }
    free(kept.rows);
    if (training->count == 0) { /* all rows are one unit */
        *training = *tests;
        tests->count = 0;
    }
    return done;
}

bool ew_split_sample(const ew_scope *scope, const ew_split *split, ew_row_list rows, uint32_t limit,
                     uint32_t number, ew_row_list *sample, uint32_t **blocks) {
    *blocks = NULL;
    if (!ew_sample_rows(scope->problem, rows, limit, number, EW_FOR_SEARCH_ROWS, sample))
        return false;
    if (!split->time_ordered)
        return true;
    *blocks = ew_allocate(sample->count, sizeof **blocks);
    return *blocks && ew_cut_rows(scope->problem, *sample,
                                  (uint32_t)ew_min(TIME_BLOCKS, sample->count), *blocks);
}

/* A search by neighbours that stands in for the ridge one keeps to fewer rows. */
static uint32_t most_search_rows(const ew_scope *scope, const ew_split *split) {
    return split->tuning.fitness == scope->problem->fitness.kind
               ? scope->options->sample
               : (uint32_t)ew_min(scope->options->sample, STAND_IN_ROWS);
}

static ew_status build_view(const ew_scope *scope, const ew_split *split, ew_row_list rows,
                            uint32_t number, ew_view *view, ew_error *error) {
    ew_view_plan plan = {.items = split->shortlist,
                         .item_count = split->task.space.candidates,
                         .scaler = &split->screen.scaler,
                         .fitness = split->tuning.fitness,
                         .penalty = split->tuning.penalty};
    uint32_t *blocks;
    bool ready = ew_split_sample(scope, split, rows, most_search_rows(scope, split), number,
                                 &plan.rows, &blocks);
    plan.blocks = blocks;
    ew_status status = ready ? ew_view_build(scope->runtime, scope->problem, &plan, view, error)
                             : EW_FAIL_MEMORY(error);
    free(blocks);
    free(plan.rows.rows);
    return status;
}

static uint32_t count_shortlisted(const ew_scope *scope, const ew_split *split) {
    const ew_select_options *options = scope->options;
    if (!ew_makes_shortlists(scope))
        return split->listed;
    size_t wanted = shortlist_length(scope->problem, options, split->tuning.size);
    size_t height = ew_split_fitness(split)->tuned
                        ? 2 * wanted
                        : ew_min(split->references.count, most_search_rows(scope, split));
    return ew_count_affordable(scope, split->shortlist, ew_min(split->listed, wanted), height,
                               2 * ew_candidate_bytes(scope->problem) /
                                   (ew_search_count(options) + 1));
}

/* A search starts from the heads of its fold's path, as far as that is on the shortlist. */
static bool set_start(ew_split *split, uint32_t number, ew_subset_space *space) {
    space->start = NULL;
    if (!split->tuning.paths)
        return true;
    ew_feature_list path = ew_tuned_path(&split->tuning, number);
    uint32_t *start = ew_arena_allocate(&split->memory, path.count, sizeof *start), length = 0;
    for (size_t step = 0; start && step < path.count; step++)
        for (uint32_t place = 0; place < space->candidates; place++)
            if (split->shortlist[place] == path.features[step])
                start[length++] = place;
    space->start = start;
    space->start_length = length;
    return start != NULL;
}

typedef struct resampler {
    const ew_scope *scope;
    ew_split *split;
} resampler;

static ew_status build_resample(void *context, size_t index, ew_error *error) {
    const ew_scope *scope = ((const resampler *)context)->scope;
    ew_split *split = ((const resampler *)context)->split;
    uint32_t number = (uint32_t)index;
    ew_resample *resample = &split->resamples[number];
    resample->view = scope->options->resamples ? &resample->resampled : &split->whole;
    resample->task = split->task;
    resample->task.view = resample->view;
    resample->task.first_island = number * scope->options->islands;
    if (!scope->options->resamples)
        return EW_OK;
    if (!set_start(split, number % ew_inner_fold_count(split), &resample->task.space))
        return EW_FAIL_MEMORY(error);
    ew_row_list rows;
    ew_status status = ew_resample_rows(scope->problem, split->references, number, &rows)
                           ? build_view(scope, split, rows, number + 1, resample->view, error)
                           : EW_FAIL_MEMORY(error);
    free(rows.rows);
    return status;
}

ew_status ew_split_build(const ew_scope *scope, ew_split *split, ew_error *error) {
    split->task = split->resamples[0].task;
    split->task.view = &split->whole;
    ew_subset_space *space = &split->task.space;
    space->candidates = count_shortlisted(scope, split);
    space->max_size = (uint32_t)ew_min(split->tuning.size, space->candidates);
    EW_TRY(build_view(scope, split, split->references, 0, &split->whole, error));
    if (!ew_set_prices(scope, split) || !set_start(split, split->tuning.path_count - 1, space))
        return EW_FAIL_MEMORY(error);
    return ew_runtime_run(scope->runtime, &(ew_job_kind){.run_or_fail = build_resample},
                          &(resampler){scope, split}, ew_search_count(scope->options), error);
}

void ew_split_release_views(const ew_scope *scope, ew_split *split) {
    for (size_t i = 0; split->resamples && i < ew_search_count(scope->options); i++)
        ew_view_free(&split->resamples[i].resampled);
    ew_view_free(&split->whole);
}

void ew_split_release(const ew_scope *scope, ew_split *split) {
    ew_split_release_views(scope, split);
    free(split->references.rows);
    free(split->tests.rows);
    split->references = split->tests = (ew_row_list){0};
    split->tuning.paths = NULL;
    ew_screen_free(&split->screen);
    ew_arena_free(&split->memory);
}
