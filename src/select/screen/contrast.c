/* Each pair of rows gets a weight w, and a column's gain is the sum of w (x - x')^2 over the pairs.
 * Nearness is soft, since the nearest few rows in thousands of dimensions are mostly luck. */
#include "select/screen/contrast.h"

#include <stdlib.h>

#include "select/prepare/scaling.h"
#include "select/targets/target.h"

/* In roots of the dimensions, as the noise in a squared distance is. */
static const float SOFTNESS = 2;
static const float FAR = 1e30F, LEAST_EXPONENT = -30;

bool ew_contrast_init(ew_contrast *contrast, const ew_kernels *kernels, const ew_problem *problem,
                      ew_row_list rows, const uint32_t *blocks, ew_arena *arena) {
    size_t width = ew_round_up(rows.count, EW_TILE);
    *contrast = (ew_contrast){.kernels = kernels,
                              .rows = rows.count,
                              .width = (uint32_t)width,
                              .classes = ew_has_classes(problem) ? problem->stratum_count : 0,
                              .targets = ew_floats(arena, width),
                              .blocks = ew_arena_allocate(arena, width, sizeof(uint32_t)),
                              .row_weights = ew_floats(arena, width),
                              .pairs = ew_floats(arena, width * width),
                              .norms = ew_floats(arena, width)};
    uint32_t *sizes = ew_arena_allocate(arena, problem->stratum_count, sizeof *sizes);
    if (!contrast->targets || !contrast->blocks || !contrast->row_weights || !contrast->pairs ||
        !contrast->norms || !sizes)
        return false;
    for (uint32_t i = 0; i < rows.count; i++) {
        contrast->blocks[i] = blocks ? blocks[i] : problem->units[rows.rows[i]];
        sizes[problem->strata[rows.rows[i]]]++;
    }
    for (uint32_t i = 0; i < rows.count; i++)
        contrast->row_weights[i] =
            1 / (float)ew_max(EW_FULL_CLASS_ROWS, sizes[problem->strata[rows.rows[i]]]);
    return ew_scale_target(problem, rows, contrast->targets);
}

/* The loops below take a tile of rows at once, with a lane for each. */
#define FOR_EACH_LANE _Pragma("GCC unroll 1") for (size_t lane = 0; lane < EW_TILE; lane++)

/* Sums and the like of each lane: over the rows of its own class, and over its rivals. All rows of
 * a numeric target count as its own. */
typedef struct sides {
    float own[EW_TILE], rival[EW_TILE];
} sides;

typedef struct tile {
    size_t first;
    float targets[EW_TILE], classes[EW_TILE];
} tile;

static float class_of(const ew_contrast *work, size_t row) {
    return work->classes ? work->targets[row] : 0;
}

/* Turns the tile's products into distances, and returns the least on each side. */
static sides find_distances(const ew_contrast *work, const tile *rows) {
    sides least;
    float norms[EW_TILE];
    uint32_t blocks[EW_TILE];
    memcpy(norms, work->norms + rows->first, sizeof norms);
    memcpy(blocks, work->blocks + rows->first, sizeof blocks);
    FOR_EACH_LANE {
        least.own[lane] = least.rival[lane] = FAR;
    }
    for (size_t other = 0; other < work->rows; other++) {
        const float *products = work->pairs + other * work->width + rows->first;
        float distances[EW_TILE], norm = work->norms[other], class = class_of(work, other);
        uint32_t block = work->blocks[other];
        FOR_EACH_LANE {
            float distance = norms[lane] + norm - 2 * products[lane];
            distances[lane] = distance = blocks[lane] == block ? FAR : distance;
            float own = rows->classes[lane] == class ? distance : FAR;
            float rival = rows->classes[lane] == class ? FAR : distance;
            least.own[lane] = own < least.own[lane] ? own : least.own[lane];
            least.rival[lane] = rival < least.rival[lane] ? rival : least.rival[lane];
        }
        memcpy(work->distances + other * EW_TILE, distances, sizeof distances);
    }
    return least;
}

/* Finds each other row's nearness within its side. */
static void find_nearness(const ew_contrast *work, tile rows, float reach) {
    const sides least = find_distances(work, &rows);
    const float *restrict distances = work->distances;
    float *restrict nearness = work->nearness;
    size_t count = work->rows;
    for (size_t other = 0; other < count; other++) {
        float class = class_of(work, other);
        FOR_EACH_LANE {
            float own = least.own[lane], rival = least.rival[lane];
            float exponent =
                ((rows.classes[lane] == class ? own : rival) - distances[other * EW_TILE + lane]) /
                reach;
            nearness[other * EW_TILE + lane] =
                exponent > LEAST_EXPONENT ? exponent : LEAST_EXPONENT;
        }
    }
    work->kernels->exponentiate(nearness, count * EW_TILE);
    for (size_t i = 0; i < count * EW_TILE; i++)
        nearness[i] = distances[i] < FAR ? nearness[i] : 0;
}

/* Of the nearness, and of the nearness times the distances. */
static void sum_sides(const ew_contrast *work, tile rows, sides *totals, sides *distances) {
    sides near = {0}, far = {0};
    for (size_t other = 0; other < work->rows; other++) {
        float class = class_of(work, other);
        const float *nears = work->nearness + other * EW_TILE,
                    *fars = work->distances + other * EW_TILE;
        FOR_EACH_LANE {
            float nearness = nears[lane];
            float own = nearness * (rows.classes[lane] == class ? 1.0F : 0.0F),
                  rival = nearness - own;
            near.own[lane] += own;
            near.rival[lane] += rival;
            far.own[lane] += own * fars[lane];
            far.rival[lane] += rival * fars[lane];
        }
    }
    *totals = near;
    *distances = far;
}

/* Rows that lie among other classes count most. */
static void weigh_for_classes(const ew_contrast *work, tile rows, float dimensions) {
    sides totals, distances, factors;
    sum_sides(work, rows, &totals, &distances);
    FOR_EACH_LANE {
        float own = totals.own[lane] > 0 ? distances.own[lane] / totals.own[lane] : dimensions;
        float rival =
            totals.rival[lane] > 0 ? distances.rival[lane] / totals.rival[lane] : dimensions;
        float weight = work->row_weights[rows.first + lane] *
                       ew_sigmoid(0.5F * (own - rival) / sqrtf(fmaxf(own + rival, 1e-6F)));
        factors.own[lane] = -weight / fmaxf(1, totals.own[lane]);
        factors.rival[lane] = weight / fmaxf(1, totals.rival[lane]);
    }
    for (size_t other = 0; other < work->rows; other++) {
        float weights[EW_TILE], class = class_of(work, other);
        FOR_EACH_LANE {
            float own = factors.own[lane], rival = factors.rival[lane];
            weights[lane] = (rows.classes[lane] == class ? own : rival) *
                            work->nearness[other * EW_TILE + lane];
        }
        memcpy(work->pairs + other * work->width + rows.first, weights, sizeof weights);
    }
}

/* Near rows whose targets differ more than usual should be further away. */
static void weigh_for_number(const ew_contrast *work, tile rows) {
    for (size_t other = 0; other < work->rows; other++) {
        float target = work->targets[other], *gaps = work->distances + other * EW_TILE;
        FOR_EACH_LANE {
            gaps[lane] = (target - rows.targets[lane]) * (target - rows.targets[lane]);
        }
    }
    sides totals, usual;
    sum_sides(work, rows, &totals, &usual);
    FOR_EACH_LANE {
        totals.own[lane] = fmaxf(1, totals.own[lane]);
        usual.own[lane] /= totals.own[lane];
    }
    for (size_t other = 0; other < work->rows; other++) {
        float weights[EW_TILE];
        FOR_EACH_LANE {
            weights[lane] = work->nearness[other * EW_TILE + lane] / totals.own[lane] *
                            (work->distances[other * EW_TILE + lane] - usual.own[lane]);
        }
        memcpy(work->pairs + other * work->width + rows.first, weights, sizeof weights);
    }
}

/* Gives a square and its mirror image the negated sum of both. It works on copies, since rows of
 * the matrix may all fall into one set of the cache. */
static void join_squares(float *lower, float *upper, size_t width) {
    float squares[2][EW_TILE][EW_TILE];
    for (size_t row = 0; row < EW_TILE; row++) {
        memcpy(squares[0][row], lower + row * width, sizeof **squares);
        memcpy(squares[1][row], upper + row * width, sizeof **squares);
    }
    for (size_t row = 0; row < EW_TILE; row++) {
        FOR_EACH_LANE {
            float both = squares[0][row][lane] + squares[1][lane][row];
            squares[0][row][lane] = squares[1][lane][row] = fabsf(both) > 1e-20F ? -both : 0;
        }
    }
    for (size_t row = 0; row < EW_TILE; row++) {
        memcpy(lower + row * width, squares[0][row], sizeof **squares);
        memcpy(upper + row * width, squares[1][row], sizeof **squares);
    }
}

/* Each of the steps below takes a range of tiles. */
typedef struct weighing {
    const ew_contrast *contrast;
    ew_columns design;
    float *gains;
} weighing;

static bool multiply_rows(const void *context, size_t begin, size_t end) {
    const weighing *work = context;
    const ew_contrast *contrast = work->contrast;
    size_t width = contrast->width, first = begin * EW_TILE;
    size_t count = ew_min(contrast->rows, end * EW_TILE) - first;
    float *pairs =
        memset(contrast->pairs + first * width, 0, (end - begin) * EW_TILE * width * sizeof *pairs);
    contrast->kernels->combine(
        work->design,
        (ew_weights){work->design.values + first, (uint32_t)count, work->design.stride, 1}, pairs);
    for (size_t row = first; row < first + count; row++)
        contrast->norms[row] = contrast->pairs[row * width + row];
    return true;
}

static bool weigh_pairs(const void *context, size_t begin, size_t end) {
    const weighing *work = context;
    float dimensions = (float)(work->design.count - 1);
    ew_arena memory = {0};
    ew_contrast own = *work->contrast;
    own.distances = ew_floats(&memory, (size_t)own.width * EW_TILE);
    own.nearness = ew_floats(&memory, (size_t)own.width * EW_TILE);
    bool ready = own.distances && own.nearness;
    for (tile rows = {.first = begin * EW_TILE}; ready && rows.first < end * EW_TILE;
         rows.first += EW_TILE) {
        FOR_EACH_LANE {
            rows.targets[lane] = own.targets[rows.first + lane];
            rows.classes[lane] = class_of(&own, rows.first + lane);
        }
        find_nearness(&own, rows, SOFTNESS * sqrtf(dimensions));
        if (own.classes)
            weigh_for_classes(&own, rows, dimensions);
        else
            weigh_for_number(&own, rows);
    }
    ew_arena_free(&memory);
    return ready;
}

static bool join_pairs(const void *context, size_t begin, size_t end) {
    const ew_contrast *contrast = ((const weighing *)context)->contrast;
    size_t width = contrast->width;
    for (size_t down = begin * EW_TILE; down < end * EW_TILE; down += EW_TILE)
        for (size_t across = 0; across <= down; across += EW_TILE)
            join_squares(contrast->pairs + down * width + across,
                         contrast->pairs + across * width + down, width);
    return true;
}

/* Completes the Laplacian L of the weights, for which the sum over pairs is x L x. */
static bool set_degrees(const void *context, size_t begin, size_t end) {
    const ew_contrast *contrast = ((const weighing *)context)->contrast;
    size_t width = contrast->width, first = begin * EW_TILE;
    size_t last = ew_min(contrast->rows, end * EW_TILE);
    float *pairs = contrast->pairs, *restrict degrees = contrast->norms;
    memset(degrees + first, 0, (end - begin) * EW_TILE * sizeof *degrees);
    for (size_t other = 0; other < contrast->rows; other++)
        for (size_t row = first; row < last; row++)
            degrees[row] -= pairs[other * width + row];
    for (size_t row = first; row < last; row++)
        pairs[row * width + row] = degrees[row];
    return true;
}

/* Its tiles are of columns. */
static bool find_gains(const void *context, size_t begin, size_t end) {
    const weighing *work = context;
    const ew_contrast *contrast = work->contrast;
    const ew_kernels *kernels = contrast->kernels;
    size_t width = contrast->width, stride = work->design.stride;
    ew_columns laplacian = {contrast->pairs, contrast->rows, contrast->width, contrast->width};
    float *products = ew_allocate(EW_TILE * width, sizeof *products);
    for (size_t first = begin * EW_TILE; products && first < end * EW_TILE; first += EW_TILE) {
        uint32_t count = (uint32_t)ew_min(EW_TILE, work->design.count - first);
        const float *columns = ew_column_at(work->design, first);
        memset(products, 0, count * width * sizeof *products);
        kernels->combine(laplacian, (ew_weights){columns, count, 1, stride}, products);
        for (size_t i = 0; i < count; i++)
            work->gains[first + i] =
                (float)ew_dot(kernels, columns + i * stride, products + i * width, width);
    }
    bool done = products != NULL;
    free(products);
    return done;
}

bool ew_contrast_columns(const ew_contrast *contrast, ew_columns design, float *gains) {
    enum { WEIGHING_COST = 64, MOVING_COST = 8 };
    ew_runtime *runtime = contrast->kernels->runtime;
    weighing work = {contrast, design, NULL};
    work.gains = gains;
    size_t tiles = contrast->width / EW_TILE;
    double pairs = (double)EW_TILE * contrast->width;
    return ew_run_ranges(runtime, multiply_rows, &work, tiles, pairs * design.count) &&
           ew_run_ranges(runtime, weigh_pairs, &work, tiles, pairs * WEIGHING_COST) &&
           ew_run_ranges(runtime, join_pairs, &work, tiles, pairs * MOVING_COST) &&
           ew_run_ranges(runtime, set_degrees, &work, tiles, pairs) &&
           ew_run_ranges(runtime, find_gains, &work, ew_divide_up(design.count, EW_TILE),
                         pairs * contrast->rows);
}
