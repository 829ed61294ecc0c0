#include "runtime/teams.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"

static const double WATCH_SECONDS = 0.05;

typedef struct team_round {
    ew_runtime *runtime;
    const ew_team_batch *batch;
    size_t end;
    atomic_size_t next;
    atomic_bool cancelled;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    size_t working;
} team_round;

typedef struct team {
    team_round *round;
    int threads;
    pthread_t thread;
    ew_status status;
    ew_error error;
} team;

static ew_status take_work(team *own, ew_runtime *runtime) {
    team_round *round = own->round;
    const ew_team_batch *batch = round->batch;
    uint64_t counted = 0;
    for (size_t index; !round->cancelled && (index = round->next++) < round->end;) {
        EW_TRY(batch->run(batch->context, index, runtime, &round->cancelled, &own->error));
        uint64_t evaluations = ew_runtime_worker_report(runtime, 0).evaluations;
        ew_runtime_add_evaluations(round->runtime, evaluations - counted);
        counted = evaluations;
    }
    return EW_OK;
}

static void *work(void *argument) {
    team *own = argument;
    team_round *round = own->round;
    ew_runtime_options options = {.threads = own->threads,
                                  .devices = "cpu",
                                  .isa = ew_isa_name(ew_runtime_isa(round->runtime))};
    ew_runtime *runtime;
    own->status = ew_runtime_new(&options, &runtime, &own->error);
    if (own->status == EW_OK)
        own->status = take_work(own, runtime);
    ew_runtime_free(runtime);
    if (own->status != EW_OK)
        round->cancelled = true;
    pthread_mutex_lock(&round->lock);
    round->working--;
    pthread_cond_signal(&round->ended);
    pthread_mutex_unlock(&round->lock);
    return NULL;
}

static void watch_until_ended(team_round *round) {
    for (bool working = true; working;) {
        struct timespec deadline = ew_clock_instant(ew_clock_seconds() + WATCH_SECONDS);
        pthread_mutex_lock(&round->lock);
        if (round->working)
            pthread_cond_timedwait(&round->ended, &round->lock, &deadline);
        working = round->working > 0;
        pthread_mutex_unlock(&round->lock);
        if (!round->batch->watch(round->batch->context))
            round->cancelled = true;
    }
}

static ew_status run_round(team_round *round, team *teams, size_t count, ew_error *error) {
    size_t threads = ew_runtime_width(round->runtime), started = 0;
    int failure = 0;
    pthread_mutex_lock(&round->lock);
    while (started < count && !failure) {
        teams[started] = (team){.round = round, .threads = (int)((threads + started) / count)};
        failure = ew_thread_start(&teams[started].thread, work, &teams[started]);
        started += !failure;
    }
    round->working = started;
    pthread_mutex_unlock(&round->lock);
    ew_status status = EW_OK;
    if (started == 0)
        status = EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start a thread: %s", strerror(failure));
    watch_until_ended(round);
    for (team *own = teams; own < teams + started; own++) {
        pthread_join(own->thread, NULL);
        if (status == EW_OK && (status = own->status) != EW_OK && error)
            *error = own->error;
    }
    return status;
}

ew_status ew_teams_run(ew_runtime *runtime, const ew_team_batch *batch, ew_error *error) {
    size_t most = ew_max(1, ew_min(batch->most_teams, ew_runtime_width(runtime)));
    team *teams = calloc(most, sizeof *teams);
    team_round round = {runtime, batch, .lock = PTHREAD_MUTEX_INITIALIZER};
    ew_condition_init(&round.ended);
    ew_status status = teams ? EW_OK : EW_FAIL_MEMORY(error);
    /* What does not divide among the teams goes to fewer and larger ones. */
    while (status == EW_OK && round.end < batch->count && !round.cancelled) {
        size_t left = batch->count - round.end, count = ew_min(most, left);
        round.next = round.end;
        round.end += left - left % count;
        status = run_round(&round, teams, count, error);
    }
    pthread_cond_destroy(&round.ended);
    pthread_mutex_destroy(&round.lock);
    free(teams);
    return status;
}
