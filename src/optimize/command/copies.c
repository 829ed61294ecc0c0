/* Judges what a copy of the command does. */
#include "optimize/command/copies.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/error.h"
#include "base/memory.h"

static const double FIRST_LIMIT = 3600, LEAST_LIMIT = 30, LONGEST_MOMENT = 60, PROMPT = 0.5;
static const double EXIT_SECONDS = 2;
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
static void learn_manner(ew_command *command, const ew_copy *copy, double waited) {
    if (command->manner != EW_MANNER_UNKNOWN)
        return;
    bool second = command->has_answered && copy->silence >= patience(command);
    if (copy->silence == 0)
        command->manner = EW_MANNER_TALKS;
    else if ((second && waited < PROMPT) || copy->silence + waited > LONGEST_MOMENT / 2)
        command->manner = EW_MANNER_WAITS;
    else
        command->moment = fmax(command->moment, 2 * (copy->silence + waited));
}

static void succeed(ew_command *command, ew_copy *copy) {
    command->has_answered = copy->veteran = true;
    command->left -= copy->count;
    copy->count = copy->answered = 0;
}

/* Among several points the culprit is unknown, so each goes again alone, at no cost to it. */
static void fail(ew_command *command, ew_copy *copy, bool blamed) {
    ew_command_blank(command, copy->first, copy->count);
    if (blamed && copy->count == 1 && command->tries[copy->first]++ == command->retries) {
        command->report.lost_points++;
        command->left--;
    } else {
        command->errands[command->errand_count++] = (ew_errand){copy->first, copy->count, true};
    }
    copy->count = copy->answered = 0;
}

static void refuse_answer(ew_command *command, ew_copy *copy, const char *line) {
    char shown[SHOWN_BYTES + 1];
    snprintf(shown, sizeof shown, "%s", line);
    for (char *letter = shown; *letter; letter++)
        if (*letter < ' ' || *letter > '~')
            *letter = '?';
    char *end;
    strtod_l(line, &end, command->locale);
    snprintf(command->failure, sizeof command->failure, "answered '%s' instead of %zu number%s%s",
             shown, command->width, command->width == 1 ? "" : "s",
             end > line ? " (see --objectives and --constraints)" : "");
    command->report.bad_answers++;
    ew_child_stop(&copy->child, 0);
    fail(command, copy, true);
}

static ew_status take_lines(ew_command *command, ew_copy *copy, double now, ew_error *error) {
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
        copy->answered++;
        copy->since = now;
    }
    return EW_OK;
}

static ew_status see_off(ew_command *command, ew_copy *copy, ew_error *error) {
    int status = ew_child_stop(&copy->child, EXIT_SECONDS);
    if (copy->answered == copy->count) {
        if (copy->count)
            succeed(command, copy);
        return EW_OK;
    }
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (!command->has_answered && (code == SHELL_CANNOT_RUN || code == SHELL_CANNOT_FIND))
        return EW_FAIL(error, EW_BAD_INPUT, "the shell cannot %s the command; check its path%s",
                       code == SHELL_CANNOT_RUN ? "run" : "find",
                       code == SHELL_CANNOT_RUN ? " and permissions" : "");
    /* A program that serves one point and leaves has done nothing wrong. */
    if (code == 0 && copy->count > 1)
        command->largest_share = 1;
    if (code != 0 || (copy->count == 1 && !copy->veteran)) {
        command->report.crashes++;
        snprintf(command->failure, sizeof command->failure,
                 code < 0 ? "was ended by signal %d" : "exited with status %d and no answer",
                 code < 0 ? WTERMSIG(status) : code);
    }
    fail(command, copy, !copy->veteran);
    return EW_OK;
}

static void time_out(ew_command *command, ew_copy *copy) {
    ew_child_stop(&copy->child, 0);
    if (copy->answered == copy->count) {
        succeed(command, copy);
        return;
    }
    if (copy->count > 1) {
        command->largest_share = ew_min(command->largest_share, copy->count / 2);
    } else {
        command->report.timeouts++;
        snprintf(command->failure, sizeof command->failure,
                 "gave no answer within the time-out of %.3g s", time_limit(command));
    }
    fail(command, copy, true);
}

ew_status ew_copy_attend(ew_command *command, ew_copy *copy, double now, ew_error *error) {
    ew_child *child = &copy->child;
    if (child->sending.failed || child->received.failed)
        return EW_FAIL_MEMORY(error);
    EW_TRY(take_lines(command, copy, now, error));
    if (child->ended)
        return see_off(command, copy, error);
    if (copy->count == 0)
        return EW_OK;
    double silence = now - copy->since;
    bool may_close = child->input >= 0 && !ew_child_has_queue(child) && !copy->veteran;
    if (child->input >= 0 && copy->answered == copy->count) {
        succeed(command, copy);
    } else if (may_close && command->manner == EW_MANNER_WAITS) {
        ew_child_close_input(child);
        copy->since = now;
    } else if (may_close && command->manner == EW_MANNER_UNKNOWN && silence > patience(command)) {
        ew_child_close_input(child);
        copy->silence = silence;
        copy->since = now;
    } else if (silence > time_limit(command)) {
        time_out(command, copy);
    }
    return EW_OK;
}
