#include "base/hash.h"

#include <string.h>

#include "base/memory.h"
#include "kernels/random.h"

static void add_block(uint64_t *chains, const unsigned char *block) {
    uint64_t words[EW_HASH_CHAINS];
    memcpy(words, block, sizeof words);
    for (int i = 0; i < EW_HASH_CHAINS; i++)
        chains[i] = ew_mix(chains[i] ^ words[i]);
}

ew_hasher ew_hasher_start(void) {
    return (ew_hasher){.chains = {1, 2, 3, 4}};
}

void ew_hasher_add(ew_hasher *hasher, const void *bytes, size_t size) {
    const unsigned char *data = bytes;
    ew_hasher own = *hasher; /* which the bytes cannot alias */
    for (size_t done = 0, step; done < size; done += step, own.size += step) {
        size_t waiting = own.size % sizeof own.block;
        step = ew_min(size - done, sizeof own.block - waiting);
        if (step == sizeof own.block) {
            add_block(own.chains, data + done);
            continue;
        }
        memcpy(own.block + waiting, data + done, step);
        if (waiting + step == sizeof own.block)
            add_block(own.chains, own.block);
    }
    *hasher = own;
}

uint64_t ew_hasher_end(ew_hasher *hasher, uint64_t hash) {
    size_t waiting = hasher->size % sizeof hasher->block;
    if (waiting) {
        memset(hasher->block + waiting, 0, sizeof hasher->block - waiting);
        add_block(hasher->chains, hasher->block);
    }
    hash = ew_mix(hash + hasher->size);
    for (int i = 0; i < EW_HASH_CHAINS; i++)
        hash = ew_mix(hash ^ hasher->chains[i]);
    return hash;
}

uint64_t ew_hash(uint64_t hash, const void *bytes, size_t size) {
    ew_hasher hasher = ew_hasher_start();
    ew_hasher_add(&hasher, bytes, size);
    return ew_hasher_end(&hasher, hash);
}
