#include "optimize/distributed.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

#include "optimize/objectives/transfer.h"
#include "runtime/flow.h"

/* A first batch is slow for other reasons, so it takes several to give up. */
enum { MOST_LOSSES = 4 };

/* A rank's own optimizer, which holds only the islands that live there. */
typedef struct replica {
    ew_island_host host;
    ew_rank_worker *worker;
    bool is_local; /* it borrows the coordinator's function, mapper and command */
    ew_optimizer optimizer;
    ew_command_news news;
} replica;

void ew_optimize_transfer_problem(ew_record *record, ew_arena *arena, ew_optimize_problem *problem,
                                  ew_optimize_options *options) {
    ew_record_bounded(record, &problem->variables, EW_MOST_VARIABLES);
    ew_record_bounded(record, &problem->objectives, EW_MOST_OBJECTIVES);
    ew_record_bounded(record, &problem->constraints, EW_MOST_CONSTRAINTS);
    EW_RECORD_OPTIONAL(record, arena, problem->lower, problem->variables);
    EW_RECORD_OPTIONAL(record, arena, problem->upper, problem->variables);
    EW_RECORD_OPTIONAL(record, arena, problem->integer, problem->variables);
    problem->command = ew_record_text(record, arena, problem->command);

    /* Every pointer among the options is replaced below. */
    EW_RECORD_VALUE(record, *options);
    options->reference = NULL;
    options->checkpoint = NULL;
    options->resume = false;
    options->progress = NULL;
    options->user = NULL;
    options->algorithm = ew_record_text(record, arena, options->algorithm);
    options->mapping = ew_record_text(record, arena, options->mapping);
    record->failed |= options->start_count > UINT32_MAX;
    EW_RECORD_OPTIONAL(record, arena, options->starts, options->start_count * problem->variables);
}

static size_t width_of(const ew_optimize_ranks *ranks) {
    return (size_t)ranks->scorer->problem->objectives + ranks->scorer->problem->constraints;
}

static void add_tally(ew_command_report *sum, ew_command_report part) {
    sum->processes += part.processes;
    sum->crashes += part.crashes;
    sum->timeouts += part.timeouts;
    sum->bad_answers += part.bad_answers;
    sum->lost_points += part.lost_points;
}

static void encode_points(void *context, ew_task_chunk chunk, ew_record *record) {
    ew_optimize_ranks *ranks = context;
    size_t variables = ranks->scorer->problem->variables;
    double seconds_left = ranks->optimizer ? ranks->optimizer->evolution.expected_seconds : 0;
    EW_RECORD_VALUE(record, seconds_left);
    for (uint32_t i = 0; i < chunk.count; i++)
        EW_RECORD_ARRAY(record, (double *)ranks->points + chunk.tasks[i] * variables, variables);
}

static void decode_points(void *context, ew_task_chunk chunk, ew_record *record) {
    ew_optimize_ranks *ranks = context;
    for (uint32_t i = 0; i < chunk.count; i++)
        EW_RECORD_ARRAY(record, ranks->outputs + chunk.tasks[i] * width_of(ranks), width_of(ranks));
    ranks->scored += chunk.count;
    if (!ranks->scorer->command)
        return;
    ew_command_news news = {0};
    EW_RECORD_VALUE(record, news);
    if (news.unproven) {
        EW_RECORD_ARRAY(&ranks->doubtful, (uint32_t *)chunk.tasks, chunk.count);
        news.tally.lost_points = 0;
    }
    add_tally(&ranks->news.tally, news.tally);
    ranks->news.cut_short |= news.cut_short;
    if (!*ranks->news.warning)
        snprintf(ranks->news.warning, sizeof news.warning, "%.255s", news.warning);
}

static bool watch_command(void *context, double done, const char *warning) {
    (void)done;
    replica *own = context;
    if (warning)
        snprintf(own->news.warning, sizeof own->news.warning, "%s", warning);
    return ew_rank_worker_goes_on(own->worker);
}

/* The counts are taken away, except the one that the command's own rule goes by. */
static void note_command(replica *own, uint64_t lost_before) {
    ew_command *command = own->optimizer.scorer.command;
    own->news.unproven = !command->has_answered;
    own->news.tally = command->report;
    own->news.tally.lost_points -= lost_before;
    command->report = (ew_command_report){.lost_points = command->report.lost_points};
}

static ew_status run_points(void *context, ew_task_chunk chunk, ew_record *in, ew_record *out,
                            ew_error *error) {
    replica *own = context;
    ew_optimizer *optimizer = &own->optimizer;
    const ew_space *space = &optimizer->space;
    size_t count = chunk.count, width = (size_t)space->objectives + space->constraints;
    in->failed |= count > in->size / (space->variables * sizeof(double));
    if (in->failed)
        return EW_OK;
    optimizer->points.size = optimizer->outputs.size = 0;
    double *points =
        ew_record_extend(&optimizer->points, count * space->variables * sizeof *points);
    double *outputs = ew_record_extend(&optimizer->outputs, count * width * sizeof *outputs);
    double seconds_left = 0;
    EW_RECORD_VALUE(in, seconds_left);
    in->failed |= !points || !outputs;
    EW_RECORD_ARRAY(in, points, count * space->variables);
    if (in->failed)
        return EW_FAIL_MEMORY(error);
    if (seconds_left > 0)
        ew_runtime_expect(optimizer->scorer.runtime, seconds_left);
    own->news = (ew_command_news){0};
    uint64_t lost_before = ew_command_tally(optimizer->scorer.command).lost_points;
    ew_status status = ew_score_batch(&optimizer->scorer, points, count, outputs, error);
    own->news.cut_short = status == EW_INTERRUPTED;
    EW_RECORD_ARRAY(out, outputs, count * width);
    if (optimizer->scorer.command && !own->is_local)
        note_command(own, lost_before);
    if (optimizer->scorer.command)
        EW_RECORD_VALUE(out, own->news);
    return status == EW_INTERRUPTED ? EW_OK : status;
}

static const ew_task_kind points_kind = {encode_points, run_points, decode_points};

/* As in one process, only a command's batch is given up; an objective's is short. */
static bool watch_points(void *context) {
    ew_optimize_ranks *ranks = context;
    const ew_point_scorer *scorer = ranks->scorer;
    bool warn = *ranks->news.warning && !ranks->warned;
    ranks->warned |= warn;
    bool goes_on = scorer->watcher(scorer->context, (double)ranks->scored / (double)ranks->count,
                                   warn ? ranks->news.warning : NULL);
    return !scorer->command || (goes_on && !ew_world_wants_stop(ranks->world));
}

/* The command may be missing on that node, which must not change the result. */
static ew_status redo_doubtful(ew_optimize_ranks *ranks, ew_error *error) {
    const ew_point_scorer *scorer = ranks->scorer;
    const uint32_t *numbers = (const uint32_t *)ranks->doubtful.bytes;
    if (ranks->doubtful.failed)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < ranks->doubtful.size / sizeof *numbers; i++)
        EW_TRY(ew_command_evaluate(scorer->command,
                                   ranks->points + (size_t)numbers[i] * scorer->problem->variables,
                                   1, ranks->outputs + numbers[i] * width_of(ranks),
                                   scorer->watcher, scorer->context, error));
    return EW_OK;
}

static void report(void *context) {
    const ew_point_scorer *scorer = context;
    scorer->watcher(scorer->context, 0, NULL);
}

/* Points stop going out. Several islands do instead, and a single one stays on rank 0. */
static void send_islands(ew_optimize_ranks *ranks) {
    ranks->scorer->delegate = NULL;
    if (ranks->optimizer && ranks->optimizer->options.islands > 1)
        ranks->optimizer->evolution.remote = &ranks->islands;
}

static ew_status score_on_ranks(void *context, const double *points, size_t count, double *outputs,
                                ew_error *error) {
    ew_optimize_ranks *ranks = context;
    if (count > UINT32_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "ranks take at most %u points at once", UINT32_MAX);
    for (size_t i = 0; i < count * width_of(ranks); i++)
        outputs[i] = NAN;
    ranks->points = points;
    ranks->outputs = outputs;
    ranks->count = count;
    ranks->scored = ranks->doubtful.size = 0;

    ew_task_batch batch = {&points_kind,     ranks,
                           (uint32_t)count,  .breadth = 1,
                           .generations = 1, .watch = watch_points};
    ew_status status = ew_tasks_run(ranks->world, &batch, error);
    if (status == EW_INTERRUPTED && ranks->scored == count && !ranks->news.cut_short)
        status = EW_OK;
    EW_TRY(status);
    watch_points(ranks);
    if (ranks->news.cut_short)
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    ranks->losses =
        batch.seconds > ew_tasks_local_seconds(ranks->world, &batch) ? ranks->losses + 1 : 0;
    if (!ranks->scorer->command && ranks->losses == MOST_LOSSES)
        send_islands(ranks);
    return redo_doubtful(ranks, error);
}

static ew_status advance(ew_island_host *host, ew_task_chunk islands, uint64_t from, uint64_t to,
                         double seconds_left, ew_error *error) {
    (void)from;
    ew_optimizer *optimizer = &((replica *)host)->optimizer;
    if (seconds_left > 0)
        ew_runtime_expect(optimizer->scorer.runtime, seconds_left);
    optimizer->active_count = islands.count;
    for (uint32_t i = 0; i < islands.count; i++)
        optimizer->active[i] = &optimizer->search.islands[islands.tasks[i]];
    return ew_optimizer_advance(optimizer, to, error);
}

static ew_status open_scorer(replica *own, const ew_service_input *input, ew_error *error) {
    ew_optimizer *optimizer = &own->optimizer;
    ew_point_scorer *scorer = &optimizer->scorer;
    const ew_point_scorer *original = input->original;
    if (original) {
        scorer->mapper = original->mapper;
        scorer->command = original->command;
        return EW_OK;
    }
    EW_TRY(ew_point_scorer_open(scorer, &optimizer->space, &optimizer->options, error));
    if (scorer->command)
        scorer->command->first_worker = input->first_thread;
    while (scorer->mapper && !ew_mapper_await(scorer->mapper) &&
           ew_rank_worker_goes_on(own->worker))
        continue;
    return EW_OK;
}

static ew_status open_replica(const ew_service_input *input, void **state, ew_error *error) {
    replica *own = *state = calloc(1, sizeof *own);
    if (!own)
        return EW_FAIL_MEMORY(error);
    const ew_point_scorer *original = input->original;
    ew_optimizer *optimizer = &own->optimizer;
    ew_optimize_problem *problem = &optimizer->problem;
    own->worker = input->worker;
    own->is_local = original != NULL;
    uint32_t searching = 0;
    ew_record_bounded(input->record, &searching, 1);
    ew_optimize_transfer_problem(input->record, &optimizer->store.arena, problem,
                                 &optimizer->options);
    if (input->record->failed)
        return EW_FAIL_MEMORY(error);
    if (original) {
        problem->objective = original->problem->objective;
    } else if (!problem->command) {
        EW_TRY(ew_objective_read(input->record, &problem->objective, error));
        EW_TRY(ew_objective_load(problem->objective, error));
    }
    optimizer->space = (ew_space){problem->variables, problem->objectives, problem->constraints,
                                  problem->lower,     problem->upper,      NULL};
    optimizer->scorer = (ew_point_scorer){
        .problem = problem, .runtime = input->runtime, .watcher = watch_command, .context = own};
    if (searching)
        EW_TRY(ew_optimizer_plan(optimizer, error));
    own->host = (ew_island_host){&optimizer->search, searching, .advance = advance};
    return open_scorer(own, input, error);
}

static void close_replica(void *state) {
    replica *own = state;
    if (!own->is_local) {
        ew_point_scorer_close(&own->optimizer.scorer);
        ew_objective_free(own->optimizer.problem.objective);
    }
    ew_optimizer_clear(&own->optimizer);
    free(own);
}

const ew_service ew_optimize_service = {
    "optimize",
    open_replica,
    close_replica,
    {&points_kind, &ew_advance_islands_kind, &ew_fetch_islands_kind}};

ew_status ew_optimize_serve(ew_world *world, ew_error *error) {
    return ew_world_serve(world, &ew_optimize_service, error);
}

ew_status ew_optimize_ranks_open(ew_optimize_ranks *ranks, ew_point_scorer *scorer,
                                 const ew_optimize_options *options, ew_optimizer *optimizer,
                                 ew_error *error) {
    ew_world *world = ew_runtime_world(scorer->runtime);
    ew_optimize_problem problem = *scorer->problem;
    if (!world || (!problem.objective && !problem.command))
        return EW_OK;
    *ranks = (ew_optimize_ranks){world, scorer, optimizer, .count = 0};
    scorer->delegate = score_on_ranks;
    scorer->delegate_context = ranks;
    ew_optimize_options sent = *options;
    uint32_t searching = optimizer != NULL;
    sent.start_count *= searching;
    problem.integer = NULL;
    if (searching) {
        problem.lower = optimizer->space.lower;
        problem.upper = optimizer->space.upper;
        problem.integer = optimizer->space.integer;
        optimizer->evolution.world = world;
        ranks->islands =
            (ew_remote_islands){world, &optimizer->search, 1, scorer, .report = report};
        if (!problem.command && options->islands >= ew_world_measure(world).ranks)
            send_islands(ranks);
    }
    EW_RECORD_VALUE(&ranks->problem, searching);
    ew_optimize_transfer_problem(&ranks->problem, NULL, &problem, &sent);
    if (problem.objective)
        ew_objective_write(problem.objective, &ranks->problem);
    return ew_service_open(world, &ew_optimize_service, &ranks->problem, (ew_bytes){0}, scorer,
                           error);
}

ew_status ew_optimize_ranks_close(ew_optimize_ranks *ranks, ew_status status, ew_error *error) {
    if (!ranks->world)
        return status;
    if (ranks->optimizer) {
        status = ew_remote_islands_recall(&ranks->islands, status, error);
        ranks->optimizer->evolution.remote = NULL;
        ranks->optimizer->evolution.world = NULL;
    }
    ew_service_close(ranks->world);
    if (ranks->scorer->command)
        add_tally(&ranks->scorer->command->report, ranks->news.tally);
    ew_record_free(&ranks->doubtful);
    ew_record_free(&ranks->problem);
    ranks->scorer->delegate = NULL;
    return status;
}
