/* The parts of CMA-ES, against plain formulas. */
#include "optimize/algorithms/cmaes/cmaes.h"
#include "support.h"

enum { N = 21 };

TEST(normals_follow_the_normal_distribution) {
    enum { COUNT = 200001 };
    static double drawn[COUNT];
    ew_random random = ew_random_stream(1, 2, 3, 4);
    ew_routines_plain.normals(&random, drawn, COUNT);
    for (int step = -8; step <= 8; step++) {
        double limit = step / 2.0, expected = erfc(-limit / sqrt(2)) / 2, below = 0;
        for (size_t i = 0; i < COUNT; i++)
            below += drawn[i] < limit;
        assert_true(fabs(below / COUNT - expected) < 4 * sqrt(expected * (1 - expected) / COUNT));
    }
    for (size_t lag = 1; lag <= 128; lag *= 2)
        assert_true(fabs(ew_routines_plain.dot(drawn, drawn + lag, COUNT - lag)) < 4 * sqrt(COUNT));
}

static double covariance(const ew_cma *cma, size_t i, size_t j) {
    double sum = 0;
    for (size_t k = 0; k < N; k++)
        sum += cma->factor[k * N + i] * cma->factor[k * N + j];
    return cma->scale[i] * sum * cma->scale[j];
}

/* C becomes (1 - shrink) C + the sum of share y y', for the steps y that were sampled. */
TEST(the_factor_follows_the_covariance_update) {
    enum { ROWS = 5 };
    ew_optimize_problem box = problem_of(NULL, N);
    ew_space space = {N, 1, 0, box.lower, box.upper, .integer = NULL};
    ew_cma *cma = ew_full_cmaes_algorithm.create(
        &(ew_island_plan){.space = &space, .population = ROWS}, EW_ISA_PLAIN);
    ew_random random = ew_random_stream(1, 0, 0, 0);
    for (int round = 0; round < 20; round++) {
        double expected[N][N], steps[ROWS][N];
        ew_routines_plain.normals(&random, cma->normals, (size_t)ROWS * N);
        for (size_t k = 0; k < ROWS; k++) {
            cma->shares[k] = k < 3 ? 0.1 : -0.005;
            ew_cma_shape(cma, cma->normals + k * N, steps[k]);
        }
        for (size_t cell = 0; cell < (size_t)N * N; cell++) {
            size_t i = cell / N, j = cell % N;
            expected[i][j] = 0.8 * covariance(cma, i, j);
            for (size_t k = 0; k < ROWS; k++)
                expected[i][j] +=
                    cma->shares[k] * cma->scale[i] * steps[k][i] * cma->scale[j] * steps[k][j];
        }
        ew_cma_unshape(cma, steps[0]);
        for (size_t i = 0; i < N; i++)
            assert_true(fabs(steps[0][i] - cma->normals[i]) < 1e-9);
        ew_cma_gather(cma, ROWS, 0.2);
        ew_cma_factor(cma);
        for (size_t cell = 0; cell < (size_t)N * N; cell++)
            assert_true(fabs(covariance(cma, cell / N, cell % N) - expected[cell / N][cell % N]) <
                        1e-9);
    }
    ew_full_cmaes_algorithm.destroy(cma);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(normals_follow_the_normal_distribution),
                                       cmocka_unit_test(the_factor_follows_the_covariance_update)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
