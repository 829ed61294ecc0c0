#include "select/screen/shortlist.h"

#include <float.h>
#include <stdlib.h>

#include "base/error.h"
#include "select/models/descent.h"
#include "select/prepare/design.h"
#include "select/screen/contrast.h"

enum { BY_RIDGE, BY_NEIGHBOURS, WAYS };
enum { MOST_ROWS = 1024, HALVE_FROM = 1000, LAST_FEW = 10, RIDGE_STEPS = 20 };
/* A strong penalty lets correlated features share a weight, which changes little with the rows. */
static const double PENALTY_A_ROW = 4;
/* The share of an item's merit that lasts into the next round. */
static const float MEMORY[WAYS] = {0.85F, 0.7F};
/* An item stands at the least of its ranks times these. The last is the screen's. */
static const float HANDICAPS[WAYS + 1] = {1, 2, 4};

typedef struct elimination {
    const ew_kernels *kernels;
    int way;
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
    if (work->way == BY_NEIGHBOURS) {
        ew_contrast_columns(&work->contrast, columns, work->column_gains);
        return true;
    }
    ew_descent_plan plan = {PENALTY_A_ROW * work->contrast.rows, 1, RIDGE_STEPS, 1e-4};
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
            work->way == BY_RIDGE ? sqrtf(sum / design->roots[i]) : sum / design->roots[i];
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
        memmove(design->values + end * stride, design->values + from * stride,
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
    if (!ew_response_init(&work->response, work->kernels, &training_set, memory))
        return false;
    work->response.logistic = false;
    work->coefficients =
        ew_floats(memory, (size_t)work->design.columns.count * work->response.outputs);
    return work->coefficients != NULL;
}

static bool start(elimination *work, const ew_scope *scope, const ew_split *split, ew_row_list rows,
                  const uint32_t *blocks, ew_arena *memory) {
    uint32_t count = split->candidates;
    if (!ew_design_of_items(scope->problem, &split->screen.scaler, split->screen.ranking, count,
                            rows, memory, &work->design))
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
    return work->way == BY_NEIGHBOURS || start_ridge(work, rows, memory);
}

typedef struct ranker {
    const ew_scope *scope;
    const ew_split *splits;
    uint32_t **ranks; /* one list a job; all 0 if its way does not apply */
} ranker;

static bool applies(const ew_problem *problem, int way) {
    return way == BY_RIDGE ? ew_has_few_classes(problem)
                           : problem->fitness.kind != EW_FITNESS_LINEAR;
}

static bool rank_one(void *context, size_t job, ew_workspace *workspace) {
    const ranker *all = context;
    const ew_scope *scope = all->scope;
    const ew_split *split = &all->splits[job / WAYS];
    elimination work = {.kernels = ew_kernels_for(workspace->isa),
                        .way = WAYS - 1 - (int)(job % WAYS), /* the slower first */
                        .kept = (uint32_t)scope->options->keep_count};
    memset(all->ranks[job], 0, split->candidates * sizeof(uint32_t));
    if (!applies(scope->problem, work.way))
        return true;
    ew_arena memory = {0};
    ew_row_list rows;
    uint32_t *blocks;
    bool done =
        ew_split_sample(scope, split, split->references,
                        (uint32_t)ew_min(MOST_ROWS, scope->options->sample), 0, &rows, &blocks) &&
        start(&work, scope, split, rows, blocks, &memory) && eliminate(&work, all->ranks[job]);
    free(rows.rows);
    free(blocks);
    ew_arena_free(&memory);
    return done;
}

static bool fuse(ew_split *split, uint32_t kept, uint32_t *const *ranks, ew_arena *scratch) {
    uint32_t count = split->candidates;
    float *merits = ew_floats(scratch, count);
    split->shortlist = ew_arena_allocate(&split->memory, count, sizeof *split->shortlist);
    if (!merits || !split->shortlist)
        return false;
    for (uint32_t i = kept; i < count; i++) {
        float place = HANDICAPS[WAYS] * (float)(i + 1 - kept);
        for (int job = 0; job < WAYS; job++)
            if (ranks[job][i])
                place = fminf(place, HANDICAPS[WAYS - 1 - job] * (float)(ranks[job][i] - kept));
        merits[i] = -place;
    }
    if (!ew_rank_by_merit(merits, count, count, split->shortlist))
        return false;
    for (uint32_t i = 0; i < count; i++)
        split->shortlist[i] = split->screen.ranking[split->shortlist[i]];
    return true;
}

static ew_status rank_all(const ew_scope *scope, ew_split *splits, size_t count, ew_arena *scratch,
                          ew_error *error) {
    static const ew_job_kind rank_job = {.run = rank_one};
    ranker all = {scope, splits, ew_arena_allocate(scratch, count * WAYS, sizeof(uint32_t *))};
    if (!all.ranks)
        return EW_FAIL_MEMORY(error);
    for (size_t job = 0; job < count * WAYS; job++) {
        all.ranks[job] =
            ew_arena_allocate(scratch, splits[job / WAYS].candidates, sizeof(uint32_t));
        if (!all.ranks[job])
            return EW_FAIL_MEMORY(error);
    }
    size_t rows = ew_min(MOST_ROWS, splits->references.count) + EW_TILE, floats = rows * rows;
    for (uint32_t i = 0; i < splits->candidates; i++)
        floats += rows * ew_item_dimensions(scope->problem, splits->screen.ranking[i]);
    EW_TRY(ew_scope_run(scope, &rank_job, &all, count * WAYS, floats * sizeof(float), error));
    for (size_t i = 0; i < count; i++)
        if (!fuse(&splits[i], (uint32_t)scope->options->keep_count, all.ranks + i * WAYS, scratch))
            return EW_FAIL_MEMORY(error);
    return EW_OK;
}

ew_status ew_make_shortlists(const ew_scope *scope, ew_split *splits, size_t count,
                             ew_error *error) {
    if (!scope->options->resamples || count == 0)
        return EW_OK;
    ew_arena scratch = {0};
    ew_status status = rank_all(scope, splits, count, &scratch, error);
    ew_arena_free(&scratch);
    return status;
}
