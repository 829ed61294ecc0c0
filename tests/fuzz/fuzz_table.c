#include <stdint.h>

#include "tables.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    read_as_table(bytes, size);
    return 0;
}
