/* Random tables must give the same bits in every format. */
#include "support.h"

#include <math.h>
#include <matio.h>
#include <stdio.h>

enum { MOST_ROWS = 60, MOST_COLUMNS = 24, TABLES = 25 };

/* Column by column. The last column is the class. */
typedef struct random_table {
    size_t rows, columns;
    double values[MOST_ROWS * MOST_COLUMNS];
} random_table;

static void fill(random_table *table, uint64_t seed) {
    table->rows = 4 + next_random(&seed) % (MOST_ROWS - 4);
    table->columns = 2 + next_random(&seed) % (MOST_COLUMNS - 2);
    size_t features = table->rows * (table->columns - 1);
    for (size_t i = 0; i < features; i++) {
        uint64_t kind = next_random(&seed) % 10;
        double value =
            ldexp((double)(int64_t)next_random(&seed), (int)(next_random(&seed) % 80) - 100);
        table->values[i] = i % table->rows == 0 || kind > 2 ? value
                           : kind == 2                      ? round(value)
                           : kind                           ? 0
                                                            : NAN;
    }
    for (size_t row = 0; row < table->rows; row++)
        table->values[features + row] = (double)(row % 2);
}

static const ew_dataset *expect_same(const random_table *table, const char *path,
                                     const char *header) {
    const ew_dataset *dataset = load(path, OPTIONS(.target = "last", .header = header));
    const ew_table *read = ew_dataset_table(dataset);
    assert_int_equal(read->rows, table->rows);
    assert_int_equal(read->features, table->columns - 1);
    size_t features = read->rows * read->features;
    for (size_t i = 0; i < features; i++)
        assert_memory_equal(&read->values[i], &(float){(float)table->values[i]}, sizeof(float));
    assert_memory_equal(read->target, table->values + features, read->rows * sizeof(double));
    return dataset;
}

static void write_rows(FILE *file, const random_table *table, char separator, bool scientific) {
    for (size_t row = 0; row < table->rows; row++)
        for (size_t column = 0; column < table->columns; column++)
            fprintf(file, scientific ? "%.18e%c" : "%.17g%c",
                    table->values[column * table->rows + row],
                    column + 1 < table->columns ? separator : '\n');
    fclose(file);
}

static const char *write_arff(const random_table *table) {
    FILE *file = fopen("a.arff", "w");
    for (size_t column = 0; column < table->columns; column++)
        fprintf(file, "@attribute a%zu numeric\n", column);
    fputs("@data\n", file);
    write_rows(file, table, ',', false);
    return "a.arff";
}

static const char *write_libsvm(const random_table *table) {
    FILE *file = fopen("a.libsvm", "w");
    for (size_t row = 0; row < table->rows; row++) {
        fprintf(file, "%zu", row % 2);
        for (size_t column = 0; column + 1 < table->columns; column++) {
            double value = table->values[column * table->rows + row];
            if (value != 0 || signbit(value))
                fprintf(file, " %zu:%.17g", column + 1, value);
        }
        fputc('\n', file);
    }
    fclose(file);
    return "a.libsvm";
}

static const char *write_npy(const random_table *table) {
    char dictionary[128];
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '=f8', 'fortran_order': True, 'shape': (%zu, %zu)}", table->rows,
             table->columns);
    return put_npy("a.npy", 1, dictionary, table->values,
                   table->rows * table->columns * sizeof(double));
}

static const char *write_mat(random_table *table) {
    mat_t *file = Mat_CreateVer("a.mat", NULL, MAT_FT_MAT5);
    matvar_t *variable = Mat_VarCreate("X", MAT_C_DOUBLE, MAT_T_DOUBLE, 2,
                                       (size_t[]){table->rows, table->columns}, table->values, 0);
    assert_int_equal(Mat_VarWrite(file, variable, MAT_COMPRESSION_ZLIB), 0);
    Mat_VarFree(variable);
    Mat_Close(file);
    return "a.mat";
}

TEST(every_format_gives_the_same_floats) {
    random_table table;
    for (uint64_t seed = 1; seed <= TABLES; seed++) {
        fill(&table, seed);
        write_rows(fopen("a.txt", "w"), &table, ", \t;"[seed % 4], seed % 3 == 0);
        expect_same(&table, "a.txt", "no");
        expect_same(&table, put_gzip("a.gz", "a.txt"), "no");
        expect_same(&table, write_arff(&table), NULL);
        expect_same(&table, write_libsvm(&table), NULL);
        expect_same(&table, write_mat(&table), NULL);
        const ew_dataset *dataset = expect_same(&table, write_npy(&table), NULL);
        uint32_t features[MOST_COLUMNS];
        for (uint32_t i = 0; i < MOST_COLUMNS; i++)
            features[i] = i;
        assert_int_equal(
            ew_dataset_write_csv(dataset, features, table.columns - 1, "out.csv", NULL), EW_OK);
        expect_same(&table, "out.csv", NULL);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_the_same_floats),
    };
    return RUN_TESTS(tests);
}
