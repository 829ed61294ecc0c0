/* Starts a command, alone or under mpirun or srun. */
#ifndef EW_CLI_RANKS_LAUNCH_H
#define EW_CLI_RANKS_LAUNCH_H

#include "evowatt/status.h"

typedef ew_status command_function(int count, char **arguments, ew_error *error);

/* A command about its own machine runs in every process. Any other runs on rank 0, and the other
 * ranks serve its searches. */
ew_status run_on_ranks(command_function *command, int count, char **arguments, ew_error *error);

#endif
