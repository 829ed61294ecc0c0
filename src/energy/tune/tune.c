/* The course of a tuning experiment. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "energy/tune/tuner.h"

static bool has_failed(const ew_tune_state *tuner, uint64_t point) {
    const ew_tune_visit *visit = ew_tune_visit_of(tuner, point);
    return visit && visit->failed;
}

static ew_status give_up(const ew_tune_state *tuner, ew_error *error) {
    return EW_FAIL(error, EW_SYSTEM_ERROR, "no setting that was tried works: %s",
                   tuner->cause.message);
}

static ew_status require_a_working_setting(const ew_tune_state *tuner, ew_error *error) {
    return tuner->visit_count > tuner->result.failure_count ? EW_OK : give_up(tuner, error);
}

/* At the default, or else at the first setting that works. */
static ew_status warm_up(ew_tune_state *tuner, ew_error *error) {
    ew_status status = ew_tune_warm_up(tuner, NULL, error);
    if (!(tuner->default_fails = tuner->skipped))
        return status;
    EW_TUNE_WARN(tuner, "%s", tuner->cause.message);
    for (size_t i = 0; i < tuner->opening_count; i++) {
        ew_setting setting = ew_tune_setting(tuner, tuner->opening[i]);
        if (has_failed(tuner, tuner->opening[i]))
            continue;
        status = ew_tune_warm_up(tuner, &setting, error);
        if (!tuner->skipped)
            return status;
        EW_TRY(ew_tune_skip(tuner, tuner->opening[i], error));
    }
    return give_up(tuner, error);
}

static ew_status take_sample(ew_tune_state *tuner, uint64_t point, ew_error *error) {
    ew_setting setting = ew_tune_setting(tuner, point);
    ew_tune_trial trial = {.planned = tuner->budget};
    ew_status status = ew_tune_run(tuner, &setting, &trial.sample, error);
    if (tuner->skipped)
        return ew_tune_skip(tuner, point, error);
    EW_TRY(status);
    EW_TRY(ew_tune_add_sample(tuner, point, &trial.sample, error));
    EW_TRY(ew_tune_save(tuner, error));
    return ew_tune_announce(tuner, &trial, error);
}

/* Forwards and then backwards, so that a machine which warms up favours no setting. */
static ew_status run_opening(ew_tune_state *tuner, ew_error *error) {
    size_t count = tuner->opening_count;
    uint32_t rounds = tuner->options.repeat ? tuner->options.repeat : tuner->sweeps ? 2 : 1;
    for (uint32_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            uint64_t point = tuner->opening[round % 2 ? count - 1 - i : i];
            const ew_tune_visit *visit = ew_tune_visit_of(tuner, point);
            if (!visit || (!visit->failed && visit->runs <= round))
                EW_TRY(take_sample(tuner, point, error));
        }
    }
    return require_a_working_setting(tuner, error);
}

static ew_status search(ew_tune_state *tuner, ew_error *error) {
    const ew_tune_result *result = &tuner->result;
    size_t visit = ew_max(1, tuner->options.repeat);
    while (result->samples.count + result->failure_count + visit <= tuner->budget) {
        uint64_t point;
        bool found;
        EW_TRY(ew_tune_propose(tuner, &point, &found, error));
        if (!found)
            break;
        for (size_t run = 0; run < visit && !has_failed(tuner, point); run++)
            EW_TRY(take_sample(tuner, point, error));
        EW_TRY(require_a_working_setting(tuner, error));
    }
    return EW_OK;
}

/* A choice that fails its check gives way to the next best. */
static ew_status decide(ew_tune_state *tuner, ew_error *error) {
    for (;;) {
        EW_TRY(ew_tune_choose(tuner, error));
        tuner->skipped = false;
        ew_status status = ew_tune_check_choice(tuner, error);
        if (status == EW_OK || !tuner->skipped)
            return status;
        EW_TRY(ew_tune_skip(tuner, tuner->chosen, error));
        EW_TRY(require_a_working_setting(tuner, error));
    }
}

ew_status ew_tune_conduct(ew_tune_state *tuner, ew_error *error) {
    EW_TRY(ew_tune_make_grid(tuner, error));
    EW_TRY(ew_tune_design(tuner, error));
    EW_TRY(ew_tune_resume(tuner, error));
    EW_TRY(warm_up(tuner, error));
    EW_TRY(run_opening(tuner, error));
    if (!tuner->sweeps)
        EW_TRY(search(tuner, error));
    return decide(tuner, error);
}

ew_status ew_tune_start(const ew_tune_options *options, ew_tune_state **made, ew_error *error) {
    *made = NULL;
    if (!options->run || !options->meter)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "tuning needs a meter, and a function that runs the program");
    if (options->repeat > EW_MOST_REPEATS || options->confirm > EW_MOST_REPEATS ||
        options->confirm == 1)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "--repeat takes up to %d, and --confirm 0 or from 2 to as many: one run shows no noise",
            EW_MOST_REPEATS);
    if (options->trials > EW_MOST_TRIALS || (options->trials && options->sweep))
        return EW_FAIL(error, EW_BAD_INPUT, "--trials takes up to %d, and does not go with --sweep",
                       EW_MOST_TRIALS);
    ew_tune_state *tuner = *made = calloc(1, sizeof *tuner);
    if (!tuner)
        return EW_FAIL_MEMORY(error);
    tuner->options = *options;
    tuner->options.name =
        ew_arena_format(&tuner->memory, "%s", options->name ? options->name : "task");
    if (!tuner->options.name)
        return EW_FAIL_MEMORY(error);
    tuner->result = (ew_tune_result){.samples = {.tasks = &tuner->options.name, .task_count = 1},
                                     .ignored = tuner->ignored,
                                     .goal = options->goal,
                                     .gain = NAN,
                                     .noise = NAN,
                                     .verdict = EW_TUNE_UNCONFIRMED};
    return EW_OK;
}

ew_status ew_tune(const ew_tune_options *options, ew_tune_result **tuning, ew_error *error) {
    double started = ew_clock_seconds();
    ew_tune_state *tuner;
    ew_status status = ew_tune_start(options, &tuner, error);
    *tuning = (ew_tune_result *)tuner;
    EW_TRY(status);
    EW_TRY(ew_tune_choose_levels(tuner, error));
    EW_TRY(ew_tune_conduct(tuner, error));
    tuner->result.seconds = ew_clock_seconds() - started;
    return EW_OK;
}

void ew_tune_result_free(ew_tune_result *tuning) {
    ew_tune_state *tuner = (ew_tune_state *)tuning;
    if (!tuner)
        return;
    ew_plans_free(tuning->plans);
    ew_model_free(tuner->model);
    free(tuner->visits);
    free(tuner->rows);
    free(tuner->row_points);
    free(tuner->failures);
    ew_arena_free(&tuner->memory);
    free(tuner);
}
