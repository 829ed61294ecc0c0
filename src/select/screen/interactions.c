#include "select/screen/interactions.h"

#include <stdlib.h>

#include "select/maths/logarithm.h"
#include "select/models/model.h"
#include "select/screen/curves.h"
#include "select/screen/elimination.h"
#include "select/screen/evidence.h"

/* The items that are tried come from the scans for pairs and curves, from the univariate screen,
 * which sees a difference in spread, from an elimination among all candidates, and from the ridge
 * shortlist. */
enum { TRIED = 48, FROM_SCANS = 24, FROM_SCREEN = 4, FROM_ELIMINATION = 20 };
enum { LONGEST_HEAD = 24, LEAST_SHORTLIST = 32 };
/* With more rows, a trial takes long, and the scans are sure enough to say whether one is
 * needed. */
enum { ROWS_ALWAYS_TRIED = 320 };
/* That elimination finds features that show nothing until three are together, and those that act
 * with a pair. It may take this many products of two rows, or ten times as many after a pair. */
static const double AFFORDABLE_PRODUCTS = 4e7, AFTER_A_PAIR = 10;
/* The test for curves takes about 5,000 columns at 120 rows, and 1,700 at 1,024. */
static const double CURVE_WORK = 3e9;

typedef struct interaction_test {
    const ew_scope *scope;
    ew_split *split;
    const ew_kernels *kernels;
    uint32_t kept;
    ew_row_list rows;
    uint32_t *blocks;
    ew_coded_target target;
    uint32_t *items, count;                  /* that are tried, the kept ones first */
    uint32_t found[FROM_SCANS], found_count; /* the items that the scans are sure of */
    bool has_pair;
    ew_arena memory;
} interaction_test;

/* The first items of a ranking, and how k-NN did on them. */
typedef struct head {
    uint32_t *ranking, size;
    double error, lead; /* the lead over the linear error is less what luck could give */
    double standard_error;
} head;

static void offer(interaction_test *work, uint32_t item) {
    for (uint32_t i = 0; i < work->count; i++)
        if (work->items[i] == item)
            return;
    if (work->count < work->kept + TRIED)
        work->items[work->count++] = item;
}

static void offer_find(interaction_test *work, uint32_t item, bool sure) {
    uint32_t before = work->count;
    if (work->count < work->kept + FROM_SCANS)
        offer(work, item);
    if (sure && work->count > before)
        work->found[work->found_count++] = item;
}

/* Among few rows, a true find may fall a little short of the bound. */
static float allowance(const interaction_test *work) {
    return work->rows.count <= ROWS_ALWAYS_TRIED ? 1 : 0;
}

static void offer_pairs(interaction_test *work, bool sure) {
    const ew_pair_scan *scan = &work->split->pairs;
    for (const ew_found_pair *pair = scan->pairs; pair < scan->pairs + scan->count; pair++) {
        if (pair->z <= scan->bound - (sure ? 0 : allowance(work)))
            break;
        work->has_pair |= sure;
        for (size_t side = 0; side < 2; side++)
            offer_find(work, pair->sides[side].item, sure);
    }
}

static bool offer_curves(interaction_test *work, ew_arena *memory) {
    const ew_screen *screen = &work->split->screen;
    size_t columns = (size_t)sqrt(CURVE_WORK / work->target.width / work->target.outputs);
    uint32_t count =
        ew_count_affordable(work->scope, screen->ranking, screen->useful, work->rows.count,
                            columns * work->target.width * sizeof(float));
    ew_item_design design;
    if (!ew_design_of_items(work->scope->problem, &screen->scaler, screen->ranking, count,
                            work->rows, memory, &design))
        return false;
    float *scores = ew_floats(memory, design.columns.count), *merits = ew_floats(memory, count);
    if (!scores || !merits)
        return false;
    ew_scan_curves(work->kernels, ew_columns_from(design.columns, 1, design.columns.count - 1),
                   work->rows.count, &work->target, scores + 1);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t d = design.first[i]; d < design.first[i + 1]; d++)
            merits[i] = fmaxf(merits[i], scores[d]);
    uint32_t best[FROM_SCANS];
    size_t wanted = ew_min(count, FROM_SCANS);
    if (!ew_rank_by_merit(merits, count, wanted, best))
        return false;
    double bound = sqrt(2 * ew_logarithm(count * (count + 1.0) / 2 * work->target.outputs) + 2);
    for (size_t i = 0; i < wanted && merits[best[i]] > bound - allowance(work); i++)
        offer_find(work, screen->ranking[best[i]], merits[best[i]] > bound);
    return true;
}

/* Returns the items from the best by backward elimination; NULL without memory. */
static uint32_t *rank_items(interaction_test *work, const uint32_t *items, uint32_t count) {
    uint32_t *ranks = ew_arena_allocate(&work->memory, count, sizeof *ranks);
    uint32_t *ranked = ew_arena_allocate(&work->memory, count, sizeof *ranked);
    if (!ranks || !ranked ||
        !ew_eliminate(work->scope, work->split, EW_BY_NEIGHBOURS, (ew_feature_list){items, count},
                      ranks))
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        ranked[ranks[i] - 1] = items[i];
    return ranked;
}

static void offer_head(interaction_test *work, const uint32_t *ranking, size_t count) {
    for (size_t i = 0; i < ew_min(work->kept + count, work->split->candidates); i++)
        offer(work, ranking[i]);
}

/* Leaves only the kept items if nothing points to an interaction. */
static bool list_items(interaction_test *work) {
    const ew_split *split = work->split;
    if (!(work->items = ew_arena_allocate(&work->memory, work->kept + TRIED, sizeof *work->items)))
        return false;
    bool few = split->screen.useful <= work->kept + TRIED;
    offer_head(work, split->screen.ranking, 0);
    ew_arena memory = {0};
    offer_pairs(work, true);
    bool done = offer_curves(work, &memory);
    offer_pairs(work, false);
    ew_arena_free(&memory);
    double affordable = AFFORDABLE_PRODUCTS / work->rows.count / work->rows.count;
    uint32_t count = (uint32_t)fmin(split->candidates,
                                    work->kept + affordable * (work->has_pair ? AFTER_A_PAIR : 1));
    if (done && !few && count > work->kept + TRIED &&
        (work->has_pair || count == split->candidates)) {
        const uint32_t *ranked = rank_items(work, split->screen.ranking, count);
        if (!ranked)
            return false;
        offer_head(work, ranked, FROM_ELIMINATION);
    }
    if (few || work->count > work->kept || work->rows.count <= ROWS_ALWAYS_TRIED) {
        offer_head(work, split->screen.ranking, FROM_SCREEN);
        offer_head(work, split->shortlist, TRIED);
    }
    return done;
}

static bool lay_out_rows(interaction_test *work, const ew_item_design *design, ew_rows *rows) {
    const ew_problem *problem = work->scope->problem;
    float *target = ew_floats(&work->memory, work->rows.count);
    float *blocks = ew_floats(&work->memory, work->rows.count);
    *rows = (ew_rows){work->rows.count,
                      design->columns.stride,
                      problem->fitness.neighbours,
                      design->columns.values,
                      target,
                      blocks,
                      true};
    for (uint32_t i = 0; blocks && i < work->rows.count; i++)
        blocks[i] = (float)(work->blocks ? work->blocks[i] : problem->units[work->rows.rows[i]]);
    return target && blocks && ew_scale_target(problem, work->rows, target);
}

static bool has_evidence(const interaction_test *work, uint32_t item) {
    for (uint32_t i = 0; i < work->found_count; i++)
        if (work->found[i] == item)
            return true;
    return work->split->screen.q_values[item] < EW_SUPPORTING_Q_VALUE;
}

/* About the square of the standard errors that the best of so many heads gains by luck. An item
 * with evidence of its own was picked only from those that are tried. */
static double squared_luck(const interaction_test *work, uint32_t size) {
    double luck = 0, free = size - work->kept;
    for (uint32_t i = work->kept; i < size; i++)
        luck += has_evidence(work, work->items[i])
                    ? ew_logarithm(work->count / free) / 4
                    : ew_logarithm(1 + work->split->screen.useful / free);
    return luck;
}

/* That of a linear model on the very rows that it is fitted to. */
static bool find_linear_error(interaction_test *work, uint32_t size, double *error) {
    const ew_problem *problem = work->scope->problem;
    ew_training_set set;
    ew_fit fit = {.kernels = work->kernels, .training = &set, .settings.penalty = 1.0 / size};
    ew_feature_list list = ew_features_of(problem, work->items, size, &work->memory);
    ew_row_predictions predicted = {
        ew_arena_allocate(&work->memory, work->rows.count, sizeof(double)), NULL};
    if (!list.features || !predicted.values ||
        !ew_training_set_init(&set, problem, work->rows, &work->memory) ||
        !ew_designs_init(&fit.designs, work->kernels, &work->split->screen.scaler, list, set.rows,
                         set.rows, &work->memory) ||
        !ew_fit_and_predict(&ew_linear_model_type, &fit, set.rows.count, predicted))
        return false;
    double mean = 0, misses = 0, total = 1e-300;
    for (uint32_t i = 0; i < set.rows.count; i++)
        mean += set.targets[i] / set.rows.count;
    for (uint32_t i = 0; i < set.rows.count; i++) {
        double truth = set.targets[i], miss = predicted.values[i] - truth;
        double weight = set.classes ? set.class_weights[(size_t)truth] : 0;
        misses += set.classes ? weight * (miss != 0) : miss * miss;
        total += set.classes ? weight : (truth - mean) * (truth - mean);
    }
    *error = misses / total;
    return true;
}

/* Keeps the head whose leave-one-out k-NN error is furthest below the linear one. The more items it
 * was picked from, the further below it must be. */
static bool try_heads(interaction_test *work, double linear, head *best) {
    const ew_problem *problem = work->scope->problem;
    uint32_t longest = (uint32_t)ew_min(ew_min(work->count, work->scope->options->max_features),
                                        work->kept + LONGEST_HEAD);
    ew_item_design design;
    ew_rows rows;
    if (!ew_design_of_items(problem, &work->split->screen.scaler, work->items, longest, work->rows,
                            &work->memory, &design) ||
        !lay_out_rows(work, &design, &rows))
        return false;
    uint32_t *list = ew_arena_allocate(&work->memory, design.columns.count, sizeof *list);
    float *scratch =
        ew_floats(&work->memory, ew_kernel_scratch_floats(&rows, design.columns.count));
    float *losses = ew_floats(&work->memory, rows.count);
    if (!list || !scratch || !losses)
        return false;
    for (uint32_t d = 0; d < design.columns.count; d++)
        list[d] = d + 1;
    ew_loss_kernel *find_losses =
        ew_has_classes(problem) ? work->kernels->error : work->kernels->squared_error;
    /* That which k-NN's error would have if it were no better. */
    double variance = ew_has_classes(problem) ? linear * (1 - linear) : 2 * linear * linear;
    double standard_error = sqrt(
        variance * ew_dot(work->kernels, work->target.weights, work->target.weights, rows.count));
    for (uint32_t free = 1, size = 0; size < longest; free += ew_max(1, free / 3)) {
        size = (uint32_t)ew_min(longest, work->kept + free);
        find_losses(&rows, (ew_dimensions){list, design.first[size] - 1, size}, scratch, losses);
        double own = ew_mean_of(losses, NULL, work->target.weights, rows.count).value;
        double lead =
            linear - own -
            sqrt(EW_CLEAR_GAIN * EW_CLEAR_GAIN + squared_luck(work, size)) * standard_error;
        if (lead > best->lead)
            *best = (head){work->items, size, own, lead, standard_error};
    }
    return true;
}

static bool adopt(const interaction_test *work, uint32_t size) {
    ew_split *split = work->split;
    uint32_t count =
        (uint32_t)ew_min(work->count, ew_max(work->kept + LEAST_SHORTLIST, 2 * (size_t)size));
    split->shortlist = ew_arena_allocate(&split->memory, count, sizeof *split->shortlist);
    if (!split->shortlist)
        return false;
    memcpy(split->shortlist, work->items, count * sizeof *work->items);
    split->listed = count;
    split->tuning =
        (ew_tuning){.fitness = work->scope->problem->target->usual,
                    .size = (uint32_t)ew_min(count, work->scope->options->max_features)};
    return true;
}

/* The elimination ranks the items. It can lose what a scan found, so the order in which they were
 * listed is tried too. */
static bool try_items(interaction_test *work, double linear) {
    uint32_t *rankings[] = {rank_items(work, work->items, work->count), work->items};
    head best = {0};
    for (size_t i = 0; i < 2; i++)
        if (!(work->items = rankings[i]) || !try_heads(work, linear, &best))
            return false;
    if (best.size == 0)
        return true;
    /* Items that were picked on these rows flatter any model, so the linear one gets them too. */
    work->items = best.ranking;
    return find_linear_error(work, best.size, &linear) &&
           (linear - best.error <= best.standard_error || adopt(work, best.size));
}

bool ew_try_neighbours(const ew_scope *scope, ew_split *split, double linear) {
    interaction_test work = {.scope = scope,
                             .split = split,
                             .kernels = ew_split_kernels(split),
                             .kept = (uint32_t)scope->options->keep_count};
    bool done =
        ew_split_sample(scope, split, split->references, ew_neighbour_rows(scope->options), 0,
                        &work.rows, &work.blocks) &&
        scope->problem->target->code(scope->problem, work.rows, &work.memory, &work.target) &&
        list_items(&work);
    done = done && (work.count == work.kept || try_items(&work, linear));
    free(work.rows.rows);
    free(work.blocks);
    ew_arena_free(&work.memory);
    return done;
}
