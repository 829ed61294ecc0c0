/* What the clocks' files share. cpufreq.c and nvml.c each drive their own kind. */
#ifndef EW_ENERGY_CLOCKS_STATE_H
#define EW_ENERGY_CLOCKS_STATE_H

#include <sys/types.h>

#include "energy/clocks/journal.h"
#include "energy/sensors/nvml_api.h"
#include "evowatt/clocks.h"

enum { EW_MOST_CLOCK_LEVELS = 512, EW_MOST_POLICIES = 4096 };

typedef struct ew_clock ew_clock;

typedef struct ew_clock_driver {
    /* Optional: fails if setting would. It changes no value. */
    ew_status (*probe)(const ew_clocks *clocks, const ew_clock *clock, ew_error *error);
    /* Journals the old values, sets the level, and reads it back. */
    ew_status (*set)(ew_clocks *clocks, const ew_clock *clock, double level, double *accepted,
                     ew_error *error);
    double (*observe)(const ew_clocks *clocks, const ew_clock *clock);
} ew_clock_driver;

struct ew_clock {
    const ew_clock_driver *driver;
    ew_clock_kind kind;
    const ew_nvml_gpu *gpu; /* NULL for the CPU */
    double levels[EW_MOST_CLOCK_LEVELS];
    size_t level_count;
    ew_error refusal;
};

struct ew_clocks {
    pid_t owner;
    int lock; /* -1 until acquired */
    ew_journal journal;
    ew_nvml nvml;
    uint32_t policies[EW_MOST_POLICIES];
    size_t policy_count;
    size_t count;
    ew_clock list[1 + 3 * EW_NVML_MOST_GPUS];
};

/* These append to the list. */
void ew_cpufreq_find(ew_clocks *clocks);
void ew_nvml_clocks_find(ew_clocks *clocks);
/* Adds a level in its place, unless it is there already. */
void ew_clock_add_level(ew_clock *clock, double level);

ew_status ew_cpufreq_set_governor(ew_clocks *clocks, const char *governor, ew_error *error);

/* The kernel applies limits a moment later; the first waits for that until the `deadline`. */
ew_status ew_cpufreq_restore(const ew_saved *saved, double deadline, ew_error *error);
ew_status ew_nvml_restore(const ew_nvml *nvml, const ew_saved *saved, ew_error *error);

#endif
