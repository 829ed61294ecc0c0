/* The rules that the balancer is compared with. */
#ifndef EW_BENCH_BALANCE_STUDIES_RULES_H
#define EW_BENCH_BALANCE_STUDIES_RULES_H

#include <math.h>
#include <stddef.h>

/* Worker w has the items from cuts[w] up to cuts[w + 1]. */
static inline void split_equally(size_t items, int workers, size_t *cuts) {
    for (int worker = 0; worker <= workers; worker++)
        cuts[worker] = items * (size_t)worker / (size_t)workers;
}

/* The rule of Acosta et al.: when the longest and the shortest time differ by a tenth, shares
 * become proportional to items over seconds. A `step` below 1 goes only that part of the way. */
static inline void split_by_rates(int workers, const double *seconds, double step, size_t *cuts) {
    double longest = 0, shortest = INFINITY, all_rates = 0, rates = 0;
    for (int worker = 0; worker < workers; worker++)
        if (cuts[worker] < cuts[worker + 1]) {
            longest = fmax(longest, seconds[worker]);
            shortest = fmin(shortest, seconds[worker]);
            all_rates += (double)(cuts[worker + 1] - cuts[worker]) / seconds[worker];
        }
    if (longest - shortest <= 0.1 * longest || shortest <= 0)
        return;
    size_t begin = 0;
    for (int worker = 0; worker + 1 < workers; worker++) {
        size_t end = cuts[worker + 1];
        rates += begin < end ? (double)(end - begin) / seconds[worker] : 0;
        double aim = (double)cuts[workers] * rates / all_rates;
        cuts[worker + 1] = (size_t)llround((double)end + step * (aim - (double)end));
        begin = end;
    }
}

#endif
