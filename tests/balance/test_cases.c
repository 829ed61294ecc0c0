/* The balancer on simulated workers, against the best split of each iteration. */
#include <math.h>

#include "tests/balance/simulator.h"
#include "tests/core/testing.h"

static void expect(scenario setting, double most_time, double most_moved) {
    outcome got = simulate(&setting, BALANCER);
    if (!(got.time <= most_time && got.moved <= most_moved))
        fail_msg("%s, seed %d: time %.4f, moved %.2f", setting.name, (int)setting.seed, got.time,
                 got.moved);
}

TEST(the_seven_cases_meet_their_targets) {
    for (const target *one = targets; one < targets + TARGETS; one++) {
        scenario setting = one->scenario;
        for (; setting.seed < (setting.noise ? 20 : 1); setting.seed++)
            expect(setting, one->time, one->moved);
    }
}

TEST(a_hot_spot_may_lie_anywhere_beyond_the_slow_workers_first_ranges) {
    scenario setting = targets[TARGETS - 1].scenario;
    for (int step = 0; step < 40; step++) {
        setting.centre = 0.5 + 0.011 * step;
        setting.costs = step % 2 ? HOT_SPOT : PLATEAU;
        expect(setting, 1.08, 2);
    }
}

/* The figures of another simulation of the same cases, which shows that ours are the same. */
TEST(the_authors_rule_fares_as_known) {
    static const double known[TARGETS] = {1.028, 1.039, 1.048, 1.047, 1.033, 2.21, 2.38};
    for (int i = 0; i < TARGETS; i++)
        assert_float_equal(simulate(&targets[i].scenario, AUTHORS).time, known[i], 0.015);
}

TEST(a_wide_family_ends_balanced_and_beats_both_rivals) {
    static const int counts[] = {2, 3, 5, 8, 16, 48};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        double time[RULE_KINDS] = {0}, moved[RULE_KINDS] = {0}, ending = 0;
        int cases = counts[i] > 16 ? 6 : 24;
        for (int seed = 5000; seed < 5000 + cases; seed++)
            for (rule_kind rule = 0; rule < RULE_KINDS; rule++) {
                scenario setting = random_scenario((uint64_t)seed, counts[i]);
                outcome got = simulate(&setting, rule);
                time[rule] += log(got.time) / cases;
                moved[rule] += got.moved;
                ending += rule == BALANCER ? log(got.ending) / cases : 0;
            }
        assert_true(ending < 0.04);
        assert_true(time[BALANCER] < 0.7 * fmin(time[AUTHORS], time[DAMPED]));
        assert_true(moved[BALANCER] < 0.7 * fmin(moved[AUTHORS], moved[DAMPED]));
    }
}

TEST(every_kind_of_trouble_is_overcome) {
    for (trouble_kind trouble = 0; trouble < TROUBLE_KINDS; trouble++)
        for (int victim = 0; victim < 4; victim++) {
            scenario setting = {trouble_names[trouble],
                                4000,
                                4,
                                200,
                                SCATTERED,
                                victim % 2 ? RISING : UNIFORM,
                                trouble,
                                victim,
                                0.02,
                                (uint64_t)victim,
                                0};
            outcome got = simulate(&setting, BALANCER);
            /* One trial of a worker with a huge latency may fall into the ending. */
            if (got.time > 1.16 || got.ending > 1.12)
                fail_msg("%s, %d: %.3f, ending %.3f", setting.name, victim, got.time, got.ending);
        }
}

TEST(equal_workers_are_left_in_peace) {
    for (int workers = 2; workers <= 32; workers *= 4) {
        scenario setting = {"equal", 10000, workers, 300, ALIKE, UNIFORM, NONE, 0, 0, 0, 0};
        expect(setting, 1.0001, 0);
        for (setting.noise = 0.05; setting.seed < 4; setting.seed++)
            expect(setting, 1.012, 0.1 + 0.04 * workers);
    }
}

TEST(a_thousand_workers_find_a_hot_spot) {
    scenario setting = {"many", 200000, 1024, 30, DOUBLING, HOT_SPOT, NONE, 0, 0, 0, 0.4};
    assert_true(simulate(&setting, BALANCER).ending < 1.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_seven_cases_meet_their_targets),
        cmocka_unit_test(a_hot_spot_may_lie_anywhere_beyond_the_slow_workers_first_ranges),
        cmocka_unit_test(the_authors_rule_fares_as_known),
        cmocka_unit_test(a_wide_family_ends_balanced_and_beats_both_rivals),
        cmocka_unit_test(every_kind_of_trouble_is_overcome),
        cmocka_unit_test(equal_workers_are_left_in_peace),
        cmocka_unit_test(a_thousand_workers_find_a_hot_spot)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
