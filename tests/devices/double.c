#include "tests/devices/double.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void double_uuid(int device, unsigned char *uuid) {
    memset(uuid, 0xD0, DOUBLE_UUID_SIZE);
    uuid[DOUBLE_UUID_SIZE - 1] = (unsigned char)device;
}

const char *double_text(const char *variable, const char *otherwise) {
    const char *text = getenv(variable);
    return text && *text ? text : otherwise;
}

double double_number(const char *variable, double otherwise) {
    const char *text = double_text(variable, NULL);
    return text ? strtod(text, NULL) : otherwise;
}

void double_log(const char *format, ...) {
    const char *path = double_text("EW_DOUBLE_LOG", NULL);
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (!file)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fputc('\n', file);
    fclose(file);
}

void double_sleep(double seconds) {
    if (seconds <= 0)
        return;
    struct timespec left = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

void double_abort(const char *function, const char *rule) {
    fprintf(stderr, "test double: %s: %s\n", function, rule);
    abort();
}
