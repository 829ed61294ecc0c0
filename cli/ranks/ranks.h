/* A search under mpirun or srun. With one rank, or none, all of this does nothing. */
#ifndef EW_CLI_RANKS_RANKS_H
#define EW_CLI_RANKS_RANKS_H

#include <jansson.h>

#include "cli/search/search_run.h"
#include "evowatt/world.h"

/* A process is one rank, so there is one of these. */
typedef struct rank_state {
    ew_world *world;  /* NULL unless several ranks share a search */
    uint64_t purpose; /* a hash of the arguments that all ranks must agree on */
    bool (*progress)(const ew_progress *progress, void *user);
} rank_state;
extern rank_state this_rank;

bool coordinates(void);

/* For a search_run, in this order: before its runtime is made, after that, and around its work. */
ew_status divide_node(search_run *run, ew_error *error);
ew_status attach_rank(search_run *run, ew_error *error);
void start_other_ranks(void);
/* On rank 0 of several, a list with an object for each: its place, its traffic, and for the others
 * their own "run". Else NULL. */
json_t *collect_other_ranks(void);

#endif
