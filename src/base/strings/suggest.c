#include "base/strings/suggest.h"

#include <string.h>

#include "base/strings/text.h"

enum { MOST_COMPARED = 64 };

static size_t least(size_t first, size_t second) {
    return first < second ? first : second;
}

static bool same(char first, char second) {
    return ew_fold_case(first) == ew_fold_case(second);
}

size_t ew_edit_distance(const char *first, const char *second) {
    size_t height = strnlen(first, MOST_COMPARED);
    size_t width = strnlen(second, MOST_COMPARED);
    size_t rows[3][MOST_COMPARED + 1];
    for (size_t j = 0; j <= width; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= height; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= width; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + !same(first[i - 1], second[j - 1]));
            if (i > 1 && j > 1 && same(first[i - 1], second[j - 2]) &&
                same(first[i - 2], second[j - 1]))
                row[j] = least(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    size_t first_rest = strlen(first + height);
    size_t second_rest = strlen(second + width);
    return rows[height % 3][width] + first_rest + second_rest - 2 * least(first_rest, second_rest);
}
