#include <stdlib.h>

#include "made_table.h"
#include "select/rows/folds.h"
#include "select/rows/repeats.h"
#include "testing.h"

enum { MOST_ROWS = 3000, MOST_FOLDS = 8, CLASSES = 4 };

typedef struct fixture {
    made_table made;
    ew_problem problem;
    uint32_t rows[MOST_ROWS], fold_of[MOST_ROWS];
    ew_row_list all;
} fixture;

static void start(fixture *test) {
    assert_int_equal(
        ew_problem_init(&test->problem, &test->made.table, NULL, &(ew_fitness_options){0}, 1, NULL),
        EW_OK);
    test->all = (ew_row_list){test->rows, (uint32_t)test->made.table.rows};
    for (uint32_t row = 0; row < test->all.count; row++)
        test->rows[row] = row;
}

static void finish(fixture *test) {
    ew_problem_free(&test->problem);
    free_table(&test->made);
}

TEST(folds_are_contiguous_stratified_and_even) {
    for (uint32_t rows = MOST_FOLDS; rows < 150; rows++) {
        uint32_t folds = 2 + rows % (MOST_FOLDS - 1);
        fixture test = {.made = make_table((table_recipe){
                            .seed = rows, .rows = rows, .features = 1, .classes = CLASSES})};
        start(&test);
        assert_true(ew_cut_rows(&test.problem, test.all, folds, test.fold_of));
        int sizes[MOST_FOLDS] = {0}, counts[CLASSES][MOST_FOLDS] = {0};
        uint32_t latest[CLASSES] = {0};
        for (uint32_t row = 0; row < rows; row++) {
            uint32_t class = test.problem.strata[row], fold = test.fold_of[row];
            assert_in_range(fold, latest[class], folds - 1);
            latest[class] = fold;
            sizes[fold]++;
            counts[class][fold]++;
        }
        for (uint32_t a = 0; a < folds * folds; a++) {
            assert_true(sizes[a / folds] - sizes[a % folds] <= 1);
            for (int class = 0; class < CLASSES; class ++)
                assert_true(counts[class][a / folds] - counts[class][a % folds] <= 1);
        }
        finish(&test);
    }
}

static ew_repeats join_repeats(fixture *test) {
    ew_runtime *runtime;
    ew_arena memory = {0};
    ew_repeats repeats;
    assert_int_equal(ew_runtime_new(&(ew_runtime_options){0}, &runtime, NULL), EW_OK);
    assert_true(ew_find_repeats(runtime, &test->made.table, &memory, &repeats));
    assert_true(ew_join_repeats(&test->problem, &repeats));
    ew_arena_free(&memory);
    ew_runtime_free(runtime);
    return repeats;
}

TEST(groups_and_identical_rows_share_a_fold) {
    enum { ROWS = 60, FEATURES = 5 };
    fixture test = {
        .made = make_table((table_recipe){
            .rows = ROWS, .features = FEATURES, .classes = 2, .group_rows = 3, .messy = true})};
    for (size_t feature = 0; feature < FEATURES; feature++)
        test.made.values[feature * ROWS + ROWS - 1] = test.made.values[feature * ROWS];
    start(&test);
    ew_repeats repeats = join_repeats(&test);
    assert_int_equal(repeats.rows, 1);
    assert_true(ew_cut_rows(&test.problem, test.all, 5, test.fold_of));
    assert_int_equal(test.fold_of[0], test.fold_of[ROWS - 1]);
    uint32_t used = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        assert_int_equal(test.fold_of[row], test.fold_of[row - row % 3]);
        used |= 1U << test.fold_of[row];
    }
    assert_int_equal(used, 0x1f);
    finish(&test);
}

TEST(rows_that_repeat_by_chance_stay_apart) {
    fixture test = {.made = make_table(
                        (table_recipe){.rows = 200, .features = 2, .classes = 2, .coarse = true})};
    start(&test);
    ew_repeats repeats = join_repeats(&test);
    assert_int_equal(repeats.rows, 200 - 9);
    assert_true(repeats.separable);
    assert_int_equal(test.problem.unit_count, 200);
    finish(&test);
}

TEST(a_sample_spares_rare_classes) {
    fixture test = {.made =
                        make_table((table_recipe){.rows = MOST_ROWS, .features = 1, .classes = 3})};
    for (uint32_t row = 0; row < MOST_ROWS; row++)
        test.made.target[row] = row == 7 ? 2 : row % 300 == 1;
    start(&test);
    ew_row_list sample;
    assert_true(ew_sample_rows(&test.problem, test.all, 200, 1, EW_FOR_SEARCH_ROWS, &sample));
    int counts[3] = {0};
    for (uint32_t i = 0; i < sample.count; i++) {
        assert_true(i == 0 || sample.rows[i - 1] < sample.rows[i]);
        counts[(int)test.made.target[sample.rows[i]]]++;
    }
    assert_memory_equal(counts, ((int[]){199, 10, 1}), sizeof counts);
    free(sample.rows);
    finish(&test);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_are_contiguous_stratified_and_even),
        cmocka_unit_test(groups_and_identical_rows_share_a_fold),
        cmocka_unit_test(rows_that_repeat_by_chance_stay_apart),
        cmocka_unit_test(a_sample_spares_rare_classes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
