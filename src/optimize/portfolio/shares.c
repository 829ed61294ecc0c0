#include "optimize/portfolio/shares.h"

#include "kernels/optimize/maths.h"

/* A fall to a seventh or less counts alike. */
static const double MOST_GAIN = 2;

/* The logarithm of the ratio, for numbers of one sign. */
static double relative_fall(double before, double after) {
    if (before == after || isinf(before) || isinf(after))
        return 0;
    double ratio = fmax(before / after, after / before);
    double size = ratio > 0 && ratio < INFINITY ? fmin(MOST_GAIN, ew_log64(ratio)) : MOST_GAIN;
    return after < before ? size : -size;
}

static double weight_of(const ew_account *account) {
    return account->rate > 0 ? account->rate * account->rate : 0;
}

void ew_book_turn(ew_account *accounts, size_t count, size_t search, uint64_t evaluations,
                  ew_outcome before, ew_outcome after) {
    ew_account *account = &accounts[search];
    double gain = before.violation == after.violation
                      ? relative_fall(before.value, after.value)
                      : relative_fall(before.violation, after.violation);
    double spent = (double)evaluations, rate = gain / fmax(1, spent);
    account->rate = account->turns++ ? (account->rate + rate) / 2 : rate;
    account->credit -= fmax(1, spent);

    double weights = 0, least = 0;
    for (size_t i = 0; i < count; i++) {
        weights += weight_of(&accounts[i]);
        least += accounts[i].least_share;
    }
    for (ew_account *each = accounts; each < accounts + count; each++) {
        double earned = weights > 0 ? weight_of(each) / weights : each->least_share / least;
        each->credit += fmax(1, spent) * (each->least_share + (1 - least) * earned);
    }
}

size_t ew_next_turn(const ew_account *accounts, size_t count) {
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        if (accounts[i].least_share > 0 && accounts[i].turns == 0)
            return i;
        if (accounts[i].least_share > 0 && accounts[i].credit > accounts[chosen].credit)
            chosen = i;
    }
    return chosen;
}
