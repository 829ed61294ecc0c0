/* Where the bytes come from, and files that are no tables. */
#include "support.h"

#include <string.h>
#include <unistd.h>

#define TARGET OPTIONS(.target = "y")

static const char text[] = "a,y\n1,p\n2,q\n";

TEST(gzip_is_known_by_content) {
    expect_table(load(put_gzip("packed", put("plain", text)), TARGET), "a=1,2 y->p,q");
    cut_off("packed", 5);
    expect_failure("packed", TARGET, EW_BAD_INPUT, "packed|truncated");
}

TEST(standard_input_may_be_a_pipe) {
    int ends[2];
    int saved = dup(STDIN_FILENO);
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    close(ends[0]);
    const ew_dataset *dataset = load("-", TARGET);
    dup2(saved, STDIN_FILENO);
    close(saved);
    expect_table(dataset, "a=1,2 y->p,q");
    expect_note(dataset, "Read 2 rows and 1 feature from standard input");
    expect_failure("-", OPTIONS(.labels = "-"), EW_BAD_INPUT, "both");
}

TEST(content_counts_before_the_extension) {
    expect_table(load(put("a.txt", "1 1:5\n2 1:6\n"), NULL), "x1=5,6 label->1,2");
    expect_table(load(put("a.SVM", "p 1:5\nq 1:6\n"), NULL), "x1=5,6 label->p,q");
    expect_table(load(put("a.mat", text), OPTIONS(.target = "y", .format = "csv")), "a=1,2 y->p,q");
}

TEST(files_that_are_no_tables) {
    expect_failure("absent.csv", TARGET, EW_BAD_INPUT, "absent.csv|No such file");
    expect_failure(".", TARGET, EW_BAD_INPUT, "directory");
    expect_refusal("", TARGET, "empty");
    expect_refusal("\n \n", TARGET, "no rows");
    expect_refusal("a,y\n", TARGET, "no rows");
    expect_refusal("PK\x03\x04 and so on", TARGET, "zip archive is truncated");
    expect_failure(put_bytes("wide",
                             "\xFF\xFE"
                             "a\0,\0",
                             6),
                   TARGET, EW_BAD_INPUT, "UTF-16|UTF-8");
    expect_failure(put_bytes("junk",
                             "\x7F"
                             "ELF\2\0\0\0",
                             8),
                   TARGET, EW_BAD_INPUT, "binary");
}

TEST(options_are_checked) {
    expect_refusal(text, OPTIONS(.format = "xml"), "--format|'xml'");
    expect_refusal(text, OPTIONS(.separator = "ab"), "--separator");
    expect_refusal(text, OPTIONS(.decimal = ";"), "--decimal");
    expect_refusal(text, OPTIONS(.header = "maybe"), "--header");
    expect_refusal(text, OPTIONS(.task = "guess"), "--task");
    expect_refusal(text, OPTIONS(.variable = "X"), "--variable");
    expect_refusal(text, OPTIONS(.ignore = "\"a"), "quote");
    ew_dataset *dataset;
    assert_int_equal(ew_dataset_read("absent.csv", NULL, &dataset, NULL), EW_BAD_INPUT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gzip_is_known_by_content),
        cmocka_unit_test(standard_input_may_be_a_pipe),
        cmocka_unit_test(content_counts_before_the_extension),
        cmocka_unit_test(files_that_are_no_tables),
        cmocka_unit_test(options_are_checked),
    };
    return RUN_TESTS(tests);
}
