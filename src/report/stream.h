/* Reads a stored result without holding its long lists. */
#ifndef EW_REPORT_STREAM_H
#define EW_REPORT_STREAM_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Gets each item of each list directly under "result", and says whether the document keeps it. */
typedef bool ew_item_filter(void *user, const char *list, const json_t *item);

/* The filter sees only a result of `command`. The stream must be able to seek. NULL, with no
 * reason, for a lack of memory or anything but a valid object whose keys differ; json_loadf can
 * tell. */
json_t *ew_json_load_filtered(FILE *stream, const char *command, ew_item_filter *filter,
                              void *user);

#endif
