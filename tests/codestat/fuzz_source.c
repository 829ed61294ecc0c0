/* Reads the bytes as each language, and as a framework's file. */
#include <stdlib.h>
#include <unistd.h>

#include "evowatt/compare.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const paths[] = {"a.cpp", "a.f90", "a.f"};
    const ew_framework lambdas = {
        .name = "openmp", .signs[EW_SIGN_KERNEL_CALL] = (const char *[]){"parallel_for", NULL}};
    ew_codestat *counter = NULL;
    memory_file framework = memory_file_make(bytes, size);
    ew_codestat_open(framework.path, &counter, NULL);
    close(framework.descriptor);
    if (!counter)
        abort();
    ew_codestat_add(counter, &lambdas, NULL);
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        ew_source_file file;
        if (ew_codestat_text(counter, paths[i], (const char *)bytes, size, &file, NULL) != EW_OK ||
            file.counts.parallel_lines > file.counts.code_lines ||
            file.counts.code_lines > file.line_count)
            abort();
    }
    ew_codestat_free(counter);
    return 0;
}
