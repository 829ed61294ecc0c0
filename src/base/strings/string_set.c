#include "base/strings/string_set.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* FNV-1a of the folded text, so that one table serves both kinds of search. */
static size_t first_slot(const ew_string_set *set, ew_text text) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)ew_fold_case(text.start[i])) * 0x100000001B3U;
    return (size_t)(hash ^ hash >> 32) & (set->slot_count - 1);
}

static size_t next_slot(const ew_string_set *set, size_t slot) {
    return (slot + 1) & (set->slot_count - 1);
}

/* The slot that holds `text`, or the free one where it belongs. */
static size_t slot_of(const ew_string_set *set, ew_text text) {
    size_t slot = first_slot(set, text);
    while (set->slots[slot] && !ew_text_is(text, ew_string_set_at(set, set->slots[slot] - 1)))
        slot = next_slot(set, slot);
    return slot;
}

static bool grow_slots(ew_string_set *set) {
    size_t count = set->slot_count ? 2 * set->slot_count : 16;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(set->slots);
    set->slots = slots;
    set->slot_count = count;
    for (size_t index = 0; index < set->count; index++) {
        size_t slot = first_slot(set, ew_text_of(ew_string_set_at(set, index)));
        while (slots[slot])
            slot = next_slot(set, slot);
        slots[slot] = (uint32_t)index + 1;
    }
    return true;
}

uint32_t ew_string_set_add(ew_string_set *set, ew_text text) {
    if (3 * set->count >= 2 * set->slot_count && !grow_slots(set))
        return EW_NONE;
    size_t slot = slot_of(set, text);
    if (set->slots[slot])
        return set->slots[slot] - 1;
    size_t end = set->used + text.length + 1;
    if (end >= EW_SEVERAL || !EW_RESERVE(set->bytes, set->byte_capacity, end) ||
        !EW_RESERVE(set->starts, set->start_capacity, set->count + 1))
        return EW_NONE;
    memcpy(set->bytes + set->used, text.start, text.length);
    set->bytes[end - 1] = '\0';
    set->starts[set->count++] = (uint32_t)set->used;
    set->used = end;
    set->slots[slot] = (uint32_t)set->count;
    return set->slots[slot] - 1;
}

uint32_t ew_string_set_find(const ew_string_set *set, ew_text text) {
    uint32_t entry = set->count ? set->slots[slot_of(set, text)] : 0;
    return entry ? entry - 1 : EW_NONE;
}

uint32_t ew_string_set_find_like(const ew_string_set *set, ew_text text) {
    uint32_t found = EW_NONE;
    if (set->count == 0)
        return found;
    for (size_t slot = first_slot(set, text); set->slots[slot]; slot = next_slot(set, slot))
        if (ew_text_is_like(text, ew_string_set_at(set, set->slots[slot] - 1)))
            found = found == EW_NONE ? set->slots[slot] - 1 : EW_SEVERAL;
    return found;
}

void ew_string_set_free(ew_string_set *set) {
    free(set->bytes);
    free(set->starts);
    free(set->slots);
    *set = (ew_string_set){0};
}
