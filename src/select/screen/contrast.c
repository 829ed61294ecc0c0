/* Each pair of rows gets a weight w, and a column's gain is the sum of w (x - x')^2 over the pairs.
 * Nearness is soft, since the nearest few rows in thousands of dimensions are mostly luck. */
#include "select/screen/contrast.h"

#include "select/prepare/scaling.h"
#include "select/targets/target.h"

enum { COLUMNS_A_PASS = 16 };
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
                              .pairs = ew_floats(arena, rows.count * width),
                              .norms = ew_floats(arena, width),
                              .nearness = ew_floats(arena, width),
                              .products = ew_floats(arena, COLUMNS_A_PASS * width)};
    uint32_t *sizes = ew_arena_allocate(arena, problem->stratum_count, sizeof *sizes);
    if (!contrast->targets || !contrast->blocks || !contrast->row_weights || !contrast->pairs ||
        !contrast->norms || !contrast->nearness || !contrast->products || !sizes)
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

/* Rows of the own class are on side 0, as are all rows of a numeric target. */
static int side_of(const ew_contrast *work, size_t row, size_t other) {
    return work->classes && work->targets[other] != work->targets[row];
}

/* Turns a row's products into distances, and finds each other row's nearness within its side. */
static void find_nearness(const ew_contrast *work, size_t row, float reach, float *pairs) {
    float least[2] = {FAR, FAR};
    for (size_t other = 0; other < work->rows; other++) {
        float distance = work->norms[row] + work->norms[other] - 2 * pairs[other];
        pairs[other] = work->blocks[other] == work->blocks[row] ? FAR : distance;
        int side = side_of(work, row, other);
        if (pairs[other] < least[side])
            least[side] = pairs[other];
    }
    for (size_t other = 0; other < work->rows; other++) {
        float exponent = (least[side_of(work, row, other)] - pairs[other]) / reach;
        work->nearness[other] = exponent > LEAST_EXPONENT ? exponent : LEAST_EXPONENT;
    }
    work->kernels->exponentiate(work->nearness, work->rows);
    for (size_t other = 0; other < work->rows; other++)
        work->nearness[other] = pairs[other] < FAR ? work->nearness[other] : 0;
}

/* Rows that lie among other classes count most. */
static void weigh_for_classes(const ew_contrast *work, size_t row, float dimensions, float *pairs) {
    float totals[2] = {0}, distances[2] = {0};
    for (size_t other = 0; other < work->rows; other++) {
        int side = side_of(work, row, other);
        totals[side] += work->nearness[other];
        distances[side] += work->nearness[other] * pairs[other];
    }
    float own = totals[0] > 0 ? distances[0] / totals[0] : dimensions;
    float rival = totals[1] > 0 ? distances[1] / totals[1] : dimensions;
    float weight = work->row_weights[row] *
                   ew_sigmoid(0.5F * (own - rival) / sqrtf(fmaxf(own + rival, 1e-6F)));
    float factors[2] = {-weight / fmaxf(1, totals[0]), weight / fmaxf(1, totals[1])};
    for (size_t other = 0; other < work->rows; other++)
        pairs[other] = factors[side_of(work, row, other)] * work->nearness[other];
}

/* Near rows whose targets differ more than usual should be further away. */
static void weigh_for_number(const ew_contrast *work, size_t row, float *pairs) {
    float total = 0, usual = 0;
    for (size_t other = 0; other < work->rows; other++) {
        float gap = work->targets[other] - work->targets[row];
        pairs[other] = gap * gap;
        total += work->nearness[other];
        usual += work->nearness[other] * pairs[other];
    }
    total = fmaxf(1, total);
    for (size_t other = 0; other < work->rows; other++)
        pairs[other] = work->nearness[other] / total * (pairs[other] - usual / total);
}

/* The Laplacian L of the weights, for which the sum over pairs is x L x. */
static void make_laplacian(const ew_contrast *work) {
    size_t width = work->width;
    float *pairs = work->pairs, *degrees = memset(work->norms, 0, width * sizeof(float));
    for (size_t row = 0; row < work->rows; row++) {
        for (size_t other = 0; other < row; other++) {
            float both = pairs[row * width + other] + pairs[other * width + row];
            both = fabsf(both) > 1e-20F ? both : 0;
            pairs[row * width + other] = pairs[other * width + row] = -both;
            degrees[row] += both;
            degrees[other] += both;
        }
    }
    for (size_t row = 0; row < work->rows; row++)
        pairs[row * width + row] = degrees[row];
}

void ew_contrast_columns(const ew_contrast *contrast, ew_columns design, float *gains) {
    size_t width = contrast->width, stride = design.stride;
    const ew_kernels *kernels = contrast->kernels;
    float dimensions = (float)(design.count - 1);
    memset(contrast->pairs, 0, contrast->rows * width * sizeof(float));
    kernels->combine(design, (ew_weights){design.values, contrast->rows, stride, 1},
                     contrast->pairs);
    for (size_t row = 0; row < contrast->rows; row++)
        contrast->norms[row] = contrast->pairs[row * width + row];
    for (size_t row = 0; row < contrast->rows; row++) {
        float *pairs = contrast->pairs + row * width;
        find_nearness(contrast, row, SOFTNESS * sqrtf(dimensions), pairs);
        if (contrast->classes)
            weigh_for_classes(contrast, row, dimensions, pairs);
        else
            weigh_for_number(contrast, row, pairs);
    }
    make_laplacian(contrast);
    ew_columns laplacian = {contrast->pairs, contrast->rows, contrast->width, contrast->width};
    for (size_t first = 0; first < design.count; first += COLUMNS_A_PASS) {
        uint32_t count = (uint32_t)ew_min(COLUMNS_A_PASS, design.count - first);
        const float *columns = design.values + first * stride;
        memset(contrast->products, 0, count * width * sizeof(float));
        kernels->combine(laplacian, (ew_weights){columns, count, 1, stride}, contrast->products);
        for (size_t i = 0; i < count; i++)
            gains[first + i] =
                (float)ew_dot(kernels, columns + i * stride, contrast->products + i * width, width);
    }
}
