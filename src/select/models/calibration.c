/* Tunes the blend for classes. For each candidate, the weights of its two parts are those of least
 * log loss on the inner folds, which calibrates its probabilities. */
#include "select/maths/logarithm.h"
#include "select/models/discriminant.h"
#include "select/models/inner_folds.h"
#include "select/screen/evidence.h"

/* Selection makes LDA's log odds about three times too large. Few rows say little about that, so
 * the linear weight has a log-normal prior. */
static const float USUAL_WEIGHT = 0.35F, LEAST_WEIGHT = 1.0F / 32, GREATEST_WEIGHT = 16;
static const double PRIOR_STRENGTH = 4, WEAKEST_PENALTY = 5e-6, PENALTY_STEP = 10;

typedef struct trial {
    const ew_kernels *kernels;
    ew_model_settings settings;
    ew_columns parts[2]; /* of all folds' tests */
    float *losses;
} trial;

typedef struct calibrator {
    const ew_inner_folds *folds;
    uint32_t *truth;
    ew_columns scores; /* scratch, with a spare column behind */
    ew_arena memory;
} calibrator;

static bool predict_fold(const void *context, const ew_inner_fold *fold, size_t first) {
    const trial *own = context;
    ew_arena memory = {0};
    ew_discriminant model = {0};
    ew_fit fit = {own->kernels, &fold->training, fold->designs, own->settings};
    fit.settings.linear_weight = 1;
    fit.designs.training = ew_columns_copy(fold->designs.training, &memory);
    ew_columns tests = ew_columns_copy(fold->designs.tests, &memory), parts[2];
    uint32_t rows = fold->tests.rows.count;
    bool done =
        fit.designs.training.values && tests.values && ew_discriminant_fit(&model, &fit, &memory) &&
        ew_discriminant_parts(&model, fit.kernels, tests, rows, &memory, &parts[0], &parts[1]);
    for (size_t part = 0; done && part < 2; part++)
        for (size_t class = 0; class < own->parts[part].count; class ++)
            memcpy(ew_column_at(own->parts[part], class) + first, ew_column_at(parts[part], class),
                   rows * sizeof(float));
    ew_arena_free(&memory);
    return done;
}

static double find_losses(const calibrator *work, const trial *own) {
    ew_columns scores = work->scores;
    float linear = own->settings.linear_weight, local = own->settings.local_weight;
    for (size_t i = 0; i < (size_t)scores.count * scores.stride; i++)
        scores.values[i] = linear * own->parts[0].values[i] + local * own->parts[1].values[i];
    ew_find_probabilities(work->folds->kernels, scores.count, scores.width, scores.values,
                          ew_column_at(scores, scores.count));
    for (size_t i = 0; i < work->folds->tests; i++)
        own->losses[i] = ew_column_at(scores, work->truth[i])[i];
    ew_find_log_losses(work->folds, own->losses, work->folds->tests);
    float away = ew_rough_logarithm(linear / USUAL_WEIGHT);
    return ew_mean_inner_loss(work->folds, own->losses) +
           away * away * PRIOR_STRENGTH / (double)work->folds->distinct;
}

/* Multiplies a weight while the loss falls. Returns whether it did. */
static bool walk(const calibrator *work, trial *own, float *weight, float factor, double *least) {
    for (bool moved = false;; moved = true) {
        float before = *weight;
        *weight *= factor;
        bool allowed = *weight >= LEAST_WEIGHT && *weight <= GREATEST_WEIGHT;
        double loss = allowed ? find_losses(work, own) : INFINITY;
        if (!(loss < *least)) {
            *weight = before;
            return moved;
        }
        *least = loss;
    }
}

static void calibrate(const calibrator *work, trial *own) {
    static const float FACTORS[] = {2, 1.4F, 1.2F};
    float *weights[] = {&own->settings.linear_weight, &own->settings.local_weight};
    double least = find_losses(work, own);
    for (size_t round = 0; round < sizeof FACTORS / sizeof *FACTORS; round++)
        for (size_t part = 0; part < 2 && *weights[part] > 0; part++)
            if (!walk(work, own, weights[part], 1 / FACTORS[round], &least))
                walk(work, own, weights[part], FACTORS[round], &least);
    find_losses(work, own);
}

static bool run_trial(calibrator *work, ew_model_settings settings, trial *own) {
    const ew_inner_folds *folds = work->folds;
    *own = (trial){folds->kernels,
                   settings,
                   {ew_columns_new(work->scores.count, folds->tests, &work->memory),
                    ew_columns_new(work->scores.count, folds->tests, &work->memory)},
                   ew_floats(&work->memory, folds->tests)};
    bool done = own->parts[0].values && own->parts[1].values && own->losses &&
                ew_for_each_inner_fold(folds, predict_fold, own);
    if (done)
        calibrate(work, own);
    return done;
}

/* Features that matter only as differences need plain values and a weak penalty. */
static bool try_weaker(calibrator *work, trial *best) {
    const trial usual = *best;
    double most = 0, last = INFINITY;
    for (trial next = usual; next.settings.penalty >= WEAKEST_PENALTY;
         next.settings.penalty /= PENALTY_STEP) {
        next.settings.normal_scores = false;
        if (!run_trial(work, next.settings, &next))
            return false;
        double gain = ew_inner_gain(work->folds, usual.losses, next.losses, EW_CLEAR_GAIN);
        if (gain > most) {
            most = gain;
            *best = next;
        }
        double loss = ew_mean_inner_loss(work->folds, next.losses);
        if (loss >= last && next.settings.penalty < work->folds->penalty)
            break;
        last = loss;
    }
    return true;
}

static bool choose(calibrator *work, ew_model_settings *settings) {
    const ew_inner_folds *folds = work->folds;
    size_t classes = folds->folds->tests.classes;
    work->truth = ew_arena_allocate(&work->memory, folds->tests, sizeof *work->truth);
    work->scores = ew_columns_new(classes + 1, folds->tests, &work->memory);
    work->scores.count--;
    if (!work->truth || !work->scores.values)
        return false;
    for (size_t i = 0, at = 0; i < folds->count; i++)
        for (size_t k = 0; k < folds->folds[i].tests.rows.count; k++)
            work->truth[at++] = (uint32_t)folds->folds[i].tests.targets[k];
    trial best, with_vote;
    if (!run_trial(work, *settings, &best) || !try_weaker(work, &best))
        return false;
    *settings = best.settings;
    if (folds->nonlinear || folds->only_linear)
        return true;
    best.settings.local_weight = 0.5F;
    if (!run_trial(work, best.settings, &with_vote))
        return false;
    if (ew_inner_gain(folds, best.losses, with_vote.losses, EW_CLEAR_GAIN) > 0)
        *settings = with_vote.settings;
    return true;
}

static bool tune(const ew_inner_folds *folds, ew_model_settings *settings) {
    *settings = (ew_model_settings){.penalty = 1,
                                    .normal_scores = folds->count > 0 && !folds->only_linear,
                                    .linear_weight = 1,
                                    .local_weight = folds->nonlinear ? 1 : 0};
    calibrator work = {.folds = folds};
    bool done = folds->count == 0 || choose(&work, settings);
    ew_arena_free(&work.memory);
    return done;
}

const ew_model_type ew_discriminant_model = {.size = sizeof(ew_discriminant),
                                             .overwrites = true,
                                             .tune = tune,
                                             .fit = ew_discriminant_fit,
                                             .predict = ew_discriminant_predict,
                                             .transfer = ew_discriminant_transfer};
