#include "support.h"

#include <math.h>
#include <stdio.h>

#define NO_TARGET OPTIONS(.without_target = true)

static const char *put_array(const char *path, const char *type, const char *shape,
                             const void *values, size_t length) {
    char dictionary[128];
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%s', 'fortran_order': False, 'shape': %s, }", type, shape);
    return put_npy(path, 1, dictionary, values, length);
}

TEST(every_real_type_in_both_byte_orders) {
    static const struct {
        const char *type, *little_endian, *expected;
    } cases[] = {
        {"b1", "\1", "x1=1"},
        {"i1", "\xFE", "x1=-2"},
        {"u1", "\xFE", "x1=254"},
        {"i2", "\xFE\xFF", "x1=-2"},
        {"u2", "\xFE\xFF", "x1=65534"},
        {"i4", "\xFE\xFF\xFF\xFF", "x1=-2"},
        {"u4", "\0\0\0\x80", "x1=2.14748e+09"},
        {"i8", "\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF", "x1=-2"},
        {"u8", "\0\0\0\0\0\0\0\x80", "x1=9.22337e+18"},
        {"f2", "\0\xBE", "x1=-1.5"},
        {"f2", "\1\0", "x1=5.96046e-08"},
        {"f4", "\0\0\xC0\xBF", "x1=-1.5"},
        {"f8", "\0\0\0\0\0\0\xF8\xBF", "x1=-1.5"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        size_t size = (size_t)(cases[i].type[1] - '0');
        char type[] = {'<', cases[i].type[0], cases[i].type[1], '\0'};
        expect_table(load(put_array("a", type, "(1, 1)", cases[i].little_endian, size), NO_TARGET),
                     cases[i].expected);
        char reversed[8];
        for (size_t byte = 0; byte < size; byte++)
            reversed[byte] = cases[i].little_endian[size - 1 - byte];
        type[0] = '>';
        expect_table(load(put_array("a", type, "(1,)", reversed, size), NO_TARGET),
                     cases[i].expected);
    }
}

TEST(orders_versions_and_transposing) {
    const double values[] = {1, 2, -NAN, 4, 16777217, -200};
    for (int version = 1; version <= 3; version++) {
        put_npy("f", version, "{'descr': '=f8', 'fortran_order': True, 'shape': (2, 3)}", values,
                sizeof values);
        expect_table(load("f", OPTIONS(.target = "last", .task = "regression")),
                     "x1=1,2 x2=nan,4 x3->16777217,-200");
    }
    const char *expected = "x1=1,nan,1.67772e+07 x2=2,4,nan";
    expect_table(load("f", OPTIONS(.without_target = true, .missing = "-200", .transpose = true)),
                 expected);
    put_array("c", "=f8", "(3, 2)", values, sizeof values);
    expect_table(load("c", OPTIONS(.without_target = true, .missing = "-200")), expected);
    expect_table(load("c", OPTIONS(.target = "3", .task = "regression", .transpose = true)),
                 "x1=1,2 x2=nan,4 x3->16777217,-200");
}

TEST(arrays_as_labels) {
    const char *table = "a\n5\n6\n7\n";
    put_array("y", "|S3", "(3,)", "no\0yesno\0", 9);
    expect_table(load_text(table, OPTIONS(.labels = "y")), "a=5,6,7 x1->no,yes,no");
    put_array("y", "=U2", "(3,)", (uint32_t[]){0xE9, 0, 'n', 'o', 0xE9, 0}, 24);
    expect_table(load_text(table, OPTIONS(.labels = "y")), "a=5,6,7 x1->\xC3\xA9,no,\xC3\xA9");
    put_array("y", "=i8", "(1, 3)", (int64_t[]){INT64_MAX, INT64_MAX - 1, INT64_MAX}, 24);
    expect_note(load_text(table, OPTIONS(.labels = "y")), "9223372036854775807 (2)");
}

TEST(faults_are_refused) {
    const double values[] = {1, 1e300};
    expect_failure(put_array("a", "=f8", "(2, 1)", values, 16), NO_TARGET, EW_BAD_INPUT,
                   "row 2|'x1'|float32");
    expect_failure(put_array("a", "=f8", "(2, 1)", values, 15), NO_TARGET, EW_BAD_INPUT,
                   "truncated");
    expect_failure(put_array("a", "<c16", "(1,)", values, 16), NO_TARGET, EW_BAD_INPUT,
                   "c16|astype");
    expect_failure(put_array("a", "|O", "(1,)", values, 16), NO_TARGET, EW_BAD_INPUT, "astype");
    expect_failure(put_array("a", "=f8", "(1, 1, 2)", values, 16), NO_TARGET, EW_BAD_INPUT,
                   "3 dimensions");
    expect_failure(put_array("a", "=f8", "(0, 2)", values, 0), NO_TARGET, EW_BAD_INPUT, "empty");
    expect_failure(put_array("a", "=f8", "(900000000, 900000000)", values, 16), NO_TARGET,
                   EW_NO_MEMORY, "memory");
    expect_failure(put("a.npy", "some text"), NO_TARGET, EW_BAD_INPUT, "not a .npy file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_real_type_in_both_byte_orders),
        cmocka_unit_test(orders_versions_and_transposing),
        cmocka_unit_test(arrays_as_labels),
        cmocka_unit_test(faults_are_refused),
    };
    return RUN_TESTS(tests);
}
