/* What the evaluations are spent on, and how few of them a search needs. */
#include <stdlib.h>
#include <unistd.h>

#include "support.h"

enum { MOST_CALLS = 4000, MOST_VARIABLES = 12 };

/* Wraps a function, and keeps its points. */
static struct {
    double (*function)(const double *x);
    double scale, offset, noise, failures;
    size_t variables, count;
    double points[MOST_CALLS][MOST_VARIABLES];
    ew_random random;
} calls;

static void recorded(const double *x, double *outputs, void *user) {
    (void)user;
    memcpy(calls.points[calls.count++ % MOST_CALLS], x, calls.variables * sizeof *x);
    *outputs = calls.scale * calls.function(x) + calls.offset;
    *outputs += calls.noise * sqrt(12) * (uniform(&calls.random) - 0.5);
    *outputs = uniform(&calls.random) < calls.failures ? NAN : *outputs;
}

static ew_optimize_problem record(double (*function)(const double *x), uint32_t variables) {
    memset(&calls, 0, sizeof calls);
    calls.function = function;
    calls.scale = 1;
    calls.variables = variables;
    calls.random = ew_random_stream(9, 0, 0, 0);
    return problem_of(recorded, variables);
}

static int by_bytes(const void *first, const void *second) {
    return memcmp(first, second, sizeof *calls.points);
}

static void expect_no_point_twice(void) {
    assert_in_range(calls.count, 1, MOST_CALLS);
    qsort(calls.points, calls.count, sizeof *calls.points, by_bytes);
    for (size_t i = 1; i < calls.count; i++)
        assert_int_not_equal(by_bytes(calls.points[i - 1], calls.points[i]), 0);
}

static double bowl(const double *x) {
    double sum = 0;
    for (size_t i = 0; i < calls.variables; i++)
        sum += (x[i] - 2) * (x[i] - 2);
    return sum;
}

static double valley(const double *x) {
    double sum = 0;
    for (size_t i = 0; i + 1 < calls.variables; i++)
        sum += 100 * pow(x[i + 1] - x[i] * x[i], 2) + pow(1 - x[i], 2);
    return sum;
}

/* It has a corner of the box, cliffs and a cusp, and no noise. */
static double rough(const double *x) {
    return x[0] + floor(fabs(x[1] + x[2])) + sqrt(fabs(x[2] - x[3] - 1));
}

TEST(no_point_is_paid_for_twice) {
    for (size_t i = 0; strcmp(ew_algorithm_name(i), "nsga2") != 0; i++) {
        for (uint32_t islands = 1; islands <= 2; islands++) {
            ew_optimize_problem problem = record(rough, 4);
            ew_optimize_options options = options_of(ew_algorithm_name(i), MOST_CALLS);
            problem.integer = (const bool[]){islands == 2, true, islands == 2, islands == 2};
            options.islands = islands;
            options.population = 20 * (islands - 1);
            ew_optimum *optimum = solve(&problem, &options);
            assert_int_equal(optimum->noise.repeats, 0);
            assert_true(i > 0 || islands > 1 || calls.count == MOST_CALLS);
            ew_optimum_free(optimum);
            expect_no_point_twice();
        }
    }
}

TEST(a_finite_space_ends_when_it_is_exhausted) {
    for (uint32_t variables = 1, points = 11; variables <= 3; variables++, points *= 11) {
        ew_optimize_problem problem = record(valley, variables);
        ew_optimize_options options = options_of(NULL, 0);
        problem.integer = (const bool[]){true, true, true};
        ew_optimum *optimum = solve(&problem, &options);
        assert_int_equal(optimum->stop, EW_STOP_EXHAUSTED);
        assert_int_equal(optimum->evaluations, points);
        assert_int_equal(calls.count, points);
        ew_optimum_free(optimum);
        expect_no_point_twice();
    }
}

TEST(a_resumed_run_may_have_a_larger_budget) {
    for (size_t i = 0; strcmp(ew_algorithm_name(i), "nsga2") != 0; i++) {
        char path[] = "checkpoint-XXXXXX";
        close(mkstemp(path));
        ew_optimize_problem problem = record(valley, 4);
        ew_optimize_options options = options_of(ew_algorithm_name(i), 101);
        options.checkpoint = path;
        ew_optimum *first = solve(&problem, &options);
        options.resume = true;
        options.evaluations = 3000;
        ew_optimum *second = solve(&problem, &options);
        assert_int_equal(second->evaluations, 3000);
        assert_true(second->solutions->f[0] < (i ? first->solutions->f[0] : 1e-8));
        expect_no_point_twice();
        options.evaluations = 100;
        expect_refusal(&problem, &options, "a different --evaluations");
        ew_optimum_free(first);
        ew_optimum_free(second);
        unlink(path);
    }
}

static uint64_t evaluations_to(ew_optimize_problem problem, uint64_t budget, double target) {
    ew_optimize_options options = options_of(NULL, budget);
    options.target = target;
    ew_optimum *optimum = solve(&problem, &options);
    uint64_t evaluations = optimum->evaluations;
    assert_int_equal(optimum->stop, EW_STOP_TARGET);
    ew_optimum_free(optimum);
    return evaluations;
}

static double ripples(const double *x) {
    return valley(x) + 30 * pow(sin(3 * (x[0] + x[1] - x[2] - 1)), 2);
}

/* A power of 2 rounds nothing, so the points must be the very same. */
TEST(scaling_the_objective_changes_no_point) {
    static double expected[MOST_CALLS][MOST_VARIABLES];
    for (int round = 0; round < 2; round++) {
        ew_optimize_problem problem = record(ripples, 4);
        ew_optimize_options options = options_of(NULL, MOST_CALLS);
        calls.scale = round ? 0x1p-40 : 1;
        ew_optimum_free(solve(&problem, &options));
        if (round == 0)
            memcpy(expected, calls.points, sizeof expected);
    }
    assert_memory_equal(calls.points, expected, sizeof expected);
}

TEST(an_offset_costs_nothing) {
    uint64_t plain = evaluations_to(record(valley, 8), MOST_CALLS, 1e-6);
    ew_optimize_problem problem = record(valley, 8);
    calls.offset = 1000;
    assert_in_range(evaluations_to(problem, MOST_CALLS, 1000 + 1e-6), 0.8 * plain, 1.2 * plain);
}

TEST(failed_probes_are_tried_again) {
    ew_optimize_problem problem = record(valley, 12);
    calls.failures = 0.2;
    evaluations_to(problem, 30000, 1e-8);
}

static double separable(const double *x) {
    double sum = 0;
    for (size_t i = 0; i < calls.variables; i++)
        sum += pow(x[i] - 1.3, 2) + 20 * pow(sin(M_PI * (x[i] - 1.3)), 2);
    return sum;
}

TEST(a_separable_function_is_searched_along_all_axes_at_once) {
    evaluations_to(record(separable, 10), 1000, 1e-8);
}

TEST(noise_is_noticed_and_the_best_is_a_fresh_average) {
    for (uint32_t seed = 1; seed <= 12; seed++) {
        ew_optimize_problem problem = record(bowl, 3);
        ew_optimize_options options = options_of(NULL, 2000);
        options.seed = seed;
        options.population = seed % 4 ? 0 : 30;
        options.target = -1;
        calls.noise = 1;
        if ((problem.noisy = seed % 3 == 0))
            problem.integer = (const bool[]){true, true, true};
        ew_optimum *optimum = solve(&problem, &options);
        ew_noise_report noise = optimum->noise;
        double truth = bowl(optimum->solutions->x);
        assert_int_equal(optimum->stop, EW_STOP_EVALUATIONS);
        assert_true(truth < 0.6 && noise.repeats >= 20 && fabs(noise.deviation - 1) < 0.3);
        assert_true(fabs(optimum->solutions->f[0] - truth) < 4 / sqrt(noise.repeats));
        ew_optimum_free(optimum);
    }
}

/* Problem 71 of Hock and Schittkowski, whose least value is 17.0140173. */
static void hs71(const double *x, double *outputs, void *user) {
    (void)user;
    outputs[0] = x[0] * x[3] * (x[0] + x[1] + x[2]) + x[2];
    outputs[1] = 25 - x[0] * x[1] * x[2] * x[3];
    outputs[2] = x[0] * x[0] + x[1] * x[1] + x[2] * x[2] + x[3] * x[3] - 40;
}

TEST(an_equality_is_met) {
    ew_optimize_problem problem = {.variables = 4,
                                   .constraints = 2,
                                   .equalities = 1,
                                   .lower = (const double[]){1, 1, 1, 1},
                                   .upper = (const double[]){5, 5, 5, 5},
                                   .function = hs71};
    ew_optimize_options options = options_of(NULL, 500);
    ew_optimum *optimum = solve(&problem, &options);
    double outputs[3];
    hs71(optimum->solutions->x, outputs, NULL);
    assert_true(optimum->feasible && outputs[1] <= 0 && fabs(outputs[2]) <= 1e-6);
    assert_true(fabs(outputs[0] - 17.0140173) < 1e-5);
    ew_optimum_free(optimum);
    problem.equalities = 3;
    expect_refusal(&problem, &options, "must include the 3 equalities");
}

/* Keane's bump, problem g02 of CEC 2006. Its least value is -0.80, and SQP alone ends near -0.4. */
static void bump(const double *x, double *outputs, void *user) {
    (void)user;
    double sum = 0, product = 1, weight = 0;
    outputs[1] = 1;
    for (int i = 0; i < 20; i++) {
        sum += pow(cos(x[i]), 4);
        product *= pow(cos(x[i]), 2);
        weight += (i + 1) * x[i] * x[i];
        outputs[1] *= x[i];
    }
    outputs[0] = -fabs(sum - 2 * product) / sqrt(weight);
    outputs[1] = 0.75 - outputs[1];
}

TEST(restarts_of_sqp_leave_room_for_many_basins) {
    double lower[20] = {0}, upper[20];
    for (int i = 0; i < 20; i++)
        upper[i] = 10;
    evaluations_to(
        (ew_optimize_problem){
            .variables = 20, .constraints = 1, .lower = lower, .upper = upper, .function = bump},
        50000, -0.6);
}

/* A fit of saturation, whose two numbers differ by six orders of magnitude. */
static double misfit(const double *x) {
    double sum = 0;
    for (int time = 50; time < 800; time += 50)
        sum += pow(x[0] * (1 - exp(-x[1] * time)) - 240 * (1 - exp(-5e-4 * time)), 2);
    return sum;
}

TEST(the_first_steps_follow_a_start_within_loose_bounds) {
    ew_optimize_problem problem = record(misfit, 2);
    ew_optimize_options options = options_of(NULL, 1000);
    problem.lower = (const double[]){-1e6, -1e6};
    problem.upper = (const double[]){1e6, 1e6};
    options.starts = (const double[]){500, 1e-4};
    options.start_count = 1;
    ew_optimum *optimum = solve(&problem, &options);
    assert_true(fabs(optimum->solutions->x[0] - 240) < 1e-3);
    ew_optimum_free(optimum);
}

/* With a ripple far finer than the bowl, differences mislead and a quadratic fit does not. */
static double turned_bowl(const double *x) {
    double sum = pow(x[0] + x[1] - 1, 2) + 300 * pow(x[1] - x[2], 2) + 1e4 * pow(x[0] - x[2], 2);
    return sum * (1 + 0.01 * sin(1e4 * x[0] / sqrt(sum + 1e-30)));
}

TEST(a_small_budget_gets_a_surrogate) {
    uint64_t with = evaluations_to(record(turned_bowl, 3), 3000, 1e-8);
    assert_true(2 * with < evaluations_to(record(turned_bowl, 3), 3001, 1e-8));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_point_is_paid_for_twice),
        cmocka_unit_test(a_finite_space_ends_when_it_is_exhausted),
        cmocka_unit_test(a_resumed_run_may_have_a_larger_budget),
        cmocka_unit_test(scaling_the_objective_changes_no_point),
        cmocka_unit_test(an_offset_costs_nothing),
        cmocka_unit_test(failed_probes_are_tried_again),
        cmocka_unit_test(a_separable_function_is_searched_along_all_axes_at_once),
        cmocka_unit_test(noise_is_noticed_and_the_best_is_a_fresh_average),
        cmocka_unit_test(an_equality_is_met),
        cmocka_unit_test(restarts_of_sqp_leave_room_for_many_basins),
        cmocka_unit_test(the_first_steps_follow_a_start_within_loose_bounds),
        cmocka_unit_test(a_small_budget_gets_a_surrogate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
