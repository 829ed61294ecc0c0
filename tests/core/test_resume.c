#include <stdlib.h>
#include <unistd.h>

#include "made_table.h"
#include "testing.h"

/* Counts reports of the search down, and then asks to stop. */
static bool count_down(const ew_progress *progress, void *left) {
    return progress->stage != EW_STAGE_SEARCHING || --*(int *)left > 0;
}

static void resume_until_done(table_recipe recipe, ew_select_options options, int reports) {
    made_table made = make_table(recipe);
    ew_selection *selection = run_selection(&made.table, &options, (ew_runtime_options){0});
    uint64_t expected = selection_digest(selection);
    char path[] = "/tmp/evowatt-checkpoint-XXXXXX";
    close(mkstemp(path));
    int left, attempts = 0;
    options.checkpoint = path;
    options.progress = count_down;
    options.user = &left;
    do {
        ew_selection_free(selection);
        left = reports + attempts;
        options.resume = attempts++ > 0;
        selection =
            run_selection(&made.table, &options, (ew_runtime_options){.threads = 1 + attempts % 3});
        assert_true(selection->selected->size > 0);
    } while (selection->stop == EW_STOP_INTERRUPTED);
    assert_true(attempts > 1);
    assert_int_equal(selection_digest(selection), expected);
    ew_selection_free(selection);
    unlink(path);
    free_table(&made);
}

TEST(interruptions_change_no_bit) {
    for (ew_fitness fitness = EW_FITNESS_AUTO; fitness <= EW_FITNESS_RIDGE; fitness++) {
        ew_select_options options = ew_select_defaults();
        options.fitness.kind = fitness;
        options.population = 6;
        options.max_features = 8;
        options.resamples = fitness == EW_FITNESS_KMEANS || fitness == EW_FITNESS_ERROR ? 0 : 4;
        options.evaluations = 1500;
        options.stall = fitness == EW_FITNESS_ERROR ? 10 : 0;
        resume_until_done((table_recipe){.rows = 40,
                                         .features = 80,
                                         .classes = fitness == EW_FITNESS_REGRESSION ? 0 : 2,
                                         .informative = 5},
                          options, 1);
    }
}

/* So many folds of so wide a table do not fit in memory together, and run in waves. */
TEST(interruptions_between_waves_change_no_bit) {
    ew_select_options options = ew_select_defaults();
    options.folds = 8;
    options.islands = 1;
    options.population = 4;
    options.evaluations = 400;
    options.max_features = 3;
    options.resamples = 0;
    resume_until_done((table_recipe){.rows = 17, .features = 20000, .classes = 2, .informative = 5},
                      options, 3);
}

TEST(interruptions_among_repeats_and_permutations_change_no_bit) {
    ew_select_options options = ew_select_defaults();
    options.folds = 2;
    options.repeats = 2;
    options.permutations = 6;
    options.evaluations = 400;
    resume_until_done((table_recipe){.rows = 30, .features = 20, .classes = 2, .informative = 5},
                      options, 1);
}

TEST(a_run_that_time_stopped_can_be_repeated) {
    made_table made =
        make_table((table_recipe){.rows = 40, .features = 300, .classes = 2, .informative = 5});
    ew_select_options options = ew_select_defaults();
    options.seconds = 0.05;
    options.folds = 2;
    options.permutations = 1;
    ew_selection *timed = run_selection(&made.table, &options, (ew_runtime_options){0});
    assert_int_equal(timed->stop, EW_STOP_TIME);
    options.seconds = 0;
    options.evaluations = timed->evaluations;
    ew_selection *repeated = run_selection(&made.table, &options, (ew_runtime_options){0});
    timed->stop = EW_STOP_EVALUATIONS;
    assert_int_equal(selection_digest(repeated), selection_digest(timed));
    ew_selection_free(timed);
    ew_selection_free(repeated);
    free_table(&made);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interruptions_change_no_bit),
        cmocka_unit_test(interruptions_between_waves_change_no_bit),
        cmocka_unit_test(interruptions_among_repeats_and_permutations_change_no_bit),
        cmocka_unit_test(a_run_that_time_stopped_can_be_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
