/* Each command gets the arguments from its own name on. main prints the error of one that fails. */
#ifndef EW_CLI_COMMANDS_H
#define EW_CLI_COMMANDS_H

#include "evowatt/status.h"

ew_status command_select(int count, char **arguments, ew_error *error);
ew_status command_score(int count, char **arguments, ew_error *error);
ew_status command_devices(int count, char **arguments, ew_error *error);

#endif
