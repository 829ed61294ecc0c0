/* The CPU's clock is pinned by making each policy's least and greatest frequency equal, which works
 * under every driver and governor. */
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "energy/clocks/state.h"
#include "energy/sensors/sysfs.h"

enum { STEP_KHZ = 100000, MOST_CPUS = 8192 };
static const double SETTLE_SECONDS = 0.25;
static const char POLICIES[] = "devices/system/cpu/cpufreq", LOW[] = "scaling_min_freq",
                  HIGH[] = "scaling_max_freq";
static const char CURE[] = "; run as root, outside any container";
static const char *const TEXT_FILES[] = {[EW_SAVED_GOVERNOR] = "scaling_governor",
                                         [EW_SAVED_SPEED] = "scaling_setspeed",
                                         [EW_SAVED_PREFERENCE] = "energy_performance_preference"};

static const char *policy_folder(char folder[PATH_MAX], uint32_t policy) {
    char name[64];
    snprintf(name, sizeof name, "%s/policy%u", POLICIES, policy);
    return ew_sysfs_path(folder, name);
}

/* 0 if it cannot be read. */
static uint32_t kilohertz(const char *folder, const char *file) {
    uint64_t number = 0;
    ew_sysfs_number(folder, file, &number);
    return (uint32_t)number;
}

static ew_status write_file(const char *folder, const char *file, const char *text,
                            ew_error *error) {
    int cause = ew_sysfs_write(folder, file, text);
    if (!cause)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write '%s' to %s/%s: %s%s", text, folder, file,
                   strerror(cause), cause == EACCES || cause == EROFS ? CURE : "");
}

/* Some governors refuse even the preference that is in force. */
static ew_status write_text(const char *folder, const char *file, const char *text,
                            ew_error *error) {
    return ew_sysfs_says(folder, file, text) ? EW_OK : write_file(folder, file, text, error);
}

/* Always written, since a read may still show the limit before the last request. */
static ew_status write_limit(const char *folder, const char *file, uint32_t limit,
                             ew_error *error) {
    char text[16];
    snprintf(text, sizeof text, "%u", limit);
    ew_status status = write_file(folder, file, text, error);
    return ew_sysfs_says(folder, file, text) ? EW_OK : status;
}

/* Older kernels refuse limits that cross, hence the order. */
static ew_status write_limits(const char *folder, uint32_t low, uint32_t high, ew_error *error) {
    bool rising = low > kilohertz(folder, HIGH);
    ew_status first = write_limit(folder, rising ? HIGH : LOW, rising ? high : low, error);
    ew_status second = write_limit(folder, rising ? LOW : HIGH, rising ? low : high, error);
    return first != EW_OK ? first : second;
}

static bool settles(const char *folder, uint32_t low, uint32_t high, double deadline) {
    while (kilohertz(folder, LOW) != low || kilohertz(folder, HIGH) != high) {
        if (ew_clock_seconds() > deadline)
            return false;
        usleep(1000);
    }
    return true;
}

static bool remember_policy(ew_journal *journal, uint32_t policy, bool with_governor) {
    char folder[PATH_MAX];
    ew_saved limits = {.kind = EW_SAVED_LIMITS, .policy = policy};
    limits.low = kilohertz(policy_folder(folder, policy), LOW);
    limits.high = kilohertz(folder, HIGH);
    bool kept = limits.high && ew_journal_add(journal, &limits);
    for (uint32_t kind = 0; kind <= EW_SAVED_PREFERENCE; kind++) {
        ew_saved saved = {.kind = kind, .policy = policy};
        /* Limits move the userspace governor's speed; under any other it reads <unsupported>. */
        if (TEXT_FILES[kind] && (with_governor || kind == EW_SAVED_SPEED) &&
            ew_sysfs_text(folder, TEXT_FILES[kind], saved.text, sizeof saved.text) == 0 &&
            *saved.text != '<')
            kept &= ew_journal_add(journal, &saved);
    }
    return kept;
}

static ew_status remember(ew_clocks *clocks, bool with_governor, ew_error *error) {
    uint32_t before = clocks->journal.count;
    ew_status status = EW_OK;
    for (size_t i = 0; i < clocks->policy_count && status == EW_OK; i++)
        if (!remember_policy(&clocks->journal, clocks->policies[i], with_governor))
            status = EW_FAIL(error, EW_SYSTEM_ERROR, "cannot save the limits of cpufreq policy %u",
                             clocks->policies[i]);
    if (status == EW_OK && clocks->journal.count > before)
        status = ew_journal_save(&clocks->journal, error);
    if (status != EW_OK)
        clocks->journal.count = before;
    return status;
}

/* Cores differ on some chips, and none goes above the cap that it had. */
static uint32_t level_for(const ew_journal *journal, uint32_t policy, const char *folder,
                          double megahertz) {
    double level = fmax(round(megahertz * 1000), kilohertz(folder, "cpuinfo_min_freq"));
    for (uint32_t i = 0; i < journal->count; i++)
        if (journal->entries[i].kind == EW_SAVED_LIMITS && journal->entries[i].policy == policy)
            level = fmin(level, journal->entries[i].high);
    return (uint32_t)level;
}

static ew_status set(ew_clocks *clocks, const ew_clock *clock, double level, double *accepted,
                     ew_error *error) {
    (void)clock;
    char folder[PATH_MAX];
    EW_TRY(remember(clocks, false, error));
    for (size_t i = 0; i < clocks->policy_count; i++) {
        uint32_t policy = clocks->policies[i];
        uint32_t pin = level_for(&clocks->journal, policy, policy_folder(folder, policy), level);
        EW_TRY(write_limits(folder, pin, pin, error));
    }
    double deadline = ew_clock_seconds() + SETTLE_SECONDS;
    for (size_t i = 0; i < clocks->policy_count; i++) {
        uint32_t policy = clocks->policies[i];
        uint32_t pin = level_for(&clocks->journal, policy, policy_folder(folder, policy), level);
        settles(folder, pin, pin, deadline);
        *accepted = fmax(*accepted, kilohertz(folder, HIGH) / 1000.0);
    }
    return EW_OK;
}

static double observe(const ew_clocks *clocks, const ew_clock *clock) {
    (void)clock;
    char folder[PATH_MAX];
    double fastest = 0;
    for (size_t i = 0; i < clocks->policy_count; i++)
        fastest = fmax(fastest,
                       kilohertz(policy_folder(folder, clocks->policies[i]), "scaling_cur_freq"));
    return fastest > 0 ? fastest / 1000 : NAN;
}

static bool offers_governor(const char *folder, const char *governor, char offered[256]) {
    char padded[258], wanted[64];
    ew_sysfs_text(folder, "scaling_available_governors", offered, 256);
    snprintf(padded, sizeof padded, " %s ", offered);
    snprintf(wanted, sizeof wanted, " %.32s ", governor);
    return *governor && strstr(padded, wanted);
}

ew_status ew_cpufreq_set_governor(ew_clocks *clocks, const char *governor, ew_error *error) {
    char folder[PATH_MAX], offered[256];
    if (!clocks->policy_count)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "this machine has no cpufreq, and so no governor");
    if (!offers_governor(policy_folder(folder, clocks->policies[0]), governor, offered))
        return EW_FAIL(error, EW_BAD_INPUT, "there is no governor '%s'; this machine has: %s",
                       governor, offered);
    EW_TRY(remember(clocks, true, error));
    for (size_t i = 0; i < clocks->policy_count; i++) {
        const char *file = TEXT_FILES[EW_SAVED_GOVERNOR];
        EW_TRY(write_text(policy_folder(folder, clocks->policies[i]), file, governor, error));
        if (!ew_sysfs_says(folder, file, governor))
            return EW_FAIL(error, EW_SYSTEM_ERROR, "%s ignored the governor '%s'", folder,
                           governor);
    }
    return EW_OK;
}

ew_status ew_cpufreq_restore(const ew_saved *saved, double deadline, ew_error *error) {
    char folder[PATH_MAX];
    policy_folder(folder, saved->policy);
    if (saved->kind != EW_SAVED_LIMITS)
        return write_text(folder, TEXT_FILES[saved->kind], saved->text, error);
    EW_TRY(write_limits(folder, saved->low, saved->high, error));
    if (settles(folder, saved->low, saved->high, deadline))
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "%s reads back %u to %u kHz, not %u to %u", folder,
                   kilohertz(folder, LOW), kilohertz(folder, HIGH), saved->low, saved->high);
}

/* On a shared node, other cores are other people's. */
static bool is_ours(const char *folder) {
    char text[4096];
    cpu_set_t masks[MOST_CPUS / CPU_SETSIZE];
    if (ew_sysfs_is_recorded() || sched_getaffinity(0, sizeof masks, masks) != 0)
        return true;
    ew_sysfs_text(folder, "affected_cpus", text, sizeof text);
    const char *cpus = text;
    for (unsigned cpu, last; ew_sysfs_next_cpus(&cpus, &cpu, &last);)
        if (CPU_ISSET_S(cpu, sizeof masks, masks))
            return true;
    return false;
}

/* A policy whose CPUs are all offline cannot be read. */
static void add_policy(const char *folder, void *context) {
    ew_clocks *clocks = context;
    if (clocks->policy_count < EW_MOST_POLICIES && kilohertz(folder, HIGH) && is_ours(folder))
        clocks->policies[clocks->policy_count++] =
            (uint32_t)strtoul(strrchr(folder, 'y') + 1, NULL, 10);
}

static void list_levels(ew_clock *clock, const char *folder) {
    uint32_t low = kilohertz(folder, "cpuinfo_min_freq"), high = kilohertz(folder, HIGH);
    char table[4096], *at = table;
    ew_sysfs_text(folder, "scaling_available_frequencies", table, sizeof table);
    for (unsigned long level; (level = strtoul(at, &at, 10));)
        if (level <= high)
            ew_clock_add_level(clock, (double)level / 1000);
    if (clock->level_count)
        return;
    ew_clock_add_level(clock, high / 1000.0);
    if (low && low < high)
        ew_clock_add_level(clock, low / 1000.0);
    for (uint32_t step = low / STEP_KHZ + 1; low && step <= high / STEP_KHZ; step++)
        ew_clock_add_level(clock, step * (STEP_KHZ / 1000.0));
}

void ew_cpufreq_find(ew_clocks *clocks) {
    static const ew_clock_driver driver = {.set = set, .observe = observe};
    char folder[PATH_MAX], fastest[PATH_MAX] = "", path[PATH_MAX];
    clocks->policy_count = 0;
    ew_sysfs_each(POLICIES, "policy", add_policy, clocks);
    if (!clocks->policy_count)
        return;
    ew_clock *clock = &clocks->list[clocks->count++];
    *clock = (ew_clock){.driver = &driver, .kind = EW_CLOCK_CPU, .device = "cpu"};
    for (size_t i = 0; i < clocks->policy_count; i++) {
        if (kilohertz(policy_folder(folder, clocks->policies[i]), HIGH) > kilohertz(fastest, HIGH))
            memcpy(fastest, folder, sizeof fastest);
        if (access(ew_sysfs_join(path, folder, HIGH), W_OK) != 0 && !*clock->refusal.message)
            ew_error_format(&clock->refusal, "cannot write %s: %s%s", path, strerror(errno), CURE);
    }
    list_levels(clock, fastest);
}
