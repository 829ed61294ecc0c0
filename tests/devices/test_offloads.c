/* test_offloads ID TABLES: the steps that a job hands to a device give the CPU's bits. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/random.h"
#include "select/offloads.h"
#include "select/prepare/condense.h"
#include "select/screen/pairs.h"
#include "select/screen/sign_products.h"
#include "tests/core/made_table.h"
#include "tests/devices/support.h"

static ew_runtime *runtimes[2]; /* the CPU, and the device */
static uint32_t tables;

/* Every step counts as long enough for a device, so that small tables do. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
bool __real_ew_runtime_offload(ew_runtime *runtime, const ew_offload *offload);

bool __wrap_ew_runtime_offload(ew_runtime *runtime, const ew_offload *offload) {
    ew_offload longer = *offload;
    longer.seconds += 10;
    return __real_ew_runtime_offload(runtime, &longer);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static uint64_t count_offloads(void) {
    ew_worker_report report = ew_runtime_worker_report(runtimes[1], 1);
    if (report.failure)
        fail_msg("%s", report.failure);
    return report.offloads;
}

/* Columns that are constant, mostly zero, denormal, huge, wild, or mostly missing; and two
 * whose product has the sign of the target. */
static void spoil(made_table *made) {
    size_t rows = made->table.rows;
    float *values = made->values + 8 * rows;
    for (size_t row = 0; row < rows; row++) {
        values[row] = 3;
        values[rows + row] = row % 20 ? (row % 2 ? 0.0F : -0.0F) : (float)row;
        values[2 * rows + row] *= 1e-40F;
        values[3 * rows + row] = (float)(ew_mix(row) % 7) * 5e37F;
        values[4 * rows + row] *= row % 30 ? 1 : 1e20F;
        values[5 * rows + row] = row < 3 ? (float)row : NAN;
        values[8 * rows + row] = (float)(ew_mix(row + 1) % 1001) - 500;
        values[9 * rows + row] = values[8 * rows + row] * (made->target[row] > 0 ? 1.0F : -1.0F);
    }
}

typedef struct outcome {
    ew_problem problem;
    ew_screen screen;
    ew_pair_scan pairs;
    ew_designs designs;
    ew_arena memory;
} outcome;

static void prepare(ew_runtime *runtime, const ew_table *table, bool fits_gaps, outcome *own) {
    ew_select_options options = {.max_features = 10};
    ew_error error;
    assert_ok(ew_problem_init(&own->problem, table, NULL, &options.fitness, 1, &error), error);
    own->problem.table_id = ew_runtime_new_id(runtime);
    own->problem.fits_gaps = fits_gaps;
    uint32_t held_out = (uint32_t)table->rows / 5, *rows = ew_count_up(&own->memory, table->rows);
    ew_row_list tests = {rows, held_out};
    ew_row_list training = {rows + held_out, (uint32_t)table->rows - held_out};
    assert_ok(ew_screen_features(runtime, &own->problem, training, &options, &own->screen, &error),
              error);
    ew_scope scope = {.runtime = runtime, .problem = &own->problem, .options = &options};
    assert_ok(ew_scan_pairs(&scope, &own->screen, training, false, &own->pairs, &error), error);
    const ew_scaler *scaler = &own->screen.scaler;
    assert_true(ew_designs_init(&own->designs, scaler->kernels, scaler,
                                (ew_feature_list){own->screen.ranking, own->screen.useful},
                                training, tests, &own->memory));
}

static void assert_same(const outcome *known, const outcome *found, size_t features) {
    assert_memory_equal(found->screen.scaler.scales, known->screen.scaler.scales,
                        features * sizeof(ew_scale));
    assert_memory_equal(found->screen.ranking, known->screen.ranking, features * sizeof(uint32_t));
    assert_memory_equal(found->screen.q_values, known->screen.q_values, features * sizeof(float));
    assert_true(known->pairs.count > 0 || !ew_has_classes(&known->problem));
    assert_int_equal(found->pairs.count, known->pairs.count);
    for (size_t i = 0; i < known->pairs.count; i++)
        assert_memory_equal(&found->pairs.pairs[i], &known->pairs.pairs[i],
                            offsetof(ew_found_pair, repeats));
    ew_columns design = known->designs.training;
    assert_true(known->designs.condensed);
    assert_memory_equal(found->designs.training.values, design.values,
                        (size_t)design.count * design.stride * sizeof(float));
}

TEST(scales_ranks_pairs_and_products_are_those_of_the_cpu) {
    for (uint32_t seed = 0; seed < tables; seed++) {
        table_recipe recipe = {.seed = seed,
                               .rows = 101 + 13 * (seed % 7),
                               .features = 400 + 37 * seed,
                               .classes = seed % 3 == 2 ? 0 : 2,
                               .informative = 3,
                               .messy = seed % 4 == 1};
        made_table made = make_table(recipe);
        spoil(&made);
        outcome both[2] = {0};
        uint64_t before = count_offloads();
        for (size_t i = 0; i < 2; i++)
            prepare(runtimes[i], &made.table, recipe.messy, &both[i]);
        assert_int_equal(count_offloads() - before, recipe.messy ? 4 : 5);
        assert_same(&both[0], &both[1], recipe.features);
        for (size_t i = 0; i < 2; i++) {
            ew_screen_free(&both[i].screen);
            ew_problem_free(&both[i].problem);
            ew_arena_free(&both[i].memory);
        }
        free_table(&made);
    }
}

static int product_of(const ew_sign_products *all, size_t one, size_t other) {
    const size_t columns[] = {one, other};
    int product = 0;
    for (size_t row = 0; row < 4 * all->depth; row++) {
        int sign = row % 2 ? -1 : 1;
        for (size_t i = 0; i < 2; i++) {
            size_t strip = columns[i] / EW_SIGN_STRIP, lane = columns[i] % EW_SIGN_STRIP;
            uint8_t nibble = all->signs[(strip * all->depth + row / 4) * EW_SIGN_STRIP + lane];
            sign *= nibble >> row % 4 & 1 ? 1 : -1;
        }
        product += sign;
    }
    return abs(product);
}

static void assert_brute_force(const ew_sign_products *all, uint8_t *queries) {
    size_t columns = all->strips * EW_SIGN_STRIP;
    for (size_t column = 0; column < columns; column += 1 + columns / 40) {
        size_t best = 0;
        int most = product_of(all, column, 0);
        for (size_t other = 1; other / EW_SIGN_STRIP <= column / EW_SIGN_STRIP; other++) {
            int product = product_of(all, column, other);
            best = product > most ? other : best;
            most = product > most ? product : most;
        }
        assert_int_equal(all->strengths[column], most);
        assert_int_equal(ew_find_partner(all, column, queries), best);
    }
}

/* Depths of less than a word, and of more than the tensor cores take at once; several blocks, and
 * more partners than one group takes. */
TEST(each_strength_and_partner_is_that_of_brute_force) {
    static const size_t SHAPES[][3] = {{67, 3, 2}, {6, 19, 18}, {256, 2, 0}};
    for (size_t shape = 0; shape < (tables > 1 ? 3 : 1); shape++) {
        ew_arena memory = {0};
        size_t depth = SHAPES[shape][0], strips = SHAPES[shape][1];
        size_t columns = strips * EW_SIGN_STRIP;
        uint8_t *signs = ew_arena_allocate(&memory, columns + EW_SIGN_QUERIES, depth);
        for (size_t i = 0; i < columns * depth; i++)
            signs[i] = ew_mix(i + 1) % 16;
        float *strengths = ew_floats(&memory, 2 * columns);
        uint64_t before = count_offloads();
        for (size_t i = 0; i < 2; i++) {
            ew_kernels kernels = ew_kernels_of(runtimes[i]);
            ew_sign_products all = {&kernels,
                                    signs,
                                    depth,
                                    strips,
                                    strengths + i * columns,
                                    ew_arena_allocate(&memory, columns, sizeof(uint32_t)),
                                    SHAPES[shape][2]};
            assert_true(ew_multiply_signs(&all));
            assert_brute_force(&all, signs + columns * depth);
        }
        assert_int_equal(count_offloads() - before, SHAPES[shape][2] ? 3 : 1);
        assert_memory_equal(strengths, strengths + columns, columns * sizeof(float));
        ew_arena_free(&memory);
    }
}

int main(int count, char **arguments) {
    const char *devices[] = {"cpu", arguments[count - 2]};
    tables = (uint32_t)strtoul(arguments[count - 1], NULL, 10);
    for (size_t i = 0; i < 2; i++) {
        ew_error error;
        if (ew_runtime_new(&(ew_runtime_options){.threads = 3, .devices = devices[i]}, &runtimes[i],
                           &error) != EW_OK) {
            printf("skipped: %s\n", error.message);
            return EXIT_SKIPPED;
        }
        ew_runtime_expect_offloads(runtimes[i], ew_select_offloads, 1);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scales_ranks_pairs_and_products_are_those_of_the_cpu),
        cmocka_unit_test(each_strength_and_partner_is_that_of_brute_force)};
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    ew_runtime_free(runtimes[0]);
    ew_runtime_free(runtimes[1]);
    return failed;
}
