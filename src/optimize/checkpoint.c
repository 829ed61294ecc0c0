/* A checkpoint holds a hash of each setting that decides the result, the seconds so far, the
 * history and the islands. Limits on time and generations are none, so a resumed run may have
 * others. */

#include "base/hash.h"
#include "optimize/optimizer.h"

static uint64_t hash_text(const char *text) {
    return text ? ew_hash(1, text, strlen(text)) : 0;
}

static uint64_t hash_numbers(const double *numbers, size_t count) {
    return numbers && count ? ew_hash(1, numbers, count * sizeof *numbers) : 0;
}

static const char *transfer_settings(const void *context, ew_record *record) {
    const ew_optimizer *optimizer = context;
    const ew_optimize_options *options = &optimizer->options;
    const ew_optimize_problem *problem = &optimizer->problem;
    const ew_space *space = &optimizer->space;
    const ew_checkpoint_setting settings[] = {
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
        {"--evaluations", options->evaluations},
        {"--population", options->population},
        {"--topology", options->topology},
        {"--migration-interval", options->migration_interval},
        {"--migrants", options->migrants},
        {"--stall", options->stall},
        {"--target", hash_numbers(&options->target, !isnan(options->target))},
    };
    return ew_checkpoint_transfer_settings(record, settings, sizeof settings / sizeof *settings);
}

static void transfer_state(void *context, ew_record *record) {
    ew_optimizer *optimizer = context;
    ew_search *search = &optimizer->search;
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
        search->plan.algorithm->transfer(island->state, record);
    }
}

const ew_checkpoint_format ew_optimize_checkpoint = {"optimize", 1, transfer_settings,
                                                     transfer_state};
