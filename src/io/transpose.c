/* Rows are cut into bands. Each band is turned through a small buffer, which leaves every column
   in pieces, one a band. The pieces then move to their places along the cycles of the permutation,
   and are long enough for that to be kind to the cache. */
#include "io/transpose.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_BANDS = 8, TALLEST_BAND = 240, LOOK_AHEAD = 8 };

static size_t divide_up(size_t count, size_t size) {
    return (count + size - 1) / size;
}

static size_t band_height(size_t rows) {
    size_t height = rows / FEWEST_BANDS;
    return height < 1 ? 1 : height > TALLEST_BAND ? TALLEST_BAND : height;
}

size_t ew_transpose_room(size_t rows, size_t columns) {
    return divide_up(rows, band_height(rows)) * band_height(rows) * columns;
}

void ew_transpose_into(const ew_cell *from, size_t rows, size_t columns, ew_cell *to,
                       size_t stride) {
    for (size_t top = 0; top < rows; top += TALLEST_BAND) {
        size_t end = top + TALLEST_BAND < rows ? top + TALLEST_BAND : rows;
        for (size_t column = 0; column < columns; column++)
            for (size_t row = top; row < end; row++)
                to[column * stride + row] = from[row * columns + column];
    }
}

static void turn_band(ew_cell *band, ew_cell *buffer, size_t rows, size_t height, size_t columns) {
    memcpy(buffer, band, rows * columns * sizeof *band);
    ew_transpose_into(buffer, rows, columns, band, height);
}

static size_t source_of(size_t place, size_t bands, size_t columns) {
    return place % bands * columns + place / bands;
}

static void move_pieces(ew_cell *cells, size_t bands, size_t columns, size_t height,
                        unsigned char *placed) {
    ew_cell spare[TALLEST_BAND];
    size_t size = height * sizeof *cells;
    for (size_t start = 0; start < bands * columns; start++) {
        if (placed[start / 8] >> start % 8 & 1)
            continue;
        memcpy(spare, cells + start * height, size);
        size_t ahead = start;
        for (int step = 0; step < LOOK_AHEAD; step++)
            ahead = source_of(ahead, bands, columns);
        for (size_t place = start;;) {
            ahead = source_of(ahead, bands, columns);
            __builtin_prefetch(cells + ahead * height);
            __builtin_prefetch(cells + ahead * height + height - 1);
            placed[place / 8] |= (unsigned char)(1U << place % 8);
            size_t source = source_of(place, bands, columns);
            memcpy(cells + place * height, source == start ? spare : cells + source * height, size);
            if (source == start)
                break;
            place = source;
        }
    }
}

bool ew_transpose(ew_cell *cells, size_t rows, size_t columns) {
    if (rows < 2 || columns < 2)
        return true;
    size_t height = band_height(rows);
    size_t bands = divide_up(rows, height);
    ew_cell *buffer = malloc(height * columns * sizeof *buffer);
    unsigned char *placed = calloc(bands * columns / 8 + 1, 1);
    bool possible = buffer && placed;
    if (possible) {
        for (size_t row = 0; row < rows && height > 1; row += height)
            turn_band(cells + row * columns, buffer, rows - row < height ? rows - row : height,
                      height, columns);
        move_pieces(cells, bands, columns, height, placed);
        for (size_t column = 1; column < columns && bands * height > rows; column++)
            memmove(cells + column * rows, cells + column * bands * height, rows * sizeof *cells);
    }
    free(buffer);
    free(placed);
    return possible;
}
