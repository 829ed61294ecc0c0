#include "bench/balance_studies/ranks.h"

ranks ranks_join(void) {
    return (ranks){0, 1};
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
void ranks_gather(ranks all, int each, const size_t *cuts, const problem *task, double *seconds) {
    (void)all, (void)each, (void)cuts, (void)task, (void)seconds;
}

void ranks_wait(void) {
}

void ranks_leave(void) {
}
