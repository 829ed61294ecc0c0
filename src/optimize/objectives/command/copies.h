/* The state behind command.h.
 *
 * A program that flushes each answer keeps running, and gets a point at a time. Many answer only
 * once their input ends, because they buffer it or their output; those get their share of a batch
 * and then the end of the input. Which kind it is shows in whether it answers within a moment.
 *
 * A solver that fails often prints a number first. So an answer is held until its copy exits with
 * status 0, answers its next point or, if there is none, waits for input. If the copy fails with a
 * held answer and a next point, either may be the cause. Both go again, and from then on no copy
 * gets a point before its last answer counts. */
#ifndef EW_OPTIMIZE_OBJECTIVES_COMMAND_COPIES_H
#define EW_OPTIMIZE_OBJECTIVES_COMMAND_COPIES_H

#include "evowatt/optimize.h"
#include "optimize/objectives/command/child.h"

#include "optimize/objectives/command/scratch.h"

typedef struct ew_command ew_command;

/* Called many times a second, with the batch's share that is done and perhaps a warning. Returns
 * false to give the batch up. */
typedef bool ew_command_watcher(void *context, double done, const char *warning);

typedef enum ew_command_manner {
    EW_MANNER_UNKNOWN,
    EW_MANNER_TALKS,
    EW_MANNER_WAITS
} ew_command_manner;

/* A stretch of points in the batch. */
typedef struct ew_command_request {
    size_t first, count;
    bool singly;
} ew_command_request;

typedef struct ew_command_copy {
    ew_command_child child;
    size_t first, count; /* its points, which follow each other in the batch */
    size_t answered;
    ew_command_request held; /* the points before, whose answers do not count yet */
    double since;            /* its last sign of life */
    double silence; /* how long it had been silent when its input was closed to test it; else 0 */
    bool veteran;   /* it has answered earlier points */
} ew_command_copy;

struct ew_command {
    const ew_optimize_problem *problem;
    size_t width; /* outputs of a point */
    double timeout;
    uint32_t retries;
    locale_t locale;
    ew_command_copy *copies;
    struct pollfd *polls;
    size_t copy_count;
    size_t copies_used;  /* the first so many get points */
    size_t workers;      /* the copies of all ranks */
    size_t first_worker; /* the first copy's EVOWATT_WORKER; other ranks have those below */

    ew_command_manner manner;
    double moment, longest_wait;
    size_t largest_share;
    bool has_spoken, has_answered; /* any answer, and one that counted */
    bool stays, leaves; /* a copy has gone on to a second request; has exited well instead */
    bool rests;         /* a copy has been seen to wait for input */
    bool restless;      /* part of a copy keeps busy between points, so its rest is not awaited */
    bool unseen;        /* copies wait for input in a way that does not show */
    bool wary;          /* a copy gets no point while it has a held answer */
    ew_scratch_watch *scratch;
    uint64_t ties; /* batches that hinted at a shared scratch file */
    bool warned;
    ew_command_report report;
    char failure[160];

    double seconds, busy_seconds; /* of its batches, and of its copies' work in them */

    /* Of the points under way, which are numbered from the oldest: */
    size_t count, capacity;
    double *outputs;
    uint32_t *tries;              /* EW_SETTLED once the outputs count */
    ew_command_request *requests; /* a stack of those that wait for a copy */
    size_t request_count;
    bool is_ahead; /* the caller does not wait for all of them */
};

static const uint32_t EW_SETTLED = UINT32_MAX;

/* Whether a copy's answer is to count before it gets the next point. Otherwise the oldest answer
 * could wait for a straggler that follows it; a fast program is not worth the delay. */
static inline bool ew_command_is_wary(const ew_command *command) {
    return command->wary || (command->is_ahead && command->longest_wait > 2e-3);
}

/* ew_command_evaluate, without the check that copies leave each other alone. */
ew_status ew_command_run_batch(ew_command *command, const double *points, size_t done, size_t count,
                               double *outputs, ew_command_watcher *watcher, void *context,
                               ew_error *error);
/* Takes in what a copy has said, and acts on its silence or its end. */
ew_status ew_command_copy_poll(ew_command *command, ew_command_copy *copy, double now,
                               ew_error *error);
/* For a batch that is given up: blanks the points that the copy has not proved. */
void ew_command_copy_cancel(ew_command *command, ew_command_copy *copy);
/* Sets the outputs of these points to NaN. */
void ew_command_blank(const ew_command *command, size_t first, size_t count);

#endif
