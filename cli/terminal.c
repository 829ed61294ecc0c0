#include "cli/terminal.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/strings/mask.h"

/* Most texts fit here, so that a lack of memory can still be told. */
enum { SHORT_BYTES = 2048 };

static int write_masked(FILE *stream, const char *format, va_list arguments) {
    char room[SHORT_BYTES], *longer = NULL;
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(room, sizeof room, format, arguments);
    if (length >= SHORT_BYTES && vasprintf(&longer, format, again) < 0)
        length = -1;
    va_end(again);
    if (length < 0)
        return -1;
    char *text = longer ? longer : room;
    ew_mask_controls(text, (size_t)length, true);
    size_t written = fwrite(text, 1, (size_t)length, stream);
    free(longer);
    return written == (size_t)length ? length : -1;
}

int print_masked(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = stream == stdout || stream == stderr ? write_masked(stream, format, arguments)
                                                      : vfprintf(stream, format, arguments);
    va_end(arguments);
    return length;
}
