/* Arrays that grow. */
#ifndef EW_BASE_ARRAY_H
#define EW_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define EW_COUNT(array) (sizeof(array) / sizeof *(array))

/* Makes room for `needed` items in the array whose pointer is at `address`. False, with the array
   unchanged, when memory runs out. */
bool ew_array_reserve(void *address, size_t *capacity, size_t needed, size_t item_size);

#define EW_RESERVE(array, capacity, needed)                                                        \
    ((needed) <= (capacity) || ew_array_reserve(&(array), &(capacity), (needed), sizeof *(array)))

/* Orders uint32_t values for qsort and bsearch. */
int ew_compare_indices(const void *left, const void *right);

#endif
