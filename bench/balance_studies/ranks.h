/* The processes that share a study: ranks_mpi.c, or ranks_alone.c where there is only one. */
#ifndef EW_BENCH_BALANCE_STUDIES_RANKS_H
#define EW_BENCH_BALANCE_STUDIES_RANKS_H

#include "bench/balance_studies/study.h"

enum { MOST_WORKERS = 1024 };

typedef struct ranks {
    int own, count;
} ranks;

ranks ranks_join(void);
/* Each rank has `each` workers in a row. Gives every rank all new rows, and all workers' seconds.
 */
void ranks_gather(ranks all, int each, const size_t *cuts, const problem *task, double *seconds);
void ranks_wait(void);
void ranks_leave(void);

#endif
