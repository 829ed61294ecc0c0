#include "energy/clocks/journal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/folders.h"
#include "energy/sensors/sysfs.h"

/* The payload is the boot's id in 40 bytes, a count (u32), and that many ew_saved. Version 2 added
 * EW_SAVED_AMD_CAP. */
enum { VERSION = 2, MOST_ENTRIES = 1 << 16 };
static const char KIND[] = "clocks", SYSTEM_PATH[] = "/run/evowatt/clocks";

/* A recorded machine keeps its own, so that its values never reach the real one. Root reads no
 * file that another user can write. */
bool ew_journal_locate(ew_journal *journal) {
    *journal = (ew_journal){0};
    if (ew_sysfs_is_recorded()) {
        ew_sysfs_path(journal->path, "evowatt-clocks");
    } else {
        ew_sysfs_text("/proc/sys/kernel/random", "boot_id", journal->boot, sizeof journal->boot);
        char name[64];
        /* A cluster's nodes share the home folder. */
        snprintf(name, sizeof name, "clocks-%s", journal->boot);
        if (geteuid() == 0 || access(SYSTEM_PATH, F_OK) == 0)
            memcpy(journal->path, SYSTEM_PATH, sizeof SYSTEM_PATH);
        else if (!ew_state_path(name, journal->path))
            *journal->path = '\0';
    }
    return access(journal->path, F_OK) == 0;
}

bool ew_journal_read(ew_journal *journal, ew_record *record) {
    char boot[sizeof journal->boot];
    uint32_t count = 0;
    EW_RECORD_VALUE(record, boot);
    ew_record_bounded(record, &count, MOST_ENTRIES);
    if (record->failed || record->size - record->position != count * sizeof(ew_saved))
        return false;
    if (strncmp(boot, journal->boot, sizeof boot) != 0)
        return true;
    for (uint32_t i = 0; i < count; i++) {
        ew_saved saved;
        EW_RECORD_VALUE(record, saved);
        if (saved.kind >= EW_SAVED_KINDS || !memchr(saved.text, 0, sizeof saved.text) ||
            !ew_journal_add(journal, &saved))
            return false;
    }
    return true;
}

ew_status ew_journal_load(ew_journal *journal, ew_error *error) {
    ew_journal_free(journal);
    if (access(journal->path, F_OK) != 0)
        return EW_OK;
    ew_record record;
    ew_status status = ew_record_load(&record, journal->path, KIND, VERSION, error);
    if (status == EW_OK && !ew_journal_read(journal, &record))
        status = EW_FAIL(error, EW_BAD_INPUT,
                         "%s is damaged; check the clocks by hand, and delete it", journal->path);
    if (status != EW_OK)
        ew_journal_free(journal);
    ew_record_free(&record);
    return status;
}

ew_status ew_journal_save(const ew_journal *journal, ew_error *error) {
    if (!journal->count)
        return access(journal->path, F_OK) != 0 || unlink(journal->path) == 0
                   ? EW_OK
                   : EW_FAIL(error, EW_SYSTEM_ERROR, "cannot remove %s: %s", journal->path,
                             strerror(errno));
    if (!*journal->path)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "there is no folder for the journal of the clocks; set XDG_STATE_HOME");
    ew_journal stored = *journal;
    ew_record record;
    ew_record_start(&record, KIND, VERSION);
    EW_RECORD_VALUE(&record, stored.boot);
    EW_RECORD_VALUE(&record, stored.count);
    ew_record_bytes(&record, stored.entries, stored.count * sizeof *stored.entries);
    ew_make_folders_of(stored.path, 0755);
    ew_status status = ew_record_save(&record, stored.path, error);
    ew_record_free(&record);
    return status;
}

void ew_journal_free(ew_journal *journal) {
    free(journal->entries);
    journal->entries = NULL;
    journal->count = 0;
}

bool ew_journal_add(ew_journal *journal, const ew_saved *saved) {
    for (uint32_t i = 0; i < journal->count; i++) {
        const ew_saved *earlier = &journal->entries[i];
        if (earlier->kind == saved->kind && earlier->policy == saved->policy &&
            (saved->kind < EW_SAVED_CORE_LOCK || strcmp(earlier->text, saved->text) == 0))
            return true;
    }
    ew_saved *grown = realloc(journal->entries, (journal->count + 1) * sizeof *grown);
    if (grown) {
        journal->entries = grown;
        grown[journal->count++] = *saved;
    }
    return grown;
}

ew_status ew_journal_change(ew_journal *journal, const ew_saved *saved,
                            ew_status (*change)(const void *context, ew_error *error),
                            const void *context, ew_error *error) {
    uint32_t before = journal->count;
    if (!ew_journal_add(journal, saved))
        return EW_FAIL_MEMORY(error);
    ew_status status = journal->count > before ? ew_journal_save(journal, error) : EW_OK;
    if (status == EW_OK)
        status = change(context, error);
    if (status != EW_OK && journal->count > before) {
        journal->count = before;
        ew_journal_save(journal, NULL);
    }
    return status;
}
