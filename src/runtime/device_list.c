#include "runtime/device_list.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

/* Sets *worker to the place that the id gets among the workers. */
static ew_status add_id(const char *id, ew_device_list *list, size_t *worker, ew_error *error) {
    if (strcasecmp(id, "cpu") == 0) {
        if (list->cpu)
            return EW_FAIL(error, EW_BAD_INPUT, "--devices names cpu twice");
        list->cpu = true;
        *worker = EW_CPU;
        return EW_OK;
    }
    if (list->count == EW_MOST_DEVICES)
        return EW_FAIL(error, EW_BAD_INPUT, "--devices takes at most %d devices", EW_MOST_DEVICES);
    ew_device_info *info = &list->devices[list->count];
    EW_TRY(ew_device_find(id, info, error));
    for (const ew_device_info *earlier = list->devices; earlier < info; earlier++)
        if (strcmp(earlier->id, info->id) == 0 || ew_device_same(earlier, info))
            return EW_FAIL(error, EW_BAD_INPUT, "%s and %s are the same device; name it once",
                           earlier->id, info->id);
    *worker = ++list->count;
    return EW_OK;
}

static ew_status read_split(const char *split, const size_t *workers, size_t count,
                            ew_device_list *list, ew_error *error) {
    double total = 0;
    const char *cursor = split;
    for (size_t i = 0; i < count; i++) {
        char *end;
        double share = strtod(cursor, &end);
        bool ends_well = *end == (i + 1 < count ? ',' : '\0');
        total = end != cursor && ends_well && share >= 0 ? total + share : NAN;
        list->shares[workers[i]] = share;
        cursor = *end ? end + 1 : end;
    }
    if (!(total > 0) || isinf(total))
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "--split needs a share for each id in --devices, such as --devices cpu,cuda:0 "
            "--split 1,3; it has '%s' for %zu",
            split, count);
    for (size_t worker = 0; worker <= list->count; worker++)
        list->shares[worker] /= total;
    list->fixed = true;
    return EW_OK;
}

ew_status ew_device_list_read(const ew_runtime_options *options, ew_device_list *list,
                              ew_error *error) {
    *list = (ew_device_list){.automatic =
                                 !options->devices || strcasecmp(options->devices, "auto") == 0};
    size_t workers[EW_MOST_WORKERS + 1], count = 0;
    for (const char *cursor = list->automatic ? NULL : options->devices; cursor;) {
        char id[64];
        size_t length = strcspn(cursor, ",");
        snprintf(id, sizeof id, "%.*s", (int)length, cursor);
        EW_TRY(add_id(id, list, &workers[count++], error));
        cursor = cursor[length] ? cursor + length + 1 : NULL;
    }
    return options->split ? read_split(options->split, workers, count, list, error) : EW_OK;
}
