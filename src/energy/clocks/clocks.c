#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "energy/clocks/state.h"
#include "energy/sensors/sysfs.h"

/* A run that has just been killed may still be having its clocks restored. */
static const double LOCK_SECONDS = 0.5;
static const double SETTLE_SECONDS = 1;

static void find_all(ew_clocks *clocks) {
    clocks->count = 0;
    ew_cpufreq_find(clocks);
    ew_nvml_clocks_find(clocks);
    ew_amdgpu_find(clocks);
}

ew_status ew_clocks_new(ew_clocks **clocks, ew_error *error) {
    ew_clocks *made = *clocks = calloc(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->owner = getpid();
    made->lock = -1;
    ew_journal_locate(&made->journal);
    ew_nvml_open(&made->nvml, NULL);
    find_all(made);
    return EW_OK;
}

void ew_clocks_free(ew_clocks *clocks) {
    if (!clocks)
        return;
    if (clocks->owner == getpid()) {
        ew_clocks_restore(clocks, NULL);
        ew_nvml_close(&clocks->nvml);
        if (clocks->lock >= 0)
            flock(clocks->lock, LOCK_UN); /* which a fork's child would else keep */
    }
    if (clocks->lock >= 0)
        close(clocks->lock);
    ew_clocks_dismiss_guardian(clocks);
    ew_journal_free(&clocks->journal);
    free(clocks);
}

size_t ew_clocks_count(const ew_clocks *clocks) {
    return clocks->count;
}

ew_clock_report ew_clocks_report(const ew_clocks *clocks, size_t clock) {
    const ew_clock *found = &clocks->list[clock];
    return (ew_clock_report){.kind = found->kind,
                             .device = found->device,
                             .pci_address = found->pci_address,
                             .levels = found->levels,
                             .level_count = found->level_count,
                             .refusal = *found->refusal.message ? found->refusal.message : NULL};
}

/* The lock is on the root of sysfs: every user can open that, and it needs no file of its own.
 * Returns -1, with errno EWOULDBLOCK if another run has it. */
static int take_lock(double seconds) {
    int lock = open(ew_sysfs_root(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    double deadline = ew_clock_seconds() + seconds;
    while (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0) {
        int cause = errno;
        if (cause != EWOULDBLOCK || ew_clock_seconds() >= deadline) {
            close(lock);
            errno = cause;
            return -1;
        }
        usleep(10000);
    }
    return lock;
}

static ew_status restore_entry(const ew_nvml *nvml, const ew_saved *saved, double deadline,
                               ew_error *error) {
    if (saved->kind == EW_SAVED_AMD_CAP)
        return ew_amdgpu_restore(saved, error);
    return saved->kind < EW_SAVED_CORE_LOCK ? ew_cpufreq_restore(saved, deadline, error)
                                            : ew_nvml_restore(nvml, saved, error);
}

static ew_status restore_all(ew_journal *journal, const ew_nvml *nvml, ew_error *error) {
    ew_error cause = {0};
    double deadline = ew_clock_seconds() + SETTLE_SECONDS;
    for (uint32_t kind = 0; kind < EW_SAVED_KINDS; kind++) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < journal->count; i++)
            if (journal->entries[i].kind != kind ||
                restore_entry(nvml, &journal->entries[i], deadline,
                              *cause.message ? NULL : &cause) != EW_OK)
                journal->entries[kept++] = journal->entries[i];
        journal->count = kept;
    }
    ew_status status = ew_journal_save(journal, error);
    if (!journal->count)
        return status;
    return EW_FAIL(error, EW_SYSTEM_ERROR,
                   "%u setting%s not restored: %s. 'evowatt clocks --restore' tries again, from %s",
                   journal->count, journal->count == 1 ? " is" : "s are", cause.message,
                   journal->path);
}

ew_status ew_clocks_restore(ew_clocks *clocks, ew_error *error) {
    if (clocks->lock < 0 || clocks->owner != getpid() || !clocks->journal.count)
        return EW_OK;
    return restore_all(&clocks->journal, &clocks->nvml, error);
}

ew_status ew_clocks_acquire(ew_clocks *clocks, ew_error *error) {
    if (clocks->lock >= 0)
        return EW_OK;
    int lock = take_lock(LOCK_SECONDS);
    if (lock < 0 && errno == EWOULDBLOCK)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "another run is setting this machine's clocks; wait for it to end");
    if (lock < 0)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot lock %s: %s", ew_sysfs_root(),
                       strerror(errno));
    ew_status status = ew_journal_load(&clocks->journal, error);
    bool left_changed = clocks->journal.count;
    if (status == EW_OK)
        status = restore_all(&clocks->journal, &clocks->nvml, error);
    if (status != EW_OK) {
        close(lock);
        return status;
    }
    clocks->lock = lock;
    /* The killed run's pins passed for caps when the levels were found. */
    if (left_changed)
        find_all(clocks);
    for (ew_clock *clock = clocks->list; clock < clocks->list + clocks->count; clock++)
        if (!*clock->refusal.message && clock->driver->probe)
            clock->driver->probe(clocks, clock, &clock->refusal);
    return EW_OK;
}

static ew_status check_lock(const ew_clocks *clocks, ew_error *error) {
    if (clocks->lock < 0 || clocks->owner != getpid())
        return EW_FAIL(error, EW_BAD_INPUT, "acquire the clocks before setting one");
    return EW_OK;
}

ew_status ew_clocks_set(ew_clocks *clocks, size_t clock, double value, double *accepted,
                        ew_error *error) {
    EW_TRY(check_lock(clocks, error));
    if (clock >= clocks->count || !(value > 0))
        return EW_FAIL(error, EW_BAD_INPUT, "there is no such clock or level");
    ew_clock *found = &clocks->list[clock];
    ew_clock_report report = ew_clocks_report(clocks, clock);
    double level = ew_clock_nearest(&report, value), read_back = NAN;
    if (*found->refusal.message ||
        found->driver->set(clocks, found, level, &read_back, &found->refusal) != EW_OK)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "%s", found->refusal.message);
    if (accepted)
        *accepted = read_back;
    return EW_OK;
}

ew_status ew_clocks_set_governor(ew_clocks *clocks, const char *governor, ew_error *error) {
    EW_TRY(check_lock(clocks, error));
    return ew_cpufreq_set_governor(clocks, governor, error);
}

double ew_clocks_observe(const ew_clocks *clocks, size_t clock) {
    return clocks->list[clock].driver->observe(clocks, &clocks->list[clock]);
}

static ew_status restore_left(ew_journal *journal, ew_error *error) {
    ew_nvml nvml = {0};
    bool has_gpu = false;
    for (uint32_t i = 0; i < journal->count; i++)
        has_gpu |= journal->entries[i].kind >= EW_SAVED_CORE_LOCK;
    if (has_gpu)
        ew_nvml_open(&nvml, NULL);
    ew_status status = restore_all(journal, &nvml, error);
    ew_nvml_close(&nvml);
    return status;
}

static ew_status open_journal(bool restoring, ew_journal_report *report, ew_error *error) {
    *report = (ew_journal_report){0};
    ew_journal journal;
    if (!ew_journal_locate(&journal))
        return EW_OK;
    int lock = take_lock(0);
    report->in_use = lock < 0;
    ew_status status = ew_journal_load(&journal, error);
    report->settings = journal.count;
    if (status == EW_OK && restoring && lock >= 0)
        status = restore_left(&journal, error);
    if (lock >= 0)
        close(lock);
    ew_journal_free(&journal);
    return status;
}

ew_status ew_clocks_inspect(ew_journal_report *report, ew_error *error) {
    return open_journal(false, report, error);
}

ew_status ew_clocks_recover(ew_journal_report *report, ew_error *error) {
    return open_journal(true, report, error);
}

/* A process that dies lets go of its pipes and its lock in no fixed order. */
ew_status ew_clocks_recover_at_end_of_input(ew_journal_report *report, ew_error *error) {
    enum { ATTEMPTS = 100, ATTEMPT_MICROSECONDS = 20000 };
    char ignored[256];
    while (read(STDIN_FILENO, ignored, sizeof ignored) > 0)
        continue;
    EW_TRY(ew_clocks_recover(report, error));
    for (int i = 0; report->in_use && i < ATTEMPTS; i++) {
        usleep(ATTEMPT_MICROSECONDS);
        EW_TRY(ew_clocks_recover(report, error));
    }
    return EW_OK;
}
