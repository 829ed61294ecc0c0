/* The dispatcher's policy, in simulation. The table that this prints stands in docs/benchmarks.md.
 */
#include <math.h>

#include "runtime/throughput.h"
#include "simulator.h"
#include "testing.h"

static const double US = 1e-6;

static void assert_balanced(const scenario *plan, double least_of_sum) {
    simulated_rates together = simulate(plan), sum = {0}, best = {0};
    for (size_t worker = 0; worker < MOST_SIMULATED; worker++) {
        if (plan->workers[worker].per_item == 0)
            continue;
        scenario alone = {.threads = plan->threads, .islands = plan->islands};
        alone.workers[worker > 0] = plan->workers[worker];
        simulated_rates own = simulate(&alone);
        sum = (simulated_rates){sum.first_half + own.first_half, sum.second_half + own.second_half};
        best = (simulated_rates){fmax(best.first_half, own.first_half),
                                 fmax(best.second_half, own.second_half)};
    }
    double of_sum =
        fmin(together.first_half / sum.first_half, together.second_half / sum.second_half);
    double of_best =
        fmin(together.first_half / best.first_half, together.second_half / best.second_half);
    print_message("| %s | %u | %.1f%% | %.2fx |\n", plan->name, plan->islands, 100 * of_sum,
                  of_best);
    assert_true(of_sum >= least_of_sum);
    assert_true(of_best >= 0.95);
}

TEST(workers_together_reach_the_sum_of_their_speeds) {
    const simulated_worker thread = {400 * US, 0, 0}; /* four make 100 us an item */
    const scenario plans[] = {
        {"1:1", 4, 0, {thread, {100 * US, 50 * US, 0}}},
        {"1:10", 4, 0, {thread, {10 * US, 50 * US, 0}}},
        {"1:100", 4, 0, {thread, {1 * US, 20 * US, 0}}},
        {"100:1", 4, 0, {thread, {10000 * US, 50 * US, 0}}},
        {"1:2:4:8",
         4,
         0,
         {thread, {50 * US, 50 * US, 0}, {25 * US, 50 * US, 0}, {12.5 * US, 50 * US, 0}}},
        {"1:100, both devices", 4, 0, {{0, 0, 0}, {1000 * US, 50 * US, 0}, {10 * US, 50 * US, 0}}},
        {"1:4, the device slows 10x", 4, 0, {thread, {25 * US, 50 * US, 10}}},
        {"1:4, the device slows 1,000x", 4, 0, {thread, {25 * US, 50 * US, 1000}}},
        {"1:1, the CPU slows 10x", 4, 0, {{400 * US, 0, 10}, {100 * US, 50 * US, 0}}},
        {"100:1, the device speeds up 100x", 4, 0, {thread, {10000 * US, 50 * US, 0.01}}},
    };
    for (size_t i = 0; i < 2 * sizeof plans / sizeof *plans; i++) {
        scenario plan = plans[i / 2];
        plan.islands = i % 2 ? 4 : 24;
        assert_balanced(&plan, 0.9);
    }
}

/* One launch outlasts a generation of the CPU's, so the sum cannot be had. */
TEST(a_worker_with_a_long_latency_holds_nothing_up) {
    assert_balanced(
        &(scenario){"1:10 with a latency of 0.1 s", 4, 24, {{400 * US, 0, 0}, {10 * US, 0.1, 0}}},
        0.7);
}

TEST(a_throughput_learns_latency_and_rate) {
    ew_throughput_model throughput = {0};
    for (int items = 1; items < 5000; items *= 2)
        ew_throughput_learn(&throughput, items, 1e-3 + items * 1e-5);
    assert_float_equal(throughput.latency, 1e-3, 1e-6);
    assert_float_equal(throughput.per_item, 1e-5, 1e-8);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_together_reach_the_sum_of_their_speeds),
        cmocka_unit_test(a_worker_with_a_long_latency_holds_nothing_up),
        cmocka_unit_test(a_throughput_learns_latency_and_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
