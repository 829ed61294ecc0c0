#include <stdio.h>
#include <string.h>

#include "io/records/records.h"
#include "tests/io/support.h"

/* Sums a file up as "LINE:NAME=SECONDS ...". */
static ew_status summarise(ew_records *records, const char *path, char *summary, ew_error *error) {
    static const char *const known[] = {"task", "time_s", NULL};
    uint32_t task, time;
    EW_TRY(ew_records_open(records, path, NULL, known, error));
    EW_TRY(ew_records_require(records, "task", &task, error));
    EW_TRY(ew_records_require(records, "time_s", &time, error));
    for (;;) {
        bool found;
        const char *name;
        double seconds;
        EW_TRY(ew_records_next(records, &found, error));
        if (!found)
            return EW_OK;
        EW_TRY(ew_records_text(records, task, &name, error));
        EW_TRY(ew_records_number(records, time, &seconds, error));
        summary += sprintf(summary, "%zu:%s=%g ", records->line, name, seconds);
    }
}

static void expect_rows(const char *path, const char *expected) {
    ew_records records;
    ew_error error = {0};
    char summary[200] = "";
    summarise(&records, path, summary, &error);
    ew_records_close(&records);
    assert_string_equal(error.message, "");
    assert_string_equal(summary, expected);
}

static void expect_fault(const char *text, const char *parts) {
    ew_records records;
    ew_error error;
    char summary[200];
    assert_int_equal(summarise(&records, put("a.csv", text), summary, &error), EW_BAD_INPUT);
    ew_records_close(&records);
    expect_message(&error, parts);
}

TEST(files_as_people_save_them_give_the_same_rows) {
    const char *const texts[] = {
        "task,time_s\na,1.5\nb,1200\n", "\xEF\xBB\xBFTime (s);Task;\r\n1,5;a;\r\n1.200;b;\r\n",
        "TASK\tnote\tTIME_S\na\tx, y\t1.5\nb\t\t1,200", "# task time_s\na   1.5\nb 1.2e3\n",
        "task,time_s\r\"a\",\"1,5\"\rb,1200\r"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        expect_rows(put("a.csv", texts[i]), "2:a=1.5 3:b=1200 ");
    expect_rows(put_gzip("a.gz", "a.csv"), "2:a=1.5 3:b=1200 ");
}

TEST(titles_blanks_comments_and_repeated_headers_are_passed_over) {
    expect_rows(put("a.csv", "Each task, timed\n\ntask,time_s\n,\n\"'=a\nb\",1\n# end\n"
                             "task,time_s\n#7,2\n"),
                "5:=a\nb=1 9:#7=2 ");
}

TEST(faults_name_their_line_and_cause) {
    expect_fault("a,1\nb,2\n", "no header|task, time_s");
    expect_fault("task,time_s\n", "no rows");
    expect_fault("task,seconds\na,1\n", "line 1|no column 'time_s'|task, seconds");
    expect_fault("task,time_s,Time_S\na,1,2\n", "columns 2 and 3");
    expect_fault("task,time_s\na,1\nb,1,5\n", "line 3|3 cells");
    expect_fault("task,time_s\na\n", "line 2|'time_s' is empty");
    expect_fault("task,time_s\na,inf\n", "line 2|no finite number");
    expect_fault("task;time_s\na;1,234\n", "line 2|decimals or thousands");
    expect_fault("task;time_s\na;1,5\nb;2,5\nc;3.5\n", "line 4|one decimal mark");
    expect_fault("task,time_s\n\xE9,1\n", "line 2|UTF-8");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_give_the_same_rows),
        cmocka_unit_test(titles_blanks_comments_and_repeated_headers_are_passed_over),
        cmocka_unit_test(faults_name_their_line_and_cause)};
    return RUN_TESTS(tests);
}
