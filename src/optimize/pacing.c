/* Drives a search, by its function or by ask and tell, in steps short enough for progress, Ctrl-C,
 * time limits and checkpoints. */
#include "base/clock.h"
#include "base/error.h"
#include "optimize/spread/remote.h"
#include "runtime/flow.h"

/* Each step takes the islands to a device and back. */
static const double STEP_SECONDS = 0.2, DEVICE_STEP_SECONDS = 0.5, REPORT_SECONDS = 0.05;
/* Saving takes at most one part in this many of the time. */
static const double WORK_PER_SAVE = 20;

bool ew_optimizer_has_stopped(const ew_optimizer *optimizer) {
    return optimizer->watch.ended || optimizer->out_of_time || optimizer->interrupted ||
           ew_generations_left(optimizer) == 0;
}

ew_milestone ew_optimizer_standing(const ew_optimizer *optimizer) {
    return optimizer->standing;
}

static double share_done(const ew_optimizer *optimizer, double evaluations) {
    const ew_optimize_options *options = &optimizer->options;
    double elapsed = ew_clock_seconds() - optimizer->started;
    double done = fmax(options->evaluations ? evaluations / (double)options->evaluations : NAN,
                       options->seconds > 0 ? elapsed / options->seconds : NAN);
    if (options->generations)
        done = fmax(done, (double)optimizer->watch.generation / (double)options->generations);
    return done > 1 ? 1 : done;
}

bool ew_report_progress(void *context, double done, const char *warning) {
    ew_optimizer *optimizer = context;
    double now = ew_clock_seconds();
    if (optimizer->asked && optimizer->scorer.command &&
        ew_is_overdue(&optimizer->options, now - optimizer->started))
        optimizer->out_of_time = optimizer->interrupted = true;
    if (!optimizer->options.progress || (!warning && now - optimizer->reported < REPORT_SECONDS))
        return !optimizer->interrupted;
    optimizer->reported = now;
    if (!optimizer->asked && optimizer->space.objectives == 1)
        optimizer->standing = ew_milestone_of(
            optimizer, ew_appraise(optimizer, ew_gather_members(optimizer), &optimizer->watch));
    double evaluations =
        (double)ew_evaluations_made(optimizer) + done * (double)optimizer->asked_count;
    ew_progress progress = {EW_STAGE_SEARCHING, share_done(optimizer, evaluations), warning};
    optimizer->interrupted |= !optimizer->options.progress(&progress, optimizer->options.user);
    return !optimizer->interrupted;
}

/* A failed checkpoint must not cost the search too, so it is only a warning. */
static void save_if_due(ew_optimizer *optimizer) {
    const ew_optimize_options *options = &optimizer->options;
    double now = ew_clock_seconds();
    if (!options->checkpoint || (!ew_optimizer_has_stopped(optimizer) &&
                                 now - optimizer->saved < options->checkpoint_seconds))
        return;
    ew_error failure;
    if (ew_remote_fetch(optimizer->scorer.remote, &failure) != EW_OK ||
        ew_optimizer_save(optimizer, options->checkpoint, &failure) != EW_OK)
        ew_report_progress(optimizer, 0, failure.message);
    double after = ew_clock_seconds(), rest = WORK_PER_SAVE * (after - now);
    optimizer->saved =
        after + (options->checkpoint_seconds > 0 && rest > options->checkpoint_seconds
                     ? rest - options->checkpoint_seconds
                     : 0);
}

static ew_status end_step(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    EW_TRY(ew_reach(optimizer, generation, error));
    double limit = optimizer->options.seconds;
    optimizer->out_of_time = limit > 0 && ew_clock_seconds() - optimizer->started >= limit;
    ew_report_progress(optimizer, 0, NULL);
    optimizer->interrupted |= ew_remote_wants_stop(optimizer->scorer.remote);
    save_if_due(optimizer);
    return EW_OK;
}

/* A search that only a stall will end is taken to be half done. */
static void expect_rest(const ew_optimizer *optimizer) {
    double elapsed = ew_clock_seconds() - optimizer->started;
    double done = share_done(optimizer, (double)ew_evaluations_made(optimizer));
    if (!optimizer->scorer.mapper || elapsed <= STEP_SECONDS / 4)
        return;
    double left = isnan(done) ? elapsed : elapsed * (1 - done) / fmax(1e-9, done);
    ew_runtime_expect(optimizer->scorer.runtime, left);
    ew_remote_expect(optimizer->scorer.remote, left);
}

/* Steps at most double, since one in which the islands were ahead takes no time. */
static uint64_t next_pace(const ew_optimizer *optimizer, uint64_t pace, uint64_t generations,
                          double seconds) {
    if (!ew_scores_anywhere(&optimizer->scorer))
        return 1;
    bool devices = optimizer->scorer.mapper && ew_runtime_has_devices(optimizer->scorer.runtime);
    double wanted = devices ? DEVICE_STEP_SECONDS : STEP_SECONDS,
           limit = optimizer->options.seconds;
    wanted = fmax(wanted, ew_remote_step_seconds(optimizer->scorer.remote));
    if (limit > 0)
        wanted = fmin(wanted, optimizer->started + limit - ew_clock_seconds());
    double most = (double)ew_max(pace, 2 * generations);
    return (uint64_t)ew_within((double)generations * wanted / seconds, 1, most);
}

/* The time that named devices take to start is not the search's. */
static void await_devices(ew_optimizer *optimizer) {
    const ew_optimize_options *options = &optimizer->options;
    double before = ew_clock_seconds();
    while (!ew_optimizer_has_stopped(optimizer) && !ew_mapper_await(optimizer->scorer.mapper))
        optimizer->interrupted =
            options->progress &&
            !options->progress(&(ew_progress){EW_STAGE_PREPARING, NAN, NULL}, options->user);
    optimizer->started += ew_clock_seconds() - before;
}

static ew_status take_steps(ew_optimizer *optimizer, uint64_t generations, ew_error *error) {
    generations = ew_min(generations, ew_generations_left(optimizer));
    for (uint64_t pace = 1; generations > 0 && !ew_optimizer_has_stopped(optimizer);) {
        uint64_t from = optimizer->watch.generation;
        uint64_t length = ew_min(ew_min(pace, generations), ew_next_meeting(optimizer) - from);
        double before = ew_clock_seconds();
        EW_TRY(ew_advance(optimizer, from + length, error));
        pace = next_pace(optimizer, pace, length, ew_clock_seconds() - before);
        generations -= length;
        EW_TRY(end_step(optimizer, from + length, error));
        expect_rest(optimizer);
    }
    return EW_OK;
}

ew_status ew_optimizer_run(ew_optimizer *optimizer, uint64_t generations, ew_error *error) {
    if (!ew_has_function(&optimizer->problem))
        return EW_FAIL(error, EW_BAD_INPUT, "the problem has no function; use ask and tell");
    if (optimizer->asked)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "points are waiting for their outputs; tell them first");
    if (optimizer->scorer.mapper)
        await_devices(optimizer);
    double before = ew_clock_seconds();
    ew_status status = ew_remote_open(&optimizer->scorer, &optimizer->options, optimizer, error);
    optimizer->started += ew_clock_seconds() - before; /* the other ranks await theirs */
    if (status == EW_OK)
        status = take_steps(optimizer, generations, error);
    status = ew_remote_close(&optimizer->scorer, status, error);
    if (status != EW_OK)
        optimizer->spoilt = optimizer->interrupted = true;
    return status == EW_INTERRUPTED ? EW_OK : status;
}

ew_status ew_optimizer_ask(ew_optimizer *optimizer, const double **points, size_t *count,
                           ew_error *error) {
    while (!optimizer->asked && !ew_optimizer_has_stopped(optimizer)) {
        uint64_t next = optimizer->watch.generation + 1;
        EW_TRY(ew_all_have_reached(optimizer, next) ? end_step(optimizer, next, error)
                                                    : ew_open_round(optimizer, next, error));
    }
    *points = optimizer->asked;
    *count = optimizer->asked_count;
    return EW_OK;
}

ew_status ew_optimizer_tell(ew_optimizer *optimizer, const double *outputs, size_t count,
                            ew_error *error) {
    if (!optimizer->asked || count != optimizer->asked_count)
        return EW_FAIL(error, EW_BAD_INPUT, "%zu points are waiting for outputs, not %zu",
                       optimizer->asked_count, count);
    ew_close_round(optimizer, outputs);
    uint64_t next = optimizer->watch.generation + 1;
    return ew_all_have_reached(optimizer, next) ? end_step(optimizer, next, error) : EW_OK;
}
