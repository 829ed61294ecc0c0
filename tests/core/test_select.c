#include <math.h>
#include <string.h>

#include "kernels/random.h"
#include "made_table.h"
#include "testing.h"

static const ew_runtime_options ONE_THREAD = {.threads = 1};

static ew_select_options short_run(uint64_t evaluations) {
    ew_select_options options = ew_select_defaults();
    options.evaluations = evaluations;
    return options;
}

static void assert_same_subset(const ew_front_point *a, const ew_front_point *b) {
    assert_int_equal(a->size, b->size);
    assert_memory_equal(a->features, b->features, a->size * sizeof *a->features);
    assert_true(a->loss == b->loss);
}

TEST(a_fold_chooses_what_its_training_rows_alone_would) {
    enum { ROWS = 60, FEATURES = 50, FOLD = 2 };
    for (uint32_t classes = 0; classes <= 2; classes += 2) {
        table_recipe recipe = {.rows = ROWS,
                               .features = FEATURES,
                               .classes = classes,
                               .informative = 4,
                               .messy = true};
        made_table whole = make_table(recipe), part = make_table(recipe);
        ew_select_options options = short_run(2000);
        ew_selection *validated = run_selection(&whole.table, &options, ONE_THREAD);
        size_t rows = 0, cells = 0;
        for (size_t cell = 0; cell < (size_t)ROWS * FEATURES; cell++) {
            if (validated->held_out->fold_of[cell % ROWS] == FOLD)
                continue;
            part.values[cells++] = whole.values[cell];
            if (cell < ROWS)
                part.target[rows++] = whole.target[cell];
        }
        part.table.rows = rows;
        options.folds = 0;
        ew_selection *alone = run_selection(&part.table, &options, ONE_THREAD);
        assert_same_subset(alone->selected, &validated->held_out->fold_choices[FOLD]);
        ew_selection *unvalidated = run_selection(&whole.table, &options, ONE_THREAD);
        assert_null(unvalidated->held_out);
        assert_same_subset(unvalidated->selected, validated->selected);
        ew_selection_free(unvalidated);
        ew_selection_free(alone);
        ew_selection_free(validated);
        free_table(&part);
        free_table(&whole);
    }
}

TEST(the_front_of_a_small_table_is_the_true_one) {
    enum { FEATURES = 8, SUBSETS = (1 << FEATURES) - 1 };
    made_table made = make_table(
        (table_recipe){.rows = 50, .features = FEATURES, .classes = 2, .informative = 5});
    uint32_t features[SUBSETS * FEATURES];
    size_t starts[SUBSETS + 1] = {0};
    for (uint32_t subset = 1; subset <= SUBSETS; subset++) {
        starts[subset] = starts[subset - 1];
        for (uint32_t feature = 0; feature < FEATURES; feature++)
            if (subset >> feature & 1)
                features[starts[subset]++] = feature;
    }
    ew_select_options options = short_run(20000);
    options.fitness.kind = EW_FITNESS_ERROR;
    options.folds = 0;
    ew_runtime *runtime;
    double scores[SUBSETS];
    assert_int_equal(ew_runtime_new(&ONE_THREAD, &runtime, NULL), EW_OK);
    assert_int_equal(
        ew_score(runtime, &made.table, &options.fitness, features, starts, SUBSETS, scores, NULL),
        EW_OK);
    ew_selection *selection = run_selection(&made.table, &options, ONE_THREAD);
    size_t points = 0;
    float best = INFINITY;
    for (size_t size = 1; size <= FEATURES; size++) {
        float before = best;
        for (size_t subset = 0; subset < SUBSETS; subset++)
            if (starts[subset + 1] - starts[subset] == size)
                best = fminf(best, (float)scores[subset]);
        if (best == before)
            continue;
        assert_true(points < selection->front_count);
        assert_int_equal(selection->front[points].size, size);
        assert_true(selection->front[points++].loss == best);
    }
    assert_int_equal(selection->front_count, points);
    ew_selection_free(selection);
    ew_runtime_free(runtime);
    free_table(&made);
}

static void assert_valid(const ew_front_point *point, const ew_select_options *options,
                         size_t features) {
    assert_in_range(point->size, 1, options->max_features);
    size_t kept = 0;
    for (size_t i = 0; i < point->size; i++) {
        assert_true(point->features[i] < features);
        assert_true(i == 0 || point->features[i - 1] < point->features[i]);
        for (size_t k = 0; k < options->keep_count; k++)
            kept += point->features[i] == options->keep[k];
    }
    assert_int_equal(kept, options->keep_count);
}

TEST(odd_shapes_and_options_give_valid_subsets) {
    for (uint32_t seed = 0; seed < 315; seed++) {
        ew_random random = ew_random_stream(seed, 2, 0, 0);
        ew_select_options options = short_run(1 + ew_random_below(&random, 400));
        options.fitness.kind = seed / 5 % (EW_FITNESS_RIDGE + 1);
        table_recipe recipe = {
            .seed = seed, .rows = 12 + ew_random_below(&random, 40), .messy = seed % 3 == 0};
        recipe.features = 1 + ew_random_below(&random, seed % 5 ? 4 : 40);
        ew_fitness kind = options.fitness.kind;
        bool takes_either = kind == EW_FITNESS_AUTO || kind == EW_FITNESS_RIDGE;
        bool number = kind == EW_FITNESS_REGRESSION || (takes_either && seed % 4 == 1);
        recipe.classes = number ? 0 : 2 + seed % 11;
        recipe.group_rows = seed % 7 == 0 ? 2 : 0;
        made_table made = make_table(recipe);
        const uint32_t keep[] = {recipe.features - 1, 0};
        options.keep = keep;
        options.keep_count = ew_random_below(&random, recipe.features > 1 ? 3 : 2);
        options.max_features =
            (uint32_t)options.keep_count + !options.keep_count + ew_random_below(&random, 4);
        options.population = 2 + ew_random_below(&random, 9);
        options.islands = 1 + ew_random_below(&random, 3);
        options.order = ew_random_below(&random, 3);
        options.sample = 32;
        if (options.fitness.kind != EW_FITNESS_KMEANS)
            options.resamples = (int32_t)ew_random_below(&random, 5);
        ew_selection *selection = run_selection(&made.table, &options, ONE_THREAD);
        assert_true(selection->evaluations <= options.evaluations);
        for (size_t i = 0; i < selection->front_count; i++)
            assert_valid(&selection->front[i], &options, recipe.features);
        const ew_held_out *held_out = selection->held_out;
        for (uint32_t fold = 0; held_out && fold < held_out->folds; fold++)
            assert_valid(&held_out->fold_choices[fold], &options, recipe.features);
        assert_true(!held_out || isfinite(held_out->linear->standings[EW_LASSO].lead.low));
        assert_true(!held_out || isfinite(held_out->headline->standings[EW_ALL_FEATURES].lead.low));
        ew_selection_free(selection);
        free_table(&made);
    }
}

static void assert_refused(const ew_table *table, const char *cause) {
    ew_runtime *runtime;
    ew_selection *selection;
    ew_error error;
    ew_select_options options = short_run(10);
    assert_int_equal(ew_runtime_new(&ONE_THREAD, &runtime, NULL), EW_OK);
    assert_int_equal(ew_select(runtime, table, &options, &selection, &error), EW_BAD_INPUT);
    assert_null(selection);
    assert_non_null(strstr(error.message, cause));
    ew_runtime_free(runtime);
}

TEST(bad_tables_are_refused) {
    made_table made = make_table((table_recipe){.rows = 20, .features = 1, .classes = 2});
    made.values[3] = -INFINITY;
    assert_refused(&made.table, "infinity");
    memset(made.values, 0, 20 * sizeof(float));
    assert_refused(&made.table, "constant");
    made.levels[0] = 2;
    made.values[3] = 2;
    assert_refused(&made.table, "not a category");
    made.values[3] = 1;
    made.target[5] = 2;
    assert_refused(&made.table, "out of range");
    memset(made.target, 0, 20 * sizeof(double));
    assert_refused(&made.table, "same target");
    free_table(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fold_chooses_what_its_training_rows_alone_would),
        cmocka_unit_test(the_front_of_a_small_table_is_the_true_one),
        cmocka_unit_test(odd_shapes_and_options_give_valid_subsets),
        cmocka_unit_test(bad_tables_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
