/* The command that tune runs, and how a setting reaches it. */
#ifndef EW_CLI_TUNE_JOB_H
#define EW_CLI_TUNE_JOB_H

#include "cli/energy/runner.h"
#include "cli/plan/plans.h"
#include "cli/tune/placeholders.h"
#include "evowatt/experiments.h"

typedef struct tuned_command {
    char **typed; /* ends with NULL */
    bool is_search, names_threads, names_share;
    const char *task;
    placeholders places;
    uint64_t identity;
} tuned_command;

ew_status read_tuned_command(char **typed, const ew_parameter *parameters, size_t count,
                             tuned_command *command, ew_error *error);
/* A NULL setting is the default. What `made` points to lies in `memory`. */
ew_status make_program(const tuned_command *command, const ew_tune_result *tuning,
                       const ew_setting *setting, ew_arena *memory, ew_process *made,
                       ew_error *error);
/* Whether the command would run exactly as it does by default, if no clock is moved. */
bool runs_as_default(const tuned_command *command, const ew_tune_result *tuning,
                     const ew_setting *setting);
/* A line for the shell that runs the command at the choice; NULL without memory. Free it. */
char *shell_line(const tuned_command *command, const ew_tune_result *tuning);

#endif
