#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "energy/meter/state.h"
#include "energy/sensors/sysfs.h"

enum { MOST_PROCESSES = 4096 };

typedef struct family {
    pid_t members[MOST_PROCESSES];
    size_t count;
} family;

static double used_by(int who) {
    struct rusage usage = {0};
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/* Each thread lists the children that it made. */
static void add_children(family *found, pid_t parent) {
    char folder[64], path[PATH_MAX];
    snprintf(folder, sizeof folder, "/proc/%d/task", parent);
    DIR *threads = opendir(folder);
    for (struct dirent *thread; threads && (thread = readdir(threads));) {
        snprintf(path, sizeof path, "%s/%s/children", folder, thread->d_name);
        FILE *file = *thread->d_name == '.' ? NULL : fopen(path, "re");
        while (file && found->count < MOST_PROCESSES &&
               fscanf(file, "%d", &found->members[found->count]) == 1)
            found->count++;
        if (file)
            fclose(file);
    }
    if (threads)
        closedir(threads);
}

/* Fields 14 to 17 are its own user and system ticks, and those of the children that it reaped. */
static double ticks_of(pid_t process) {
    char folder[64], line[1024];
    snprintf(folder, sizeof folder, "/proc/%d", process);
    ew_sysfs_text(folder, "stat", line, sizeof line);
    const char *after_name = strrchr(line, ')');
    unsigned long long ticks[4];
    if (!after_name ||
        sscanf(after_name, ") %*c %*d %*d %*d %*d %*d %*u %*u %*u %*u %*u %llu %llu %llu %llu",
               &ticks[0], &ticks[1], &ticks[2], &ticks[3]) != 4)
        return 0;
    return (double)(ticks[0] + ticks[1] + ticks[2] + ticks[3]);
}

/* Parents are read before their children, so one that is reaped meanwhile is missed for a moment,
 * and never counted twice. */
double ew_family_cpu_seconds(bool with_running) {
    double seconds = used_by(RUSAGE_SELF) + used_by(RUSAGE_CHILDREN), ticks = 0;
    siginfo_t child;
    if (!with_running || waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) != 0)
        return seconds;
    family found;
    found.count = 0;
    add_children(&found, getpid());
    for (size_t i = 0; i < found.count; i++) {
        ticks += ticks_of(found.members[i]);
        add_children(&found, found.members[i]);
    }
    return seconds + ticks / (double)sysconf(_SC_CLK_TCK);
}
