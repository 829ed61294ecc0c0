/* Squared distances between all rows, a tile at a time.
 * A tile serves both of its sides, so each pair of rows is computed once. */
#ifndef EW_SELECT_FITNESS_CPU_TILES_H
#define EW_SELECT_FITNESS_CPU_TILES_H

#include "select/fitness/cpu/kernels.h"
#include "select/fitness/cpu/lanes.h"

enum { VECTORS = EW_TILE / LANES };

/* at[j][v] holds the distances from reference row j to the v-th vector of query rows. */
typedef struct tile {
    lanes at[EW_TILE][VECTORS];
} tile;

/* A subset's columns, copied so that a tile's inputs are contiguous. */
typedef struct packed_rows {
    const ew_rows *rows;
    size_t dimensions;
    float *panels;  /* panels[(first row * dimensions) + dimension * EW_TILE + row in tile] */
    float *norms;   /* infinite for padding, which so becomes nobody's neighbour */
    float *nearest; /* the kernel's state: some vectors of EW_TILE floats for each tile of rows */
} packed_rows;

EW_INLINE size_t rows_in_tile(const ew_rows *rows, size_t first) {
    return rows->count - first < EW_TILE ? rows->count - first : EW_TILE;
}

/* A row's first dimension; the next ones follow EW_TILE floats apart. */
EW_INLINE float *panel_at(const packed_rows *packed, size_t row) {
    return packed->panels + (row - row % EW_TILE) * packed->dimensions + row % EW_TILE;
}

EW_INLINE packed_rows pack(const ew_rows *rows, ew_dimensions dimensions, void *memory) {
    float *scratch = memory;
    size_t stride = rows->stride, count = dimensions.count;
    packed_rows packed = {rows, count, scratch, scratch + stride * count,
                          scratch + stride * (count + 1)};
    for (size_t row = 0; row < stride; row += LANES) {
        const float *from = rows->values + row;
        float *to = panel_at(&packed, row);
        lanes norm = lanes_splat(0);
        for (size_t d = 0; d < count; d++) {
            lanes value = lanes_load(from + dimensions.list[d] * stride);
            lanes_store(to + d * EW_TILE, value);
            norm = lanes_fma(value, value, norm);
        }
        lanes_store(packed.norms + row, count <= EW_DIRECT_DIMENSIONS ? lanes_splat(0) : norm);
    }
    for (size_t row = rows->count; row < stride; row++)
        packed.norms[row] = INFINITY;
    return packed;
}

/* Adds to `height` rows of sums either products or squared differences. */
EW_INLINE void accumulate(const float *queries, size_t query_step, const float *references,
                          size_t reference_step, size_t dimensions, const int height,
                          const bool differences, lanes (*sums)[VECTORS]) {
    for (size_t d = 0; d < dimensions; d++) {
        lanes query[VECTORS];
        for (size_t v = 0; v < VECTORS; v++)
            query[v] = lanes_load(queries + d * query_step + v * LANES);
        EW_WHOLE_TILE
        for (int j = 0; j < height; j++) {
            lanes reference = lanes_splat(references[d * reference_step + j]);
            for (size_t v = 0; v < VECTORS; v++) {
                lanes difference = query[v] - reference;
                sums[j][v] = differences ? lanes_fma(difference, difference, sums[j][v])
                                         : lanes_fma(query[v], reference, sums[j][v]);
            }
        }
    }
}

EW_INLINE void measure_strip(const packed_rows *packed, size_t query, size_t reference,
                             size_t offset, const int height, const bool direct, tile *out) {
    lanes sums[STRIP][VECTORS];
    for (int j = 0; j < height; j++)
        for (size_t v = 0; v < VECTORS; v++)
            sums[j][v] = lanes_splat(0);
    accumulate(packed->panels + query * packed->dimensions, EW_TILE,
               packed->panels + reference * packed->dimensions + offset, EW_TILE,
               packed->dimensions, height, direct, sums);
    EW_WHOLE_TILE
    for (int j = 0; j < height; j++) {
        lanes reference_norm = lanes_splat(packed->norms[reference + offset + j]);
        for (size_t v = 0; v < VECTORS; v++) {
            lanes norms = lanes_load(packed->norms + query + v * LANES) + reference_norm;
            out->at[offset + j][v] = lanes_fma(sums[j][v], lanes_splat(direct ? 1 : -2), norms);
        }
    }
}

EW_INLINE void measure_tile(const packed_rows *packed, size_t query, size_t reference,
                            const bool direct, tile *out) {
    size_t height = rows_in_tile(packed->rows, reference), done = 0;
    for (; done + STRIP - SHORT_STRIP < height; done += STRIP)
        measure_strip(packed, query, reference, done, STRIP, direct, out);
    for (; done < height; done += SHORT_STRIP)
        measure_strip(packed, query, reference, done, SHORT_STRIP, direct, out);
    for (; done < EW_TILE; done++)
        for (size_t v = 0; v < VECTORS; v++)
            out->at[done][v] = lanes_splat(INFINITY);
}

EW_INLINE void hide_own_blocks(const ew_rows *rows, size_t query, size_t reference, tile *out) {
    for (size_t v = 0; v < VECTORS; v++) {
        lanes block = lanes_load(rows->block + query + v * LANES);
        for (size_t j = 0; j < EW_TILE; j++)
            out->at[j][v] =
                lanes_select(lanes_equal(block, lanes_splat(rows->block[reference + j])),
                             lanes_splat(INFINITY), out->at[j][v]);
    }
}

EW_INLINE void transpose_tile(const tile *from, tile *to) {
    for (size_t across = 0; across < VECTORS; across++) {
        for (size_t down = 0; down < VECTORS; down++) {
            lanes square[LANES];
            for (size_t i = 0; i < LANES; i++)
                square[i] = from->at[down * LANES + i][across];
            lanes_transpose(square);
            for (size_t i = 0; i < LANES; i++)
                to->at[across * LANES + i][down] = square[i];
        }
    }
}

typedef void tile_reader(const packed_rows *packed, const tile *distances, size_t query,
                         size_t reference, int neighbours);

/* Every query row meets its reference rows in rising order, which the rule for ties needs. */
EW_INLINE void for_each_tile(const packed_rows *packed, tile_reader *read, const int neighbours) {
    const ew_rows *rows = packed->rows;
    for (size_t later = 0; later < rows->stride; later += EW_TILE) {
        for (size_t earlier = 0; earlier <= later; earlier += EW_TILE) {
            tile distances, mirrored;
            if (packed->dimensions <= EW_DIRECT_DIMENSIONS)
                measure_tile(packed, earlier, later, true, &distances);
            else
                measure_tile(packed, earlier, later, false, &distances);
            if (earlier == later || rows->shared_blocks)
                hide_own_blocks(rows, earlier, later, &distances);
            read(packed, &distances, earlier, later, neighbours);
            if (earlier == later)
                break;
            transpose_tile(&distances, &mirrored);
            read(packed, &mirrored, later, earlier, neighbours);
        }
    }
}

static void add_distances(const float *queries, uint32_t query_stride, const float *references,
                          uint32_t reference_stride, uint32_t count, float *sums) {
    for (size_t reference = 0; reference < reference_stride; reference += STRIP) {
        for (size_t query = 0; query < query_stride; query += EW_TILE) {
            float *corner = sums + reference * query_stride + query;
            lanes strip[STRIP][VECTORS];
            for (size_t j = 0; j < STRIP; j++)
                for (size_t v = 0; v < VECTORS; v++)
                    strip[j][v] = lanes_load(corner + j * query_stride + v * LANES);
            accumulate(queries + query, query_stride, references + reference, reference_stride,
                       count, STRIP, true, strip);
            for (size_t j = 0; j < STRIP; j++)
                for (size_t v = 0; v < VECTORS; v++)
                    lanes_store(corner + j * query_stride + v * LANES, strip[j][v]);
        }
    }
}

#endif
