/* Parsing against the C library, and the other small parts. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/strings/suggest.h"
#include "io/number.h"
#include "io/transpose.h"

/* Gives whether the tuned path took the number. */
static bool expect_as_strtod(const char *text) {
    double expected = strtod(text, NULL);
    double parsed = ew_number_parse(ew_text_of(text), '.');
    assert_memory_equal(&parsed, &expected, sizeof parsed);
    float scanned;
    if (ew_number_scan(text, '.', &scanned) != text + strlen(text))
        return false;
    assert_memory_equal(&scanned, &(float){(float)expected}, sizeof scanned);
    return true;
}

static float random_float(uint64_t *seed) {
    ew_cell cell;
    do
        cell.bits = (uint32_t)next_random(seed);
    while (!isfinite(cell.number));
    return cell.number;
}

TEST(usual_numbers_take_the_tuned_path) {
    uint64_t seed = 1;
    int taken = 0;
    for (int i = 0; i < 30000; i++) {
        double value = ldexp((double)(int64_t)next_random(&seed), -53 - i % 16);
        char text[64];
        snprintf(text, sizeof text,
                 i % 3 == 0   ? "%.*f"
                 : i % 3 == 1 ? "%.*e"
                              : "%.*g",
                 i % 16, value);
        taken += expect_as_strtod(text);
    }
    assert_in_range(taken, 29900, 30000);
}

TEST(numbers_halfway_between_floats_round_correctly) {
    uint64_t seed = 2;
    for (int i = 0; i < 50000; i++) {
        float below = random_float(&seed);
        char text[64];
        snprintf(text, sizeof text, "%.*e", 13 + i % 9, ((double)below + nextafterf(below, 0)) / 2);
        expect_as_strtod(text);
    }
    const char *const edges[] = {"-0",
                                 "16777217",
                                 "9007199791611905",
                                 "1e-50",
                                 "1e400",
                                 "5.",
                                 "0.00000000000000000000001234",
                                 "1e-99999999999999999999"};
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
        expect_as_strtod(edges[i]);
}

TEST(words_are_not_numbers) {
    const char *const words[] = {"", "-", ".", "1e", "e5", "0x10", "1.2.3", "1 2", "1f", "infant"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        assert_true(isnan(ew_number_parse(ew_text_of(words[i]), '.')));
}

TEST(floats_are_written_short_and_read_back) {
    assert_string_equal(ew_format_float(0.1F).text, "0.1");
    assert_string_equal(ew_format_float(16777216).text, "16777216");
    assert_string_equal(ew_format_float(1e-45F).text, "1e-45");
    uint64_t seed = 3;
    for (int i = 0; i < 20000; i++) {
        float value = random_float(&seed);
        assert_true((float)ew_number_parse(ew_text_of(ew_format_float(value).text), '.') == value);
    }
}

TEST(transposing_any_shape) {
    const size_t sizes[] = {1, 2, 7, 16, 17, 61, 2003};
    for (size_t i = 0; i < 48; i++) {
        size_t rows = sizes[i / 7];
        size_t columns = sizes[i % 7];
        ew_cell *cells = calloc(ew_transpose_room(rows, columns), sizeof *cells);
        for (size_t place = 0; place < rows * columns; place++)
            cells[place].bits = (uint32_t)place;
        assert_true(ew_transpose(cells, rows, columns));
        for (size_t place = 0; place < rows * columns; place++)
            assert_int_equal(cells[place].bits, place % rows * columns + place / rows);
        free(cells);
    }
}

TEST(edit_distance) {
    assert_int_equal(ew_edit_distance("kitten", "sitting"), 3);
    assert_int_equal(ew_edit_distance("target", "TAGRET"), 1);
    assert_int_equal(ew_edit_distance("", "abc"), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_numbers_take_the_tuned_path),
        cmocka_unit_test(numbers_halfway_between_floats_round_correctly),
        cmocka_unit_test(words_are_not_numbers),
        cmocka_unit_test(floats_are_written_short_and_read_back),
        cmocka_unit_test(transposing_any_shape),
        cmocka_unit_test(edit_distance),
    };
    return RUN_TESTS(tests);
}
