/* Which columns become features, and of what kind. */
#include "support.h"

#include <stdio.h>
#include <string.h>

#define NO_TARGET OPTIONS(.without_target = true)

TEST(text_is_one_feature_coded_by_first_appearance) {
    expect_table(load_text("colour,ok,a\nred,TRUE,1\nnone,false,2\nNA,True,3\nred,,4\n", NO_TARGET),
                 "colour:2=0,1,nan,0 ok=1,0,1,nan a=1,2,3,4");
    expect_table(load_text("doors\nmany\n2\nmany\nfew\n2.0\n", NO_TARGET), "doors:3=0,1,0,2,1");
    expect_table(
        load_text("a,b\n7,1\n3,1\n7.0,1\n", OPTIONS(.without_target = true, .categorical = "a")),
        "a:2=0,1,0 b=1,1,1");
}

TEST(spellings_of_a_category_are_one) {
    const char *text = "a,b\nYes,AA\nno,Aa\nyes.,aa\nNO,AA\nno,Aa\n";
    const ew_dataset *dataset = load_text(text, NO_TARGET);
    expect_table(dataset, "a:2=0,1,0,1,1 b:3=0,1,2,0,1");
    expect_note(dataset, "'Yes' and 'yes.' count as one");
    expect_table(load_text(text, OPTIONS(.without_target = true, .categorical = "a")),
                 "a:4=0,1,2,3,1 b:3=0,1,2,0,1");
}

TEST(missing_values_keep_their_rows) {
    const ew_dataset *dataset = load_text("a;b;c\nNA;-200;\n?;-200,0;NaN\n#N/A;gone;n/a\n1;2,5;\n",
                                          OPTIONS(.without_target = true, .missing = "-200,gone"));
    expect_table(dataset, "a=nan,nan,nan,1 b=nan,nan,nan,2.5");
    expect_note(dataset, "no values: c.");
    expect_note(dataset, "6 values are missing");
    expect_table(
        load_text("a\n-200.0\n-200.000001\n", OPTIONS(.without_target = true, .missing = "-200")),
        "a=nan,-200");
}

TEST(identifiers_are_left_out) {
    FILE *file = fopen("table", "w");
    fputs("count,code,PatientID,n,when,ID1,weight,subject\n", file);
    for (int row = 0; row < 12; row++)
        fprintf(file, "%d,c%d,%d,%d,2024-01-0%d,%d,%d,%d\n", row * row, row, 900000001 + 7 * row,
                row + 1, 1 + row / 6, 50 - row, 60 + 3 * row, row / 4);
    fclose(file);
    const ew_dataset *dataset = load("table", NO_TARGET);
    const char *const kept[] = {"count", "ID1", "weight"};
    assert_int_equal(ew_dataset_table(dataset)->features, 3);
    for (size_t i = 0; i < 3; i++)
        assert_string_equal(ew_dataset_feature_name(dataset, i), kept[i]);
    expect_note(dataset, "identifiers: code, PatientID, n.");
    expect_note(dataset, "dates or times: when.");
    expect_note(dataset, "'subject' is an identifier that repeats, so it makes 3 groups");
}

TEST(replicate_numbers_are_left_out) {
    const char *text =
        "Replicate,run,trial_no,rep1,repeat\n1,312,0,1,0.5\n2,290,1,2,1\n1,305,2,1,2\n";
    const ew_dataset *dataset = load_text(text, NO_TARGET);
    expect_table(dataset, "run=312,290,305 rep1=1,2,1 repeat=0.5,1,2");
    expect_note(dataset, "runs (see --group and --categorical): Replicate, trial_no.");
}

TEST(numbers_with_units_are_refused) {
    expect_refusal("a,b\n1,250mg\n3,75mg\n5,12mg\n7,3g\n", NO_TARGET,
                   "line 2|'b'|'250mg' is not a number");
    const char *repeated = "a,b\n1,12%\n3,5%\n5,12%\n7,5%\n";
    expect_refusal(repeated, NO_TARGET, "line 2|'12%' is not a number");
    expect_refusal(repeated, OPTIONS(.target = "b"), "line 2|'12%'|--task classification");
    expect_table(load_text(repeated, OPTIONS(.target = "b", .task = "classification")),
                 "a=1,3,5,7 b->12%,5%,12%,5%");
    expect_table(load_text("a,b\n1st,2b\n2nd,3a\n1st,2b\n", OPTIONS(.target = "b")),
                 "a:2=0,1,0 b->2b,3a,2b");
}

TEST(too_many_categories) {
    FILE *file = fopen("table", "w");
    fputs("town,a\n", file);
    for (int row = 0; row < 2 * (EW_MAX_LEVELS + 1); row++)
        fprintf(file, "t%d,%d\n", row / 2, row % 7);
    fclose(file);
    expect_note(load("table", NO_TARGET), "too many different values: town.");
    expect_failure("table", OPTIONS(.without_target = true, .categorical = "town"), EW_BAD_INPUT,
                   "'town'|over 256 categories");
}

TEST(a_stray_word_is_refused) {
    const char *text = "a,b\n1,2\n3,low\n5,6\n";
    expect_refusal(text, NO_TARGET,
                   "table, line 3|column 'b'|--missing 'low'|--categorical|--ignore");
    expect_table(load_text(text, OPTIONS(.without_target = true, .missing = "low")),
                 "a=1,3,5 b=2,nan,6");
    expect_table(load_text(text, OPTIONS(.without_target = true, .categorical = "b")),
                 "a=1,3,5 b:3=0,1,2");
    expect_table(load_text(text, OPTIONS(.without_target = true, .ignore = "b")), "a=1,3,5");
    expect_refusal("a,b\n1,<LOD\n3,<LOD\n5,<LOD\n7,0.5\n9,0.7\n", NO_TARGET, "line 2|'<LOD'");
    expect_refusal("a,b\n1,5%\n3,7%\n5,12%\n7,1.5%\n9,2%\n", NO_TARGET, "line 2|'5%'");
}

TEST(infinities_are_refused) {
    expect_refusal("a\n1\n-Inf\n", NO_TARGET, "line 3|'a'|-Inf|infinite");
    expect_refusal("a\n1\n1e39\n", NO_TARGET, "line 3|1e39|float32");
    expect_table(load_text("a\n1\ninf\n", OPTIONS(.without_target = true, .missing = "Inf")),
                 "a=1,nan");
}

TEST(names_in_options) {
    const char *text = "\"a,b\",Age,gene1,gene2,g*,Y\n1,2,3,4,5,p\n6,7,8,9,0,q\n";
    expect_table(load_text(text, OPTIONS(.target = "y", .ignore = "\"a,b\", age,gene*")),
                 "g*=5,0 Y->p,q");
    expect_table(load_text(text, OPTIONS(.target = "6", .ignore = "g*,1,2")),
                 "gene1=3,8 gene2=4,9 Y->p,q");
    expect_refusal(text, OPTIONS(.target = "Y", .ignore = "Aeg"), "--ignore|'Aeg'|mean 'Age'");
    expect_refusal(text, OPTIONS(.target = "Y", .ignore = "z*"), "--ignore|'z*'");
    expect_refusal(text, OPTIONS(.target = "Y", .ignore = "*"), "no features");
    expect_refusal("ab,AB\n1,2\n3,4\n", OPTIONS(.target = "Ab"), "several|ab, AB");
}

TEST(repeated_names_are_told_apart) {
    const char *text = "a,b,a,y\n1,2,3,p\n4,5,6,q\n";
    const ew_dataset *dataset = load_text(text, OPTIONS(.target = "y"));
    expect_table(dataset, "a#1=1,4 b=2,5 a#3=3,6 y->p,q");
    expect_note(dataset, "a#1, a#3");
    expect_table(load_text(text, OPTIONS(.target = "y", .ignore = "a")), "b=2,5 y->p,q");
    expect_refusal(text, OPTIONS(.target = "a"), "several|a#1, a#3");
    expect_table(load_text("a,a,a#2\n1,2,3\n", NO_TARGET), "a#1=1 a#2#2=2 a#2#3=3");
}

TEST(text_is_safe_to_show) {
    expect_table(load_text("a\x1B[2J,gr\xC3\xB6\xC3\x9F"
                           "e\xC2\x9B\n1,2\n",
                           NO_TARGET),
                 "a [2J=1 gr\xC3\xB6\xC3\x9F"
                 "e=2");
    expect_refusal("a,b\n1,caf\xE9\n", NO_TARGET, "line 2|'caf?'|UTF-8");
    expect_refusal("a,b\n1,2\n", OPTIONS(.target = "\x1B[31m"), "' [31m'");
}

TEST(notes_stay_short) {
    FILE *file = fopen("table", "w");
    for (int column = 0; column < 5000; column++)
        fprintf(file, "gene%d,", column);
    fputs("a\n", file);
    for (int column = 0; column < 5000; column++)
        fputs("1,", file);
    fputs("2\n", file);
    fclose(file);
    const ew_dataset *dataset = load("table", OPTIONS(.without_target = true, .ignore = "gene*"));
    expect_note(dataset, "gene4 and 4995 more.");
    assert_null(ew_dataset_note(dataset, 2));
}

TEST(grouped_thousands_are_not_names) {
    expect_table(load_text("a,b\n2 573,1\n950,2\n1\xC2\xA0"
                           "204,1\n1 000 300,2\n3'111.5,1\n",
                           OPTIONS(.without_target = true)),
                 "a=2573,950,1204,1.0003e+06,3111.5 b=1,2,1,2,1");
    expect_refusal("a,b\n2 57,1\n950,2\n1 204,1\n", OPTIONS(.without_target = true),
                   "line 2|'2 57'|plain number");
}

TEST(a_clock_is_left_out_where_the_target_follows_it) {
    char text[1024] = "a,stamp,sorted,mixed\n";
    for (int row = 0; row < 24; row++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%d,%d,%c,%c\n", row % 5,
                 1700000000 + 3600 * row, "pq"[row / 12], "pq"[row % 2]);
    const ew_dataset *dataset = load_text(text, OPTIONS(.target = "sorted"));
    expect_note(dataset, "clocks that follow the target (see --keep): stamp.");
    dataset = load_text(text, OPTIONS(.target = "sorted", .keep = "stamp"));
    assert_string_equal(ew_dataset_feature_name(dataset, 1), "stamp");
    dataset = load_text(text, OPTIONS(.target = "mixed"));
    for (size_t feature = 0; feature < 3; feature++)
        assert_int_equal(ew_dataset_feature_only_rises(dataset, feature), feature == 1);
    dataset = load_text(text, OPTIONS(.without_target = true, .categorical = "stamp"));
    assert_false(ew_dataset_feature_only_rises(dataset, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_one_feature_coded_by_first_appearance),
        cmocka_unit_test(spellings_of_a_category_are_one),
        cmocka_unit_test(missing_values_keep_their_rows),
        cmocka_unit_test(identifiers_are_left_out),
        cmocka_unit_test(replicate_numbers_are_left_out),
        cmocka_unit_test(numbers_with_units_are_refused),
        cmocka_unit_test(too_many_categories),
        cmocka_unit_test(a_stray_word_is_refused),
        cmocka_unit_test(infinities_are_refused),
        cmocka_unit_test(names_in_options),
        cmocka_unit_test(repeated_names_are_told_apart),
        cmocka_unit_test(text_is_safe_to_show),
        cmocka_unit_test(notes_stay_short),
        cmocka_unit_test(grouped_thousands_are_not_names),
        cmocka_unit_test(a_clock_is_left_out_where_the_target_follows_it),
    };
    return RUN_TESTS(tests);
}
