#include "select/screen/elimination.h"

#include <float.h>
#include <stdlib.h>

#include "select/models/descent.h"
#include "select/prepare/design.h"
#include "select/screen/contrast.h"

enum { HALVE_FROM = 1000, LAST_FEW = 10, RIDGE_STEPS = 20 };
/* A strong penalty lets correlated features share a weight, which changes little with the rows. */
static const double PENALTY_A_ROW = 4;
/* The share of an item's merit that lasts into the next round. */
static const float MEMORY[EW_WAYS] = {0.85F, 0.7F};

typedef struct elimination {
    const ew_kernels *kernels;
    ew_elimination_way way;
    uint32_t kept;
    ew_item_design design; /* of the items that are left */
    uint32_t *places;      /* each one's, among the candidates */
    float *merits, *gains;
    uint32_t *order;
    float *column_gains;
    ew_response response;
    float *coefficients;
    ew_contrast contrast;
} elimination;

static bool weigh_columns(const elimination *work) {
    ew_columns columns = work->design.columns;
    if (work->way == EW_BY_NEIGHBOURS)
        return ew_contrast_columns(&work->contrast, columns, work->column_gains);
    ew_descent_plan plan = {.penalty = PENALTY_A_ROW * work->contrast.rows,
                            .free_columns = 1,
                            .steps = RIDGE_STEPS,
                            .tolerance = 1e-4};
    if (!ew_descend(columns, &work->response, plan, work->coefficients))
        return false;
    const float *coefficient = work->coefficients;
    for (size_t column = 0; column < columns.count; column++) {
        work->column_gains[column] = 0;
        for (uint32_t output = 0; output < work->response.outputs; output++, coefficient++)
            work->column_gains[column] += *coefficient * *coefficient;
    }
    return true;
}

/* Adds each item's gain, in units of the best quarter's, and ranks the items. */
static bool update_merits(const elimination *work) {
    const ew_item_design *design = &work->design;
    uint32_t count = design->count, best = (uint32_t)ew_min(count, ew_max(5, count / 4));
    for (uint32_t i = 0; i < count; i++) {
        float sum = 0;
        for (uint32_t column = design->first[i]; column < design->first[i + 1]; column++)
            sum += work->column_gains[column];
        work->gains[i] =
            work->way == EW_BY_RIDGE ? sqrtf(sum / design->roots[i]) : sum / design->roots[i];
    }
    if (!ew_rank_by_merit(work->gains, count, best, work->order))
        return false;
    double unit = 1e-20;
    for (uint32_t i = 0; i < best; i++)
        unit += fabsf(work->gains[work->order[i]]) / (double)best;
    for (uint32_t i = 0; i < count; i++)
        work->merits[i] =
            i < work->kept ? FLT_MAX
                           : MEMORY[work->way] * work->merits[i] + (float)(work->gains[i] / unit);
    return ew_rank_by_merit(work->merits, count, count, work->order);
}

/* Closes up the items that have no rank yet. */
static void compact(elimination *work, const uint32_t *ranks) {
    ew_item_design *design = &work->design;
    size_t stride = design->columns.stride, outputs = work->response.outputs;
    uint32_t left = 0, end = 1;
    for (uint32_t i = 0; i < design->count; i++) {
        size_t from = design->first[i], columns = design->first[i + 1] - from;
        if (ranks[work->places[i]])
            continue;
        if (end != from)
            memmove(design->columns.values + end * stride, design->columns.values + from * stride,
                    columns * stride * sizeof(float));
        if (work->coefficients)
            memmove(work->coefficients + end * outputs, work->coefficients + from * outputs,
                    columns * outputs * sizeof(float));
        work->places[left] = work->places[i];
        work->merits[left] = work->merits[i];
        design->roots[left] = design->roots[i];
        design->first[left++] = end;
        end += (uint32_t)columns;
    }
    design->count = left;
    design->columns.count = design->first[left] = end;
}

/* Ranks start from 1. */
static bool eliminate(elimination *work, uint32_t *ranks) {
    for (;;) {
        if (!weigh_columns(work) || !update_merits(work))
            return false;
        uint32_t count = work->design.count, open = count - work->kept;
        uint32_t staying = open >= HALVE_FROM ? open / 2 : open * 3 / 4;
        staying = staying <= LAST_FEW ? 0 : work->kept + staying;
        for (uint32_t rank = staying; rank < count; rank++)
            ranks[work->places[work->order[rank]]] = rank + 1;
        if (staying == 0)
            return true;
        compact(work, ranks);
    }
}

static bool start_ridge(elimination *work, ew_row_list rows, ew_arena *memory) {
    ew_training_set training_set = {
        .rows = rows,
        .classes = work->contrast.classes,
        .targets = ew_arena_allocate(memory, rows.count, sizeof(double)),
        .class_weights = ew_arena_allocate(memory, work->contrast.classes, sizeof(double))};
    if (!training_set.targets || !training_set.class_weights)
        return false;
    for (uint32_t i = 0; i < rows.count; i++)
        training_set.targets[i] = work->contrast.targets[i];
    for (uint32_t class = 0; class < training_set.classes; class ++)
        training_set.class_weights[class] = 1;
    training_set.loss = training_set.classes ? &ew_logistic_loss : &ew_squared_error;
    if (!ew_response_init(&work->response, work->kernels, &training_set, memory))
        return false;
    work->response.loss = &ew_squared_error;
    work->coefficients =
        ew_floats(memory, (size_t)work->design.columns.count * work->response.outputs);
    return work->coefficients != NULL;
}

static bool start(elimination *work, const ew_scope *scope, const ew_split *split,
                  ew_feature_list items, ew_row_list rows, const uint32_t *blocks,
                  ew_arena *memory) {
    uint32_t count = (uint32_t)items.count;
    if (!work->design.count &&
        !ew_design_of_items(scope->problem, &split->screen.scaler, items.features, count, rows,
                            memory, &work->design))
        return false;
    work->places = ew_arena_allocate(memory, count, sizeof *work->places);
    work->order = ew_arena_allocate(memory, count, sizeof *work->order);
    work->merits = ew_floats(memory, count);
    work->gains = ew_floats(memory, count);
    work->column_gains = ew_floats(memory, work->design.columns.count);
    if (!work->places || !work->order || !work->merits || !work->gains || !work->column_gains ||
        !ew_contrast_init(&work->contrast, work->kernels, scope->problem, rows, blocks, memory))
        return false;
    for (uint32_t i = 0; i < count; i++)
        work->places[i] = i;
    return work->way == EW_BY_NEIGHBOURS || start_ridge(work, rows, memory);
}

/* `design` is NULL, or that of the items on `design_rows`. */
static bool run(const ew_scope *scope, const ew_split *split, ew_elimination_way way,
                ew_feature_list items, ew_row_list design_rows, const ew_item_design *design,
                uint32_t *ranks) {
    elimination work = {.kernels = ew_split_kernels(split),
                        .way = way,
                        .kept = (uint32_t)scope->options->keep_count};
    ew_arena memory = {0};
    ew_row_list rows;
    uint32_t *blocks;
    memset(ranks, 0, items.count * sizeof *ranks);
    bool done = ew_split_sample(scope, split, split->references, ew_neighbour_rows(scope->options),
                                0, &rows, &blocks);
    if (done && design && rows.count == design_rows.count &&
        memcmp(rows.rows, design_rows.rows, rows.count * sizeof *rows.rows) == 0)
        work.design = *design;
    done =
        done && start(&work, scope, split, items, rows, blocks, &memory) && eliminate(&work, ranks);
    free(rows.rows);
    free(blocks);
    ew_arena_free(&memory);
    return done;
}

bool ew_eliminate(const ew_scope *scope, const ew_split *split, ew_elimination_way way,
                  ew_feature_list items, uint32_t *ranks) {
    return run(scope, split, way, items, (ew_row_list){0}, NULL, ranks);
}

bool ew_eliminate_from(const ew_scope *scope, const ew_split *split, ew_feature_list items,
                       ew_row_list rows, ew_item_design *design, uint32_t *ranks) {
    return run(scope, split, EW_BY_RIDGE, items, rows, design, ranks);
}
