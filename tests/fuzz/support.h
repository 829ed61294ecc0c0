#ifndef EW_TESTS_FUZZ_SUPPORT_H
#define EW_TESTS_FUZZ_SUPPORT_H

#include <stddef.h>

/* Bytes under a path, without touching a disk. Close the descriptor when done. */
typedef struct memory_file {
    int descriptor;
    char path[32];
} memory_file;

memory_file memory_file_make(const void *bytes, size_t size);

/* Aborts unless the text is valid UTF-8 without control characters. */
void require_showable(const char *text);

#endif
