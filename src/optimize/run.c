/* The optimiser's entry points. They drive it by its function, or by ask and tell. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "optimize/distributed.h"
#include "runtime/flow.h"

/* Each step takes the islands to a device and back. */
static const double STEP_SECONDS = 0.2, DEVICE_STEP_SECONDS = 0.5, REPORT_SECONDS = 0.05;
static const double ADVICE_SECONDS = 30;

/* The batch under way gets a little longer, since only whole generations repeat and resume. */
static bool is_overdue(const ew_optimize_options *options, double elapsed) {
    return options->seconds > 0 && elapsed > options->seconds + fmax(1, options->seconds / 10);
}

bool ew_optimizer_has_stopped(const ew_optimizer *optimizer) {
    return optimizer->search.ended || optimizer->out_of_time || optimizer->evolution.interrupted ||
           ew_generations_left(optimizer) == 0;
}

ew_milestone ew_optimizer_standing(const ew_optimizer *optimizer) {
    return optimizer->standing;
}

static double share_done(const ew_optimizer *optimizer, double evaluations) {
    const ew_optimize_options *options = &optimizer->options;
    double elapsed = ew_clock_seconds() - optimizer->evolution.started;
    double done = fmax(options->evaluations ? evaluations / (double)options->evaluations : NAN,
                       options->seconds > 0 ? elapsed / options->seconds : NAN);
    if (options->generations)
        done = fmax(done, (double)optimizer->search.generation / (double)options->generations);
    return done > 1 ? 1 : done;
}

/* The optimizer's ew_command_watcher. */
static bool report_progress(void *context, double done, const char *warning) {
    ew_optimizer *optimizer = context;
    double now = ew_clock_seconds();
    if (optimizer->asked && optimizer->scorer.command &&
        is_overdue(&optimizer->options, now - optimizer->evolution.started))
        optimizer->out_of_time = optimizer->evolution.interrupted = true;
    if (!optimizer->options.progress || (!warning && now - optimizer->reported < REPORT_SECONDS))
        return ew_evolution_report(&optimizer->evolution, NULL);
    optimizer->reported = now;
    if (!optimizer->asked && optimizer->space.objectives == 1)
        optimizer->standing =
            ew_milestone_of(optimizer, ew_assess_members(optimizer, ew_gather_members(optimizer),
                                                         &optimizer->corner));
    double evaluations = (double)ew_evaluations_made(optimizer) +
                         done * (double)(optimizer->asked ? optimizer->needed_count : 0);
    ew_progress progress = {.stage = EW_STAGE_SEARCHING,
                            .done = share_done(optimizer, evaluations),
                            .warning = warning};
    return ew_evolution_report(&optimizer->evolution, &progress);
}

static double seconds_left(const ew_optimizer *optimizer) {
    double limit = optimizer->options.seconds;
    return limit > 0 ? optimizer->evolution.started + limit - ew_clock_seconds() : INFINITY;
}

static ew_status open_optimizer(ew_optimizer *optimizer, ew_error *error) {
    const ew_optimize_options *options = &optimizer->options;
    ew_search *search = &optimizer->search;
    const char *saved = options->resume_from ? options->resume_from
                        : options->resume    ? options->checkpoint
                                             : NULL;
    if (saved)
        EW_TRY(ew_optimizer_preview_checkpoint(optimizer, saved, error));
    EW_TRY(ew_optimizer_plan(optimizer, error));
    for (uint32_t i = 0; i < options->islands; i++)
        if (!ew_island_renew(search, &search->islands[i]))
            return EW_FAIL_MEMORY(error);
    EW_TRY(ew_point_scorer_open(&optimizer->scorer, &optimizer->space, options, error));
    optimizer->standing.value = NAN;
    optimizer->evolution = (ew_evolution){optimizer,
                                          optimizer->scorer.runtime,
                                          options->progress,
                                          options->user,
                                          .format = &ew_optimize_checkpoint,
                                          .checkpoint = saved ? saved : options->checkpoint,
                                          .checkpoint_seconds = options->checkpoint_seconds,
                                          .started = ew_clock_seconds()};
    if (optimizer->evolution.checkpoint)
        EW_TRY(ew_evolution_open_checkpoint(&optimizer->evolution, saved != NULL, error));
    optimizer->evolution.checkpoint = options->checkpoint;
    optimizer->options.resume_from = NULL;
    optimizer->out_of_time = search->generation > 0 && seconds_left(optimizer) <= 0;
    return EW_OK;
}

ew_status ew_optimizer_new(ew_runtime *runtime, const ew_optimize_problem *problem,
                           const ew_optimize_options *options, ew_optimizer **optimizer,
                           ew_error *error) {
    ew_optimizer *made = *optimizer = calloc(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->problem = *problem;
    made->options = *options;
    made->scorer = (ew_point_scorer){
        .problem = &made->problem, .runtime = runtime, .watcher = report_progress, .context = made};
    ew_status status = open_optimizer(made, error);
    if (status != EW_OK) {
        ew_optimizer_free(made);
        *optimizer = NULL;
    }
    return status;
}

void ew_optimizer_free(ew_optimizer *optimizer) {
    if (!optimizer)
        return;
    ew_point_scorer_close(&optimizer->scorer);
    ew_optimizer_clear(optimizer);
    free(optimizer);
}

ew_status ew_optimizer_save(ew_optimizer *optimizer, const char *path, ew_error *error) {
    if (optimizer->spoilt)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the search broke off within a generation; resume an earlier checkpoint");
    return ew_evolution_save(&optimizer->evolution, path, error);
}

/* A long run should hear this before its end. */
static void advise(ew_optimizer *optimizer) {
    const ew_command *command = optimizer->scorer.command;
    if (!command || command->seconds < ADVICE_SECONDS || optimizer->has_advised)
        return;
    optimizer->has_advised = true;
    uint32_t population = ew_suggested_population(optimizer);
    char advice[128];
    snprintf(advice, sizeof advice,
             "the copies of the command are %.0f%% busy; --population %u would keep them busier",
             100 * ew_command_tally(command).busy, population);
    if (population && !ew_optimizer_has_stopped(optimizer))
        report_progress(optimizer, 0, advice);
}

static ew_status end_step(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    EW_TRY(ew_optimizer_reach(optimizer, generation, error));
    optimizer->out_of_time = seconds_left(optimizer) <= 0;
    advise(optimizer);
    report_progress(optimizer, 0, NULL);
    if (ew_optimizer_has_stopped(optimizer))
        ew_optimizer_collect(optimizer);
    ew_error failure;
    const char *warning = ew_evolution_checkpoint(&optimizer->evolution,
                                                  ew_optimizer_has_stopped(optimizer), &failure);
    if (warning)
        report_progress(optimizer, 0, warning);
    return EW_OK;
}

typedef struct run_state {
    ew_optimizer *optimizer;
    ew_optimize_ranks ranks;
    uint64_t generations; /* that are left */
    uint64_t taken;       /* by the last step */
} run_state;

static ew_step_limits limit_step(void *context) {
    const run_state *own = context;
    const ew_optimizer *optimizer = own->optimizer;
    const ew_point_scorer *scorer = &optimizer->scorer;
    uint64_t to_meeting = ew_search_next_meeting(&optimizer->search) - optimizer->search.generation;
    bool devices = scorer->mapper && ew_runtime_has_devices(scorer->runtime);
    return (ew_step_limits){.generations = ew_optimizer_has_stopped(optimizer)
                                               ? 0
                                               : ew_min(own->generations, to_meeting),
                            .seconds = !ew_scores_anywhere(scorer) || optimizer->finite_points ? 0
                                       : devices ? DEVICE_STEP_SECONDS
                                                 : STEP_SECONDS,
                            .seconds_left = seconds_left(optimizer),
                            .done = share_done(optimizer, (double)ew_evaluations_made(optimizer)),
                            .starts_devices = scorer->mapper != NULL,
                            .taken = own->taken};
}

static ew_status take_step(void *context, uint64_t generations, ew_error *error) {
    run_state *own = context;
    ew_optimizer *optimizer = own->optimizer;
    uint64_t before = optimizer->search.generation, generation = before + generations;
    uint64_t furthest = before + ew_min(own->generations, UINT64_MAX - before);
    EW_TRY(optimizer->evolution.remote
               ? ew_evolution_advance_remote(&optimizer->evolution,
                                             (ew_task_chunk){optimizer->options.islands, NULL},
                                             generation, error)
               : ew_optimizer_advance_all(optimizer, &generation, furthest, seconds_left(optimizer),
                                          error));
    own->taken = generation - before;
    own->generations -= own->taken;
    return end_step(optimizer, generation, error);
}

static bool devices_are_ready(void *mapper) {
    return ew_mapper_await(mapper);
}

ew_status ew_optimizer_run(ew_optimizer *optimizer, uint64_t generations, ew_error *error) {
    static const ew_evolution_steps steps = {limit_step, take_step};
    if (!ew_has_function(&optimizer->problem))
        return EW_FAIL(error, EW_BAD_INPUT, "the problem has no function; use ask and tell");
    if (optimizer->asked)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "points are waiting for their outputs; tell them first");
    if (optimizer->scorer.mapper && !ew_optimizer_has_stopped(optimizer))
        ew_evolution_await(&optimizer->evolution, devices_are_ready, optimizer->scorer.mapper);
    run_state own = {optimizer, .generations = ew_min(generations, ew_generations_left(optimizer))};
    double before = ew_clock_seconds();
    ew_status status = ew_optimize_ranks_open(&own.ranks, &optimizer->scorer, &optimizer->options,
                                              optimizer, error);
    optimizer->evolution.started +=
        ew_clock_seconds() - before; /* the other ranks await their devices */
    if (status == EW_OK)
        status = ew_evolve(&optimizer->evolution, &steps, &own, error);
    status = ew_optimize_ranks_close(&own.ranks, status, error);
    if (status != EW_OK)
        optimizer->spoilt = optimizer->evolution.interrupted = true;
    return status == EW_INTERRUPTED ? EW_OK : status;
}

ew_status ew_optimize(ew_runtime *runtime, const ew_optimize_problem *problem,
                      const ew_optimize_options *options, ew_optimum **optimum, ew_error *error) {
    ew_optimizer *optimizer;
    *optimum = NULL;
    EW_TRY(ew_optimizer_new(runtime, problem, options, &optimizer, error));
    ew_status status = ew_optimizer_run(optimizer, UINT64_MAX, error);
    if (status == EW_OK)
        status = ew_optimizer_result(optimizer, optimum, error);
    ew_optimizer_free(optimizer);
    return status;
}

ew_status ew_optimizer_ask(ew_optimizer *optimizer, const double **points, size_t *count,
                           ew_error *error) {
    while (!optimizer->asked && !ew_optimizer_has_stopped(optimizer)) {
        uint64_t next = optimizer->search.generation + 1;
        EW_TRY(ew_all_have_reached(optimizer, next) ? end_step(optimizer, next, error)
                                                    : ew_optimizer_propose(optimizer, next, error));
    }
    *points = optimizer->asked;
    *count = optimizer->asked_count;
    return EW_OK;
}

ew_status ew_optimizer_tell(ew_optimizer *optimizer, const double *outputs, size_t count,
                            ew_error *error) {
    if (!optimizer->asked || count != optimizer->asked_count)
        return EW_FAIL(error, EW_BAD_INPUT, "%zu points are waiting for outputs, not %zu",
                       optimizer->asked_count, count);
    ew_optimizer_accept(optimizer, outputs, count);
    uint64_t next = optimizer->search.generation + 1;
    return ew_all_have_reached(optimizer, next) ? end_step(optimizer, next, error) : EW_OK;
}

typedef struct evaluation {
    const ew_optimize_options *options;
    double started;
    bool out_of_time;
} evaluation;

static bool report_share(void *context, double done, const char *warning) {
    evaluation *work = context;
    const ew_optimize_options *options = work->options;
    work->out_of_time = is_overdue(options, ew_clock_seconds() - work->started);
    if (work->out_of_time)
        return false;
    return !options->progress ||
           options->progress(
               &(ew_progress){.stage = EW_STAGE_SEARCHING, .done = done, .warning = warning},
               options->user);
}

ew_status ew_optimize_evaluate(ew_runtime *runtime, const ew_optimize_problem *problem,
                               const ew_optimize_options *options, const double *points,
                               size_t count, double *outputs, ew_command_report *report,
                               ew_error *error) {
    ew_optimize_problem settled = *problem;
    evaluation watching = {options, ew_clock_seconds(), false};
    EW_TRY(ew_settle_function(&settled, error));
    if (!ew_has_function(&settled))
        return EW_FAIL(error, EW_BAD_INPUT, "the problem has no function to evaluate");
    for (size_t i = 0; settled.described && i < count * settled.variables; i++) {
        uint32_t categories = settled.described[i % settled.variables].category_count;
        if (categories &&
            !(points[i] >= 0 && points[i] < categories && points[i] == floor(points[i])))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "point %zu has %g for variable %zu; number its categories from 0 to %u",
                           i / settled.variables + 1, points[i], i % settled.variables + 1,
                           categories - 1);
    }
    ew_space space = {settled.variables, settled.objectives, settled.constraints,
                      settled.lower,     settled.upper,      .integer = NULL};
    ew_point_scorer scorer = {
        .problem = &settled, .runtime = runtime, .watcher = report_share, .context = &watching};
    ew_status status = ew_point_scorer_open(&scorer, &space, options, error);
    ew_optimize_ranks ranks = {0};
    if (status == EW_OK)
        status = ew_optimize_ranks_open(&ranks, &scorer, options, NULL, error);
    if (status == EW_OK && count > 0)
        status = ew_score_batch(&scorer, points, count, outputs, error);
    status = ew_optimize_ranks_close(&ranks, status, error);
    if (status == EW_INTERRUPTED && watching.out_of_time)
        ew_error_format(error, "time ran out before all points had a value; allow more --time");
    if (status == EW_OK && count > 0 && ew_command_tally(scorer.command).lost_points == count)
        status =
            EW_FAIL(error, EW_BAD_INPUT, "the command failed on every point; at the last it %s",
                    ew_command_last_failure(scorer.command));
    if (report)
        *report = ew_command_tally(scorer.command);
    ew_point_scorer_close(&scorer);
    return status;
}
