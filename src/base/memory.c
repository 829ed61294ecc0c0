#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *ew_allocate(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    bytes = ew_round_up(ew_max(bytes, 1), EW_CACHE_LINE);
    void *memory = aligned_alloc(EW_CACHE_LINE, bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

void ew_prefer_huge_pages(void *block, size_t bytes) {
    enum { LARGE = 1 << 24 };
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = (uintptr_t)block % page;
    if (block && bytes >= LARGE)
        madvise((char *)block - before, bytes + before, MADV_HUGEPAGE);
}
