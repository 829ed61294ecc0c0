/* The layouts of delimited text. */
#include "support.h"

#include <stdio.h>

#define TARGET OPTIONS(.target = "y")
#define NO_TARGET OPTIONS(.without_target = true)

TEST(every_dialect_gives_one_table) {
    static const char *const texts[] = {
        "a,b,y\n1.5,2,p\n-3,40,q\n0.25,6,p\n",
        "a,b,y\r\n1.5,2,p\r\n-3,40,q\r\n0.25,6,p",
        "a,b,y\r1.5,2,p\r-3,40,q\r0.25,6,p\r",
        "\xEF\xBB\xBF\"a\",\"b\",\"y\"\n\"1.5\",\"2\",\"p\"\n\"-3\",\"40\",\"q\"\n.25,+6,p\n",
        " a , b , y \n1.5 , 2, p \n-3, 4e1, \" q\"\n0.25, 6., p\n",
        "a\tb\ty\n1.5\t2\tp\n-3\t40\tq\n0.25\t6\tp\n",
        "a;b;y\n1,5;2;p\n-3;40;q\n0,25;6;p\n",
        "a|b|y\n1.5|2|p\n-3|40|q\n0.25|6|p\n",
        "a,b,y\n\"1,5\",2,p\n-3,40,q\n\"0,25\",6,p\n",
        "a;b;y;;,,\n1,5;2;p;;\n-3;40;q;;,\n0,25;6;p;;\n;;;;,,\n",
        "a,b,y\n1.5,2,p,\n-3,40,q,\n0.25,6,p,\n",
        "a,,b,y,\n1.5,,2,p\n-3,,40,q\n0.25,,6,p\n",
        "\na,b,y\n\n1.5,2,p\n,,\n  \n-3,40,q\n0.25,6,p\n\n",
        "Results of the trial\n\na,b,y\n1.5,2,p\n-3,40,q\n0.25,6,p\n",
        "Results,,\nExported,2024,\n,,\na,b,y\n1.5,2,p\n-3,40,q\n0.25,6,p\n",
        "sep=;\na;b;y\n1.5;2;p\n-3;40;q\n0.25;6;p\n",
        "# by hand, in haste, twice\n# again\na,b,y\n1.5,2,p\n# pause\n-3,40,q\n0.25,6,p\n",
        "# made today\n# a b y\n1.5e+00 2.0e+00 p\n-3.0e+00 4.0e+01 q\n2.5e-01 6.0e+00 p\n",
        "#a,b,y\n1.5,2,p\n-3,40,q\n0.25,6,p\n",
        "    a   b  y\n 1.50   2  p\n-3.00 \t40  q \n 0.25   6  p\n",
        "a b y\n1,5 2 p\n-3 40 q\n0,25 6 p\n",
        "\"a\" \"b\" \"y\"\n\"1\" 1.5 2 \"p\"\n\"2\" -3 40 \"q\"\n\"3\" 0.25 6 \"p\"\n",
        "a\tb\ty\nr1\t1.5\t2\tp\nr2\t-3\t40\tq\nr3\t0.25\t6\tp\n",
        "\"\",\"a\",\"b\",\"y\"\n\"7\",1.5,2,\"p\"\n\"3\",-3,40,\"q\"\n\"9\",0.25,6,\"p\"\n",
        "Unnamed: 0,a,b,y\n0,1.5,2,p\n1,-3,40,q\n0,0.25,6,p\n",
        "id,a,b,y\ns1,1.5,2,p\ns2,-3,40,q\ns3,0.25,6,p\nTotal,-1.25,48,p\n",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        expect_table(load_text(texts[i], TARGET), "a=1.5,-3,0.25 b=2,40,6 y->p,q,p");
}

TEST(quotes_hold_separators_and_line_breaks) {
    expect_table(load_text("\"a,\"\"1\"\"\",\"b\nc\",y\n1,2,\"p,\nq\"\n3,4,5'6\"\n", TARGET),
                 "a,\"1\"=1,3 b c=2,4 y->p, q,5'6\"");
    expect_table(load_text("\"a b\" y\n1 \"say \\\"hi\\\"\"\n2 no\n", TARGET),
                 "a b=1,2 y->say \"hi\",no");
}

TEST(without_a_header_columns_go_by_number) {
    const char *text = "5.1,3.5,1.4,0.2,setosa\n7,3.2,4.7,1.4,other\n4.9,3,1.4,0.2,setosa\n";
    expect_table(load_text(text, OPTIONS(.target = "last", .ignore = "2,x3")),
                 "x1=5.1,7,4.9 x4=0.2,1.4,0.2 x5->setosa,other,setosa");
    expect_table(load_text("case,1.5\ncontrol,2\ncase,7\n", OPTIONS(.target = "1")),
                 "x2=1.5,2,7 x1->case,control,case");
    expect_table(load_text("#N/A,1.5\n3,2\n", NO_TARGET), "x1=nan,3 x2=1.5,2");
    expect_table(load_text("e,s\np,s\ne,f\n", NO_TARGET), "x1:2=0,1,0 x2:2=0,0,1");
}

TEST(a_header_of_numbers_is_no_row) {
    expect_table(load_text("0,1,2\n0.5,0.1,0.7\n0.3,0.9,0.2\n", NO_TARGET),
                 "0=0.5,0.3 1=0.1,0.9 2=0.7,0.2");
    expect_table(load_text("400,402,404,406,408\n5,1,7,3,3\n2,9,2,4,1\n", OPTIONS(.target = "408")),
                 "400=5,2 402=1,9 404=7,2 406=3,4 408->3,1");
    expect_table(load_text("400.5,401.7,y\n5,1,p\n2,9,q\n", TARGET), "400.5=5,2 401.7=1,9 y->p,q");
    expect_table(load_text(",0,1\n0,5,1\n1,2,9\n", NO_TARGET), "0=5,2 1=1,9");
}

TEST(a_doubtful_first_row_needs_the_option) {
    const char *text = "450,532,650\n0.1,0.5,0.2\n0.3,0.2,0.4\n0.2,0.1,0.1\n";
    expect_refusal(text, NO_TARGET, "line 1|--header yes");
    expect_table(load_text(text, OPTIONS(.without_target = true, .header = "yes")),
                 "450=0.1,0.3,0.2 532=0.5,0.2,0.1 650=0.2,0.4,0.1");
    expect_table(load_text(text, OPTIONS(.without_target = true, .header = "no", .ignore = "2,3")),
                 "x1=450,0.1,0.3,0.2");
    expect_refusal("0.7,oops,0.3\n0.1,0.5,0.2\n0.3,0.2,0.4\n", NO_TARGET, "line 1|--header");
}

TEST(a_doubtful_decimal_mark_needs_the_option) {
    const char *text = "a\ty\n1,234\tp\n5\tq\n";
    expect_refusal(text, TARGET, "line 2|'1,234'|--decimal");
    expect_table(load_text(text, OPTIONS(.target = "y", .decimal = ",")), "a=1.234,5 y->p,q");
    expect_table(load_text(text, OPTIONS(.target = "y", .decimal = ".")), "a=1234,5 y->p,q");
    expect_refusal("a;y\n1.234;p\n5;q\n", TARGET, "line 2|'1.234'|--decimal");
    text = "a;y\n1.234;p\n2,5;q\n";
    expect_refusal(text, TARGET, "line 2|line 3|--decimal");
    expect_table(load_text(text, OPTIONS(.target = "y", .decimal = ",")), "a=1234,2.5 y->p,q");
}

TEST(the_separator_can_be_given) {
    expect_table(load_text("a:y\n1:p\n2:q\n", OPTIONS(.target = "y", .separator = ":")),
                 "a=1,2 y->p,q");
    expect_table(load_text("a\ty\n1\t\tp\n2\tq\n", OPTIONS(.target = "y", .separator = "space")),
                 "a=1,2 y->p,q");
}

TEST(ragged_rows_are_refused) {
    expect_refusal("a,b,y\n1,2,p\n3,q\n5,6,p\n", TARGET, "table, line 3|2 cells|has 3");
    expect_refusal("a,b,y\n1,2,p\n3,4,5,q\n5,6,p\n", TARGET, "line 3|4 cells");
    expect_refusal("a,b,y\n1,2,p\n3,4,q\n5,6", TARGET, "line 4|truncated");
    expect_refusal("1,2\n3,4,5\n6,7,8\n9,1,2\n", NO_TARGET, "line 1|2 cells");
    expect_refusal("a b y\n1 2 p\n3 q\n5 6 p\n", TARGET, "line 3|2 cells");
    expect_refusal("a,b,y\n1,2,p\n3,4,\"q\n5,6,p\n", TARGET, "line 3|never closes");
}

TEST(values_need_a_named_column) {
    expect_refusal("a,,y\n1,2,p\n3,4,q\n", TARGET, "line 2|column 2|no name");
    expect_refusal("a,y,\n1,p,\n3,q,7\n", TARGET, "line 3|column 3|no name");
    expect_refusal("a,y\n1.5,2,p\n3.5,4,q\n", TARGET, "one cell more than the header");
}

TEST(features_as_rows) {
    const char *text = "about,gene,s1,call,s2,call,s3,call\n"
                       "kinase,g1,1,A,2,P,3,A\n"
                       "kinase,g2,4,P,5,A,6,A\n"
                       "outcome,y,16777217,A,2.5,A,3,A\n";
    const char *expected = "g1=1,2,3 g2=4,5,6 y->16777217,2.5,3";
    expect_table(load_text(text, OPTIONS(.transpose = true, .target = "y")), expected);
    expect_table(load_text(text, OPTIONS(.transpose = true, .target = "last", .ignore = "call")),
                 expected);
    expect_table(
        load_text("y,p,q,p\ng1,1,2,3\ng1,4,5,6\n", OPTIONS(.transpose = true, .target = "y")),
        "g1#1=1,2,3 g1#2=4,5,6 y->p,q,p");
    expect_table(load_text("3 1 2\n4 9 6\n", OPTIONS(.transpose = true, .without_target = true)),
                 "x1=3,1,2 x2=4,9,6");
    expect_table(load_text("!Series_title\t\"t\"\n!Sample_title\tu\tv\nID_REF\tG1\tG2\n7892501\t1."
                           "5\t2\n!series_matrix_table_end\n",
                           OPTIONS(.transpose = true, .without_target = true)),
                 "7892501=1.5,2");
    expect_refusal("gene,s1,s2,s3\ng1,1,2,3\ng2,4,low,6\ng3,7,8,9\n",
                   OPTIONS(.transpose = true, .without_target = true), "line 3|'g2'|'low'");
}

TEST(lines_longer_than_a_read) {
    enum { COLUMNS = 100000 };
    FILE *file = fopen("wide.csv", "w");
    fputs("A title\nA date\nA name\nA place\n", file);
    for (int row = 0; row < 6; row++)
        for (int column = 0; column < COLUMNS; column++)
            fprintf(file, "%s%d%s", row ? "" : "g", column + row,
                    column + 1 < COLUMNS ? "," : "\r\n");
    fclose(file);
    const ew_dataset *dataset = load("wide.csv", OPTIONS(.without_target = true, .ignore = "g0"));
    const ew_table *table = ew_dataset_table(dataset);
    assert_int_equal(table->rows, 5);
    assert_int_equal(table->features, COLUMNS - 1);
    assert_string_equal(ew_dataset_feature_name(dataset, COLUMNS - 2), "g99999");
    for (size_t i = 0; i < table->rows * table->features; i++)
        assert_int_equal(table->values[i], i / 5 + i % 5 + 2);
}

TEST(a_closing_row_goes_only_if_it_sums_up) {
    expect_table(
        load_text("id,a,y\ns1,1,0\ns2,5,1\ns3,2,1\nMean,2.67,0.67\nSD,2.08,0.58\n", TARGET),
        "a=1,5,2 y->0,1,1");
    expect_table(load_text("id,a,y\nAnn,1,p\nBo,5,q\nMax,2,p\nTotal:,8,\n", TARGET),
                 "a=1,5,2 y->p,q,p");
    const ew_dataset *dataset = load_text("id,a,y\nLi,1,p\nWu,5,q\nSum,2,p\n", TARGET);
    expect_table(dataset, "a=1,5,2 y->p,q,p");
    expect_note(dataset, "counts as a sample");
    expect_table(load_text("y,a\ngood,1\ngood,5\nAverage,2\n", TARGET),
                 "a=1,5,2 y->good,good,Average");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_dialect_gives_one_table),
        cmocka_unit_test(quotes_hold_separators_and_line_breaks),
        cmocka_unit_test(without_a_header_columns_go_by_number),
        cmocka_unit_test(a_header_of_numbers_is_no_row),
        cmocka_unit_test(a_doubtful_first_row_needs_the_option),
        cmocka_unit_test(a_doubtful_decimal_mark_needs_the_option),
        cmocka_unit_test(the_separator_can_be_given),
        cmocka_unit_test(ragged_rows_are_refused),
        cmocka_unit_test(values_need_a_named_column),
        cmocka_unit_test(features_as_rows),
        cmocka_unit_test(lines_longer_than_a_read),
        cmocka_unit_test(a_closing_row_goes_only_if_it_sums_up),
    };
    return RUN_TESTS(tests);
}
