/* The options of `tune` that list what to try. */
#ifndef EW_CLI_TUNE_KNOBS_H
#define EW_CLI_TUNE_KNOBS_H

#include "cli/tune/job.h"

typedef struct knob_request {
    const char *const *own; /* each is NAME=LIST */
    const char *lists[EW_KNOBS];
    bool set_clocks;

    ew_parameter parameters[EW_MOST_PARAMETERS];
    ew_knob_levels knobs[EW_KNOBS];
    double levels[EW_KNOBS][EW_MOST_LEVELS];
} knob_request;

/* Takes a knob_request. */
extern const option_spec knob_options[];

/* Reads the knobs into `options`, and the command that they go with. */
ew_status read_knob_request(knob_request *request, char **typed, ew_arena *memory,
                            ew_tune_options *options, tuned_command *command, ew_error *error);

#endif
