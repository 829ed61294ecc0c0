/* A hand's side: a study of its own, in which only the splits that it meets are built. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "select/fitness/evaluator.h"
#include "select/screen/shortlist.h"
#include "select/spread/cargo.h"

typedef struct replica {
    ew_hand *hand;
    ew_table table, confounders;
    ew_select_options asked;
    ew_study study;
    ew_selection selection; /* rank 0's hand has the leader's instead, and its results */
    ew_arena memory;

    uint64_t *used; /* for each split, the batch that last needed it; 0 unless it is built */
    uint64_t batch;
    size_t built, most_built;
    ew_evaluator evaluator; /* of all built views; its type is NULL when they have changed */
    ew_bytes *parts;
} replica;

/* Some units of a lot, whose splits are built together. */
typedef struct batch {
    uint32_t task, count;
    ew_study_terms terms;
    ew_address *addresses;
    ew_search **searches;
    uint32_t *islands;
    double device_seconds;
} batch;

static void drop(replica *own, size_t index, bool attached) {
    ew_study *study = &own->study;
    for (size_t i = 0; i < ew_search_count(&study->options); i++) {
        ew_search *search = &ew_study_searches_of(study, index)[i];
        search->front.count = 0;
        if (attached)
            ew_subset_islands_detach(search->state, &search->front);
    }
    ew_split_release(&study->scope, &study->splits[index]);
    own->used[index] = 0;
    own->built--;
    own->evaluator.type = NULL;
}

static void drop_before(replica *own, size_t end) {
    for (size_t index = 0; index < end; index++)
        if (own->used[index])
            drop(own, index, true);
}

static ew_status screen(replica *own, size_t index, ew_error *error) {
    size_t oldest = index;
    for (size_t other = 0; own->built >= own->most_built && other < own->study.count; other++)
        if (own->used[other] && (oldest == index || own->used[other] < own->used[oldest]))
            oldest = other;
    if (oldest != index)
        drop(own, oldest, true);
    own->used[index] = own->batch;
    own->built++;
    own->evaluator.type = NULL;
    return ew_split_screen(&own->study.scope, &own->study.splits[index], error);
}

static ew_status build(replica *own, size_t index, ew_error *error) {
    EW_TRY(ew_split_build(&own->study.scope, &own->study.splits[index], error));
    return ew_study_attach(&own->study, index, error);
}

/* Builds the split on the shortlist that the lot brings, unless it is built. */
static ew_status hold(replica *own, size_t index, ew_record *in, ew_error *error) {
    ew_split *split = &own->study.splits[index];
    bool built = own->used[index];
    ew_shortlist list = {0};
    ew_arena spare = {0};
    if (ew_makes_shortlists(&own->study.scope))
        ew_transfer_shortlist(in, built ? &spare : &split->memory, &list);
    ew_arena_free(&spare);
    if (in->failed)
        return EW_FAIL_MEMORY(error);
    if (built) {
        own->used[index] = own->batch;
        return EW_OK;
    }
    EW_TRY(screen(own, index, error));
    if (list.items) {
        split->shortlist = list.items;
        split->listed = list.count;
        split->tuning = list.tuning;
    }
    return build(own, index, error);
}

static ew_status make_shortlists(replica *own, const batch *work, ew_record *out, ew_error *error) {
    ew_study *study = &own->study;
    size_t first = work->addresses->split;
    for (size_t index = first; index < first + work->count; index++)
        EW_TRY(ew_hand_goes_on(own->hand) ? screen(own, index, error) : EW_INTERRUPTED);
    EW_TRY(ew_make_shortlists(&study->scope, study->splits + first, work->count, error));
    for (size_t index = first; index < first + work->count; index++) {
        const ew_split *split = &study->splits[index];
        EW_TRY(build(own, index, error));
        uint32_t used = split->task.space.candidates;
        ew_shortlist list = {used, (uint32_t)ew_min(used + 1, split->listed), split->shortlist,
                             split->tuning};
        ew_transfer_shortlist(out, NULL, &list);
    }
    return EW_OK;
}

/* The time that named devices take to start is not the search's. */
static void ready_evaluator(replica *own, batch *work) {
    const ew_study *study = &own->study;
    ew_runtime *runtime = study->scope.runtime;
    size_t width = ew_search_count(&study->options);
    if (!own->evaluator.type) {
        own->evaluator = ew_subset_evaluator(ew_runtime_new_id(runtime), own->parts);
        for (size_t i = 0, part = 0; i < ew_study_searches(study); i++)
            if (own->used[i / width])
                ew_evaluator_add_view(&own->evaluator, &own->parts[part++],
                                      study->splits[i / width].resamples[i % width].view,
                                      study->splits[i / width].tuning.size);
    }
    if (!own->evaluator.type->encode)
        return;
    ew_runtime_expect(runtime, work->terms.seconds_left);
    double before = ew_clock_seconds();
    while (!ew_runtime_await(runtime, &own->evaluator))
        continue;
    work->device_seconds += ew_clock_seconds() - before;
}

static ew_status advance_searches(replica *own, const batch *work, ew_error *error) {
    ew_search **searches = work->searches;
    for (size_t count = work->count;;) {
        size_t running = 0;
        for (size_t i = 0; i < count; i++)
            if (searches[i]->end == EW_SEARCH_RUNNING && searches[i]->generation < work->terms.last)
                searches[running++] = searches[i];
        if ((count = running) == 0)
            return EW_OK;
        EW_TRY(ew_searches_step(own->study.scope.runtime, &own->evaluator, searches, count,
                                work->terms.last - searches[0]->generation, error));
    }
}

static ew_status step(replica *own, batch *work, ew_record *out, ew_error *error) {
    ready_evaluator(own, work);
    for (uint32_t i = 0; i < work->count; i++) {
        ew_address address = work->addresses[i];
        work->searches[i] = &ew_study_searches_of(&own->study, address.split)[address.resample];
        work->searches[i]->generation = work->terms.from;
        work->islands[i] = address.island;
    }
    EW_TRY(work->task == EW_TASK_SEARCH
               ? advance_searches(own, work, error)
               : ew_islands_step(own->study.scope.runtime, &own->evaluator, work->searches,
                                 work->islands, work->count, work->terms.last, error));
    for (uint32_t i = 0; i < work->count; i++)
        ew_transfer_unit(out, &own->study, work->task, work->addresses[i]);
    return EW_OK;
}

static ew_status conclude(replica *own, const batch *work, ew_record *out, ew_error *error) {
    uint32_t first = work->addresses->split;
    EW_TRY(ew_study_conclude(&own->study, first, first + work->count, error));
    for (uint32_t split = first; split < first + work->count; split++) {
        EW_RECORD_VALUE(out, split);
        if (split > 0)
            ew_transfer_outcome(out, &own->study, split);
        drop(own, split, false);
    }
    return EW_OK;
}

static ew_status permute(replica *own, const batch *work, ew_record *out, ew_error *error) {
    ew_study *study = &own->study;
    for (uint32_t i = 0; i < work->count; i++) {
        uint32_t number = work->addresses[i].split;
        EW_TRY(ew_study_permute(study, &own->asked, number, error));
        if (study->interrupted)
            return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
        EW_RECORD_VALUE(out, study->null_scores[number]);
    }
    return EW_OK;
}

static ew_status run_batch(replica *own, batch *work, ew_record *out, ew_error *error) {
    ew_status status = work->task == EW_TASK_SHORTLIST     ? make_shortlists(own, work, out, error)
                       : work->task == EW_TASK_CONCLUSION  ? conclude(own, work, out, error)
                       : work->task == EW_TASK_PERMUTATION ? permute(own, work, out, error)
                                                           : step(own, work, out, error);
    work->count = 0;
    own->batch++;
    return status;
}

/* A batch ends when it has all the splits that fit. Whole splits must also follow each other. */
static ew_status run_lot(replica *own, uint32_t count, batch *work, ew_record *in, ew_record *out,
                         ew_error *error) {
    bool steps = work->task == EW_TASK_SEARCH || work->task == EW_TASK_ISLAND;
    bool has_state = steps || work->task == EW_TASK_CONCLUSION;
    for (size_t splits = 0, last = SIZE_MAX; count > 0; count--) {
        ew_address address = {0};
        EW_RECORD_VALUE(in, address);
        bool is_new = address.split != last;
        if (work->count && is_new &&
            (splits == own->most_built || (!steps && address.split != last + 1))) {
            EW_TRY(run_batch(own, work, out, error));
            splits = 0;
        }
        splits += is_new;
        last = address.split;
        if (has_state && is_new)
            EW_TRY(hold(own, address.split, in, error));
        if (has_state)
            ew_transfer_unit(in, &own->study, work->task, address);
        work->addresses[work->count++] = address;
    }
    return run_batch(own, work, out, error);
}

static ew_status work_on(void *state, ew_lot lot, ew_record *in, ew_record *out, ew_error *error) {
    replica *own = state;
    ew_arena memory = {0};
    batch work = {.task = lot.task,
                  .addresses = ew_arena_allocate(&memory, lot.count, sizeof(ew_address)),
                  .searches = ew_arena_allocate(&memory, lot.count, sizeof(ew_search *)),
                  .islands = ew_arena_allocate(&memory, lot.count, sizeof(uint32_t))};
    EW_RECORD_VALUE(in, work.terms);
    own->study.cutoff = work.terms.cutoff;
    drop_before(own, lot.task == EW_TASK_PERMUTATION ? own->study.count : work.terms.first_split);
    ew_status status = work.addresses && work.searches && work.islands
                           ? run_lot(own, lot.count, &work, in, out, error)
                           : EW_FAIL_MEMORY(error);
    if (lot.task != EW_TASK_CONCLUSION)
        EW_RECORD_VALUE(out, work.device_seconds);
    ew_arena_free(&memory);
    return status;
}

static bool goes_on(const ew_progress *progress, void *hand) {
    (void)progress;
    return ew_hand_goes_on(hand);
}

static ew_status open_replica(const ew_briefing *briefing, void **state, ew_error *error) {
    replica *own = *state = calloc(1, sizeof *own);
    if (!own)
        return EW_FAIL_MEMORY(error);
    ew_transfer_question(briefing->record, &own->memory, &own->table, &own->confounders,
                         &own->asked);
    bool of_version_1 = false;
    EW_RECORD_VALUE(briefing->record, of_version_1);
    if (briefing->record->failed)
        return EW_FAIL_MEMORY(error);
    const ew_study *leader = briefing->home;
    ew_study *study = &own->study;
    own->hand = briefing->hand;
    own->table.values = briefing->bulk.start;
    *study = (ew_study){.scope.runtime = briefing->runtime,
                        .scope.source = leader ? leader->scope.source : NULL,
                        .of_version_1 = of_version_1,
                        .options = own->asked,
                        .selection = leader ? leader->selection : &own->selection,
                        .results = leader ? leader->results : &own->memory,
                        .share = 1};
    own->asked.progress = goes_on; /* of permutations, which alone are long enough to cut short */
    own->asked.user = own->hand;
    EW_TRY(ew_study_open(study, &own->table, error));
    own->batch = 1;
    own->most_built = ew_min(study->count, ew_splits_held(study, briefing->ranks_on_node));
    own->used = ew_arena_allocate(&own->memory, study->count, sizeof *own->used);
    own->parts = ew_arena_allocate(&own->memory, ew_study_searches(study), sizeof *own->parts);
    return own->used && own->parts ? EW_OK : EW_FAIL_MEMORY(error);
}

static void close_replica(void *state) {
    replica *own = state;
    ew_study_close(&own->study);
    ew_arena_free(&own->memory);
    free(own);
}

const ew_trade ew_select_trade = {"select", open_replica, work_on, close_replica};

ew_status ew_select_serve(ew_world *world, ew_error *error) {
    return ew_world_serve(world, &ew_select_trade, error);
}
