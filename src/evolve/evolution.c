#include "evolve/evolution.h"

#include "base/clock.h"
#include "base/error.h"
#include "runtime/flow.h"

/* Before this, the time so far says nothing of the time to come. */
static const double TELLING_SECONDS = 0.05;
/* Saving, and rank 0's messages, each take at most one part in this many of the time. */
static const double WORK_PER_SAVE = 20, WORK_PER_MESSAGE = 50;

/* A search that only a stall will end is taken to be half done. */
static void expect_rest(ew_evolution *evolution, ew_step_limits limits, double elapsed,
                        double done_before) {
    if (!limits.starts_devices || elapsed < TELLING_SECONDS)
        return;
    evolution->expected_seconds = isnan(limits.done) ? elapsed
                                                     : elapsed * (1 - limits.done + limits.later) /
                                                           fmax(1e-9, limits.done - done_before);
    ew_runtime_expect(evolution->runtime, evolution->expected_seconds);
}

ew_status ew_evolve(ew_evolution *evolution, const ew_evolution_steps *steps, void *context,
                    ew_error *error) {
    ew_step_limits limits = steps->limits(context);
    double began = ew_clock_seconds(), done_before = limits.done;
    for (uint64_t length = 1; limits.generations > 0;) {
        uint64_t generations = ew_min(length, limits.generations);
        double before = ew_clock_seconds();
        EW_TRY(steps->take(context, generations, error));
        double after = ew_clock_seconds();
        limits = steps->limits(context);
        generations = limits.taken ? limits.taken : generations;
        double wanted = limits.seconds;
        if (evolution->remote)
            wanted = fmax(wanted, WORK_PER_MESSAGE * evolution->remote->step.coordinator_seconds);
        /* Steps at most double, since one in which the islands were ahead takes no time. */
        double fitting = (double)generations * fmin(wanted, limits.seconds_left) / (after - before);
        length = (uint64_t)ew_within(fitting, 1, (double)ew_max(length, 2 * generations));
        expect_rest(evolution, limits, after - began, done_before);
    }
    return EW_OK;
}

ew_status ew_evolution_advance_remote(ew_evolution *evolution, ew_task_chunk islands, uint64_t to,
                                      ew_error *error) {
    evolution->remote->seconds_left = evolution->expected_seconds;
    EW_TRY(ew_remote_islands_advance(evolution->remote, islands, to, error));
    evolution->started += evolution->remote->step.setup_seconds;
    return EW_OK;
}

bool ew_evolution_report(ew_evolution *evolution, const ew_progress *progress) {
    if (progress && evolution->progress && !evolution->progress(progress, evolution->user))
        evolution->interrupted = true;
    evolution->interrupted |= evolution->world && ew_world_wants_stop(evolution->world);
    return !evolution->interrupted;
}

bool ew_evolution_await(ew_evolution *evolution, bool (*ready)(void *context), void *context) {
    double before = ew_clock_seconds();
    bool is_ready;
    while (
        !(is_ready = ready(context)) &&
        ew_evolution_report(
            evolution, &(ew_progress){.stage = EW_STAGE_PREPARING, .done = NAN, .warning = NULL}))
        continue;
    evolution->started += ew_clock_seconds() - before;
    return is_ready;
}

const char *ew_checkpoint_transfer_settings(ew_record *record,
                                            const ew_checkpoint_setting *settings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t stored = settings[i].value;
        EW_RECORD_VALUE(record, stored);
        if (stored != settings[i].value)
            return settings[i].name;
    }
    return NULL;
}

/* Returns the name of a setting that differs, or NULL. */
static const char *transfer(ew_evolution *evolution, ew_record *record) {
    const char *changed = evolution->format->transfer_settings(evolution->context, record);
    if (changed)
        return changed;
    double now = ew_clock_seconds(), elapsed = now - evolution->started;
    EW_RECORD_VALUE(record, elapsed);
    evolution->started = now - elapsed;
    evolution->format->transfer_state(evolution->context, record);
    return NULL;
}

ew_status ew_evolution_save(ew_evolution *evolution, const char *path, ew_error *error) {
    if (evolution->remote)
        EW_TRY(ew_remote_islands_fetch(evolution->remote, error));
    ew_record record;
    ew_record_start(&record, evolution->format->kind, evolution->format->version);
    transfer(evolution, &record);
    ew_status status = ew_record_save(&record, path, error);
    ew_record_free(&record);
    return status;
}

static ew_status load(ew_evolution *evolution, ew_record *record, ew_error *error) {
    const char *path = evolution->checkpoint;
    EW_TRY(
        ew_record_load(record, path, evolution->format->kind, evolution->format->version, error));
    const char *changed = transfer(evolution, record);
    if (changed)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is from a run with a different " EW_OWN_WORDS
                       "; resume with what that run had, or "
                       "start again in another folder",
                       path, changed);
    if (record->failed || record->position != record->size)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is damaged; start again in another folder", path);
    return EW_OK;
}

ew_status ew_evolution_open_checkpoint(ew_evolution *evolution, bool resume, ew_error *error) {
    ew_record record = {0};
    ew_status status = resume ? load(evolution, &record, error)
                              : ew_evolution_save(evolution, evolution->checkpoint, error);
    ew_record_free(&record);
    evolution->saved = ew_clock_seconds();
    return status;
}

const char *ew_evolution_checkpoint(ew_evolution *evolution, bool force, ew_error *failure) {
    double before = ew_clock_seconds(), interval = evolution->checkpoint_seconds;
    if (!evolution->checkpoint || (!force && before - evolution->saved < interval))
        return NULL;
    ew_status status = ew_evolution_save(evolution, evolution->checkpoint, failure);
    double after = ew_clock_seconds();
    evolution->saved =
        after + (interval > 0 ? fmax(0, WORK_PER_SAVE * (after - before) - interval) : 0);
    return status == EW_OK ? NULL : failure->message;
}
