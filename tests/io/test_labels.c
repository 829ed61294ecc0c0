/* Labels in a second file. */
#include "support.h"

static const char named[] = "sample,a\ns2,1.5\ns1,2\ns3,3\n";
static const char unnamed[] = "a\n1.5\n2\n3\n";

#define LABELS(text, ...) OPTIONS(.labels = put("labels", (text)), __VA_ARGS__)

TEST(rows_are_joined_by_name) {
    const char *labels = "id,y\ns1,q\ns9,q\ns3,p\ns2,p\n";
    expect_table(load_text(named, LABELS(labels, .target = NULL)), "a=1.5,2,3 y->p,q,p");
    expect_table(load_text("gene,s2,s1,s3\na,1.5,2,3\n", LABELS(labels, .transpose = true)),
                 "a=1.5,2,3 y->p,q,p");
    expect_table(load_text(",sample,a\n0,s2,1.5\n1,s1,2\n2,s3,3\n",
                           LABELS(",sample,y\n0,s1,q\n1,s2,p\n2,s3,p\n", .target = "y")),
                 "a=1.5,2,3 y->p,q,p");
    expect_table(load_text("id,a\n100000002,1.5\n100000001,2\n",
                           LABELS("id;y\n100000001.0;q\n100000002;p\n", .decimal = ".")),
                 "a=1.5,2 y->p,q");
}

TEST(rows_without_names_go_by_position) {
    expect_table(load_text(unnamed, LABELS("y\np\nq\np\n", .target = NULL)), "a=1.5,2,3 y->p,q,p");
    expect_table(load_text(named, LABELS("1\n0\n1\n", .target = NULL)), "a=1.5,2,3 x1->1,0,1");
    expect_table(load_text(unnamed, LABELS("no tumour\nbig tumour\nno tumour\n", .target = NULL)),
                 "a=1.5,2,3 x1->no tumour,big tumour,no tumour");
    expect_table(load_text("0,1\n1.5,2.5\n0.5,0.1\n", LABELS("0\np\nq\n", .target = NULL)),
                 "0=1.5,0.5 1=2.5,0.1 0->p,q");
    expect_table(load_text(unnamed, LABELS("1.0e+00 0.0e+00 1.0e+00\n", .target = NULL)),
                 "a=1.5,2,3 x1->1,0,1");
    expect_refusal(unnamed, LABELS("y\np\nq\n", .target = NULL), "2 labels|3 rows");
}

TEST(the_file_may_hold_target_and_groups) {
    const char *labels = "sample,site,y\ns1,u,q\ns2,v,p\ns3,v,p\n";
    expect_table(load_text(named, LABELS(labels, .group = "site")),
                 "a=1.5,2,3 y->p,q,p groups=0,1,0");
    expect_table(load_text(named, LABELS(labels, .target = "site")), "a=1.5,2,3 site->v,u,v");
    expect_refusal(named, LABELS(labels, .target = NULL), "--target|site, y");
    expect_refusal(named, LABELS(labels, .target = "sit"), "labels|mean 'site'");
}

TEST(several_rows_may_share_a_label) {
    expect_table(load_text("subject,a\n7,1.5\n7,2\n3,3\n",
                           LABELS("subject,y\n3,q\n7,p\n", .group = "subject")),
                 "a=1.5,2,3 y->p,p,q groups=0,0,1");
}

TEST(a_row_without_a_label_is_left_out) {
    const ew_dataset *dataset = load_text(named, LABELS("id,y\ns1,q\ns2,p\n", .target = NULL));
    expect_table(dataset, "a=1.5,2 y->p,q");
    expect_note(dataset, "Left out 1 row ");
}

TEST(the_tables_own_labels_do_not_leak) {
    expect_table(load_text("a,y\n1.5,p\n2,q\n", LABELS("y\nu\nv\n", .target = NULL)),
                 "a=1.5,2 y->u,v");
    expect_table(load_text("1 1:1.5\n-1 1:2\n", LABELS("y\nu\nv\n", .target = NULL)),
                 "x1=1.5,2 y->u,v");
}

TEST(names_that_disagree_are_refused) {
    expect_refusal(named, LABELS("id,y\nt1,p\nt2,q\nt3,p\n", .target = NULL),
                   "lacks s2, s1, s3|has t1");
    expect_refusal(named, LABELS("id,y\ns1,p\ns2,q\ns1,q\n", .target = NULL),
                   "line 4|'s1'|already");
    expect_refusal(",a\n0,1.5\n1,2\n2,3\n", LABELS("id,y\n1,p\n2,q\n3,p\n", .target = NULL),
                   "lacks 0");
    expect_refusal(named, LABELS("id,y\ns1,1.5\ns2,tall\ns3,2.5\n", .target = NULL),
                   "labels, line 3|'tall'");
}

TEST(a_list_may_have_pandas_header_and_gaps) {
    expect_table(load_text(unnamed, LABELS("0\n1\n0\n1\n", .target = NULL)), "a=1.5,2,3 x1->1,0,1");
    expect_table(load_text(unnamed, LABELS("0\n0.5\n7\n1\n", .target = NULL)),
                 "a=1.5,2,3 x1->0.5,7,1");
    expect_table(load_text(unnamed, LABELS("0\n1\n1\n", .target = NULL)), "a=1.5,2,3 x1->0,1,1");
    expect_table(load_text(unnamed, LABELS("0\n1.0\n\"\"\n2.0\n", .target = NULL)),
                 "a=1.5,3 x1->1.0,2.0");
    expect_table(load_text(unnamed, LABELS("y\np\n\nq\n", .target = NULL)), "a=1.5,3 y->p,q");
    expect_table(load_text(unnamed, LABELS("y\np\n\nq\np\n", .target = NULL)),
                 "a=1.5,2,3 y->p,q,p");
    expect_refusal(unnamed, LABELS("1\n0\n1\n0\n", .target = NULL), "4 labels|3 rows");
    expect_refusal(unnamed, LABELS("y\n0\n1\n0\n1\n", .target = NULL), "4 labels|3 rows");
}

TEST(spellings_of_a_class_are_one) {
    const ew_dataset *dataset =
        load_text("a,y\n1,Yes\n5,no\n2,yes.\n7,NO\n3,no\n", OPTIONS(.target = "y"));
    expect_table(dataset, "a=1,5,2,7,3 y->Yes,no,Yes,no,no");
    expect_note(dataset, "'Yes' and 'yes.' count as one");
    expect_table(load_text("a\n1\n5\n2\n7\n", LABELS("y\nYes\nno\nyes\nno\n", .categorical = "y")),
                 "a=1,5,2,7 y->Yes,no,yes,no");
    expect_table(load_text("a,y\n1,AA\n5,Aa\n2,a\n7,A\n3,A\n", OPTIONS(.target = "y")),
                 "a=1,5,2,7,3 y->AA,Aa,a,A,A");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_joined_by_name),
        cmocka_unit_test(rows_without_names_go_by_position),
        cmocka_unit_test(the_file_may_hold_target_and_groups),
        cmocka_unit_test(several_rows_may_share_a_label),
        cmocka_unit_test(a_row_without_a_label_is_left_out),
        cmocka_unit_test(the_tables_own_labels_do_not_leak),
        cmocka_unit_test(names_that_disagree_are_refused),
        cmocka_unit_test(a_list_may_have_pandas_header_and_gaps),
        cmocka_unit_test(spellings_of_a_class_are_one),
    };
    return RUN_TESTS(tests);
}
