/* Rank 0's side. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "select/spread/cargo.h"
#include "select/spread/spread.h"

/* A wave should give each rank and each thread this many units, so that they end together. */
enum { UNITS_EACH = 4, WHOLE_SEARCHES_A_RANK = 8 };
/* A step lasts long enough for rank 0's messages and checkpoints to take little of it. */
static const double SHORTEST_STEP = 0.5, LONGEST_STEP = 20, STEP_PER_CHORE = 30;

struct ew_study_spread {
    ew_study *study;
    ew_world *world;
    ew_record briefing;
    ew_shortlist *shortlists; /* one a split */
    ew_study_terms terms;

    /* Of the present round. */
    ew_search *const *searches;
    ew_stage stage;
    double done, device_seconds;
    ew_record outcomes; /* as they came, since rank 0's hand is using the results' arena */
    bool *permuted;

    /* Of the last step, for an island and a generation. */
    double unit_seconds, seconds;
    double chore_seconds, ended; /* rank 0's own time in the step, and when that was over */
};

static ew_address address_of(const ew_study_spread *spread, uint32_t task, uint32_t unit) {
    const ew_study *study = spread->study;
    if (task != EW_TASK_SEARCH && task != EW_TASK_ISLAND)
        return (ew_address){spread->terms.first_split + unit, 0, 0};
    uint32_t islands = task == EW_TASK_ISLAND ? study->options.islands : 1;
    size_t search = (size_t)(spread->searches[unit / islands] - study->searches);
    size_t width = ew_search_count(&study->options);
    return (ew_address){(uint32_t)(search / width), (uint32_t)(search % width), unit % islands};
}

static void write_lot(void *context, ew_lot lot, ew_record *record) {
    ew_study_spread *spread = context;
    EW_RECORD_VALUE(record, spread->terms);
    for (uint32_t i = 0, split = UINT32_MAX; i < lot.count; i++) {
        ew_address address = address_of(spread, lot.task, lot.units[i]);
        EW_RECORD_VALUE(record, address);
        if (lot.task == EW_TASK_SHORTLIST || lot.task == EW_TASK_PERMUTATION)
            continue;
        if (address.split != split && ew_makes_shortlists(&spread->study->scope))
            ew_transfer_shortlist(record, NULL, &spread->shortlists[address.split]);
        split = address.split;
        ew_transfer_unit(record, spread->study, lot.task, address);
    }
}

static void read_lot(void *context, ew_lot lot, ew_record *record) {
    ew_study_spread *spread = context;
    ew_study *study = spread->study;
    if (lot.task == EW_TASK_CONCLUSION) {
        ew_record_bytes(&spread->outcomes, record->bytes + record->position,
                        record->size - record->position);
        return;
    }
    for (uint32_t i = 0; i < lot.count; i++) {
        ew_address address = address_of(spread, lot.task, lot.units[i]);
        if (lot.task == EW_TASK_SHORTLIST) {
            ew_transfer_shortlist(record, &study->splits[address.split].memory,
                                  &spread->shortlists[address.split]);
        } else if (lot.task == EW_TASK_PERMUTATION) {
            EW_RECORD_VALUE(record, study->null_scores[address.split]);
            spread->permuted[address.split] = true;
        } else {
            ew_transfer_unit(record, study, lot.task, address);
        }
    }
    double waited = 0;
    EW_RECORD_VALUE(record, waited);
    spread->device_seconds = fmax(spread->device_seconds, waited);
}

static bool report(void *context) {
    const ew_study_spread *spread = context;
    return ew_study_report(spread->study, spread->stage, spread->done, NULL);
}

static bool report_and_go_on(void *context) {
    report(context);
    return true;
}

/* mpirun kills a second after its SIGTERM, so the searches that are back are saved at once. */
static bool report_and_save(void *context) {
    const ew_study_spread *spread = context;
    if (!spread->study->interrupted && !report(context))
        ew_study_save_and_report(spread->study, true, spread->done);
    return true;
}

static ew_round start_round(ew_study_spread *spread, ew_study_task task, size_t count,
                            ew_stage stage) {
    spread->stage = stage;
    spread->done = NAN;
    spread->terms.cutoff = spread->study->cutoff;
    return (ew_round){.task = task,
                      .count = (uint32_t)count,
                      .context = spread,
                      .write = write_lot,
                      .read = read_lot,
                      .watch = report_and_go_on};
}

/* Migration and checkpoints need no more of a view than its items. */
static ew_status attach(ew_study *study, size_t index, const ew_shortlist *list, ew_error *error) {
    ew_split *split = &study->splits[index];
    split->whole.items = split->shortlist = list->items;
    split->task = split->resamples[0].task;
    split->task.view = &split->whole;
    split->task.space.candidates = list->used;
    split->task.space.max_size = (uint32_t)ew_min(list->tuning.size, list->used);
    for (size_t i = 0; i < ew_search_count(&study->options); i++)
        split->resamples[i].task = split->task;
    return ew_study_attach(study, index, error);
}

ew_status ew_spread_prepare(ew_study_spread *spread, size_t first, size_t *end, ew_error *error) {
    spread->terms.first_split = (uint32_t)first;
    ew_round round = start_round(spread, EW_TASK_SHORTLIST, *end - first, EW_STAGE_PREPARING);
    round.watch = report;
    round.first_at_home = true; /* a fault of the table then needs no rank's name */
    ew_status status = report(spread) ? ew_world_run(spread->world, &round, error) : EW_INTERRUPTED;
    if (status == EW_INTERRUPTED) {
        spread->study->interrupted = true;
        *end = first;
        return first > 0 ? EW_OK : EW_FAIL(error, status, "interrupted before the search began");
    }
    for (size_t index = first; status == EW_OK && index < *end; index++)
        status = attach(spread->study, index, &spread->shortlists[index], error);
    spread->ended = ew_clock_seconds();
    return status;
}

static uint32_t count_generations(const ew_study_spread *spread, double islands,
                                  ew_step_limits limits) {
    double chores = spread->chore_seconds + ew_clock_seconds() - spread->ended;
    double wanted =
        fmin(fmin(limits.seconds, LONGEST_STEP), fmax(SHORTEST_STEP, STEP_PER_CHORE * chores));
    double fitting = spread->seconds > 0 ? wanted / (islands * spread->seconds) : 1;
    return spread->study->interrupted ? 1 : (uint32_t)fmax(1, fmin(limits.generations, fitting));
}

/* A whole search migrates where it is, so its step can be long. Where searches are too few, their
 * islands part, and come back for each migration. */
ew_status ew_spread_step(ew_study_spread *spread, ew_search *const *searches, size_t count,
                         ew_step_limits limits, ew_error *error) {
    const ew_search_plan *plan = &searches[0]->plan;
    bool whole = plan->islands == 1 ||
                 count >= WHOLE_SEARCHES_A_RANK * ew_world_measure(spread->world).ranks;
    uint32_t from = searches[0]->generation, each = whole ? plan->islands : 1;
    double islands = (double)count * plan->islands;
    uint32_t generations = count_generations(spread, islands, limits);
    ew_round round = start_round(spread, whole ? EW_TASK_SEARCH : EW_TASK_ISLAND,
                                 count * plan->islands / each, EW_STAGE_SEARCHING);
    spread->searches = searches;
    spread->done = limits.done;
    spread->device_seconds = 0;
    spread->terms.from = from;
    spread->terms.last = whole ? from + generations : ew_search_step_end(searches[0], generations);
    spread->terms.seconds_left = limits.seconds_left;
    round.typical = true;
    round.breadth = (uint32_t)ew_min((size_t)each * plan->population, UINT32_MAX);
    round.unit_seconds = spread->unit_seconds * each * (spread->terms.last - from);
    round.watch = whole ? report_and_save : report_and_go_on;
    EW_TRY(ew_world_run(spread->world, &round, error));
    spread->ended = ew_clock_seconds();
    generations = 1;
    for (size_t i = 0; i < count; i++) {
        if (!whole)
            ew_search_reach(searches[i], spread->terms.last);
        generations = (uint32_t)ew_max(generations, searches[i]->generation - from);
    }
    spread->unit_seconds = round.unit_seconds / each / generations;
    spread->seconds = (round.seconds - spread->device_seconds) / islands / generations;
    spread->chore_seconds = round.handling_seconds;
    spread->study->started += spread->device_seconds;
    return EW_OK;
}

ew_status ew_spread_conclude(ew_study_spread *spread, size_t first, size_t end, ew_error *error) {
    ew_round round = start_round(spread, EW_TASK_CONCLUSION, end - first, EW_STAGE_VALIDATING);
    round.first_at_home = first == 0 && end > 0; /* that hand writes the selection in place */
    ew_record *outcomes = &spread->outcomes;
    ew_status status = ew_world_run(spread->world, &round, error);
    outcomes->reading = true;
    while (status == EW_OK && !outcomes->failed && outcomes->position < outcomes->size) {
        uint32_t split = 0;
        ew_record_bounded(outcomes, &split, (uint32_t)end - 1);
        if (split > 0)
            ew_transfer_outcome(outcomes, spread->study, split);
    }
    status = status == EW_OK && outcomes->failed ? EW_FAIL_MEMORY(error) : status;
    ew_record_free(outcomes);
    return status;
}

/* Only a head of the permutations counts, as it is what a checkpoint holds. */
static bool count_permuted(void *context) {
    const ew_study_spread *spread = context;
    ew_study *study = spread->study;
    uint32_t end = study->permuted;
    while (end < study->options.permutations && spread->permuted[end])
        end++;
    bool was_running = !study->interrupted;
    ew_study_count_permuted(study, end - study->permuted);
    if (was_running && study->interrupted)
        ew_study_count_permuted(study, 0); /* which now saves */
    return !study->interrupted;
}

ew_status ew_spread_permutations(ew_study_spread *spread, ew_error *error) {
    ew_study *study = spread->study;
    uint32_t count = study->options.permutations;
    if (study->interrupted || study->permuted == count)
        return EW_OK;
    if (!(spread->permuted = ew_arena_allocate(&study->memory, count, sizeof(bool))))
        return EW_FAIL_MEMORY(error);
    spread->terms.first_split = study->permuted; /* here addresses count permutations */
    ew_round round =
        start_round(spread, EW_TASK_PERMUTATION, count - study->permuted, EW_STAGE_SEARCHING);
    round.dealing = EW_DEAL_IN_ORDER;
    round.watch = count_permuted;
    ew_status status = ew_world_run(spread->world, &round, error);
    study->interrupted |= status == EW_INTERRUPTED;
    count_permuted(spread);
    return status == EW_INTERRUPTED ? EW_OK : status;
}

bool ew_spread_wants_stop(const ew_study_spread *spread) {
    return ew_world_wants_stop(spread->world);
}

/* Enough splits for all, as far as the hands can keep their views and rank 0 their islands. */
static size_t plan_wave(const ew_study *study, ew_world_size size) {
    const ew_select_options *options = &study->options;
    size_t width = ew_search_count(options);
    size_t wanted =
        UNITS_EACH * ew_max(size.ranks, ew_divide_up(size.threads, width * options->islands));
    size_t islands = width * ew_subset_islands_bytes(&study->splits->resamples->task.space,
                                                     options->islands, options->population);
    double held = (double)(ew_splits_held(study, size.ranks_at_home) - 1) * size.gain;
    double most = fmin(held, (double)ew_allowed_memory() / 8 / (double)islands);
    size_t wave = ew_max(study->wave, (size_t)fmin((double)wanted, most));
    return ew_divide_up(study->count, ew_divide_up(study->count, wave));
}

ew_status ew_spread_open(ew_study *study, const ew_select_options *asked, ew_error *error) {
    ew_world *world = ew_runtime_world(study->scope.runtime);
    if (!world || asked->scorer)
        return EW_OK;
    ew_study_spread *spread = ew_arena_allocate(&study->memory, 1, sizeof *spread);
    ew_shortlist *shortlists = ew_arena_allocate(&study->memory, study->count, sizeof *shortlists);
    if (!spread || !shortlists)
        return EW_FAIL_MEMORY(error);
    *spread = (ew_study_spread){.study = study, .world = world, .shortlists = shortlists};
    study->spread = spread;
    study->wave = plan_wave(study, ew_world_measure(world));
    ew_table table = *study->problem.table;
    ew_table confounders = table.confounders ? *table.confounders : (ew_table){0};
    ew_select_options options = *asked;
    ew_transfer_question(&spread->briefing, NULL, &table, &confounders, &options);
    EW_RECORD_VALUE(&spread->briefing, study->of_version_1);
    ew_bytes values = {table.values, table.rows * table.features * sizeof *table.values};
    return ew_world_brief(world, &ew_select_trade, &spread->briefing, values, study, error);
}

void ew_spread_close(ew_study *study) {
    if (!study->spread)
        return;
    ew_world_debrief(study->spread->world);
    ew_record_free(&study->spread->briefing);
    study->spread = NULL;
}
