#include "support.h"

#define TOP                                                                                        \
    "% it's a comment\n@RELATION 'a test'\n@attribute 'first one' REAL % why\n"                    \
    "@attribute kind{NA, 'b, c',none}\n@attribute class {2,0.5}\n\n@data\n"

TEST(dense_and_sparse_rows_agree) {
    const char *expected = "first one=1.5,0,nan kind:2=0,1,nan class->0.5,2,2";
    expect_table(load_text(TOP "1.5,'b, c',0.5\n% more\n0 , NA,2 % why\n?\t?\t2\n", NULL),
                 expected);
    const ew_dataset *sparse =
        load_text(TOP "{0 1.5, 1 \"b, c\", 2 0.5}\n{}\n{0 ?,1 ?}, {3}\n", NULL);
    expect_table(sparse, expected);
    expect_note(sparse, "weights");
    assert_int_equal(ew_dataset_table(sparse)->classes, 2);
}

TEST(strings_dates_and_another_target) {
    expect_table(load_text("@relation r\n@attribute day date \"yyyy-MM-dd HH:mm\"\n"
                           "@attribute y numeric\n@attribute note string\n@data\n"
                           "\"2001-04-03 12:12\",0.25,'it\\'s'\n\"2001-05-03 12:59\",7,12\n",
                           OPTIONS(.target = "y")),
                 "note:2=0,1 y->0.25,7");
    expect_table(load_text(TOP "1,NA,2\n", OPTIONS(.without_target = true)),
                 "first one=1 kind:1=0");
}

TEST(faults_name_their_line) {
    expect_refusal(TOP "1,other,2\n", NULL, "line 8|'other'|declared");
    expect_refusal(TOP "1,NA,2\n1,NA", NULL, "line 9|2 values|truncated");
    expect_refusal(TOP "1,'b, c\n", NULL, "line 8|quote");
    expect_refusal(TOP "{0 1, 3 2}\n", NULL, "line 8|'3'");
    expect_refusal(TOP "{0 1, 1\n", NULL, "line 8|sparse");
    expect_refusal(TOP "1,NA,2\nlots,NA,0.5\n", NULL, "line 9|'lots'");
    expect_refusal(TOP, NULL, "no rows");
    expect_refusal(TOP, OPTIONS(.transpose = true), "--transpose");
    expect_refusal("@relation r\n@attribute bag relational\n", NULL, "line 2|relational");
    expect_refusal("@relation r\n@attribute a real\n", NULL, "@data");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dense_and_sparse_rows_agree),
        cmocka_unit_test(strings_dates_and_another_target),
        cmocka_unit_test(faults_name_their_line),
    };
    return RUN_TESTS(tests);
}
