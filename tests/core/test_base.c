#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/record.h"
#include "base/sort.h"
#include "kernels/maths.h"
#include "kernels/random.h"
#include "testing.h"

/* The known answers that Random123 publishes. */
TEST(philox_matches_published_vectors) {
    uint32_t block[4];
    ew_philox(0, (uint32_t[]){0, 0, 0, 0}, block);
    const uint32_t of_zeros[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    assert_memory_equal(block, of_zeros, sizeof block);
    ew_philox(0x299f31d0a4093822, (uint32_t[]){0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
              block);
    const uint32_t of_pi[] = {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1};
    assert_memory_equal(block, of_pi, sizeof block);
}

TEST(exp_is_close_to_libm) {
    for (int step = -60000; step <= 60000; step++) {
        float x = (float)step / 1000;
        assert_true(fabs(ew_exp(x) / exp((double)x) - 1) < 3e-7);
    }
}

TEST(a_message_marks_its_own_options_and_not_the_users_text) {
    ew_error error;
    ew_error_format(&error, "'%s' has %d%%; give --folds %d" EW_OWN_WORDS ", not %s", "a --keep",
                    50, 3, " or --time", "--seed");
    assert_string_equal(error.message, "'a --keep' has 50%; give --folds 3 or --time, not --seed");
    assert_int_equal(error.options.count, 2);
    assert_string_equal(error.message + error.options.at[0], "--folds 3 or --time, not --seed");
    assert_string_equal(error.message + error.options.at[1], "--time, not --seed");
    ew_error_format(&error, "%2000s --seed", "");
    assert_int_equal(error.options.count, 0);
}

TEST(sort_is_stable) {
    enum { MOST = 300 };
    ew_sort_item items[MOST], spare[MOST];
    for (uint32_t count = 0; count < MOST; count++) {
        ew_random random = ew_random_stream(count, 0, 0, 0);
        uint64_t index_sum = 0;
        for (uint32_t i = 0; i < count; i++) {
            items[i] = (ew_sort_item){ew_sort_key((float)ew_random_below(&random, 20) - 10), i};
            index_sum += ew_mix(i);
        }
        ew_sort(items, spare, count);
        for (uint32_t i = 0; i < count; i++) {
            index_sum -= ew_mix(items[i].index);
            assert_true(i == 0 || items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && items[i - 1].index < items[i].index));
        }
        assert_int_equal(index_sum, 0);
    }
    assert_true(ew_sort_key(-2) < ew_sort_key(-1) && ew_sort_key(-1) < ew_sort_key(0.5F));
    assert_int_equal(ew_sort_key(-0.0F), ew_sort_key(0));
}

static ew_status load_number(const char *path, const char *kind, uint32_t version,
                             uint64_t *number) {
    ew_record record;
    ew_status status = ew_record_load(&record, path, kind, version, NULL);
    if (status == EW_OK)
        ew_record_bytes(&record, number, sizeof *number);
    ew_record_free(&record);
    return status;
}

static void flip_byte(const char *path, long place) {
    FILE *file = fopen(path, "r+");
    assert_non_null(file);
    fseek(file, place, SEEK_SET);
    int byte = fgetc(file);
    fseek(file, place, SEEK_SET);
    fputc(byte ^ 1, file);
    fclose(file);
}

TEST(record_refuses_damage_other_kinds_and_newer_versions) {
    char path[] = "/tmp/evowatt-record-XXXXXX";
    close(mkstemp(path));
    ew_record record;
    uint64_t written = 12345, found = 0;
    ew_record_start(&record, "test", 2);
    EW_RECORD_VALUE(&record, written);
    assert_int_equal(ew_record_save(&record, path, NULL), EW_OK);
    long size = (long)(record.size + sizeof(uint64_t));
    ew_record_free(&record);

    assert_int_equal(load_number(path, "test", 3, &found), EW_OK);
    assert_int_equal(found, written);
    assert_int_equal(load_number(path, "test", 1, &found), EW_BAD_INPUT);
    assert_int_equal(load_number(path, "other", 2, &found), EW_BAD_INPUT);
    for (long place = 0; place < size; place++) {
        flip_byte(path, place);
        assert_int_equal(load_number(path, "test", 3, &found), EW_BAD_INPUT);
        flip_byte(path, place);
    }
    while (size-- > 0) {
        assert_int_equal(truncate(path, size), 0);
        assert_int_equal(load_number(path, "test", 3, &found), EW_BAD_INPUT);
    }
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_matches_published_vectors),
        cmocka_unit_test(exp_is_close_to_libm),
        cmocka_unit_test(a_message_marks_its_own_options_and_not_the_users_text),
        cmocka_unit_test(sort_is_stable),
        cmocka_unit_test(record_refuses_damage_other_kinds_and_newer_versions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
