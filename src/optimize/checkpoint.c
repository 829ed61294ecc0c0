/* A checkpoint holds a hash of each setting that decides the result, the seconds so far, the
 * history, the islands and the evaluations. Limits on time and generations are none, so a resumed
 * run may have others. Format 1 lacks the last settings and the evaluations. */

#include "base/hash.h"
#include "optimize/optimizer.h"

enum { VERSION = 2, CONSTRAINTS_AT = 2, BUDGET_AT = 11, SETTINGS_OF_FORMAT_1 = 18 };

static uint64_t hash_text(const char *text) {
    return text ? ew_hash(1, text, strlen(text)) : 0;
}

static uint64_t hash_numbers(const double *numbers, size_t count) {
    return numbers && count ? ew_hash(1, numbers, count * sizeof *numbers) : 0;
}

static uint64_t setting_at(ew_record record, size_t place) {
    uint64_t value = 0;
    for (size_t i = 0; i <= place; i++)
        EW_RECORD_VALUE(&record, value);
    return value;
}

static const char *transfer_settings(const void *context, ew_record *record) {
    const ew_optimizer *optimizer = context;
    const ew_optimize_options *options = &optimizer->options;
    const ew_optimize_problem *problem = &optimizer->problem;
    const ew_space *space = &optimizer->variables.box;
    ew_checkpoint_setting settings[] = {
        {"--dim", space->variables},
        {"--objectives", space->objectives},
        {"--constraints", space->constraints},
        {"function", problem->objective ? ew_objective_describe(problem->objective).identity
                                        : hash_text(problem->command)},
        {"name", hash_text(problem->name)},
        {"--integers", space->integer ? ew_hash(1, space->integer, space->variables) : 0},
        {"--bounds", ew_mix(hash_numbers(space->lower, space->variables)) +
                         hash_numbers(space->upper, space->variables)},
        {"--algorithm", hash_text(options->algorithm)},
        {"--seed", options->seed},
        {"--islands", options->islands},
        {"--start", hash_numbers(options->starts, options->start_count * space->variables)},
        {"--evaluations", optimizer->budget},
        {"--population", options->population},
        {"--topology", options->topology},
        {"--migration-interval", options->migration_interval},
        {"--migrants", options->migrants},
        {"--stall", options->stall},
        {"--target", hash_numbers(&options->target, !isnan(options->target))},
        {"--equalities", space->equalities},
        {"--tolerance", hash_numbers(&space->tolerance, space->equalities > 0)},
        {"--bounds", ew_variables_identity(&optimizer->variables)},
        {"--noisy", space->is_noisy},
    };
    size_t count = sizeof settings / sizeof *settings;
    if (!record->reading || !optimizer->is_of_format_1)
        return ew_checkpoint_transfer_settings(record, settings, count);
    while (count > SETTINGS_OF_FORMAT_1)
        if (settings[--count].value)
            return settings[count].name;
    /* Python then summed a function's several constraints into one. */
    uint64_t summed = setting_at(*record, CONSTRAINTS_AT);
    if (!ew_has_function(problem) && summed && summed < space->constraints)
        settings[CONSTRAINTS_AT].value = summed;
    return ew_checkpoint_transfer_settings(record, settings, count);
}

ew_status ew_optimizer_preview_checkpoint(ew_optimizer *optimizer, const char *path,
                                          ew_error *error) {
    ew_record record;
    ew_status status = ew_record_load(&record, path, ew_optimize_checkpoint.kind, VERSION, error);
    if (status == EW_OK) {
        uint64_t budget = setting_at(record, BUDGET_AT);
        optimizer->is_of_format_1 = ew_record_version(&record) == 1;
        optimizer->budget = budget < optimizer->options.evaluations ? budget : 0;
    }
    ew_record_free(&record);
    return status;
}

static void transfer_state(void *context, ew_record *record) {
    ew_optimizer *optimizer = context;
    ew_search *search = &optimizer->search;
    const ew_algorithm *algorithm = search->plan.algorithm;
    bool is_old = record->reading && optimizer->is_of_format_1;
    EW_RECORD_VALUE(record, search->generation);
    EW_RECORD_VALUE(record, search->improved);
    EW_RECORD_VALUE(record, search->record);
    EW_RECORD_VALUE(record, search->history_step);
    record->failed |= search->history_step == 0;
    ew_record_bounded(record, &search->history_count, EW_MILESTONES - 1);
    ew_record_bounded(record, &search->ended, EW_STOP_TARGET + 1);
    EW_RECORD_VALUE(record, optimizer->corner);
    EW_RECORD_ARRAY(record, search->history, EW_MILESTONES);
    for (ew_island *island = search->islands; island < search->islands + search->plan.islands;
         island++) {
        EW_RECORD_VALUE(record, island->evaluations);
        ew_record_bounded(record, &island->on_target, 1);
        (is_old && algorithm->upgrade ? algorithm->upgrade : algorithm->transfer)(island->state,
                                                                                  record);
    }
    if (!is_old)
        ew_evaluations_transfer(&optimizer->evaluations, record);
    if (record->reading && search->ended == EW_STOP_EVALUATIONS + 1 &&
        ew_evaluations_made(optimizer) < optimizer->options.evaluations)
        search->ended = 0;
}

const ew_checkpoint_format ew_optimize_checkpoint = {"optimize", VERSION, transfer_settings,
                                                     transfer_state};
