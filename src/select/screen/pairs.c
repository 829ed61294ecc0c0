#include "select/screen/pairs.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/sort.h"
#include "select/maths/logarithm.h"
#include "select/rows/folds.h"
#include "select/screen/robust_test.h"
#include "select/screen/sign_products.h"

/* A strong pair shows in few rows, so a wide scan takes those and many columns. A deep one then
 * takes all rows, and as many columns as an eighth of that work allows. */
enum { WIDE_ROWS = 192, WIDE_COLUMNS = 20000, DEEP_SHARE = 8, LEAST_ROWS = 24 };
/* What a product must add to: each column's ranks, and their squares. */
enum { BASIS = 4 };
static const double FALSE_PAIRS = 0.01;
/* Where each column alone tells classes apart, their product seems to add a little. */
static const double LEAST_SHARE_OF_ADDITIVE = 0.25;
static const double LIKE_PRODUCTS = 0.5;

typedef struct pair_search {
    const ew_scope *scope;
    const ew_screen *screen;
    ew_row_list rows;
    ew_robust_test test;
    ew_scanned_column *columns;
    size_t column_count;
    ew_columns scratch; /* the basis, the product and the residuals */
    ew_sort_item *items;
    ew_pair_scan *found;
    ew_arena memory;
} pair_search;

static bool list_columns(pair_search *work) {
    const ew_problem *problem = work->scope->problem;
    size_t most = work->scope->options->all_pairs ? SIZE_MAX : WIDE_COLUMNS, count = 0, items = 0;
    for (; items < work->screen->useful && count < most; items++)
        count += ew_item_dimensions(problem, work->screen->ranking[items]);
    work->columns = ew_arena_allocate(&work->memory, count + 1, sizeof *work->columns);
    for (size_t rank = 0; work->columns && rank < items; rank++) {
        uint32_t item = work->screen->ranking[rank];
        ew_feature_list members = ew_item_features(problem, &item);
        for (size_t i = 0; i < members.count; i++)
            for (uint32_t d = 0; d < ew_feature_dimensions(problem->table, members.features[i]);
                 d++)
                work->columns[work->column_count++] =
                    (ew_scanned_column){item, members.features[i], d};
    }
    return work->columns != NULL;
}

/* Equal values share their mean rank. */
static void rank_column(const pair_search *work, ew_scanned_column column, float *ranks) {
    uint32_t count = work->rows.count;
    ew_scale_dimension(&work->screen->scaler, column.feature, column.dimension, work->rows, ranks);
    for (uint32_t i = 0; i < count; i++)
        work->items[i] = (ew_sort_item){ew_sort_key(ranks[i]), i};
    ew_sort(work->items, work->items + count, count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && work->items[end].key == work->items[first].key)
            end++;
        for (uint32_t i = first; i < end; i++)
            ranks[work->items[i].index] = (float)(first + end) / (float)count - 1;
    }
}

/* Leaves an orthonormal basis, and after it the part of the product that it does not span. */
static const float *multiply(const pair_search *work, const ew_scanned_column *sides) {
    const ew_kernels *kernels = work->test.kernels;
    float *columns[BASIS + 1];
    for (size_t i = 0; i <= BASIS; i++)
        columns[i] = ew_column_at(work->scratch, i);
    rank_column(work, sides[0], columns[0]);
    rank_column(work, sides[1], columns[1]);
    for (size_t row = 0; row < work->rows.count; row++) {
        columns[2][row] = columns[0][row] * columns[0][row];
        columns[3][row] = columns[1][row] * columns[1][row];
        columns[BASIS][row] = columns[0][row] * columns[1][row];
    }
    for (size_t i = 0; i <= BASIS; i++) {
        ew_normalise(kernels, columns[i], work->rows.count);
        for (size_t earlier = 0; earlier < i; earlier++)
            ew_project_out(kernels, columns[earlier], columns[i], work->scratch.width);
        ew_normalise(kernels, columns[i], work->rows.count);
    }
    return columns[BASIS];
}

static double test_pair(const pair_search *work, const ew_scanned_column *sides, size_t output) {
    const ew_kernels *kernels = work->test.kernels;
    const float *product = multiply(work, sides);
    float *residuals = ew_column_at(work->scratch, BASIS + 1);
    memcpy(residuals, ew_column_at(work->test.target, output), work->scratch.width * sizeof(float));
    double additive = 0;
    for (size_t i = 0; i < BASIS; i++) {
        const float *unit = ew_column_at(work->scratch, i);
        ew_project_out(kernels, unit, residuals, work->scratch.width);
        for (size_t k = 0; k < work->test.target.count; k++) {
            double part =
                ew_dot(kernels, unit, ew_column_at(work->test.target, k), work->rows.count);
            additive += part * part;
        }
    }
    double along = ew_dot(kernels, product, residuals, work->rows.count);
    if (ew_has_classes(work->scope->problem) && along * along < LEAST_SHARE_OF_ADDITIVE * additive)
        return 0;
    return ew_robust_z(&work->test, product, residuals);
}

static void consider(const pair_search *work, const uint32_t *places, size_t output) {
    ew_pair_scan *found = work->found;
    ew_found_pair own = {.sides = {work->columns[places[0]], work->columns[places[1]]}};
    if (own.sides[0].feature == own.sides[1].feature)
        return;
    own.z = (float)test_pair(work, own.sides, output);
    size_t place = 0; /* of the same two features, or else of the weakest pair */
    while (place < found->count && (found->pairs[place].sides[0].feature != own.sides[0].feature ||
                                    found->pairs[place].sides[1].feature != own.sides[1].feature))
        place++;
    place = ew_min(place, EW_MOST_PAIRS - 1);
    if (own.z <= (place < found->count ? found->pairs[place].z : found->bound - 1))
        return;
    found->count += place == found->count;
    for (; place > 0 && found->pairs[place - 1].z < own.z; place--)
        found->pairs[place] = found->pairs[place - 1];
    found->pairs[place] = own;
}

/* Lists the rows of the highest and the lowest target in turn, at most `most` of them. Ties fall at
 * random, so that all parts of the table and all other classes have their share. */
static ew_row_list contrast_rows(const pair_search *work, size_t output, size_t most,
                                 uint32_t *room) {
    const float *target = ew_column_at(work->test.target, output);
    uint32_t count = work->rows.count, high = 0;
    for (uint32_t i = 0; i < count; i++) {
        work->items[i] =
            (ew_sort_item){(uint64_t)ew_sort_key(target[i]) << 16 | ew_mix(i) >> 48, i};
        high += target[i] > 0;
    }
    ew_sort(work->items, work->items + count, count);
    size_t half = ew_min(ew_min(high, count - high), most / 2);
    if (ew_has_number(work->scope->problem))
        half = ew_min(half, (size_t)count * 2 / 5); /* rows near the median tell little */
    half -= half % 2;
    for (size_t i = 0; i < half; i++) {
        room[2 * i] = work->rows.rows[work->items[count - 1 - i].index];
        room[2 * i + 1] = work->rows.rows[work->items[i].index];
    }
    return (ew_row_list){room, (uint32_t)(2 * half)};
}

static ew_status scan(pair_search *work, ew_row_list rows, size_t columns, size_t output,
                      ew_error *error) {
    ew_sign_scan signs = {.scaler = &work->screen->scaler,
                          .columns = work->columns,
                          .column_count = columns,
                          .rows = rows};
    EW_TRY(ew_scan_signs(&signs, error));
    for (size_t i = 0; i < signs.proposal_count; i++)
        consider(work, signs.proposals[i], output);
    work->found->columns = (uint32_t)ew_max(work->found->columns, columns);
    return EW_OK;
}

/* With several classes, each is set against the rest, and they share the work. */
static size_t affordable_columns(const pair_search *work, size_t rows, size_t share) {
    double pairs = (double)WIDE_COLUMNS * WIDE_COLUMNS * WIDE_ROWS / (double)(rows * share) /
                   work->test.target.count;
    return work->scope->options->all_pairs ? work->column_count
                                           : ew_min(work->column_count, (size_t)sqrt(pairs));
}

static ew_status scan_output(pair_search *work, size_t output, uint32_t *room, ew_error *error) {
    ew_row_list rows = contrast_rows(work, output, SIZE_MAX, room);
    if (rows.count < LEAST_ROWS)
        return EW_OK;
    size_t deep = affordable_columns(work, rows.count, rows.count > WIDE_ROWS ? DEEP_SHARE : 1);
    EW_TRY(scan(work, rows, deep, output, error));
    size_t wide = affordable_columns(work, WIDE_ROWS, 1);
    if (rows.count <= WIDE_ROWS || wide == deep)
        return EW_OK;
    return scan(work, contrast_rows(work, output, WIDE_ROWS, room), wide, output, error);
}

static bool mark_repeats(pair_search *work) {
    ew_pair_scan *found = work->found;
    ew_columns products = ew_columns_new(found->count, work->rows.count, &work->memory);
    for (size_t i = 0; products.values && i < found->count && found->pairs[i].z > found->bound;
         i++) {
        float *own = ew_column_at(products, i);
        memcpy(own, multiply(work, found->pairs[i].sides), products.width * sizeof *own);
        for (size_t k = 0; k < i; k++)
            found->pairs[i].repeats |=
                fabs(ew_dot(work->test.kernels, own, ew_column_at(products, k), products.width)) >
                LIKE_PRODUCTS;
    }
    return products.values != NULL;
}

/* The z that a normal variable exceeds in size with the chance FALSE_PAIRS / tests. */
static float find_bound(double tests) {
    double tail = ew_logarithm(fmax(1, tests) / FALSE_PAIRS);
    return (float)sqrt(2 * tail - ew_logarithm(3.14159 * tail));
}

static ew_status search(pair_search *work, ew_row_list training, bool time_ordered,
                        ew_error *error) {
    const ew_problem *problem = work->scope->problem;
    if (!ew_sample_rows(problem, training, EW_NEIGHBOUR_ROWS, 0, EW_FOR_SEARCH_ROWS, &work->rows))
        return EW_FAIL_MEMORY(error);
    size_t count = work->rows.count;
    uint32_t *room = ew_arena_allocate(&work->memory, count, sizeof *room);
    work->items = ew_arena_allocate(&work->memory, 2 * count, sizeof *work->items);
    work->scratch = ew_columns_new(BASIS + 2, count, &work->memory);
    if (!room || !work->items || !work->scratch.values || !list_columns(work) ||
        !ew_robust_test_init(&work->test, problem, &work->screen->scaler, work->rows, time_ordered,
                             &work->memory))
        return EW_FAIL_MEMORY(error);
    /* The columns were ranked by the target, so all of the table's count. */
    double columns = fmax((double)work->column_count, work->screen->useful);
    work->found->bound = find_bound(columns * (columns - 1) / 2 * work->test.target.count);
    for (size_t output = 0; work->column_count > 1 && output < work->test.target.count; output++)
        EW_TRY(scan_output(work, output, room, error));
    return mark_repeats(work) ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_scan_pairs(const ew_scope *scope, const ew_screen *screen, ew_row_list training,
                        bool time_ordered, ew_pair_scan *found, ew_error *error) {
    pair_search work = {.scope = scope, .screen = screen, .found = found};
    *found = (ew_pair_scan){0};
    ew_status status = search(&work, training, time_ordered, error);
    free(work.rows.rows);
    ew_arena_free(&work.memory);
    return status;
}

double ew_pair_scan_seconds(const ew_scope *scope) {
    const ew_table *table = scope->problem->table;
    double columns = (double)table->features, rows = fmin((double)table->rows, EW_NEIGHBOUR_ROWS);
    double signs = columns * columns * rows;
    if (!scope->options->all_pairs)
        signs = fmin(signs, (double)WIDE_COLUMNS * WIDE_COLUMNS * fmin(rows, WIDE_ROWS));
    return scope->problem->target ? signs / 2 * EW_SECONDS_A_SIGN : 0;
}

void ew_promote_pairs(const ew_pair_scan *found, size_t keep_count, ew_screen *screen) {
    uint32_t *head = screen->ranking + keep_count, *end = screen->ranking + screen->useful;
    for (size_t i = 0; i < 2 * (size_t)found->count && found->pairs[i / 2].z > found->bound; i++) {
        uint32_t item = found->pairs[i / 2].sides[i % 2].item, *place = head;
        while (place < end && *place != item)
            place++;
        if (place == end)
            continue;
        memmove(head + 1, head, (size_t)(place - head) * sizeof *head);
        *head++ = item;
        screen->q_values[item] = 0;
    }
}
