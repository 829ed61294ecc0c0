/* The weighted cost on three simulated workers, against exhaustion. */
#include <string.h>

#include "tests/balance/draw.h"
#include "tests/balance/ranges.h"
#include "tests/core/testing.h"

enum { ITEMS = 3000, STEP = 15, WORKERS = 3 };

typedef struct machine {
    ew_balancer_worker workers[WORKERS];
    double latencies[WORKERS], per_item[WORKERS];
} machine;

typedef struct bill {
    double seconds, joules;
} bill;

static bill run(const machine *own, const size_t *cuts, double *seconds) {
    bill total = {0};
    for (int worker = 0; worker < WORKERS; worker++) {
        size_t items = cuts[worker + 1] - cuts[worker], most = own->workers[worker].most_items;
        seconds[worker] =
            items ? own->latencies[worker] + (double)items * own->per_item[worker] : 0;
        total.seconds = most && items > most ? INFINITY : fmax(total.seconds, seconds[worker]);
    }
    for (int worker = 0; worker < WORKERS; worker++)
        total.joules += own->workers[worker].busy_watts * seconds[worker] +
                        own->workers[worker].idle_watts * (total.seconds - seconds[worker]);
    return total;
}

static double cost_of(bill spent, bill fastest, double weight) {
    return (1 - weight) * spent.seconds / fastest.seconds + weight * spent.joules / fastest.joules;
}

static bill cheapest(const machine *own, bill fastest, double weight) {
    bill best = {1e30, 1e30};
    double seconds[WORKERS];
    for (size_t a = 0; a <= ITEMS; a += STEP)
        for (size_t b = a; b <= ITEMS; b += STEP) {
            bill spent = run(own, (size_t[]){0, a, b, ITEMS}, seconds);
            best = cost_of(spent, fastest, weight) < cost_of(best, fastest, weight) ? spent : best;
        }
    return best;
}

static machine draw_machine(ew_u32 seed) {
    ew_random random = ew_random_stream(seed, 3, 0, 0);
    machine made = {0};
    for (int worker = 0; worker < WORKERS; worker++) {
        made.per_item[worker] = exp(2 * draw_unit(&random));
        made.latencies[worker] = seed % 2 * 500 * draw_unit(&random);
        made.workers[worker].busy_watts = 30 * exp(2.3 * draw_unit(&random));
        made.workers[worker].idle_watts =
            0.2 * draw_unit(&random) * made.workers[worker].busy_watts;
    }
    if (seed % 5 == 0)
        made.workers[seed % WORKERS].most_items = 1200;
    return made;
}

/* The mean cost of the later iterations. If metered, the balancer is not told the busy power. */
static double balanced_cost(const machine *own, bill fastest, double weight, bool metered) {
    machine told = *own;
    for (int worker = 0; metered && worker < WORKERS; worker++)
        told.workers[worker].busy_watts = 0;
    ew_balancer_options options = {.workers = told.workers, .energy_weight = weight};
    ew_balancer *balancer;
    assert_int_equal(ew_balancer_create(ITEMS, WORKERS, &options, &balancer, NULL), EW_OK);
    double cost = 0, seconds[WORKERS], joules[WORKERS];
    for (int iteration = 0; iteration < 80; iteration++) {
        size_t cuts[WORKERS + 1];
        read_cuts(balancer, ITEMS, WORKERS, cuts);
        bill spent = run(own, cuts, seconds);
        cost += iteration >= 20 ? cost_of(spent, fastest, weight) / 60 : 0;
        for (int worker = 0; worker < WORKERS; worker++)
            joules[worker] = metered ? seconds[worker] * own->workers[worker].busy_watts : NAN;
        assert_int_equal(ew_balancer_update_energy(balancer, seconds, joules, NULL), EW_OK);
    }
    ew_balancer_free(balancer);
    return cost;
}

TEST(the_cost_is_near_the_least_for_any_weight) {
    static const double weights[] = {0, 0.5, 0.8, 1};
    int saving_cases = 0;
    for (ew_u32 seed = 0; seed < 50; seed++) {
        machine own = draw_machine(seed);
        bill fastest = cheapest(&own, (bill){1, 1}, 0);
        for (size_t i = 0; i < sizeof weights / sizeof *weights; i++) {
            double least = cost_of(cheapest(&own, fastest, weights[i]), fastest, weights[i]);
            double cost = balanced_cost(&own, fastest, weights[i], seed % 4 < 2);
            /* The margin allows for a trial of a worker that is left out. */
            if (!(cost < 1.03 * least))
                fail_msg("seed %u, weight %g: %.3f for %.3f", seed, weights[i], cost, least);
            saving_cases += least < 0.95;
        }
    }
    assert_true(saving_cases > 30);
}

TEST(without_powers_time_is_minimised) {
    ew_balancer *balancer;
    ew_error error;
    assert_int_equal(
        ew_balancer_create(900, 2, &(ew_balancer_options){.energy_weight = 1}, &balancer, NULL),
        EW_OK);
    assert_float_equal(run_lines(balancer, 2, NULL, (double[]){1, 2}, 15), 600, 3);
    assert_int_equal(
        ew_balancer_update_energy(balancer, (double[]){1, 1}, (double[]){1, -1}, &error),
        EW_BAD_INPUT);
    assert_non_null(strstr(error.message, "worker 1 used -1 joules"));
    ew_balancer_free(balancer);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_cost_is_near_the_least_for_any_weight),
                                       cmocka_unit_test(without_powers_time_is_minimised)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
