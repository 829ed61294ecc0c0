/* The setting to recommend. */
#include <math.h>

#include "energy/tune/surrogate.h"

/* Observed clocks closer than this are the same clock. */
static const double SAME_CLOCK = 0.03;

/* The settings to choose among, and the points that they stand for. */
typedef struct shortlist {
    ew_sample *rows;
    uint64_t *points;
    size_t count;
} shortlist;

/* The hardware may have kept to a part of a clock's range, or ignored the setting. Then the
 * candidates lie where it really ran. */
static void keep_to_observed(ew_tune_state *tuner, ew_clock_kind kind, shortlist *list) {
    ew_knob knob = ew_clock_knob(kind);
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < tuner->result.samples.count; i++) {
        least = fmin(least, tuner->result.samples.rows[i].setting.knobs[knob]);
        most = fmax(most, tuner->result.samples.rows[i].setting.knobs[knob]);
    }
    const ew_tune_levels *levels = &tuner->levels[knob];
    bool known = tuner->ignored[knob];
    tuner->ignored[knob] =
        least >= (1 - SAME_CLOCK) * most &&
        (levels->values[0] != least || levels->values[levels->count - 1] != most);
    if (tuner->ignored[knob] && !known)
        EW_TUNE_WARN(tuner, "the driver accepted each --%s, but stayed at %g",
                     ew_clock_option(kind), most);
    for (size_t i = 0; i < list->count; i++) {
        double *value = &list->rows[i].setting.knobs[knob];
        *value = tuner->ignored[knob] ? most : fmin(fmax(*value, least), most);
    }
}

/* Only a value at the end of a clock's range can have been moved there twice. */
static bool repeats_later(const ew_tune_state *tuner, const shortlist *list, size_t place) {
    for (const ew_tune_axis *axis = tuner->axes; axis < tuner->axes + tuner->axis_count; axis++)
        if (ew_tune_level(axis, place) + 1 < axis->count &&
            list->rows[place].setting.knobs[axis->knob] ==
                list->rows[place + axis->stride].setting.knobs[axis->knob])
            return true;
    return false;
}

/* A setting that never ran is a candidate only where the hardware's model speaks for it, and no
 * other has failed. */
static ew_status list_settings(ew_tune_state *tuner, shortlist *list, ew_error *error) {
    bool whole = tuner->model && !tuner->result.failure_count;
    size_t room = whole ? tuner->grid_count : tuner->visit_count, kept = 0;
    *list = (shortlist){ew_arena_allocate(&tuner->memory, room, sizeof *list->rows),
                        ew_arena_allocate(&tuner->memory, room, sizeof *list->points), 0};
    if (!list->rows || !list->points)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < room; i++) {
        list->points[list->count] = whole ? i : tuner->visits[i].point;
        list->rows[list->count].setting = ew_tune_setting(tuner, list->points[list->count]);
        list->count += whole || !tuner->visits[i].failed;
    }
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (ew_tune_uses_clock(tuner, kind))
            keep_to_observed(tuner, kind, list);
    for (size_t i = 0; i < list->count; i++) {
        if ((whole && repeats_later(tuner, list, i)) ||
            (tuner->model &&
             ew_model_check(tuner->model, 0, &list->rows[i].setting, NULL) != EW_OK))
            continue;
        list->rows[kept] = list->rows[i];
        list->points[kept++] = list->points[i];
    }
    list->count = kept;
    /* The hardware strayed so far from the levels that only the runs themselves are known. */
    for (size_t i = 0; kept == 0 && i < tuner->result.samples.count && list->count < room; i++) {
        list->rows[list->count] = tuner->rows[i];
        list->points[list->count] = tuner->row_points[i];
        list->count += !ew_tune_visit_of(tuner, tuner->row_points[i])->failed;
    }
    return EW_OK;
}

/* After a search, a setting's own few runs would win by luck, so its neighbours count too. */
static ew_status forecast(const ew_tune_state *tuner, const shortlist *list,
                          ew_prediction *predictions, ew_error *error) {
    ew_tuning_model surrogate = {0};
    ew_status status = tuner->sweeps ? EW_OK : ew_tuning_model_fit(&surrogate, tuner, error);
    for (size_t i = 0; status == EW_OK && i < list->count; i++) {
        const ew_tune_visit *own = ew_tune_visit_of(tuner, list->points[i]);
        ew_figures figures =
            tuner->sweeps ? (ew_figures){own->seconds / own->runs, own->joules / own->seconds}
                          : ew_tuning_model_at(&surrogate, list->points[i]).figures;
        predictions[i].setting = list->rows[i].setting;
        predictions[i].seconds = figures.seconds;
        predictions[i].watts = figures.watts;
        predictions[i].sampled = own;
    }
    ew_arena_free(&surrogate.memory);
    return status;
}

static ew_status choose_among_runs(ew_tune_state *tuner, shortlist *list, ew_error *error) {
    ew_tune_result *result = &tuner->result;
    EW_TRY(list_settings(tuner, list, error));
    ew_prediction *predictions =
        ew_arena_allocate(&tuner->memory, list->count, sizeof *predictions);
    if (!(result->candidates = predictions))
        return EW_FAIL_MEMORY(error);
    EW_TRY(forecast(tuner, list, predictions, error));
    return ew_plan_choose(predictions, list->count, result->goal, result->samples.estimated,
                          &result->places, error);
}

static ew_status choose_by_model(ew_tune_state *tuner, shortlist *list, ew_error *error) {
    ew_tune_result *result = &tuner->result;
    ew_plans_free(result->plans);
    ew_model_free(tuner->model);
    result->plans = NULL;
    EW_TRY(ew_model_fit(&result->samples, EW_FORM_SHAPED, &tuner->model, error));
    EW_TRY(list_settings(tuner, list, error));
    ew_samples candidates = result->samples;
    candidates.rows = list->rows;
    candidates.count = list->count;
    EW_TRY(ew_plans_make(tuner->model, &candidates, result->goal, &result->plans, error));
    result->candidates = result->plans->tasks->predictions;
    result->places = result->plans->tasks->choice;
    return EW_OK;
}

ew_status ew_tune_choose(ew_tune_state *tuner, ew_error *error) {
    ew_tune_result *result = &tuner->result;
    shortlist list;
    EW_TRY((tuner->options.parameter_count ? choose_among_runs : choose_by_model)(tuner, &list,
                                                                                  error));
    result->candidate_count = list.count;
    tuner->chosen = list.points[result->places.chosen];
    result->choice = result->candidates[result->places.chosen].setting;
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        result->choice.knobs[knob] = tuner->ignored[knob] ? 0 : result->choice.knobs[knob];
    return EW_OK;
}
