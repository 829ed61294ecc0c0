#include "optimize/objectives/command/scratch.h"

#include <dirent.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/hash.h"

enum { SLOTS = 1024, MOST_SUBFOLDERS = 256 };
enum { WRITTEN = IN_CLOSE_WRITE | IN_MOVED_TO, EVENTS = WRITTEN | IN_CLOSE_NOWRITE | IN_ONLYDIR };

typedef struct file_use {
    uint64_t name;
    unsigned writes;
    bool read;
} file_use;

struct ew_scratch_watch {
    int events;
    bool reused;
    file_use files[SLOTS];
};

ew_scratch_watch *ew_scratch_watch_new(void) {
    ew_scratch_watch *watch = calloc(1, sizeof *watch);
    if (!watch || (watch->events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) < 0) {
        free(watch);
        return NULL;
    }
    const char *temporary = getenv("TMPDIR");
    inotify_add_watch(watch->events, temporary && *temporary ? temporary : "/tmp", EVENTS);
    inotify_add_watch(watch->events, ".", EVENTS);
    DIR *folder = opendir(".");
    size_t count = 0;
    for (const struct dirent *entry;
         folder && count < MOST_SUBFOLDERS && (entry = readdir(folder));)
        count += entry->d_type != DT_REG && *entry->d_name != '.' &&
                 inotify_add_watch(watch->events, entry->d_name, EVENTS) >= 0;
    if (folder)
        closedir(folder);
    return watch;
}

void ew_scratch_watch_free(ew_scratch_watch *watch) {
    if (watch)
        close(watch->events);
    free(watch);
}

static void take_event(ew_scratch_watch *watch, const struct inotify_event *event,
                       const char *file_name) {
    uint64_t name = ew_hash((uint64_t)event->wd, file_name, strlen(file_name));
    file_use *file = &watch->files[name % SLOTS];
    if (event->mask & WRITTEN && file->name != name)
        *file = (file_use){.name = name};
    if (file->name != name)
        return;
    file->writes += (event->mask & WRITTEN) != 0;
    file->read |= !(event->mask & WRITTEN);
    watch->reused |= file->writes > 1 && file->read;
}

bool ew_scratch_is_reused(ew_scratch_watch *watch) {
    char bytes[4096];
    for (ssize_t size;
         watch && !watch->reused && (size = read(watch->events, bytes, sizeof bytes)) > 0;) {
        struct inotify_event event;
        for (size_t at = 0; at < (size_t)size; at += sizeof event + event.len) {
            memcpy(&event, bytes + at, sizeof event);
            if (event.len)
                take_event(watch, &event, bytes + at + sizeof event);
        }
    }
    return watch && watch->reused;
}
