#include "select/rows/near_copies.h"

#include <stdlib.h>

#include "base/sort.h"
#include "select/prepare/scaling.h"
#include "select/rows/folds.h"

/* A tall table is cut into blocks of similar rows, in several ways, since a cut may part copies. */
enum { FEATURES = 256, FEATURES_OF_TALL = 64, CUTTINGS = 3, TRIAL_BLOCKS = 4 };
enum { LEAST_FEATURES = 3, LEAST_ROWS = 12, LEAST_CLUSTERS = 10, NONE = -1 };
/* A cluster's isolation is its distance to the nearest other row, over the longest step that its
 * own rows need to reach each other. */
static const float ISOLATIONS[] = {1.25F, 1.5F, 2, 3, 4, 6, 8, 16, 32, 64};
/* From this isolation on, rows are copies even if their targets differ. */
static const float PLAIN_ISOLATION = 8;
/* The range of a numeric target, in deviations, that counts as one value. */
static const float SAME_NUMBER = 0.25F;

/* Of single linkage. The rows come first, and each cluster before the one that it joins. */
typedef struct cluster {
    int32_t parent, size;
    float height;      /* the square of the longest step within it */
    float least, most; /* of its targets */
    int32_t owner;     /* the isolated cluster that holds it, or NONE */
} cluster;

typedef struct block {
    const ew_kernels *kernels;
    const ew_problem *problem;
    ew_row_list rows;
    float *target;
    uint32_t *class_sizes;
    ew_arena memory;
} block;

/* Prim's method. It leaves each row's step into the tree in `steps`, and its other end in `from`.
 */
static void span(const float *distances, size_t stride, uint32_t count, float *nearest,
                 int32_t *from, ew_sort_item *steps) {
    for (uint32_t row = 0; row < count; row++)
        nearest[row] = INFINITY;
    for (uint32_t latest = 0, done = 0; done + 1 < count; done++) {
        const float *own = distances + latest * stride;
        nearest[latest] = NAN; /* which fails every comparison */
        for (uint32_t row = 0; row < count; row++) {
            from[row] = own[row] < nearest[row] ? (int32_t)latest : from[row];
            nearest[row] = own[row] < nearest[row] ? own[row] : nearest[row];
        }
        float least = INFINITY;
        for (uint32_t row = 0; row < count; row++)
            if (nearest[row] < least)
                least = nearest[latest = row];
        steps[done] = (ew_sort_item){ew_sort_key(least), latest};
    }
}

static int32_t top_of(int32_t *tops, int32_t place) {
    while (tops[place] != place)
        place = tops[place] = tops[tops[place]];
    return place;
}

/* NULL without memory. */
static cluster *link_rows(block *work, ew_columns sketch) {
    uint32_t count = work->rows.count;
    const float *distances = ew_sketch_distances(work->kernels, sketch, &work->memory);
    float *nearest = ew_floats(&work->memory, count);
    int32_t *from = ew_arena_allocate(&work->memory, 3 * (size_t)count, sizeof *from);
    ew_sort_item *steps = ew_arena_allocate(&work->memory, 2 * (size_t)count, sizeof *steps);
    cluster *all = ew_arena_allocate(&work->memory, 2 * (size_t)count, sizeof *all);
    if (!distances || !nearest || !from || !steps || !all)
        return NULL;
    span(distances, sketch.stride, count, nearest, from, steps);
    ew_sort(steps, steps + count, count - 1);
    int32_t *tops = from + count;
    for (int32_t i = 0; i < 2 * (int32_t)count; i++)
        tops[i] = i;
    for (uint32_t row = 0; row < count; row++)
        all[row] = (cluster){NONE, 1, 0, work->target[row], work->target[row], NONE};
    for (uint32_t step = 0; step + 1 < count; step++) {
        int32_t row = (int32_t)steps[step].index, own = (int32_t)(count + step);
        int32_t one = top_of(tops, row), other = top_of(tops, from[row]);
        all[own] = (cluster){NONE,
                             all[one].size + all[other].size,
                             distances[(size_t)row * sketch.stride + (size_t)from[row]],
                             fminf(all[one].least, all[other].least),
                             fmaxf(all[one].most, all[other].most),
                             NONE};
        all[one].parent = all[other].parent = tops[one] = tops[other] = own;
    }
    return all;
}

/* A whole class, or half of one, is a finding and not a set of copies. So are a few large subtypes,
 * unless they are very tight. */
static bool could_be_copies(const block *work, const cluster *own, float isolation) {
    bool classes = ew_has_classes(work->problem), plain = isolation >= PLAIN_ISOLATION;
    uint32_t among = classes ? work->class_sizes[(size_t)own->least] : work->rows.count / 2;
    return (plain || own->most - own->least <= SAME_NUMBER) && (uint32_t)own->size * 3 <= among &&
           (plain || (uint32_t)own->size * LEAST_CLUSTERS <= work->rows.count);
}

/* Sets the owners, and counts the rows that have one. Without `work`, targets do not matter. */
static double count_isolated(const block *work, cluster *all, uint32_t count, float isolation) {
    double rows = 0;
    for (int32_t i = 2 * (int32_t)count - 3; i >= 0; i--) {
        cluster *own = &all[i];
        const cluster *parent = &all[own->parent];
        own->owner = parent->owner;
        if (own->owner == NONE && own->height > 0 &&
            parent->height >= own->height * isolation * isolation &&
            (work ? could_be_copies(work, own, isolation) : (uint32_t)own->size * 3 <= count))
            own->owner = i;
        rows += own->size == 1 && own->owner != NONE;
    }
    return rows;
}

/* Rows that lie smoothly in a plane have about this many so isolated, and fewer in more
 * dimensions. */
static bool exceeds_chance(double isolated, double rows, float isolation) {
    double share = 1.2 / isolation / isolation;
    return isolated > rows * share + 3 * sqrt(2 * rows * share * (1 - share)) + 2;
}

/* Coarse columns make clusters by themselves, and do so still when each is shuffled. */
static cluster *link_shuffled(block *work, ew_columns sketch) {
    for (uint32_t i = 0; i < sketch.count; i++) {
        ew_random random = ew_random_stream(0, i, (uint32_t)EW_FOR_ROW_ORDER, 0);
        float *column = ew_column_at(sketch, i);
        for (uint32_t left = work->rows.count; left > 1; left--) {
            uint32_t pick = ew_random_below(&random, left);
            float value = column[pick];
            column[pick] = column[left - 1];
            column[left - 1] = value;
        }
    }
    return link_rows(work, sketch);
}

static void name_partners(const block *work, cluster *all, uint32_t *partners) {
    for (uint32_t row = 0; row < work->rows.count; row++) {
        if (all[row].owner == NONE)
            continue;
        cluster *owner = &all[all[row].owner];
        if (owner->size > 0) /* from here on, it names the cluster's first row */
            owner->size = -(int32_t)row;
        partners[work->rows.rows[row]] = work->rows.rows[-owner->size];
    }
}

/* A subject's rows are alike and have the very same number, which other rows seldom do. */
static bool link_equal_numbers(const block *work, const cluster *all, uint32_t *partners) {
    uint32_t count = work->rows.count;
    double linked = 0, equal_pairs = 0;
    for (uint32_t row = 0; row < count; row++) {
        linked += all[all[row].parent].least == all[all[row].parent].most;
        for (uint32_t other = 0; other < row; other++)
            equal_pairs += work->target[row] == work->target[other];
    }
    if (2 * linked < count || 2 * equal_pairs * LEAST_CLUSTERS > (double)count * count)
        return false;
    for (uint32_t row = 0; row < count; row++)
        for (uint32_t other = 0; other < row; other++)
            if (work->target[row] == work->target[other])
                partners[work->rows.rows[row]] = work->rows.rows[other];
    return true;
}

static bool search_block(block *work, ew_feature_list list, uint32_t *partners, bool *found) {
    const ew_problem *problem = work->problem;
    uint32_t count = work->rows.count;
    ew_columns sketch = ew_sketch(work->kernels, problem->table, list, work->rows, &work->memory);
    work->target = ew_floats(&work->memory, count);
    work->class_sizes = ew_arena_allocate(&work->memory, problem->stratum_count, sizeof(uint32_t));
    if (!sketch.values || !work->target || !work->class_sizes ||
        !ew_scale_target(problem, work->rows, work->target))
        return false;
    for (uint32_t i = 0; i < count; i++)
        work->class_sizes[problem->strata[work->rows.rows[i]]]++;
    if (sketch.count < LEAST_FEATURES)
        return true;
    cluster *all = link_rows(work, sketch), *shuffled = NULL;
    if (all && ew_has_number(problem) && link_equal_numbers(work, all, partners))
        return *found = true;
    for (size_t i = 0; all && i < sizeof ISOLATIONS / sizeof *ISOLATIONS; i++) {
        double isolated = count_isolated(work, all, count, ISOLATIONS[i]);
        if (!exceeds_chance(isolated, count, ISOLATIONS[i]))
            continue;
        if (!shuffled && !(shuffled = link_shuffled(work, sketch)))
            return false;
        if (isolated > 2 * count_isolated(NULL, shuffled, count, ISOLATIONS[i])) {
            name_partners(work, all, partners);
            *found = true;
            break;
        }
    }
    return all != NULL;
}

typedef struct cutter {
    const ew_kernels *kernels;
    const ew_problem *problem;
    ew_feature_list features;
    uint32_t *rows, *partners;
    ew_sort_item *items;
    uint32_t cutting, blocks;
    bool found;
} cutter;

/* Sorts the rows by one of the features. */
static void sort_rows(const cutter *work, ew_row_list rows) {
    uint64_t draw = ew_mix(((uint64_t)work->cutting << 32) + rows.count + rows.rows[0]);
    size_t feature = work->features.features[draw % work->features.count];
    for (uint32_t i = 0; i < rows.count; i++) {
        float value = ew_feature_value(work->problem->table, feature, rows.rows[i]);
        work->items[i] = (ew_sort_item){ew_sort_key(isnan(value) ? 0 : value), rows.rows[i]};
    }
    ew_sort(work->items, work->items + rows.count, rows.count);
    for (uint32_t i = 0; i < rows.count; i++)
        rows.rows[i] = work->items[i].index;
}

static bool search_blocks(cutter *work) {
    ew_row_list waiting[32] = {{work->rows, (uint32_t)work->problem->table->rows}};
    for (size_t count = 1; count > 0 && (work->found || work->blocks < TRIAL_BLOCKS);) {
        ew_row_list rows = waiting[--count];
        if (rows.count > EW_MOST_SKETCHED_ROWS) {
            sort_rows(work, rows);
            uint32_t half = rows.count / 2;
            waiting[count++] = (ew_row_list){rows.rows, half};
            waiting[count++] = (ew_row_list){rows.rows + half, rows.count - half};
            continue;
        }
        block own = {.kernels = work->kernels, .problem = work->problem, .rows = rows};
        bool done = search_block(&own, work->features, work->partners, &work->found);
        ew_arena_free(&own.memory);
        work->blocks++;
        if (!done)
            return false;
    }
    return true;
}

bool ew_join_near_copies(const ew_kernels *kernels, ew_problem *problem, size_t *joined,
                         uint32_t *example) {
    uint32_t rows = (uint32_t)problem->table->rows, units = problem->unit_count;
    bool tall = rows > EW_MOST_SKETCHED_ROWS;
    ew_arena memory = {0};
    cutter work = {.kernels = kernels,
                   .problem = problem,
                   .features = ew_sketched_features(problem->table,
                                                    tall ? FEATURES_OF_TALL : FEATURES, &memory),
                   .rows = ew_arena_allocate(&memory, rows, sizeof(uint32_t)),
                   .partners = ew_arena_allocate(&memory, rows, sizeof(uint32_t)),
                   .items = ew_arena_allocate(&memory, 2 * (size_t)rows, sizeof(ew_sort_item))};
    bool done = work.features.features && work.rows && work.partners && work.items;
    bool wanted = rows >= LEAST_ROWS && work.features.count >= LEAST_FEATURES;
    for (; done && wanted; wanted = tall && work.found && ++work.cutting < CUTTINGS) {
        for (uint32_t row = 0; row < rows; row++)
            work.rows[row] = work.partners[row] = row;
        done = search_blocks(&work);
        for (uint32_t row = rows; row-- > 0;) {
            if (problem->units[row] != problem->units[work.partners[row]]) {
                example[0] = work.partners[row];
                example[1] = row;
            }
        }
        done = done && (!work.found || ew_join_rows(problem, work.partners));
    }
    *joined = units - problem->unit_count;
    ew_arena_free(&memory);
    return done;
}
