/* A search's meter and clocks, and its workers' progress over time. */
#ifndef EW_CLI_ENERGY_SEARCH_ENERGY_H
#define EW_CLI_ENERGY_SEARCH_ENERGY_H

#include "base/timeline.h"
#include "cli/energy/guard.h"
#include "cli/energy/output.h"
#include "evowatt/runtime.h"

/* Starts from zero, and must not move once it is open. */
typedef struct search_energy {
    double idle_seconds; /* these two are options */
    bool set_clocks;

    ew_meter *meter;
    guarded_clocks guarded; /* its clocks are NULL unless some may be set */
    ew_energy total;        /* after the stop */

    const ew_runtime *runtime;
    double started;
    ew_timeline timeline; /* a row: seconds, and each worker's evaluations */
} search_energy;

/* Before any worker starts, so that the idle power is that. */
ew_status open_search_energy(search_energy *energy, const char *devices, ew_error *error);
void close_search_energy(search_energy *energy);

void start_search_energy(search_energy *energy, const ew_runtime *runtime);
/* Restores the clocks too. */
void stop_search_energy(search_energy *energy);

/* The object under "timeline". */
json_t *timeline_json(const search_energy *energy);

#endif
