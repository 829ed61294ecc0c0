/* One table of random cases drives every instruction set that this processor has. */
#include "kernels/random.h"
#include "made_table.h"
#include "runtime/cpu/isa.h"
#include "testing.h"

enum { FEATURES = 40, SUBSETS = 6 };

static void score_with(ew_isa isa, const ew_table *table, const ew_fitness_options *fitness,
                       const uint32_t *features, const size_t *starts, double *scores) {
    ew_runtime *runtime;
    ew_runtime_options machine = {.threads = 1, .isa = ew_isa_name(isa)};
    assert_int_equal(ew_runtime_new(&machine, &runtime, NULL), EW_OK);
    assert_int_equal(ew_score(runtime, table, fitness, features, starts, SUBSETS, scores, NULL),
                     EW_OK);
    ew_runtime_free(runtime);
}

static void draw_subsets(ew_random *random, uint32_t *features, size_t *starts) {
    starts[0] = 0;
    for (uint32_t subset = 0; subset < SUBSETS; subset++) {
        size_t end = starts[subset];
        for (uint32_t feature = 0; feature < FEATURES; feature++)
            if (feature == subset || ew_random_below(random, 25) < subset * subset)
                features[end++] = feature;
        starts[subset + 1] = end;
    }
}

TEST(every_instruction_set_gives_the_bits_of_plain_c) {
    for (uint32_t seed = 0; seed < 400; seed++) {
        ew_random random = ew_random_stream(seed, 1, 0, 0);
        ew_fitness_options fitness = {.kind = EW_FITNESS_MARGIN + seed % 4};
        uint32_t rows = 3 + seed / 4;
        fitness.neighbours = ew_random_below(&random, 2) ? 5 : 1 + ew_random_below(&random, 32);
        fitness.clusters = 2 + ew_random_below(&random, rows > 17 ? 15 : 1);
        table_recipe recipe = {.seed = seed, .rows = rows, .features = FEATURES, .informative = 5};
        if (fitness.kind != EW_FITNESS_REGRESSION)
            recipe.classes = 2 + ew_random_below(&random, seed % 3 ? 2 : rows);
        recipe.group_rows =
            ew_random_below(&random, 3) ? 0 : 1 + ew_random_below(&random, rows - 1);
        recipe.coarse = ew_random_below(&random, 2);
        recipe.messy = ew_random_below(&random, 3) == 0;
        made_table made = make_table(recipe);

        uint32_t features[FEATURES * SUBSETS];
        size_t starts[SUBSETS + 1];
        draw_subsets(&random, features, starts);
        double expected[2 * SUBSETS] = {0}, found[2 * SUBSETS] = {0};
        score_with(EW_ISA_PLAIN, &made.table, &fitness, features, starts, expected);
        for (size_t i = 0; i < SUBSETS; i++)
            assert_true(expected[i] >= 0 && expected[i] < 1e4);
        for (ew_isa isa = EW_ISA_PLAIN + 1, chosen; isa < EW_ISA_COUNT; isa++) {
            if (ew_isa_choose(ew_isa_name(isa), &chosen, NULL) != EW_OK)
                continue;
            score_with(isa, &made.table, &fitness, features, starts, found);
            assert_memory_equal(found, expected, sizeof found);
        }
        free_table(&made);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_gives_the_bits_of_plain_c),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
