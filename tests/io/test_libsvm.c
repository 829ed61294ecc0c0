#include "support.h"

TEST(indices_start_at_zero_or_one) {
    const char *expected = "x1=0.5,0,0 x2=0,0,-2 x3=7,0,0 label->+1,-1,+1";
    expect_table(load_text("# made by hand\n+1 1:0.5 3:7 # why\n-1\n\n1\t2:-2 \n", NULL), expected);
    expect_table(load_text("+1 0:.5 2:7\n-1\n1 1:-2e0\n", NULL), expected);
}

TEST(queries_are_groups_and_no_feature) {
    const char *text = "0.5 qid:7 1:1\n1.25 qid:3 1:2\n2 qid:7 1:nan\n";
    expect_table(load_text(text, NULL), "x1=1,2,nan label->0.5,1.25,2");
    expect_table(load_text(text, OPTIONS(.group = "qid")),
                 "x1=1,2,nan label->0.5,1.25,2 groups=0,1,0");
}

TEST(long_gaps_are_zeros) {
    const ew_table *table = ew_dataset_table(load_text("1 255:1 70000:2\n2 1:3 257:4\n", NULL));
    assert_int_equal(table->features, 70000);
    float sum = 0;
    for (size_t i = 0; i < 2 * table->features; i++)
        sum += table->values[i] * (float)i;
    assert_int_equal(sum, 1 * 508 + 2 * 139998 + 3 * 1 + 4 * 513);
}

TEST(faults_name_their_line) {
    expect_refusal("1 1:1\n2 3:1 2:1\n", NULL, "line 2|must rise");
    expect_refusal("1 1:1\n2 1:high\n", NULL, "line 2|'high'");
    expect_refusal("1 1:1\n2 1:1 2:", NULL, "line 2|truncated");
    expect_refusal("1 1:1\n1:1 2:1\n", NULL, "line 2|label");
    expect_refusal("1 1:1\n2 1:inf\n", NULL, "line 2|infinite");
    expect_refusal("1,2 1:1\n", NULL, "line 1|one label");
}

TEST(a_huge_index_is_refused_at_once) {
    expect_failure(put("table", "1 1:1\n2 20000000000000:1\n"), NULL, EW_NO_MEMORY,
                   "columns|memory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_start_at_zero_or_one),
        cmocka_unit_test(queries_are_groups_and_no_feature),
        cmocka_unit_test(long_gaps_are_zeros),
        cmocka_unit_test(faults_name_their_line),
        cmocka_unit_test(a_huge_index_is_refused_at_once),
    };
    return RUN_TESTS(tests);
}
