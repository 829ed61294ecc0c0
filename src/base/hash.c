#include "base/hash.h"

#include <string.h>

#include "base/memory.h"
#include "kernels/random.h"

enum { CHAINS = 4 }; /* independent, so that the processor overlaps their multiplications */

uint64_t ew_hash(uint64_t hash, const void *bytes, size_t size) {
    const unsigned char *data = bytes;
    uint64_t chains[CHAINS] = {1, 2, 3, 4};
    for (size_t done = 0; done < size; done += sizeof chains) {
        uint64_t words[CHAINS] = {0};
        if (size - done >= sizeof words)
            memcpy(words, data + done, sizeof words);
        else
            memcpy(words, data + done, size - done);
        for (int i = 0; i < CHAINS; i++)
            chains[i] = ew_mix(chains[i] ^ words[i]);
    }
    hash = ew_mix(hash + size);
    for (int i = 0; i < CHAINS; i++)
        hash = ew_mix(hash ^ chains[i]);
    return hash;
}
