/* What each worker can be told to do, and what that is believed to give. */
#ifndef EW_ENERGY_PLANNER_MENU_H
#define EW_ENERGY_PLANNER_MENU_H

#include <stdint.h>

#include "base/arena.h"
#include "energy/model/surface.h"
#include "energy/planner/planner.h"

typedef struct ew_yield {
    double rate, watts; /* while it has work; the master's watts are its mean */
} ew_yield;

typedef struct ew_option {
    ew_setting setting;
    double weight; /* of the windows that ran it; 0 if none has */
    bool open;     /* it may be chosen */
    bool failed;   /* its trial gave nothing */
    ew_yield likely, hoped, feared;
    double serial; /* of the master's: seconds for each evaluation that no worker overlaps */
} ew_option;

enum { EW_MOST_FIRST_TRIALS = 16 };

/* The options of work come first, then those of rest. Each kind ends with its highest setting. */
typedef struct ew_menu {
    ew_option *options;
    size_t working, count;
    ew_layout layout;
    uint16_t first_trials[EW_MOST_FIRST_TRIALS]; /* those that a fit needs */
    size_t first_trial_count;
    bool counted; /* its watts are part of the cost */
    double idle_watts;
    ew_point_seen *points; /* room for a fit */
} ew_menu;

/* An option for each worker. The places past the last worker are 0. */
typedef struct ew_lineup {
    uint16_t options[EW_MOST_PLANNED];
} ew_lineup;

/* Returns false without memory. */
bool ew_menus_make(const ew_planned_worker *workers, size_t count, ew_arena *memory,
                   ew_menu *menus);

/* Working, if it may, at its highest setting. */
static inline uint16_t ew_menu_default(const ew_menu *menu) {
    return (uint16_t)((menu->working ? menu->working : menu->count) - 1);
}

bool ew_lineup_equal(const ew_lineup *a, const ew_lineup *b, size_t workers);

#endif
