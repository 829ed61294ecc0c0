/* One running copy of a user's command, in a process group of its own. Nothing here blocks, except
 * to wait for its exit. */
#ifndef EW_OPTIMIZE_OBJECTIVES_COMMAND_CHILD_H
#define EW_OPTIMIZE_OBJECTIVES_COMMAND_CHILD_H

#include <locale.h>
#include <sys/types.h>

#include "base/record.h"
#include "evowatt/optimize.h"

/* All zero is no process. */
typedef struct ew_command_child {
    pid_t id;
    int input;  /* -1 once closed */
    int unread; /* its end of the input, kept open so that no write raises SIGPIPE */
    int output;
    bool ended;         /* its output has */
    ew_record sending;  /* `position` is how much has gone */
    ew_record received; /* `position` is how much was taken as lines */
    bool piped;         /* a pipeline, which fails if any of its programs does */
} ew_command_child;

/* The command finds `worker` in $EVOWATT_WORKER. */
ew_status ew_child_start(ew_command_child *child, const char *command, size_t worker,
                         ew_error *error);
/* Waits up to `seconds` for its exit, and then kills its group. Returns the status of waitpid, or
 * EW_CHILD_LINGERED if it had not exited by itself. */
enum { EW_CHILD_LINGERED = -1 };
int ew_child_stop(ew_command_child *child, double seconds);
/* Whether it has exited with a status above 0, or by a signal. */
bool ew_child_has_failed(const ew_command_child *child);

/* Queues a line of numbers, and of words for categories. Without memory, `sending` has failed. */
void ew_child_queue(ew_command_child *child, const ew_optimize_problem *problem,
                    const double *point, locale_t locale);
static inline bool ew_child_has_queue(const ew_command_child *child) {
    return child->input >= 0 && child->sending.position < child->sending.size;
}
void ew_child_send(ew_command_child *child);
void ew_child_close_input(ew_command_child *child);
/* Whether it has read all that was sent to it. */
bool ew_child_has_read(const ew_command_child *child);

void ew_child_receive(ew_command_child *child);
/* The next line that is not blank, valid until the next receive; NULL if none is complete. A line
 * that is far too long is cut into pieces. */
const char *ew_child_line(ew_command_child *child);

/* Whether the line holds exactly `count` numbers, between blanks or commas. */
bool ew_parse_answer(const char *line, double *numbers, size_t count, locale_t locale);

#endif
