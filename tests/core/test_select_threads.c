#include "made_table.h"
#include "testing.h"

static uint64_t digest_of(const ew_table *table, const ew_select_options *options, int threads) {
    ew_selection *selection =
        run_selection(table, options, (ew_runtime_options){.threads = threads});
    uint64_t digest = selection_digest(selection);
    ew_selection_free(selection);
    return digest;
}

/* Seven threads for two islands makes the runtime score in chunks. */
TEST(threads_change_no_bit) {
    for (ew_fitness fitness = EW_FITNESS_AUTO; fitness <= EW_FITNESS_RIDGE; fitness++) {
        made_table made =
            make_table((table_recipe){.rows = 70,
                                      .features = 90,
                                      .classes = fitness == EW_FITNESS_REGRESSION ? 0 : 3,
                                      .informative = 9,
                                      .coarse = true,
                                      .messy = true});
        ew_select_options options = ew_select_defaults();
        options.evaluations = 1500;
        options.fitness.kind = fitness;
        options.islands = 2;
        options.folds = 2;
        uint64_t expected = digest_of(&made.table, &options, 1);
        assert_int_equal(digest_of(&made.table, &options, 2), expected);
        assert_int_equal(digest_of(&made.table, &options, 7), expected);
        options.seed++;
        assert_int_not_equal(digest_of(&made.table, &options, 1), expected);
        free_table(&made);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_change_no_bit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
