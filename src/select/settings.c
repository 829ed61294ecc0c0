#include "select/settings.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"

enum {
    USUAL_MAX_FEATURES = 50,
    USUAL_FOLDS = 5,
    USUAL_SAMPLE = 1024,
    USUAL_POPULATION = 32,
    USUAL_ISLANDS = 4,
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
    return (ew_select_options){.seed = 1, .folds = EW_FOLDS_AUTO, .checkpoint_seconds = 2};
}

/* A score costs the square of the rows, up to the sample. The budget falls and then rises to
 * match, so that a run's time grows no faster than the table. */
static uint64_t usual_evaluations(size_t rows) {
    size_t before_sampling = ew_min(100000, 16000000 / rows);
    size_t after_sampling = ew_min(32000, 16 * rows);
    return ew_max(before_sampling, after_sampling);
}

static ew_status settle_count(uint32_t *count, uint32_t usual, uint32_t least, uint32_t most,
                              const char *option, ew_error *error) {
    *count = *count ? *count : usual;
    if (*count < least || *count > most)
        return EW_FAIL(error, EW_BAD_INPUT, "%s must be from %u to %u", option, least, most);
    return EW_OK;
}

static ew_status settle_size(const ew_table *table, ew_select_options *options, ew_error *error) {
    size_t kept = options->keep_count;
    if (kept && options->keep[kept - 1] >= table->features)
        return EW_FAIL(error, EW_BAD_INPUT, "a kept feature is not in the table");
    if (options->max_features && options->max_features < kept)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--keep names %zu features, and --max-features %u counts them too; raise it",
                       kept, options->max_features);
    size_t usual = kept < USUAL_MAX_FEATURES ? USUAL_MAX_FEATURES : kept + USUAL_MAX_FEATURES;
    options->max_features =
        (uint32_t)ew_min(options->max_features ? options->max_features : usual, table->features);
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
    if (problem->fitness.kind == EW_FITNESS_KMEANS) {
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

ew_status ew_settle_options(const ew_problem *problem, ew_select_options *options,
                            ew_error *error) {
    options->fitness = problem->fitness;
    EW_TRY(settle_size(problem->table, options, error));
    EW_TRY(settle_folds(problem, &options->folds, error));
    EW_TRY(
        settle_count(&options->sample, USUAL_SAMPLE, LEAST_SAMPLE, MOST_SAMPLE, "--sample", error));
    EW_TRY(settle_count(&options->population, USUAL_POPULATION, LEAST_POPULATION, MOST_POPULATION,
                        "--population", error));
    EW_TRY(settle_count(&options->islands, USUAL_ISLANDS, 1, MOST_ISLANDS, "--islands", error));
    if (!(options->seconds >= 0) || isinf(options->seconds))
        return EW_FAIL(error, EW_BAD_INPUT, "--time must be a positive number of seconds");
    if (options->order > EW_ORDER_INDEPENDENT)
        return EW_FAIL(error, EW_BAD_INPUT, "the order is none of ew_row_order");
    if (options->resume && !options->checkpoint)
        return EW_FAIL(error, EW_BAD_INPUT, "resuming needs a checkpoint");
    if (!options->evaluations && options->seconds == 0 && !options->stall)
        options->evaluations = usual_evaluations(problem->table->rows);
    return EW_OK;
}
