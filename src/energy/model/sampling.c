/* Which samples are valid, which are enough, and which to take. */
#include <math.h>

#include "base/error.h"
#include "energy/model/least_squares.h"
#include "energy/model/model.h"

/* Wider than any machine's, and narrow enough that no fit overflows. */
static const double LEAST_KNOB = 1e-3, MOST_KNOB = 1e9, LEAST_FIGURE = 1e-15, MOST_FIGURE = 1e15;

ew_status ew_setting_check(const bool uses[EW_KNOBS], const ew_setting *setting, ew_error *error) {
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        double value = setting->knobs[knob];
        double least = knob == EW_KNOB_GPU_SHARE ? 0 : knob == EW_KNOB_THREADS ? 1 : LEAST_KNOB;
        double most = knob == EW_KNOB_GPU_SHARE ? 1 : MOST_KNOB;
        if (uses[knob] && !(value >= least && value <= most))
            return EW_FAIL(error, EW_BAD_INPUT, "%s is %g; it must be from %g to %g",
                           ew_knob_name(knob), value, least, most);
    }
    return EW_OK;
}

static ew_status check_figure(const char *name, double value, ew_error *error) {
    if (value >= LEAST_FIGURE && value <= MOST_FIGURE)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT, "%s is %g; it must be from %g to %g", name, value,
                   LEAST_FIGURE, MOST_FIGURE);
}

ew_status ew_sample_check(const bool uses[EW_KNOBS], const ew_sample *sample, ew_error *error) {
    EW_TRY(ew_setting_check(uses, &sample->setting, error));
    EW_TRY(check_figure("time_s", sample->seconds, error));
    return check_figure("the power", sample->watts, error);
}

ew_status ew_samples_check(const ew_samples *samples, ew_error *error) {
    if (samples->count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "there are no samples");
    if (samples->task_count > EW_MOST_TASKS)
        return EW_FAIL(error, EW_BAD_INPUT, "there are %zu tasks, and a model takes at most %d",
                       samples->task_count, EW_MOST_TASKS);
    const ew_setting defaults = {.knobs = {samples->default_core_mhz, samples->default_mem_mhz}};
    const bool given[EW_KNOBS] = {samples->default_core_mhz != 0, samples->default_mem_mhz != 0};
    EW_TRY(ew_setting_check(given, &defaults, error));
    for (const ew_sample *row = samples->rows; row < samples->rows + samples->count; row++) {
        if (row->task >= samples->task_count)
            return EW_FAIL(error, EW_BAD_INPUT, "a sample is of task %zu, and there are only %zu",
                           row->task, samples->task_count);
        EW_TRY(ew_sample_check(samples->uses, row, error));
    }
    return EW_OK;
}

static bool knobs_move_apart(const ew_surface *surface, size_t varying) {
    ew_least_squares problem = {.count = 1 + varying};
    for (size_t i = 0; i < surface->count; i++) {
        double row[EW_MOST_TERMS] = {1}, *cell = row + 1;
        for (int knob = 0; knob < EW_KNOBS; knob++)
            if (surface->layout.varies[knob])
                *cell++ = (surface->points[i].setting.knobs[knob] - surface->least.knobs[knob]) /
                          (surface->most.knobs[knob] - surface->least.knobs[knob]);
        ew_least_squares_add(&problem, row, 0, 1);
    }
    return ew_least_squares_is_determined(&problem);
}

ew_status ew_surface_check_support(const ew_surface *surface, const char *task, ew_error *error) {
    size_t varying = 0;
    for (int knob = 0; knob < EW_KNOBS; knob++)
        varying += surface->layout.varies[knob];
    /* A split's time is two lines, and so needs a point more. */
    size_t needed = (varying < 2 ? 3 : 2 * varying) + surface->layout.varies[EW_KNOB_GPU_SHARE];
    if (surface->count < needed)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "too few samples: task '%s' has %zu different setting%s, and a fit needs at "
                       "least %zu; sample each knob's lowest, middle and highest value",
                       task, surface->count, surface->count == 1 ? "" : "s", needed);
    if (!knobs_move_apart(surface, varying))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "too few samples: the knobs of task '%s' only move together, so their "
                       "effects cannot be told apart; add settings that change one knob alone",
                       task);
    return EW_OK;
}

typedef struct extent {
    ew_setting least, most;
} extent;

/* The nearest to a target, each knob of which is given from 0 to 1. A tie goes to the later. */
static size_t nearest(const ew_setting *grid, size_t count, const extent *all,
                      const ew_setting *target) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double squared = 0;
        for (int knob = 0; knob < EW_KNOBS; knob++) {
            double width = all->most.knobs[knob] - all->least.knobs[knob];
            double apart = (grid[i].knobs[knob] - all->least.knobs[knob]) / width;
            squared += width > 0 ? pow(apart - target->knobs[knob], 2) : 0;
        }
        if (squared <= least + 1e-12)
            least = squared, best = i;
    }
    return best;
}

static void pick(size_t place, size_t *picked, size_t *count) {
    for (size_t i = 0; i < *count; i++)
        if (picked[i] == place)
            return;
    picked[(*count)++] = place;
}

static extent extent_of(const ew_setting *grid, size_t count) {
    extent all = {grid[0], grid[0]};
    for (size_t i = 1; i < count; i++) {
        for (int knob = 0; knob < EW_KNOBS; knob++) {
            all.least.knobs[knob] = fmin(all.least.knobs[knob], grid[i].knobs[knob]);
            all.most.knobs[knob] = fmax(all.most.knobs[knob], grid[i].knobs[knob]);
        }
    }
    return all;
}

static ew_setting everywhere(double level) {
    ew_setting target;
    for (int knob = 0; knob < EW_KNOBS; knob++)
        target.knobs[knob] = level;
    return target;
}

/* The top, the centre, each knob alone at its lowest, and the bottom: with two knobs, that is all
 * corners. Beyond two, each knob alone in its middle as well. */
size_t ew_settings_to_sample(const ew_setting *grid, size_t count, size_t *picked) {
    if (count == 0)
        return 0;
    const extent all = extent_of(grid, count);
    const ew_setting top = everywhere(1), centre = everywhere(0.5), bottom = everywhere(0);
    size_t total = 0, varying = 0;
    for (int knob = 0; knob < EW_KNOBS; knob++)
        varying += all.least.knobs[knob] < all.most.knobs[knob];
    pick(nearest(grid, count, &all, &top), picked, &total);
    pick(nearest(grid, count, &all, &centre), picked, &total);
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        int quarters = knob == EW_KNOB_GPU_SHARE ? 1 : varying > 2 ? 2 : 4;
        for (int level = 0; level < 4; level += quarters) {
            ew_setting target = top;
            target.knobs[knob] = level / 4.0;
            pick(nearest(grid, count, &all, &target), picked, &total);
        }
    }
    pick(nearest(grid, count, &all, &bottom), picked, &total);
    return total;
}
