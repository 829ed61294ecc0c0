/* Public data sets as users' repositories hold them. Skipped where they are absent. */
#include "support.h"

#include <unistd.h>

#define FORMATS SHARED_DATA "/formats/"
#define TABLES SHARED_DATA "/tables/"

static const ew_dataset *expect_shape(const char *path, const ew_read_options *options, size_t rows,
                                      size_t features, uint32_t classes, float first) {
    if (access(path, R_OK) != 0)
        SKIP_BECAUSE("../shared/data is absent");
    const ew_dataset *dataset = load(path, options);
    const ew_table *table = ew_dataset_table(dataset);
    assert_int_equal(table->rows, rows);
    assert_int_equal(table->features, features);
    assert_int_equal(table->classes, classes);
    assert_true(table->values[0] == first);
    return dataset;
}

TEST(delimited_files) {
    expect_shape(FORMATS "AirQualityUCI.csv", OPTIONS(.target = "RH", .missing = "-200"), 8991, 12,
                 0, 2.6F);
    expect_shape(FORMATS "ISLR_Heart.csv", OPTIONS(.target = "AHD"), 303, 13, 2, 63);
    expect_note(
        expect_shape(FORMATS "parkinsons.data",
                     OPTIONS(.target = "Outcome", .group = "name", .group_pattern = "S[0-9]+"), 195,
                     22, 2, 119.992F),
        "32 groups");
    expect_shape(TABLES "eeg-bci-178x480.txt", OPTIONS(.without_target = true), 178, 480, 0,
                 -1.2372F);
    expect_shape(TABLES "eeg-eye-state.csv", OPTIONS(.target = "class"), 14980, 14, 2, 4329.23F);
}

TEST(genes_as_rows_with_labels_apart) {
    const ew_dataset *dataset = expect_shape(
        FORMATS "golub_ALL_AML_train.csv",
        OPTIONS(.transpose = true, .labels = FORMATS "golub_actual.csv"), 38, 7129, 2, -214);
    expect_note(dataset, "ALL (27), AML (11)");
    assert_string_equal(ew_dataset_feature_name(dataset, 0), "AFFX-BioB-5_at");
}

TEST(other_formats) {
    const ew_dataset *credit = expect_shape(FORMATS "credit.g.arff", NULL, 1000, 20, 2, 0);
    assert_string_equal(ew_dataset_feature_name(credit, 9), "other_parties");
    assert_int_equal(ew_dataset_table(credit)->levels[9], 3);
    expect_note(expect_shape(FORMATS "labor.arff", NULL, 57, 16, 2, 1), "326 values are missing");
    expect_shape(FORMATS "heart_scale.libsvm", NULL, 270, 13, 2, 0.708333F);
    expect_shape(TABLES "colon.mat", NULL, 62, 2000, 2, 2);
    expect_shape(TABLES "madelon.mat", NULL, 2600, 500, 2, 485);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(delimited_files),
        cmocka_unit_test(genes_as_rows_with_labels_apart),
        cmocka_unit_test(other_formats),
    };
    return RUN_TESTS(tests);
}
