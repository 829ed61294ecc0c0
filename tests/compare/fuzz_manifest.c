/* Reads the bytes as a manifest, and compares them as outputs. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/tools/manifest.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static ew_agreement compare(const char *path, long offset) {
    FILE *reference = fopen(path, "r"), *output = fopen(path, "r");
    if (!reference || !output || fseek(output, offset, SEEK_SET) != 0)
        abort();
    ew_agreement found = ew_outputs_compare(reference, output, &(ew_output_rules){.tolerance = 1});
    fclose(reference);
    fclose(output);
    return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    memory_file file = memory_file_make(bytes, size);
    ew_manifest manifest = {0};
    ew_error error;
    /* The C library's regcomp is not what is being tried. */
    if (!memmem(bytes, size, "_lines", 6) &&
        ew_manifest_read(&manifest, file.path, &error) != EW_OK)
        require_showable(error.message);
    ew_manifest_free(&manifest);
    ew_agreement same = compare(file.path, 0), other = compare(file.path, (long)size / 2);
    if (*same.difference || strlen(other.difference) >= sizeof other.difference)
        abort();
    close(file.descriptor);
    return 0;
}
