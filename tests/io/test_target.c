/* Targets and groups. */
#include "support.h"

#include <stdio.h>

#define TARGET OPTIONS(.target = "y")

static uint32_t classes_in(const char *text, const ew_read_options *options) {
    return ew_dataset_table(load_text(text, options))->classes;
}

TEST(classes_are_numbered_by_first_appearance) {
    const ew_dataset *dataset = load_text("a,y\n1,1\n2,0\n3,1.0\n4,-0\n", TARGET);
    expect_table(dataset, "a=1,2,3,4 y->1,0,1,0");
    assert_memory_equal(ew_dataset_table(dataset)->target, ((double[]){0, 1, 0, 1}),
                        4 * sizeof(double));
    expect_note(dataset, "2 classes: 1 (2), 0 (2).");
    expect_note(load_text("a,y\n1,yes\n2,no\n3,Yes\n4,no\n", TARGET), "'yes' and 'Yes'");
}

TEST(fractions_or_mostly_distinct_values_mean_regression) {
    const char *fractions = "a,y\n1,0.5\n2,1.5\n3,0.5\n4,1.5\n";
    const char *whole = "a,y\n1,3\n2,4\n3,3\n4,4\n";
    assert_int_equal(classes_in(fractions, TARGET), 0);
    assert_int_equal(classes_in("a,y\n1,10\n2,25\n3,31\n4,10\n", TARGET), 0);
    assert_int_equal(classes_in(whole, TARGET), 2);
    assert_int_equal(classes_in(fractions, OPTIONS(.target = "y", .task = "classification")), 2);
    assert_int_equal(classes_in(whole, OPTIONS(.target = "y", .task = "regression")), 0);
}

TEST(targets_and_groups_keep_all_their_digits) {
    expect_table(load_text("a,g,y\n1,9007199254740993,0.123456789012\n"
                           "2,9007199254740992,16777217\n3,9007199254740993,2\n",
                           OPTIONS(.target = "y", .group = "g")),
                 "a=1,2,3 y->0.123456789012,16777217,2 groups=0,1,0");
}

TEST(rows_without_a_target_are_left_out) {
    const ew_dataset *dataset = load_text("a,b,c,y\n1,u,5,\n2,v,,p\n3,u,,q\n4,v,6,NA\n", TARGET);
    expect_table(dataset, "a=2,3 b:2=0,1 y->p,q");
    expect_note(dataset, "Left out 2 rows");
    expect_note(dataset, "no values: c.");
}

TEST(unusable_targets_are_refused) {
    expect_refusal("a,y\n1,p\n2,p\n", TARGET, "only one class, 'p'");
    expect_refusal("a,y\n1,\n2,\n", TARGET, "no values");
    expect_refusal("a,y\n1,p\n2,q\n3,r\n", TARGET, "a class of its own");
    expect_refusal("a,y\n1,0.5\n2,high\n3,0.7\n", TARGET, "line 3|'high'|--missing");
    expect_refusal("a,y\n1,0.5\n2,inf\n", TARGET, "line 3|infinite");
    expect_refusal("a,y\n1,p\n2,q\n", OPTIONS(.target = "y", .task = "regression"), "line 2|'p'");
    expect_refusal("a,Diagnosis,b\n1,p,2\n", NULL, "--target|Diagnosis|--fitness kmeans");
    expect_refusal("a,class\n1,p\n", OPTIONS(.target = "clas"), "--target|mean 'class'");
}

TEST(a_target_that_is_not_needed_is_left_out) {
    expect_table(load_text("a,y\n1,p\n2,\n", OPTIONS(.target = "y", .without_target = true)),
                 "a=1,2");
}

static const char visits[] = "name,a,y\nr_S2_1,1,p\nr_S1_1,2,q\nr_S2_2,3,p\nr_S1_2,4,q\n";

TEST(a_pattern_picks_the_group) {
    expect_table(
        load_text(visits, OPTIONS(.target = "y", .group = "name", .group_pattern = "S[0-9]+")),
        "a=1,2,3,4 y->p,q,p,q groups=0,1,0,1");
    expect_table(
        load_text(visits, OPTIONS(.target = "y", .group = "name", .group_pattern = "._([0-9])")),
        "a=1,2,3,4 y->p,q,p,q groups=0,0,1,1");
}

TEST(useless_groups_are_refused) {
    expect_refusal(visits, OPTIONS(.target = "y", .group = "name"),
                   "a group of its own|--group-pattern '^(.+)[-_. ][^-_. ]+$'|2 groups|r_S2");
    expect_refusal(visits, OPTIONS(.target = "y", .group = "name", .group_pattern = "r"),
                   "one group");
    expect_refusal(visits, OPTIONS(.target = "y", .group = "name", .group_pattern = "S2"),
                   "line 3|does not match");
    expect_refusal(visits, OPTIONS(.target = "y", .group = "name", .group_pattern = "("),
                   "not a regular expression");
    expect_refusal(visits, OPTIONS(.target = "y", .group = "y"), "both");
    expect_refusal(visits, OPTIONS(.target = "y", .group_pattern = "S"), "needs --group");
    expect_refusal("g,a,y\n1,1,p\n,2,q\n", OPTIONS(.target = "y", .group = "g"), "line 3|no group");
}

/* Gives each of 40 values `base` rows, and up to `peak` more towards the middle. */
static const char *put_counts(int base, int peak) {
    FILE *file = fopen("table", "w");
    fputs("a,y\n", file);
    for (int value = 0; value < 40; value++)
        for (int i = 0; i < base + peak * (value < 20 ? value : 39 - value) / 19; i++)
            fprintf(file, "%d,%d\n", i, 30 + value);
    fclose(file);
    return "table";
}

TEST(many_unevenly_filled_values_mean_regression) {
    const ew_dataset *dataset = load(put_counts(1, 14), TARGET);
    assert_int_equal(ew_dataset_table(dataset)->classes, 0);
    expect_note(dataset,
                "40 different values: regression. If they are classes, give --task classification");
    dataset = load("table", OPTIONS(.target = "y", .task = "classification", .min_class_rows = 1));
    assert_int_equal(ew_dataset_table(dataset)->classes, 40);
    assert_int_equal(ew_dataset_table(load(put_counts(10, 0), TARGET))->classes, 40);
    assert_int_equal(ew_dataset_table(load(put_counts(2, 0), TARGET))->classes, 40);
    assert_int_equal(ew_dataset_table(load(put_counts(20, 60), TARGET))->classes, 40);
}

static void expect_groups(const ew_dataset *dataset, size_t features, const uint32_t groups[8]) {
    assert_int_equal(ew_dataset_table(dataset)->features, features);
    assert_non_null(ew_dataset_table(dataset)->groups);
    assert_memory_equal(ew_dataset_table(dataset)->groups, groups, 8 * sizeof *groups);
}

TEST(a_repeating_identifier_makes_the_groups) {
    put("table", "scan_id,site_id,donor,ID2,patient_age,sample_weight,subject_score,y\n"
                 "1,a,17,1,50,1,1,p\n1,b,12,2,51,2,2,q\n2,c,17,3,50,3,3,p\n3,d,13,4,53,4,4,q\n"
                 "4,e,14,5,54,5,5,p\n5,a,15,1,55,1,1,q\n6,b,NA,2,56,2,2,p\n6,c,NA,3,57,3,3,q\n");
    const uint32_t donors[] = {0, 1, 0, 2, 3, 4, 5, 6}, sites[] = {0, 1, 2, 3, 4, 0, 1, 2},
                   scans[] = {0, 0, 1, 2, 3, 4, 5, 5};
    const ew_dataset *dataset = load("table", TARGET);
    expect_groups(dataset, 4, donors);
    expect_note(dataset, "--ignore 'donor' leaves it out without grouping");
    expect_note(dataset, "--categorical): scan_id, site_id.");
    expect_groups(load("table", OPTIONS(.target = "y", .ignore = "donor")), 4, sites);
    expect_groups(load("table", OPTIONS(.target = "y", .categorical = "donor")), 5, sites);
    expect_groups(load("table", OPTIONS(.target = "y", .group = "scan_id")), 4, scans);
    assert_null(
        ew_dataset_table(load("table", OPTIONS(.target = "y", .ignore = "donor,*_id")))->groups);
    expect_table(load_text("class_id,a,y\n1,1,p\n2,2,q\n3,3,r\n4,4,s\n5,5,t\n1,6,p\n", TARGET),
                 "a=1,2,3,4,5,6 y->p,q,r,s,t,p");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classes_are_numbered_by_first_appearance),
        cmocka_unit_test(fractions_or_mostly_distinct_values_mean_regression),
        cmocka_unit_test(targets_and_groups_keep_all_their_digits),
        cmocka_unit_test(rows_without_a_target_are_left_out),
        cmocka_unit_test(unusable_targets_are_refused),
        cmocka_unit_test(a_target_that_is_not_needed_is_left_out),
        cmocka_unit_test(a_pattern_picks_the_group),
        cmocka_unit_test(useless_groups_are_refused),
        cmocka_unit_test(many_unevenly_filled_values_mean_regression),
        cmocka_unit_test(a_repeating_identifier_makes_the_groups),
    };
    return RUN_TESTS(tests);
}
