/* Slurm's lists of nodes, such as gpu[01-04,07],rack[1-2]n[1-8]. */
#ifndef EW_IO_SCHEDULE_HOST_LIST_H
#define EW_IO_SCHEDULE_HOST_LIST_H

#include <stdbool.h>

/* Calls `visit` with each name. False if the list is malformed or too long, or once `visit` is. */
bool ew_host_list_each(const char *list, bool (*visit)(const char *name, void *context),
                       void *context);

#endif
