/* Shares a budget among searches by what each has lately gained. It sees only counts and the
 * differences of outcomes, never a clock, so an offset or a factor in the objective changes
 * nothing. */
#ifndef EW_OPTIMIZE_ALGORITHMS_PORTFOLIO_SHARES_H
#define EW_OPTIMIZE_ALGORITHMS_PORTFOLIO_SHARES_H

#include "optimize/algorithms/algorithms.h"

enum { EW_ACCOUNTS = 7, EW_MARKS = 8 };

typedef struct ew_portfolio_account {
    double least_share; /* 0 for a search that takes no part */
    double rate;        /* the relative gain of an evaluation, smoothed; it may be negative */
    double lag;         /* the rate that it needs to catch up with the best point in time */
    double credit;      /* evaluations owed to it */
    uint64_t turns;
} ew_portfolio_account;

typedef struct ew_portfolio_ledger {
    ew_portfolio_account accounts[EW_ACCOUNTS];
    /* The best outcome at evaluations that rise by a fixed factor, the oldest first. */
    ew_outcome marks[EW_MARKS];
    double next_mark;
    double last_gain; /* that counted as a lead */
    uint64_t runs;
    uint64_t leader; /* one more than the search that made it, or 0 */
} ew_portfolio_ledger;

typedef struct ew_portfolio_turn {
    size_t search;
    double evaluations;
    ew_outcome before, after; /* where that search stood */
    ew_outcome best;          /* of all searches */
    double made, left;        /* evaluations of all searches */
} ew_portfolio_turn;

/* For short turns: what the least shares leave goes by the rates of gain. */
void ew_book_turn(ew_portfolio_ledger *ledger, const ew_portfolio_turn *turn);
/* For turns that last until a search stalls: the last to gain much gets a larger share. Returns
 * whether this one did. */
bool ew_book_run(ew_portfolio_ledger *ledger, const ew_portfolio_turn *turn);

/* The one that is owed most. */
size_t ew_next_turn(const ew_portfolio_ledger *ledger);

#endif
