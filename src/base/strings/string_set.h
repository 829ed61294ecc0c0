/* Distinct strings, numbered from 0 in order of arrival. Each costs its bytes and about 13 more. */
#ifndef EW_BASE_STRINGS_STRING_SET_H
#define EW_BASE_STRINGS_STRING_SET_H

#include <stdint.h>

#include "base/strings/text.h"

/* What a search gives in place of an index. */
#define EW_NONE UINT32_MAX
#define EW_SEVERAL (UINT32_MAX - 1)

/* All zero is an empty set. */
typedef struct ew_string_set {
    size_t count;
    char *bytes;
    size_t used, byte_capacity;
    uint32_t *starts;
    size_t start_capacity;
    uint32_t *slots; /* index + 1, or 0 where free */
    size_t slot_count;
} ew_string_set;

/* The index of `text`, added if it is new; EW_NONE when memory runs out. `text` holds no NUL and
   does not point into the set. */
uint32_t ew_string_set_add(ew_string_set *set, ew_text text);
uint32_t ew_string_set_find(const ew_string_set *set, ew_text text);
/* Ignores letter case, so it may give EW_SEVERAL. */
uint32_t ew_string_set_find_like(const ew_string_set *set, ew_text text);
void ew_string_set_free(ew_string_set *set);

/* Valid until the next addition. */
static inline const char *ew_string_set_at(const ew_string_set *set, size_t index) {
    return set->bytes + set->starts[index];
}

#endif
