/* Drives the real schedule with made-up workers on a made-up clock. */
#ifndef EW_TESTS_SIMULATOR_H
#define EW_TESTS_SIMULATOR_H

#include <stdint.h>

enum { MOST_SIMULATED = 4 };

typedef struct simulated_worker {
    double per_item; /* seconds; 0 for a worker that scores nothing */
    double latency;
    double slowdown; /* the factor on its times in the run's second half; 0 for none */
} simulated_worker;

typedef struct scenario {
    const char *name;
    uint32_t threads, islands;
    simulated_worker workers[MOST_SIMULATED]; /* the first is a CPU thread, which also breeds */
} scenario;

typedef struct simulated_rates {
    double first_half, second_half; /* items a second; the first leaves out the start-up */
} simulated_rates;

/* Times vary by 10%, from a fixed seed. Aborts if an item is lost or the workers all stall. */
simulated_rates simulate(const scenario *plan);

#endif
