/* The settings to choose among when the user lists none. */
#include <math.h>
#include <stdlib.h>

#include "energy/model/model.h"

/* Thinning starts from this many levels of a knob. */
enum { MOST_LEVELS = 256 };

typedef struct levels {
    double values[MOST_LEVELS]; /* rising */
    size_t count;
} levels;

static void add_level(levels *all, double value) {
    size_t place = 0;
    while (place < all->count && all->values[place] < value)
        place++;
    if (all->count == MOST_LEVELS || (place < all->count && all->values[place] == value))
        return;
    for (size_t i = all->count++; i > place; i--)
        all->values[i] = all->values[i - 1];
    all->values[place] = value;
}

static void find_levels(const ew_task_model *task, int knob, size_t steps, levels *all) {
    double least = task->surface.least.knobs[knob], most = task->surface.most.knobs[knob];
    double per_unit = knob == EW_KNOB_GPU_SHARE ? 100 : 1;
    all->count = 0;
    add_level(all, least), add_level(all, most);
    for (size_t i = 0; i < task->count; i++)
        add_level(all, task->points[i].setting.knobs[knob]);
    /* A knob that was sampled finely has no gaps to fill, and perhaps no other values. */
    if (2 * all->count > steps)
        return;
    for (size_t step = 1; step < steps; step++) {
        double value = least + (most - least) * (double)step / (double)steps;
        add_level(all, fmin(fmax(round(value * per_unit) / per_unit, least), most));
    }
}

/* Drops every other level of the knob that has most, until the grid fits. */
static size_t thin(levels all[EW_KNOBS], size_t room) {
    for (;;) {
        double count = 1;
        levels *most = all;
        for (levels *own = all; own < all + EW_KNOBS; own++) {
            count *= (double)own->count;
            most = own->count > most->count ? own : most;
        }
        if (count <= (double)room)
            return (size_t)count;
        if (most->count <= 2)
            return 0;
        size_t kept = most->count / 2 + 1;
        for (size_t i = 1; i < kept; i++)
            most->values[i] = most->values[i + 1 < kept ? 2 * i : most->count - 1];
        most->count = kept;
    }
}

static int compare_settings(const void *left, const void *right) {
    return ew_setting_compare(left, right);
}

size_t ew_model_grid(const ew_model *model, size_t task, size_t steps, ew_setting *grid) {
    const ew_task_model *own = &model->tasks[task];
    levels all[EW_KNOBS];
    for (int knob = 0; knob < EW_KNOBS; knob++)
        find_levels(own, knob, steps, &all[knob]);
    size_t count = own->enough ? thin(all, EW_MOST_SETTINGS - own->count) : 0, kept = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t knob = 0, rest = i; knob < EW_KNOBS; rest /= all[knob++].count)
            grid[i].knobs[knob] = all[knob].values[rest % all[knob].count];
    for (size_t i = 0; i < own->count; i++)
        grid[count++] = own->points[i].setting;
    qsort(grid, count, sizeof *grid, compare_settings);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || ew_setting_compare(&grid[kept - 1], &grid[i]) != 0)
            grid[kept++] = grid[i];
    return kept;
}
