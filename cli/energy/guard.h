/* The clocks, with a second process that restores them however this one ends. */
#ifndef EW_CLI_ENERGY_GUARD_H
#define EW_CLI_ENERGY_GUARD_H

#include "evowatt/clocks.h"

/* Starts from zero. */
typedef struct guarded_clocks {
    ew_clocks *clocks; /* acquired; NULL if none can be set */
} guarded_clocks;

/* Says why any clock cannot be set, which is no failure. Another run that holds them is one. */
ew_status open_clocks(guarded_clocks *guarded, ew_error *error);
/* Restores them. Returns false after saying what could not be. */
bool close_clocks(guarded_clocks *guarded);

/* Restores what a killed run left, and says so. Each command that measures calls it first. */
void recover_clocks(void);

#endif
