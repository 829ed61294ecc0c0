/* The course of a run: a few trials, a window of the plan to tell noise from change, and so on
 * until no trial is worth its time; from then on the plan is watched. */
#include <math.h>
#include <stdlib.h>

#include "energy/planner/state.h"

/* Shares of the run: for trials, for those after a drift, and for all calibration. */
static const double TRIALS_SHARE = 0.04, LATER_TRIALS_SHARE = 0.047, MOST_SHARE = 0.05;
static const double USUAL_NOISE = 0.03, LEAST_NOISE = 0.01, NOISE_PRIOR = 4, NOISE_MEMORY = 40;
/* As logarithms: the least change that counts as drift, the drift that calls for a fresh look at
 * the other line-ups, and the miss that shows old windows to be wrong. */
static const double LEAST_DRIFT = 0.05, MUCH_DRIFT = 0.25, CONTRADICTION = 0.2;
/* A plan gives way only to one that is better by this share of the noise. */
static const double SWITCH_MARGIN = 0.1;
static const double DOUBT = 0.25;
enum { TRIALS_IN_A_ROW = 3, WINDOWS_A_REVIEW = 8, LOOK_AFTER_GROWTH = 3 };

ew_planner *ew_planner_new(const ew_planned_worker *workers, size_t count, double energy_weight,
                           ew_plan_account *account) {
    ew_planner *planner = calloc(1, sizeof *planner);
    if (!planner || !ew_menus_make(workers, count, &planner->memory, planner->belief.menus)) {
        ew_planner_free(planner);
        return NULL;
    }
    planner->energy_weight = energy_weight;
    planner->account = account;
    planner->history.workers = planner->belief.workers = count;
    planner->noise = USUAL_NOISE;
    planner->noise_weight = NOISE_PRIOR;
    account->estimated = account->remembered = false;
    for (size_t i = 0; i < count; i++) {
        planner->usual.options[i] = ew_menu_default(&planner->belief.menus[i]);
        account->estimated |= planner->belief.menus[i].counted && !workers[i].measured;
    }
    /* Joules of other sensors, or of none, must not be added to these. */
    account->predicted = account->actual = (ew_expense){0};
    account->evaluations = account->saving = account->slowdown = 0;
    planner->plan = planner->usual;
    return planner;
}

void ew_planner_free(ew_planner *planner) {
    if (planner)
        ew_arena_free(&planner->memory);
    free(planner);
}

static void list_duties(const ew_planner *planner, const ew_lineup *lineup, ew_duty *duties) {
    double rate = 0;
    for (size_t i = 0; i < planner->belief.workers; i++) {
        const ew_menu *menu = &planner->belief.menus[i];
        const ew_option *option = &menu->options[lineup->options[i]];
        duties[i] = (ew_duty){.rests = lineup->options[i] >= menu->working,
                              .setting = option->setting,
                              .share = option->likely.rate};
        rate += option->likely.rate;
    }
    for (size_t i = 0; rate > 0 && i < planner->belief.workers; i++)
        duties[i].share /= rate;
}

bool ew_planner_duties(const ew_planner *planner, ew_duty *duties) {
    list_duties(planner, &planner->plan, duties);
    return planner->predicted.seconds > 0;
}

static bool is_usual(const ew_planner *planner) {
    return ew_lineup_equal(&planner->plan, &planner->usual, planner->belief.workers);
}

/* What the plan leaves unused may have changed unseen, so the usual line-up gets a trial now and
 * then. */
static bool look_again(ew_planner *planner) {
    planner->wants_look |= planner->seconds > LOOK_AFTER_GROWTH * planner->looked_at;
    if (!planner->wants_look || is_usual(planner))
        return false;
    ew_history_doubt(&planner->history, &planner->plan, 1);
    planner->ordered = planner->usual;
    return true;
}

static bool pick_trial(ew_planner *planner, double run_seconds, double window_seconds) {
    /* A trial brings a window of the plan after it. */
    double share = (planner->account->calibration_seconds + 2 * window_seconds) / run_seconds;
    if (planner->windows == 0 || planner->suspicious || planner->open_trials >= TRIALS_IN_A_ROW ||
        !(share <= MOST_SHARE))
        return false;
    if (look_again(planner))
        return true;
    if (!planner->may_learn || share > (planner->has_drifted ? LATER_TRIALS_SHARE : TRIALS_SHARE))
        return false;
    planner->may_learn = ew_planner_next_trial(planner, &planner->ordered);
    return planner->may_learn;
}

void ew_planner_order(ew_planner *planner, double run_seconds, double window_seconds,
                      ew_order *order) {
    order->trial = planner->trying = pick_trial(planner, run_seconds, window_seconds);
    if (planner->trying)
        planner->looked_at = planner->seconds, planner->wants_look = false;
    else
        planner->ordered = planner->plan;
    order->calibrating = planner->calibrating =
        planner->trying || planner->windows == 0 || (planner->open_trials && !planner->suspicious);
    list_duties(planner, &planner->ordered, order->duties);
}

/* Takes the best line-up as the plan. With `anew`, the prediction is renewed even if that stays. */
static void decide(ew_planner *planner, bool anew) {
    ew_lineup best;
    ew_planner_refit(planner);
    double cost = ew_planner_best(planner, false, &best);
    if (cost < (1 - SWITCH_MARGIN * planner->noise) * ew_planner_cost(planner, &planner->plan))
        planner->plan = best;
    else if (!anew)
        return;
    ew_figures plan = ew_belief_predict(&planner->belief, &planner->plan, false);
    if (isinf(plan.seconds))
        return;
    planner->predicted = plan;
    planner->account->slowdown = plan.seconds / planner->fastest.seconds - 1;
    planner->account->saving =
        1 - plan.seconds * plan.watts / (planner->fastest.seconds * planner->fastest.watts);
}

static void drop_what_it_contradicts(ew_planner *planner, const ew_window *window) {
    ew_figures expected = ew_belief_predict(&planner->belief, &window->lineup, false);
    double miss = fmax(fabs(log(window->whole.seconds / expected.seconds)),
                       fabs(log(window->whole.watts / expected.watts)));
    if (miss > fmax(CONTRADICTION, 5 * planner->noise) && ew_history_drop_stale(&planner->history))
        planner->has_drifted = true;
}

static void follow_drift(ew_planner *planner, const ew_window *before, const ew_window *after) {
    ew_history_rescale(&planner->history, before, after);
    planner->account->replans++;
    planner->drift += ew_window_distance(before, after, planner->belief.workers);
    if (planner->drift < MUCH_DRIFT)
        return;
    ew_history_doubt(&planner->history, &planner->plan, DOUBT);
    planner->drift = 0;
    planner->has_drifted = planner->wants_look = true;
}

static void learn_noise(ew_planner *planner, const ew_window *mean, const ew_window *window) {
    double in_time = log(window->whole.seconds / mean->whole.seconds);
    double in_power = log(window->whole.watts / mean->whole.watts);
    double variance = planner->noise * planner->noise;
    double seen =
        fmin((in_time * in_time + in_power * in_power) / 2 / (1 + 1 / mean->weight), 9 * variance);
    planner->noise_weight = fmin(planner->noise_weight + 1, NOISE_MEMORY);
    planner->noise = fmax(LEAST_NOISE, sqrt(variance + (seen - variance) / planner->noise_weight));
}

/* A window far from the plan's mean may be a hiccup, so a change needs two in a row. Returns
 * whether there was one. */
static bool watch(ew_planner *planner, const ew_window *mean, ew_window *window) {
    size_t workers = planner->belief.workers;
    double far = fmax(LEAST_DRIFT, 3 * planner->noise * sqrt(1 + 1 / mean->weight));
    bool is_far = ew_window_distance(mean, window, workers) > far, changed = false;
    learn_noise(planner, mean, window);
    if (is_far && !planner->suspicious) {
        planner->suspect = *window;
        planner->suspicious = true;
        return false;
    }
    if (is_far) {
        /* If the two differ, the first one straddled the change. */
        if (ew_window_distance(&planner->suspect, window, workers) < far)
            ew_window_blend(window, &planner->suspect, workers);
        follow_drift(planner, mean, window);
        changed = true;
    }
    planner->suspicious = false;
    ew_history_add_steady(&planner->history, window);
    return changed;
}

static void observe_plan(ew_planner *planner, ew_window *window) {
    ew_window mean;
    ew_history_mean(&planner->history, &planner->plan, planner->windows == 0, &mean);
    bool anew = true;
    if (planner->windows == 0) {
        if (mean.weight > 0)
            ew_history_rescale(&planner->history, &mean, window);
        ew_history_add_steady(&planner->history, window);
    } else if (mean.weight < (is_usual(planner) ? 1 : 3)) {
        /* A young plan's miss is the model's error, or the luck that made it win. */
        drop_what_it_contradicts(planner, window);
        ew_history_add_steady(&planner->history, window);
    } else {
        anew = watch(planner, &mean, window);
    }
    if (planner->suspicious)
        return;
    if (anew || planner->open_trials || planner->windows % WINDOWS_A_REVIEW == 0)
        decide(planner, anew || planner->open_trials);
    planner->open_trials = 0;
}

static void book(ew_planner *planner, const ew_window *window, double seconds) {
    ew_plan_account *account = planner->account;
    planner->seconds += seconds;
    account->trials += planner->trying;
    if (planner->calibrating && planner->windows > 0)
        account->calibration_seconds += seconds;
    if (planner->calibrating || !window || planner->predicted.seconds == 0)
        return;
    double evaluations = seconds / window->whole.seconds;
    account->evaluations += evaluations;
    account->predicted.seconds += evaluations * planner->predicted.seconds;
    account->predicted.joules +=
        evaluations * planner->predicted.seconds * planner->predicted.watts;
    account->actual.seconds += seconds;
    account->actual.joules += seconds * window->whole.watts;
}

void ew_planner_observe(ew_planner *planner, const ew_work_seen *seen, double seconds) {
    ew_window window;
    ew_window_from(planner->belief.menus, planner->belief.workers, &planner->ordered, seen,
                   &window);
    book(planner, &window, seconds);
    if (planner->trying) {
        drop_what_it_contradicts(planner, &window);
        ew_history_add_trial(&planner->history, &window);
        planner->open_trials++;
        ew_planner_refit(planner);
    } else {
        observe_plan(planner, &window);
    }
    if (planner->windows++ == 0)
        planner->looked_at = planner->seconds;
}

void ew_planner_give_up(ew_planner *planner, double seconds) {
    book(planner, NULL, seconds);
    if (!planner->trying)
        return;
    for (size_t i = 0; i < planner->belief.workers; i++)
        if (planner->ordered.options[i] != planner->plan.options[i])
            planner->belief.menus[i].options[planner->ordered.options[i]].failed = true;
    planner->open_trials = TRIALS_IN_A_ROW;
}
