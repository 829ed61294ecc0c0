/* A checkpoint holds a hash of each setting that decides the result, the seconds so far, the watch
 * and the islands. Limits on time and generations are none, so a resumed run may have others. */
#include "evolve/checkpoint.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "optimize/optimizer.h"

static const char KIND[] = "optimize";
enum { VERSION = 1 };

static uint64_t hash_text(const char *text) {
    return text ? ew_hash(1, text, strlen(text)) : 0;
}

static uint64_t hash_numbers(const double *numbers, size_t count) {
    return numbers && count ? ew_hash(1, numbers, count * sizeof *numbers) : 0;
}

static const char *transfer_settings(const ew_optimizer *optimizer, ew_record *record) {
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

/* Returns the run's seconds so far. */
static double transfer_state(ew_optimizer *optimizer, ew_record *record) {
    ew_watch_state *watch = &optimizer->watch;
    double elapsed = ew_clock_seconds() - optimizer->started;
    EW_RECORD_VALUE(record, elapsed);
    EW_RECORD_VALUE(record, *watch);
    record->failed |= watch->history_step == 0 || watch->history_count >= EW_MILESTONES ||
                      watch->ended > EW_STOP_TARGET + 1;
    for (size_t i = 0; i < optimizer->options.islands; i++)
        ew_island_transfer(optimizer, &optimizer->islands[i], record);
    return elapsed;
}

ew_status ew_optimizer_save(ew_optimizer *optimizer, const char *path, ew_error *error) {
    if (optimizer->spoilt)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the search broke off within a generation; resume an earlier checkpoint");
    if (optimizer->asked)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "points are waiting for their outputs; tell them first");
    ew_record record;
    ew_record_start(&record, KIND, VERSION);
    transfer_settings(optimizer, &record);
    transfer_state(optimizer, &record);
    ew_status status = ew_record_save(&record, path, error);
    ew_record_free(&record);
    return status;
}

static ew_status restore(ew_optimizer *optimizer, ew_record *record, ew_error *error) {
    const ew_optimize_options *options = &optimizer->options;
    const char *changed = transfer_settings(optimizer, record);
    if (changed)
        return ew_checkpoint_refuse(options->checkpoint, changed, error);
    double elapsed = transfer_state(optimizer, record);
    EW_TRY(ew_checkpoint_check_end(record, options->checkpoint, error));
    optimizer->started -= elapsed;
    optimizer->out_of_time =
        options->seconds > 0 && elapsed >= options->seconds && optimizer->watch.generation > 0;
    return EW_OK;
}

ew_status ew_optimizer_load(ew_optimizer *optimizer, ew_error *error) {
    ew_record record;
    ew_status status = ew_record_load(&record, optimizer->options.checkpoint, KIND, VERSION, error);
    if (status == EW_OK)
        status = restore(optimizer, &record, error);
    ew_record_free(&record);
    return status;
}
