/* Lists of features, and the reduced table. */
#include "support.h"

#include <stdlib.h>

static const ew_dataset *load_example(void) {
    return load_text("id,site,a,\"b,c\",=kind,y\n"
                     "s1,007,0.1,1e10,-x,+1\n"
                     "s2,007,,2,\"say \"\"hi\"\"\",@no\n"
                     "s3,9,-3.25,3,-x,+1\n",
                     OPTIONS(.target = "y", .group = "site", .task = "classification"));
}

TEST(the_reduced_table_keeps_text_and_reads_back) {
    assert_int_equal(ew_dataset_write_csv(load_example(), (uint32_t[]){0, 1, 2}, 3, "out", NULL),
                     EW_OK);
    size_t length;
    char *text = contents("out", &length);
    assert_string_equal(text, "id,site,a,\"b,c\",\"'=kind\",y\n"
                              "s1,007,0.1,1e+10,\"'-x\",+1\n"
                              "s2,007,NA,2,\"say \"\"hi\"\"\",\"'@no\"\n"
                              "s3,9,-3.25,3,\"'-x\",+1\n");
    free(text);
    expect_table(load("out", OPTIONS(.target = "y", .group = "site", .task = "classification")),
                 "a=0.1,nan,-3.25 b,c=1e+10,2,3 =kind:2=0,1,0 y->+1,@no,+1 groups=0,0,1");
}

TEST(a_failed_write_is_reported) {
    ew_error error;
    const ew_dataset *dataset = load_example();
    assert_int_not_equal(ew_dataset_write_csv(dataset, (uint32_t[]){0}, 1, "absent/out", &error),
                         EW_OK);
    expect_message(&error, "absent/out");
    assert_int_equal(ew_dataset_write_csv(dataset, (uint32_t[]){3}, 1, "out", NULL), EW_BAD_INPUT);
}

TEST(features_by_name) {
    const ew_dataset *dataset = load_example();
    uint32_t *features;
    size_t count;
    ew_error error;
    assert_int_equal(ew_dataset_find_features(dataset, "\"b,c\", A,3", &features, &count, NULL),
                     EW_OK);
    assert_int_equal(count, 2);
    assert_memory_equal(features, ((uint32_t[]){0, 1}), 2 * sizeof *features);
    free(features);
    assert_int_equal(ew_dataset_find_features(dataset, "y", &features, &count, &error),
                     EW_BAD_INPUT);
    expect_message(&error, "--keep: |'y' is not a feature");
    assert_int_equal(ew_dataset_find_features(dataset, "*d,a*", &features, &count, NULL), EW_OK);
    assert_int_equal(count, 2);
    assert_memory_equal(features, ((uint32_t[]){0, 2}), 2 * sizeof *features);
    free(features);
    assert_int_equal(ew_dataset_find_features(dataset, "y*", &features, &count, &error),
                     EW_BAD_INPUT);
    expect_message(&error, "--keep: no feature matches 'y*'");
}

TEST(subsets_a_line) {
    const ew_dataset *dataset = load_example();
    ew_subset_list subsets;
    put("subsets", "\xEF\xBB\xBF=kind, a,a\r\n\r\n\"b,c\",\r\n");
    assert_int_equal(ew_subset_list_read("subsets", dataset, &subsets, NULL), EW_OK);
    assert_int_equal(subsets.count, 2);
    assert_memory_equal(subsets.starts, ((size_t[]){0, 2, 3}), 3 * sizeof(size_t));
    assert_memory_equal(subsets.features, ((uint32_t[]){0, 2, 1}), 3 * sizeof(uint32_t));
    ew_subset_list_free(&subsets);
    ew_error error;
    assert_int_equal(ew_subset_list_read(put("subsets", "a\nkind\n"), dataset, &subsets, &error),
                     EW_BAD_INPUT);
    expect_message(&error, "subsets, line 2|mean '=kind'");
    assert_int_equal(ew_subset_list_read(put("subsets", "\n"), dataset, &subsets, &error),
                     EW_BAD_INPUT);
    expect_message(&error, "no subsets");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reduced_table_keeps_text_and_reads_back),
        cmocka_unit_test(a_failed_write_is_reported),
        cmocka_unit_test(features_by_name),
        cmocka_unit_test(subsets_a_line),
    };
    return RUN_TESTS(tests);
}
