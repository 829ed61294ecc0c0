/* What only the library shows: the caller's scorer, and that held-out rows reach nothing. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "../core/made_table.h"
#include "../core/testing.h"
#include "select/validate/permutation.h"

enum { ROWS = 60, FEATURES = 30 };

static made_table small_table(void) {
    return make_table(
        (table_recipe){.rows = ROWS, .features = FEATURES, .classes = 2, .informative = 6});
}

static ew_select_options quick_options(void) {
    ew_select_options options = ew_select_defaults();
    options.evaluations = 1800;
    options.max_features = 5;
    options.resamples = 3;
    options.folds = 3;
    return options;
}

typedef struct witness {
    pthread_t thread;
    size_t calls, subsets, calls_allowed;
    uint64_t rows_seen[1024]; /* a bit a row, for each call */
} witness;

/* Wants features 20 and 25, which are noise, and no others. */
static bool prefer_two(const ew_subset_batch *batch, double *losses, void *user) {
    witness *seen = user;
    assert_true(pthread_equal(seen->thread, pthread_self()));
    assert_true(seen->calls < sizeof seen->rows_seen / sizeof *seen->rows_seen);
    for (size_t i = 0; i < batch->row_count; i++)
        seen->rows_seen[seen->calls] |= (uint64_t)1 << batch->rows[i];
    for (size_t i = 0; i < batch->count; i++) {
        losses[i] = 0;
        for (size_t at = batch->starts[i]; at < batch->starts[i + 1]; at++)
            losses[i] += batch->features[at] == 20 || batch->features[at] == 25 ? -1 : 0.1;
    }
    seen->subsets += batch->count;
    return ++seen->calls != seen->calls_allowed;
}

TEST(a_scorer_steers_every_search_and_sees_only_training_rows) {
    made_table made = small_table();
    witness seen = {.thread = pthread_self()};
    ew_select_options options = quick_options();
    options.scorer = prefer_two;
    options.scorer_role = EW_SCORER_SEARCHES;
    options.user = &seen;
    ew_selection *selection =
        run_selection(&made.table, &options, (ew_runtime_options){.threads = 3});
    assert_int_equal(selection->selected->size, 2);
    assert_memory_equal(selection->selected->features, ((uint32_t[]){20, 25}),
                        2 * sizeof(uint32_t));
    size_t within_a_fold = 0;
    for (size_t call = 0; call < seen.calls; call++) {
        unsigned folds = 0;
        for (size_t row = 0; row < ROWS; row++)
            folds |= (unsigned)(seen.rows_seen[call] >> row & 1)
                     << selection->held_out->fold_of[row];
        within_a_fold += folds != 7;
    }
    /* Three selections of four. */
    assert_true(within_a_fold > 0);
    assert_in_range(100 * within_a_fold, 70 * seen.calls, 80 * seen.calls);
    ew_selection_free(selection);

    ew_runtime *runtime;
    seen = (witness){.thread = pthread_self(), .calls_allowed = 5};
    assert_int_equal(ew_runtime_new(&(ew_runtime_options){0}, &runtime, NULL), EW_OK);
    assert_int_equal(ew_select(runtime, &made.table, &options, &selection, NULL), EW_INTERRUPTED);
    assert_int_equal(seen.calls, 5);
    ew_runtime_free(runtime);
    free_table(&made);
}

TEST(a_scorer_may_make_only_the_final_choice) {
    made_table made = small_table();
    witness seen = {.thread = pthread_self()};
    ew_select_options options = quick_options();
    options.scorer = prefer_two;
    options.user = &seen;
    ew_selection *selection = run_selection(&made.table, &options, (ew_runtime_options){0});
    assert_int_equal(seen.calls, 4);
    assert_in_range(seen.subsets, 8, 20);
    assert_int_equal(selection->selected->size, 1);
    assert_in_range(selection->selected->features[0], 0, 5);
    ew_selection_free(selection);
    free_table(&made);
}

/* Whatever happens to a fold's held-out rows, its choice stays, in any repeat. */
TEST(held_out_rows_reach_no_adjustment_and_no_choice) {
    enum { OUTCOME = 4 };
    made_table made = small_table();
    made_table batches =
        make_table((table_recipe){.seed = 5, .rows = ROWS, .features = 7, .messy = true});
    made.table.confounders = &batches.table;
    ew_select_options options = quick_options();
    options.repeats = 2;
    ew_selection *before = run_selection(&made.table, &options, (ew_runtime_options){0});
    const uint32_t *fold_of = before->held_out->fold_of + ROWS;
    assert_memory_not_equal(fold_of, before->held_out->fold_of, ROWS * sizeof *fold_of);
    for (size_t cell = 0; cell < (size_t)ROWS * FEATURES; cell++) {
        if (fold_of[cell % ROWS] != OUTCOME - 3)
            continue;
        made.values[cell] *= -1.5F;
        if (cell < (size_t)ROWS * 6)
            batches.values[cell] += 1;
    }
    ew_selection *after = run_selection(&made.table, &options, (ew_runtime_options){0});
    const ew_front_point *a = before->held_out->fold_choices, *b = after->held_out->fold_choices;
    assert_true(a[OUTCOME].loss == b[OUTCOME].loss);
    assert_memory_equal(a[OUTCOME].features, b[OUTCOME].features,
                        a[OUTCOME].size * sizeof(uint32_t));
    assert_true(a[OUTCOME - 1].loss != b[OUTCOME - 1].loss);
    ew_selection_free(before);
    ew_selection_free(after);
    free_table(&batches);
    free_table(&made);
}

TEST(a_shuffle_keeps_targets_within_a_batch_and_a_recording_in_order) {
    made_table made = small_table();
    float batch[ROWS];
    double shuffled[ROWS], sums[3] = {0};
    for (size_t row = 0; row < ROWS; row++) {
        batch[row] = (float)(row % 3);
        made.target[row] = (double)row;
    }
    made.table.classes = 0;
    made.table.confounders =
        &(ew_table){.rows = ROWS, .features = 1, .values = batch, .levels = &(uint32_t){3}};
    ew_problem problem;
    assert_int_equal(
        ew_problem_init(&problem, &made.table, NULL, &(ew_fitness_options){0}, 1, NULL), EW_OK);
    uint32_t rows[ROWS];
    for (uint32_t row = 0; row < ROWS; row++)
        rows[row] = row;
    ew_row_list all = {rows, ROWS};
    assert_true(ew_permute_target(&problem, all, 1, 0, false, shuffled));
    assert_memory_not_equal(shuffled, made.target, sizeof shuffled);
    for (size_t row = 0; row < ROWS; row++) {
        assert_int_equal((size_t)shuffled[row] % 3, row % 3);
        sums[row % 3] += shuffled[row] - (double)row;
    }
    assert_true(sums[0] == 0 && sums[1] == 0 && sums[2] == 0);
    made.table.confounders = NULL;
    problem.time_ordered = true;
    assert_true(ew_permute_target(&problem, all, 1, 1, false, shuffled));
    assert_true(shuffled[0] != 0);
    for (size_t row = 0; row < ROWS; row++)
        assert_int_equal((size_t)shuffled[row], ((size_t)shuffled[0] + row) % ROWS);
    ew_problem_free(&problem);
    free_table(&made);
}

TEST(too_many_classes_leave_only_nearest_neighbours) {
    made_table made =
        make_table((table_recipe){.rows = 330, .features = 4, .classes = 110, .informative = 4});
    ew_select_options options = quick_options();
    options.evaluations = 30;
    ew_selection *selection = run_selection(&made.table, &options, (ew_runtime_options){0});
    assert_null(selection->held_out->linear);
    assert_true(isnan(selection->held_out->selection.auc.value));
    ew_runtime *runtime;
    ew_predictions *predictions;
    made.table.features = selection->selected->size;
    for (size_t row = 0; row < made.table.rows; row++)
        made.values[row] += 0.01F; /* or no row would be new */
    assert_int_equal(ew_runtime_new(&(ew_runtime_options){0}, &runtime, NULL), EW_OK);
    assert_int_equal(
        ew_apply(runtime, selection->frozen, EW_MODEL_LINEAR, &made.table, &predictions, NULL),
        EW_BAD_INPUT);
    assert_int_equal(
        ew_apply(runtime, selection->frozen, EW_MODEL_AUTO, &made.table, &predictions, NULL),
        EW_OK);
    assert_true(predictions->scores.accuracy.value > 0.3 && !predictions->probabilities);
    ew_predictions_free(predictions);
    ew_runtime_free(runtime);
    ew_selection_free(selection);
    free_table(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scorer_steers_every_search_and_sees_only_training_rows),
        cmocka_unit_test(a_scorer_may_make_only_the_final_choice),
        cmocka_unit_test(held_out_rows_reach_no_adjustment_and_no_choice),
        cmocka_unit_test(a_shuffle_keeps_targets_within_a_batch_and_a_recording_in_order),
        cmocka_unit_test(too_many_classes_leave_only_nearest_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
