/* Rows are cut into bands. Each band is turned through a small buffer, which leaves every column
   in pieces, one a band. The pieces then move to their places along the cycles of the permutation,
   and are long enough for that to be kind to the cache. */
#include "io/transpose.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { FEWEST_BANDS = 8, TALLEST_BAND = 240, LOOK_AHEAD = 8, TILE = 4 };

static size_t band_height(size_t rows) {
    size_t height = rows / FEWEST_BANDS;
    return height < 1 ? 1 : height > TALLEST_BAND ? TALLEST_BAND : height;
}

size_t ew_transpose_room(size_t rows, size_t columns) {
    return ew_divide_up(rows, band_height(rows)) * band_height(rows) * columns;
}

/* Compilers make shuffles of this. */
static void turn_tile(const ew_cell *from, size_t columns, ew_cell *to, size_t stride) {
    typedef uint32_t line __attribute__((vector_size(TILE * sizeof(ew_cell))));
    line in[TILE];
    for (size_t row = 0; row < TILE; row++)
        memcpy(&in[row], from + row * columns, sizeof(line));
    line a = {in[0][0], in[1][0], in[0][1], in[1][1]}, b = {in[2][0], in[3][0], in[2][1], in[3][1]};
    line c = {in[0][2], in[1][2], in[0][3], in[1][3]}, d = {in[2][2], in[3][2], in[2][3], in[3][3]};
    memcpy(to, &(line){a[0], a[1], b[0], b[1]}, sizeof(line));
    memcpy(to + stride, &(line){a[2], a[3], b[2], b[3]}, sizeof(line));
    memcpy(to + 2 * stride, &(line){c[0], c[1], d[0], d[1]}, sizeof(line));
    memcpy(to + 3 * stride, &(line){c[2], c[3], d[2], d[3]}, sizeof(line));
}

static void turn_cells(const ew_cell *from, size_t rows, size_t width, size_t columns, ew_cell *to,
                       size_t stride) {
    for (size_t column = 0; column < width; column++)
        for (size_t row = 0; row < rows; row++)
            to[column * stride + row] = from[row * columns + column];
}

void ew_transpose_into(const ew_cell *from, size_t rows, size_t columns, ew_cell *to,
                       size_t stride) {
    size_t tall = rows - rows % TILE, wide = columns - columns % TILE;
    for (size_t top = 0; top < tall; top += TALLEST_BAND) {
        size_t end = ew_min(top + TALLEST_BAND, tall);
        for (size_t column = 0; column < wide; column += TILE) {
            /* The processor cannot foresee writes so far apart. */
            for (size_t ahead = column + LOOK_AHEAD;
                 ahead < ew_min(column + LOOK_AHEAD + TILE, wide); ahead++)
                for (size_t row = top; row < end; row += EW_CACHE_LINE / sizeof *to)
                    __builtin_prefetch(to + ahead * stride + row, 1);
            for (size_t row = top; row < end; row += TILE)
                turn_tile(from + row * columns + column, columns, to + column * stride + row,
                          stride);
        }
    }
    turn_cells(from + wide, tall, columns - wide, columns, to + wide * stride, stride);
    turn_cells(from + tall * columns, rows - tall, columns, columns, to + tall, stride);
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
    size_t bands = ew_divide_up(rows, height);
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
