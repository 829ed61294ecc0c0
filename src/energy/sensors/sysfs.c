#include "energy/sensors/sysfs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool ew_sysfs_is_recorded(void) {
    return strcmp(ew_sysfs_root(), "/sys") != 0;
}

const char *ew_sysfs_root(void) {
    const char *root = secure_getenv("EVOWATT_SYSFS");
    return root && *root ? root : "/sys";
}

const char *ew_sysfs_join(char path[PATH_MAX], const char *folder, const char *name) {
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX || !*folder)
        *path = '\0';
    return path;
}

const char *ew_sysfs_path(char path[PATH_MAX], const char *name) {
    return ew_sysfs_join(path, ew_sysfs_root(), name);
}

int ew_sysfs_text(const char *folder, const char *name, char *text, size_t size) {
    char path[PATH_MAX];
    *text = '\0';
    int file = open(ew_sysfs_join(path, folder, name), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    ssize_t length = read(file, text, size - 1);
    int cause = length < 0 ? errno : 0;
    close(file);
    text[length < 0 ? 0 : length] = '\0';
    text[strcspn(text, "\n")] = '\0';
    return cause;
}

int ew_sysfs_number(const char *folder, const char *name, uint64_t *number) {
    char text[32];
    int cause = ew_sysfs_text(folder, name, text, sizeof text);
    if (cause || !isdigit((unsigned char)*text))
        return cause ? cause : ENODATA;
    *number = strtoull(text, NULL, 10);
    return 0;
}

bool ew_sysfs_says(const char *folder, const char *name, const char *text) {
    char line[128];
    return ew_sysfs_text(folder, name, line, sizeof line) == 0 && strcmp(line, text) == 0;
}

bool ew_sysfs_has(const char *folder, const char *name) {
    char path[PATH_MAX];
    return access(ew_sysfs_join(path, folder, name), F_OK) == 0;
}

int ew_sysfs_write(const char *folder, const char *name, const char *text) {
    char path[PATH_MAX];
    int file = open(ew_sysfs_join(path, folder, name), O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (file < 0)
        return errno;
    int cause = dprintf(file, "%s\n", text) < 0 ? errno : 0;
    close(file);
    return cause;
}

bool ew_sysfs_next_cpus(const char **list, unsigned *first, unsigned *last) {
    *list += strspn(*list, ", ");
    if (!isdigit((unsigned char)**list))
        return false;
    char *end;
    *first = *last = (uint16_t)strtoul(*list, &end, 10);
    if (*end == '-')
        *last = (uint16_t)strtoul(end + 1, &end, 10);
    *list = end;
    return true;
}

void ew_sysfs_each(const char *folder, const char *prefix,
                   void (*visit)(const char *path, void *context), void *context) {
    char parent[PATH_MAX], path[PATH_MAX];
    struct dirent **entries;
    int count = scandir(ew_sysfs_path(parent, folder), &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (strncmp(entries[i]->d_name, prefix, strlen(prefix)) == 0)
            visit(ew_sysfs_join(path, parent, entries[i]->d_name), context);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
}
