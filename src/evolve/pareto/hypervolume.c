/* Each point is a box from the origin, with its distances from the reference as sides. */
#include "evolve/pareto/hypervolume.h"

#include "base/memory.h"
#include "evolve/numeric/points.h"
#include "evolve/numeric/routines.h"
#include "evowatt/optimize.h"

enum { MOST_STEPS = 100000000, ROUGH_RAYS = 256, MOST_RAYS = 1 << 16 };

typedef struct union_work {
    size_t stride, capacity;
    double *boxes;       /* a list for each number of sides */
    ew_sort_item *items; /* likewise */
    ew_sort_item *spare;
    double *widths, *heights; /* a staircase, by rising width */
    size_t stairs;
    double steps;
} union_work;

/* Returns the area that the rectangle adds. */
static double add_stair(union_work *work, double width, double height) {
    size_t end = 0;
    for (size_t high = work->stairs; end < high;) {
        size_t middle = (end + high) / 2;
        *(work->widths[middle] < width ? &end : &high) = middle + (work->widths[middle] < width);
    }
    double covered = end < work->stairs ? work->heights[end] : 0, right = width, added = 0;
    if (covered >= height)
        return 0;
    size_t begin = end;
    for (; begin > 0 && work->heights[begin - 1] <= height; begin--) {
        added += (right - work->widths[begin - 1]) * (height - covered);
        right = work->widths[begin - 1];
        covered = work->heights[begin - 1];
    }
    added += (right - (begin > 0 ? work->widths[begin - 1] : 0)) * (height - covered);
    memmove(work->widths + begin + 1, work->widths + end, (work->stairs - end) * sizeof(double));
    memmove(work->heights + begin + 1, work->heights + end, (work->stairs - end) * sizeof(double));
    work->stairs = begin + 1 + work->stairs - end;
    work->widths[begin] = width;
    work->heights[begin] = height;
    return added;
}

static double *boxes_of(const union_work *work, size_t sides) {
    return work->boxes + (work->stride - sides) * work->capacity * work->stride;
}

static bool encloses(const double *outer, const double *inner, size_t sides) {
    bool all = true;
    for (size_t i = 0; i < sides; i++)
        all &= outer[i] >= inner[i];
    return all;
}

/* Adds the common part of two boxes to a list in which no box encloses another. */
static size_t add_overlap(union_work *work, const double *a, const double *b, size_t sides,
                          size_t count) {
    double *list = boxes_of(work, sides), *overlap = list + count * work->stride;
    for (size_t i = 0; i < sides; i++)
        overlap[i] = a[i] < b[i] ? a[i] : b[i];
    work->steps += (double)count + 1;
    for (size_t i = 0; i < count; i++)
        if (encloses(list + i * work->stride, overlap, sides))
            return count;
    size_t kept = 0;
    for (size_t i = 0; i <= count; i++)
        if (i == count || !encloses(overlap, list + i * work->stride, sides))
            memmove(list + kept++ * work->stride, list + i * work->stride, sides * sizeof *list);
    return kept;
}

/* From the longest last side down, each box adds what its base has that no earlier base covers
 * (While, Bradstreet and Barone). */
// NOLINTNEXTLINE(misc-no-recursion): a level for each objective
static double union_volume(union_work *work, size_t count, size_t sides) {
    const double *boxes = boxes_of(work, sides);
    ew_sort_item *items = work->items + (work->stride - sides) * work->capacity;
    for (size_t i = 0; i < count; i++)
        items[i].index = (uint32_t)i;
    ew_sort_by(items, work->spare, count, boxes + sides - 1, work->stride);
    double volume = 0;
    work->stairs = 0;
    for (size_t i = count; i-- > 0 && work->steps < MOST_STEPS;) {
        const double *box = boxes + items[i].index * work->stride;
        double base = 1;
        if (sides <= 3) {
            base = add_stair(work, box[0], sides == 3 ? box[1] : 1);
        } else {
            size_t overlaps = 0;
            for (size_t j = i + 1; j < count; j++)
                overlaps = add_overlap(work, box, boxes + items[j].index * work->stride, sides - 1,
                                       overlaps);
            for (size_t side = 0; side + 1 < sides; side++)
                base *= box[side];
            base -= union_volume(work, overlaps, sides - 1);
        }
        volume += base * box[sides - 1];
    }
    return volume;
}

/* The share of the unit ball that has no negative coordinate. */
static double orthant_volume(size_t sides) {
    double volume = 1;
    for (size_t side = sides; side >= 2; side -= 2)
        volume *= M_PI / (double)(2 * side);
    return volume;
}

static double reach_along(const double *ray, const double *boxes, size_t count, size_t sides) {
    double reach = 0;
    for (const double *box = boxes; box < boxes + count * sides; box += sides) {
        double exit = INFINITY;
        for (size_t i = 0; i < sides; i++)
            exit = box[i] * ray[i] < exit ? box[i] * ray[i] : exit;
        reach = exit > reach ? exit : reach;
    }
    return reach;
}

/* In polar coordinates the volume is a mean power of the distance at which rays leave it. */
static double estimate(const double *boxes, size_t count, size_t sides, size_t rays) {
    double spans[EW_MOST_OBJECTIVES] = {0}, ray[EW_MOST_OBJECTIVES], sum = 0;
    for (size_t i = 0; i < count * sides; i++)
        spans[i % sides] = fmax(spans[i % sides], boxes[i]);
    ew_random random = ew_random_stream(0, 0, 0, 0);
    for (size_t drawn = 0; drawn < rays; drawn++) {
        ew_routines_plain.normals(&random, ray, sides);
        double length = sqrt(ew_routines_plain.dot(ray, ray, sides)), power = 1;
        for (size_t i = 0; i < sides; i++)
            ray[i] = length / (fabs(ray[i]) * spans[i]);
        double reach = reach_along(ray, boxes, count, sides);
        for (size_t i = 0; i < sides; i++)
            power *= reach * spans[i];
        sum += power;
    }
    return orthant_volume(sides) * sum / (double)rays;
}

ew_pareto_volume ew_dominated_volume(const double *points, size_t stride, size_t count,
                                     size_t objectives, const double *reference, bool rough) {
    /* Each box is compared with each other at least once. */
    bool exact = objectives <= 3 || (!rough && (double)count * (double)count < MOST_STEPS);
    size_t levels = exact && objectives > 3 ? objectives - 2 : 1, inside = 0;
    union_work work = {.stride = objectives, .capacity = count + 1};
    ew_store store = {0};
    EW_TAKE(&store, work.boxes, levels * work.capacity * objectives);
    EW_TAKE(&store, work.items, levels * work.capacity);
    EW_TAKE(&store, work.spare, count);
    EW_TAKE(&store, work.widths, work.capacity);
    EW_TAKE(&store, work.heights, work.capacity);
    for (size_t i = 0; i < count && !store.failed; i++) {
        bool within = true;
        for (size_t axis = 0; axis < objectives; axis++) {
            double side = reference[axis] - points[i * stride + axis];
            work.boxes[inside * objectives + axis] = side;
            within &= side > 0 && side < INFINITY;
        }
        inside += within;
    }
    ew_pareto_volume volume = {store.failed ? NAN : 0, true};
    if (inside && exact)
        volume.value = union_volume(&work, inside, objectives);
    if (inside && (!exact || work.steps >= MOST_STEPS)) {
        size_t rays = rough ? 0 : ew_min(MOST_RAYS, MOST_STEPS / inside);
        volume = (ew_pareto_volume){
            estimate(work.boxes, inside, objectives, ew_max(rays, ROUGH_RAYS)), 0};
    }
    ew_arena_free(&store.arena);
    return volume;
}

double ew_hypervolume(const double *points, size_t count, size_t objectives,
                      const double *reference, bool *exact) {
    ew_pareto_volume volume = {NAN, false};
    if (objectives >= 2 && objectives <= EW_MOST_OBJECTIVES)
        volume = ew_dominated_volume(points, objectives, count, objectives, reference, false);
    if (exact)
        *exact = volume.exact;
    return volume.value;
}
