/* The build includes this in every file of the command, so that no name is printed unmasked by
 * oversight. What these three print on standard output or error goes through ew_mask_controls.
 * Other streams, and fputs, fwrite and the JSON and CSV writers, keep the true bytes. */
#ifndef EW_CLI_TERMINAL_H
#define EW_CLI_TERMINAL_H

#include <stdio.h>

int print_masked(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A fortified libc may have macros of these names. */
#undef printf
#undef fprintf
#define printf(...) print_masked(stdout, __VA_ARGS__)
#define fprintf(...) print_masked(__VA_ARGS__)
#define puts(text) print_masked(stdout, "%s\n", text)

#endif
