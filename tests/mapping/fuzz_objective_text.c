/* The readers of LSGO's numbers and of a source file's words. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "optimize/objectives/catalogue.h"
#include "optimize/objectives/source/scan.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    memory_file file = memory_file_make(bytes, size);
    double numbers[4];
    ew_error error;
    if (ew_lsgo_read_numbers(file.path, 4, numbers, &error) == EW_OK && !isfinite(numbers[3]))
        abort();
    close(file.descriptor);

    char *text = strndup((const char *)bytes, size);
    size_t length = strlen(text);
    ew_drop_includes("fuzz", text, &error);
    const char *cursor = text;
    for (ew_source_word word; ew_next_word(&cursor, &word);)
        if (!*word.text)
            abort();
    if (cursor != text + length || ew_unclosed_line(text) > length)
        abort();
    free(text);
    return 0;
}
