/* Records a search, and makes the object under "run" of that. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/timeline.h"
#include "report/json/tools.h"

enum { TIMELINE_ROWS = 64, TIMELINE_WORKERS = 64 };

struct ew_recorder {
    ew_meter *meter;
    ew_runtime *runtime;
    bool running;
    double sampling_started, work_started, seconds;
    ew_timeline timeline; /* a row: seconds, and each worker's evaluations */
    ew_energy energy;
    double energy_weight; /* NaN without a plan */
    ew_plan_report plan;
};

static size_t count_workers(const ew_recorder *recorder) {
    return ew_min(ew_runtime_worker_count(recorder->runtime), TIMELINE_WORKERS);
}

static void note_progress(ew_recorder *recorder, bool last) {
    double row[1 + TIMELINE_WORKERS] = {ew_clock_seconds() - recorder->sampling_started};
    for (size_t i = 0, count = count_workers(recorder); i < count; i++)
        row[1 + i] = (double)ew_runtime_worker_report(recorder->runtime, i).evaluations;
    ew_timeline_offer(&recorder->timeline, row, last);
}

static void on_sample(void *user) {
    ew_recorder *recorder = user;
    if (recorder->runtime)
        note_progress(recorder, false);
}

ew_status ew_recorder_new(const ew_meter_options *options, ew_recorder **recorder,
                          ew_error *error) {
    if (!(*recorder = calloc(1, sizeof **recorder)))
        return EW_FAIL_MEMORY(error);
    ew_meter_options own = options ? *options : (ew_meter_options){0};
    own.on_sample = on_sample;
    own.user = *recorder;
    ew_status status = ew_meter_new(&own, &(*recorder)->meter, error);
    if (status != EW_OK) {
        free(*recorder);
        *recorder = NULL;
    }
    return status;
}

void ew_recorder_free(ew_recorder *recorder) {
    if (!recorder)
        return;
    ew_recorder_stop(recorder);
    ew_meter_free(recorder->meter);
    ew_timeline_free(&recorder->timeline);
    free(recorder);
}

ew_meter *ew_recorder_meter(const ew_recorder *recorder) {
    return recorder->meter;
}

ew_status ew_recorder_start(ew_recorder *recorder, ew_runtime *runtime, ew_error *error) {
    ew_recorder_stop(recorder);
    ew_timeline_free(&recorder->timeline);
    *recorder =
        (ew_recorder){recorder->meter,
                      runtime,
                      .running = true,
                      .sampling_started = ew_clock_seconds(),
                      .timeline = {.width = 1 + TIMELINE_WORKERS, .most_rows = TIMELINE_ROWS},
                      .energy_weight = NAN};
    ew_status status = ew_meter_start(recorder->meter, error);
    recorder->work_started = ew_clock_seconds();
    return status;
}

ew_status ew_recorder_plan(ew_recorder *recorder, double energy_weight, ew_clocks *clocks,
                           ew_error *error) {
    if (!recorder->running)
        return EW_FAIL(error, EW_BAD_INPUT, "start the recorder before its plan");
    recorder->energy_weight = energy_weight;
    return ew_runtime_plan(
        recorder->runtime,
        &(ew_planning){.energy_weight = energy_weight, .meter = recorder->meter, .clocks = clocks},
        error);
}

void ew_recorder_stop(ew_recorder *recorder) {
    if (!recorder->running)
        return;
    recorder->running = false;
    recorder->seconds = ew_clock_seconds() - recorder->work_started;
    ew_runtime_end_plan(recorder->runtime, &recorder->plan);
    ew_meter_stop(recorder->meter, &recorder->energy);
    note_progress(recorder, true);
}

static json_t *column_json(const ew_timeline *timeline, size_t column) {
    json_t *list = json_array();
    for (size_t i = 0; i < timeline->count; i++) {
        double value = ew_timeline_row(timeline, i)[column];
        ew_json_push(&list, column ? json_integer((json_int_t)value) : json_real(value));
    }
    return list;
}

static json_t *timeline_json(const ew_recorder *recorder) {
    json_t *workers = json_array();
    for (size_t i = 0; i < count_workers(recorder); i++)
        ew_json_push(&workers,
                     json_pack("{ss so}", "id", ew_runtime_worker_report(recorder->runtime, i).id,
                               "evaluations", column_json(&recorder->timeline, 1 + i)));
    return json_pack("{so so}", "seconds", column_json(&recorder->timeline, 0), "workers", workers);
}

static json_t *worker_json(const ew_worker_report *worker) {
    json_int_t evaluations = (json_int_t)worker->evaluations;
    if (!worker->name)
        return json_pack("{ss sI si ss}", "id", worker->id, "evaluations", evaluations, "threads",
                         worker->threads, "isa", worker->isa);
    /* A driver's text need not be UTF-8, and must not cost the result. */
    return json_pack("{ss sI sI so? sf so?}", "id", worker->id, "evaluations", evaluations,
                     "offloads", (json_int_t)worker->offloads, "name", json_string(worker->name),
                     "startup_seconds", worker->startup_seconds, "failure",
                     json_string(worker->failure));
}

static json_t *duties_json(const ew_plan_report *report, const ew_runtime *runtime) {
    json_t *list = json_array();
    for (size_t i = 0; report->planned && i < ew_runtime_worker_count(runtime); i++) {
        const ew_duty *duty = &report->duties[i];
        bool uses[EW_KNOBS];
        for (int knob = 0; knob < EW_KNOBS; knob++)
            uses[knob] = duty->setting.knobs[knob] > 0;
        json_t *object = ew_json_setting(uses, duty->setting);
        ew_json_put(&object, "id", json_string(ew_runtime_worker_report(runtime, i).id));
        ew_json_put(&object, "left_out", json_boolean(duty->rests));
        ew_json_put(&object, "share", json_real(duty->share));
        ew_json_push(&list, object);
    }
    return list;
}

/* As in the run's energy, "joules" holds nothing but a measurement. */
static json_t *expense_json(const ew_plan_account *account, ew_expense expense) {
    if (account->evaluations == 0)
        return json_null();
    if (account->estimated)
        return json_pack("{sf sn sf}", "seconds", expense.seconds, "joules", "estimated_joules",
                         expense.joules);
    return json_pack("{sf sf}", "seconds", expense.seconds, "joules", expense.joules);
}

static json_t *plan_json(const ew_recorder *recorder) {
    const ew_plan_report *report = &recorder->plan;
    const ew_plan_account *account = &report->account;
    if (isnan(recorder->energy_weight))
        return json_null();
    return json_pack(
        "{sf sb ss sb sI sI sf so sf sf sI so so so?}", "energy_weight", recorder->energy_weight,
        "planned", report->planned, "power", account->estimated ? "estimated" : "measured",
        "remembered", account->remembered, "trials", (json_int_t)account->trials, "replans",
        (json_int_t)account->replans, "calibration_seconds", account->calibration_seconds,
        "workers", duties_json(report, recorder->runtime), "saving", account->saving, "slowdown",
        account->slowdown, "evaluations", (json_int_t)account->evaluations, "predicted",
        expense_json(account, account->predicted), "actual", expense_json(account, account->actual),
        "note", *report->note.message ? json_string(report->note.message) : NULL);
}

ew_status ew_recorder_report(const ew_recorder *recorder, ew_report **run, ew_error *error) {
    *run = NULL;
    if (!recorder->runtime || recorder->running)
        return EW_FAIL(error, EW_BAD_INPUT, "start and stop the recorder before its report");
    json_t *workers = json_array();
    uint64_t evaluations = 0;
    for (size_t i = 0; i < ew_runtime_worker_count(recorder->runtime); i++) {
        ew_worker_report worker = ew_runtime_worker_report(recorder->runtime, i);
        evaluations += worker.evaluations;
        ew_json_push(&workers, worker_json(&worker));
    }
    *run = json_pack("{sf so so so so so}", "seconds", recorder->seconds, "evaluations",
                     ew_json_count(evaluations), "workers", workers, "energy",
                     ew_json_energy(recorder->meter, &recorder->energy), "timeline",
                     timeline_json(recorder), "plan", plan_json(recorder));
    return *run ? EW_OK : EW_FAIL_MEMORY(error);
}
