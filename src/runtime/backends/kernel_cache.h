/* Compiled kernels, kept in $EVOWATT_CACHE, else $XDG_CACHE_HOME/evowatt, else ~/.cache/evowatt.
 * An empty EVOWATT_CACHE turns the cache off. Nothing here fails: a miss only costs a build. */
#ifndef EW_RUNTIME_BACKENDS_KERNEL_CACHE_H
#define EW_RUNTIME_BACKENDS_KERNEL_CACHE_H

#include <stdbool.h>
#include <stddef.h>

/* All that decides what a compiler makes. */
typedef struct ew_kernel_key {
    const char *source, *options, *driver, *device;
} ew_kernel_key;

typedef struct ew_binary {
    unsigned char *bytes; /* the holder frees them */
    size_t size;
} ew_binary;

bool ew_kernel_cache_load(const ew_kernel_key *key, ew_binary *binary);
void ew_kernel_cache_store(const ew_kernel_key *key, const ew_binary *binary);

#endif
