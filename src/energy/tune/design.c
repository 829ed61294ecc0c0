/* The runs that are fixed in advance, and how many may follow. */
#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "energy/tune/tuner.h"

/* Nothing is known of how a parameter acts, so this few settings leave a model no room to save. */
enum { MOST_SWEPT = 12 };
/* However large the grid, a search makes about this many runs for each knob. */
enum { RUNS_AN_AXIS = 20 };

static void add_opening(ew_tune_state *tuner, uint64_t point) {
    for (size_t i = 0; i < tuner->opening_count; i++)
        if (tuner->opening[i] == point)
            return;
    tuner->opening[tuner->opening_count++] = point;
}

/* The corners and the centre, which the model of the hardware needs. */
static bool open_at_corners(ew_tune_state *tuner) {
    ew_setting *grid = calloc(tuner->grid_count, sizeof *grid);
    size_t *picked = calloc(tuner->grid_count, sizeof *picked);
    bool ready = grid && picked;
    for (uint64_t point = 0; ready && point < tuner->grid_count; point++)
        grid[point] = ew_tune_setting(tuner, point);
    size_t count = ready ? ew_settings_to_sample(grid, tuner->grid_count, picked) : 0;
    for (size_t i = 0; i < count; i++)
        add_opening(tuner, picked[i]);
    free(grid);
    free(picked);
    return ready;
}

/* The default, and a Latin hypercube: each knob spreads over its range, and takes each word. */
static void open_with_hypercube(ew_tune_state *tuner) {
    size_t count = 2 * tuner->axis_count + 1;
    uint64_t points[EW_MOST_LEVELS] = {0};
    for (const ew_tune_axis *axis = tuner->axes; axis < tuner->axes + tuner->axis_count; axis++)
        count = ew_max(count, axis->positions ? 0 : axis->count);
    for (size_t at = 0; at < tuner->axis_count; at++) {
        const ew_tune_axis *axis = &tuner->axes[at];
        size_t levels[EW_MOST_LEVELS] = {0};
        for (size_t i = 0; i < count; i++) {
            size_t other = ew_hash(at, &i, sizeof i) % (i + 1);
            levels[i] = levels[other];
            levels[other] =
                axis->positions
                    ? (size_t)round((double)(i * (axis->count - 1)) / (double)(count - 1))
                    : i % axis->count;
        }
        for (size_t i = 0; i < count; i++)
            points[i] += levels[i] * axis->stride;
    }
    add_opening(tuner, tuner->usual);
    for (size_t i = 0; i < count; i++)
        add_opening(tuner, points[i]);
}

/* A third of a sweep's runs. That includes the warm-up and the check wherever the search is still
 * left with twice its opening. */
static size_t usual_budget(const ew_tune_state *tuner) {
    const ew_tune_options *options = &tuner->options;
    double visit = fmax(1, options->repeat), opening = visit * (double)tuner->opening_count;
    double sweep = (double)tuner->grid_count * (options->repeat ? options->repeat : 2);
    double others = 1 + 2.0 * options->confirm;
    double runs = fmax((sweep + others) / 3 - others, fmin(sweep / 3, 2 * opening));
    double most = opening + visit * fmin(RUNS_AN_AXIS * (double)tuner->axis_count, EW_MOST_TRIALS);
    return (size_t)fmax(opening + (options->parameter_count ? visit : 0), fmin(runs, most));
}

ew_status ew_tune_design(ew_tune_state *tuner, ew_error *error) {
    const ew_tune_options *options = &tuner->options;
    tuner->opening = ew_arena_allocate(&tuner->memory, EW_MOST_SETTINGS, sizeof *tuner->opening);
    if (!tuner->opening || (!options->parameter_count && !open_at_corners(tuner)))
        return EW_FAIL_MEMORY(error);
    if (options->parameter_count)
        open_with_hypercube(tuner);
    size_t visit = ew_max(1, options->repeat);
    bool small = tuner->opening_count == tuner->grid_count ||
                 (options->parameter_count && tuner->grid_count <= MOST_SWEPT);
    tuner->sweeps = options->sweep || (small && !options->trials);
    if (tuner->sweeps) {
        for (tuner->opening_count = 0; tuner->opening_count < tuner->grid_count;
             tuner->opening_count++)
            tuner->opening[tuner->opening_count] = tuner->opening_count;
        tuner->budget = tuner->opening_count * (options->repeat ? options->repeat : 2);
        return EW_OK;
    }
    if (options->trials && options->trials < visit * tuner->opening_count)
        return EW_FAIL(error, EW_BAD_INPUT, "these knobs need --trials of at least %zu",
                       visit * tuner->opening_count);
    tuner->budget = options->trials ? options->trials : usual_budget(tuner);
    return EW_OK;
}
