#include "select/validate/confirmation.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sort.h"
#include "select/maths/logarithm.h"
#include "select/rows/folds.h"
#include "select/screen/robust_test.h"
#include "select/validate/permutation.h"

/* A gain must beat that of all the shuffles but these few, which makes p at most 0.015. */
enum { SHUFFLES = 199, SPARED_SHUFFLES = 2, DRAWS = SHUFFLES + 1 };
enum { MOST_ROWS = 4096, MOST_JOBS = 256, MOST_STEPS = 50, MOST_PAIRS = 10 };
/* The steps after the first choose among the columns that are best alone. */
enum { MOST_CANDIDATES = 2000, CANDIDATE_FLOATS = 1 << 20 };
/* A column that the confirmed ones span but for this share has nothing of its own. */
static const double LEAST_OWN_SHARE = 0.01;

typedef struct confirmer {
    const ew_problem *problem;
    const ew_scaler *scaler;
    ew_row_list rows;
    ew_summed_rows draws[DRAWS]; /* the true target, and then the shuffles */
    size_t features_a_job;
    float *greatest; /* [job * DRAWS + draw]: the best share of a column that it explains */
    float *shares;   /* by feature, under the true target */
    ew_arena memory;
} confirmer;

/* Lays a target out so that the kernel finds the share of a column that it explains: by the sums of
 * the classes, or by one sum of products with the number. */
static bool lay_out(confirmer *work, const double *target, ew_summed_rows *draw) {
    const ew_table *table = work->problem->table;
    uint32_t count = work->rows.count, parts = ew_has_classes(work->problem) ? table->classes : 1;
    uint32_t *rows = ew_arena_allocate(&work->memory, count + (size_t)parts + 1, sizeof *rows);
    float *weights = ew_floats(&work->memory, count);
    if (!rows || !weights)
        return false;
    uint32_t *ends = rows + count;
    *draw = (ew_summed_rows){parts, ends, rows, weights};
    if (!ew_has_classes(work->problem)) {
        for (; *ends < count; ++*ends)
            rows[*ends] = *ends;
        bool done = work->problem->target->scale(work->problem, target, work->rows, weights);
        ew_normalise(work->scaler->kernels, weights, count);
        return done;
    }
    for (uint32_t i = 0; i < count; i++)
        ends[(size_t)target[work->rows.rows[i]] + 1]++;
    for (uint32_t part = 0; part < parts; part++) {
        for (uint32_t i = 0; i < ends[part + 1]; i++)
            weights[ends[part] + i] = 1 / sqrtf((float)ends[part + 1]);
        ends[part + 1] += ends[part];
    }
    for (uint32_t i = 0; i < count; i++)
        rows[ends[(size_t)target[work->rows.rows[i]]]++] = i;
    return true;
}

static bool is_unchanged(const confirmer *work, const double *target) {
    const uint32_t *row = work->rows.rows, *end = row + work->rows.count;
    while (row < end && target[*row] == work->problem->table->target[*row])
        row++;
    return row == end;
}

/* A short recording has few shifts, and those that change nothing would hide any feature. */
static bool draw_targets(confirmer *work) {
    const ew_table *table = work->problem->table;
    double *target = ew_arena_allocate(&work->memory, table->rows, sizeof *target);
    bool done = target && lay_out(work, table->target, work->draws);
    for (uint32_t draw = 1, number = 0; done && draw < DRAWS; number++) {
        done = ew_permute_target(work->problem, work->rows, 0, number, true, target);
        if (done &&
            !(work->problem->time_ordered && number < 2 * DRAWS && is_unchanged(work, target)))
            done = lay_out(work, target, &work->draws[draw++]);
    }
    return done;
}

static void fill_column(const confirmer *work, size_t feature, uint32_t dimension, float *column) {
    memset(column + work->rows.count, 0, -(size_t)work->rows.count % EW_TILE * sizeof *column);
    ew_scale_dimension(work->scaler, feature, dimension, work->rows, column);
    ew_normalise(work->scaler->kernels, column, work->rows.count);
}

static void test_block(const confirmer *work, const float *block, const uint32_t *features,
                       size_t count, float *greatest) {
    for (size_t draw = 0; draw < DRAWS; draw++) {
        float shares[EW_BLOCK_COLUMNS];
        work->scaler->kernels->explain(block, &work->draws[draw], shares);
        for (size_t i = 0; i < count; i++)
            greatest[draw] = shares[i] > greatest[draw] ? shares[i] : greatest[draw];
        for (size_t i = 0; draw == 0 && i < count; i++)
            work->shares[features[i]] = fmaxf(work->shares[features[i]], shares[i]);
    }
}

static bool test_some(void *context, size_t job, ew_workspace *workspace) {
    const confirmer *work = context;
    const ew_table *table = work->problem->table;
    size_t width = ew_round_up(work->rows.count, EW_TILE), count = 0;
    float *column =
        ew_workspace_scratch(workspace, (EW_BLOCK_COLUMNS + 1) * width * sizeof *column);
    if (!column)
        return false;
    float *block = memset(column + width, 0, EW_BLOCK_COLUMNS * width * sizeof *block);
    uint32_t features[EW_BLOCK_COLUMNS];
    size_t end = ew_min((job + 1) * work->features_a_job, table->features);
    for (size_t feature = job * work->features_a_job; feature < end; feature++) {
        for (uint32_t d = 0; d < ew_feature_dimensions(table, feature); d++) {
            fill_column(work, feature, d, column);
            for (size_t row = 0; row < work->rows.count; row++)
                block[row * EW_BLOCK_COLUMNS + count] = column[row];
            features[count++] = (uint32_t)feature;
            if (count == EW_BLOCK_COLUMNS)
                test_block(work, block, features, count, work->greatest + job * DRAWS);
            count %= EW_BLOCK_COLUMNS;
        }
    }
    if (count)
        test_block(work, block, features, count, work->greatest + job * DRAWS);
    return true;
}

/* The share of a column that the target must explain. */
static ew_status find_threshold(ew_runtime *runtime, confirmer *work, double *threshold,
                                ew_error *error) {
    static const ew_job_kind test_job = {.run = test_some};
    size_t features = work->problem->table->features;
    work->features_a_job = ew_round_up(ew_divide_up(features, MOST_JOBS), EW_BLOCK_COLUMNS);
    size_t jobs = ew_divide_up(features, work->features_a_job);
    work->greatest = ew_floats(&work->memory, jobs * DRAWS);
    work->shares = ew_floats(&work->memory, features);
    if (!work->greatest || !work->shares || !draw_targets(work))
        return EW_FAIL_MEMORY(error);
    EW_TRY(ew_runtime_run(runtime, &test_job, work, jobs, error));
    for (size_t i = DRAWS; i < jobs * DRAWS; i++)
        work->greatest[i % DRAWS] = fmaxf(work->greatest[i % DRAWS], work->greatest[i]);
    uint32_t best[SPARED_SHUFFLES + 1];
    if (!ew_rank_by_merit(work->greatest + 1, SHUFFLES, SPARED_SHUFFLES + 1, best))
        return EW_FAIL_MEMORY(error);
    *threshold = work->greatest[1 + best[SPARED_SHUFFLES]] * (1 + 1e-4); /* a tie does not pass */
    return EW_OK;
}

typedef struct stepper {
    const confirmer *all;
    ew_robust_test test;
    ew_columns candidates; /* each has the length 1, or 0, and no part along a confirmed one */
    uint32_t *features;
    float *own_shares;
    ew_columns residuals; /* of the target, scaled as the kernel's sums are */
    float *products, *contrast;
} stepper;

static bool start_steps(confirmer *all, const ew_split *split, stepper *work) {
    const ew_table *table = all->problem->table;
    size_t most = ew_min(MOST_CANDIDATES, CANDIDATE_FLOATS / all->rows.count);
    size_t count = ew_min(most, table->features);
    const ew_summed_rows *truth = all->draws;
    uint32_t *best = ew_arena_allocate(&all->memory, count + most, sizeof *best);
    *work = (stepper){.all = all,
                      .candidates = ew_columns_new(most, all->rows.count, &all->memory),
                      .features = best + count,
                      .own_shares = ew_floats(&all->memory, most),
                      .residuals = ew_columns_new(truth->parts, all->rows.count, &all->memory),
                      .products = ew_floats(&all->memory, truth->parts),
                      .contrast = ew_floats(&all->memory, all->rows.count)};
    if (!best || !work->candidates.values || !work->own_shares || !work->residuals.values ||
        !work->products || !work->contrast ||
        !ew_rank_by_merit(all->shares, table->features, count, best) ||
        !ew_robust_test_init(&work->test, all->problem, all->scaler, all->rows, split->time_ordered,
                             &all->memory))
        return false;
    uint32_t filled = 0;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t d = 0; d < ew_feature_dimensions(table, best[i]) && filled < most; d++) {
            fill_column(all, best[i], d, ew_column_at(work->candidates, filled));
            work->own_shares[filled] = 1;
            work->features[filled++] = best[i];
        }
    }
    work->candidates.count = filled;
    for (uint32_t part = 0, i = 0; part < truth->parts; part++) {
        float *column = ew_column_at(work->residuals, part), mean = 0;
        for (; i < truth->ends[part]; i++)
            mean += (column[truth->rows[i]] = truth->weights[i]) / (float)all->rows.count;
        for (size_t row = 0; row < all->rows.count; row++)
            column[row] -= mean;
    }
    return true;
}

/* The share of a candidate that the residuals explain. With one degree of freedom it is their
 * squared correlation. */
static double gain_of(const stepper *work, size_t place, double left) {
    double gain = 0;
    work->test.kernels->dots(ew_column_at(work->candidates, place), work->residuals, work->products,
                             1);
    for (size_t part = 0; part < work->residuals.count; part++)
        gain += (double)work->products[part] * work->products[part];
    return work->residuals.count <= 2 ? gain / left : gain;
}

/* Shuffles miss a few wild residuals, and drift that does not come round again. Several classes are
 * tested along the contrast that suits the column, which is worth a higher bound. */
static bool is_robust(const stepper *work, size_t place) {
    const ew_robust_test *test = &work->test;
    const float *column = ew_column_at(work->candidates, place);
    double tail = ew_logarithm((double)work->all->problem->table->features);
    test->kernels->dots(column, test->target, work->products, 1);
    memset(work->contrast, 0, test->target.width * sizeof *work->contrast);
    test->kernels->combine(test->target, (ew_weights){work->products, 1, 1, 0}, work->contrast);
    ew_normalise(test->kernels, work->contrast, test->rows.count);
    double z = ew_robust_z(test, column, work->contrast);
    return z * z > tail * (test->time_ordered ? 2 : 1) + 3 + fmax(1, test->target.count - 1);
}

static void take(const stepper *work, size_t place) {
    const ew_kernels *kernels = work->test.kernels;
    float *unit = ew_column_at(work->candidates, place);
    size_t width = work->candidates.width;
    for (size_t part = 0; part < work->residuals.count; part++)
        ew_project_out(kernels, unit, ew_column_at(work->residuals, part), width);
    for (size_t output = 0; output < work->test.target.count; output++)
        ew_project_out(kernels, unit, ew_column_at(work->test.target, output), width);
    work->own_shares[place] = 0;
    for (size_t other = 0; other < work->candidates.count; other++) {
        float *column = ew_column_at(work->candidates, other);
        if (work->own_shares[other] < LEAST_OWN_SHARE)
            continue;
        ew_project_out(kernels, unit, column, width);
        work->own_shares[other] *= (float)ew_normalise(kernels, column, work->test.rows.count);
    }
}

/* Each step takes the candidate that adds most to those before it. Returns their count. */
static size_t take_steps(const stepper *work, double threshold, uint32_t *confirmed) {
    size_t count = 0, rows = work->test.rows.count;
    for (size_t step = 0; step < MOST_STEPS && step + 2 < rows; step++) {
        double left = 1e-6, most = threshold * (double)(rows - 1) / (double)(rows - 1 - step);
        for (size_t part = 0; part < work->residuals.count; part++)
            left += ew_dot(work->test.kernels, ew_column_at(work->residuals, part),
                           ew_column_at(work->residuals, part), rows);
        size_t best = SIZE_MAX, known = 0;
        for (size_t place = 0; place < work->candidates.count; place++) {
            double gain =
                work->own_shares[place] < LEAST_OWN_SHARE ? 0 : gain_of(work, place, left);
            if (gain > most && is_robust(work, place)) {
                most = gain;
                best = place;
            }
        }
        if (best == SIZE_MAX)
            break;
        take(work, best);
        while (known < count && confirmed[known] != work->features[best])
            known++;
        confirmed[known] = work->features[best];
        count += known == count;
    }
    return count;
}

static bool list_pairs(const ew_pair_scan *scan, ew_arena *arena, ew_selection *selection) {
    ew_feature_pair *pairs = ew_arena_allocate(arena, MOST_PAIRS, sizeof *pairs);
    for (size_t i = 0; pairs && i < scan->count && selection->pair_count < MOST_PAIRS; i++) {
        const ew_found_pair *own = &scan->pairs[i];
        uint32_t one = own->sides[0].feature, other = own->sides[1].feature;
        if (own->z > scan->bound && !own->repeats)
            pairs[selection->pair_count++] =
                (ew_feature_pair){{one < other ? one : other, one < other ? other : one}};
    }
    selection->pairs = pairs;
    selection->paired_columns = scan->columns;
    return pairs != NULL;
}

static ew_status confirm(const ew_scope *scope, const ew_split *split, confirmer *work,
                         uint32_t *confirmed, size_t *count, ew_error *error) {
    if (!ew_sample_rows(scope->problem, split->references, MOST_ROWS, 0, EW_FOR_SEARCH_ROWS,
                        &work->rows))
        return EW_FAIL_MEMORY(error);
    double threshold;
    EW_TRY(find_threshold(scope->runtime, work, &threshold, error));
    stepper steps;
    if (!start_steps(work, split, &steps))
        return EW_FAIL_MEMORY(error);
    *count = take_steps(&steps, threshold, confirmed);
    return EW_OK;
}

ew_status ew_confirm(const ew_scope *scope, const ew_split *split, ew_arena *arena,
                     ew_selection *selection, ew_error *error) {
    confirmer work = {.problem = scope->problem, .scaler = &split->screen.scaler};
    uint32_t *confirmed = ew_arena_allocate(arena, MOST_STEPS, sizeof *confirmed);
    selection->confirmed = confirmed;
    ew_status status =
        confirmed && list_pairs(&split->pairs, arena, selection)
            ? confirm(scope, split, &work, confirmed, &selection->confirmed_count, error)
            : EW_FAIL_MEMORY(error);
    free(work.rows.rows);
    ew_arena_free(&work.memory);
    return status;
}
