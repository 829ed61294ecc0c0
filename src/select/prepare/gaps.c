#include "select/prepare/gaps.h"

#include "base/error.h"
#include "runtime/job.h"
#include "select/maths/logarithm.h"
#include "select/maths/matrix.h"

enum { FEATURES_A_JOB = 256 };
static const double FILL_DEVIATIONS = 3, LEAST_Z = 3;

typedef struct gap_test {
    const ew_problem *problem;
    ew_scaler *scaler;
    ew_row_list rows;
    double bound;  /* of z */
    size_t parts;  /* the classes, or 1 for a number */
    float *target; /* by row */
    float *gaps, *values, *effects;
    double *sizes, *of_gaps, *of_values; /* by part */
    void *scratch;
} gap_test;

/* Sums the centred values by class, or times the target, so that each sum has the variance 1. */
static void associate(const gap_test *work, const float *values, double *sums) {
    bool classes = ew_has_classes(work->problem);
    double count = work->rows.count, mean = 0, squares = 1e-30;
    for (uint32_t i = 0; i < work->rows.count; i++)
        mean += values[i] / count;
    memset(sums, 0, work->parts * sizeof *sums);
    for (uint32_t i = 0; i < work->rows.count; i++) {
        double offset = values[i] - mean;
        sums[classes ? (size_t)work->target[i] : 0] += classes ? offset : offset * work->target[i];
        squares += offset * offset;
    }
    for (size_t part = 0; part < work->parts; part++)
        sums[part] /= sqrt(fmax(1, work->sizes[part]) * squares / count);
}

static double z_of(const gap_test *work, double chi_square) {
    return sqrt(chi_square) - sqrt(fmax(1, (double)work->parts - 1)) + 1;
}

static bool gaps_tell(const gap_test *work) {
    const ew_adjustment *adjustment = &work->scaler->adjustment;
    if (adjustment->confounders) { /* gaps that a batch explains tell nothing */
        ew_fit_effects(adjustment, work->rows, work->gaps, work->effects, work->scratch);
        ew_remove_effects(adjustment, work->rows, work->effects, work->gaps);
    }
    associate(work, work->gaps, work->of_gaps);
    double chi_square = 0;
    for (size_t part = 0; part < work->parts; part++)
        chi_square += work->of_gaps[part] * work->of_gaps[part];
    return z_of(work, chi_square) > work->bound;
}

/* In deviations. Gaps go where known values have the same targets, or far below if those tell
 * nothing. */
static double find_fill(const gap_test *work, size_t feature, double share) {
    ew_scale_dimension(work->scaler, feature, 0, work->rows, work->values);
    associate(work, work->values, work->of_values);
    double agreement = 0, of_gaps = 0, of_values = 0;
    for (size_t part = 0; part < work->parts; part++) {
        agreement += work->of_gaps[part] * work->of_values[part];
        of_gaps += work->of_gaps[part] * work->of_gaps[part];
        of_values += work->of_values[part] * work->of_values[part];
    }
    if (z_of(work, of_values) < LEAST_Z)
        return -FILL_DEVIATIONS;
    return copysign(fmin(FILL_DEVIATIONS, sqrt(of_gaps / of_values / share)), agreement);
}

/* The mean does well enough for gaps that belong near it. */
static float fill_number(const gap_test *work, size_t feature, double share) {
    ew_scale *scale = &work->scaler->scales[feature];
    double fill = find_fill(work, feature, share);
    double deviation = sqrt((1 - share) * (1 + share * fill * fill));
    if (fabs(fill) < 1)
        return 0;
    if (scale->factor == 0) /* every known value is the same */
        *scale = (ew_scale){0, 0, 0, 1};
    scale->centre += (float)(share * fill / scale->factor);
    scale->factor /= (float)deviation;
    return (float)((1 - share) * fill / deviation);
}

static float fill_category(ew_scale *scale, double share) {
    double differing = scale->factor > 0 ? 1 / ((double)scale->factor * scale->factor) : 0;
    scale->factor = (float)(1 / sqrt((1 - share) * ((1 - share) * differing + share)));
    return scale->centre = -1; /* which is no category */
}

static void fit_feature(const gap_test *work, size_t feature) {
    const ew_table *table = work->problem->table;
    ew_gather_values(table, feature, work->rows, work->gaps);
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->rows.count; i++) {
        work->gaps[i] = isnan(work->gaps[i]) ? 1 : 0;
        count += work->gaps[i] > 0;
    }
    if (count < LEAST_Z || count + LEAST_Z > work->rows.count || !gaps_tell(work))
        return;
    double share = count / (double)work->rows.count;
    work->scaler->fills[feature] = ew_feature_levels(table, feature)
                                       ? fill_category(&work->scaler->scales[feature], share)
                                       : fill_number(work, feature, share);
}

static bool fit_some(void *context, size_t job, ew_workspace *workspace) {
    (void)workspace;
    const gap_test *all = context;
    const ew_problem *problem = all->problem;
    ew_scaler *scaler = all->scaler;
    ew_row_list training = all->rows;
    size_t begin = job * FEATURES_A_JOB,
           end = ew_min(begin + FEATURES_A_JOB, problem->table->features);
    const ew_adjustment *adjustment = &scaler->adjustment;
    bool classes = ew_has_classes(problem);
    size_t parts = classes ? problem->stratum_count : 1;
    ew_arena memory = {0};
    gap_test work = {
        .problem = problem,
        .scaler = scaler,
        .rows = training,
        .bound = fmax(LEAST_Z, sqrt(2 * ew_logarithm((double)problem->table->features) + 7)),
        .parts = parts,
        .target = ew_floats(&memory, training.count),
        .gaps = ew_floats(&memory, training.count),
        .values = ew_floats(&memory, training.count),
        .effects = ew_floats(&memory, ew_effect_floats(adjustment)),
        .sizes = ew_arena_allocate(&memory, parts, sizeof(double)),
        .of_gaps = ew_arena_allocate(&memory, parts, sizeof(double)),
        .of_values = ew_arena_allocate(&memory, parts, sizeof(double)),
        .scratch = ew_floats(&memory, ew_adjustment_scratch_bytes(adjustment, training.count) / 4)};
    bool ready = work.target && work.gaps && work.values && work.effects && work.sizes &&
                 work.of_gaps && work.of_values && work.scratch &&
                 ew_scale_target(problem, training, work.target);
    for (uint32_t i = 0; ready && i < training.count; i++)
        work.sizes[classes ? (size_t)work.target[i] : 0]++;
    for (size_t feature = begin; ready && feature < end; feature++)
        fit_feature(&work, feature);
    ew_arena_free(&memory);
    return ready;
}

ew_status ew_fit_gaps(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                      ew_scaler *scaler, ew_error *error) {
    static const ew_job_kind fit_job = {.run = fit_some};
    size_t features = problem->table->features;
    if (!(scaler->fills = ew_floats(&scaler->memory, features)))
        return EW_FAIL_MEMORY(error);
    gap_test all = {.problem = problem, .scaler = scaler, .rows = training};
    return ew_runtime_run(runtime, &fit_job, &all, ew_divide_up(features, FEATURES_A_JOB), error);
}
