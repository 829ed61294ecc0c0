/* A checkpoint holds the table's hash, the search options, and the state of every search. All
 * else is worked out again from the table. docs/output.md gives the layout. */
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "select/study.h"

static const char KIND[] = "select";
enum { VERSION = 1 };

uint64_t ew_table_hash(const ew_problem *problem) {
    const ew_table *table = problem->table;
    uint64_t hash =
        ew_hash(table->rows, table->values, table->rows * table->features * sizeof(float));
    for (size_t feature = 0; feature < table->features; feature++)
        hash = ew_mix(hash + ew_levels(table, feature));
    if (problem->fitness.kind == EW_FITNESS_REGRESSION)
        hash = ew_hash(hash, table->target, table->rows * sizeof *table->target);
    hash = ew_hash(hash + (table->groups != NULL), problem->units, table->rows * sizeof(uint32_t));
    return ew_hash(hash, problem->strata, table->rows * sizeof(uint32_t));
}

/* Writes the settings, or reads them and returns the name of the first that differs. */
static const char *transfer_settings(const ew_study *study, ew_record *record) {
    const ew_select_options *options = &study->options;
    const struct {
        const char *name;
        uint64_t value;
    } settings[] = {
        {"--fitness", options->fitness.kind},
        {"table, target, groups or ignored columns", study->table_hash},
        {"--neighbours", options->fitness.neighbours},
        {"--clusters", options->fitness.clusters},
        {"--seed", options->seed},
        {"--keep", ew_hash(0, options->keep, options->keep_count * sizeof(uint32_t))},
        {"--max-features", options->max_features},
        {"--folds", (uint64_t)options->folds},
        {"--order", options->order},
        {"--sample", options->sample},
        {"--population", options->population},
        {"--islands", options->islands},
        {"--time", ew_hash(0, &options->seconds, sizeof options->seconds)},
        {"--stall", options->stall},
        {"--evaluations", options->evaluations},
    };
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        uint64_t stored = settings[i].value;
        EW_RECORD_VALUE(record, stored);
        if (stored != settings[i].value)
            return settings[i].name;
    }
    return NULL;
}

static void transfer_state(ew_study *study, ew_record *record) {
    double now = ew_clock_seconds(), elapsed = now - study->started;
    EW_RECORD_VALUE(record, elapsed);
    study->started = now - elapsed;
    EW_RECORD_VALUE(record, study->cutoff);
    for (size_t i = 0; i < study->count; i++)
        ew_search_transfer(&study->searches[i], record);
}

ew_status ew_study_save(ew_study *study, ew_error *error) {
    ew_record record;
    ew_record_start(&record, KIND, VERSION);
    transfer_settings(study, &record);
    transfer_state(study, &record);
    ew_status status = ew_record_save(&record, study->options.checkpoint, error);
    ew_record_free(&record);
    study->saved = ew_clock_seconds();
    return status;
}

static ew_status restore(ew_study *study, ew_record *record, ew_error *error) {
    const char *path = study->options.checkpoint, *changed = transfer_settings(study, record);
    if (changed)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is from a run with a different %s; resume with what that run had, or "
                       "start again in another folder",
                       path, changed);
    transfer_state(study, record);
    if (record->failed || record->position != record->size)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is damaged; start again in another folder", path);
    study->saved = ew_clock_seconds();
    return EW_OK;
}

ew_status ew_study_load(ew_study *study, ew_error *error) {
    ew_record record;
    ew_status status = ew_record_load(&record, study->options.checkpoint, KIND, VERSION, error);
    if (status == EW_OK)
        status = restore(study, &record, error);
    ew_record_free(&record);
    return status;
}
