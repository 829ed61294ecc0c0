/* How large an array a probe walks. */
#include "base/error.h"
#include "base/memory.h"
#include "tools/probe/probe.h"

static const size_t MEBIBYTE = 1 << 20, USUAL_MEBIBYTES = 128, MOST_USUAL_MEBIBYTES = 1024;

static size_t largest_claim(const ew_probe *probe) {
    size_t largest = 0;
    for (size_t i = 0; i < probe->claims.cache_count; i++)
        largest = ew_max(largest, probe->claims.caches[i].bytes);
    return largest;
}

ew_status ew_probe_array_bytes(const ew_probe_options *options, const ew_probe *probe,
                               size_t memory, size_t *bytes, ew_error *error) {
    size_t room = memory / MEBIBYTE / 2, mebibytes = USUAL_MEBIBYTES;
    if (options->mebibytes > room)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--largest %u is over half of the memory of %s; give at most %zu",
                       options->mebibytes, probe->id, room);
    while (mebibytes * MEBIBYTE < 3 * largest_claim(probe) && mebibytes < MOST_USUAL_MEBIBYTES)
        mebibytes *= 2;
    while (mebibytes > room / 2 && mebibytes > 1)
        mebibytes /= 2;
    *bytes = MEBIBYTE * (options->mebibytes ? options->mebibytes : mebibytes);
    return EW_OK;
}

bool ew_probe_leaves_caches(const ew_probe *probe, size_t bytes) {
    size_t claimed = largest_claim(probe);
    size_t found = probe->cache_count ? probe->caches[probe->cache_count - 1].bytes : 0;
    return bytes >= 2 * found && bytes >= (claimed ? 2 * claimed : USUAL_MEBIBYTES * MEBIBYTE);
}
