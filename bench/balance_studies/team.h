/* The workers of one process, each with a thread: "cpu" is one core, and any other id a device. */
#ifndef EW_BENCH_BALANCE_STUDIES_TEAM_H
#define EW_BENCH_BALANCE_STUDIES_TEAM_H

#include "bench/balance_studies/study.h"

typedef struct team team;

/* If `pinned`, the workers take the process's cores in turn, with any threads that they start. */
team *team_new(const study *subject, const problem *task, char *const *ids, int count, bool pinned);
/* Has each worker compute its rows, from its cut to the next, and sets its seconds. */
void team_run(team *workers, const size_t *cuts, double *seconds);
void team_free(team *workers);

#endif
