/* Reads the input as a saved probe. The hash is made right, or no change would get past it. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "runtime/measured.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    ew_record record = {0};
    uint64_t hash = ew_hash(0, bytes, size);
    ew_record_bytes(&record, (void *)bytes, size);
    EW_RECORD_VALUE(&record, hash);
    memory_file file = memory_file_make(record.bytes, record.size);
    ew_device_traits traits = ew_usual_traits(false, 1, 1e9);
    ew_measured_apply(file.path, &traits);
    double all = traits.hertz * traits.fma_rate * traits.cache_bytes * traits.cache_rate *
                 traits.memory_rate * traits.shared_latency * traits.cache_latency *
                 traits.memory_latency * traits.launch_latency;
    if (!(all > 0 && isfinite(all)))
        abort();
    ew_record_free(&record);
    close(file.descriptor);
    return 0;
}
