#ifndef EW_BASE_HASH_H
#define EW_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Folds bytes into `hash`. It detects accidents, not forgery. Stored files hold its values, so it
 * must never change. */
uint64_t ew_hash(uint64_t hash, const void *bytes, size_t size);

enum { EW_HASH_CHAINS = 4 }; /* independent, so that the processor overlaps their multiplications */

/* The same hash, of bytes that come in pieces. */
typedef struct ew_hasher {
    uint64_t chains[EW_HASH_CHAINS];
    unsigned char block[EW_HASH_CHAINS * sizeof(uint64_t)];
    size_t size;
} ew_hasher;

ew_hasher ew_hasher_start(void);
void ew_hasher_add(ew_hasher *hasher, const void *bytes, size_t size);
uint64_t ew_hasher_end(ew_hasher *hasher, uint64_t hash);

#endif
