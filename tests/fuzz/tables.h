#ifndef EW_TESTS_FUZZ_TABLES_H
#define EW_TESTS_FUZZ_TABLES_H

#include <stddef.h>

/* Reads the bytes as FUZZ_FORMAT under several sets of options, and checks what table.h promises.
 */
void read_as_table(const void *bytes, size_t size);

#endif
