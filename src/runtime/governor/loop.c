#include "runtime/governor/loop.h"

#include <math.h>

#include "energy/model/surface.h"
#include "runtime/governor/windows.h"

/* A loop's length is not known. It is taken to be at least this many windows, of which the planner
 * gives a twentieth to trials. */
static const double LEAST_WINDOWS = 1000;
/* Changed work gets a new search only after this many times the last one's calibration. The factor
 * doubles while the work keeps changing, so that trials stay a small part of any run. */
static const double LEAST_PATIENCE = 2, MOST_PATIENCE = 32;

static double window_seconds(const ew_loop *loop) {
    return ew_window_seconds(loop->shortest_window, loop->seconds);
}

bool ew_loop_start(ew_loop *loop) {
    ew_duty duty = {0};
    ew_planner_free(loop->planner);
    loop->earlier_trials += loop->account.trials;
    loop->account = (ew_plan_account){0};
    loop->worker.may_work = loop->worker.uninterruptible = true;
    loop->planner = ew_planner_new(&loop->worker, 1, loop->energy_weight, &loop->account);
    loop->wait = loop->planner ? window_seconds(loop) : INFINITY;
    if (!loop->planner)
        return false;
    ew_planner_limit(loop->planner, loop->max_slowdown);
    ew_planner_duties(loop->planner, &duty);
    loop->setting = duty.setting;
    loop->phase = EW_LOOP_WARMING;
    loop->search_began = loop->seconds;
    loop->usual_window = loop->unbooked = 0;
    loop->blind_windows = 0;
    loop->searches++;
    return true;
}

void ew_loop_free(ew_loop *loop) {
    ew_planner_free(loop->planner);
    loop->planner = NULL;
    loop->wait = INFINITY;
}

static void measure(ew_loop *loop) {
    loop->phase = EW_LOOP_MEASURING;
    loop->wait = window_seconds(loop) * (loop->calibrating ? 1 : EW_WATCHING_FACTOR);
}

static void take_order(ew_loop *loop) {
    ew_order order;
    double window = fmax(loop->usual_window, window_seconds(loop));
    ew_planner_order(loop->planner,
                     fmax(LEAST_WINDOWS * window, loop->seconds - loop->search_began), window,
                     &order);
    loop->calibrating = order.calibrating;
    measure(loop);
    if (ew_setting_compare(&order.duties->setting, &loop->setting) == 0)
        return;
    loop->setting = order.duties->setting;
    loop->phase = EW_LOOP_SETTLING;
    loop->wait = EW_SETTLING_SHARE * window_seconds(loop);
}

static void learn(ew_loop *loop, ew_loop_stretch stretch) {
    const ew_work_seen seen = {stretch.iterations / stretch.seconds, 1,
                               stretch.joules / stretch.seconds};
    if (loop->usual_window == 0)
        loop->usual_window = stretch.seconds;
    loop->blind_windows = seen.watts > 0 ? 0 : loop->blind_windows + 1;
    if (loop->blind_windows)
        ew_planner_give_up(loop->planner, loop->unbooked);
    else
        ew_planner_observe(loop->planner, &seen, loop->unbooked);
    loop->unbooked = 0;
}

static bool wants_new_search(ew_loop *loop) {
    double calibration = fmax(loop->account.calibration_seconds, loop->usual_window);
    double age = (loop->seconds - loop->search_began) / calibration;
    if (!ew_planner_has_drifted(loop->planner) || age < fmax(LEAST_PATIENCE, loop->patience))
        return false;
    loop->patience = age > 2 * MOST_PATIENCE
                         ? LEAST_PATIENCE
                         : fmin(2 * fmax(LEAST_PATIENCE, loop->patience), MOST_PATIENCE);
    return true;
}

void ew_loop_turn(ew_loop *loop, ew_loop_stretch stretch) {
    loop->seconds += stretch.seconds;
    if (loop->phase == EW_LOOP_WARMING) {
        take_order(loop);
        return;
    }
    loop->unbooked += stretch.seconds;
    /* An iteration as long as a window has settled early on, and is too costly to waste. */
    if (loop->phase == EW_LOOP_SETTLING && stretch.seconds < window_seconds(loop)) {
        measure(loop);
        return;
    }
    learn(loop, stretch);
    if (wants_new_search(loop))
        ew_loop_start(loop);
    else
        take_order(loop);
}
