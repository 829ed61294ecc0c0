/* The solver, Mei's optimum and the choice, each against its definition on seeded inputs. */
#include <math.h>

#include "../core/testing.h"
#include "energy/model/least_squares.h"
#include "kernels/random.h"

static double uniform(ew_random *random, double low, double high) {
    return low + (high - low) * ew_random_below(random, 1 << 30) / (1 << 30);
}

/* Karush, Kuhn and Tucker: the error's slope is 0 along a used term, and uphill along the rest. */
TEST(least_squares_meet_the_conditions_of_an_optimum) {
    for (uint32_t seed = 0; seed < 500; seed++) {
        ew_random random = ew_random_stream(seed, 0, 0, 0);
        ew_least_squares problem = {.count = 1 + seed % EW_MOST_TERMS};
        size_t count = 1 + ew_random_below(&random, 20);
        double rows[20][EW_MOST_TERMS] = {0}, targets[20], answer[EW_MOST_TERMS];
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < problem.count; j++)
                rows[i][j] = j == 3 ? rows[i][0] : j == 5 ? 0 : uniform(&random, -0.3, 1);
            ew_least_squares_add(&problem, rows[i], targets[i] = uniform(&random, 0, 1), 1);
        }
        ew_least_squares_solve(&problem, false, answer);
        double slopes[EW_MOST_TERMS] = {0};
        for (size_t i = 0; i < count; i++) {
            double missed = -targets[i];
            for (size_t j = 0; j < problem.count; j++)
                missed += rows[i][j] * answer[j];
            for (size_t j = 0; j < problem.count; j++)
                slopes[j] += rows[i][j] * missed;
        }
        for (size_t j = 0; j < problem.count; j++)
            assert_true(answer[j] >= 0 && slopes[j] > -1e-4 &&
                        (answer[j] == 0 || slopes[j] < 1e-4));
    }
}

/* Over all three of voltage, core clock and memory clock, by the model's own formulas. */
static double least_joules_on_a_grid(const ew_mei_task *task, ew_mei_interval range,
                                     double budget) {
    enum { STEPS = 60 };
    double least = INFINITY, lowest_core = 0.5 + sqrt((range.least_voltage - 0.5) / 2);
    for (int i = 0; i <= STEPS; i++) {
        double volts = range.least_voltage + (range.most_voltage - range.least_voltage) * i / STEPS;
        for (int j = 0; j <= STEPS; j++) {
            double mem = range.least_mem + (range.most_mem - range.least_mem) * j / STEPS;
            for (int k = 0; k < 3; k++) {
                double core = fmax(lowest_core, 0.5 + sqrt((volts - 0.5) / 2) - 0.05 * k);
                double seconds =
                    task->d_s * (task->delta / core + (1 - task->delta) / mem) + task->t0_s;
                double watts = task->p0_w + task->gamma_w * mem + task->c_w * volts * volts * core;
                least = seconds <= budget ? fmin(least, seconds * watts) : least;
            }
        }
    }
    return least;
}

TEST(no_point_of_a_grid_beats_meis_best) {
    for (uint32_t seed = 0; seed < 400; seed++) {
        ew_random random = ew_random_stream(seed, 1, 0, 0);
        ew_mei_task task = {uniform(&random, seed % 5 ? 0 : -20, 90),
                            uniform(&random, 15, 40),
                            uniform(&random, 60, 130),
                            uniform(&random, 1, 8),
                            fmin(1, fmax(0, uniform(&random, -0.1, 1.1))),
                            uniform(&random, 0, 1)};
        task.gamma_w *= seed % 7 != 0;
        ew_mei_interval range = seed % 2 ? EW_MEI_WIDE : EW_MEI_NARROW;
        double budget = seed % 3 ? (task.d_s + task.t0_s) * uniform(&random, 0.8, 1.5) : INFINITY;
        double least = least_joules_on_a_grid(&task, range, budget);
        ew_mei_point best;
        assert_int_equal(ew_mei_best(&task, range, budget, &best), isfinite(least));
        assert_true(best.voltage >= range.least_voltage && best.voltage <= range.most_voltage);
        assert_true(best.mem >= range.least_mem && best.mem <= range.most_mem);
        assert_true(isinf(least) || best.seconds <= budget);
        assert_true(best.seconds * best.watts <= least + 1e-9 * fabs(least));
    }
}

TEST(a_budget_of_exactly_the_fastest_time_is_met) {
    const ew_mei_task task = {50, 25, 110, 3, 0.4, 0.2};
    ew_mei_point best, fastest = ew_mei_at(&task, 1.2, 1.2);
    assert_true(ew_mei_best(&task, EW_MEI_WIDE, fastest.seconds, &best));
    assert_true(best.seconds == fastest.seconds);
}

static bool is_beaten(const ew_prediction *all, size_t count, size_t own) {
    bool beaten = false;
    for (size_t i = 0; i < count; i++) {
        double joules = all[i].seconds * all[i].watts,
               own_joules = all[own].seconds * all[own].watts;
        bool twin = all[i].seconds == all[own].seconds && joules == own_joules;
        beaten |= twin ? i < own : all[i].seconds <= all[own].seconds && joules <= own_joules;
    }
    return beaten;
}

TEST(the_choice_is_the_cheapest_within_the_limits) {
    for (uint32_t seed = 0; seed < 500; seed++) {
        ew_random random = ew_random_stream(seed, 2, 0, 0);
        ew_prediction all[30];
        size_t count = 1 + seed % 30;
        for (size_t i = 0; i < count; i++)
            all[i] = (ew_prediction){.seconds = 4 + ew_random_below(&random, 8),
                                     .watts = 1 + ew_random_below(&random, 8)};
        ew_goal goal = {.energy_weight = seed % 5 / 4.0,
                        .max_slowdown = seed % 2 ? 0.5 : INFINITY,
                        .deadline = seed % 3 ? INFINITY : 6};
        ew_choice choice;
        assert_int_equal(ew_plan_choose(all, count, goal, false, &choice, NULL), EW_OK);
        const ew_prediction *fastest = &all[choice.fastest], *chosen = &all[choice.chosen];
        double limit = fmin(goal.deadline, fastest->seconds * (1 + goal.max_slowdown));
        assert_int_equal(choice.in_time, fastest->seconds <= goal.deadline);
        assert_true(choice.in_time ? chosen->seconds <= limit : chosen == fastest);
        for (size_t i = 0; i < count; i++) {
            double cost = (1 - goal.energy_weight) * all[i].seconds / fastest->seconds +
                          goal.energy_weight * all[i].seconds * all[i].watts /
                              (fastest->seconds * fastest->watts);
            assert_true(fabs(all[i].cost - cost) < 1e-12 && fastest->seconds <= all[i].seconds);
            assert_true(all[i].seconds > limit || chosen->cost <= cost + 1e-12);
            assert_int_equal(all[i].on_front, !is_beaten(all, count, i));
        }
    }
}

TEST(the_first_samples_of_two_knobs_are_the_corners_and_the_centre) {
    ew_setting grid[20];
    size_t picked[20];
    for (int row = 0; row < 5; row++)
        for (int column = 0; column < 4; column++)
            grid[4 * row + column] = (ew_setting){.knobs = {1000 + 100 * row, 4000 + 500 * column}};
    assert_int_equal(ew_settings_to_sample(grid, 20, picked), 5);
    assert_memory_equal(picked, ((size_t[]){19, 10, 3, 16, 0}), 5 * sizeof *picked);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(least_squares_meet_the_conditions_of_an_optimum),
        cmocka_unit_test(no_point_of_a_grid_beats_meis_best),
        cmocka_unit_test(a_budget_of_exactly_the_fastest_time_is_met),
        cmocka_unit_test(the_choice_is_the_cheapest_within_the_limits),
        cmocka_unit_test(the_first_samples_of_two_knobs_are_the_corners_and_the_centre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
