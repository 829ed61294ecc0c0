/* A hand's side: a search of its own, which holds only the islands that live on this rank. */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "optimize/objectives/command/copies.h"
#include "optimize/objectives/transfer.h"
#include "optimize/spread/cargo.h"
#include "runtime/flow.h"

typedef struct replica {
    ew_hand *hand;
    bool at_home;           /* it borrows the leader's function, mapper and command */
    ew_optimizer optimizer; /* its `islands` are those of the present lot */
    ew_island *kept;        /* one for each of the search's; without a state unless it lives here */
    uint64_t *listed;       /* the last step that named each */
    uint64_t step;
    ew_points_note note;
} replica;

static bool watch_command(void *context, double done, const char *warning) {
    (void)done;
    replica *own = context;
    if (warning)
        snprintf(own->note.warning, sizeof own->note.warning, "%s", warning);
    return ew_hand_goes_on(own->hand);
}

/* The counts are taken away, except the one that the command's own rule goes by. */
static void note_command(replica *own, uint64_t lost_before) {
    ew_command *command = own->optimizer.scorer.command;
    own->note.unproven = !command->has_answered;
    own->note.tally = command->report;
    own->note.tally.lost_points -= lost_before;
    command->report = (ew_command_report){.lost_points = command->report.lost_points};
}

static ew_status score(replica *own, size_t count, ew_record *in, ew_record *out, ew_error *error) {
    ew_optimizer *optimizer = &own->optimizer;
    const ew_space *space = &optimizer->space;
    size_t width = (size_t)space->objectives + space->constraints;
    optimizer->points.size = optimizer->outputs.size = 0;
    double *points =
        ew_record_extend(&optimizer->points, count * space->variables * sizeof *points);
    double *outputs = ew_record_extend(&optimizer->outputs, count * width * sizeof *outputs);
    if (!points || !outputs)
        return EW_FAIL_MEMORY(error);
    EW_RECORD_ARRAY(in, points, count * space->variables);
    own->note = (ew_points_note){0};
    uint64_t lost_before = ew_command_tally(optimizer->scorer.command).lost_points;
    ew_status status = ew_score_batch(&optimizer->scorer, points, count, outputs, error);
    own->note.cut_short = status == EW_INTERRUPTED;
    EW_RECORD_ARRAY(out, outputs, count * width);
    if (optimizer->scorer.command && !own->at_home)
        note_command(own, lost_before);
    if (optimizer->scorer.command)
        EW_RECORD_VALUE(out, own->note);
    return status == EW_INTERRUPTED ? EW_OK : status;
}

static bool welcome(replica *own, uint32_t index, ew_record *in) {
    ew_optimizer *optimizer = &own->optimizer;
    ew_island *island = &own->kept[index];
    uint32_t coming = 0, migrants = 0;
    EW_RECORD_VALUE(in, coming);
    if (coming != EW_ALREADY_THERE && !ew_island_renew(optimizer, index, island))
        return false;
    if (coming == EW_WITH_STATE)
        ew_island_transfer(optimizer, island, in);
    ew_transfer_migrants(in, optimizer, &migrants, optimizer->arrivals);
    if (migrants && !in->failed)
        ew_island_immigrate(optimizer, island, migrants, optimizer->arrivals);
    return !in->failed;
}

static void drop_unlisted(replica *own) {
    for (size_t i = 0; own->kept && own->listed && i < own->optimizer.options.islands; i++) {
        if (own->kept[i].state && own->listed[i] != own->step) {
            own->optimizer.algorithm->destroy(own->kept[i].state);
            own->kept[i] = (ew_island){0};
        }
    }
}

static ew_status advance(replica *own, ew_lot lot, ew_remote_terms terms, ew_record *out,
                         ew_error *error) {
    ew_optimizer *optimizer = &own->optimizer;
    own->step++;
    for (uint32_t i = 0; i < lot.count; i++) {
        own->listed[lot.units[i]] = own->step;
        optimizer->islands[i] = own->kept[lot.units[i]];
    }
    drop_unlisted(own);
    uint32_t all = optimizer->options.islands;
    optimizer->options.islands = lot.count;
    ew_status status = ew_advance(optimizer, terms.generation, error);
    optimizer->options.islands = all;
    for (uint32_t i = 0; status == EW_OK && i < lot.count; i++) {
        ew_island *island = &own->kept[lot.units[i]];
        *island = optimizer->islands[i];
        uint32_t count =
            ew_island_emigrate(optimizer, island, ew_members_given(optimizer), optimizer->members);
        EW_RECORD_VALUE(out, island->evaluations);
        EW_RECORD_VALUE(out, island->on_target);
        ew_transfer_members(out, optimizer, terms.migrants, &count, optimizer->members);
    }
    return status;
}

static ew_status work_on(void *state, ew_lot lot, ew_record *in, ew_record *out, ew_error *error) {
    replica *own = state;
    ew_remote_terms terms = {0};
    EW_RECORD_VALUE(in, terms);
    if (terms.seconds_left > 0 && !own->at_home)
        ew_runtime_expect(own->optimizer.scorer.runtime, terms.seconds_left);
    if (lot.task == EW_TASK_POINTS)
        return score(own, lot.count, in, out, error);
    for (uint32_t i = 0; i < lot.count; i++) {
        if (!welcome(own, lot.units[i], in))
            return EW_FAIL_MEMORY(error);
        if (lot.task == EW_TASK_FETCH)
            ew_island_transfer(&own->optimizer, &own->kept[lot.units[i]], out);
    }
    return lot.task == EW_TASK_FETCH ? EW_OK : advance(own, lot, terms, out, error);
}

static ew_status make_room(replica *own, ew_error *error) {
    ew_optimizer *optimizer = &own->optimizer;
    EW_TRY(ew_settle(optimizer, error));
    ew_store *store = &optimizer->store;
    size_t islands = optimizer->options.islands, size = ew_member_size(&optimizer->space);
    EW_TAKE(store, own->kept, islands);
    EW_TAKE(store, own->listed, islands);
    EW_TAKE(store, optimizer->islands, islands);
    EW_TAKE(store, optimizer->states, islands);
    EW_TAKE(store, optimizer->counts, islands);
    EW_TAKE(store, optimizer->goals, islands);
    EW_TAKE(store, optimizer->members, ew_members_given(optimizer) * size);
    EW_TAKE(store, optimizer->arrivals, optimizer->options.migrants * size);
    return store->failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

static ew_status open_scorer(replica *own, const ew_briefing *briefing, ew_error *error) {
    ew_optimizer *optimizer = &own->optimizer;
    ew_point_scorer *scorer = &optimizer->scorer;
    const ew_point_scorer *leader = briefing->home;
    *scorer = (ew_point_scorer){.problem = &optimizer->problem,
                                .runtime = briefing->runtime,
                                .watcher = watch_command,
                                .context = own};
    if (leader) {
        scorer->mapper = leader->mapper;
        scorer->command = leader->command;
        return EW_OK;
    }
    EW_TRY(ew_point_scorer_open(scorer, &optimizer->space, &optimizer->options, error));
    if (scorer->command)
        scorer->command->first_worker = briefing->first_thread;
    while (scorer->mapper && !ew_mapper_await(scorer->mapper) && ew_hand_goes_on(own->hand))
        continue;
    return EW_OK;
}

static ew_status open_replica(const ew_briefing *briefing, void **state, ew_error *error) {
    replica *own = *state = calloc(1, sizeof *own);
    if (!own)
        return EW_FAIL_MEMORY(error);
    const ew_point_scorer *leader = briefing->home;
    ew_optimizer *optimizer = &own->optimizer;
    ew_optimize_problem *problem = &optimizer->problem;
    own->hand = briefing->hand;
    own->at_home = leader != NULL;
    uint32_t searching = 0;
    EW_RECORD_VALUE(briefing->record, searching);
    ew_transfer_problem(briefing->record, &optimizer->store.arena, problem, &optimizer->options);
    if (briefing->record->failed)
        return EW_FAIL_MEMORY(error);
    if (leader)
        problem->objective = leader->problem->objective;
    else if (!problem->command)
        EW_TRY(ew_objective_read(briefing->record, &problem->objective, error));
    optimizer->space = (ew_space){problem->variables, problem->objectives, problem->constraints,
                                  problem->lower,     problem->upper,      NULL};
    if (searching)
        EW_TRY(make_room(own, error));
    return open_scorer(own, briefing, error);
}

static void close_replica(void *state) {
    replica *own = state;
    ew_optimizer *optimizer = &own->optimizer;
    if (!own->at_home)
        ew_point_scorer_close(&optimizer->scorer);
    own->step++;
    drop_unlisted(own);
    if (!own->at_home)
        ew_objective_free(optimizer->problem.objective);
    ew_record_free(&optimizer->points);
    ew_record_free(&optimizer->outputs);
    ew_arena_free(&optimizer->store.arena);
    free(own);
}

const ew_trade ew_optimize_trade = {"optimize", open_replica, work_on, close_replica};

ew_status ew_optimize_serve(ew_world *world, ew_error *error) {
    return ew_world_serve(world, &ew_optimize_trade, error);
}
