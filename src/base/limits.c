#include "base/limits.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_CPUS = 8192 };

/* Reads a limit from one cgroup folder; INFINITY where there is none. */
typedef double (*limit_reader)(const char *folder);

/* The number at `position` in a one-line file; NAN for "max", -1 or no file. */
static double read_number(const char *folder, const char *name, int position) {
    char path[PATH_MAX + 32];
    char line[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return NAN;
    char *cursor = fgets(line, sizeof line, file);
    fclose(file);
    long long number = 0;
    for (int i = 0; cursor && i <= position; i++)
        number = strtoll(cursor, &cursor, 10);
    return number > 0 ? (double)number : NAN;
}

static double cpu_quota(const char *folder) {
    double version_2 = read_number(folder, "cpu.max", 0) / read_number(folder, "cpu.max", 1);
    double version_1 =
        read_number(folder, "cpu.cfs_quota_us", 0) / read_number(folder, "cpu.cfs_period_us", 0);
    return fmin(fmin(version_1, version_2), INFINITY);
}

static double memory_limit(const char *folder) {
    double version_2 = read_number(folder, "memory.max", 0);
    double version_1 = read_number(folder, "memory.limit_in_bytes", 0);
    return fmin(fmin(version_1, version_2), INFINITY);
}

/* A limit on any ancestor binds too. */
static double least_up_to_root(const char *controller, const char *group, limit_reader reader) {
    const char *sysfs = getenv("EVOWATT_SYSFS");
    char folder[PATH_MAX];
    int root =
        snprintf(folder, sizeof folder, "%s/fs/cgroup/%s", sysfs ? sysfs : "/sys", controller);
    if (root < 0 || (size_t)root >= sizeof folder)
        return INFINITY;
    snprintf(folder + root, sizeof folder - (size_t)root, "%s", group);
    double least = reader(folder);
    for (char *slash; (slash = strrchr(folder + root, '/'));) {
        *slash = '\0';
        least = fmin(least, reader(folder));
    }
    return least;
}

static bool lists_controller(char *list, const char *controller) {
    for (const char *name; (name = strsep(&list, ","));)
        if (strcmp(name, controller) == 0)
            return true;
    return false;
}

/* Lines of /proc/self/cgroup read "id:controllers:path"; version 2 lists no controllers. */
static double cgroup_limit(const char *controller, limit_reader reader) {
    double least = fmin(least_up_to_root("", "", reader), least_up_to_root(controller, "", reader));
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return least;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (group && !*controllers)
            least = fmin(least, least_up_to_root("", group, reader));
        else if (group && lists_controller(controllers, controller))
            least = fmin(least, least_up_to_root(controller, group, reader));
    }
    fclose(file);
    return least;
}

int ew_allowed_threads(void) {
    cpu_set_t masks[MOST_CPUS / CPU_SETSIZE];
    double cpus = sched_getaffinity(0, sizeof masks, masks) == 0
                      ? CPU_COUNT_S(sizeof masks, masks)
                      : (double)sysconf(_SC_NPROCESSORS_ONLN);
    return (int)fmax(1, fmin(cpus, ceil(cgroup_limit("cpu", cpu_quota))));
}

size_t ew_allowed_memory(void) {
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY)
        bytes = fmin(bytes, (double)address_space.rlim_cur);
    bytes = fmin(bytes, cgroup_limit("memory", memory_limit));
    return bytes < (double)SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}
