#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "io/text.h"

memory_file memory_file_make(const void *bytes, size_t size) {
    memory_file file = {memfd_create("fuzz", 0), ""};
    if (file.descriptor < 0 || write(file.descriptor, bytes, size) != (ssize_t)size)
        abort();
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
    return file;
}

void require_showable(const char *text) {
    if (!ew_text_is_utf8(ew_text_of(text)))
        abort();
    for (; *text; text++)
        if ((unsigned char)*text < ' ')
            abort();
}
