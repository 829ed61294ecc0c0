/* The rules for columns, called from C. */
#include "evowatt/columns.h"

#include <math.h>
#include <string.h>

#include "tests/core/testing.h"

enum { ROWS = 8 };

static const float CELLS[] = {1.5F, 2, NAN, 4, 5, 6.5F, 7, 9, /* a number */
                              0,    1, 2,   1, 3, 0,    1, 2, /* indices of words */
                              4,    4, 4,   4, 4, 4,    4, 4};
static const uint8_t FLAGS[] = {0, EW_COLUMN_WORDS, EW_COLUMN_WORDS};
static const ew_raw_table TABLE = {.name = "X",
                                   .rows = ROWS,
                                   .columns = 3,
                                   .values = CELLS,
                                   .flags = FLAGS,
                                   .names = "weight\0smoker\0seen",
                                   .words = "Yes\0no\0 yes\0NA\0002024-01-05",
                                   .word_count = 5};

TEST(words_become_categories_classes_and_gaps) {
    const float labels[ROWS] = {0, 1, 2, 0, 1, 0, 1, NAN};
    const ew_raw_table target = {.name = "y",
                                 .rows = ROWS,
                                 .columns = 1,
                                 .values = labels,
                                 .exact = NULL,
                                 .flags = &FLAGS[1],
                                 .names = "dx",
                                 .words = "ill\0well\0n.a.",
                                 .word_count = 3};
    ew_typed_table *typed;
    assert_int_equal(ew_table_type(&TABLE, &(ew_typing_options){.target = &target}, &typed, NULL),
                     EW_OK);
    assert_int_equal(typed->rows, 6);
    assert_memory_equal(typed->kept_rows, ((uint32_t[]){0, 1, 3, 4, 5, 6}), 6 * sizeof(uint32_t));
    assert_int_equal(typed->classes, 2);
    assert_memory_equal(typed->target, ((double[]){0, 1, 0, 1, 0, 1}), 6 * sizeof(double));
    assert_null(typed->groups);
    assert_int_equal(typed->features, 2);
    assert_int_equal(typed->recoded_count, 1);
    assert_int_equal(typed->recoded->column, 1);
    assert_int_equal(typed->recoded->levels, 2);
    assert_true(typed->recoded->values[2] == 1 && isnan(typed->recoded->values[3]));
    assert_string_equal(typed->notes[typed->note_count - 1], "Left out as dates or times: seen.");
    ew_typed_table_free(typed);
}

TEST(a_new_table_is_read_in_a_models_terms) {
    double values[ROWS];
    ew_error error;
    assert_int_equal(
        ew_table_recode(&TABLE, 1,
                        &(ew_known_words){.words = "maybe\0YES", .count = 2, .is_target = false},
                        values, NULL),
        EW_OK);
    assert_memory_equal(values, ((double[]){1, 2, 1, 2}), 4 * sizeof(double));
    assert_true(isnan(values[4]));
    assert_int_equal(ew_table_recode(&TABLE, 1, &(ew_known_words){0}, values, &error),
                     EW_BAD_INPUT);
    assert_non_null(strstr(error.message, "X, row 0, column 'smoker': 'Yes' is not a number"));
}

static void expect_refusal(const ew_raw_table *raw, const ew_typing_options *options,
                           const char *words) {
    ew_typed_table *typed;
    ew_error error;
    assert_int_equal(ew_table_type(raw, options, &typed, &error), EW_BAD_INPUT);
    assert_null(typed);
    assert_non_null(strstr(error.message, words));
}

TEST(a_table_that_does_not_fit_together_is_refused) {
    ew_raw_table raw = TABLE;
    raw.word_count = 4;
    expect_refusal(&raw, NULL, "4 is not the index of a word");
    raw.rows = 0;
    expect_refusal(&raw, NULL, "rows and columns");
    expect_refusal(NULL, NULL, "no table");
    expect_refusal(&TABLE, &(ew_typing_options){.target = &TABLE}, "one column");
    expect_refusal(&TABLE, &(ew_typing_options){.groups = (uint32_t[ROWS]){0, ROWS}},
                   "row 1: a group must be below");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_become_categories_classes_and_gaps),
        cmocka_unit_test(a_new_table_is_read_in_a_models_terms),
        cmocka_unit_test(a_table_that_does_not_fit_together_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
