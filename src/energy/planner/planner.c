/* The course of a run: a few trials, a window of the plan to tell noise from change, and so on
 * until no trial is worth its time; from then on the plan is watched. */
#include <math.h>
#include <stdlib.h>

#include "energy/planner/cost.h"
#include "energy/planner/state.h"

/* A trial must gain this much by the optimistic estimate. */
static const double LEAST_GAIN = 0.005;
/* Workers that compete, for cores or for memory, may be faster apart. That is worth a trial unless
 * the model says that it would take this many times as long. */
static const double MOST_HIDDEN_LOSS = 4;

static double search(const ew_planner *planner, const ew_plan_aim *aim, ew_estimate_bias bias,
                     ew_configuration *best) {
    const ew_cost_model *model = &planner->model;
    ew_configuration from_usual = planner->usual;
    double least = INFINITY;
    *best = planner->plan;
    for (size_t i = 0; i < planner->history.count; i++) {
        const ew_configuration *seen = &planner->history.windows[i].configuration;
        double cost = ew_aim_cost(aim, ew_cost_model_predict(model, seen, bias));
        if (cost < least)
            least = cost, *best = *seen;
    }
    least = ew_cost_model_improve(model, aim, bias, best);
    double other = ew_cost_model_improve(model, aim, bias, &from_usual);
    if (other <= least)
        *best = from_usual;
    return fmin(least, other);
}

/* Fits the cost model to the history, and finds the fastest configuration's figures. */
static void refit(ew_planner *planner) {
    ew_configuration fastest;
    ew_cost_model_fit(&planner->model, &planner->history, planner->watch.noise);
    search(planner, &(ew_plan_aim){{1, 1}, 0, INFINITY}, EW_LIKELY, &fastest);
    planner->aim.fastest = ew_cost_model_predict(&planner->model, &fastest, EW_LIKELY);
    planner->may_learn = true;
}

/* The configuration of least cost, and that cost. */
static double find_best(const ew_planner *planner, ew_estimate_bias bias, ew_configuration *best) {
    return search(planner, &planner->aim, bias, best);
}

/* By the pessimistic estimate. */
static double pessimistic_cost(const ew_planner *planner, const ew_configuration *configuration) {
    return ew_aim_cost(&planner->aim,
                       ew_cost_model_predict(&planner->model, configuration, EW_PESSIMISTIC));
}

/* In this run: another's work may take to a setting quite differently. */
static bool was_tried(const ew_planner *planner, size_t worker, size_t option) {
    for (size_t i = 0; i < planner->history.count; i++)
        if (!planner->history.windows[i].recalled &&
            planner->history.windows[i].configuration.options[worker] == option)
            return true;
    return planner->model.points[worker].options[option].failed;
}

/* Each worker has its own count and sensor, so all try a setting in the same window. */
static bool first_trial(const ew_planner *planner, ew_configuration *trial) {
    bool any = false;
    *trial = planner->usual;
    for (size_t worker = 0; worker < planner->model.workers; worker++) {
        const ew_worker_points *choices = &planner->model.points[worker];
        size_t next = 0;
        while (next < choices->first_trial_count &&
               was_tried(planner, worker, choices->first_trials[next]))
            next++;
        if (next < choices->first_trial_count)
            trial->options[worker] = choices->first_trials[next], any = true;
    }
    return any;
}

/* Rests the master, or else all the others. */
static bool trial_apart(const ew_planner *planner, bool master, ew_configuration *trial) {
    bool is_new = false;
    *trial = planner->usual;
    for (size_t worker = 0; worker < planner->model.workers; worker++) {
        const ew_worker_points *choices = &planner->model.points[worker];
        if (master != (worker == EW_MASTER) || choices->count == choices->working)
            continue;
        trial->options[worker] = (uint16_t)(choices->count - 1);
        is_new |= !was_tried(planner, worker, choices->count - 1);
    }
    return is_new && ew_cost_model_predict(&planner->model, trial, EW_LIKELY).seconds <
                         MOST_HIDDEN_LOSS * planner->aim.fastest.seconds;
}

/* One of those that any model needs; false once this run has made them all. */
static bool opening_trial(const ew_planner *planner, ew_configuration *trial) {
    return trial_apart(planner, true, trial) || trial_apart(planner, false, trial) ||
           first_trial(planner, trial);
}

/* False if no trial is worth its time. */
static bool next_trial(const ew_planner *planner, ew_configuration *trial) {
    if (opening_trial(planner, trial))
        return true;
    ew_configuration best;
    double likely = find_best(planner, EW_LIKELY, &best);
    return find_best(planner, EW_OPTIMISTIC, trial) < (1 - LEAST_GAIN) * likely &&
           !ew_configuration_equal(trial, &planner->plan, planner->model.workers);
}

/* Shares of the run: for trials, for those after a drift, and for all calibration. */
static const double TRIALS_SHARE = 0.04, LATER_TRIALS_SHARE = 0.047, MOST_SHARE = 0.05;
/* As logarithms: the drift that calls for a fresh look at the other configurations, and the miss
 * that shows old windows to be wrong. */
static const double MUCH_DRIFT = 0.25, CONTRADICTION = 0.2;
/* A plan gives way only to one that is better by this share of the noise. */
static const double SWITCH_MARGIN = 0.1;
static const double DOUBT = 0.25, MOST_OVERRUN = 4;
enum { TRIALS_IN_A_ROW = 5, GROWN_WEIGHT = 3, WINDOWS_A_REVIEW = 24, LOOK_AFTER_GROWTH = 3 };

ew_planner *ew_planner_new(const ew_planned_worker *workers, size_t count, double energy_weight,
                           ew_plan_account *account) {
    ew_planner *planner = calloc(1, sizeof *planner);
    if (!planner ||
        !ew_worker_points_make(workers, count, &planner->memory, planner->model.points)) {
        ew_planner_free(planner);
        return NULL;
    }
    planner->aim = (ew_plan_aim){.energy_weight = energy_weight, .max_slowdown = INFINITY};
    planner->account = account;
    planner->history.workers = planner->model.workers = count;
    ew_watch_start(&planner->watch);
    account->estimated = account->remembered = false;
    for (size_t i = 0; i < count; i++) {
        planner->usual.options[i] = ew_worker_points_default(&planner->model.points[i]);
        account->estimated |= planner->model.points[i].counted && !workers[i].measured;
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

void ew_planner_limit(ew_planner *planner, double max_slowdown) {
    planner->aim.max_slowdown = max_slowdown;
}

bool ew_planner_has_drifted(const ew_planner *planner) {
    return planner->has_drifted;
}

static void list_duties(const ew_planner *planner, const ew_configuration *configuration,
                        ew_duty *duties) {
    double rate = 0;
    for (size_t i = 0; i < planner->model.workers; i++) {
        const ew_worker_points *choices = &planner->model.points[i];
        const ew_operating_point *option = &choices->options[configuration->options[i]];
        duties[i] = (ew_duty){.rests = configuration->options[i] >= choices->working,
                              .setting = option->setting,
                              .share = option->likely.rate};
        rate += option->likely.rate;
    }
    for (size_t i = 0; rate > 0 && i < planner->model.workers; i++)
        duties[i].share /= rate;
}

bool ew_planner_duties(const ew_planner *planner, ew_duty *duties) {
    list_duties(planner, &planner->plan, duties);
    return planner->predicted.seconds > 0;
}

static bool is_usual(const ew_planner *planner) {
    return ew_configuration_equal(&planner->plan, &planner->usual, planner->model.workers);
}

/* What the plan leaves unused may have changed unseen, so the usual configuration gets a trial now
 * and then. */
static bool look_again(ew_planner *planner) {
    planner->wants_look |= planner->seconds > LOOK_AFTER_GROWTH * planner->looked_at;
    if (!planner->wants_look || is_usual(planner))
        return false;
    ew_window_history_discount(&planner->history, &planner->plan, 1);
    planner->ordered = planner->usual;
    return true;
}

static bool pick_trial(ew_planner *planner, double run_seconds, double window_seconds) {
    /* A trial brings a window of the plan after it. */
    double share = (planner->account->calibration_seconds +
                    2 * fmax(window_seconds, planner->last_trial_seconds)) /
                   run_seconds;
    if (planner->windows == 0 || planner->watch.suspicious ||
        planner->open_trials >= TRIALS_IN_A_ROW || !(share <= MOST_SHARE))
        return false;
    if (look_again(planner))
        return true;
    if (!planner->may_learn || share > (planner->has_drifted ? LATER_TRIALS_SHARE : TRIALS_SHARE))
        return false;
    planner->may_learn = next_trial(planner, &planner->ordered);
    return planner->may_learn;
}

void ew_planner_order(ew_planner *planner, double run_seconds, double window_seconds,
                      ew_order *order) {
    planner->trying = pick_trial(planner, run_seconds, window_seconds);
    if (planner->trying)
        planner->looked_at = planner->seconds, planner->wants_look = false;
    else
        planner->ordered = planner->plan;
    double unspent = MOST_SHARE * run_seconds - planner->account->calibration_seconds;
    order->most_seconds =
        planner->trying ? fmin(MOST_OVERRUN * window_seconds, unspent - window_seconds) : INFINITY;
    order->calibrating = planner->calibrating =
        planner->trying || planner->windows == 0 ||
        (planner->open_trials && !planner->watch.suspicious);
    list_duties(planner, &planner->ordered, order->duties);
}

/* Takes the best configuration as the plan. With `anew`, the prediction is renewed even if that
 * stays. */
static void decide(ew_planner *planner, bool anew) {
    ew_configuration best;
    refit(planner);
    double cost = find_best(planner, EW_PESSIMISTIC, &best);
    if (cost <
        (1 - SWITCH_MARGIN * planner->watch.noise) * pessimistic_cost(planner, &planner->plan))
        planner->plan = best;
    else if (!anew)
        return;
    ew_figures plan = ew_cost_model_predict(&planner->model, &planner->plan, EW_LIKELY);
    if (isinf(plan.seconds))
        return;
    ew_window mean;
    ew_window_history_mean(&planner->history, &planner->plan, false, &mean);
    planner->predicted = mean.weight >= GROWN_WEIGHT ? mean.whole : plan;
    planner->account->slowdown = plan.seconds / planner->aim.fastest.seconds - 1;
    planner->account->saving =
        1 - plan.seconds * plan.watts / (planner->aim.fastest.seconds * planner->aim.fastest.watts);
}

static void drop_what_it_contradicts(ew_planner *planner, const ew_window *window) {
    ew_figures expected = ew_cost_model_predict(&planner->model, &window->configuration, EW_LIKELY);
    double miss = fmax(fabs(log(window->whole.seconds / expected.seconds)),
                       fabs(log(window->whole.watts / expected.watts)));
    if (miss > fmax(CONTRADICTION, 5 * planner->watch.noise) &&
        ew_window_history_drop_stale(&planner->history, false))
        planner->has_drifted = true;
}

static void follow_drift(ew_planner *planner, const ew_window *before, const ew_window *after) {
    ew_window_history_rescale(&planner->history, before, after);
    planner->account->replans++;
    planner->drift.seconds += log(after->whole.seconds / before->whole.seconds);
    planner->drift.watts += log(after->whole.watts / before->whole.watts);
    if (fmax(fabs(planner->drift.seconds), fabs(planner->drift.watts)) < MUCH_DRIFT)
        return;
    ew_window_history_discount(&planner->history, &planner->plan, DOUBT);
    planner->drift = (ew_figures){0};
    planner->has_drifted = planner->wants_look = true;
}

/* Returns whether the plan's workers have changed. */
static bool watch(ew_planner *planner, const ew_window *mean, const ew_window *window) {
    ew_window_class verdict =
        ew_watch_classify(&planner->watch, mean, window, planner->model.workers);
    if (verdict == EW_CHANGED)
        follow_drift(planner, mean, &planner->watch.recent);
    if (verdict != EW_SUSPECT)
        ew_window_history_add_steady(&planner->history, window);
    return verdict == EW_CHANGED;
}

static void observe_plan(ew_planner *planner, ew_window *window) {
    ew_window mean;
    ew_window_history_mean(&planner->history, &planner->plan, planner->windows == 0, &mean);
    bool anew = true;
    if (planner->windows == 0) {
        if (mean.weight > 0)
            ew_window_history_rescale(&planner->history, &mean, window);
        ew_window_history_add_steady(&planner->history, window);
    } else if (mean.weight < (is_usual(planner) ? 1 : GROWN_WEIGHT)) {
        /* A young plan's miss is the model's error, or the luck that made it win. */
        drop_what_it_contradicts(planner, window);
        ew_window_history_add_steady(&planner->history, window);
    } else {
        anew = watch(planner, &mean, window);
    }
    if (planner->watch.suspicious)
        return;
    if (anew || planner->open_trials || planner->windows % WINDOWS_A_REVIEW == 0)
        decide(planner, anew || planner->open_trials);
    planner->open_trials = 0;
}

static void book(ew_planner *planner, const ew_window *window, double seconds) {
    ew_plan_account *account = planner->account;
    planner->seconds += seconds;
    account->trials += planner->trying;
    planner->last_trial_seconds = planner->trying ? seconds : planner->last_trial_seconds;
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
    ew_window_from(planner->model.points, planner->model.workers, &planner->ordered, seen, &window);
    book(planner, &window, seconds);
    if (planner->trying) {
        drop_what_it_contradicts(planner, &window);
        ew_window_history_add_trial(&planner->history, &window);
        planner->open_trials++;
        /* An earlier run's model stands in only until this one has its own. */
        if (!opening_trial(planner, &(ew_configuration){0}))
            ew_window_history_drop_stale(&planner->history, true);
        refit(planner);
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
    for (size_t i = 0; i < planner->model.workers; i++)
        if (planner->ordered.options[i] != planner->plan.options[i])
            planner->model.points[i].options[planner->ordered.options[i]].failed = true;
    planner->open_trials = TRIALS_IN_A_ROW;
}
