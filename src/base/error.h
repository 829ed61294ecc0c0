#ifndef EW_BASE_ERROR_H
#define EW_BASE_ERROR_H

#include <stdarg.h>

#include "evowatt/status.h"

/* An option such as --max-features counts as one only in the format of a message, since arguments
 * may be the user's text. For an argument that is the library's own wording, and names options,
 * write this in place of "%s". It prints the same. */
#define EW_OWN_WORDS "%-s"

/* Formats a message and finds its options, and masks nothing. */
void ew_message_format(ew_error *message, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* The message is safe to print, and is one line unless `format` has several. */
void ew_error_format(ew_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sets the message and yields the status. A macro, so that analysers see which status it is. */
#define EW_FAIL(error, status, ...) (ew_error_format((error), __VA_ARGS__), (status))

#define EW_FAIL_MEMORY(error)                                                                      \
    EW_FAIL((error), EW_NO_MEMORY, "out of memory; free some, or use fewer rows or columns")

/* Returns from the caller on failure. Use it only where nothing is left to free. */
#define EW_TRY(call)                                                                               \
    do {                                                                                           \
        ew_status tried = (call);                                                                  \
        if (tried != EW_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

#endif
