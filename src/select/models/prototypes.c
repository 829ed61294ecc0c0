/* A class is halved across its longest direction until the parts are small. Within a part, the
 * outermost row and its nearest ones leave as a group, again and again: that is MDAV
 * microaggregation. */
#include "select/models/prototypes.h"

#include "base/sort.h"

enum { LEAST_ROWS = 3, PART = 6 * EW_TILE, SAMPLED = 48, MOST_DEPTH = 64 };

static const float BLUR = 0.5F; /* in deviations */

typedef struct span {
    uint32_t first, count;
} span;

typedef struct grouper {
    const ew_kernels *kernels;
    ew_columns rows;
    uint32_t size; /* of a group */
    ew_prototypes *made;
    uint32_t class;
    ew_sort_item *order, *spare; /* the rows, class by class */
    float *heights;              /* one a row */
    ew_columns part;             /* a copy of some rows */
    float *distances;            /* between those */
} grouper;

/* The mean of one row, or of its copies, would be that row. So it is blurred. */
static void add_prototype(const grouper *work, const ew_sort_item *members, uint32_t count) {
    ew_points *points = &work->made->points;
    bool alike = true;
    for (size_t d = 0; d < work->rows.count; d++) {
        const float *column = ew_column_at(work->rows, d);
        float sum = 0;
        for (uint32_t i = 0; i < count; i++) {
            sum += column[members[i].index];
            alike &= column[members[i].index] == column[members->index];
        }
        ew_column_at(points->columns, d)[points->count] = sum / (float)count;
    }
    for (size_t d = 0; alike && d < work->rows.count; d++) {
        float *value = &ew_column_at(points->columns, d)[points->count];
        *value = rintf(*value / BLUR) * BLUR;
    }
    work->made->classes[points->count++] = work->class;
}

/* Copies `count` rows that are `step` apart in the order, and measures their distances. */
static void measure_part(const grouper *work, const ew_sort_item *rows, uint32_t count,
                         size_t step) {
    uint32_t width = (uint32_t)ew_round_up(count, EW_TILE);
    for (size_t d = 0; d < work->rows.count; d++) {
        const float *column = ew_column_at(work->rows, d);
        for (size_t i = 0; i < count; i++)
            work->part.values[d * width + i] = column[rows[i * step].index];
    }
    memset(work->distances, 0, (size_t)width * width * sizeof(float));
    work->kernels->add_distances(work->part.values, width, work->part.values, width,
                                 work->rows.count, work->distances);
}

/* Sorts the rows along a direction in which a sample of them is long: one step of the power method
 * from the line between its two furthest rows. */
static void sort_lengthwise(const grouper *work, span rows) {
    ew_sort_item *items = work->order + rows.first;
    measure_part(work, items, SAMPLED, rows.count / SAMPLED);
    size_t furthest = 0;
    for (size_t i = 0; i < (size_t)SAMPLED * SAMPLED; i++)
        furthest = work->distances[i] > work->distances[furthest] ? i : furthest;
    const float *one = work->distances + furthest / SAMPLED * SAMPLED;
    const float *other = work->distances + furthest % SAMPLED * SAMPLED;
    float along[SAMPLED], mean = 0;
    for (size_t i = 0; i < SAMPLED; i++)
        mean += (along[i] = one[i] - other[i]) / SAMPLED;
    for (size_t i = 0; i < SAMPLED; i++)
        along[i] -= mean;
    memset(work->heights, 0, rows.count * sizeof *work->heights);
    for (size_t d = 0; d < work->rows.count; d++) {
        const float *column = ew_column_at(work->rows, d);
        float weight =
            (float)ew_dot(work->kernels, along, work->part.values + d * SAMPLED, SAMPLED);
        for (size_t i = 0; i < rows.count; i++)
            work->heights[i] += weight * column[items[i].index];
    }
    for (size_t i = 0; i < rows.count; i++)
        items[i].key = ew_sort_key(work->heights[i]);
    ew_sort(items, work->spare, rows.count);
}

static void group_part(const grouper *work, span rows) {
    const ew_sort_item *items = work->order + rows.first;
    size_t width = ew_round_up(rows.count, EW_TILE);
    measure_part(work, items, rows.count, 1);
    /* The row furthest from the mean of those left has the greatest sum of distances to them. */
    float sums[PART] = {0};
    uint32_t open[PART], left = rows.count;
    for (uint32_t i = 0; i < left; i++) {
        open[i] = i;
        for (size_t k = 0; k < width; k++)
            sums[k] += work->distances[i * width + k];
    }
    while (left > 0) {
        uint32_t outermost = open[0], size = left < 2 * work->size ? left : work->size;
        for (uint32_t i = 1; i < left; i++)
            outermost = sums[open[i]] > sums[outermost] ? open[i] : outermost;
        const float *from = work->distances + outermost * width;
        for (uint32_t taken = 0; taken < size; taken++) {
            uint32_t nearest = 0;
            for (uint32_t i = 1; i < left; i++)
                nearest = from[open[i]] < from[open[nearest]] ? i : nearest;
            work->spare[taken] = items[open[nearest]];
            for (size_t k = 0; k < width; k++)
                sums[k] -= work->distances[open[nearest] * width + k];
            open[nearest] = open[--left];
        }
        add_prototype(work, work->spare, size);
    }
}

static void group_class(const grouper *work, span all) {
    span waiting[MOST_DEPTH] = {all};
    for (size_t depth = 1; depth > 0;) {
        span rows = waiting[--depth];
        if (rows.count < 2 * work->size) {
            add_prototype(work, work->order + rows.first, rows.count);
        } else if (rows.count <= PART) {
            group_part(work, rows);
        } else {
            sort_lengthwise(work, rows);
            uint32_t half = rows.count / work->size / 2 * work->size;
            waiting[depth++] = (span){rows.first + half, rows.count - half};
            waiting[depth++] = (span){rows.first, half};
        }
    }
}

bool ew_make_prototypes(ew_prototypes *prototypes, const ew_kernels *kernels, ew_points rows,
                        const ew_training_set *training, uint32_t most, ew_arena *arena) {
    ew_arena memory = {0};
    grouper work = {.kernels = kernels,
                    .rows = rows.columns,
                    .size = (uint32_t)ew_max(LEAST_ROWS, ew_divide_up(rows.count, most)),
                    .made = prototypes,
                    .order = ew_arena_allocate(&memory, rows.count, sizeof(ew_sort_item)),
                    .spare = ew_arena_allocate(&memory, rows.count, sizeof(ew_sort_item)),
                    .heights = ew_floats(&memory, rows.count),
                    .part = ew_columns_new(rows.columns.count, PART, &memory),
                    .distances = ew_floats(&memory, (size_t)PART * PART)};
    size_t room = rows.count / work.size + ew_max(1, training->present_classes);
    *prototypes = (ew_prototypes){{ew_columns_new(rows.columns.count, room, &memory), 0},
                                  ew_arena_allocate(arena, room, sizeof(uint32_t))};
    bool ready = work.order && work.spare && work.heights && work.part.values && work.distances &&
                 prototypes->points.columns.values && prototypes->classes;
    for (uint32_t i = 0; ready && i < rows.count; i++)
        work.order[i] = (ew_sort_item){training->classes ? (uint64_t)training->targets[i] : 0, i};
    if (ready)
        ew_sort(work.order, work.spare, rows.count);
    for (span own = {0}; ready && own.first < rows.count; own.first += own.count) {
        work.class = (uint32_t)work.order[own.first].key;
        own.count = training->classes ? training->class_sizes[work.class] : rows.count;
        group_class(&work, own);
    }
    ew_columns *made = &prototypes->points.columns;
    made->width = (uint32_t)ew_round_up(prototypes->points.count, EW_TILE);
    *made = ready ? ew_columns_copy(*made, arena) : (ew_columns){0};
    ew_arena_free(&memory);
    return made->values != NULL;
}
