#include "balance/model.h"

#include "balance/fit.h"
#include "balance/numbers.h"

/* Assumed until a range has been timed twice. */
static const double FIRST_NOISE = 0.03;
/* Slack is the logarithm of the longest time over a worker's. */
static const double LEAST_SLACK = 0.3, DOUBT_A_SLACK = 0.05, MOST_DRIFT = 10, RETRY_FADE = 0.995;

bool ew_balance_model_start(ew_balance_model *model, size_t workers, ew_arena *arena) {
    size_t most_knots = (2 * EW_TIMINGS + 1) * workers + EW_GRID_PIECES + 2;
    *model = (ew_balance_model){
        .workers = workers,
        .lines = ew_arena_allocate(arena, workers, sizeof *model->lines),
        .histories = ew_arena_allocate(arena, workers, sizeof *model->histories),
        .scale = 1,
        .noise = FIRST_NOISE,
        .knots = ew_arena_allocate(arena, workers + 1, sizeof *model->knots),
        .misses = ew_arena_allocate(arena, workers, sizeof *model->misses),
        .samples = ew_arena_allocate(arena, workers + 1, sizeof *model->samples),
        .sorted = ew_arena_allocate(arena, 2 * workers + 2, sizeof *model->sorted),
        .fit = ew_balance_fit_new(workers, most_knots, arena),
    };
    return model->lines && model->histories && model->knots && model->misses && model->samples &&
           model->sorted && model->fit && ew_curve_start(&model->curve, most_knots, arena);
}

void ew_balance_model_discount_slack(ew_balance_model *model, bool stuck) {
    double longest = 0;
    for (size_t worker = 0; worker < model->workers; worker++)
        longest = greater(longest, ew_balance_model_seconds(model, worker));
    for (size_t worker = 0; worker < model->workers; worker++) {
        ew_timing_history *history = &model->histories[worker];
        history->retries =
            RETRY_FADE * history->retries + (history->discounted && !history->repeated);
        double slack = stuck && history->repeated
                           ? rough_log(longest / ew_balance_model_seconds(model, worker))
                           : 0;
        history->discounted = slack > LEAST_SLACK;
        double fit_variance = DOUBT_A_SLACK * square(slack / square(1 + history->retries));
        for (int k = 1; history->discounted && k < history->count; k++)
            history->timings[k].drift =
                lesser(history->timings[k].drift + fit_variance, MOST_DRIFT);
    }
}

void ew_balance_model_forget(ew_balance_model *model) {
    ew_curve *curve = &model->curve;
    for (size_t piece = 0; piece < curve->pieces; piece++)
        curve->mass[piece] = curve->place[piece + 1] - curve->place[piece];
    ew_curve_sum(curve);
    for (size_t worker = 0; worker < model->workers; worker++) {
        ew_timing_history *history = &model->histories[worker];
        const ew_timing *newest = &history->timings[0];
        if (!history->count)
            continue;
        history->count = 1;
        double work = ew_curve_between(curve, newest->first, newest->last);
        model->lines[worker] = (ew_line){0, rough_exp(newest->log_seconds) / work};
    }
}

void ew_balance_model_recut(ew_balance_model *model, const ew_balance_axis *axis,
                            const size_t *cuts) {
    ew_curve *curve = &model->curve;
    ew_timing_history *end = model->histories + model->workers;
    ew_curve_keep_none(curve);
    for (const ew_timing_history *history = model->histories; history < end; history++)
        for (int k = 0; k < history->count; k++) {
            ew_curve_keep(curve, history->timings[k].first);
            ew_curve_keep(curve, history->timings[k].last);
        }
    for (size_t cut = 0; cut <= model->workers; cut++)
        model->samples[cut] = ew_balance_axis_place(axis, cuts[cut]);
    ew_curve_recut(curve, model->samples, model->workers + 1, model->knots);
    for (ew_timing_history *history = model->histories; history < end; history++)
        for (int k = 0; k < history->count; k++) {
            history->timings[k].first = curve->renamed[history->timings[k].first];
            history->timings[k].last = curve->renamed[history->timings[k].last];
        }
}
