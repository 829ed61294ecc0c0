/* Evaluates points with copies of a user's command. A point's outputs do not depend on which copy
 * gets it, or with which others. */
#ifndef EW_OPTIMIZE_OBJECTIVES_COMMAND_COMMAND_H
#define EW_OPTIMIZE_OBJECTIVES_COMMAND_COMMAND_H

#include "optimize/objectives/command/copies.h"

/* `problem` must outlive it. NULL without memory. */
ew_command *ew_command_new(const ew_optimize_problem *problem, const ew_optimize_options *options,
                           size_t copies);
void ew_command_free(ew_command *command);

/* A point that fails on every try gets NaN. So do those left when the watcher gives up, which
 * returns EW_INTERRUPTED. */
ew_status ew_command_evaluate(ew_command *command, const double *points, size_t count,
                              double *outputs, ew_command_watcher *watcher, void *context,
                              ew_error *error);

ew_command_report ew_command_tally(const ew_command *command);
/* Such as "exited with status 3"; empty if nothing has failed. */
const char *ew_command_last_failure(const ew_command *command);

#endif
