/* The portable functions, against libm in extended precision. */
#include <float.h>

#include "kernels/optimize/more_maths.h"
#include "kernels/optimize/noise.h"
#include "tests/core/testing.h"

enum { SAMPLES = 4000 };

typedef struct unary {
    const char *name;
    double (*ours)(double);
    long double (*exact)(long double);
    double largest, ulps;
} unary;

typedef struct binary {
    const char *name;
    double (*ours)(double, double);
    long double (*exact)(long double, long double);
    double ulps;
} binary;

#define UNARY(name, ours, largest, ulps)                                                           \
    { #name, ours, name##l, largest, ulps }
static const unary unaries[] = {
    UNARY(exp, ew_exp64, 750, 1.5),      UNARY(log, ew_log64, 1e308, 1.5),
    UNARY(sin, ew_sin64, 1e13, 3),       UNARY(cos, ew_cos64, 1e13, 3),
    UNARY(tan, ew_tan64, 1e13, 5),       UNARY(expm1, ew_expm1_64, 750, 5),
    UNARY(exp2, ew_exp2_64, 1100, 2),    UNARY(log1p, ew_log1p64, 1e308, 2),
    UNARY(log2, ew_log2_64, 1e308, 2.5), UNARY(log10, ew_log10_64, 1e308, 3),
    UNARY(cbrt, ew_cbrt64, 1e308, 1.5),  UNARY(atan, ew_atan64, 1e308, 2.5),
    UNARY(asin, ew_asin64, 1.1, 4),      UNARY(acos, ew_acos64, 1.1, 4),
    UNARY(sinh, ew_sinh64, 750, 5),      UNARY(cosh, ew_cosh64, 750, 4),
    UNARY(tanh, ew_tanh64, 750, 5)};
static const binary binaries[] = {{"pow", ew_pow64, powl, 8},
                                  {"atan2", ew_atan2_64, atan2l, 3},
                                  {"hypot", ew_hypot64, hypotl, 1.5},
                                  {"fmin", ew_fmin64, fminl, 0},
                                  {"fmax", ew_fmax64, fmaxl, 0}};
static const double specials[] = {0,  -0.0, 1,      -1,     2,       -3,       0.5,       -0.5,
                                  10, 1e-9, 5e-324, 1e-310, DBL_MAX, INFINITY, -INFINITY, NAN};
enum { SPECIALS = sizeof specials / sizeof *specials };

static double ulps_off(double found, long double exact) {
    double rounded = (double)exact;
    if (!isfinite(rounded) || !isfinite(found))
        return found == rounded || (isnan(found) && isnan(rounded)) ? 0 : INFINITY;
    int power = rounded == 0 ? DBL_MIN_EXP - 1 : ilogb(rounded);
    return (double)(fabsl(found - exact) / ldexpl(1, (power < -1022 ? -1022 : power) - 52));
}

/* Half are spread evenly up to 8, and half evenly in their logarithm. */
static double sample(ew_random *random, double largest) {
    double share = 0x1p-32 * (ew_random_next(random) + 0x1p-32 * ew_random_next(random));
    double size = ew_random_below(random, 2) ? share * fmin(largest, 8)
                                             : largest * pow(1e-12 / sqrt(largest), 2 * share);
    return ew_random_below(random, 2) ? size : -size;
}

TEST(functions_of_one_argument_are_accurate) {
    ew_random random = ew_random_stream(1, 0, 0, 0);
    for (const unary *f = unaries; f < unaries + sizeof unaries / sizeof *f; f++) {
        for (int i = 0; i < SPECIALS + SAMPLES; i++) {
            double x = i < SPECIALS ? specials[i] : sample(&random, f->largest);
            double off = ulps_off(f->ours(x), f->exact(x));
            if (off > f->ulps && !(x == DBL_MAX && f->largest == 1e13))
                fail_msg("%s(%a) is %a, off by %g", f->name, x, f->ours(x), off);
        }
    }
}

TEST(functions_of_two_arguments_are_accurate) {
    ew_random random = ew_random_stream(2, 0, 0, 0);
    for (const binary *f = binaries; f < binaries + sizeof binaries / sizeof *f; f++) {
        for (int i = 0; i < SPECIALS * SPECIALS + SAMPLES; i++) {
            bool special = i < SPECIALS * SPECIALS;
            double x = special ? specials[i / SPECIALS] : sample(&random, 1e6);
            double y = special ? specials[i % SPECIALS] : sample(&random, 300);
            y = !special && i % 4 == 0 ? rint(y) : y;
            double off = ulps_off(f->ours(x, y), f->exact(x, y));
            if (off > f->ulps)
                fail_msg("%s(%a, %a) is %a, off by %g", f->name, x, y, f->ours(x, y), off);
        }
    }
}

TEST(what_users_expect_to_be_exact_is) {
    assert_true(ew_pow64(3, 2) == 9 && ew_pow64(2, 10) == 1024 && ew_pow64(-2, 3) == -8);
    assert_true(ew_cos64(0) == 1 && ew_sin64(0) == 0 && ew_exp64(0) == 1 && ew_log64(1) == 0);
    assert_true(ew_log2_64(8) == 3 && ew_cbrt64(27) == 3 && ew_hypot64(3, 4) == 5);
    assert_true(fabs(ew_sin64(1e300)) <= 1 && fabs(ew_cos64(-1e18)) <= 1);
}

TEST(half_turns_agree_with_the_sine) {
    ew_random random = ew_random_stream(3, 0, 0, 0);
    for (int i = 0; i < SAMPLES; i++) {
        double x = sample(&random, 1e9);
        long double angle = M_PIl * remainderl(x, 2);
        assert_true(fabsl(ew_sinpi64(x) - sinl(angle)) < 5e-16);
        assert_true(fabsl(ew_cospi64(x) - cosl(angle)) < 5e-16);
        assert_true(fabsl(ew_sinpi_squared(x) - sinl(angle) * sinl(angle)) < 1e-15);
    }
}

/* Neighbouring coordinates, and one coordinate's draws, must not go together. */
TEST(noise_is_uniform_in_pairs) {
    enum { CELLS = 16, DRAWS = 100000 };
    for (int neighbour = 0; neighbour < 2; neighbour++) {
        double counts[CELLS][CELLS] = {{0}}, expected = (double)DRAWS / (CELLS * CELLS), chi = 0;
        for (int i = 0; i < DRAWS; i++) {
            ew_noise noise = ew_noise_of(1, 0, 1, (uint32_t)i / 500);
            int j = 2 * (i % 500);
            counts[(int)(CELLS * ew_uniform_at(noise, j, 0))]
                  [(int)(CELLS * ew_uniform_at(noise, j + neighbour, !neighbour))]++;
        }
        for (int cell = 0; cell < CELLS * CELLS; cell++)
            chi += ew_square64(counts[cell / CELLS][cell % CELLS] - expected) / expected;
        assert_in_range((int)chi, 180, 340); /* 255 degrees of freedom */
    }
}

TEST(the_bell_and_the_heavy_tail_have_their_shapes) {
    enum { DRAWS = 50000 };
    ew_noise noise = ew_noise_of(1, 2, 3, 4);
    double mean = 0, variance = 0, within_one = 0, beyond_ten = 0;
    for (int i = 0; i < DRAWS; i++) {
        double bell = ew_bell(ew_noise_next(&noise)), tail = ew_heavy_tail(ew_noise_next(&noise));
        mean += bell / DRAWS;
        variance += bell * bell / DRAWS;
        within_one += (fabs(tail) < 1) / (double)DRAWS;
        beyond_ten += (tail > 10) / (double)DRAWS;
    }
    assert_true(fabs(mean) < 0.02 && fabs(variance - 1) < 0.03);
    assert_true(fabs(within_one - 0.5) < 0.01 && fabs(beyond_ten - atan(0.1) / M_PI) < 0.003);
}

TEST(a_shuffle_is_a_permutation_and_pairs_anyone) {
    for (int count = 1; count < 300; count++) {
        bool seen[300] = {0};
        for (int i = 0; i < count; i++)
            seen[ew_shuffled(ew_noise_of(1, 0, (uint64_t)count, 0), i, count)] = true;
        for (int i = 0; i < count; i++)
            assert_true(seen[i]);
    }
    enum { COUNT = 20, ROUNDS = 4000 };
    int partners[COUNT] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        ew_noise noise = ew_noise_of(1, 0, (uint64_t)round, 0);
        for (int i = 0; i < COUNT; i++)
            partners[ew_shuffled(noise, i ^ 1, COUNT)] += ew_shuffled(noise, i, COUNT) == 0;
    }
    for (int i = 1; i < COUNT; i++)
        assert_in_range(partners[i], ROUNDS / COUNT / 2, 2 * ROUNDS / COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_of_one_argument_are_accurate),
        cmocka_unit_test(functions_of_two_arguments_are_accurate),
        cmocka_unit_test(what_users_expect_to_be_exact_is),
        cmocka_unit_test(half_turns_agree_with_the_sine),
        cmocka_unit_test(noise_is_uniform_in_pairs),
        cmocka_unit_test(the_bell_and_the_heavy_tail_have_their_shapes),
        cmocka_unit_test(a_shuffle_is_a_permutation_and_pairs_anyone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
