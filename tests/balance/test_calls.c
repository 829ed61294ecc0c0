/* The four calls at their edges. */
#include <float.h>
#include <string.h>

#include "tests/balance/draw.h"
#include "tests/balance/ranges.h"
#include "tests/core/testing.h"

static const double PER_ITEM[] = {8, 4, 2, 1};

TEST(it_starts_from_an_equal_split) {
    static const size_t sizes[] = {0, 1, 3, 7, 100, 10007};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        for (int workers = 1; workers <= 40; workers++) {
            size_t cuts[41];
            ew_balancer *balancer = ew_balancer_new(sizes[i], workers);
            read_cuts(balancer, sizes[i], workers, cuts);
            for (int cut = 0; cut <= workers; cut++)
                assert_int_equal(cuts[cut], sizes[i] * (size_t)cut / (size_t)workers);
            assert_true(ew_balancer_expected_seconds(balancer, 0) == 0);
            ew_balancer_free(balancer);
        }
}

TEST(bad_arguments_are_refused) {
    assert_null(ew_balancer_new(10, 0));
    assert_null(ew_balancer_new(10, -1));
    assert_null(ew_balancer_new(10, INT32_MAX));
    ew_balancer *balancer = ew_balancer_new(10, 2);
    assert_int_equal(items_of(balancer, -1) + items_of(balancer, 2) + items_of(NULL, 0), 0);
    assert_int_equal(ew_balancer_update(balancer, NULL), EW_BAD_INPUT);
    assert_int_equal(ew_balancer_update(NULL, PER_ITEM), EW_BAD_INPUT);
    ew_balancer_free(balancer);
    ew_balancer_free(NULL);
}

TEST(a_bad_time_changes_nothing) {
    const double bad[] = {NAN, -1, INFINITY, -INFINITY, -DBL_MIN};
    ew_balancer *spared = ew_balancer_new(1000, 4), *tried = ew_balancer_new(1000, 4);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        double seconds[] = {1, 2, bad[i], 4};
        ew_error error;
        assert_int_equal(ew_balancer_update_energy(tried, seconds, NULL, &error), EW_BAD_INPUT);
        assert_non_null(strstr(error.message, "worker 2"));
        assert_int_equal(ew_balancer_update(tried, (double[4]){0}), EW_OK);
        assert_true(run_lines(spared, 4, NULL, PER_ITEM, 1) ==
                    run_lines(tried, 4, NULL, PER_ITEM, 1));
        assert_true(ew_balancer_expected_seconds(spared, 1) ==
                    ew_balancer_expected_seconds(tried, 1));
    }
    ew_balancer_free(spared);
    ew_balancer_free(tried);
}

TEST(a_worker_without_items_may_give_any_time) {
    ew_balancer *balancer = ew_balancer_new(1, 2);
    assert_int_equal(items_of(balancer, 0), 0);
    assert_int_equal(ew_balancer_update(balancer, (double[]){NAN, 1}), EW_OK);
    ew_balancer_free(balancer);
}

TEST(a_worker_too_fast_for_the_clock_gets_more) {
    ew_balancer *balancer = ew_balancer_new(100000, 2);
    for (int iteration = 0; iteration < 40; iteration++) {
        double seconds[] = {floor((double)items_of(balancer, 0) / 60000),
                            floor((double)items_of(balancer, 1) / 1000)};
        assert_int_equal(ew_balancer_update(balancer, seconds), EW_OK);
    }
    assert_in_range(items_of(balancer, 1), 0, 3000);
    ew_balancer_free(balancer);
}

TEST(units_and_sizes_do_not_matter) {
    static const size_t sizes[] = {15000, (size_t)15 << 28, SIZE_MAX};
    static const double totals[] = {1e-9, 1, 1e8};
    for (int i = 0; i < 9; i++) {
        size_t items = sizes[i / 3], cuts[5];
        double unit = totals[i % 3] / (double)items,
               per_item[] = {8 * unit, 4 * unit, 2 * unit, unit};
        ew_balancer *balancer = ew_balancer_new(items, 4);
        double longest = run_lines(balancer, 4, NULL, per_item, 10);
        read_cuts(balancer, items, 4, cuts);
        assert_float_equal(longest / totals[i % 3], 8.0 / 15, 0.006);
        assert_float_equal(ew_balancer_expected_seconds(balancer, 0) / longest, 1, 0.02);
        ew_balancer_free(balancer);
    }
}

/* The oracle hands each item in turn to whoever would end it soonest. */
TEST(few_items_go_to_the_fastest_workers) {
    for (ew_u32 seed = 0; seed < 60; seed++) {
        ew_random random = ew_random_stream(seed, 0, 0, 0);
        int workers = 2 + (int)ew_random_below(&random, 11), at_best = 0;
        size_t items = 1 + ew_random_below(&random, 2 * (ew_u32)workers);
        double per_item[12] = {0}, ends[12] = {0}, best = 0;
        for (int worker = 0; worker < workers; worker++)
            per_item[worker] = exp(2 * draw_unit(&random));
        for (size_t item = 0; item < items; item++) {
            int soonest = 0;
            for (int worker = 1; worker < workers; worker++)
                if (ends[worker] + per_item[worker] < ends[soonest] + per_item[soonest])
                    soonest = worker;
            best = ends[soonest] += per_item[soonest];
        }
        ew_balancer *balancer = ew_balancer_new(items, workers);
        run_lines(balancer, workers, NULL, per_item, 30);
        for (int iteration = 0; iteration < 50; iteration++)
            at_best += run_lines(balancer, workers, NULL, per_item, 1) < 1.03 * best;
        if (at_best < 44)
            fail_msg("seed %u: %d of 50 iterations at the best", seed, at_best);
        ew_balancer_free(balancer);
    }
}

TEST(a_worker_that_was_left_out_is_tried_rarely_and_comes_back) {
    const double latencies[] = {0, 0, 24000, 0};
    ew_balancer *balancer = ew_balancer_new(15000, 4);
    int trials = 0, waited = 0;
    run_lines(balancer, 4, latencies, PER_ITEM, 10);
    for (int iteration = 0; iteration < 1000; iteration++)
        trials += run_lines(balancer, 4, latencies, PER_ITEM, 1) > 24000;
    assert_in_range(trials, 5, 12);
    while (run_lines(balancer, 4, NULL, PER_ITEM, 1) > 8100 && waited < 1000)
        waited++;
    assert_in_range(waited, 0, 130);
    ew_balancer_free(balancer);
}

static double wild_time(ew_random *random, ew_u32 seed) {
    static const double extremes[] = {0, DBL_TRUE_MIN, DBL_MIN, 1e-12, 1, 1e12, DBL_MAX};
    return seed % 3 ? exp((seed % 3 == 1 ? 1 : 20) * draw_normal(random))
                    : extremes[ew_random_below(random, 7)];
}

TEST(wild_times_keep_the_ranges_whole_and_are_forgotten) {
    for (ew_u32 seed = 0; seed < 30; seed++) {
        ew_random random = ew_random_stream(seed, 1, 0, 0);
        size_t before[5], after[5];
        ew_balancer *balancer = ew_balancer_new(15000, 4);
        for (int iteration = 0; iteration < 60; iteration++) {
            double seconds[4];
            for (int worker = 0; worker < 4; worker++)
                seconds[worker] = wild_time(&random, seed);
            read_cuts(balancer, 15000, 4, before);
            assert_int_equal(ew_balancer_update(balancer, seconds), EW_OK);
            read_cuts(balancer, 15000, 4, after);
            assert_int_equal(ew_balancer_moved(balancer), count_moved(4, before, after));
            assert_true(isfinite(ew_balancer_expected_seconds(balancer, 0)));
        }
        double longest = run_lines(balancer, 4, NULL, PER_ITEM, 1500);
        if (longest > 8200)
            fail_msg("seed %u: %g", seed, longest);
        ew_balancer_free(balancer);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_starts_from_an_equal_split),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(a_bad_time_changes_nothing),
        cmocka_unit_test(a_worker_without_items_may_give_any_time),
        cmocka_unit_test(a_worker_too_fast_for_the_clock_gets_more),
        cmocka_unit_test(units_and_sizes_do_not_matter),
        cmocka_unit_test(few_items_go_to_the_fastest_workers),
        cmocka_unit_test(a_worker_that_was_left_out_is_tried_rarely_and_comes_back),
        cmocka_unit_test(wild_times_keep_the_ranges_whole_and_are_forgotten)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
