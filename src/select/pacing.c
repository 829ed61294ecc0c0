/* Runs searches in steps short enough for progress, Ctrl-C, time limits and checkpoints. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "select/fitness/evaluator.h"
#include "select/search/scorer.h"
#include "select/spread/spread.h"

static const double STEP_SECONDS = 0.2;

bool ew_study_report(ew_study *study, ew_stage stage, double done, const char *warning) {
    ew_progress progress = {stage, study->share_before + study->share * done, warning};
    if (study->options.progress && !study->options.progress(&progress, study->options.user))
        study->interrupted = true;
    study->interrupted |= study->spread && ew_spread_wants_stop(study->spread);
    return !study->interrupted;
}

static bool is_running(const ew_study *study, const ew_search *search) {
    return search->end == EW_SEARCH_RUNNING &&
           (!study->cutoff || search->generation < study->cutoff);
}

static double share_done(const ew_study *study) {
    const ew_select_options *options = &study->options;
    if (!options->evaluations && options->seconds == 0)
        return NAN;
    double done = 0;
    for (const ew_search *search = study->searches;
         search < study->searches + ew_study_searches(study); search++)
        done += is_running(study, search)
                    ? (double)ew_search_proposals(search) / (double)search->plan.budget
                    : 1;
    done /= (double)ew_study_searches(study);
    if (options->seconds > 0)
        done =
            fmax(done, (ew_clock_seconds() - study->started) / (options->seconds * study->share));
    return fmin(1, done);
}

/* A failed checkpoint must not cost the search too, so it is only a warning. */
void ew_study_save_and_report(ew_study *study, bool force, double done) {
    ew_error failure;
    bool due = force || ew_clock_seconds() - study->saved >= study->options.checkpoint_seconds;
    bool failed = study->options.checkpoint && due && ew_study_save(study, &failure) != EW_OK;
    ew_study_report(study, EW_STAGE_SEARCHING, done, failed ? failure.message : NULL);
}

/* The running searches that are furthest behind, which a step takes together. They differ only
 * after a resume. Returns how many generations they may run, or 0 if none is running. */
static uint32_t find_laggards(const ew_study *study, size_t first, size_t end, ew_search **laggards,
                              size_t *count) {
    uint32_t least = UINT32_MAX, next = study->cutoff ? study->cutoff : UINT32_MAX;
    *count = 0;
    for (ew_search *search = study->searches + first; search < study->searches + end; search++) {
        if (!is_running(study, search))
            continue;
        if (search->generation != least)
            next = (uint32_t)ew_min(next, ew_max(search->generation, least));
        if (search->generation > least)
            continue;
        *count = search->generation < least ? 0 : *count;
        least = search->generation;
        laggards[(*count)++] = search;
    }
    return *count == 0 ? 0 : next - least;
}

/* All searches must stop at one generation, or the folds would validate another rule. So the
 * first wave gets its share of the time, and sets the generation for the rest. */
static double time_left(const ew_study *study, size_t end) {
    double allowed =
        study->options.seconds * study->share * (double)end / (double)ew_study_searches(study);
    return allowed == 0 || study->cutoff ? INFINITY : study->started + allowed - ew_clock_seconds();
}

static void check_time(ew_study *study, size_t end, uint32_t generation) {
    if (time_left(study, end) > 0)
        return;
    study->cutoff = generation;
    for (size_t i = 0; i < ew_study_searches(study); i++)
        study->cutoff = (uint32_t)ew_max(study->cutoff, study->searches[i].generation);
}

/* A search that only a stall will end is taken to be half done. */
static double seconds_left(const ew_study *study, double started, double done_before) {
    double done = share_done(study), elapsed = ew_clock_seconds() - started;
    if (elapsed < STEP_SECONDS / 4) /* too early to tell */
        return 0;
    double later = fmax(0, 1 - study->share_before - study->share) / study->share;
    return isnan(done) ? elapsed : elapsed * (1 - done + later) / fmax(1e-9, done - done_before);
}

/* The time that named devices take to start is not the search's. */
static bool await_devices(ew_study *study, const ew_evaluator *evaluator) {
    double before = ew_clock_seconds();
    bool ready;
    while (!(ready = ew_runtime_await(study->scope.runtime, evaluator)) &&
           ew_study_report(study, EW_STAGE_PREPARING, NAN, NULL))
        continue;
    study->started += ew_clock_seconds() - before;
    return ready;
}

static bool uses_devices(const ew_study *study, const ew_evaluator *evaluator) {
    return evaluator->type->encode && !study->spread && !ew_scorer_searches(&study->options);
}

static ew_status take_step(ew_study *study, const ew_evaluator *evaluator, ew_search **searches,
                           size_t count, uint32_t generations, ew_error *error) {
    if (ew_scorer_searches(&study->options))
        return ew_searches_step_by(ew_scorer_solve, &study->scope, searches, count, generations,
                                   error);
    return ew_searches_step(study->scope.runtime, evaluator, searches, count, generations, error);
}

static ew_status run_steps(ew_study *study, size_t first, size_t end, const ew_evaluator *evaluator,
                           ew_search **laggards, ew_error *error) {
    /* A later wave is dropped, and the first one's result stands. */
    if (uses_devices(study, evaluator) && !await_devices(study, evaluator))
        return first > 0 ? EW_OK
                         : EW_FAIL(error, EW_INTERRUPTED, "interrupted before the search began");
    double started = ew_clock_seconds(), done_before = share_done(study);
    size_t count;
    for (uint32_t pace = 1;;) {
        uint32_t allowed = find_laggards(study, first, end, laggards, &count);
        /* Even an interrupted run needs one generation to have anything to show. */
        if (!allowed || (study->interrupted && laggards[0]->generation > 0))
            break;
        uint32_t from = laggards[0]->generation;
        double before = ew_clock_seconds();
        if (study->spread) {
            ew_step_limits limits = {allowed, time_left(study, end), share_done(study),
                                     seconds_left(study, started, done_before)};
            EW_TRY(ew_spread_step(study->spread, laggards, count, limits, error));
        } else {
            EW_TRY(take_step(study, evaluator, laggards, count, (uint32_t)ew_min(pace, allowed),
                             error));
        }
        if (uses_devices(study, evaluator))
            ew_runtime_expect(study->scope.runtime, seconds_left(study, started, done_before));
        double rate = (laggards[0]->generation - from) / (ew_clock_seconds() - before);
        pace = (uint32_t)fmax(1, fmin(EW_MIGRATION_INTERVAL, rate * STEP_SECONDS));
        check_time(study, end, laggards[0]->generation);
        ew_study_save_and_report(study, false, share_done(study));
    }
    ew_study_save_and_report(study, true, share_done(study));
    return EW_OK;
}

ew_status ew_study_search(ew_study *study, size_t first, size_t end, ew_error *error) {
    size_t width = ew_search_count(&study->options);
    first *= width;
    end *= width;
    ew_search **laggards = ew_allocate(end - first, sizeof(ew_search *));
    ew_bytes *parts = ew_allocate(end - first, sizeof *parts);
    ew_evaluator evaluator = ew_subset_evaluator(ew_runtime_new_id(study->scope.runtime), parts);
    for (size_t i = first; parts && !study->spread && i < end; i++)
        ew_evaluator_add_view(&evaluator, &parts[i - first],
                              study->splits[i / width].resamples[i % width].view,
                              study->splits[i / width].tuning.size);
    ew_status status = laggards && parts ? run_steps(study, first, end, &evaluator, laggards, error)
                                         : EW_FAIL_MEMORY(error);
    free(parts);
    free(laggards);
    return status;
}
