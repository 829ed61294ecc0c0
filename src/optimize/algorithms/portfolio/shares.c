#include "optimize/algorithms/portfolio/shares.h"

#include <string.h>

#include "kernels/optimize/maths.h"

/* The first runs gain much whatever the function is like, so they neither lead nor are charged. */
enum { RACED_RUNS = 2 };
/* A fall to a seventh or less counts alike. */
static const double MOST_GAIN = 2;
static const double MARK_FACTOR = 1.015; /* so the marks span the last tenth of the evaluations */
/* A search leads by a gain of this share of the last lead's, and its share grows by this factor. */
static const double LEADING_GAIN = 0.1, LEADERS_FACTOR = 3;

/* The least value is unknown, and is taken to lie as far below the best as that has lately fallen.
 */
static double find_depth(ew_portfolio_ledger *ledger, const ew_portfolio_turn *turn) {
    if (ledger->next_mark == 0 || ledger->marks[0].violation != turn->best.violation)
        for (size_t i = 0; i < EW_MARKS; i++)
            ledger->marks[i] =
                turn->before.violation == turn->best.violation ? turn->before : turn->best;
    if (turn->made >= ledger->next_mark) {
        memmove(ledger->marks, ledger->marks + 1, (EW_MARKS - 1) * sizeof *ledger->marks);
        ledger->marks[EW_MARKS - 1] = turn->best;
        ledger->next_mark = MARK_FACTOR * turn->made + 1;
    }
    return ledger->marks[0].value - turn->best.value;
}

/* The logarithm of the ratio of the violations, or else of the heights above the least value. */
static double relative_fall(ew_outcome from, ew_outcome to, double best, double depth) {
    bool alike = from.violation == to.violation;
    double before = alike ? fabs(from.value - best) + depth : from.violation;
    double after = alike ? fabs(to.value - best) + depth : to.violation;
    if (before == after || !isfinite(before) || !isfinite(after))
        return 0;
    double ratio = fmax(before / after, after / before);
    double size = ratio < INFINITY ? ew_log64(ratio) : MOST_GAIN;
    return ew_is_better(to, from) ? size : -size;
}

static double weight_of(const ew_portfolio_account *account) {
    double lead = fmax(0, account->rate - account->lag);
    return lead * lead * lead;
}

/* A first turn starts from so poor a point that its gain says little, and is forgotten. */
void ew_book_turn(ew_portfolio_ledger *ledger, const ew_portfolio_turn *turn) {
    ew_portfolio_account *accounts = ledger->accounts, *account = &accounts[turn->search];
    double spent = turn->evaluations, depth = find_depth(ledger, turn), best = turn->best.value;
    double gain = relative_fall(turn->before, turn->after, best, depth);
    double rate = fmax(-MOST_GAIN, fmin(MOST_GAIN, gain)) / spent;
    account->rate = account->turns++ > 1 ? (account->rate + rate) / 2 : rate;
    account->lag = relative_fall(turn->after, turn->best, best, depth) / fmax(1, turn->left / 2);
    account->credit -= spent;

    double weights = 0, least = 0;
    for (size_t i = 0; i < EW_ACCOUNTS; i++) {
        weights += weight_of(&accounts[i]);
        least += accounts[i].least_share;
    }
    for (ew_portfolio_account *each = accounts; each < accounts + EW_ACCOUNTS; each++) {
        double earned = weights > 0 ? weight_of(each) / weights : each->least_share / least;
        each->credit += spent * (each->least_share + (1 - least) * earned);
    }
}

bool ew_book_run(ew_portfolio_ledger *ledger, const ew_portfolio_turn *turn) {
    ew_portfolio_account *accounts = ledger->accounts;
    double gain = turn->before.value - turn->after.value, shares[EW_ACCOUNTS], total = 0;
    bool gained = ew_is_better(turn->after, turn->before);
    bool alike = turn->before.violation == turn->after.violation;
    accounts[turn->search].turns++;
    if (ledger->runs++ < RACED_RUNS)
        return gained;
    if (gained && (!alike || gain > LEADING_GAIN * ledger->last_gain)) {
        ledger->leader = turn->search + 1;
        ledger->last_gain = alike ? gain : 0;
    }
    accounts[turn->search].credit -= turn->evaluations;
    for (size_t i = 0; i < EW_ACCOUNTS; i++)
        total += shares[i] = ledger->leader == i + 1 ? LEADERS_FACTOR * accounts[i].least_share
                                                     : accounts[i].least_share;
    for (size_t i = 0; i < EW_ACCOUNTS; i++)
        accounts[i].credit += turn->evaluations * shares[i] / total;
    return gained;
}

size_t ew_next_turn(const ew_portfolio_ledger *ledger) {
    const ew_portfolio_account *accounts = ledger->accounts;
    size_t chosen = 0;
    for (size_t i = 0; i < EW_ACCOUNTS; i++)
        if (accounts[i].least_share > 0 && accounts[i].credit > accounts[chosen].credit)
            chosen = i;
    return chosen;
}
