#include "optimize/algorithms/portfolio/shares.h"

#include "kernels/optimize/maths.h"

/* A fall to a seventh or less counts alike. */
static const double MOST_GAIN = 2;

/* The logarithm of the ratio of the violations, or else of the values. */
static double relative_fall(ew_outcome from, ew_outcome to) {
    bool alike = from.violation == to.violation;
    double before = alike ? from.value : from.violation, after = alike ? to.value : to.violation;
    if (before == after || isinf(before) || isinf(after))
        return 0;
    double ratio = fmax(before / after, after / before);
    double size = ratio > 0 && ratio < INFINITY ? ew_log64(ratio) : MOST_GAIN;
    return after < before ? size : -size;
}

static double weight_of(const ew_portfolio_account *account) {
    double lead = fmax(0, account->rate - account->lag);
    return lead * lead * lead;
}

/* A first turn starts from so poor a point that its gain says little, and is forgotten. */
void ew_book_turn(ew_portfolio_account *accounts, size_t count, const ew_portfolio_turn *turn) {
    ew_portfolio_account *account = &accounts[turn->search];
    double spent = turn->evaluations, gain = relative_fall(turn->before, turn->after);
    double rate = fmax(-MOST_GAIN, fmin(MOST_GAIN, gain)) / spent;
    account->rate = account->turns++ > 1 ? (account->rate + rate) / 2 : rate;
    account->lag = relative_fall(turn->after, turn->best) / fmax(1, turn->left / 2);
    account->credit -= spent;

    double weights = 0, least = 0;
    for (size_t i = 0; i < count; i++) {
        weights += weight_of(&accounts[i]);
        least += accounts[i].least_share;
    }
    for (ew_portfolio_account *each = accounts; each < accounts + count; each++) {
        double earned = weights > 0 ? weight_of(each) / weights : each->least_share / least;
        each->credit += spent * (each->least_share + (1 - least) * earned);
    }
}

size_t ew_next_turn(const ew_portfolio_account *accounts, size_t count) {
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        if (accounts[i].least_share > 0 && accounts[i].turns == 0)
            return i;
        if (accounts[i].least_share > 0 && accounts[i].credit > accounts[chosen].credit)
            chosen = i;
    }
    return chosen;
}
