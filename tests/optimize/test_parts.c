/* The quadratic programs against their conditions of optimality, and the archive against a list. */
#include "optimize/algorithms/sqp/qp.h"
#include "optimize/archive.h"
#include "support.h"

enum { N = 6, CONSTRAINTS = 9, EQUALITIES = 2 };

static double centred(ew_random *random) {
    return 2 * uniform(random) - 1;
}

/* All constraints hold at a hidden point, and the last is a copy of the one before it. */
static void draw_program(ew_qp *qp, ew_random *random) {
    double hidden[N];
    for (size_t i = 0; i < N; i++) {
        hidden[i] = centred(random);
        qp->lower[i] = hidden[i] - uniform(random);
        qp->upper[i] = hidden[i] + uniform(random);
    }
    for (size_t j = 0; j < CONSTRAINTS; j++) {
        double *normal = qp->normals + j * N;
        for (size_t i = 0; i < N; i++)
            normal[i] = j + 1 < CONSTRAINTS ? centred(random) : qp->normals[(j - 1) * N + i];
        double slack = j + EQUALITIES < CONSTRAINTS ? uniform(random) / 3 : 0;
        qp->offsets[j] = -qp->routines->dot(normal, hidden, N) - slack;
    }
}

/* A convex program is solved where Karush, Kuhn and Tucker's conditions hold. */
static void expect_optimal(const ew_qp *qp, const double *hessian, const double *gradient) {
    double slopes[N];
    for (size_t i = 0; i < N; i++)
        slopes[i] = gradient[i] + qp->routines->dot(hessian + i * N, qp->x, N);
    for (size_t j = 0; j < CONSTRAINTS; j++) {
        double value = qp->routines->dot(qp->normals + j * N, qp->x, N) + qp->offsets[j];
        if (j + EQUALITIES < CONSTRAINTS)
            assert_true(value < 1e-9 && qp->multipliers[j] > -1e-9 &&
                        fabs(value * qp->multipliers[j]) < 1e-8);
        else
            assert_true(fabs(value) < 1e-9);
        for (size_t i = 0; i < N; i++)
            slopes[i] += qp->multipliers[j] * qp->normals[j * N + i];
    }
    for (size_t i = 0; i < N; i++) {
        assert_true(qp->x[i] > qp->lower[i] - 1e-9 && qp->x[i] < qp->upper[i] + 1e-9);
        assert_true(slopes[i] < 1e-8 || qp->x[i] < qp->lower[i] + 1e-9);
        assert_true(slopes[i] > -1e-8 || qp->x[i] > qp->upper[i] - 1e-9);
    }
}

TEST(a_quadratic_program_is_solved_or_found_infeasible) {
    ew_store store = {0};
    ew_qp qp;
    ew_qp_take(&qp, &store, N, CONSTRAINTS, EQUALITIES, EW_ISA_PLAIN);
    for (uint32_t round = 0; round < 300; round++) {
        ew_random random = ew_random_stream(3, round, 0, 0);
        double root[N * N], hessian[N * N], factor[N * N], gradient[N];
        for (size_t i = 0; i < (size_t)N * N; i++) {
            root[i] = centred(&random);
            gradient[i % N] = 5 * centred(&random);
        }
        for (size_t i = 0; i < (size_t)N * N; i++)
            factor[i] = hessian[i] =
                qp.routines->dot(root + i / N * N, root + i % N * N, N) + 0.01 * (i % (N + 1) == 0);
        assert_true(ew_cholesky(qp.routines, factor, N));
        draw_program(&qp, &random);
        assert_true(ew_qp_solve(&qp, factor, gradient));
        expect_optimal(&qp, hessian, gradient);
        qp.offsets[round % CONSTRAINTS] += 100;
        assert_false(ew_qp_solve(&qp, factor, gradient));
    }
    ew_arena_free(&store.arena);
}

TEST(the_archive_finds_the_newest_row_of_each_point_that_it_still_holds) {
    enum { ADDED = 600 };
    double list[ADDED];
    ew_archive archive;
    ew_random random = ew_random_stream(4, 0, 0, 0);
    assert_true(ew_archive_init(&archive, 1, 1, 7));
    for (uint64_t count = 0, oldest = 0; count < ADDED; count++) {
        if (count == 200)
            assert_true(ew_archive_reserve(&archive, 23));
        if (count == 400) {
            ew_record record = {0};
            ew_archive_transfer(&archive, &record);
            ew_archive_free(&archive);
            record.reading = ew_archive_init(&archive, 1, 1, 1);
            ew_archive_transfer(&archive, &record);
            ew_record_free(&record);
        }
        double *point = &list[count];
        *point = ew_random_below(&random, 30);
        uint64_t expected = EW_NO_ROW, key = ew_archive_key(&archive, point);
        for (uint64_t row = oldest; row < count; row++)
            expected = list[row] == *point ? row : expected;
        assert_int_equal(ew_archive_find(&archive, point, key), expected);
        assert_true(expected == EW_NO_ROW ||
                    ew_archive_row(&archive, expected)[1] == (double)expected);
        *ew_archive_add(&archive, point, key) = (double)count;
        oldest += count + 1 - oldest > (count < 200 ? 7 : 23);
    }
    ew_archive_free(&archive);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quadratic_program_is_solved_or_found_infeasible),
        cmocka_unit_test(the_archive_finds_the_newest_row_of_each_point_that_it_still_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
