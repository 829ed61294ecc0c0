#include "runtime/governor/governor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "energy/model/surface.h"
#include "runtime/governor/sampler.h"
#include "runtime/governor/windows.h"

/* A trial's window spans some of the slowest sensor's ticks. */
static const double TICKS_A_WINDOW = 4;
static const double POLL_SECONDS = 0.01, POLLS_A_TICK = 20;

struct ew_governor {
    pthread_t thread;
    pthread_mutex_t lock; /* guards the next three lines */
    pthread_cond_t wake;
    bool stopping;
    double working_seconds, entered; /* the latter is 0 outside the runtime */
    _Atomic double search_ends, flow_ends;
    _Atomic double
        batch_seconds; /* the last; a change of threads may wait that long for its jobs */

    /* The rest is the thread's own. */
    ew_worker_set worker_set;
    ew_planner *planner;
    ew_plan_account account;
    double started;
    double overrun; /* how long the last window took to hold enough work, if it ran over */
    int blind_windows;
    ew_order order;
    ew_sampler_reading from, to;
    bool seamless; /* `to` ended a window of `order`, and can begin the next */
};

void ew_governor_enter(ew_governor *governor) {
    if (!governor)
        return;
    pthread_mutex_lock(&governor->lock);
    governor->entered = ew_clock_seconds();
    pthread_mutex_unlock(&governor->lock);
}

void ew_governor_leave(ew_governor *governor, bool from_flow) {
    if (!governor)
        return;
    pthread_mutex_lock(&governor->lock);
    double seconds = ew_clock_seconds() - governor->entered;
    governor->working_seconds += seconds;
    governor->batch_seconds = from_flow ? 0 : seconds;
    governor->entered = 0;
    pthread_mutex_unlock(&governor->lock);
}

void ew_governor_expect(ew_governor *governor, double seconds, bool whole_search) {
    if (governor && isfinite(seconds))
        atomic_store_explicit(whole_search ? &governor->search_ends : &governor->flow_ends,
                              ew_clock_seconds() + seconds, memory_order_relaxed);
}

/* Returns false if the governor is to stop. */
static bool rest(ew_governor *governor, double seconds) {
    double until = ew_clock_seconds() + seconds;
    struct timespec deadline = ew_clock_instant(until);
    pthread_mutex_lock(&governor->lock);
    while (!governor->stopping && ew_clock_seconds() < until)
        pthread_cond_timedwait(&governor->wake, &governor->lock, &deadline);
    bool goes_on = !governor->stopping;
    pthread_mutex_unlock(&governor->lock);
    return goes_on;
}

static void count(ew_governor *governor, ew_sampler_reading *reading) {
    pthread_mutex_lock(&governor->lock);
    double working = governor->working_seconds +
                     (governor->entered ? ew_clock_seconds() - governor->entered : 0);
    pthread_mutex_unlock(&governor->lock);
    ew_sampler_count(&governor->worker_set, working, reading);
}

static void take(ew_governor *governor, ew_sampler_reading *reading) {
    ew_sampler_read(&governor->worker_set, reading);
    for (int polls = 0; reading->awaited && polls < 2 * POLLS_A_TICK &&
                        rest(governor, governor->worker_set.tick_seconds / POLLS_A_TICK);
         polls++)
        ew_sampler_poll(&governor->worker_set, reading);
    count(governor, reading);
}

/* Waits a little longer, unless the window has lost its point. */
static bool hold_on(ew_governor *governor, double deadline) {
    return ew_clock_seconds() < deadline &&
           ew_worker_set_available(&governor->worker_set) == governor->worker_set.available &&
           rest(governor, POLL_SECONDS);
}

/* Fills `from` and `to`. A trial has a deadline, as it may be far slower than was thought. */
static void run_window(ew_governor *governor, double length, double deadline) {
    if (governor->seamless) {
        governor->from = governor->to;
    } else {
        while (!ew_pool_is_settled(governor->worker_set.pool) && hold_on(governor, deadline))
            continue;
        rest(governor, EW_SETTLING_SHARE * length);
        take(governor, &governor->from);
    }
    rest(governor, length);
    int threads = (int)governor->order.duties[EW_MASTER].setting.knobs[EW_KNOB_THREADS];
    double seconds = 0;
    for (count(governor, &governor->to);
         !ew_sampler_is_enough(&governor->worker_set, &governor->from, &governor->to, threads) &&
         hold_on(governor, deadline);
         count(governor, &governor->to))
        seconds = ew_clock_seconds() - governor->from.members[EW_MASTER].stamp;
    if (isinf(deadline))
        governor->overrun = seconds;
    take(governor, &governor->to);
}

static void drop_planner(ew_governor *governor) {
    if (governor->planner)
        ew_planner_remember(governor->planner, governor->worker_set.machine);
    ew_planner_free(governor->planner);
    governor->planner = NULL;
    governor->seamless = false;
}

static void learn(ew_governor *governor, double seconds) {
    ew_work_seen seen[EW_MOST_WORKERS];
    ew_worker_set *worker_set = &governor->worker_set;
    bool worked = ew_pool_is_settled(worker_set->pool) &&
                  ew_sampler_rates(worker_set, &governor->from, &governor->to, seen);
    if (worked && ew_sampler_watts(worker_set, &governor->from, &governor->to, seen)) {
        governor->blind_windows = 0;
        ew_planner_observe(governor->planner, seen, seconds);
    } else if (!worked || ++governor->blind_windows < EW_MOST_BLIND_WINDOWS) {
        ew_planner_give_up(governor->planner, seconds);
    } else {
        ew_error_format(&worker_set->note,
                        "a sensor gave no figures, so the plan rests on the estimate "
                        "and changes no clock");
        worker_set->blind = true;
        drop_planner(governor);
    }
}

static bool same_duties(const ew_order *a, const ew_order *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (a->duties[i].rests != b->duties[i].rests ||
            ew_setting_compare(&a->duties[i].setting, &b->duties[i].setting) != 0)
            return false;
    return true;
}

static void take_turn(ew_governor *governor) {
    double began = ew_clock_seconds();
    double run_seconds =
        fmax(began, fmax(governor->search_ends, governor->flow_ends)) - governor->started;
    double length =
        ew_window_seconds(TICKS_A_WINDOW * governor->worker_set.tick_seconds, run_seconds);
    double trial_seconds = fmax(length, governor->overrun) + EW_SETTLING_SHARE * length +
                           governor->worker_set.tick_seconds + governor->batch_seconds / 2;
    ew_order before = governor->order;
    ew_planner_order(governor->planner, run_seconds, trial_seconds, &governor->order);
    governor->seamless &= same_duties(&before, &governor->order, governor->worker_set.count);
    if (!governor->seamless &&
        !ew_worker_set_apply(&governor->worker_set, governor->order.duties)) {
        drop_planner(governor);
        return;
    }
    run_window(governor, governor->order.calibrating ? length : EW_WATCHING_FACTOR * length,
               began + governor->order.most_seconds);
    governor->seamless = true;
    if (rest(governor, 0) &&
        ew_worker_set_available(&governor->worker_set) == governor->worker_set.available)
        learn(governor, ew_clock_seconds() - began);
}

static bool has_begun(const ew_worker_set *worker_set) {
    return ew_worker_set_available(worker_set) > 1 ||
           ew_pool_report(worker_set->pool).evaluations > 0;
}

static void *govern(void *argument) {
    ew_governor *governor = argument;
    ew_worker_set *worker_set = &governor->worker_set;
    pthread_setname_np(pthread_self(), "planner");
    while (!has_begun(worker_set) && rest(governor, POLL_SECONDS))
        continue;
    governor->started = ew_clock_seconds();
    while (rest(governor, 0)) {
        if (ew_worker_set_available(worker_set) != worker_set->available)
            drop_planner(governor);
        if (!governor->planner) {
            if (!(governor->planner = ew_worker_set_refresh(worker_set, &governor->account)))
                break;
            ew_planner_recall(governor->planner, worker_set->machine);
        }
        take_turn(governor);
    }
    return NULL;
}

static void free_governor(ew_governor *governor) {
    pthread_cond_destroy(&governor->wake);
    pthread_mutex_destroy(&governor->lock);
    free(governor);
}

ew_status ew_governor_start(const ew_planning *planning, ew_pool *pool, ew_dispatcher *dispatcher,
                            ew_governor **governor, ew_error *error) {
    if (!(planning->energy_weight >= 0 && planning->energy_weight <= 1) || !planning->meter)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a plan needs a meter, and an energy weight from 0 to 1");
    ew_governor *made = calloc(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->worker_set =
        (ew_worker_set){.planning = *planning, .pool = pool, .dispatcher = dispatcher};
    pthread_mutex_init(&made->lock, NULL);
    ew_condition_init(&made->wake);
    int failure = ew_thread_start(&made->thread, govern, made);
    if (failure) {
        free_governor(made);
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start the planner's thread: %s",
                       strerror(failure));
    }
    *governor = made;
    return EW_OK;
}

void ew_governor_stop(ew_governor *governor, ew_plan_report *report) {
    pthread_mutex_lock(&governor->lock);
    governor->stopping = true;
    pthread_cond_signal(&governor->wake);
    pthread_mutex_unlock(&governor->lock);
    pthread_join(governor->thread, NULL);
    ew_worker_set_restore(&governor->worker_set);
    if (report) {
        *report = (ew_plan_report){.account = governor->account, .note = governor->worker_set.note};
        ew_duty duties[EW_MOST_PLANNED];
        report->planned = governor->planner && ew_planner_duties(governor->planner, duties);
        for (size_t i = 0; report->planned && i < governor->worker_set.count; i++)
            report->duties[governor->worker_set.members[i].worker] = duties[i];
    }
    drop_planner(governor);
    free_governor(governor);
}
