/* Awkward functions, bounds and options, with every algorithm. */
#include "support.h"

typedef enum shape { BOWL, HOLED, VOID, FLAT, HUGE_VALUES, SHAPES } shape;

/* Watches what the function is given. */
typedef struct witness {
    ew_optimize_problem problem;
    shape shape;
    uint64_t calls;
    double least, first[3];
} witness;

static void watched(const double *x, double *outputs, void *user) {
    witness *seen = user;
    const ew_optimize_problem *problem = &seen->problem;
    for (size_t k = 0; k < problem->objectives; k++) {
        double sum = 0;
        for (size_t i = 0; i < problem->variables; i++) {
            assert_true(x[i] >= problem->lower[i] && x[i] <= problem->upper[i]);
            assert_true(!problem->integer || !problem->integer[i] || x[i] == floor(x[i]));
            sum += (x[i] - (double)k) * (x[i] - (double)k);
        }
        const double holes[] = {NAN, INFINITY, -INFINITY};
        const double values[SHAPES] = {sum, x[0] < 3 ? holes[seen->calls % 3] : sum, NAN, 7,
                                       x[0] < 0 ? -1e308 / (1 + sum) : 1.7e308};
        outputs[k] = values[seen->shape];
    }
    if (seen->calls++ == 0)
        memcpy(seen->first, x, (problem->variables < 3 ? 1 : 3) * sizeof *x);
    seen->least = isfinite(*outputs) ? fmin(seen->least, *outputs) : seen->least;
}

static ew_optimize_problem *watch(witness *seen, shape kind, size_t objectives) {
    *seen = (witness){.problem = problem_of(watched, 3), .shape = kind, .least = INFINITY};
    seen->problem.objectives = (uint32_t)objectives;
    seen->problem.user = seen;
    return &seen->problem;
}

static const char *name;
static witness seen;

TEST(the_best_is_finite_where_the_function_fails_on_most_of_the_box) {
    EACH_ALGORITHM(name, objectives) {
        ew_optimize_options options = options_of(name, 6000);
        ew_optimum *optimum = solve(watch(&seen, HOLED, objectives), &options);
        assert_true(optimum->solutions->f[0] == seen.least && seen.least < 9.2);
        ew_optimum_free(optimum);
    }
}

TEST(a_function_that_fails_everywhere_is_a_failure_that_says_so) {
    EACH_ALGORITHM(name, objectives) {
        ew_optimize_options options = options_of(name, 1000);
        expect_refusal(watch(&seen, VOID, objectives), &options, "NaN or infinite at all 1000");
    }
}

TEST(equal_bounds_keep_a_variable_exact) {
    const double lower[] = {0.1, 0.7, -1e-300}, upper[] = {0.1, 5, -1e-300};
    EACH_ALGORITHM(name, objectives) {
        for (uint32_t variables = 1; variables <= 3; variables += 2) {
            ew_optimize_problem *problem = watch(&seen, BOWL, objectives);
            ew_optimize_options options = options_of(name, 3000);
            problem->variables = variables;
            problem->lower = lower;
            problem->upper = upper;
            ew_optimum *optimum = solve(problem, &options);
            assert_true(optimum->solutions->x[0] == 0.1);
            assert_true(variables == 1 || optimum->solutions->x[1] < 0.701);
            ew_optimum_free(optimum);
        }
    }
}

TEST(a_start_is_tried_first_and_one_outside_the_box_is_refused) {
    EACH_ALGORITHM(name, objectives) {
        double start[] = {-5, 0.125, 4.99};
        ew_optimize_options options = options_of(name, 500);
        options.starts = start;
        options.start_count = 1;
        ew_optimum_free(solve(watch(&seen, BOWL, objectives), &options));
        assert_memory_equal(seen.first, start, sizeof start);
        start[2] = 5.01;
        expect_refusal(watch(&seen, BOWL, objectives), &options, "variable 3 is 5.01");
        start[2] = NAN;
        expect_refusal(&seen.problem, &options, "outside the bounds");
        assert_int_equal(seen.calls, 0);
    }
}

TEST(a_run_in_which_all_tie_repeats_exactly) {
    EACH_ALGORITHM(name, objectives) {
        ew_optimize_options options = options_of(name, 3000);
        options.islands = 3;
        options.migration_interval = 2;
        uint64_t first = digest_of(solve(watch(&seen, FLAT, objectives), &options));
        assert_int_equal(digest_of(solve(watch(&seen, FLAT, objectives), &options)), first);
    }
}

TEST(a_population_of_one_to_five_finishes_or_is_refused) {
    EACH_ALGORITHM(name, objectives) {
        ew_optimize_options options = options_of(name, 601);
        uint32_t least = strstr("pso cso nsga2", name) ? 2 : 4;
        for (options.population = 1; options.population <= 5; options.population++) {
            ew_optimize_problem *problem = watch(&seen, BOWL, objectives);
            if (options.population < least)
                expect_refusal(problem, &options, "needs a population of at least");
            else
                ew_optimum_free(solve(problem, &options));
            assert_in_range(seen.calls, options.population >= least,
                            options.population < least ? 0 : 601);
        }
    }
}

TEST(any_box_and_budget_is_kept_to_and_the_best_is_never_lost) {
    const double widths[] = {0, 1e-300, 1e-9, 1, 30, 1e15, 1e99};
    EACH_ALGORITHM(name, objectives) {
        for (uint32_t round = 0; round < 24; round++) {
            ew_random random = ew_random_stream(5, round, 0, 0);
            ew_optimize_problem *problem = watch(&seen, round % 2 ? BOWL : HUGE_VALUES, objectives);
            double lower[3], upper[3];
            bool integer[3];
            for (size_t i = 0; i < 3; i++) {
                double width = widths[ew_random_below(&random, 7)];
                lower[i] = -width * uniform(&random) + 100.0 * ew_random_below(&random, 2);
                upper[i] = lower[i] + width;
                integer[i] = width >= 1 && width <= 1e9 && ew_random_below(&random, 2);
            }
            problem->lower = lower;
            problem->upper = upper;
            problem->integer = integer;
            ew_optimize_options options = options_of(name, 3 + round * round * 5);
            options.islands = 1 + round % 3;
            ew_optimum *optimum = solve(problem, &options);
            assert_in_range(seen.calls, 1, options.evaluations);
            assert_true(optimum->evaluations == options.evaluations ||
                        optimum->stop == EW_STOP_EXHAUSTED);
            assert_true(optimum->solutions->f[0] == seen.least);
            ew_optimum_free(optimum);
        }
    }
}

static ew_stop stop_of(shape kind, size_t objectives, ew_optimize_options options) {
    ew_optimum *optimum = solve(watch(&seen, kind, objectives), &options);
    ew_stop stop = optimum->stop;
    assert_true(stop != EW_STOP_TARGET || optimum->solutions->f[0] <= options.target);
    assert_true(stop != EW_STOP_STALL ||
                optimum->generations <= (strcmp(name, "portfolio") ? 50 : 200));
    assert_true(stop != EW_STOP_GENERATIONS || optimum->generations == options.generations);
    ew_optimum_free(optimum);
    return stop;
}

static bool say_stop(const ew_progress *progress, void *user) {
    return user != NULL && progress->done < 0;
}

TEST(each_rule_stops_a_search) {
    EACH_ALGORITHM(name, objectives) {
        ew_optimize_options endless = options_of(name, 1000000000000), options = endless;
        options.stall = 30;
        assert_int_equal(stop_of(FLAT, objectives, options), EW_STOP_STALL);
        options = endless;
        options.seconds = 1e-3;
        assert_int_equal(stop_of(BOWL, objectives, options), EW_STOP_TIME);
        options = endless;
        options.generations = 17;
        assert_int_equal(stop_of(BOWL, objectives, options), EW_STOP_GENERATIONS);
        options = endless;
        options.progress = say_stop;
        assert_int_equal(stop_of(BOWL, objectives, options), EW_STOP_INTERRUPTED);
        options = endless;
        options.target = 1e-3;
        if (objectives == 1)
            assert_int_equal(stop_of(BOWL, objectives, options), EW_STOP_TARGET);
    }
}

static bool give_up(const double *points, size_t count, double *outputs, void *user) {
    (void)user;
    outputs[count - 1] = points[0];
    return false;
}

TEST(a_batch_that_gives_up_leaves_the_best_so_far) {
    ew_optimize_problem problem = problem_of(NULL, 2);
    ew_optimize_options options = options_of(NULL, 1000);
    problem.batch = give_up;
    ew_optimum *optimum = solve(&problem, &options);
    assert_int_equal(optimum->stop, EW_STOP_INTERRUPTED);
    assert_true(isfinite(optimum->solutions->f[0]) && optimum->evaluations < 20);
    ew_optimum_free(optimum);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_is_finite_where_the_function_fails_on_most_of_the_box),
        cmocka_unit_test(a_function_that_fails_everywhere_is_a_failure_that_says_so),
        cmocka_unit_test(equal_bounds_keep_a_variable_exact),
        cmocka_unit_test(a_start_is_tried_first_and_one_outside_the_box_is_refused),
        cmocka_unit_test(a_run_in_which_all_tie_repeats_exactly),
        cmocka_unit_test(a_population_of_one_to_five_finishes_or_is_refused),
        cmocka_unit_test(any_box_and_budget_is_kept_to_and_the_best_is_never_lost),
        cmocka_unit_test(each_rule_stops_a_search),
        cmocka_unit_test(a_batch_that_gives_up_leaves_the_best_so_far)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
