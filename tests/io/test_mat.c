#include "support.h"

#include <math.h>
#include <matio.h>
#include <stdlib.h>

static const double table[] = {1, 2, 3, 0.5, NAN, 16777217};
static const char features[] = "x1=1,2,3 x2=0.5,nan,1.67772e+07";

static matvar_t *make(const char *name, enum matio_classes class_type, enum matio_types type,
                      size_t rows, size_t columns, const void *data) {
    return Mat_VarCreate(name, class_type, type, 2, (size_t[]){rows, columns}, (void *)data, 0);
}

static matvar_t *doubles(const char *name, size_t rows, size_t columns, const double *data) {
    return make(name, MAT_C_DOUBLE, MAT_T_DOUBLE, rows, columns, data);
}

typedef struct flavour {
    enum mat_ft version;
    enum matio_compression compression;
} flavour;

static const flavour flavours[] = {{MAT_FT_MAT5, MAT_COMPRESSION_NONE},
                                   {MAT_FT_MAT5, MAT_COMPRESSION_ZLIB},
                                   {MAT_FT_MAT73, MAT_COMPRESSION_NONE},
                                   {MAT_FT_MAT4, MAT_COMPRESSION_NONE}};
/* Version 4, the last, has only plain matrices. */
enum { ALL_FLAVOURS = 4, MODERN_FLAVOURS = 3 };

static const char *save(size_t kind, matvar_t *first, matvar_t *second) {
    mat_t *file = Mat_CreateVer("a.mat", NULL, flavours[kind].version);
    assert_int_equal(Mat_VarWrite(file, first, flavours[kind].compression), 0);
    if (second)
        assert_int_equal(Mat_VarWrite(file, second, flavours[kind].compression), 0);
    Mat_VarFree(first);
    Mat_VarFree(second);
    Mat_Close(file);
    return "a.mat";
}

TEST(every_version_gives_one_table) {
    for (size_t kind = 0; kind < ALL_FLAVOURS; kind++) {
        save(kind, doubles("y", 1, 3, (double[]){7, -1, 7}), doubles("X", 3, 2, table));
        expect_table(load("a.mat", NULL), "x1=1,2,3 x2=0.5,nan,1.67772e+07 y->7,-1,7");
        expect_table(load("a.mat", OPTIONS(.without_target = true)), features);
        expect_table(load("a.mat", OPTIONS(.target = "last")), "x1=1,3 x2->0.5,16777217");
        expect_table(load("a.mat", OPTIONS(.target = "3", .transpose = true, .task = "regression")),
                     "x1=1,0.5 x2=2,nan x3->3,16777217");
        expect_table(load(put_gzip("a.mat.gz", "a.mat"), OPTIONS(.without_target = true)),
                     features);
    }
}

TEST(integer_logical_and_sparse_matrices) {
    for (size_t kind = 0; kind < MODERN_FLAVOURS; kind++) {
        matvar_t *logical = Mat_VarCreate("Y", MAT_C_UINT8, MAT_T_UINT8, 2, (size_t[]){3, 1},
                                          (uint8_t[]){1, 0, 1}, MAT_F_LOGICAL);
        save(kind, make("X", MAT_C_INT16, MAT_T_INT16, 3, 1, (int16_t[]){-5, 300, 9}), logical);
        expect_table(load("a.mat", OPTIONS(.missing = "9")), "x1=-5,300,nan Y->1,0,1");
        mat_sparse_t sparse = {2, (mat_uint32_t[]){2, 0}, 2, (mat_uint32_t[]){0, 1, 2}, 3,
                               2, (double[]){1.5, -4}};
        save(kind, make("X", MAT_C_SPARSE, MAT_T_DOUBLE, 3, 2, &sparse), NULL);
        expect_table(load("a.mat", OPTIONS(.without_target = true)), "x1=0,0,1.5 x2=-4,0,0");
        expect_table(load("a.mat", OPTIONS(.target = "x2")), "x1=0,0,1.5 x2->-4,0,0");
    }
}

static matvar_t *string(const char *name, size_t rows, size_t columns, const uint16_t *units) {
    return make(name, MAT_C_CHAR, MAT_T_UINT16, rows, columns, units);
}

TEST(labels_as_text) {
    for (size_t kind = 0; kind < MODERN_FLAVOURS; kind++) {
        const char *expected = "x1=1,2,3 Y->no,\xC3\xA9,no";
        const uint16_t no[] = {'n', 'o'};
        matvar_t *cells[] = {string(NULL, 1, 2, no), string(NULL, 1, 1, (uint16_t[]){0xE9}),
                             string(NULL, 1, 2, no)};
        save(kind, doubles("X", 3, 1, table), make("Y", MAT_C_CELL, MAT_T_CELL, 3, 1, cells));
        expect_table(load("a.mat", NULL), expected);
        save(kind, doubles("X", 3, 1, table),
             string("Y", 3, 2, (uint16_t[]){'n', 0xE9, 'n', 'o', ' ', 'o'}));
        expect_table(load("a.mat", NULL), expected);
    }
}

TEST(a_character_matrix_in_utf8) {
    matvar_t *labels = make("Y", MAT_C_CHAR, MAT_T_UTF8, 3, 2, "n\xC3\xA9no o");
    expect_table(load(save(0, doubles("X", 3, 1, table), labels), NULL),
                 "x1=1,2,3 Y->no,\xC3\xA9,no");
}

TEST(other_variables_by_name) {
    save(0, doubles("data", 3, 1, table), doubles("who", 3, 1, (double[]){5, 5, 8}));
    expect_failure("a.mat", NULL, EW_BAD_INPUT, "--variable|data (3x1), who (3x1)");
    expect_failure("a.mat", OPTIONS(.variable = "data"), EW_BAD_INPUT,
                   "--target|who|--fitness kmeans");
    expect_table(load("a.mat", OPTIONS(.variable = "data", .target = "who")),
                 "x1=1,2,3 who->5,5,8");
    expect_table(load("a.mat", OPTIONS(.variable = "data", .group = "who", .without_target = true)),
                 "x1=1,2,3 groups=0,0,1");
    expect_table(load_text("a\n4\n5\n6\n", OPTIONS(.labels = "a.mat", .target = "who")),
                 "a=4,5,6 who->5,5,8");
}

TEST(faults_are_refused) {
    save(0, doubles("X", 3, 2, table), doubles("Y", 2, 1, table));
    expect_failure("a.mat", NULL, EW_BAD_INPUT, "2 values|3 rows|--transpose");
    for (size_t kind = 0; kind < ALL_FLAVOURS; kind++) {
        save(kind, doubles("X", 2, 1, (double[]){1, 1e300}), NULL);
        expect_failure("a.mat", OPTIONS(.without_target = true), EW_BAD_INPUT, "row 2|float32");
        cut_off(save(kind, doubles("X", 3, 2, table), NULL), 9);
        expect_failure("a.mat", OPTIONS(.without_target = true), EW_BAD_INPUT, "truncated");
    }
}

TEST(damaged_compressed_data_is_refused) {
    enum { COUNT = 20000 };
    static double values[COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++)
        values[i] = (double)(next_random(&seed) % 1000);
    size_t length;
    char *bytes = contents(save(1, doubles("X", COUNT / 2, 2, values), NULL), &length);
    bytes[length / 2] ^= 0x10;
    put_bytes("a.mat", bytes, length);
    free(bytes);
    expect_failure("a.mat", OPTIONS(.without_target = true), EW_BAD_INPUT, "damaged");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_gives_one_table),
        cmocka_unit_test(integer_logical_and_sparse_matrices),
        cmocka_unit_test(labels_as_text),
        cmocka_unit_test(a_character_matrix_in_utf8),
        cmocka_unit_test(other_variables_by_name),
        cmocka_unit_test(faults_are_refused),
        cmocka_unit_test(damaged_compressed_data_is_refused),
    };
    return RUN_TESTS(tests);
}
