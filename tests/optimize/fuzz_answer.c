/* Reads the input as what a user's command prints. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "optimize/objectives/command/child.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    memory_file file = memory_file_make(bytes, size);
    lseek(file.descriptor, 0, SEEK_SET);
    locale_t locale = newlocale(LC_ALL_MASK, "C", 0);
    ew_command_child child = {.output = file.descriptor};
    while (!child.ended) {
        ew_child_receive(&child);
        double numbers[2];
        for (const char *line; (line = ew_child_line(&child));)
            if (!*line || strchr(line, '\n') ||
                (ew_parse_answer(line, numbers, 1, locale) &&
                 ew_parse_answer(line, numbers, 2, locale)))
                abort();
    }
    ew_record_free(&child.received);
    freelocale(locale);
    close(file.descriptor);
    return 0;
}
