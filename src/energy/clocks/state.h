/* What the clocks' files share. cpufreq.c, nvml.c and amdgpu.c each drive their own kind. */
#ifndef EW_ENERGY_CLOCKS_STATE_H
#define EW_ENERGY_CLOCKS_STATE_H

#include <sys/types.h>

#include "energy/clocks/journal.h"
#include "energy/sensors/cards.h"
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
    const char *device, *pci_address;
    const ew_nvml_gpu *gpu; /* of NVIDIA's */
    const ew_amd_card *card;
    double levels[EW_MOST_CLOCK_LEVELS];
    size_t level_count;
    ew_error refusal;
};

typedef struct ew_clock_request {
    const ew_clocks *clocks;
    const ew_clock *clock;
    double level;
} ew_clock_request;

struct ew_clocks {
    pid_t owner;
    int lock; /* -1 until acquired */
    ew_journal journal;
    pid_t guardian; /* 0 without one */
    int lifeline;   /* the guardian acts when this closes */
    ew_nvml nvml;
    ew_amd_cards amd_cards;
    uint32_t policies[EW_MOST_POLICIES];
    size_t policy_count;
    size_t count;
    ew_clock list[1 + 3 * EW_NVML_MOST_GPUS + EW_MOST_AMD_CARDS];
};

/* These append to the list. */
void ew_cpufreq_find(ew_clocks *clocks);
void ew_nvml_clocks_find(ew_clocks *clocks);
void ew_amdgpu_find(ew_clocks *clocks);
/* Adds a level in its place, unless it is there already. */
void ew_clock_add_level(ew_clock *clock, double level);

ew_status ew_cpufreq_set_governor(ew_clocks *clocks, const char *governor, ew_error *error);

/* The kernel applies limits a moment later; the first waits for that until the `deadline`. */
ew_status ew_cpufreq_restore(const ew_saved *saved, double deadline, ew_error *error);
ew_status ew_nvml_restore(const ew_nvml *nvml, const ew_saved *saved, ew_error *error);
ew_status ew_amdgpu_restore(const ew_saved *saved, ew_error *error);

void ew_clocks_dismiss_guardian(ew_clocks *clocks);

#endif
