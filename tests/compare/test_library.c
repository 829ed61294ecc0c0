/* A comparison through the C interface. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "evowatt/compare.h"
#include "tests/io/support.h"

static void versions_are_counted_run_and_checked(void **state) {
    (void)state;
    put("a.c", "#pragma omp parallel\nint a;\n");
    put("manifest.json", "{\"name\": \"sum\", \"sources\": \"a.c\", \"versions\": ["
                         "{\"name\": \"first\", \"run\": \"echo 1\"},"
                         "{\"name\": \"wrong\", \"run\": \"echo 2\"},"
                         "{\"name\": \"broken\", \"run\": \"exit 3\"}]}");
    ew_comparison *comparison;
    ew_error error;
    assert_int_equal(ew_comparison_new((const char *[]){"manifest.json", NULL},
                                       &(ew_compare_options){.repeat = 2}, &comparison, NULL),
                     EW_OK);
    assert_int_equal(ew_comparison_run(comparison, NULL), EW_OK);
    const ew_version_result *first = ew_comparison_version(comparison, 0, 0);
    assert_true(first->output == EW_OUTPUT_REFERENCE && first->speedup == 1);
    assert_true(ew_code_share(&first->effort, ew_framework_lines(&first->effort, 0)) == 0.5);
    assert_int_equal(first->runs.seconds.count, 2);
    assert_true(isnan(ew_comparison_version(comparison, 0, 1)->speedup));
    assert_string_equal(ew_comparison_version(comparison, 0, 2)->reason,
                        "the run failed with status 3");
    assert_null(ew_comparison_version(comparison, 0, 3));
    assert_int_equal(ew_comparison_check(comparison, &error), EW_SYSTEM_ERROR);
    expect_message(&error, "'wrong' differs");
    ew_report *report;
    assert_int_equal(ew_report_of_comparison(comparison, &report, NULL), EW_OK);
    assert_int_equal(ew_report_save_page(report, "compare.html", NULL), EW_OK);
    ew_report_free(report);
    ew_comparison_free(comparison);
}

static void a_timeout_works_without_forwarded_signals(void **state) {
    (void)state;
    put("a.c", "int a;\n");
    put("manifest.json", "{\"name\": \"hang\", \"sources\": \"a.c\", \"versions\": ["
                         "{\"name\": \"only\", \"run\": \"sleep 1000\"}]}");
    ew_comparison *comparison;
    assert_int_equal(ew_comparison_new((const char *[]){"manifest.json", NULL},
                                       &(ew_compare_options){.timeout = 0.05}, &comparison, NULL),
                     EW_OK);
    assert_int_equal(ew_comparison_run(comparison, NULL), EW_OK);
    assert_non_null(strstr(ew_comparison_version(comparison, 0, 0)->reason, "took over"));
    ew_comparison_free(comparison);
}

static void a_list_keeps_quoted_commas(void **state) {
    (void)state;
    const char **items;
    assert_int_equal(ew_list_split("a, \"b,c\"", &items, NULL), EW_OK);
    assert_string_equal(items[0], "a");
    assert_string_equal(items[1], "b,c");
    assert_null(items[2]);
    free(items);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(versions_are_counted_run_and_checked),
                                       cmocka_unit_test(a_timeout_works_without_forwarded_signals),
                                       cmocka_unit_test(a_list_keeps_quoted_commas)};
    return RUN_TESTS(tests);
}
