/* The runs so far, in memory and in the checkpoint. */
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/record.h"
#include "base/strings/text.h"
#include "energy/tune/tuner.h"

/* The payload: the hash of the experiment (u64), the sensors (u64), the counts of samples and of
 * failures (u32), each stored_run, and each failure's point (u64) and cause (text). */
enum { VERSION = 1, MOST_RUNS = EW_MOST_SETTINGS * EW_MOST_REPEATS };
static const char KIND[] = "tuning";

typedef struct stored_run {
    uint64_t point;
    double observed[EW_KNOBS], seconds, watts;
} stored_run;

const ew_tune_visit *ew_tune_visit_of(const ew_tune_state *tuner, uint64_t point) {
    for (size_t i = 0; i < tuner->visit_count; i++)
        if (tuner->visits[i].point == point)
            return &tuner->visits[i];
    return NULL;
}

/* NULL without memory. */
static ew_tune_visit *visit(ew_tune_state *tuner, uint64_t point) {
    const ew_tune_visit *found = ew_tune_visit_of(tuner, point);
    if (found)
        return &tuner->visits[found - tuner->visits];
    if (!EW_RESERVE(tuner->visits, tuner->visit_capacity, tuner->visit_count + 1))
        return NULL;
    tuner->visits[tuner->visit_count] = (ew_tune_visit){.point = point};
    return &tuner->visits[tuner->visit_count++];
}

ew_status ew_tune_add_sample(ew_tune_state *tuner, uint64_t point, const ew_sample *sample,
                             ew_error *error) {
    ew_samples *samples = &tuner->result.samples;
    ew_tune_visit *own = visit(tuner, point);
    if (!own || !EW_RESERVE(tuner->row_points, tuner->row_point_capacity, samples->count + 1) ||
        !EW_RESERVE(tuner->rows, tuner->row_capacity, samples->count + 1))
        return EW_FAIL_MEMORY(error);
    samples->rows = tuner->rows;
    tuner->row_points[samples->count] = point;
    tuner->rows[samples->count++] = *sample;
    own->runs++;
    own->seconds += sample->seconds;
    own->joules += sample->seconds * sample->watts;
    return EW_OK;
}

ew_status ew_tune_add_failure(ew_tune_state *tuner, uint64_t point, const char *cause,
                              ew_error *error) {
    ew_tune_result *result = &tuner->result;
    ew_tune_visit *own = visit(tuner, point);
    const char *copy = ew_arena_format(&tuner->memory, "%s", cause);
    if (!own || !copy ||
        !EW_RESERVE(tuner->failures, tuner->failure_capacity, result->failure_count + 1))
        return EW_FAIL_MEMORY(error);
    result->failures = tuner->failures;
    tuner->failures[result->failure_count++] =
        (ew_tune_failure){ew_tune_setting(tuner, point), copy, {0}};
    own->failed = true;
    own->cause = copy;
    return EW_OK;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return ew_hash(hash, text, strlen(text) + 1);
}

/* The goal is left out, so that the same runs can serve another. */
static uint64_t identify(const ew_tune_state *tuner) {
    const ew_samples *samples = &tuner->result.samples;
    uint64_t hash = tuner->options.identity;
    for (const ew_tune_levels *own = tuner->levels; own < tuner->levels + EW_KNOBS; own++)
        hash = ew_hash(hash + 1, own->values, own->count * sizeof *own->values);
    for (size_t i = 0; i < samples->parameter_count; i++) {
        hash = hash_text(hash + 1, samples->parameters[i].name);
        for (size_t value = 0; value < samples->parameters[i].count; value++)
            hash = hash_text(hash, samples->parameters[i].values[value]);
    }
    return hash;
}

ew_status ew_tune_save(const ew_tune_state *tuner, ew_error *error) {
    if (!tuner->options.checkpoint)
        return EW_OK;
    uint64_t head[] = {identify(tuner), tuner->members};
    uint32_t counts[] = {(uint32_t)tuner->result.samples.count,
                         (uint32_t)tuner->result.failure_count};
    ew_record record;
    ew_record_start(&record, KIND, VERSION);
    EW_RECORD_VALUE(&record, head);
    EW_RECORD_VALUE(&record, counts);
    for (size_t i = 0; i < counts[0]; i++) {
        const ew_sample *row = &tuner->rows[i];
        stored_run run = {tuner->row_points[i], .seconds = row->seconds, .watts = row->watts};
        memcpy(run.observed, row->setting.knobs, sizeof run.observed);
        EW_RECORD_VALUE(&record, run);
    }
    for (ew_tune_visit *own = tuner->visits; own < tuner->visits + tuner->visit_count; own++) {
        if (own->failed) {
            EW_RECORD_VALUE(&record, own->point);
            ew_record_text(&record, NULL, own->cause);
        }
    }
    ew_status status = ew_record_save(&record, tuner->options.checkpoint, error);
    ew_record_free(&record);
    return status;
}

/* Leaves the record failed if it is damaged. */
static ew_status read_runs(ew_tune_state *tuner, ew_record *record, ew_error *error) {
    uint32_t samples = 0, failures = 0;
    ew_record_bounded(record, &samples, MOST_RUNS);
    ew_record_bounded(record, &failures, EW_MOST_SETTINGS);
    for (uint32_t i = 0; i < samples && !record->failed; i++) {
        stored_run run = {0};
        EW_RECORD_VALUE(record, run);
        ew_sample sample = {.setting = ew_tune_setting(tuner, run.point),
                            .seconds = run.seconds,
                            .watts = run.watts};
        memcpy(sample.setting.knobs, run.observed, sizeof run.observed);
        record->failed |= run.point >= tuner->grid_count ||
                          ew_sample_check(tuner->result.samples.uses, &sample, NULL) != EW_OK;
        if (!record->failed)
            EW_TRY(ew_tune_add_sample(tuner, run.point, &sample, error));
    }
    for (uint32_t i = 0; i < failures && !record->failed; i++) {
        uint64_t point = 0;
        EW_RECORD_VALUE(record, point);
        const char *cause = ew_record_text(record, &tuner->memory, NULL);
        const ew_tune_visit *earlier = ew_tune_visit_of(tuner, point);
        record->failed |= !cause || point >= tuner->grid_count || (earlier && earlier->failed);
        if (!record->failed)
            EW_TRY(ew_tune_add_failure(tuner, point, cause, error));
    }
    return EW_OK;
}

static ew_status read_checkpoint(ew_tune_state *tuner, ew_record *record, ew_error *error) {
    ew_shown name = ew_show_path(tuner->options.resume);
    uint64_t head[2] = {0};
    EW_RECORD_VALUE(record, head);
    if (head[0] != identify(tuner))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is of another command or other knobs; repeat those, or start anew with "
                       "--overwrite",
                       name.text);
    tuner->resumed_members = head[1];
    EW_TRY(read_runs(tuner, record, error));
    if (record->failed)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is damaged; start anew with --overwrite",
                       name.text);
    return EW_OK;
}

ew_status ew_tune_resume(ew_tune_state *tuner, ew_error *error) {
    if (!tuner->options.resume)
        return EW_OK;
    ew_record record;
    ew_status status = ew_record_load(&record, tuner->options.resume, KIND, VERSION, error);
    if (status == EW_OK)
        status = read_checkpoint(tuner, &record, error);
    ew_record_free(&record);
    return status;
}
