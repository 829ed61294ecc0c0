#include "select/study/distributed.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "select/fitness/evaluator.h"
#include "select/screen/shortlist.h"
#include "select/search/step.h"
#include "select/study/revalidation.h"
#include "select/study/searches.h"

/* A wave should give each rank and each thread this many tasks, so that they end together. */
enum { TASKS_EACH = 4 };

typedef struct replica {
    ew_island_host host;
    ew_rank_worker *worker;
    ew_table table, confounders;
    ew_select_options asked;
    ew_study study;
    ew_selection selection; /* rank 0's replica has the coordinator's instead, and its results */
    ew_arena memory;
    bool *built; /* for each split */
    size_t most_built;
    ew_evaluator evaluator; /* of all built views; its type is NULL when they have changed */
    ew_bytes *parts;
} replica;

/* A run of islands may begin and end inside a split, so one more than a process alone. */
static size_t count_splits_held(const ew_study *study, int ranks_on_node) {
    size_t room = ew_allowed_memory() / EW_MEMORY_SHARE / ew_max(1, (size_t)ranks_on_node);
    return ew_max(study->wave + 1, room / ew_max(1, study->split_bytes));
}

static void drop(replica *own, size_t first, size_t end) {
    for (size_t index = first; index < end; index++) {
        if (own->built[index]) {
            ew_split_release(&own->study.scope, &own->study.splits[index]);
            own->built[index] = false;
            own->evaluator.type = NULL;
        }
    }
}

static bool has_islands(const ew_study *study, size_t index) {
    uint32_t islands = (uint32_t)ew_search_count(&study->options) * study->options.islands;
    for (uint32_t i = 0; i < islands; i++)
        if (ew_numbered_island(ew_study_searches_of(study, index), i)->state)
            return true;
    return false;
}

/* Makes room by dropping splits that no island needs, but none from `kept` up to this one. */
static ew_status screen(replica *own, size_t kept, size_t index, ew_error *error) {
    size_t built = 0;
    drop(own, index, index + 1);
    for (size_t other = own->study.count; other-- > 0;)
        if (own->built[other] && ++built >= own->most_built && (other < kept || other > index) &&
            !has_islands(&own->study, other))
            drop(own, other, other + 1);
    own->built[index] = true;
    own->evaluator.type = NULL;
    return ew_split_screen(&own->study.scope, &own->study.splits[index], error);
}

static void encode_split(const ew_select_ranks *ranks, size_t index, ew_record *in) {
    if (ew_makes_shortlists(&ranks->study->scope))
        ew_transfer_shortlist(in, NULL, &ranks->shortlists[index]);
}

/* Builds the split on the shortlist that follows, unless it is built. */
static ew_status decode_split(replica *own, size_t kept, size_t index, ew_record *in,
                              ew_error *error) {
    ew_split *split = &own->study.splits[index];
    ew_sent_shortlist list = {0};
    ew_arena spare = {0};
    if (ew_makes_shortlists(&own->study.scope))
        ew_transfer_shortlist(in, own->built[index] ? &spare : &split->memory, &list);
    ew_arena_free(&spare);
    if (in->failed || own->built[index])
        return in->failed ? EW_FAIL_MEMORY(error) : EW_OK;
    double before = ew_clock_seconds();
    EW_TRY(screen(own, kept, index, error));
    if (list.items) {
        split->shortlist = list.items;
        split->listed = list.count;
        split->tuning = list.tuning;
    }
    ew_status status = ew_split_build(&own->study.scope, split, error);
    ew_rank_worker_add_setup(own->worker, ew_clock_seconds() - before);
    return status;
}

/* Begins the input of every task: where the study stands. */
static void encode_position(void *context, ew_task_chunk chunk, ew_record *in) {
    (void)chunk;
    ew_select_ranks *ranks = context;
    EW_RECORD_VALUE(in, ranks->first);
    EW_RECORD_VALUE(in, ranks->study->cutoff);
}

/* Gives the number of the chunk's first task, and fails unless all follow it and are below `end`.
 * Splits of earlier waves are dropped. */
static ew_status decode_position(replica *own, ew_task_chunk chunk, size_t end, ew_record *in,
                                 size_t *first, ew_error *error) {
    uint32_t offset = 0, last = chunk.tasks[chunk.count - 1];
    EW_RECORD_VALUE(in, offset);
    EW_RECORD_VALUE(in, own->study.cutoff);
    if (in->failed || last - *chunk.tasks != chunk.count - 1 || (size_t)offset + last >= end)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "rank 0 has sent tasks that this study lacks");
    *first = (size_t)offset + *chunk.tasks;
    drop(own, 0, ew_min(offset, own->study.count));
    return EW_OK;
}

static ew_status run_shortlists(void *context, ew_task_chunk chunk, ew_record *in, ew_record *out,
                                ew_error *error) {
    replica *own = context;
    ew_study *study = &own->study;
    size_t first;
    EW_TRY(decode_position(own, chunk, study->count, in, &first, error));
    for (size_t index = first; index < first + chunk.count; index++)
        EW_TRY(ew_rank_worker_goes_on(own->worker) ? screen(own, first, index, error)
                                                   : EW_INTERRUPTED);
    EW_TRY(ew_make_shortlists(&study->scope, study->splits + first, chunk.count, error));
    for (ew_split *split = study->splits + first; split < study->splits + first + chunk.count;
         split++) {
        EW_TRY(ew_split_build(&study->scope, split, error));
        uint32_t used = split->task.space.candidates;
        ew_sent_shortlist list = {used, (uint32_t)ew_min(used + 1, split->listed), split->shortlist,
                                  split->tuning};
        ew_transfer_shortlist(out, NULL, &list);
    }
    return EW_OK;
}

/* Migration and checkpoints need no more of a view than its items. */
static void decode_shortlists(void *context, ew_task_chunk chunk, ew_record *out) {
    const ew_select_ranks *ranks = context;
    for (uint32_t i = 0; i < chunk.count; i++) {
        ew_split *split = &ranks->study->splits[ranks->first + chunk.tasks[i]];
        ew_sent_shortlist *list = &ranks->shortlists[ranks->first + chunk.tasks[i]];
        ew_transfer_shortlist(out, &split->memory, list);
        split->shortlist = list->items;
        split->task = split->resamples[0].task;
        split->task.space.candidates = list->used;
        split->task.space.max_size = (uint32_t)ew_min(list->tuning.size, list->used);
        for (size_t k = 0; k < ew_search_count(&ranks->study->options); k++)
            split->resamples[k].task = split->task;
    }
}

static const ew_task_kind shortlists_kind = {encode_position, run_shortlists, decode_shortlists};

static void encode_problem(void *context, size_t search, ew_record *in) {
    ew_select_ranks *ranks = context;
    EW_RECORD_VALUE(in, ranks->first);
    encode_split(ranks, search / ew_search_count(&ranks->study->options), in);
}

static ew_status decode_problem(ew_island_host *host, size_t search, ew_record *in,
                                ew_error *error) {
    replica *own = (replica *)host;
    uint32_t index = (uint32_t)(search / ew_search_count(&own->study.options)), first = 0;
    ew_record_bounded(in, &first, index);
    drop(own, 0, first);
    return decode_split(own, index, index, in, error);
}

static ew_status advance(ew_island_host *host, ew_task_chunk islands, uint64_t from, uint64_t to,
                         double seconds_left, ew_error *error) {
    replica *own = (replica *)host;
    ew_runtime *runtime = own->study.scope.runtime;
    double before = ew_clock_seconds();
    if (!own->evaluator.type) {
        own->evaluator = ew_subset_evaluator(ew_runtime_new_id(runtime), own->parts);
        for (size_t index = 0; index < own->study.count; index++)
            if (own->built[index])
                ew_study_add_views(&own->study, index, &own->evaluator, own->parts);
    }
    if (own->evaluator.type->encode)
        ew_runtime_expect(runtime, seconds_left);
    while (own->evaluator.type->encode && !ew_runtime_await(runtime, &own->evaluator))
        continue;
    ew_rank_worker_add_setup(own->worker, ew_clock_seconds() - before);
    ew_subset_step step = {runtime, &own->evaluator, .searches = host->searches,
                           islands, (uint32_t)from,  (uint32_t)to};
    return ew_subset_step_run(&step, error);
}

static void transfer_searches(const ew_study *study, size_t index, ew_record *record) {
    for (size_t i = 0; i < ew_search_count(&study->options); i++)
        ew_subset_search_transfer(&ew_study_searches_of(study, index)[i], NULL, record);
}

static void encode_conclusions(void *context, ew_task_chunk chunk, ew_record *in) {
    const ew_select_ranks *ranks = context;
    encode_position(context, chunk, in);
    for (uint32_t i = 0; i < chunk.count; i++) {
        encode_split(ranks, ranks->first + chunk.tasks[i], in);
        transfer_searches(ranks->study, ranks->first + chunk.tasks[i], in);
    }
}

static ew_status run_conclusions(void *context, ew_task_chunk chunk, ew_record *in, ew_record *out,
                                 ew_error *error) {
    replica *own = context;
    size_t first;
    EW_TRY(decode_position(own, chunk, own->study.count, in, &first, error));
    for (size_t index = first; index < first + chunk.count; index++) {
        EW_TRY(decode_split(own, first, index, in, error));
        transfer_searches(&own->study, index, in);
    }
    EW_TRY(in->failed ? EW_FAIL_MEMORY(error)
                      : ew_study_conclude(&own->study, first, first + chunk.count, error));
    for (uint32_t index = (uint32_t)ew_max(1, first); index < first + chunk.count; index++) {
        EW_RECORD_VALUE(out, index);
        ew_transfer_outcome(out, &own->study, index);
    }
    drop(own, first, first + chunk.count);
    return EW_OK;
}

static void decode_conclusions(void *context, ew_task_chunk chunk, ew_record *out) {
    (void)chunk;
    ew_select_ranks *ranks = context;
    ew_record_bytes(&ranks->outcomes, out->bytes + out->position, out->size - out->position);
}

static const ew_task_kind conclusions_kind = {encode_conclusions, run_conclusions,
                                              decode_conclusions};

static ew_status run_permutations(void *context, ew_task_chunk chunk, ew_record *in, ew_record *out,
                                  ew_error *error) {
    replica *own = context;
    ew_study *study = &own->study;
    size_t first;
    EW_TRY(decode_position(own, chunk, study->options.permutations, in, &first, error));
    drop(own, 0, study->count);
    for (uint32_t number = (uint32_t)first; number < first + chunk.count; number++) {
        EW_TRY(ew_study_permute(study, &own->asked, number, error));
        if (study->evolution.interrupted)
            return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
        EW_RECORD_VALUE(out, study->null_scores[number]);
    }
    return EW_OK;
}

static void decode_permutations(void *context, ew_task_chunk chunk, ew_record *out) {
    const ew_select_ranks *ranks = context;
    for (uint32_t i = 0; i < chunk.count; i++) {
        EW_RECORD_VALUE(out, ranks->study->null_scores[ranks->first + chunk.tasks[i]]);
        ranks->study->has_null_score[ranks->first + chunk.tasks[i]] = !out->failed;
    }
}

static const ew_task_kind permutations_kind = {encode_position, run_permutations,
                                               decode_permutations};

static bool goes_on(const ew_progress *progress, void *worker) {
    (void)progress;
    return ew_rank_worker_goes_on(worker);
}

static ew_status open_replica(const ew_service_input *input, void **state, ew_error *error) {
    replica *own = *state = calloc(1, sizeof *own);
    if (!own)
        return EW_FAIL_MEMORY(error);
    ew_transfer_problem(input->record, &own->memory, &own->table, &own->confounders, &own->asked);
    uint32_t of_version_1 = 0;
    ew_record_bounded(input->record, &of_version_1, 1);
    if (input->record->failed)
        return EW_FAIL_MEMORY(error);
    const ew_study *original = input->original;
    ew_study *study = &own->study;
    own->worker = input->worker;
    own->table.values = original ? original->problem.table->values : input->bulk.start;
    if (own->table.starts)
        own->table.value_rows =
            original ? original->problem.table->value_rows
                     : (const uint32_t *)(own->table.values + ew_count_stored(&own->table));
    *study = (ew_study){.scope.runtime = input->runtime,
                        .scope.source = original ? original->scope.source : NULL,
                        .of_version_1 = of_version_1,
                        .options = own->asked,
                        .selection = original ? original->selection : &own->selection,
                        .results = original ? original->results : &own->memory,
                        .share = 1};
    own->asked.progress = goes_on; /* of permutations, which alone are long enough to cut short */
    own->asked.user = own->worker;
    EW_TRY(ew_study_open(study, &own->table, error));
    own->host =
        (ew_island_host){study->searches, ew_study_searches(study), decode_problem, advance};
    for (uint32_t i = 0; i < own->host.count * study->options.islands; i++)
        ew_island_release(study->searches, ew_numbered_island(study->searches, i));
    own->most_built = count_splits_held(study, input->ranks_on_node);
    own->built = ew_arena_allocate(&own->memory, study->count, sizeof *own->built);
    own->parts = ew_arena_allocate(&own->memory, ew_study_searches(study), sizeof *own->parts);
    return own->built && own->parts ? EW_OK : EW_FAIL_MEMORY(error);
}

static void close_replica(void *state) {
    replica *own = state;
    ew_study_close(&own->study);
    ew_arena_free(&own->memory);
    free(own);
}

const ew_service ew_select_service = {"select",
                                      open_replica,
                                      close_replica,
                                      {&shortlists_kind, &ew_advance_islands_kind,
                                       &ew_fetch_islands_kind, &conclusions_kind,
                                       &permutations_kind}};

ew_status ew_select_serve(ew_world *world, ew_error *error) {
    return ew_world_serve(world, &ew_select_service, error);
}

/* Only shortlists are given up at an interruption. */
static bool watch(void *context) {
    const ew_select_ranks *ranks = context;
    return ew_study_report(ranks->study, ranks->stage, NAN, NULL) ||
           ranks->stage != EW_STAGE_PREPARING;
}

static void report_search(void *context) {
    const ew_select_ranks *ranks = context;
    ew_study_report(ranks->study, EW_STAGE_SEARCHING, ranks->study->done, NULL);
}

/* Splits go out in runs, as islands do, so that a rank mostly meets the same ones. The first is
 * rank 0's: it writes the selection in place, and a fault of the table needs no rank's name. */
static ew_status run_splits(ew_select_ranks *ranks, const ew_task_kind *kind, ew_stage stage,
                            size_t count, ew_error *error) {
    ew_task_batch batch = {
        kind, ranks, (uint32_t)count, ranks->ranks, .first_is_local = true, .watch = watch};
    ranks->stage = stage;
    for (size_t i = 0; i < count; i++)
        ranks->ranks[i] = EW_ANY_RANK;
    ew_tasks_place(ranks->world, &batch, &(ew_task_placement){.ranks = ranks->ranks});
    return watch(ranks) ? ew_tasks_run(ranks->world, &batch, error) : EW_INTERRUPTED;
}

static ew_status prepare(void *context, size_t first, size_t *end, ew_error *error) {
    ew_select_ranks *ranks = context;
    ranks->first = (uint32_t)first;
    ew_status status = run_splits(ranks, &shortlists_kind, EW_STAGE_PREPARING, *end - first, error);
    if (status != EW_INTERRUPTED)
        return status;
    ranks->study->evolution.interrupted = true;
    *end = first;
    return first > 0 ? EW_OK : EW_FAIL(error, status, "interrupted before the search began");
}

static ew_status conclude(void *context, size_t first, size_t end, ew_error *error) {
    ew_select_ranks *ranks = context;
    ew_record *outcomes = &ranks->outcomes;
    ew_status status =
        run_splits(ranks, &conclusions_kind, EW_STAGE_VALIDATING, end - first, error);
    outcomes->reading = true;
    while (status == EW_OK && !outcomes->failed && outcomes->position < outcomes->size) {
        uint32_t split = 0;
        ew_record_bounded(outcomes, &split, (uint32_t)end - 1);
        if (split > 0)
            ew_transfer_outcome(outcomes, ranks->study, split);
    }
    status = status == EW_OK && outcomes->failed ? EW_FAIL_MEMORY(error) : status;
    ew_record_free(outcomes);
    return status;
}

static bool count_permuted(void *ranks) {
    return ew_study_count_permuted(((ew_select_ranks *)ranks)->study);
}

ew_status ew_select_ranks_permute(ew_select_ranks *ranks, ew_error *error) {
    ew_study *study = ranks->study;
    if (study->evolution.interrupted || study->permuted == study->options.permutations)
        return EW_OK;
    ranks->first = study->permuted;
    ew_task_batch batch = {&permutations_kind, ranks, study->options.permutations - study->permuted,
                           .singly = true, .watch = count_permuted};
    ew_status status = ew_tasks_run(ranks->world, &batch, error);
    study->evolution.interrupted |= status == EW_INTERRUPTED;
    count_permuted(ranks);
    return status == EW_INTERRUPTED ? EW_OK : status;
}

/* Enough splits for all, as far as the ranks can keep their views and rank 0 their islands. */
static size_t plan_wave(const ew_study *study, ew_world_size size) {
    const ew_select_options *options = &study->options;
    size_t width = ew_search_count(options);
    size_t wanted =
        TASKS_EACH * ew_max(size.ranks, ew_divide_up(size.threads, width * options->islands));
    size_t islands = width * ew_subset_islands_bytes(&study->splits->resamples->task.space,
                                                     options->islands, options->population);
    size_t held =
        (count_splits_held(study, size.local_ranks) - 1) * size.threads / size.most_threads;
    size_t wave =
        ew_max(study->wave, ew_min(wanted, ew_min(held, ew_allowed_memory() / 8 / islands)));
    return ew_divide_up(study->count, ew_divide_up(study->count, wave));
}

/* A sparse table's rows travel after its values, in a copy that rank 0's replica does not use. */
static ew_status open_service(ew_select_ranks *ranks, const ew_table *table, ew_error *error) {
    size_t bytes = ew_count_stored(table) * sizeof *table->values;
    unsigned char *both = table->starts ? ew_allocate(2, bytes) : NULL;
    if (both)
        memcpy(mempcpy(both, table->values, bytes), table->value_rows, bytes);
    ranks->problem.failed |= table->starts && !both;
    ew_bytes bulk = both ? (ew_bytes){both, 2 * bytes} : (ew_bytes){table->values, bytes};
    ew_status status = ew_service_open(ranks->world, &ew_select_service, &ranks->problem, bulk,
                                       ranks->study, error);
    free(both);
    return status;
}

ew_status ew_select_ranks_open(ew_select_ranks *ranks, ew_study *study,
                               const ew_select_options *asked, ew_error *error) {
    ew_world *world = ew_runtime_world(study->scope.runtime);
    if (!world || asked->scorer)
        return EW_OK;
    *ranks = (ew_select_ranks){world, study, .stages = {ranks, prepare, conclude},
                               .islands = {world, study->searches, ew_study_searches(study), ranks,
                                           encode_problem, .report = report_search}};
    EW_TAKE(&study->store, ranks->shortlists, study->count);
    EW_TAKE(&study->store, ranks->ranks, study->count);
    study->evolution.world = world;
    study->evolution.remote = &ranks->islands;
    study->wave = plan_wave(study, ew_world_measure(world));
    ew_table table = *study->problem.table;
    ew_table confounders = table.confounders ? *table.confounders : (ew_table){0};
    ew_select_options options = *asked;
    uint32_t of_version_1 = study->of_version_1;
    ew_transfer_problem(&ranks->problem, NULL, &table, &confounders, &options);
    EW_RECORD_VALUE(&ranks->problem, of_version_1);
    ranks->problem.failed |= study->store.failed;
    return open_service(ranks, &table, error);
}

void ew_select_ranks_close(ew_select_ranks *ranks) {
    if (ranks->world)
        ew_service_close(ranks->world);
    ew_record_free(&ranks->problem);
}
