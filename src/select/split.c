#include "select/split.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "select/logarithm.h"
#include "select/prepare/folds.h"
#include "select/prepare/order.h"

enum {
    /* These keep validation's time linear in the rows, and its memory small with many classes. */
    MOST_REFERENCES = 16384,
    MOST_TESTS = 20480, /* of all folds together */
    CLASSES_AT_MOST_TESTS = 20,
    TIME_BLOCKS = 5,
    LEAST_CANDIDATE_BYTES = 8 << 20,
    CANDIDATE_SHARE = 12, /* of the table */
    SHORTLIST_A_PLACE = 4,
    SHORTLIST_EXTRA = 20,
    FEWEST_PLACES = 10
};

/* What an item must gain to enter. Among thousands some help by luck, so one pays more if it could
 * be luck on its own, or stands far down the shortlist; that luck falls with the root of the rows.
 * The price of classes is added to the loss, and that of a number is a share of it. */
static const struct rates {
    double base, q_value, rank, cost;
} CLASS_RATES = {0.01, 0.05, 0.4, 0.02}, NUMBER_RATES = {0.1, 2, 4, 0.2};

size_t ew_candidate_bytes(const ew_problem *problem) {
    size_t table_bytes = problem->table->rows * problem->table->features * sizeof(float);
    /* Without labels there is no ranking to cut by. */
    if (problem->fitness.kind == EW_FITNESS_KMEANS)
        return SIZE_MAX;
    return ew_max(LEAST_CANDIDATE_BYTES, table_bytes / CANDIDATE_SHARE);
}

static size_t free_places(const ew_select_options *options) {
    return ew_max(FEWEST_PLACES, options->max_features - options->keep_count);
}

static size_t shortlist_length(const ew_select_options *options) {
    return options->keep_count + SHORTLIST_A_PLACE * free_places(options) + SHORTLIST_EXTRA;
}

size_t ew_split_screen_bytes(const ew_problem *problem) {
    return ew_scaler_bytes(problem->table) + problem->items * (sizeof(uint32_t) + sizeof(float)) +
           ew_min(problem->table->rows, MOST_REFERENCES + MOST_TESTS) * sizeof(uint32_t);
}

size_t ew_split_view_bytes(const ew_problem *problem, const ew_select_options *options) {
    size_t stride = ew_round_up(ew_min(problem->table->rows, options->sample), EW_TILE);
    size_t dimensions = 0;
    for (uint32_t item = 0; item < problem->items; item++)
        dimensions += ew_item_dimensions(problem, item);
    size_t bytes = dimensions * stride * sizeof(float), an_item = bytes / ew_max(problem->items, 1);
    size_t least = ew_min(bytes, an_item * 2 * options->max_features);
    if (!options->resamples)
        return ew_max(least, ew_min(bytes, ew_candidate_bytes(problem)));
    size_t views = (size_t)options->resamples + 1;
    bytes = ew_min(bytes, an_item * shortlist_length(options));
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
        return EW_FAIL(error, EW_BAD_INPUT, "every %sfeature is constant%s, so none can be chosen",
                       options->max_cost > 0 ? "affordable " : "",
                       problem->table->confounders ? " after --adjust" : "");
    if (!ew_is_time_ordered(problem, options->order, split->references, &split->time_ordered))
        return EW_FAIL_MEMORY(error);
    split->candidates = ew_count_affordable(scope, screen->ranking, screen->useful,
                                            ew_min(split->references.count, options->sample),
                                            ew_candidate_bytes(problem));
    split->shortlist = screen->ranking;
    return EW_OK;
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

static ew_status build_view(const ew_scope *scope, const ew_split *split, ew_row_list rows,
                            uint32_t number, ew_view *view, ew_error *error) {
    ew_view_plan plan = {.items = split->shortlist,
                         .item_count = split->task.space.candidates,
                         .scaler = &split->screen.scaler};
    uint32_t *blocks;
    bool ready =
        ew_split_sample(scope, split, rows, scope->options->sample, number, &plan.rows, &blocks);
    plan.blocks = blocks;
    ew_status status = ready ? ew_view_build(scope->runtime, scope->problem, &plan, view, error)
                             : EW_FAIL_MEMORY(error);
    free(blocks);
    free(plan.rows.rows);
    return status;
}

static bool set_costs(const ew_scope *scope, ew_split *split) {
    ew_subset_space *space = &split->task.space;
    space->max_cost = ew_cost_limit(scope->options);
    if (!scope->problem->costs)
        return true;
    double *costs = ew_arena_allocate(&split->memory, space->candidates, sizeof *costs);
    for (uint32_t i = 0; costs && i < space->candidates; i++)
        costs[i] = scope->problem->costs[split->shortlist[i]];
    space->costs = costs;
    return costs != NULL;
}

static bool set_prices(const ew_scope *scope, ew_split *split) {
    ew_fitness kind = split->whole.fitness.kind;
    if (kind == EW_FITNESS_ERROR || kind == EW_FITNESS_KMEANS || ew_scorer_searches(scope->options))
        return true;
    const ew_subset_space *space = &split->task.space;
    struct rates rates = split->whole.classes ? CLASS_RATES : NUMBER_RATES;
    double rows = split->whole.rows.count, places = (double)free_places(scope->options), total = 0;
    for (uint32_t i = space->kept; space->costs && i < space->candidates; i++)
        total += space->costs[i];
    float *prices = ew_arena_allocate(&split->memory, space->candidates, sizeof *prices);
    for (uint32_t i = space->kept; prices && i < space->candidates; i++) {
        double luck = rates.q_value * split->screen.q_values[split->shortlist[i]];
        if (space->head_start)
            luck += rates.rank / places * fmax(0, ew_logarithm(2 * (i - space->kept + 1) / places));
        if (total > 0)
            luck += rates.cost * space->costs[i] * (space->candidates - space->kept) / total;
        prices[i] = (float)(rates.base / rows + luck / sqrt(rows));
    }
    split->task.prices = prices;
    return prices != NULL;
}

static uint32_t count_shortlisted(const ew_scope *scope, const ew_split *split) {
    const ew_select_options *options = scope->options;
    if (!options->resamples)
        return split->candidates;
    return ew_count_affordable(
        scope, split->shortlist, ew_min(split->candidates, shortlist_length(options)),
        ew_min(split->references.count, options->sample),
        2 * ew_candidate_bytes(scope->problem) / ((size_t)options->resamples + 1));
}

static ew_status build_resample(const ew_scope *scope, ew_split *split, uint32_t number,
                                ew_error *error) {
    ew_resample *resample = &split->resamples[number];
    resample->view = scope->options->resamples ? &resample->resampled : &split->whole;
    resample->task = split->task;
    resample->task.view = resample->view;
    resample->task.first_island = number * scope->options->islands;
    if (!scope->options->resamples)
        return EW_OK;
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
    space->max_size = (uint32_t)ew_min(space->max_size, space->candidates);
    EW_TRY(build_view(scope, split, split->references, 0, &split->whole, error));
    if (!set_costs(scope, split) || !set_prices(scope, split))
        return EW_FAIL_MEMORY(error);
    for (uint32_t i = 0; i < ew_search_count(scope->options); i++)
        EW_TRY(build_resample(scope, split, i, error));
    return EW_OK;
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
    ew_screen_free(&split->screen);
    ew_arena_free(&split->memory);
}
