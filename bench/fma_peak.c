/* Prints the fused multiply-adds a second that one core reaches with no loads in the way. */
#include <stdio.h>

#include "base/clock.h"
#include "select/cpu/lanes.h"

enum { CHAINS = 12, ROUNDS = 20000000, TRIES = 10 };

int main(void) {
    volatile float opaque = 0.5F;
    double best = 0;
    for (int try = 0; try < TRIES; try++) {
        lanes sums[CHAINS], factor = lanes_splat(opaque);
        for (int chain = 0; chain < CHAINS; chain++)
            sums[chain] = lanes_splat(opaque);
        double started = ew_clock_seconds();
        for (int round = 0; round < ROUNDS; round++)
            for (int chain = 0; chain < CHAINS; chain++)
                sums[chain] = lanes_fma(factor, factor, sums[chain]);
        best = fmax(best, (double)ROUNDS * CHAINS * LANES / (ew_clock_seconds() - started));
        for (int chain = 0; chain < CHAINS; chain++)
            opaque = sums[chain][0] > 0 ? 0.5F : 0.25F;
    }
    printf("%.4g\n", best);
    return 0;
}
