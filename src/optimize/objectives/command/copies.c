/* Checks what a copy of the command does. */
#include "optimize/objectives/command/copies.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/memory.h"
#include "optimize/objectives/command/rest.h"

static const double FIRST_LIMIT = 3600, LEAST_LIMIT = 30, LONGEST_MOMENT = 60, PROMPT = 0.5;
static const double EXIT_SECONDS = 2, FIRST_REST_SECONDS = 1, UNHEARD_SECONDS = 0.01;
enum { SHELL_CANNOT_RUN = 126, SHELL_CANNOT_FIND = 127, SHOWN_BYTES = 60 };

void ew_command_blank(const ew_command *command, size_t first, size_t count) {
    for (size_t i = first * command->width; i < (first + count) * command->width; i++)
        command->outputs[i] = NAN;
}

static double time_limit(const ew_command *command) {
    if (command->timeout > 0)
        return command->timeout;
    return command->has_answered ? fmax(LEAST_LIMIT, 100 * command->longest_wait) : FIRST_LIMIT;
}

static double patience(const ew_command *command) {
    return fmin(command->moment, time_limit(command));
}

/* A late answer after the input's end may only be slow. A prompt one was waiting for that end, or
 * was about to come anyway, so it takes a second and longer silence to be sure. */
static void learn_manner(ew_command *command, const ew_command_copy *copy, double waited) {
    if (command->manner != EW_MANNER_UNKNOWN)
        return;
    bool second = command->has_spoken && copy->silence >= patience(command);
    if (copy->silence == 0)
        command->manner = EW_MANNER_TALKS;
    else if ((second && waited < PROMPT) || copy->silence + waited > LONGEST_MOMENT / 2)
        command->manner = EW_MANNER_WAITS;
    else
        command->moment = fmax(command->moment, 2 * (copy->silence + waited));
}

static void accept_held(ew_command *command, ew_command_copy *copy) {
    command->has_answered |= copy->held.count > 0;
    for (size_t i = 0; i < copy->held.count; i++)
        command->tries[copy->held.first + i] = EW_SETTLED;
    copy->held.count = 0;
}

static void hold(ew_command *command, ew_command_copy *copy) {
    accept_held(command, copy);
    command->stays |= copy->veteran;
    copy->veteran = true;
    copy->held = (ew_command_request){copy->first, copy->count, true};
    copy->count = copy->answered = 0;
}

/* Among several points the culprit is unknown, so each goes again alone, at no cost to it. */
static void retry(ew_command *command, ew_command_request points, bool blamed) {
    ew_command_blank(command, points.first, points.count);
    if (blamed && points.count == 1 && command->tries[points.first]++ == command->retries) {
        command->report.lost_points++;
        command->tries[points.first] = EW_SETTLED;
    } else if (points.count) {
        command->requests[command->request_count++] = points;
    }
}

static void fail(ew_command *command, ew_command_copy *copy, bool blamed) {
    retry(command, (ew_command_request){copy->first, copy->count, true}, blamed);
    copy->count = copy->answered = 0;
}

/* For a failure that may belong to the held answers as well as to the next point. */
static void doubt_held(ew_command *command, ew_command_copy *copy) {
    command->wary |= copy->held.count > 0;
    retry(command, copy->held, false);
    copy->held.count = 0;
}

static void refuse_answer(ew_command *command, ew_command_copy *copy, const char *line) {
    char shown[SHOWN_BYTES + 1];
    snprintf(shown, sizeof shown, "%s", line);
    for (char *letter = shown; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    char *end;
    strtod_l(line, &end, command->locale);
    bool truth = strcasestr(line, "true") || strcasestr(line, "false");
    const char *advice = truth && command->problem->constraints
                             ? " (a constraint is a number that is met at 0 or below)"
                         : end > line ? " (see --objectives and --constraints)"
                                      : "";
    snprintf(command->failure, sizeof command->failure, "answered '%s' instead of %zu number%s%s",
             shown, command->width, command->width == 1 ? "" : "s", advice);
    command->report.bad_answers++;
    bool blamed = !copy->held.count;
    doubt_held(command, copy);
    ew_child_stop(&copy->child, 0);
    fail(command, copy, blamed);
}

static ew_status take_lines(ew_command *command, ew_command_copy *copy, double now,
                            ew_error *error) {
    for (const char *line; (line = ew_child_line(&copy->child));) {
        if (copy->answered == copy->count)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "the command printed more lines than it was given points; it must "
                           "answer each with one line, and send all else to standard error");
        double *outputs = command->outputs + (copy->first + copy->answered) * command->width;
        if (!ew_parse_answer(line, outputs, command->width, command->locale)) {
            refuse_answer(command, copy, line);
            break;
        }
        learn_manner(command, copy, now - copy->since);
        command->longest_wait = fmax(command->longest_wait, copy->silence + now - copy->since);
        command->busy_seconds += (copy->answered ? 0 : copy->silence) + now - copy->since;
        command->has_spoken = true;
        copy->answered++;
        copy->since = now;
    }
    return EW_OK;
}

static void count_crash(ew_command *command, int status, bool answered) {
    bool lingered = status == EW_CHILD_LINGERED, exited = !lingered && WIFEXITED(status);
    int number = lingered ? SIGKILL : exited ? WEXITSTATUS(status) : WTERMSIG(status);
    command->report.crashes++;
    snprintf(command->failure, sizeof command->failure, "%s %d %s",
             exited ? "exited with status" : "was ended by signal", number,
             answered ? "after its answer" : "and no answer");
}

static bool has_moved_on(const ew_command_copy *copy) {
    return copy->count && ew_child_has_read(&copy->child);
}

static ew_status see_off(ew_command *command, ew_command_copy *copy, double seconds,
                         ew_error *error) {
    if (copy->count && copy->answered == copy->count)
        hold(command, copy);
    bool moved_on = has_moved_on(copy);
    bool tested = copy->silence > 0 && command->manner == EW_MANNER_UNKNOWN;
    int status = ew_child_stop(&copy->child, seconds);
    bool failed = status != 0 && status != EW_CHILD_LINGERED;
    if (moved_on)
        (failed ? doubt_held : accept_held)(command, copy);
    if (copy->held.count && failed) {
        /* A program that never expected the end of its input may have failed on that test alone. */
        if (!tested)
            count_crash(command, status, true);
        fail(command, copy, false);
        retry(command, copy->held, !tested);
        copy->held.count = 0;
        return EW_OK;
    }
    command->leaves |= copy->held.count && copy->silence == 0 && status == 0;
    accept_held(command, copy);
    if (copy->count == 0)
        return EW_OK;
    int code = status != EW_CHILD_LINGERED && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (!command->has_answered && (code == SHELL_CANNOT_RUN || code == SHELL_CANNOT_FIND))
        return EW_FAIL(error, EW_BAD_INPUT, "the shell cannot %s the command; check its path%s",
                       code == SHELL_CANNOT_RUN ? "run" : "find",
                       code == SHELL_CANNOT_RUN ? " and permissions" : "");
    /* A program that serves one point and leaves has done nothing wrong. */
    if (code == 0 && copy->count > 1)
        command->largest_share = 1;
    if (code != 0 || (copy->count == 1 && !copy->veteran))
        count_crash(command, status, false);
    fail(command, copy, !copy->veteran);
    return EW_OK;
}

static ew_status time_out(ew_command *command, ew_command_copy *copy, ew_error *error) {
    if (copy->answered == copy->count || ew_child_has_failed(&copy->child))
        return see_off(command, copy, 0, error);
    accept_held(command, copy);
    ew_child_stop(&copy->child, 0);
    if (copy->count > 1) {
        command->largest_share = ew_min(command->largest_share, copy->count / 2);
    } else {
        command->report.timeouts++;
        snprintf(command->failure, sizeof command->failure,
                 "gave no answer within the time-out of %.3g s", time_limit(command));
    }
    fail(command, copy, true);
    return EW_OK;
}

/* Whether a copy that has answered, and has no further point to take, is unlikely to fail now. */
static bool has_settled(ew_command *command, ew_command_rest rest, double silence) {
    if (command->leaves && !command->stays)
        return silence > time_limit(command);
    command->rests |= rest != EW_REST_NONE;
    switch (rest) {
    case EW_REST_WHOLLY:
        return true;
    case EW_REST_UNKNOWN:
        return command->stays || silence > FIRST_REST_SECONDS;
    case EW_REST_PARTLY:
        command->restless |= command->stays && silence > EXIT_SECONDS;
        return command->restless || silence > EXIT_SECONDS;
    default:
        command->unseen |= !command->rests && silence > fmin(LEAST_LIMIT, time_limit(command));
        return command->unseen || silence > time_limit(command);
    }
}

static ew_status await_rest(ew_command *command, ew_command_copy *copy, double silence,
                            ew_error *error) {
    if (!copy->held.count || (command->request_count && !ew_command_is_wary(command)))
        return EW_OK;
    ew_command_rest rest = ew_child_rest(&copy->child);
    /* What it left running may keep its output open. */
    if (rest == EW_REST_UNHEARD || ew_child_has_failed(&copy->child))
        return see_off(command, copy, EXIT_SECONDS, error);
    if (has_settled(command, rest, silence))
        accept_held(command, copy);
    return EW_OK;
}

void ew_command_copy_cancel(ew_command *command, ew_command_copy *copy) {
    if (copy->held.count &&
        (copy->count ? has_moved_on(copy) : has_settled(command, ew_child_rest(&copy->child), 0)))
        accept_held(command, copy);
    if (!copy->count && !copy->held.count)
        return;
    ew_command_blank(command, copy->held.first, copy->held.count);
    ew_command_blank(command, copy->first, copy->count);
    ew_child_stop(&copy->child, 0);
    copy->count = copy->answered = copy->held.count = 0;
}

ew_status ew_command_copy_poll(ew_command *command, ew_command_copy *copy, double now,
                               ew_error *error) {
    ew_command_child *child = &copy->child;
    if (child->sending.failed || child->received.failed)
        return EW_FAIL_MEMORY(error);
    EW_TRY(take_lines(command, copy, now, error));
    if (child->ended)
        return see_off(command, copy, EXIT_SECONDS, error);
    double silence = now - copy->since;
    if (copy->count && child->input >= 0 && copy->answered == copy->count)
        hold(command, copy);
    if (copy->count == 0)
        return await_rest(command, copy, silence, error);
    /* A program such as tee, before a solver that has ended, would wait for ever. */
    if (child->piped && child->input >= 0 && silence > UNHEARD_SECONDS &&
        ew_child_rest(child) == EW_REST_UNHEARD)
        ew_child_close_input(child);
    bool may_close = child->input >= 0 && !ew_child_has_queue(child) && !copy->veteran;
    if (may_close && command->manner == EW_MANNER_WAITS) {
        ew_child_close_input(child);
        copy->since = now;
    } else if (may_close && command->manner == EW_MANNER_UNKNOWN && silence > patience(command)) {
        ew_child_close_input(child);
        copy->silence = silence;
        copy->since = now;
    } else if (silence > time_limit(command)) {
        return time_out(command, copy, error);
    }
    return EW_OK;
}
