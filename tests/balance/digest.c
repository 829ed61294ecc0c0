/* Prints the bits of a long, restless run, for comparing between machines. It uses no libm. */
#include <stdio.h>

#include "evowatt/balance.h"
#include "tests/balance/draw.h"

enum { WORKERS = 9 };

int main(void) {
    ew_random random = ew_random_stream(1, 0, 0, 0);
    ew_balancer *balancer;
    if (ew_balancer_create(50000, WORKERS, &(ew_balancer_options){.energy_weight = 0.3}, &balancer,
                           NULL))
        return 1;
    for (int iteration = 0; iteration < 200; iteration++) {
        double seconds[WORKERS], joules[WORKERS];
        for (int worker = 0; worker < WORKERS; worker++) {
            size_t begin, end;
            ew_balancer_range(balancer, worker, &begin, &end);
            double work = (double)(end - begin) * (double)(end + begin) * 1e-9;
            double speed = 1 + (worker + iteration / 40) % 5;
            seconds[worker] = (0.01 * worker + work / speed) * (1 + 0.1 * draw_unit(&random));
            joules[worker] = seconds[worker] * (50 + 30 * worker);
            printf("%zu %a\n", end, ew_balancer_expected_seconds(balancer, worker));
        }
        ew_balancer_update_energy(balancer, seconds, joules, NULL);
    }
    ew_balancer_free(balancer);
    return 0;
}
