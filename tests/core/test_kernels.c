/* One table of random cases drives every instruction set that this processor has. */
#include <stdlib.h>

#include "kernels/random.h"
#include "made_table.h"
#include "runtime/backends/cpu/isa.h"
#include "select/maths/logarithm.h"
#include "select/models/nearest.h"
#include "select/screen/univariate.h"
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

static bool is_supported(ew_isa isa) {
    return ew_isa_choose(ew_isa_name(isa), &isa, NULL) == EW_OK;
}

TEST(every_instruction_set_gives_the_same_default_selection) {
    for (uint32_t classes = 0; classes < 4; classes += classes ? 1 : 2) {
        made_table made = make_table((table_recipe){.rows = 110,
                                                    .features = 301,
                                                    .classes = classes,
                                                    .informative = classes == 3 ? 30 : 0,
                                                    .messy = classes == 3,
                                                    .product = classes < 3});
        ew_select_options options = ew_select_defaults();
        options.folds = 2;
        options.max_features = 6;
        options.evaluations = 600;
        uint64_t digests[EW_ISA_COUNT] = {0};
        for (ew_isa isa = 0; isa < EW_ISA_COUNT; isa++) {
            if (!is_supported(isa))
                continue;
            ew_selection *selection =
                run_selection(&made.table, &options, (ew_runtime_options){.isa = ew_isa_name(isa)});
            digests[isa] = selection_digest(selection);
            assert_int_equal(digests[isa], digests[EW_ISA_PLAIN]);
            if (classes > 0)
                assert_int_equal(selection->options.fitness.kind,
                                 classes == 3 ? EW_FITNESS_RIDGE : EW_FITNESS_MARGIN);
            ew_selection_free(selection);
        }
        free_table(&made);
    }
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

TEST(the_sorting_network_sorts_each_lane) {
    enum { MOST = 150 };
    for (uint32_t rows = 0; rows < MOST; rows++) {
        float tile[MOST * EW_TILE], lanes[EW_TILE][MOST];
        ew_random random = ew_random_stream(rows, 3, 0, 0);
        for (uint32_t i = 0; i < rows * EW_TILE; i++)
            lanes[i % EW_TILE][i / EW_TILE] = tile[i] =
                (float)ew_random_below(&random, 2U << i % EW_TILE);
        ew_plain_kernels.sort_tile(tile, rows);
        for (uint32_t lane = 0; lane < EW_TILE; lane++)
            qsort(lanes[lane], rows, sizeof(float), compare_floats);
        for (uint32_t i = 0; i < rows * EW_TILE; i++)
            assert_true(tile[i] == lanes[i % EW_TILE][i / EW_TILE]);
    }
}

TEST(integer_products_are_exact_at_their_limits) {
    enum { DEPTH = 128, LIMIT = 2048, CELLS = EW_TILE * EW_TILE };
    static ew_pair sides[2][DEPTH * EW_TILE];
    ew_random random = ew_random_stream(0, 4, 0, 0);
    for (size_t i = 0; i < 4 * (size_t)DEPTH * EW_TILE; i++) {
        size_t place = i / 4;
        int value = place % EW_TILE < 2 ? LIMIT : (int)ew_random_below(&random, 2 * LIMIT) - LIMIT;
        sides[i % 2][place].terms[i / 2 % 2] = (int16_t)(place % 2 ? value : -value);
    }
    for (ew_isa isa = 0; isa < EW_ISA_COUNT; isa++) {
        float sums[CELLS] = {0};
        if (!is_supported(isa))
            continue;
        ew_kernels_for(isa)->multiply_pairs(sides[0], sides[1], DEPTH, sums, EW_TILE);
        for (size_t cell = 0; cell < CELLS; cell++) {
            int64_t expected = 0;
            for (size_t at = 0; at < (size_t)DEPTH * EW_TILE; at += EW_TILE)
                for (size_t term = 0; term < 2; term++)
                    expected += (int64_t)sides[0][at + cell / EW_TILE].terms[term] *
                                sides[1][at + cell % EW_TILE].terms[term];
            assert_true(sums[cell] == (float)expected);
        }
    }
}

TEST(the_rough_logarithm_is_close_to_libm) {
    for (int step = -3000; step < 3000; step++) {
        float x = expf((float)step / 137);
        assert_true(fabs(ew_rough_logarithm(x) - log((double)x)) < 3e-6);
    }
}

TEST(the_head_of_a_ranking_is_that_of_the_whole) {
    enum { COUNT = 3000 };
    static float merits[COUNT];
    static uint32_t whole[COUNT], head[COUNT];
    ew_random random = ew_random_stream(0, 5, 0, 0);
    for (size_t i = 0; i < COUNT; i++)
        merits[i] = (float)ew_random_below(&random, 700) - 100;
    assert_true(ew_rank_by_merit(merits, COUNT, COUNT, whole));
    for (size_t i = 1; i < COUNT; i++)
        assert_true(merits[whole[i - 1]] > merits[whole[i]] ||
                    (merits[whole[i - 1]] == merits[whole[i]] && whole[i - 1] < whole[i]));
    for (size_t wanted = 1; wanted < COUNT; wanted += wanted / 3 + 1) {
        assert_true(ew_rank_by_merit(merits, COUNT, wanted, head));
        assert_memory_equal(head, whole, wanted * sizeof *head);
    }
}

typedef struct neighbour_case {
    ew_points references, queries;
    int neighbours;
    size_t *checked;
} neighbour_case;

static void check_by_brute_force(const void *context, size_t query, const ew_nearest *found) {
    const neighbour_case *own = context;
    ew_nearest expected;
    ew_nearest_clear(&expected, EW_MAX_NEIGHBOURS);
    for (size_t row = 0; row < own->references.count; row++) {
        float distance = 0;
        for (size_t d = 0; d < own->queries.columns.count; d++)
            distance += powf(ew_column_at(own->queries.columns, d)[query] -
                                 ew_column_at(own->references.columns, d)[row],
                             2);
        ew_nearest_offer(&expected, EW_MAX_NEIGHBOURS, distance, (float)row);
    }
    assert_memory_equal(found->targets, expected.targets, (size_t)own->neighbours * sizeof(float));
    ++*own->checked;
}

/* Small whole numbers make ties common, and distances exact. */
static ew_points draw_points(ew_random *random, size_t dimensions, uint32_t count,
                             ew_arena *arena) {
    ew_points points = {ew_columns_new(dimensions, count, arena), count};
    for (size_t d = 0; d < dimensions; d++)
        for (size_t row = 0; row < count; row++)
            ew_column_at(points.columns, d)[row] = (float)ew_random_below(random, 4);
    return points;
}

TEST(nearest_neighbours_are_those_of_brute_force) {
    for (uint32_t seed = 0; seed < 24; seed++) {
        ew_random random = ew_random_stream(seed, 6, 0, 0);
        ew_arena memory = {0};
        size_t dimensions = seed % 8 == 3 ? 70 : 1 + seed % 8, checked = 0;
        neighbour_case own = {.neighbours = 1 + (int)ew_random_below(&random, 32),
                              .checked = &checked};
        own.references = draw_points(&random, dimensions, 1 + seed * seed * 3, &memory);
        own.queries = draw_points(&random, dimensions, 1 + ew_random_below(&random, 70), &memory);
        assert_true(ew_find_nearest(&ew_plain_kernels, own.references, own.queries,
                                    (uint32_t)own.neighbours, check_by_brute_force, &own));
        assert_int_equal(checked, own.queries.count);
        ew_arena_free(&memory);
    }
}

static int greatest_sign_product(const uint8_t *queries, size_t query, const uint8_t *strips,
                                 size_t strip_count, size_t depth) {
    int most = 0;
    for (size_t column = 0; column < strip_count * EW_SIGN_STRIP; column++) {
        const uint8_t *own = strips + (column - column % EW_SIGN_STRIP) * depth;
        int product = 0;
        for (size_t row = 0; row < 4 * depth; row++) {
            int both = own[row / 4 * EW_SIGN_STRIP + column % EW_SIGN_STRIP] ^
                       ew_query_nibble(queries, row / 4, query);
            product += both >> row % 4 & 1 ? -1 : 1;
        }
        most = abs(product) > most ? abs(product) : most;
    }
    return most;
}

TEST(products_of_signs_are_those_of_brute_force) {
    enum { MOST_DEPTH = 260, STRIPS = 3 };
    static uint8_t queries[MOST_DEPTH * EW_SIGN_QUERIES],
        strips[STRIPS * MOST_DEPTH * EW_SIGN_STRIP];
    ew_isa fastest;
    assert_int_equal(ew_isa_choose(NULL, &fastest, NULL), EW_OK);
    for (uint32_t depth = 1; depth < MOST_DEPTH; depth += 31) {
        ew_random random = ew_random_stream(depth, 7, 0, 0);
        for (size_t i = 0; i < sizeof strips; i++)
            strips[i] = (uint8_t)ew_random_below(&random, 16);
        /* The first query differs from a column in every row, which fills a pass. */
        for (size_t i = 0; i < sizeof queries / 2; i++)
            queries[i] = (uint8_t)ew_random_below(&random, 256);
        for (size_t d = 0; d < depth; d++)
            queries[d * EW_SIGN_QUERIES / 2] =
                (queries[d * EW_SIGN_QUERIES / 2] & 0xF0) | (strips[d * EW_SIGN_STRIP + 77] ^ 15);
        for (ew_isa isa = 0; isa <= fastest; isa++) {
            uint16_t greatest[EW_SIGN_QUERIES];
            if (!ew_kernels_for(isa))
                continue;
            ew_kernels_for(isa)->multiply_signs(queries, strips, STRIPS, depth, greatest);
            assert_int_equal(greatest[0], 4 * depth);
            for (size_t j = 0; j < EW_SIGN_QUERIES; j++)
                assert_int_equal(greatest[j],
                                 greatest_sign_product(queries, j, strips, STRIPS, depth));
        }
    }
}

/* Sizes around a panel's edge, further rows, and a column that the earlier ones span. */
TEST(factors_are_those_of_the_plain_kernel) {
    ew_isa fastest;
    assert_int_equal(ew_isa_choose(NULL, &fastest, NULL), EW_OK);
    for (uint32_t count = 1; count < 60; count += 3) {
        ew_arena memory = {0};
        ew_random random = ew_random_stream(count, 8, 0, 0);
        ew_columns points = ew_columns_new(count + count % 20, 80, &memory);
        for (size_t i = 0; i < (size_t)points.count * points.stride; i++)
            points.values[i] = i / points.stride == 5
                                   ? points.values[i - points.stride]
                                   : (float)ew_random_below(&random, 99) / 49 - 1;
        ew_columns products = ew_columns_new(points.count, points.count, &memory);
        ew_gram(&ew_plain_kernels, points, products);
        products.count = count;
        ew_columns known = ew_columns_copy(products, &memory);
        ew_plain_kernels.factor(known, 1e-4F);
        for (size_t i = 0; i < count; i++) {
            float square = 0;
            for (size_t k = 0; k <= i; k++)
                square += ew_column_at(known, k)[i] * ew_column_at(known, k)[i];
            assert_float_equal(square, ew_column_at(products, i)[i], 1e-3);
        }
        for (ew_isa isa = 1; isa <= fastest; isa++) {
            if (!ew_kernels_for(isa))
                continue;
            ew_columns found = ew_columns_copy(products, &memory);
            ew_kernels_for(isa)->factor(found, 1e-4F);
            assert_memory_equal(found.values, known.values, sizeof(float) * count * known.stride);
        }
        ew_arena_free(&memory);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_instruction_set_gives_the_bits_of_plain_c),
        cmocka_unit_test(every_instruction_set_gives_the_same_default_selection),
        cmocka_unit_test(the_sorting_network_sorts_each_lane),
        cmocka_unit_test(integer_products_are_exact_at_their_limits),
        cmocka_unit_test(factors_are_those_of_the_plain_kernel),
        cmocka_unit_test(products_of_signs_are_those_of_brute_force),
        cmocka_unit_test(the_rough_logarithm_is_close_to_libm),
        cmocka_unit_test(the_head_of_a_ranking_is_that_of_the_whole),
        cmocka_unit_test(nearest_neighbours_are_those_of_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
