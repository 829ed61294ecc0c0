/* Rank 0's side: the briefing, and rounds of points. */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "optimize/objectives/command/copies.h"
#include "optimize/objectives/transfer.h"
#include "optimize/spread/cargo.h"

/* A first round is slow for other reasons, so it takes several to give up. */
enum { MOST_LOSSES = 4 };

static size_t width_of(const ew_remote *remote) {
    return (size_t)remote->scorer->problem->objectives + remote->scorer->problem->constraints;
}

static void add_tally(ew_command_report *sum, ew_command_report part) {
    sum->processes += part.processes;
    sum->crashes += part.crashes;
    sum->timeouts += part.timeouts;
    sum->bad_answers += part.bad_answers;
    sum->lost_points += part.lost_points;
}

static void write_points(void *context, ew_lot lot, ew_record *record) {
    ew_remote *remote = context;
    size_t variables = remote->scorer->problem->variables;
    EW_RECORD_VALUE(record, remote->terms);
    for (uint32_t i = 0; i < lot.count; i++)
        EW_RECORD_ARRAY(record, (double *)remote->points + lot.units[i] * variables, variables);
}

static void read_outputs(void *context, ew_lot lot, ew_record *record) {
    ew_remote *remote = context;
    for (uint32_t i = 0; i < lot.count; i++)
        EW_RECORD_ARRAY(record, remote->outputs + lot.units[i] * width_of(remote),
                        width_of(remote));
    remote->scored += lot.count;
    if (!remote->scorer->command)
        return;
    ew_points_note note = {0};
    EW_RECORD_VALUE(record, note);
    if (note.unproven) {
        EW_RECORD_ARRAY(&remote->doubtful, (uint32_t *)lot.units, lot.count);
        note.tally.lost_points = 0;
    }
    add_tally(&remote->notes.tally, note.tally);
    remote->notes.cut_short |= note.cut_short;
    if (!*remote->notes.warning)
        snprintf(remote->notes.warning, sizeof note.warning, "%.255s", note.warning);
}

/* As in one process, only a command's round is given up; an objective's is short. */
static bool watch_points(void *context) {
    ew_remote *remote = context;
    const ew_point_scorer *scorer = remote->scorer;
    bool warn = *remote->notes.warning && !remote->warned;
    remote->warned |= warn;
    bool goes_on = scorer->watcher(scorer->context, (double)remote->scored / (double)remote->count,
                                   warn ? remote->notes.warning : NULL);
    return !scorer->command || (goes_on && !ew_world_wants_stop(remote->world));
}

/* The command may be missing on that node, which must not change the result. */
static ew_status redo_doubtful(ew_remote *remote, ew_error *error) {
    const ew_point_scorer *scorer = remote->scorer;
    const uint32_t *numbers = (const uint32_t *)remote->doubtful.bytes;
    if (remote->doubtful.failed)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < remote->doubtful.size / sizeof *numbers; i++)
        EW_TRY(ew_command_evaluate(scorer->command,
                                   remote->points + (size_t)numbers[i] * scorer->problem->variables,
                                   1, remote->outputs + numbers[i] * width_of(remote),
                                   scorer->watcher, scorer->context, error));
    return EW_OK;
}

ew_status ew_remote_score(ew_remote *remote, const double *points, size_t count, double *outputs,
                          ew_error *error) {
    if (count > UINT32_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "ranks take at most %u points at once", UINT32_MAX);
    for (size_t i = 0; i < count * width_of(remote); i++)
        outputs[i] = NAN;
    remote->points = points;
    remote->outputs = outputs;
    remote->count = count;
    remote->scored = remote->doubtful.size = 0;
    ew_round round = {.task = EW_TASK_POINTS,
                      .count = (uint32_t)count,
                      .breadth = 1,
                      .typical = true,
                      .context = remote,
                      .write = write_points,
                      .read = read_outputs,
                      .watch = watch_points,
                      .unit_seconds = remote->point_seconds};
    ew_status status = ew_world_run(remote->world, &round, error);
    if (status == EW_INTERRUPTED && remote->scored == count && !remote->notes.cut_short)
        status = EW_OK;
    EW_TRY(status);
    watch_points(remote);
    if (remote->notes.cut_short)
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    remote->point_seconds = round.unit_seconds;
    remote->losses =
        round.seconds > ew_world_seconds_at_home(remote->world, &round) ? remote->losses + 1 : 0;
    remote->deals_points = remote->scorer->command || remote->losses < MOST_LOSSES;
    return redo_doubtful(remote, error);
}

bool ew_remote_takes_points(const ew_remote *remote) {
    return remote && remote->deals_points;
}

bool ew_remote_wants_stop(const ew_remote *remote) {
    return remote && ew_world_wants_stop(remote->world);
}

void ew_remote_expect(ew_remote *remote, double seconds) {
    if (remote)
        remote->terms.seconds_left = seconds;
}

ew_status ew_remote_open(ew_point_scorer *scorer, const ew_optimize_options *options,
                         ew_optimizer *optimizer, ew_error *error) {
    ew_world *world = ew_runtime_world(scorer->runtime);
    ew_optimize_problem problem = *scorer->problem;
    if (!world || (!problem.objective && !problem.command))
        return EW_OK;
    ew_remote *remote = scorer->remote = calloc(1, sizeof *remote);
    if (!remote)
        return EW_FAIL_MEMORY(error);
    uint32_t searching = optimizer != NULL;
    bool few = !searching || options->islands < ew_world_measure(world).ranks;
    *remote = (ew_remote){world, scorer, optimizer, .deals_points = problem.command || few};
    ew_optimize_options sent = *options;
    problem.lower = searching ? optimizer->space.lower : problem.lower;
    problem.upper = searching ? optimizer->space.upper : problem.upper;
    problem.integer = searching ? optimizer->space.integer : NULL;
    sent.start_count *= searching;
    EW_RECORD_VALUE(&remote->briefing, searching);
    ew_transfer_problem(&remote->briefing, NULL, &problem, &sent);
    if (problem.objective)
        ew_objective_write(problem.objective, &remote->briefing);
    return ew_world_brief(world, &ew_optimize_trade, &remote->briefing, (ew_bytes){0}, scorer,
                          error);
}

ew_status ew_remote_close(ew_point_scorer *scorer, ew_status status, ew_error *error) {
    ew_remote *remote = scorer->remote;
    if (!remote)
        return status;
    if (status == EW_OK)
        status = ew_remote_fetch(remote, error);
    ew_world_debrief(remote->world);
    for (size_t i = 0; remote->optimizer && i < remote->optimizer->options.islands; i++)
        remote->optimizer->islands[i].mirror = NULL;
    if (scorer->command)
        add_tally(&scorer->command->report, remote->notes.tally);
    ew_residence_free(&remote->residence);
    ew_arena_free(&remote->mirrors.arena);
    ew_record_free(&remote->doubtful);
    ew_record_free(&remote->briefing);
    free(remote);
    scorer->remote = NULL;
    return status;
}
