#include "energy/planner/points.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* Finer steps than these could not be told apart in the time that calibration has. */
static const size_t MOST_STEPS[EW_KNOBS] = {[EW_KNOB_CORE_MHZ] = 16,
                                            [EW_KNOB_MEM_MHZ] = 6,
                                            [EW_KNOB_POWER_LIMIT_W] = 8,
                                            [EW_KNOB_CPU_MHZ] = 16,
                                            [EW_KNOB_THREADS] = 24};
enum { MASTERS_RESTING_CLOCKS = 3, LEVELS_OF_A_FIT = 3 };
/* Of each knob's top. One thread of 64 would make a single trial cost 64 iterations. */
static const double GENTLE_SHARE = 0.4;

static size_t level_count(const ew_planned_worker *worker, int knob) {
    size_t count = worker->levels[knob].count;
    return worker->measured || knob == EW_KNOB_THREADS
               ? ew_max(1, ew_min(count, MOST_STEPS[knob] + 1))
               : 1;
}

/* Evenly spaced, with the first, the last and, for an odd `of`, the end of the lower half. */
static double level(const ew_levels *levels, size_t place, size_t of) {
    if (levels->count == 0)
        return 0;
    if (of >= levels->count || of == 1)
        return levels->values[of == 1 ? levels->count - 1 : place];
    return levels->values[place ? ew_divide_up(place * levels->count, of - 1) - 1 : 0];
}

static void list_rests(const ew_planned_worker *worker, bool master, ew_worker_points *choices) {
    size_t clocks = level_count(worker, EW_KNOB_CPU_MHZ);
    size_t count = master ? ew_min(clocks, MASTERS_RESTING_CLOCKS) : 1;
    for (size_t i = 0; i < count; i++) {
        /* The master keeps its threads, which sleep when the serial work leaves them idle. */
        ew_setting setting = master ? choices->layout.scales : choices->options[0].setting;
        if (master)
            setting.knobs[EW_KNOB_CPU_MHZ] = level(&worker->levels[EW_KNOB_CPU_MHZ], i, count);
        choices->options[choices->count++].setting = setting;
    }
}

static bool is_gentle(const ew_planned_worker *worker, const ew_setting *setting) {
    for (int knob = 0; worker->uninterruptible && knob < EW_KNOBS; knob++) {
        const ew_levels *levels = &worker->levels[knob];
        if (levels->count > LEVELS_OF_A_FIT &&
            setting->knobs[knob] < fmin(GENTLE_SHARE * levels->values[levels->count - 1],
                                        levels->values[levels->count - LEVELS_OF_A_FIT]))
            return false;
    }
    return true;
}

static bool pick_first_trials(const ew_planned_worker *worker, ew_worker_points *choices) {
    ew_setting *grid = calloc(choices->working + 1, sizeof *grid);
    size_t *picked = calloc(2 * (choices->working + 1), sizeof *picked), count = 0;
    bool done = grid && picked;
    size_t *places = done ? picked + choices->working + 1 : NULL;
    for (size_t i = 0; done && i < choices->working; i++) {
        grid[count] = choices->options[places[count] = i].setting;
        count += is_gentle(worker, &grid[count]);
    }
    if (done)
        choices->first_trial_count =
            ew_min(EW_MOST_FIRST_TRIALS, ew_settings_to_sample(grid, count, picked));
    for (size_t i = 0; done && i < choices->first_trial_count; i++)
        choices->first_trials[i] = (uint16_t)places[picked[i]];
    free(grid);
    free(picked);
    return done;
}

static bool list_points(const ew_planned_worker *worker, bool master, ew_arena *memory,
                        ew_worker_points *choices) {
    *choices = (ew_worker_points){.working = worker->may_work};
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        choices->working *= level_count(worker, knob);
        choices->layout.uses[knob] = worker->levels[knob].count > 0;
        choices->layout.scales.knobs[knob] = level(&worker->levels[knob], 0, 1);
    }
    size_t room = choices->working + MASTERS_RESTING_CLOCKS;
    choices->options = ew_arena_allocate(memory, room, sizeof *choices->options);
    choices->points = ew_arena_allocate(memory, room, sizeof *choices->points);
    if (!choices->options || !choices->points)
        return false;
    for (; choices->count < choices->working; choices->count++) {
        size_t rest = choices->count;
        for (int knob = 0; knob < EW_KNOBS; knob++) {
            size_t count = level_count(worker, knob);
            choices->options[choices->count].setting.knobs[knob] =
                level(&worker->levels[knob], rest % count, count);
            rest /= count;
        }
    }
    if (worker->may_rest || !worker->may_work)
        list_rests(worker, master, choices);
    return pick_first_trials(worker, choices);
}

bool ew_worker_points_make(const ew_planned_worker *workers, size_t count, ew_arena *memory,
                           ew_worker_points *points) {
    bool clocks_move = false;
    for (size_t i = 0; i < count; i++)
        for (int knob = 0; knob < EW_KNOBS; knob++)
            clocks_move |= knob != EW_KNOB_THREADS && level_count(&workers[i], knob) > 1;
    for (size_t i = 0; i < count; i++) {
        if (!list_points(&workers[i], i == EW_MASTER, memory, &points[i]))
            return false;
        points[i].counted = workers[i].measured || !clocks_move;
    }
    return true;
}

bool ew_configuration_equal(const ew_configuration *a, const ew_configuration *b, size_t workers) {
    for (size_t i = 0; i < workers; i++)
        if (a->options[i] != b->options[i])
            return false;
    return true;
}
