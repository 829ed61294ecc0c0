/* Commands under mpirun or srun. With one rank, or none, all of this does nothing. */
#ifndef EW_CLI_RANKS_RANKS_H
#define EW_CLI_RANKS_RANKS_H

#include <jansson.h>

#include "cli/search/search_run.h"

typedef ew_status command_function(int count, char **arguments, ew_error *error);

/* A command about its own machine runs in every process. Any other runs on rank 0, and the other
 * ranks serve its searches. */
ew_status run_on_ranks(command_function *command, int count, char **arguments, ew_error *error);

/* For a search_run, in this order: before its runtime is made, after that, and around its work. */
ew_status divide_node(search_run *run, ew_error *error);
ew_status attach_rank(search_run *run, ew_error *error);
void start_other_ranks(void);
/* On rank 0 of several, a list with an object for each: its place, its traffic, and for the others
 * their own "run". Else NULL. */
json_t *collect_other_ranks(void);

#endif
