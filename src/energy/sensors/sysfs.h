/* The kernel's one-line files. Calls that return an int give 0 or an errno value. */
#ifndef EW_ENERGY_SENSORS_SYSFS_H
#define EW_ENERGY_SENSORS_SYSFS_H

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* $EVOWATT_SYSFS, or else /sys. */
const char *ew_sysfs_root(void);
/* True if the root is another machine's record. */
bool ew_sysfs_is_recorded(void);

/* Both return `path`, which is empty if the result is too long. The second is below the root. */
const char *ew_sysfs_join(char path[PATH_MAX], const char *folder, const char *name);
const char *ew_sysfs_path(char path[PATH_MAX], const char *name);

/* The first line, which is empty after a failure. */
int ew_sysfs_text(const char *folder, const char *name, char *text, size_t size);
/* The decimal number that starts the file. */
int ew_sysfs_number(const char *folder, const char *name, uint64_t *number);
bool ew_sysfs_says(const char *folder, const char *name, const char *text);
bool ew_sysfs_has(const char *folder, const char *name);
int ew_sysfs_write(const char *folder, const char *name, const char *text);

/* Takes the next range off a list of CPUs such as "0-3,8" or "0 1 2". */
bool ew_sysfs_next_cpus(const char **list, unsigned *first, unsigned *last);

/* Calls `visit` with the path of each entry of `folder`, below the root, that starts with `prefix`,
 * in natural order. */
void ew_sysfs_each(const char *folder, const char *prefix,
                   void (*visit)(const char *path, void *context), void *context);

#endif
