#include "base/array.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool ew_array_reserve(void *address, size_t *capacity, size_t needed, size_t item_size) {
    /* A quarter, not double: the table's spare room counts against an address-space limit. */
    size_t wanted = *capacity + *capacity / 4 + 16;
    if (wanted < needed)
        wanted = needed;
    void *array;
    memcpy(&array, address, sizeof array);
    array = reallocarray(array, wanted, item_size);
    if (!array)
        return false;
    memcpy(address, &array, sizeof array);
    *capacity = wanted;
    return true;
}

int ew_compare_indices(const void *left, const void *right) {
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}
