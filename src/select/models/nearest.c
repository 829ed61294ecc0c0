#include "select/models/nearest.h"

/* Odd multiples spread the columns over the cache. */
enum {
    QUERIES = 11 * EW_TILE,
    REFERENCES = 33 * EW_TILE,
    DEPTH = 64,
    CHUNKS = 2 * EW_MAX_NEIGHBOURS
};

typedef struct workbench {
    const ew_kernels *kernels;
    int neighbours;
    float *queries, *references, *distances;
    float farthest[QUERIES];
    ew_nearest *nearest;
} workbench;

static ew_points block_of(ew_points all, size_t first, size_t most) {
    ew_points block = {all.columns, (uint32_t)ew_min(most, all.count - first)};
    block.columns.values += first;
    block.columns.width = (uint32_t)ew_round_up(block.count, EW_TILE);
    return block;
}

/* Returns them side by side, as the kernel needs them. */
static const float *copy_dimensions(ew_columns from, size_t first, size_t depth, float *to) {
    if (from.width == from.stride)
        return ew_column_at(from, first);
    for (size_t d = 0; d < depth; d++)
        memcpy(to + d * from.width, ew_column_at(from, first + d), from.width * sizeof *to);
    return to;
}

static void measure(const workbench *bench, ew_columns references, ew_columns queries) {
    memset(bench->distances, 0, (size_t)queries.width * references.width * sizeof(float));
    for (size_t first = 0; first < queries.count; first += DEPTH) {
        size_t depth = ew_min(DEPTH, queries.count - first);
        bench->kernels->add_distances(copy_dimensions(queries, first, depth, bench->queries),
                                      queries.width,
                                      copy_dimensions(references, first, depth, bench->references),
                                      references.width, (uint32_t)depth, bench->distances);
    }
}

/* Each of several chunks of the references has a nearest one. The k-th nearest of those bounds the
 * k-th nearest of all, so that few others are offered. */
static void set_bounds(workbench *bench, size_t stride, size_t count) {
    size_t neighbours = (size_t)bench->neighbours, chunks = 2 * neighbours;
    for (size_t tile = 0; count >= 2 * chunks && tile < stride; tile += EW_TILE) {
        float least[CHUNKS][EW_TILE];
        for (size_t chunk = 0; chunk < chunks; chunk++) {
            float *restrict own =
                memcpy(least[chunk], bench->distances + chunk * stride + tile, sizeof *least);
            for (size_t reference = chunk + chunks; reference < count; reference += chunks) {
                const float *distances = bench->distances + reference * stride + tile;
#pragma GCC unroll 1 /* unrolled, it would not be vectorised */
                for (size_t lane = 0; lane < EW_TILE; lane++)
                    own[lane] = distances[lane] < own[lane] ? distances[lane] : own[lane];
            }
        }
        bench->kernels->sort_tile(*least, chunks);
        for (size_t lane = 0; lane < EW_TILE; lane++)
            bench->farthest[tile + lane] = fminf(bench->farthest[tile + lane],
                                                 nextafterf(least[neighbours - 1][lane], INFINITY));
    }
}

/* A bit for each lane, which costs one mispredicted branch where a loop of tests would cost
 * several. */
static uint32_t mark_closer(const float *distances, const float *bounds) {
    static const uint32_t BITS[EW_TILE] = {0x1,    0x2,    0x4,    0x8,   0x10,  0x20,
                                           0x40,   0x80,   0x100,  0x200, 0x400, 0x800,
                                           0x1000, 0x2000, 0x4000, 0x8000};
    uint32_t marks = 0;
#pragma GCC unroll 1
    for (size_t lane = 0; lane < EW_TILE; lane++)
        marks |= -(uint32_t)(distances[lane] < bounds[lane]) & BITS[lane];
    return marks;
}

static void keep_nearest(workbench *bench, size_t stride, size_t first, size_t count) {
    int neighbours = bench->neighbours;
    for (size_t reference = 0; reference < count; reference++) {
        const float *distances = bench->distances + reference * stride;
        for (size_t tile = 0; tile < stride; tile += EW_TILE) {
            for (uint32_t closer = mark_closer(distances + tile, bench->farthest + tile); closer;
                 closer &= closer - 1) {
                size_t query = tile + (size_t)__builtin_ctz(closer);
                ew_nearest_offer(&bench->nearest[query], neighbours, distances[query],
                                 (float)(first + reference));
                float last = bench->nearest[query].distances[neighbours - 1];
                bench->farthest[query] =
                    last < bench->farthest[query] ? last : bench->farthest[query];
            }
        }
    }
}

static void search_block(workbench *bench, ew_points references, ew_points queries) {
    for (size_t query = 0; query < queries.columns.width; query++) {
        ew_nearest_clear(&bench->nearest[query], bench->neighbours);
        bench->farthest[query] = query < queries.count ? INFINITY : 0;
    }
    for (size_t first = 0; first < references.count; first += REFERENCES) {
        ew_points block = block_of(references, first, REFERENCES);
        measure(bench, block.columns, queries.columns);
        if (first == 0)
            set_bounds(bench, queries.columns.width, block.count);
        keep_nearest(bench, queries.columns.width, first, block.count);
    }
}

typedef struct search {
    const ew_kernels *kernels;
    ew_points references, queries;
    uint32_t neighbours;
    ew_nearest_reader *read;
    const void *context;
} search;

static bool search_blocks(const void *context, size_t begin, size_t end) {
    const search *work = context;
    ew_points references = work->references, queries = work->queries;
    ew_arena memory = {0};
    size_t across = block_of(queries, 0, QUERIES).columns.width;
    size_t down = block_of(references, 0, REFERENCES).columns.width;
    size_t depth = ew_min(DEPTH, queries.columns.count);
    workbench bench = {.kernels = work->kernels,
                       .neighbours = (int)ew_min(work->neighbours, EW_MAX_NEIGHBOURS),
                       .queries = ew_floats(&memory, depth * across),
                       .references = ew_floats(&memory, depth * down),
                       .distances = ew_floats(&memory, across * down),
                       .nearest = ew_arena_allocate(&memory, across, sizeof(ew_nearest))};
    bool ready = bench.queries && bench.references && bench.distances && bench.nearest;
    for (size_t first = begin * QUERIES; ready && first < end * QUERIES; first += QUERIES) {
        ew_points block = block_of(queries, first, QUERIES);
        search_block(&bench, references, block);
        for (size_t query = 0; query < block.count; query++)
            work->read(work->context, first + query, &bench.nearest[query]);
    }
    ew_arena_free(&memory);
    return ready;
}

bool ew_find_nearest(const ew_kernels *kernels, ew_points references, ew_points queries,
                     uint32_t neighbours, ew_nearest_reader *read, const void *context) {
    return ew_run_ranges(kernels->runtime, search_blocks,
                         &(search){kernels, references, queries, neighbours, read, context},
                         ew_divide_up(queries.count, QUERIES),
                         (double)QUERIES * references.count * queries.columns.count);
}
