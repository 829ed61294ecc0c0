/* Shares a budget among searches by what each has lately gained. It sees only outcomes and counts,
 * never a clock. */
#ifndef EW_OPTIMIZE_ALGORITHMS_PORTFOLIO_SHARES_H
#define EW_OPTIMIZE_ALGORITHMS_PORTFOLIO_SHARES_H

#include "optimize/algorithms/algorithms.h"

typedef struct ew_portfolio_account {
    double least_share; /* 0 for a search that takes no part */
    double rate;        /* the relative gain of an evaluation, smoothed; it may be negative */
    double lag;         /* the rate that it needs to catch up with the best point in time */
    double credit;      /* evaluations owed to it */
    uint64_t turns;
} ew_portfolio_account;

typedef struct ew_portfolio_turn {
    size_t search;
    double evaluations;
    ew_outcome before, after; /* where that search stood */
    ew_outcome best;          /* of all searches */
    double left;              /* evaluations to come */
} ew_portfolio_turn;

void ew_book_turn(ew_portfolio_account *accounts, size_t count, const ew_portfolio_turn *turn);

/* The first of the `count` that has had no turn, or else the one that is owed most. */
size_t ew_next_turn(const ew_portfolio_account *accounts, size_t count);

#endif
