/* The format of all stored state. A file holds, little-endian:
 *   "evowatt\0", the kind in 16 bytes, the version (u32), the payload, a hash of all that (u64). */
#ifndef EW_BASE_RECORD_H
#define EW_BASE_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "evowatt/status.h"

/* One description of a state serves both directions: ew_record_bytes appends when writing and
 * fills when reading. After a failure it does nothing, so callers check once at the end. */
typedef struct ew_record {
    unsigned char *bytes;
    size_t size, capacity, position;
    bool reading;
    bool failed;
} ew_record;

void ew_record_bytes(ew_record *record, void *bytes, size_t size);
#define EW_RECORD_VALUE(record, value) ew_record_bytes((record), &(value), sizeof(value))

/* Appends room for `size` bytes, for the caller to fill; NULL after a failure. */
void *ew_record_extend(ew_record *record, size_t size);

/* A number that may not exceed `most`. Reading a greater one fails and gives 0. */
void ew_record_bounded(ew_record *record, uint32_t *value, uint32_t most);

/* Writes an array, or NULL, and returns it. When reading it returns a copy in the arena. */
void *ew_record_optional(ew_record *record, ew_arena *arena, const void *array, size_t count,
                         size_t size);
const char *ew_record_text(ew_record *record, ew_arena *arena, const char *text);
#define EW_RECORD_OPTIONAL(record, arena, array, count)                                            \
    ((array) = ew_record_optional((record), (arena), (array), (count), sizeof *(array)))

/* Starts a record for writing. `kind` has at most 15 characters. */
void ew_record_start(ew_record *record, const char *kind, uint32_t version);
ew_status ew_record_save(ew_record *record, const char *path, ew_error *error);

/* Checks the file's kind and hash, and refuses a version above `newest_version`. */
ew_status ew_record_load(ew_record *record, const char *path, const char *kind,
                         uint32_t newest_version, ew_error *error);

/* The same for bytes in memory, which the record borrows: do not free it. `name` is for messages.
 */
ew_status ew_record_open(ew_record *record, const void *bytes, size_t size, const char *name,
                         const char *kind, uint32_t newest_version, ew_error *error);

/* Of a record that was loaded or opened. */
uint32_t ew_record_version(const ew_record *record);

void ew_record_free(ew_record *record);

#endif
