#include "tests/balance/ranges.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

void read_cuts(const ew_balancer *balancer, size_t items, int workers, size_t *cuts) {
    cuts[0] = 0;
    for (int worker = 0; worker < workers; worker++) {
        size_t begin;
        ew_balancer_range(balancer, worker, &begin, &cuts[worker + 1]);
        if (begin != cuts[worker] || begin > cuts[worker + 1])
            abort();
    }
    if (cuts[workers] != items)
        abort();
}

size_t count_moved(int workers, const size_t *before, const size_t *after) {
    size_t moved = 0;
    for (int worker = 0; worker < workers; worker++) {
        size_t begin = after[worker], end = after[worker + 1];
        moved += ew_min(ew_max(before[worker], begin), end) - begin;
        moved += end - ew_max(ew_min(before[worker + 1], end), begin);
    }
    return moved;
}

size_t items_of(const ew_balancer *balancer, int worker) {
    size_t begin, end;
    ew_balancer_range(balancer, worker, &begin, &end);
    return end - begin;
}

double run_lines(ew_balancer *balancer, int workers, const double *latencies,
                 const double *per_item, int iterations) {
    double seconds[workers], longest = 0;
    for (int iteration = 0; iteration < iterations; iteration++) {
        longest = 0;
        for (int worker = 0; worker < workers; worker++) {
            double items = (double)items_of(balancer, worker);
            seconds[worker] =
                items * per_item[worker] + (latencies && items ? latencies[worker] : 0);
            longest = fmax(longest, seconds[worker]);
        }
        if (ew_balancer_update(balancer, seconds) != EW_OK)
            abort();
    }
    return longest;
}
