/* Searches reach optima that are known from analysis or from the literature. */
#include <stdio.h>
#include <stdlib.h>

#include "support.h"

/* Most of three seeds must get there. */
static void expect_within(ew_optimize_problem problem, const char *algorithm, uint64_t evaluations,
                          double target) {
    ew_optimize_options options = options_of(algorithm, evaluations);
    int reached = 0;
    options.target = target;
    for (options.seed = 1; options.seed <= 3 && reached < 2; options.seed++) {
        ew_optimum *optimum = solve(&problem, &options);
        reached += optimum->stop == EW_STOP_TARGET && optimum->feasible;
        ew_optimum_free(optimum);
    }
    assert_true(reached >= 2);
}

static void expect_solved(const char *name, uint32_t variables, const char *algorithm,
                          uint64_t evaluations) {
    ew_optimize_problem problem = {0};
    ew_problem_options named = {.name = name, .variables = variables, .shift = 7, .offset = 1000};
    assert_int_equal(ew_objective_from_problem(&named, &problem.objective, NULL), EW_OK);
    expect_within(problem, algorithm, evaluations, 1000 + 1e-8);
    ew_objective_free(problem.objective);
}

TEST(the_default_solves_shifted_problems) {
    expect_solved("rosenbrock", 30, NULL, 300000);
    expect_solved("rastrigin", 30, NULL, 300000);
    expect_solved("ridge", 70, NULL, 140000);
    expect_solved("rosenbrock", 2, NULL, 1500);
}

/* A condition of a million, turned by a reflection. */
static void turned_ellipsoid(const double *x, double *outputs, void *user) {
    double along = 0;
    for (size_t i = 0; i < 10; i++)
        along += x[i] - 1;
    *outputs = user ? *(const double *)user : 0;
    for (int i = 0; i < 10; i++)
        *outputs += pow(1e6, i / 9.0) * pow(x[i] - 1 - along / 5, 2);
}

TEST(cmaes_learns_correlations_and_scales_and_restarts) {
    expect_within(problem_of(turned_ellipsoid, 10), "cmaes", 7000, 1e-8);
    expect_solved("ellipsoid", 200, "cmaes", 70000);
    expect_solved("rastrigin", 5, "cmaes", 100000);
}

TEST(an_offset_does_not_stop_the_default) {
    ew_optimize_problem problem = problem_of(turned_ellipsoid, 10);
    problem.user = &(double){-1e4};
    expect_within(problem, NULL, 25000, -1e4 + 1e-7);
}

static void rounded_valley(const double *x, double *outputs, void *user) {
    char digits[32];
    (void)user;
    snprintf(digits, sizeof digits, "%.6g",
             1 + 100 * pow(x[1] - x[0] * x[0], 2) + pow(1 - x[0], 2));
    *outputs = strtod(digits, NULL);
}

TEST(six_digits_are_enough) {
    expect_within(problem_of(rounded_valley, 2), NULL, 2000, 1);
}

static void slope(const double *x, double *outputs, void *user) {
    (void)user;
    *outputs = 0;
    for (size_t i = 0; i < 20; i++)
        *outputs += i % 2 ? x[i] : -2 * x[i];
}

TEST(an_optimum_in_a_corner_is_reached) {
    expect_within(problem_of(slope, 20), NULL, 2000, -150);
    expect_within(problem_of(slope, 20), "cmaes", 2000, -150);
}

/* Problem g06 of CEC 2006: a feasible crescent of 0.007% of the box. */
static void crescent(const double *x, double *outputs, void *user) {
    (void)user;
    outputs[0] = pow(x[0] - 10, 3) + pow(x[1] - 20, 3);
    outputs[1] = 100 - pow(x[0] - 5, 2) - pow(x[1] - 5, 2);
    outputs[2] = pow(x[0] - 6, 2) + pow(x[1] - 5, 2) - 82.81;
}

/* Sandgren's pressure vessel, with plates in sixteenths of an inch. */
static void vessel(const double *x, double *outputs, void *user) {
    (void)user;
    double shell = x[0] / 16, head = x[1] / 16, radius = x[2], length = x[3];
    outputs[0] = 0.6224 * shell * radius * length + 1.7781 * head * radius * radius +
                 3.1661 * shell * shell * length + 19.84 * shell * shell * radius;
    outputs[1] = 0.0193 * radius - shell;
    outputs[2] = 0.00954 * radius - head;
    outputs[3] = 1 - M_PI * radius * radius * (length + 4 * radius / 3) / 1296000;
}

TEST(constraints_and_integers_reach_the_published_optima) {
    expect_within((ew_optimize_problem){.variables = 2,
                                        .constraints = 2,
                                        .lower = (const double[]){13, 0},
                                        .upper = (const double[]){100, 100},
                                        .function = crescent},
                  NULL, 20000, -6961.8138);
    expect_within((ew_optimize_problem){.variables = 4,
                                        .constraints = 3,
                                        .lower = (const double[]){1, 1, 10, 10},
                                        .upper = (const double[]){99, 99, 200, 200},
                                        .integer = (const bool[]){true, true, false, false},
                                        .function = vessel},
                  NULL, 100000, 6059.715);
}

static void expect_hypervolume(const char *name, double least, double most) {
    ew_optimize_problem problem = {0};
    ew_objective_from_problem(&(ew_problem_options){.name = name}, &problem.objective, NULL);
    ew_optimize_options options = options_of(NULL, 25000);
    options.reference = (const double[]){1.1, 1.1, 1.1};
    ew_optimum *optimum = solve(&problem, &options);
    assert_true(optimum->hypervolume > least && optimum->hypervolume < most);
    ew_optimum_free(optimum);
    ew_objective_free(problem.objective);
}

/* The upper limits are the volumes of the true fronts. */
TEST(nsga2_nears_the_true_fronts) {
    expect_hypervolume("zdt1", 0.871, 1.21 - 1.0 / 3);
    expect_hypervolume("zdt4", 0.868, 1.21 - 1.0 / 3);
    expect_hypervolume("dtlz2", 0.74, 1.331 - M_PI / 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_solves_shifted_problems),
        cmocka_unit_test(cmaes_learns_correlations_and_scales_and_restarts),
        cmocka_unit_test(an_offset_does_not_stop_the_default),
        cmocka_unit_test(six_digits_are_enough),
        cmocka_unit_test(an_optimum_in_a_corner_is_reached),
        cmocka_unit_test(constraints_and_integers_reach_the_published_optima),
        cmocka_unit_test(nsga2_nears_the_true_fronts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
