#include "energy/planner/menu.h"

#include <stdlib.h>

#include "base/memory.h"

/* Finer steps than these could not be told apart in the time that calibration has. */
static const size_t MOST_STEPS[EW_KNOBS] = {[EW_KNOB_CORE_MHZ] = 16,
                                            [EW_KNOB_MEM_MHZ] = 6,
                                            [EW_KNOB_POWER_LIMIT_W] = 8,
                                            [EW_KNOB_CPU_MHZ] = 16,
                                            [EW_KNOB_THREADS] = 24};
enum { MASTERS_RESTING_CLOCKS = 3 };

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

static void list_rests(const ew_planned_worker *worker, bool master, ew_menu *menu) {
    size_t clocks = level_count(worker, EW_KNOB_CPU_MHZ);
    size_t count = master ? ew_min(clocks, MASTERS_RESTING_CLOCKS) : 1;
    for (size_t i = 0; i < count; i++) {
        /* The master keeps its threads, which sleep when the serial work leaves them idle. */
        ew_setting setting = master ? menu->layout.scales : menu->options[0].setting;
        if (master)
            setting.knobs[EW_KNOB_CPU_MHZ] = level(&worker->levels[EW_KNOB_CPU_MHZ], i, count);
        menu->options[menu->count++].setting = setting;
    }
}

static bool pick_first_trials(ew_menu *menu) {
    ew_setting *grid = calloc(menu->working + 1, sizeof *grid);
    size_t *picked = calloc(menu->working + 1, sizeof *picked);
    for (size_t i = 0; grid && i < menu->working; i++)
        grid[i] = menu->options[i].setting;
    bool done = grid && picked;
    if (done)
        menu->first_trial_count =
            ew_min(EW_MOST_FIRST_TRIALS, ew_settings_to_sample(grid, menu->working, picked));
    for (size_t i = 0; done && i < menu->first_trial_count; i++)
        menu->first_trials[i] = (uint16_t)picked[i];
    free(grid);
    free(picked);
    return done;
}

static bool make_menu(const ew_planned_worker *worker, bool master, ew_arena *memory,
                      ew_menu *menu) {
    *menu = (ew_menu){.working = worker->may_work};
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        menu->working *= level_count(worker, knob);
        menu->layout.uses[knob] = worker->levels[knob].count > 0;
        menu->layout.scales.knobs[knob] = level(&worker->levels[knob], 0, 1);
    }
    size_t room = menu->working + MASTERS_RESTING_CLOCKS;
    menu->options = ew_arena_allocate(memory, room, sizeof *menu->options);
    menu->points = ew_arena_allocate(memory, room, sizeof *menu->points);
    if (!menu->options || !menu->points)
        return false;
    for (; menu->count < menu->working; menu->count++) {
        size_t rest = menu->count;
        for (int knob = 0; knob < EW_KNOBS; knob++) {
            size_t count = level_count(worker, knob);
            menu->options[menu->count].setting.knobs[knob] =
                level(&worker->levels[knob], rest % count, count);
            rest /= count;
        }
    }
    if (worker->may_rest || !worker->may_work)
        list_rests(worker, master, menu);
    return pick_first_trials(menu);
}

bool ew_menus_make(const ew_planned_worker *workers, size_t count, ew_arena *memory,
                   ew_menu *menus) {
    bool clocks_move = false;
    for (size_t i = 0; i < count; i++)
        for (int knob = 0; knob < EW_KNOBS; knob++)
            clocks_move |= knob != EW_KNOB_THREADS && level_count(&workers[i], knob) > 1;
    for (size_t i = 0; i < count; i++) {
        if (!make_menu(&workers[i], i == EW_MASTER, memory, &menus[i]))
            return false;
        menus[i].counted = workers[i].measured || !clocks_move;
    }
    return true;
}

bool ew_lineup_equal(const ew_lineup *a, const ew_lineup *b, size_t workers) {
    for (size_t i = 0; i < workers; i++)
        if (a->options[i] != b->options[i])
            return false;
    return true;
}
