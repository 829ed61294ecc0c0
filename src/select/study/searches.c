#include "select/study/searches.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "select/fitness/evaluator.h"
#include "select/search/scorer.h"
#include "select/search/step.h"

static const double STEP_SECONDS = 0.2;

typedef struct wave {
    ew_study *study;
    size_t first, end; /* of the searches */
    ew_evaluator evaluator;
    ew_subset_step step;
    uint32_t *islands; /* of that step */
    double began;      /* in the study's seconds */
} wave;

static bool is_running(const ew_study *study, const ew_search *search) {
    return !search->ended && (!study->cutoff || search->generation < study->cutoff);
}

static double share_done(const ew_study *study) {
    const ew_select_options *options = &study->options;
    if (!options->evaluations && options->seconds == 0)
        return NAN;
    double done = 0;
    for (const ew_search *search = study->searches;
         search < study->searches + ew_study_searches(study); search++)
        done += is_running(study, search)
                    ? (double)ew_subset_search_proposals(search) / (double)search->plan.budget
                    : 1;
    done /= (double)ew_study_searches(study);
    if (options->seconds > 0)
        done = fmax(done, (ew_clock_seconds() - study->evolution.started) /
                              (options->seconds * study->share));
    return fmin(1, done);
}

/* A step takes the running searches that are furthest behind. They differ only after a resume.
 * Lists their islands, and returns how many generations they may run, or 0 if none is running. */
static uint64_t list_islands(wave *own) {
    const ew_study *study = own->study;
    uint64_t least = UINT32_MAX, next = study->cutoff ? study->cutoff : UINT32_MAX;
    uint32_t count = 0, islands = study->options.islands;
    for (size_t index = own->first; index < own->end; index++) {
        const ew_search *search = &study->searches[index];
        if (!is_running(study, search))
            continue;
        if (search->generation != least)
            next = ew_min(next, ew_max(search->generation, least));
        if (search->generation > least)
            continue;
        count = search->generation < least ? 0 : count;
        least = search->generation;
        for (uint32_t i = 0; i < islands; i++)
            own->islands[count++] = (uint32_t)index * islands + i;
    }
    own->step.islands = (ew_task_chunk){count, own->islands};
    own->step.from = (uint32_t)least;
    /* Even an interrupted run needs one generation to have anything to show. */
    if (count == 0 || (study->evolution.interrupted && least > 0))
        return 0;
    return ew_min(next,
                  ew_subset_search_next_stop(ew_search_of_island(study->searches, *own->islands))) -
           least;
}

/* All searches must stop at one generation, or the folds would validate another rule. So the
 * first wave gets its share of the time, and sets the generation for the rest. */
static double time_left(const ew_study *study, size_t end) {
    double allowed =
        study->options.seconds * study->share * (double)end / (double)ew_study_searches(study);
    return allowed == 0 || study->cutoff ? INFINITY
                                         : study->evolution.started + allowed - ew_clock_seconds();
}

static void check_time(ew_study *study, size_t end, uint32_t generation) {
    if (time_left(study, end) > 0)
        return;
    study->cutoff = generation;
    for (size_t i = 0; i < ew_study_searches(study); i++)
        study->cutoff = (uint32_t)ew_max(study->cutoff, study->searches[i].generation);
}

static bool uses_devices(const wave *own) {
    return own->evaluator.type->encode && !own->step.solver &&
           !ew_runtime_is_in_job(own->step.runtime);
}

bool ew_study_permutes_in_jobs(const ew_study *study, double search_seconds, double other_seconds) {
    return !study->options.scorer && ew_runtime_may_choose(study->scope.runtime) &&
           search_seconds < other_seconds;
}

/* The permutations' searches that devices could take, as a multiple of the study's own. */
static double later_searches(const wave *own, double done) {
    const ew_study *study = own->study;
    double seconds = (ew_clock_seconds() - study->evolution.started - own->began) / done;
    if (!study->evolution.remote && ew_study_permutes_in_jobs(study, seconds, own->began))
        return 0;
    return fmax(0, 1 - study->share_before - study->share) / study->share;
}

static ew_step_limits limit_step(void *context) {
    wave *own = context;
    const ew_study *study = own->study;
    uint64_t generations = list_islands(own);
    double done = share_done(study);
    return (ew_step_limits){.generations = generations,
                            .seconds = STEP_SECONDS,
                            .seconds_left = time_left(study, own->end),
                            .done = done,
                            .later = later_searches(own, done),
                            .starts_devices = uses_devices(own) || study->evolution.remote};
}

static ew_status take_step(void *context, uint64_t generations, ew_error *error) {
    wave *own = context;
    ew_study *study = own->study;
    ew_subset_step *step = &own->step;
    step->to = step->from + (uint32_t)generations;
    EW_TRY(study->evolution.remote
               ? ew_evolution_advance_remote(&study->evolution, step->islands, step->to, error)
               : ew_subset_step_run(step, error));
    for (uint32_t i = 0; i < step->islands.count; i += study->options.islands)
        ew_subset_search_reach(ew_search_of_island(study->searches, own->islands[i]), step->to);
    check_time(study, own->end, step->to);
    ew_study_save_and_report(study, false, share_done(study));
    return EW_OK;
}

static bool devices_are_ready(void *context) {
    const wave *own = context;
    return ew_runtime_await(own->step.runtime, &own->evaluator);
}

static ew_status run_steps(wave *own, ew_error *error) {
    static const ew_evolution_steps steps = {limit_step, take_step};
    ew_study *study = own->study;
    /* A later wave is dropped, and the first one's result stands. */
    if (uses_devices(own) && !ew_evolution_await(&study->evolution, devices_are_ready, own))
        return own->first > 0
                   ? EW_OK
                   : EW_FAIL(error, EW_INTERRUPTED, "interrupted before the search began");
    ew_status status = ew_evolve(&study->evolution, &steps, own, error);
    if (study->evolution.remote)
        status = ew_remote_islands_recall(study->evolution.remote, status, error);
    if (status == EW_OK)
        ew_study_save_and_report(study, true, share_done(study));
    return status;
}

void ew_study_add_views(const ew_study *study, size_t index, ew_evaluator *evaluator,
                        ew_bytes *parts) {
    const ew_split *split = &study->splits[index];
    for (size_t i = 0; i < ew_search_count(&study->options); i++)
        ew_evaluator_add_view(evaluator, &parts[evaluator->part_count], split->resamples[i].view,
                              split->tuning.size);
}

ew_status ew_study_search(ew_study *study, size_t first, size_t end, ew_error *error) {
    size_t width = ew_search_count(&study->options), count = (end - first) * width;
    ew_runtime *runtime = study->scope.runtime;
    ew_bytes *parts = ew_allocate(count, sizeof *parts);
    wave own = {study,
                first * width,
                end * width,
                ew_subset_evaluator(ew_runtime_new_id(runtime), parts),
                .step = {runtime, &own.evaluator,
                         ew_scorer_searches(&study->options) ? ew_scorer_solve : NULL,
                         &study->scope, .searches = study->searches},
                .islands = ew_allocate(count * study->options.islands, sizeof(uint32_t))};
    for (size_t index = first; parts && !study->evolution.remote && index < end; index++)
        ew_study_add_views(study, index, &own.evaluator, parts);
    own.began = ew_clock_seconds() - study->evolution.started;
    ew_status status = own.islands && parts ? run_steps(&own, error) : EW_FAIL_MEMORY(error);
    study->search_seconds += ew_clock_seconds() - study->evolution.started - own.began;
    free(parts);
    free(own.islands);
    return status;
}
