#include "select/settings.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "select/fitness/fitness.h"
#include "select/models/model.h"
#include "select/screen/greedy.h"

enum {
    USUAL_MAX_FEATURES = 50,
    USUAL_FOLDS = 5,
    RIDGE_SAMPLE = 4096,
    RIDGE_STALL = 10,
    EVERY_SIZE_UP_TO = 20,
    USUAL_POPULATION = 32,
    USUAL_ISLANDS = 4,
    USUAL_RESAMPLES = 12,
    RESAMPLE_POPULATION = 16,
    SCORER_EVALUATIONS = 4000, /* a caller's model takes a thousand times as long as a fitness */
    MOST_RESAMPLES = 1000,
    MOST_REPEATS = 100,
    MOST_PERMUTATIONS = 100000,
    LEAST_SAMPLE = 32,
    MOST_SAMPLE = 1 << 20,
    LEAST_POPULATION = 2,
    MOST_POPULATION = 1 << 20,
    MOST_ISLANDS = 1 << 12,
    MOST_FOLDS = 1000,
    MOST_FEATURES = 100000,
    /* A fold's training rows need two units, or no row has a neighbour. */
    LEAST_UNITS = 3
};

ew_select_options ew_select_defaults(void) {
    return (ew_select_options){
        .seed = 1, .folds = EW_FOLDS_AUTO, .resamples = EW_RESAMPLES_AUTO, .checkpoint_seconds = 2};
}

/* A score costs the square of the rows, up to the sample. The budget falls and then rises to
 * match, so that a run's time grows no faster than the table. */
static uint64_t usual_evaluations(size_t rows) {
    size_t before_sampling = ew_min(100000, 16000000 / rows);
    size_t after_sampling = ew_min(32000, 16 * rows);
    return ew_max(before_sampling, after_sampling);
}

/* From greedy starts, a search has little left to find. Fewer evaluations go with more rows, for
 * the sake of the splits that search by neighbours. */
static uint64_t usual_tuned_evaluations(size_t rows) {
    return ew_max(2000, ew_min(6000, 1000000 / rows));
}

size_t ew_list_sizes(const ew_select_options *options, size_t *sizes) {
    size_t count = 0;
    for (size_t size = ew_max(1, options->keep_count);; count++) {
        if (sizes)
            sizes[count] = size;
        if (size == options->max_features)
            return count + 1;
        size_t step = size < EVERY_SIZE_UP_TO ? 1 : size < 50 ? 5 : size / 2;
        size = ew_min(size + step, options->max_features);
    }
}

static ew_status settle_count(uint32_t *count, uint32_t usual, uint32_t least, uint32_t most,
                              const char *option, ew_error *error) {
    *count = *count ? *count : usual;
    if (*count < least || *count > most)
        return EW_FAIL(error, EW_BAD_INPUT, EW_OWN_WORDS " must be from %u to %u", option, least,
                       most);
    return EW_OK;
}

/* The first item that holds each feature; NULL without memory. */
static uint32_t *find_owners(const ew_problem *problem, ew_arena *arena) {
    uint32_t *owners = ew_arena_allocate(arena, problem->table->features, sizeof *owners);
    for (size_t feature = 0; owners && feature < problem->table->features; feature++)
        owners[feature] = UINT32_MAX;
    for (uint32_t item = problem->items; owners && item-- > 0;) {
        ew_feature_list members = ew_item_features(problem, &item);
        for (size_t i = 0; i < members.count; i++)
            owners[members.features[i]] = item;
    }
    return owners;
}

static ew_status settle_keep(const ew_problem *problem, ew_select_options *options, ew_arena *arena,
                             ew_error *error) {
    if (options->keep_count == 0)
        return EW_OK;
    uint32_t *items = ew_arena_allocate(arena, options->keep_count, sizeof *items);
    const uint32_t *owners = find_owners(problem, arena);
    if (!items || !owners)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < options->keep_count; i++) {
        if (options->keep[i] >= problem->table->features || owners[options->keep[i]] == UINT32_MAX)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "a kept feature is not in the table, or in no group");
        items[i] = owners[options->keep[i]];
    }
    options->keep = items;
    options->keep_count = ew_sort_distinct(items, options->keep_count);
    return EW_OK;
}

double ew_cost_limit(const ew_select_options *options) {
    return options->max_cost > 0 ? options->max_cost * (1 + 1e-9) : INFINITY; /* 0.1 + 0.2 > 0.3 */
}

double ew_cost_allowance(const ew_select_options *options) {
    double left = ew_cost_limit(options);
    for (size_t i = 0; options->costs && i < options->keep_count; i++)
        left -= options->costs[options->keep[i]];
    return left;
}

static ew_status check_max_cost(const ew_problem *problem, const ew_select_options *options,
                                ew_error *error) {
    if (!(options->max_cost >= 0) || isinf(options->max_cost) ||
        (options->max_cost > 0 && !options->costs))
        return EW_FAIL(error, EW_BAD_INPUT, "--max-cost needs a positive number, and --costs");
    double least = options->keep_count ? 0 : INFINITY;
    for (uint32_t item = 0; options->costs && item < problem->items; item++)
        least = fmin(least, options->costs[item]);
    if (least > ew_cost_allowance(options))
        return EW_FAIL(error, EW_BAD_INPUT, "--max-cost %g is less than %s; raise it",
                       options->max_cost,
                       options->keep_count ? "the kept features cost" : "any feature costs");
    return EW_OK;
}

static ew_status settle_size(const ew_problem *problem, ew_select_options *options,
                             ew_error *error) {
    size_t kept = options->keep_count;
    if (options->max_features && options->max_features < kept)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--keep names %zu features, and --max-features %u counts them too; raise it",
                       kept, options->max_features);
    size_t usual = kept < USUAL_MAX_FEATURES ? USUAL_MAX_FEATURES : kept + USUAL_MAX_FEATURES;
    options->max_features =
        (uint32_t)ew_min(options->max_features ? options->max_features : usual, problem->items);
    return settle_count(&options->max_features, 1, 1, MOST_FEATURES, "--max-features", error);
}

static ew_status settle_folds(const ew_problem *problem, int32_t *folds, ew_error *error) {
    uint32_t units = problem->unit_count;
    const char *unit = problem->table->groups  ? "groups without a row in common"
                       : problem->time_ordered ? "separate stretches of time"
                                               : "different rows";
    if (*folds < EW_FOLDS_AUTO || *folds == 1 || *folds > MOST_FOLDS)
        return EW_FAIL(error, EW_BAD_INPUT, "--folds must be from 2 to %d, or 0 to skip validation",
                       MOST_FOLDS);
    if (!problem->target) {
        *folds = 0;
        return EW_OK;
    }
    if (units < 2)
        return EW_FAIL(error, EW_BAD_INPUT, "a search needs at least 2 %s", unit);
    if (*folds != 0 && units < LEAST_UNITS)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "validation needs at least %d %s, and the table has %u; add more, or skip it "
            "with --folds 0",
            LEAST_UNITS, unit, units);
    if (*folds == EW_FOLDS_AUTO)
        *folds = (int32_t)ew_min(USUAL_FOLDS, units);
    if ((uint32_t)*folds > units || (*folds == 2 && units == LEAST_UNITS))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the table's %u %s do not make %d folds; use --folds %u", units, unit,
                       *folds, units);
    return EW_OK;
}

static ew_status settle_validation(const ew_problem *problem, ew_select_options *options,
                                   ew_error *error) {
    EW_TRY(settle_folds(problem, &options->folds, error));
    EW_TRY(settle_count(&options->repeats, 1, 1, MOST_REPEATS, "--repeats", error));
    if (options->permutations > MOST_PERMUTATIONS)
        return EW_FAIL(error, EW_BAD_INPUT, "--permutations may be at most %d", MOST_PERMUTATIONS);
    if (!options->folds && (options->repeats > 1 || options->permutations))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--repeats and --permutations repeat the validation, which --folds 0 and "
                       "kmeans skip; leave them out");
    return EW_OK;
}

static ew_status check_share(double share, const char *option, ew_error *error) {
    return share >= 0 && share < 1
               ? EW_OK
               : EW_FAIL(error, EW_BAD_INPUT,
                         EW_OWN_WORDS " needs a share between 0 and 1, such as 0.9", option);
}

static uint32_t find_rarer_class(const ew_table *table) {
    size_t second = 0;
    for (size_t row = 0; row < table->rows; row++)
        second += table->target[row] == 1;
    return 2 * second <= table->rows;
}

static ew_status settle_positive(ew_problem *problem, ew_select_options *options, ew_error *error) {
    const ew_table *table = problem->table;
    EW_TRY(check_share(options->prevalence, "--prevalence", error));
    EW_TRY(check_share(options->sensitivity, "--sensitivity", error));
    EW_TRY(check_share(options->specificity, "--specificity", error));
    if (options->sensitivity > 0 && options->specificity > 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "one threshold cannot meet both --sensitivity and --specificity; give one");
    bool classes = ew_has_classes(problem) && ew_has_few_classes(problem);
    if (!options->positive && classes && table->classes == 2)
        options->positive = 1 + find_rarer_class(table);
    for (size_t row = 0; classes && row < table->rows; row++) {
        if (table->target[row] + 1 == options->positive) {
            problem->positive = problem->strata[row];
            return EW_OK;
        }
    }
    if (options->positive || options->prevalence > 0 || ew_wants_threshold(options))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--prevalence, --sensitivity and --specificity need two classes, or "
                       "--positive with one of at most %d",
                       EW_MAX_REPORTED_CLASSES);
    return EW_OK;
}

/* A named fitness brings the model that it aims at. */
static ew_status settle_model(const ew_problem *problem, ew_select_options *options,
                              ew_error *error) {
    if ((size_t)options->model >= EW_MODEL_KINDS || options->scorer_role > EW_SCORER_SEARCHES)
        return EW_FAIL(error, EW_BAD_INPUT, "the model or the scorer's role is none of its enum");
    if (!problem->target &&
        (options->model != EW_MODEL_AUTO || options->scorer || options->resamples > 0))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "kmeans predicts nothing, so it takes no --model, --resamples or scorer");
    if (!problem->target)
        return EW_OK;
    ew_model_kind aimed_at = problem->fitness_type->model;
    if (options->model == EW_MODEL_AUTO)
        options->model =
            options->fitness.kind == EW_FITNESS_AUTO || !problem->target->models[aimed_at]
                ? problem->target->usual_model
                : aimed_at;
    if (!problem->target->models[options->model])
        return EW_FAIL(error, EW_BAD_INPUT, "--model %s does not take %s; leave it out",
                       ew_model_kind_name(options->model), problem->target->name);
    if (!ew_model_type_of(problem->target, options->model, problem->table->classes))
        return EW_FAIL(error, EW_BAD_INPUT, "--model %s takes at most %d classes",
                       ew_model_kind_name(options->model), EW_MAX_REPORTED_CLASSES);
    return EW_OK;
}

/* Of the widest subset that the options allow; SIZE_MAX without memory. */
static size_t count_most_dimensions(const ew_problem *problem, size_t size, ew_arena *arena) {
    size_t *counts = ew_arena_allocate(arena, EW_MOST_RIDGE_DIMENSIONS + 2, sizeof *counts),
           total = 0;
    if (!counts)
        return SIZE_MAX;
    for (uint32_t item = 0; item < problem->items; item++)
        counts[ew_min(EW_MOST_RIDGE_DIMENSIONS + 1, ew_item_dimensions(problem, item))]++;
    for (size_t dimensions = EW_MOST_RIDGE_DIMENSIONS + 1; dimensions > 0; dimensions--) {
        total += dimensions * ew_min(size, counts[dimensions]);
        size -= ew_min(size, counts[dimensions]);
    }
    return total;
}

/* Without a named fitness, the search aims at the model. One search on all rows is asked for to
 * find what a shortlist would miss, and a caller's scorer may see anything, so both keep to
 * neighbours. */
static ew_status settle_fitness(ew_problem *problem, ew_select_options *options, ew_arena *arena,
                                ew_error *error) {
    size_t dimensions = count_most_dimensions(problem, options->max_features, arena);
    if (dimensions == SIZE_MAX)
        return EW_FAIL_MEMORY(error);
    bool narrow = dimensions <= EW_MOST_RIDGE_DIMENSIONS,
         linear = options->model == EW_MODEL_LINEAR;
    if (options->fitness.kind == EW_FITNESS_AUTO && problem->target &&
        options->model != EW_MODEL_KNN) {
        bool ridge = narrow && ew_has_few_classes(problem) && options->resamples != 0 &&
                     !ew_scorer_searches(options);
        if (ridge || linear)
            problem->fitness.kind = ridge ? EW_FITNESS_RIDGE : EW_FITNESS_LINEAR;
        problem->fitness_type = ew_fitness_type_of(problem->fitness.kind);
        problem->tries_neighbours = ridge && !linear;
    }
    options->fitness = problem->fitness;
    if (problem->fitness_type->tuned && !narrow)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "the ridge fitness takes subsets of at most %d columns and categories; lower "
            "--max-features, or leave --fitness out",
            EW_MOST_RIDGE_DIMENSIONS);
    return EW_OK;
}

static ew_status settle_search(const ew_problem *problem, ew_select_options *options,
                               ew_error *error) {
    bool tuned = problem->fitness_type->tuned;
    if (options->resamples == EW_RESAMPLES_AUTO)
        options->resamples = problem->fitness_type->resampled ? USUAL_RESAMPLES : 0;
    if (options->resamples < 0 || options->resamples > MOST_RESAMPLES)
        return EW_FAIL(error, EW_BAD_INPUT, "--resamples must be from 0 to %d", MOST_RESAMPLES);
    if (!(options->seconds >= 0) || isinf(options->seconds))
        return EW_FAIL(error, EW_BAD_INPUT, "--time must be a positive number of seconds");
    if (!options->evaluations && options->seconds == 0 && !options->stall) {
        options->evaluations = ew_scorer_searches(options) ? SCORER_EVALUATIONS
                               : tuned ? usual_tuned_evaluations(problem->table->rows)
                                       : usual_evaluations(problem->table->rows);
        options->stall = tuned ? RIDGE_STALL : 0;
    }
    if (options->evaluations && options->evaluations < (uint64_t)options->resamples)
        options->resamples = (int32_t)options->evaluations;
    EW_TRY(settle_count(&options->sample, tuned ? RIDGE_SAMPLE : EW_NEIGHBOUR_ROWS, LEAST_SAMPLE,
                        MOST_SAMPLE, "--sample", error));
    EW_TRY(settle_count(&options->population,
                        options->resamples ? RESAMPLE_POPULATION : USUAL_POPULATION,
                        LEAST_POPULATION, MOST_POPULATION, "--population", error));
    return settle_count(&options->islands, options->resamples ? 1 : USUAL_ISLANDS, 1, MOST_ISLANDS,
                        "--islands", error);
}

ew_status ew_settle_options(ew_problem *problem, ew_select_options *options, ew_arena *arena,
                            ew_error *error) {
    if (options->order > EW_ORDER_INDEPENDENT)
        return EW_FAIL(error, EW_BAD_INPUT, "the order is none of ew_row_order");
    if (options->resume && !options->checkpoint)
        return EW_FAIL(error, EW_BAD_INPUT, "resuming needs a checkpoint");
    EW_TRY(settle_model(problem, options, error));
    EW_TRY(settle_positive(problem, options, error));
    EW_TRY(settle_keep(problem, options, arena, error));
    EW_TRY(settle_size(problem, options, error));
    EW_TRY(settle_fitness(problem, options, arena, error));
    EW_TRY(check_max_cost(problem, options, error));
    EW_TRY(settle_validation(problem, options, error));
    return settle_search(problem, options, error);
}
