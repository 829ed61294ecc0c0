#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/strings/mask.h"

void ew_error_format(ew_error *error, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    ew_mask_controls(error->message, strlen(error->message), strchr(format, '\n') != NULL);
}

const char *ew_version(void) {
    return EW_VERSION;
}
