#include "optimize/objectives/command/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/external/process.h"

enum { READ_BYTES = 1 << 16, LONGEST_LINE = 1 << 20, NUMBER_BYTES = 32 };
static const char BLANKS[] = " \t\r", SEPARATORS[] = " \t\r,";
static const char BASH[] = "/bin/bash";

static bool has_pipeline(const char *command) {
    for (const char *bar = command; (bar = strchr(bar, '|')); bar += 2)
        if (bar[1] != '|')
            return true;
    return false;
}

/* A program that is stopped because the next, such as head, has read enough has not failed. */
static bool is_cut_short(const ew_command_child *child, const siginfo_t *exit) {
    return child->piped && exit->si_code == CLD_EXITED && exit->si_status == 128 + SIGPIPE;
}

static int spawn(ew_command_child *child, char *script, int answers) {
    /* In sh, a solver may crash unseen before the last program of a pipeline. */
    char *plain[] = {"sh", "-c", script, NULL};
    char *strict[] = {"sh", "--posix", "-O", "xpg_echo", "-o", "pipefail", "-c", script, NULL};
    return ew_spawn(child->piped ? BASH : "/bin/sh", child->piped ? strict : plain,
                    (int[]){child->unread, answers, STDERR_FILENO}, EW_SPAWN_GROUP, &child->id);
}

static void release(ew_command_child *child) {
    ew_child_close_input(child);
    close(child->unread);
    close(child->output);
    ew_record_free(&child->sending);
    ew_record_free(&child->received);
    *child = (ew_command_child){0};
}

ew_status ew_child_start(ew_command_child *child, const char *command, size_t worker,
                         ew_error *error) {
    char *script;
    /* A Python program that forgets to flush would be started anew for each batch. */
    if (asprintf(&script, "export EVOWATT_WORKER=%zu PYTHONUNBUFFERED=1; %s", worker, command) < 0)
        return EW_FAIL_MEMORY(error);
    int points[2] = {-1, -1}, answers[2] = {-1, -1};
    int failure = pipe2(points, O_CLOEXEC) == 0 && pipe2(answers, O_CLOEXEC) == 0 ? 0 : errno;
    *child = (ew_command_child){.input = points[1], .unread = points[0], .output = answers[0]};
    child->piped = has_pipeline(command) && access(BASH, X_OK) == 0;
    if (!failure)
        failure = spawn(child, script, answers[1]);
    close(answers[1]);
    free(script);
    if (failure) {
        release(child);
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start the command: %s; try fewer threads",
                       strerror(failure));
    }
    fcntl(child->input, F_SETFL, O_NONBLOCK);
    fcntl(child->output, F_SETFL, O_NONBLOCK);
    return EW_OK;
}

/* The leader is collected only after the kill, so that the group's id cannot be another's. */
int ew_child_stop(ew_command_child *child, double seconds) {
    if (!child->id)
        return 0;
    ew_child_close_input(child);
    double deadline = ew_clock_seconds() + seconds;
    siginfo_t exit = {0};
    bool ours;
    for (useconds_t pause = 20;
         (ours = waitid(P_PID, (id_t)child->id, &exit, WEXITED | WNOHANG | WNOWAIT) == 0) &&
         !exit.si_pid && ew_clock_seconds() < deadline;
         pause += pause < 10000 ? pause : 0)
        usleep(pause);
    int status = 0;
    if (ours)
        kill(-child->id, SIGKILL);
    while (ours && waitpid(child->id, &status, 0) < 0 && errno == EINTR)
        continue;
    status = is_cut_short(child, &exit) ? 0 : status;
    release(child);
    return ours && !exit.si_pid ? EW_CHILD_LINGERED : status;
}

bool ew_child_has_failed(const ew_command_child *child) {
    siginfo_t exit = {0};
    waitid(P_PID, (id_t)child->id, &exit, WEXITED | WNOHANG | WNOWAIT);
    return exit.si_pid && exit.si_status != 0 && !is_cut_short(child, &exit);
}

void ew_child_queue(ew_command_child *child, const ew_optimize_problem *problem,
                    const double *point, locale_t locale) {
    ew_record *text = &child->sending;
    if (text->position == text->size)
        text->position = text->size = 0;
    locale_t before = uselocale(locale);
    for (size_t i = 0; i < problem->variables; i++) {
        char number[NUMBER_BYTES];
        const ew_variable *own = problem->described ? &problem->described[i] : NULL;
        const char *word = number;
        if (own && point[i] >= 0 && point[i] < own->category_count)
            word = own->categories[(size_t)point[i]];
        else
            snprintf(number, sizeof number, "%.17g", point[i]);
        ew_record_bytes(text, (char *)word, strlen(word));
        ew_record_bytes(text, i + 1 < problem->variables ? " " : "\n", 1);
    }
    uselocale(before);
}

void ew_child_send(ew_command_child *child) {
    ew_record *text = &child->sending;
    if (!ew_child_has_queue(child))
        return;
    ssize_t sent = write(child->input, text->bytes + text->position, text->size - text->position);
    text->position += sent > 0 ? (size_t)sent : 0;
}

void ew_child_close_input(ew_command_child *child) {
    if (child->input >= 0)
        close(child->input);
    child->input = -1;
}

bool ew_child_has_read(const ew_command_child *child) {
    int waiting = 0;
    ioctl(child->unread, FIONREAD, &waiting);
    return waiting == 0;
}

void ew_child_receive(ew_command_child *child) {
    ew_record *text = &child->received;
    if (text->position > 0)
        memmove(text->bytes, text->bytes + text->position, text->size - text->position);
    text->size -= text->position;
    text->position = 0;
    char *room = ew_record_extend(text, READ_BYTES + 1);
    if (!room)
        return;
    ssize_t got = read(child->output, room, READ_BYTES);
    child->ended = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
    text->size = (size_t)(room - (char *)text->bytes) + (got > 0 ? (size_t)got : 0);
    if (child->ended || text->size > LONGEST_LINE)
        text->bytes[text->size++] = '\n';
}

const char *ew_child_line(ew_command_child *child) {
    ew_record *text = &child->received;
    while (text->position < text->size) {
        char *line = (char *)text->bytes + text->position;
        char *end = memchr(line, '\n', text->size - text->position);
        if (!end)
            break;
        text->position += (size_t)(end - line) + 1;
        for (char *letter = line; letter < end; letter++)
            if (*letter == '\0')
                *letter = '?';
        *end = '\0';
        if (line[strspn(line, BLANKS)])
            return line;
    }
    return NULL;
}

bool ew_parse_answer(const char *line, double *numbers, size_t count, locale_t locale) {
    for (size_t i = 0; i < count; i++) {
        char *end;
        line += strspn(line, i ? SEPARATORS : BLANKS);
        numbers[i] = strtod_l(line, &end, locale);
        if (end == line || (*end && !strchr(SEPARATORS, *end)))
            return false;
        line = end;
    }
    return !line[strspn(line, BLANKS)];
}
