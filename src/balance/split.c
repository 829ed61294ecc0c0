#include "balance/split.h"

#include "balance/numbers.h"
#include "base/memory.h"

/* A split may be slower than the best by about this part, if that moves less. */
static const double TOLERANCE = 0.001;

static double work_before(const ew_split_task *task, size_t cut, size_t *piece) {
    return ew_curve_work_at(task->curve, ew_balance_axis_place(task->axis, cut), piece);
}

/* From the last worker back, lets each take all that it can end by `level`. Sets the cuts, which
 * are thus the earliest possible, and returns whether they cover all items. */
static bool fill_backwards(const ew_split_task *task, double level, size_t reserved, size_t *cuts) {
    size_t end = task->axis->blocks, piece = task->curve->pieces - 1;
    cuts[task->workers] = end;
    for (size_t worker = task->workers; worker-- > 0;) {
        ew_block_bounds bounds = task->bounds[worker];
        double work = ew_line_work(task->lines[worker], level);
        size_t blocks = 0;
        if (work > 0) {
            double place =
                ew_curve_place_at(task->curve, work_before(task, end, &piece) - work, &piece);
            blocks = end - ew_min(ew_balance_axis_cut_above(task->axis, place), end);
        }
        reserved -= bounds.least;
        end -= ew_min(ew_min(ew_max(blocks, bounds.least), bounds.most), end - reserved);
        cuts[worker] = end;
    }
    return end == 0;
}

/* Moves each of the earliest cuts as near to the present one as the level allows. */
static void stay_near(const ew_split_task *task, double level, size_t reserved,
                      const size_t *present, size_t *cuts) {
    size_t piece = 0;
    for (size_t worker = 0; worker + 1 < task->workers; worker++) {
        ew_block_bounds bounds = task->bounds[worker];
        size_t begin = cuts[worker];
        double work = work_before(task, begin, &piece) + ew_line_work(task->lines[worker], level);
        size_t reach =
            ew_balance_axis_cut_below(task->axis, ew_curve_place_at(task->curve, work, &piece));
        reserved -= bounds.least;
        size_t end = ew_min(ew_min(present[worker + 1], reach),
                            ew_min(begin + bounds.most, task->axis->blocks - reserved));
        cuts[worker + 1] = ew_max(ew_max(end, begin + bounds.least), cuts[worker + 1]);
    }
}

void ew_split_find(const ew_split_task *task, double slack, const size_t *present, size_t *cuts) {
    size_t reserved = 0;
    for (size_t worker = 0; worker < task->workers; worker++)
        reserved += task->bounds[worker].least;
    /* The best level is mostly just above that for work that can be cut anywhere. */
    double low = ew_lines_level(task->lines, task->workers, 1), growth = 1 + TOLERANCE;
    double high = low * growth;
    while (!fill_backwards(task, high, reserved, cuts) && isfinite(high)) {
        low = high;
        growth = square(square(growth));
        high = low * growth;
    }
    while (high > low * (1 + 2 * TOLERANCE) && isfinite(high)) {
        double middle = sqrt(low) * sqrt(high);
        *(fill_backwards(task, middle, reserved, cuts) ? &high : &low) = middle;
    }
    high *= 1 + slack;
    fill_backwards(task, high, reserved, cuts);
    stay_near(task, high, reserved, present, cuts);
}

double ew_split_seconds(const ew_split_task *task, const size_t *cuts, double *seconds) {
    double longest = 0, before = 0;
    for (size_t worker = 0, piece = 0; worker < task->workers; worker++) {
        double work = work_before(task, cuts[worker + 1], &piece);
        seconds[worker] = cuts[worker] < cuts[worker + 1]
                              ? ew_line_seconds(task->lines[worker], work - before)
                              : 0;
        longest = greater(longest, seconds[worker]);
        before = work;
    }
    return longest;
}

size_t ew_split_moved(const ew_balance_axis *axis, size_t workers, const size_t *before,
                      const size_t *after) {
    size_t moved = axis->items;
    for (size_t worker = 0; worker < workers; worker++) {
        size_t begin = ew_max(before[worker], after[worker]);
        size_t end = ew_min(before[worker + 1], after[worker + 1]);
        if (begin < end)
            moved -= ew_balance_axis_item(axis, end) - ew_balance_axis_item(axis, begin);
    }
    return moved;
}
