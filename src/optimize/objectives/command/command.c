/* Hands a batch out to the copies of the command. */
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "optimize/objectives/command/command.h"

enum { HOPELESS_POINTS = 32 };
static const double FIRST_MOMENT = 0.5, FAREWELL_SECONDS = 2;
static const double LEAST_POLL_SECONDS = 20e-6, POLL_SECONDS = 0.02;

ew_command *ew_command_new(const ew_optimize_problem *problem, const ew_optimize_options *options,
                           size_t copies) {
    ew_command *command = malloc(sizeof *command);
    if (!command)
        return NULL;
    *command = (ew_command){.problem = problem,
                            .width = problem->objectives + problem->constraints,
                            .timeout = options->timeout,
                            .retries = options->retries,
                            .locale = newlocale(LC_ALL_MASK, "C", 0),
                            .copies = calloc(copies, sizeof(ew_command_copy)),
                            .polls = calloc(2 * copies, sizeof(struct pollfd)),
                            .moment = FIRST_MOMENT,
                            .largest_share = SIZE_MAX};
    if (!command->locale || !command->copies || !command->polls) {
        ew_command_free(command);
        return NULL;
    }
    command->copy_count = command->copies_used = command->workers = copies;
    command->scratch = copies > 1 ? ew_scratch_watch_new() : NULL;
    return command;
}

/* Idle copies get the end of their input, and time to write their own files. */
void ew_command_free(ew_command *command) {
    if (!command)
        return;
    ew_command_cancel(command, NULL);
    for (size_t i = 0; i < command->copy_count; i++)
        if (command->copies[i].child.id)
            ew_child_close_input(&command->copies[i].child);
    double deadline = ew_clock_seconds() + FAREWELL_SECONDS;
    for (size_t i = 0; i < command->copy_count; i++)
        ew_child_stop(&command->copies[i].child, deadline - ew_clock_seconds());
    if (command->locale)
        freelocale(command->locale);
    ew_scratch_watch_free(command->scratch);
    free(command->copies);
    free(command->polls);
    free(command->outputs);
    free(command->tries);
    free(command->requests);
    free(command);
}

static ew_status assign(ew_command *command, size_t worker, const double *points, size_t batch,
                        ew_error *error) {
    ew_command_copy *copy = &command->copies[worker];
    if (!copy->child.id) {
        *copy = (ew_command_copy){0};
        EW_TRY(ew_child_start(&copy->child, command->problem->command,
                              command->first_worker + worker, error));
        command->report.processes++;
    }
    ew_command_request *request = &command->requests[command->request_count - 1];
    size_t share = ew_min(command->largest_share, ew_divide_up(batch, command->copies_used));
    bool single = request->singly || copy->veteran || command->manner != EW_MANNER_WAITS;
    copy->first = request->first;
    copy->count = single ? 1 : ew_min(share, request->count);
    copy->since = ew_clock_seconds();
    request->first += copy->count;
    request->count -= copy->count;
    command->request_count -= request->count == 0;
    size_t variables = command->problem->variables;
    for (size_t i = copy->first; i < copy->first + copy->count; i++)
        ew_child_queue(&copy->child, command->problem, points + i * variables, command->locale);
    ew_child_send(&copy->child);
    return ew_command_copy_poll(command, copy, copy->since, error);
}

static ew_status hear_out(ew_command *command, ew_error *error) {
    struct pollfd *polls = command->polls;
    double before = ew_clock_seconds(), wait = POLL_SECONDS;
    for (size_t i = 0; i < command->copy_count; i++) {
        const ew_command_copy *copy = &command->copies[i];
        const ew_command_child *child = &copy->child;
        /* No event tells that a copy has come to rest. */
        if (copy->held.count && !copy->count)
            wait = fmin(wait, fmax(LEAST_POLL_SECONDS, before - copy->since));
        polls[2 * i] = (struct pollfd){child->id ? child->output : -1, POLLIN, 0};
        polls[2 * i + 1] =
            (struct pollfd){ew_child_has_queue(child) ? child->input : -1, POLLOUT, 0};
    }
    ppoll(polls, 2 * command->copy_count, &(struct timespec){.tv_nsec = (long)(wait * 1e9)}, NULL);
    double now = ew_clock_seconds();
    for (size_t i = 0; i < command->copy_count; i++) {
        ew_command_copy *copy = &command->copies[i];
        /* Time in which this process was suspended is not the command's. */
        copy->since += now - before > 1 ? now - before : 0;
        if (polls[2 * i + 1].revents)
            ew_child_send(&copy->child);
        if (polls[2 * i].revents)
            ew_child_receive(&copy->child);
        if (copy->child.id)
            EW_TRY(ew_command_copy_poll(command, copy, now, error));
    }
    return EW_OK;
}

static size_t count_left(const ew_command *command, size_t count) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        left += command->tries[i] != EW_SETTLED;
    return left;
}

static ew_status serve(ew_command *command, const double *points, size_t count,
                       ew_command_watcher *watcher, void *context, ew_error *error) {
    for (size_t left = count_left(command, count); left > 0;) {
        for (size_t i = 0; i < command->copies_used && command->request_count; i++)
            if (!command->copies[i].count &&
                !(ew_command_is_wary(command) && command->copies[i].held.count))
                EW_TRY(assign(command, i, points, command->count, error));
        EW_TRY(hear_out(command, error));
        left = count_left(command, count);
        char warning[sizeof command->failure + 80];
        bool warn = *command->failure && !command->warned;
        if (warn)
            snprintf(warning, sizeof warning, "the command %s; such points are %s",
                     command->failure,
                     command->retries ? "tried again, and then count as failed" : "failed");
        command->warned |= warn;
        if (!watcher(context, 1 - (double)left / (double)count, warn ? warning : NULL) && left > 0)
            return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    }
    if (!command->has_answered && command->report.lost_points >= HOPELESS_POINTS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the command failed on each of the first %llu points; at the last it %s",
                       (unsigned long long)command->report.lost_points, command->failure);
    return EW_OK;
}

static bool grow(void *array, size_t count, size_t size) {
    void *grown = reallocarray(*(void **)array, count, size);
    *(void **)array = grown ? grown : *(void **)array;
    return grown != NULL;
}

/* New points go to the bottom of the stack, so that the oldest are served first. */
static bool add_points(ew_command *command, size_t count) {
    size_t first = command->count;
    if (count > command->capacity) {
        if (!grow((void *)&command->outputs, count, command->width * sizeof(double)) ||
            !grow((void *)&command->tries, count, sizeof *command->tries) ||
            !grow((void *)&command->requests, count, sizeof *command->requests))
            return false;
        command->capacity = count;
    }
    if (count == first)
        return true;
    memset(command->tries + first, 0, (count - first) * sizeof *command->tries);
    ew_command_blank(command, first, count - first);
    memmove(command->requests + 1, command->requests,
            command->request_count++ * sizeof *command->requests);
    command->requests[0] = (ew_command_request){first, count - first, false};
    command->count = count;
    return true;
}

/* Hands out the outputs of the oldest points, and numbers the rest from 0 again. */
static void take_points(ew_command *command, size_t count, double *outputs) {
    size_t row = command->width * sizeof *outputs;
    if (outputs)
        memcpy(outputs, command->outputs, count * row);
    command->count -= count;
    memmove(command->outputs, command->outputs + count * command->width, command->count * row);
    memmove(command->tries, command->tries + count, command->count * sizeof *command->tries);
    for (size_t i = 0; i < command->request_count; i++)
        command->requests[i].first -= count;
    for (ew_command_copy *copy = command->copies; copy < command->copies + command->copy_count;
         copy++) {
        copy->first -= ew_min(copy->first, count);
        copy->held.first -= ew_min(copy->held.first, count);
    }
}

void ew_command_cancel(ew_command *command, double *outputs) {
    if (command->count == 0)
        return;
    for (size_t i = 0; i < command->copy_count; i++)
        ew_command_copy_cancel(command, &command->copies[i]);
    command->request_count = 0;
    take_points(command, command->count, outputs);
}

ew_status ew_command_run_batch(ew_command *command, const double *points, size_t done, size_t count,
                               double *outputs, ew_command_watcher *watcher, void *context,
                               ew_error *error) {
    if (!add_points(command, count))
        return EW_FAIL_MEMORY(error);
    command->is_ahead = done < count;
    double before = ew_clock_seconds();
    ew_status status = serve(command, points, done, watcher, context, error);
    command->seconds += ew_clock_seconds() - before;
    if (status == EW_OK)
        take_points(command, done, outputs);
    else
        ew_command_cancel(command, outputs);
    return status;
}

size_t ew_command_under_way(const ew_command *command) {
    return command ? command->count : 0;
}

ew_command_report ew_command_tally(const ew_command *command) {
    ew_command_report report = command ? command->report : (ew_command_report){0};
    if (command && command->seconds > 0)
        report.busy =
            fmin(1, command->busy_seconds / command->seconds / (double)command->copy_count);
    return report;
}

const char *ew_command_last_failure(const ew_command *command) {
    return command ? command->failure : "";
}
