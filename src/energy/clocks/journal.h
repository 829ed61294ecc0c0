/* The old values of all that a run has changed. The file is on disk before the change is made. */
#ifndef EW_ENERGY_CLOCKS_JOURNAL_H
#define EW_ENERGY_CLOCKS_JOURNAL_H

#include <limits.h>

#include "base/record.h"

/* In the order of restoring: a governor may refuse the speed and preference of another. */
typedef enum ew_saved_kind {
    EW_SAVED_GOVERNOR,
    EW_SAVED_LIMITS,
    EW_SAVED_SPEED,
    EW_SAVED_PREFERENCE,
    EW_SAVED_CORE_LOCK,
    EW_SAVED_MEMORY_LOCK,
    EW_SAVED_POWER_LIMIT,
    EW_SAVED_AMD_CAP,
    EW_SAVED_KINDS
} ew_saved_kind;

/* Stored as it is. */
typedef struct ew_saved {
    uint32_t kind;
    uint32_t policy;    /* cpufreq's number; 0 for a GPU */
    uint32_t low, high; /* the limits in kHz; or in `high`, a power limit in mW, AMD's in uW */
    char text[96];      /* the content of a cpufreq file, a GPU's UUID, or a chip of hwmon */
} ew_saved;

typedef struct ew_journal {
    char path[PATH_MAX]; /* empty if this user has nowhere to keep one */
    char boot[40];       /* the kernel's id of this boot; empty for a recorded machine */
    ew_saved *entries;
    uint32_t count;
} ew_journal;

/* Starts an empty journal, and returns whether its file exists. */
bool ew_journal_locate(ew_journal *journal);
/* A journal of an earlier boot comes back empty, since the settings went with that boot. */
ew_status ew_journal_load(ew_journal *journal, ew_error *error);
/* The part of that which follows the record's header. */
bool ew_journal_read(ew_journal *journal, ew_record *record);
/* Removes the file of an empty journal. */
ew_status ew_journal_save(const ew_journal *journal, ew_error *error);
void ew_journal_free(ew_journal *journal);

/* Keeps the first value of each setting. Returns false without memory. */
bool ew_journal_add(ew_journal *journal, const ew_saved *saved);

/* For a setting that is one value: `change` is called once the old value is on disk. If the first
 * change fails, the entry goes again, since undoing it could erase an administrator's setting. */
ew_status ew_journal_change(ew_journal *journal, const ew_saved *saved,
                            ew_status (*change)(const void *context, ew_error *error),
                            const void *context, ew_error *error);

#endif
