/* Evaluates points with copies of a user's command. A point's outputs do not depend on which copy
 * gets it, or with which others. */
#ifndef EW_OPTIMIZE_OBJECTIVES_COMMAND_COMMAND_H
#define EW_OPTIMIZE_OBJECTIVES_COMMAND_COMMAND_H

#include "optimize/objectives/command/copies.h"

/* `problem` must outlive it. NULL without memory. */
ew_command *ew_command_new(const ew_optimize_problem *problem, const ew_optimize_options *options,
                           size_t copies);
void ew_command_free(ew_command *command);

/* Returns once the first `*done` of the points have their outputs, and sets that to how many have.
 * The rest stay under way, and the next call must begin with them. A point that fails on every try
 * gets NaN. When the watcher gives up, this returns EW_INTERRUPTED and cancels all. */
ew_status ew_command_evaluate(ew_command *command, const double *points, size_t *done, size_t count,
                              double *outputs, ew_command_watcher *watcher, void *context,
                              ew_error *error);
size_t ew_command_under_way(const ew_command *command);
/* Ends the points under way. `outputs`, unless NULL, gets a row for each, with NaN if not done. */
void ew_command_cancel(ew_command *command, double *outputs);

ew_command_report ew_command_tally(const ew_command *command);
/* Such as "exited with status 3"; empty if nothing has failed. */
const char *ew_command_last_failure(const ew_command *command);

#endif
