/* Blocks, limits, stated costs and speeds, and the price of moving. */
#include <string.h>

#include "tests/balance/draw.h"
#include "tests/balance/ranges.h"
#include "tests/core/testing.h"

static ew_balancer *create(size_t items, int workers, ew_balancer_options options) {
    ew_balancer *balancer;
    ew_error error;
    if (ew_balancer_create(items, workers, &options, &balancer, &error) != EW_OK)
        fail_msg("%s", error.message);
    return balancer;
}

static bool is_allowed(const ew_balancer_options *options, const size_t *cuts) {
    bool allowed = true;
    for (int worker = 0; worker < 3; worker++) {
        size_t items = cuts[worker + 1] - cuts[worker], most = options->workers[worker].most_items;
        allowed &= cuts[worker] % options->block == 0 || cuts[worker] == cuts[3];
        allowed &= items >= options->least_items && (!most || items <= most);
    }
    return allowed;
}

/* Tries every split of three workers that cuts at whole blocks; infinite if none is allowed. */
static double best_by_exhaustion(size_t items, const ew_balancer_options *options,
                                 const double *per_item) {
    double best = INFINITY;
    for (size_t a = 0; a < items; a += options->block)
        for (size_t b = a; b < items + options->block; b += options->block) {
            size_t cuts[] = {0, a, b < items ? b : items, items};
            double longest = 0;
            for (int worker = 0; worker < 3; worker++)
                longest =
                    fmax(longest, (double)(cuts[worker + 1] - cuts[worker]) * per_item[worker]);
            best = is_allowed(options, cuts) ? fmin(best, longest) : best;
        }
    return best;
}

TEST(limits_always_hold_and_the_best_split_within_them_is_found) {
    int feasible = 0;
    for (ew_u32 seed = 0; seed < 200; seed++) {
        ew_random random = ew_random_stream(seed, 2, 0, 0);
        ew_balancer_worker workers[3] = {0};
        ew_balancer_options options = {.block = 1 + ew_random_below(&random, 12),
                                       .least_items = seed % 2 ? ew_random_below(&random, 40) : 0,
                                       .workers = workers};
        size_t items = 100 + ew_random_below(&random, 100), cuts[4];
        double per_item[3], reached = INFINITY;
        for (int worker = 0; worker < 3; worker++) {
            per_item[worker] = exp(2 * draw_unit(&random));
            workers[worker].most_items =
                ew_random_below(&random, 3) ? 15 + ew_random_below(&random, 80) : 0;
        }
        double best = best_by_exhaustion(items, &options, per_item);
        ew_balancer *balancer;
        assert_int_equal(ew_balancer_create(items, 3, &options, &balancer, NULL),
                         isfinite(best) ? EW_OK : EW_BAD_INPUT);
        for (int iteration = 0; balancer && iteration < 40; iteration++) {
            read_cuts(balancer, items, 3, cuts);
            assert_true(is_allowed(&options, cuts));
            double longest = run_lines(balancer, 3, NULL, per_item, 1);
            reached = iteration < 38 ? reached : fmin(reached, longest);
        }
        if (reached > 1.03 * best)
            fail_msg("seed %u: %g for %g", seed, reached, best);
        feasible += balancer != NULL;
        ew_balancer_free(balancer);
    }
    assert_in_range(feasible, 100, 190);
}

TEST(stated_costs_and_speeds_make_the_first_split_right) {
    static double costs[1000];
    for (int item = 0; item < 1000; item++)
        costs[item] = item < 500 ? 0 : item < 600 ? 4e300 : 1e300;
    const ew_balancer_worker workers[] = {{.speed = 1}, {.speed = 1}, {.speed = 2}};
    ew_balancer *balancer =
        create(1000, 3, (ew_balancer_options){.costs = costs, .workers = workers});
    size_t cuts[4];
    read_cuts(balancer, 1000, 3, cuts);
    assert_int_equal(cuts[1], 550);
    assert_int_equal(cuts[2], 600);
    ew_balancer_free(balancer);
}

TEST(what_stated_costs_miss_is_learnt) {
    static double costs[1000];
    for (int item = 0; item < 1000; item++)
        costs[item] = item;
    ew_balancer *balancer = create(1000, 2, (ew_balancer_options){.costs = costs});
    assert_in_range(items_of(balancer, 0), 706, 709);
    assert_float_equal(run_lines(balancer, 2, NULL, (double[]){1, 1}, 12), 500, 5);
    ew_balancer_free(balancer);
}

/* Moving 100 items takes 2000 seconds, and saves 300 an iteration. */
TEST(a_move_waits_until_staying_has_cost_as_much) {
    ew_balancer *balancer = create(1000, 2, (ew_balancer_options){.move_seconds = 20});
    int waited = 0;
    for (; items_of(balancer, 0) == 500 && waited < 100; waited++)
        run_lines(balancer, 2, NULL, (double[]){3, 2}, 1);
    assert_in_range(waited, 6, 9);
    ew_balancer_free(balancer);
}

TEST(bad_options_are_explained) {
    const struct {
        ew_balancer_options options;
        const char *words;
    } cases[] = {
        {{.energy_weight = 1.5}, "energy_weight"},
        {{.energy_weight = NAN}, "energy_weight"},
        {{.move_seconds = -1}, "move_seconds"},
        {{.least_items = 3}, "lower least_items"},
        {{.least_items = SIZE_MAX}, "lower least_items"},
        {{.costs = (double[]){1, 1, -1, 1}}, "item 2"},
        {{.workers = (ew_balancer_worker[]){{.most_items = 1}, {.most_items = 2}}},
         "only 3 of the 4"},
        {{.workers = (ew_balancer_worker[]){{.speed = 1}, {.speed = 0}}}, "worker 1 has the speed"},
        {{.workers = (ew_balancer_worker[2]){{.busy_watts = 1, .idle_watts = 2}}}, "watts"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ew_balancer *balancer;
        ew_error error;
        assert_int_equal(ew_balancer_create(4, 2, &cases[i].options, &balancer, &error),
                         EW_BAD_INPUT);
        assert_null(balancer);
        assert_non_null(strstr(error.message, cases[i].words));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limits_always_hold_and_the_best_split_within_them_is_found),
        cmocka_unit_test(stated_costs_and_speeds_make_the_first_split_right),
        cmocka_unit_test(what_stated_costs_miss_is_learnt),
        cmocka_unit_test(a_move_waits_until_staying_has_cost_as_much),
        cmocka_unit_test(bad_options_are_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
