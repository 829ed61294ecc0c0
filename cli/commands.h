/* Each command gets the arguments from its own name on. main prints the error of one that fails. */
#ifndef EW_CLI_COMMANDS_H
#define EW_CLI_COMMANDS_H

#include "evowatt/status.h"

ew_status command_select(int count, char **arguments, ew_error *error);
ew_status command_score(int count, char **arguments, ew_error *error);
ew_status command_apply(int count, char **arguments, ew_error *error);
ew_status command_report(int count, char **arguments, ew_error *error);
ew_status command_optimize(int count, char **arguments, ew_error *error);
ew_status command_measure(int count, char **arguments, ew_error *error);
ew_status command_tune(int count, char **arguments, ew_error *error);
ew_status command_plan(int count, char **arguments, ew_error *error);
ew_status command_clocks(int count, char **arguments, ew_error *error);
ew_status command_schedule(int count, char **arguments, ew_error *error);
ew_status command_devices(int count, char **arguments, ew_error *error);
ew_status command_probe(int count, char **arguments, ew_error *error);
ew_status command_codestat(int count, char **arguments, ew_error *error);
ew_status command_compare(int count, char **arguments, ew_error *error);

#endif
