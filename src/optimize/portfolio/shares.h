/* Shares a budget among searches by what each has lately gained. It sees only outcomes and counts,
 * never a clock. */
#ifndef EW_OPTIMIZE_PORTFOLIO_SHARES_H
#define EW_OPTIMIZE_PORTFOLIO_SHARES_H

#include "optimize/method.h"

typedef struct ew_account {
    double least_share; /* 0 for a search that takes no part */
    double rate;        /* the relative gain of an evaluation, smoothed; it may be negative */
    double credit;      /* evaluations owed to it */
    uint64_t turns;
} ew_account;

/* Books a turn of `evaluations` that took the search from one outcome to the other. */
void ew_book_turn(ew_account *accounts, size_t count, size_t search, uint64_t evaluations,
                  ew_outcome before, ew_outcome after);

/* The first of the `count` that has had no turn, or else the one that is owed most. */
size_t ew_next_turn(const ew_account *accounts, size_t count);

#endif
