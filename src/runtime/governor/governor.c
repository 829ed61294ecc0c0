#include "runtime/governor/governor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "energy/model/surface.h"
#include "runtime/governor/sampler.h"

/* A trial's window spans some of the slowest sensor's ticks. A long run can afford longer ones. */
static const double SHORTEST_WINDOW = 0.04, LONGEST_WINDOW = 2, TICKS_A_WINDOW = 4;
static const double WINDOWS_A_RUN = 2000, WATCHING_FACTOR = 3;
/* A change takes this share of a window to show. */
static const double SETTLING_SHARE = 0.25;
static const double POLL_SECONDS = 0.01, POLLS_A_TICK = 20;
enum { MOST_BLIND_WINDOWS = 3 };

struct ew_pilot {
    pthread_t thread;
    pthread_mutex_t lock; /* guards the next three lines */
    pthread_cond_t wake;
    bool stopping;
    double working_seconds, entered; /* the latter is 0 outside the runtime */
    _Atomic double search_ends, flow_ends;
    _Atomic double
        batch_seconds; /* the last; a change of threads may wait that long for its jobs */

    /* The rest is the thread's own. */
    ew_crew crew;
    ew_planner *planner;
    ew_plan_account account;
    double started;
    double ripening; /* how long the last window took to hold enough work, if it ran over */
    int blind_windows;
    ew_order order;
    ew_gauge from, to;
    bool seamless; /* `to` ended a window of `order`, and can begin the next */
};

void ew_pilot_enter(ew_pilot *pilot) {
    if (!pilot)
        return;
    pthread_mutex_lock(&pilot->lock);
    pilot->entered = ew_clock_seconds();
    pthread_mutex_unlock(&pilot->lock);
}

void ew_pilot_leave(ew_pilot *pilot, bool from_flow) {
    if (!pilot)
        return;
    pthread_mutex_lock(&pilot->lock);
    double seconds = ew_clock_seconds() - pilot->entered;
    pilot->working_seconds += seconds;
    pilot->batch_seconds = from_flow ? 0 : seconds;
    pilot->entered = 0;
    pthread_mutex_unlock(&pilot->lock);
}

void ew_pilot_expect(ew_pilot *pilot, double seconds, bool whole_search) {
    if (pilot && isfinite(seconds))
        atomic_store_explicit(whole_search ? &pilot->search_ends : &pilot->flow_ends,
                              ew_clock_seconds() + seconds, memory_order_relaxed);
}

/* Returns false if the pilot is to stop. */
static bool rest(ew_pilot *pilot, double seconds) {
    double until = ew_clock_seconds() + seconds;
    struct timespec deadline = ew_clock_instant(until);
    pthread_mutex_lock(&pilot->lock);
    while (!pilot->stopping && ew_clock_seconds() < until)
        pthread_cond_timedwait(&pilot->wake, &pilot->lock, &deadline);
    bool goes_on = !pilot->stopping;
    pthread_mutex_unlock(&pilot->lock);
    return goes_on;
}

static void count(ew_pilot *pilot, ew_gauge *gauge) {
    pthread_mutex_lock(&pilot->lock);
    double working =
        pilot->working_seconds + (pilot->entered ? ew_clock_seconds() - pilot->entered : 0);
    pthread_mutex_unlock(&pilot->lock);
    ew_gauge_count(&pilot->crew, working, gauge);
}

static void take(ew_pilot *pilot, ew_gauge *gauge) {
    ew_gauge_read(&pilot->crew, gauge);
    for (int polls = 0; gauge->awaited && polls < 2 * POLLS_A_TICK &&
                        rest(pilot, pilot->crew.tick_seconds / POLLS_A_TICK);
         polls++)
        ew_gauge_poll(&pilot->crew, gauge);
    count(pilot, gauge);
}

/* Waits a little longer, unless the window has lost its point. */
static bool hold_on(ew_pilot *pilot, double deadline) {
    return ew_clock_seconds() < deadline && ew_crew_roster(&pilot->crew) == pilot->crew.roster &&
           rest(pilot, POLL_SECONDS);
}

/* Fills `from` and `to`. A trial has a deadline, as it may be far slower than was thought. */
static void run_window(ew_pilot *pilot, double length, double deadline) {
    if (pilot->seamless) {
        pilot->from = pilot->to;
    } else {
        while (!ew_pool_is_settled(pilot->crew.pool) && hold_on(pilot, deadline))
            continue;
        rest(pilot, SETTLING_SHARE * length);
        take(pilot, &pilot->from);
    }
    rest(pilot, length);
    int threads = (int)pilot->order.duties[EW_MASTER].setting.knobs[EW_KNOB_THREADS];
    double seconds = 0;
    for (count(pilot, &pilot->to);
         !ew_gauge_is_ripe(&pilot->crew, &pilot->from, &pilot->to, threads) &&
         hold_on(pilot, deadline);
         count(pilot, &pilot->to))
        seconds = ew_clock_seconds() - pilot->from.members[EW_MASTER].stamp;
    if (isinf(deadline))
        pilot->ripening = seconds;
    take(pilot, &pilot->to);
}

static void drop_planner(ew_pilot *pilot) {
    if (pilot->planner)
        ew_planner_remember(pilot->planner, pilot->crew.machine);
    ew_planner_free(pilot->planner);
    pilot->planner = NULL;
    pilot->seamless = false;
}

static void learn(ew_pilot *pilot, double seconds) {
    ew_work_seen seen[EW_MOST_WORKERS];
    ew_crew *crew = &pilot->crew;
    bool worked =
        ew_pool_is_settled(crew->pool) && ew_gauge_rates(crew, &pilot->from, &pilot->to, seen);
    if (worked && ew_gauge_watts(crew, &pilot->from, &pilot->to, seen)) {
        pilot->blind_windows = 0;
        ew_planner_observe(pilot->planner, seen, seconds);
    } else if (!worked || ++pilot->blind_windows < MOST_BLIND_WINDOWS) {
        ew_planner_give_up(pilot->planner, seconds);
    } else {
        ew_error_format(&crew->note, "a sensor gave no figures, so the plan rests on the estimate "
                                     "and changes no clock");
        crew->blind = true;
        drop_planner(pilot);
    }
}

static bool same_duties(const ew_order *a, const ew_order *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a->duties[i].rests != b->duties[i].rests ||
            ew_setting_compare(&a->duties[i].setting, &b->duties[i].setting) != 0)
            return false;
    return true;
}

static void take_turn(ew_pilot *pilot) {
    double began = ew_clock_seconds();
    double run_seconds = fmax(began, fmax(pilot->search_ends, pilot->flow_ends)) - pilot->started;
    double length = fmax(fmax(SHORTEST_WINDOW, TICKS_A_WINDOW * pilot->crew.tick_seconds),
                         fmin(run_seconds / WINDOWS_A_RUN, LONGEST_WINDOW));
    double trial_seconds = fmax(length, pilot->ripening) + SETTLING_SHARE * length +
                           pilot->crew.tick_seconds + pilot->batch_seconds / 2;
    ew_order before = pilot->order;
    ew_planner_order(pilot->planner, run_seconds, trial_seconds, &pilot->order);
    pilot->seamless &= same_duties(&before, &pilot->order, pilot->crew.count);
    if (!pilot->seamless && !ew_crew_apply(&pilot->crew, pilot->order.duties)) {
        drop_planner(pilot);
        return;
    }
    run_window(pilot, pilot->order.calibrating ? length : WATCHING_FACTOR * length,
               began + pilot->order.most_seconds);
    pilot->seamless = true;
    if (rest(pilot, 0) && ew_crew_roster(&pilot->crew) == pilot->crew.roster)
        learn(pilot, ew_clock_seconds() - began);
}

static bool has_begun(const ew_crew *crew) {
    return ew_crew_roster(crew) > 1 || ew_pool_report(crew->pool).evaluations > 0;
}

static void *fly(void *argument) {
    ew_pilot *pilot = argument;
    ew_crew *crew = &pilot->crew;
    pthread_setname_np(pthread_self(), "planner");
    while (!has_begun(crew) && rest(pilot, POLL_SECONDS))
        continue;
    pilot->started = ew_clock_seconds();
    while (rest(pilot, 0)) {
        if (ew_crew_roster(crew) != crew->roster)
            drop_planner(pilot);
        if (!pilot->planner) {
            if (!(pilot->planner = ew_crew_gather(crew, &pilot->account)))
                break;
            ew_planner_recall(pilot->planner, crew->machine);
        }
        take_turn(pilot);
    }
    return NULL;
}

static void free_pilot(ew_pilot *pilot) {
    pthread_cond_destroy(&pilot->wake);
    pthread_mutex_destroy(&pilot->lock);
    free(pilot);
}

ew_status ew_pilot_start(const ew_planning *planning, ew_pool *pool, ew_dispatcher *dispatcher,
                         ew_pilot **pilot, ew_error *error) {
    if (!(planning->energy_weight >= 0 && planning->energy_weight <= 1) || !planning->meter)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a plan needs a meter, and an energy weight from 0 to 1");
    ew_pilot *made = calloc(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->crew = (ew_crew){.planning = *planning, .pool = pool, .dispatcher = dispatcher};
    pthread_mutex_init(&made->lock, NULL);
    ew_condition_init(&made->wake);
    int failure = ew_thread_start(&made->thread, fly, made);
    if (failure) {
        free_pilot(made);
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start the planner's thread: %s",
                       strerror(failure));
    }
    *pilot = made;
    return EW_OK;
}

void ew_pilot_stop(ew_pilot *pilot, ew_plan_report *report) {
    pthread_mutex_lock(&pilot->lock);
    pilot->stopping = true;
    pthread_cond_signal(&pilot->wake);
    pthread_mutex_unlock(&pilot->lock);
    pthread_join(pilot->thread, NULL);
    ew_crew_dismiss(&pilot->crew);
    if (report) {
        *report = (ew_plan_report){.account = pilot->account, .note = pilot->crew.note};
        ew_duty duties[EW_MOST_PLANNED];
        report->planned = pilot->planner && ew_planner_duties(pilot->planner, duties);
        for (size_t i = 0; report->planned && i < pilot->crew.count; i++)
            report->duties[pilot->crew.members[i].worker] = duties[i];
    }
    drop_planner(pilot);
    free_pilot(pilot);
}
