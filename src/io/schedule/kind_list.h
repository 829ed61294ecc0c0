/* A cluster's kinds of server, with their names and hosts. */
#ifndef EW_IO_SCHEDULE_KIND_LIST_H
#define EW_IO_SCHEDULE_KIND_LIST_H

#include "base/strings/string_set.h"
#include "evowatt/schedule.h"

/* Start from zero, and free it even after a failure. The kinds' ranges are unchecked. */
typedef struct ew_kind_list {
    ew_server_kind kinds[EW_MOST_SERVER_KINDS];
    size_t lines[EW_MOST_SERVER_KINDS];
    size_t first_hosts[EW_MOST_SERVER_KINDS]; /* where `hosts` is not empty */
    size_t count;
    ew_string_set names, hosts;
} ew_kind_list;

/* `hosts` is empty, or names separated by spaces or commas, which also count the servers. */
ew_status ew_kind_list_add(ew_kind_list *list, const char *name, ew_server_kind kind,
                           const char *hosts, ew_error *error);
/* What a row leaves empty comes from `usual`. */
ew_status ew_kind_list_read(ew_kind_list *list, const char *path, const char *encoding,
                            const ew_server_kind *usual, ew_error *error);
void ew_kind_list_free(ew_kind_list *list);

#endif
