/* A sparse table against the same one held dense. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/hash.h"
#include "evowatt/columns.h"
#include "made_table.h"
#include "select/values.h"
#include "testing.h"

/* It also stores a few zeros, as SciPy may. */
static ew_table make_sparse(const ew_table *dense, ew_arena *arena) {
    size_t cells = dense->rows * dense->features, count = 0;
    size_t *starts = ew_arena_allocate(arena, dense->features + 1, sizeof *starts);
    uint32_t *rows = ew_arena_allocate(arena, cells, sizeof *rows);
    float *values = ew_arena_allocate(arena, cells, sizeof *values);
    for (size_t cell = 0; cell < cells; cell++) {
        rows[count] = (uint32_t)(cell % dense->rows);
        values[count] = dense->values[cell];
        count += dense->values[cell] != 0 || cell % 37 == 0;
        starts[cell / dense->rows + 1] = count;
    }
    ew_table sparse = *dense;
    sparse.values = values;
    sparse.starts = starts;
    sparse.value_rows = rows;
    return sparse;
}

/* Row 5 has no count, feature 9 has none, and the depth goes with the target. */
static made_table make_counts(table_recipe recipe) {
    made_table made = make_table(recipe);
    for (size_t cell = 0; cell < (size_t)recipe.rows * recipe.features; cell++) {
        size_t row = cell % recipe.rows, feature = cell / recipe.rows;
        float *value = &made.values[cell], depth = made.target[row] > 0 ? 4 : 2;
        if (made.levels[feature])
            continue;
        if (row == 5 || feature == 9 || *value < 0.6F)
            *value = 0;
        *value = floorf(*value * *value * depth * (float)(1 + feature % 5));
    }
    return made;
}

static ew_select_options quick_options(void) {
    ew_select_options options = ew_select_defaults();
    options.evaluations = 300;
    options.max_features = 4;
    options.resamples = 2;
    options.folds = 2;
    return options;
}

static uint64_t digest_predictions(const ew_selection *selection, const ew_table *table,
                                   bool sparse) {
    ew_arena arena = {0};
    float *values = ew_arena_allocate(&arena, selection->input_count, table->rows * sizeof(float));
    for (size_t i = 0; i < selection->input_count; i++)
        ew_table_read_feature(table, selection->inputs[i], values + i * table->rows);
    ew_table inputs = *table;
    inputs.features = selection->input_count;
    inputs.values = values;
    inputs = sparse ? make_sparse(&inputs, &arena) : inputs;
    ew_runtime *runtime;
    ew_predictions *predicted;
    assert_int_equal(ew_runtime_new(&(ew_runtime_options){.threads = 1}, &runtime, NULL), EW_OK);
    assert_int_equal(ew_apply(runtime, selection->frozen, EW_MODEL_AUTO, &inputs, &predicted, NULL),
                     EW_OK);
    uint64_t hash =
        ew_hash(predicted->training_rows, predicted->values, table->rows * sizeof(double));
    size_t bytes = selection->selected->size * table->rows * sizeof(float);
    float *panel = ew_arena_allocate(&arena, bytes, 1);
    assert_int_equal(ew_frozen_transform(selection->frozen, &inputs, panel, NULL), EW_OK);
    hash = ew_hash(hash, panel, bytes);
    ew_predictions_free(predicted);
    ew_runtime_free(runtime);
    ew_arena_free(&arena);
    return hash;
}

static void compare(const ew_table *dense, const ew_select_options *options) {
    ew_arena arena = {0};
    ew_table sparse = make_sparse(dense, &arena);
    ew_selection *one = run_selection(dense, options, (ew_runtime_options){.threads = 1});
    ew_selection *other = run_selection(&sparse, options, (ew_runtime_options){.threads = 2});
    assert_int_equal(selection_digest(one), selection_digest(other));
    assert_int_equal(one->repeated_rows, other->repeated_rows);
    if (one->frozen.size)
        assert_int_equal(digest_predictions(one, dense, false),
                         digest_predictions(one, dense, true));
    ew_selection_free(one);
    ew_selection_free(other);
    ew_arena_free(&arena);
}

TEST(every_transform_gives_the_same_bits) {
    ew_select_options options = quick_options();
    for (uint32_t seed = 0; seed < 3 * (EW_TRANSFORM_DERIVATIVE + 1); seed++) {
        made_table made = make_counts((table_recipe){.seed = seed,
                                                     .rows = seed == 10 ? 1100 : 61,
                                                     .features = 90,
                                                     .classes = seed % 3 ? 1 + seed % 3 : 0,
                                                     .informative = 4,
                                                     .messy = seed % 2});
        options.transform = seed / 3;
        compare(&made.table, &options);
        free_table(&made);
    }
}

TEST(every_fitness_gives_the_same_bits_with_confounders_and_permutations) {
    for (ew_fitness fitness = EW_FITNESS_AUTO; fitness <= EW_FITNESS_RIDGE; fitness++) {
        made_table made =
            make_table((table_recipe){.seed = fitness,
                                      .rows = 50,
                                      .features = 20,
                                      .classes = fitness == EW_FITNESS_REGRESSION ? 0 : 2,
                                      .informative = 3,
                                      .group_rows = 2,
                                      .coarse = true,
                                      .messy = true});
        for (size_t row = 0; row < 50; row++) /* gaps that tell */
            made.values[row] = made.target[row] > 0 ? NAN : (float)(row % 2);
        ew_table sites = {.rows = 50,
                          .features = 1,
                          .values = made.values + (size_t)50 * 6,
                          .levels = made.levels + 6};
        made.table.confounders = fitness % 2 ? &sites : NULL;
        ew_select_options options = quick_options();
        options.fitness.kind = fitness;
        options.resamples = fitness == EW_FITNESS_KMEANS ? 0 : 2;
        options.permutations = fitness == EW_FITNESS_AUTO ? 2 : 0;
        compare(&made.table, &options);
        free_table(&made);
    }
}

static ew_status score(const ew_table *table, double *scores, ew_error *error) {
    ew_runtime *runtime;
    assert_int_equal(ew_runtime_new(&(ew_runtime_options){.threads = 1}, &runtime, NULL), EW_OK);
    ew_status status = ew_score(runtime, table, &(ew_fitness_options){0}, (uint32_t[]){0, 1, 0},
                                (size_t[]){0, 2, 3}, 2, scores, error);
    ew_runtime_free(runtime);
    return status;
}

static bool stop_searching(const ew_progress *progress, void *user) {
    (void)user;
    return progress->stage != EW_STAGE_SEARCHING;
}

TEST(scores_and_checkpoints_are_those_of_the_dense_table) {
    made_table made =
        make_counts((table_recipe){.rows = 45, .features = 30, .classes = 2, .informative = 3});
    ew_arena arena = {0};
    ew_table sparse = make_sparse(&made.table, &arena);
    double one[2], other[2];
    assert_int_equal(score(&made.table, one, NULL), EW_OK);
    assert_int_equal(score(&sparse, other, NULL), EW_OK);
    assert_memory_equal(one, other, sizeof one);

    ew_select_options options = quick_options();
    options.transform = EW_TRANSFORM_CPM;
    ew_selection *whole = run_selection(&made.table, &options, (ew_runtime_options){0});
    char path[] = "/tmp/evowatt-checkpoint-XXXXXX";
    close(mkstemp(path));
    options.checkpoint = path;
    options.progress = stop_searching;
    ew_selection_free(run_selection(&made.table, &options, (ew_runtime_options){0}));
    options.progress = NULL;
    options.resume = true;
    ew_selection *resumed = run_selection(&sparse, &options, (ew_runtime_options){0});
    assert_int_equal(selection_digest(resumed), selection_digest(whole));
    unlink(path);
    ew_selection_free(whole);
    ew_selection_free(resumed);
    ew_arena_free(&arena);
    free_table(&made);
}

static ew_status select_from(const ew_table *table, ew_transform transform, ew_error *error) {
    ew_runtime *runtime;
    ew_selection *selection;
    ew_select_options options = ew_select_defaults();
    options.transform = transform;
    assert_int_equal(ew_runtime_new(&(ew_runtime_options){.threads = 1}, &runtime, NULL), EW_OK);
    ew_status status = ew_select(runtime, table, &options, &selection, error);
    ew_selection_free(selection);
    ew_runtime_free(runtime);
    return status;
}

TEST(bad_starts_and_rows_are_refused) {
    static const struct {
        size_t starts[3];
        uint32_t rows[4];
        const char *cause;
    } cases[] = {{{1, 2, 4}, {0, 1, 0, 1}, "starts from 0"},
                 {{0, 3, 2}, {0, 1, 2, 3}, "column 1 starts at 3 and ends at 2"},
                 {{0, 9, 4}, {0, 1, 2, 3}, "column 0 starts at 0 and ends at 9"},
                 {{0, 2, 4}, {0, 1, 2, 2}, "rows of sparse column 1"},
                 {{0, 2, 4}, {1, 0, 2, 3}, "rows of sparse column 0"},
                 {{0, 2, 4}, {0, 1, 2, 4}, "be below 4"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ew_table table = {.rows = 4,
                          .features = 2,
                          .values = (float[]){1, 2, 3, 4},
                          .target = (double[]){0, 1, 0, 1},
                          .classes = 2,
                          .starts = cases[i].starts,
                          .value_rows = cases[i].rows};
        ew_raw_table raw = {.name = "X",
                            .rows = 4,
                            .columns = 2,
                            .values = table.values,
                            .names = "a\0b",
                            .starts = table.starts,
                            .value_rows = table.value_rows};
        ew_error errors[3];
        ew_typed_table *typed;
        assert_int_equal(select_from(&table, EW_TRANSFORM_AUTO, &errors[0]), EW_BAD_INPUT);
        assert_int_equal(score(&table, (double[2]){0}, &errors[1]), EW_BAD_INPUT);
        assert_int_equal(ew_table_type(&raw, NULL, &typed, &errors[2]), EW_BAD_INPUT);
        for (size_t k = 0; k < 3; k++)
            assert_non_null(strstr(errors[k].message, cases[i].cause));
    }
}

TEST(a_transform_that_would_fill_terabytes_is_refused) {
    enum { SIDE = 1 << 20 };
    ew_arena arena = {0};
    double *target = ew_arena_allocate(&arena, SIDE, sizeof *target);
    target[0] = 1;
    ew_table table = {.rows = SIDE,
                      .features = SIDE,
                      .values = (float[]){0},
                      .target = target,
                      .classes = 2,
                      .starts = ew_arena_allocate(&arena, SIDE + 1, sizeof(size_t)),
                      .value_rows = (uint32_t[]){0}};
    ew_error error;
    assert_int_equal(select_from(&table, EW_TRANSFORM_SNV, &error), EW_NO_MEMORY);
    assert_non_null(strstr(error.message, "makes this sparse table dense"));
    ew_arena_free(&arena);
}

/* Only every 64th feature is looked at, so the other pages are never touched. */
TEST(a_large_table_has_one_sparse_size_in_either_form) {
    enum { ROWS = 8192, FEATURES = 16384, STEP = 64, FILLED = 100 };
    ew_arena arena = {0};
    float *cells = calloc((size_t)ROWS * FEATURES, sizeof *cells);
    float *values = ew_arena_allocate(&arena, (size_t)FILLED * FEATURES / STEP, sizeof *values);
    uint32_t *rows = ew_arena_allocate(&arena, (size_t)FILLED * FEATURES / STEP, sizeof *rows);
    size_t *starts = ew_arena_allocate(&arena, FEATURES + 1, sizeof *starts), count = 0;
    for (size_t feature = 0; feature < FEATURES; starts[++feature] = count) {
        for (uint32_t i = 0; feature % STEP == 0 && i < FILLED; i++, count++) {
            rows[count] = 3 * i;
            values[count] = cells[feature * ROWS + rows[count]] = (float)i - 0.5F;
        }
    }
    ew_table table = {.rows = ROWS, .features = FEATURES, .values = cells};
    assert_int_equal(ew_find_sparse_bytes(&table), 8 * FILLED * FEATURES);
    table = (ew_table){
        .rows = ROWS, .features = FEATURES, .values = values, .starts = starts, .value_rows = rows};
    assert_int_equal(ew_find_sparse_bytes(&table), 8 * FILLED * FEATURES);
    free(cells);
    ew_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_transform_gives_the_same_bits),
        cmocka_unit_test(every_fitness_gives_the_same_bits_with_confounders_and_permutations),
        cmocka_unit_test(scores_and_checkpoints_are_those_of_the_dense_table),
        cmocka_unit_test(bad_starts_and_rows_are_refused),
        cmocka_unit_test(a_transform_that_would_fill_terabytes_is_refused),
        cmocka_unit_test(a_large_table_has_one_sparse_size_in_either_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
