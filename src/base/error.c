#include "base/error.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/strings/mask.h"

static bool starts_option(const char *text) {
    return text[0] == '-' && text[1] == '-' && text[2] >= 'a' && text[2] <= 'z';
}

/* The length of what the format gives up to `end`. */
static size_t length_up_to(const char *format, const char *end, va_list arguments) {
    char start[sizeof(ew_error)];
    snprintf(start, sizeof start, "%.*s", (int)(end - format), format);
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, start, again);
    va_end(again);
    return length > 0 ? (size_t)length : 0;
}

static void find_options(ew_error *message, size_t first, size_t end) {
    ew_option_places *places = &message->options;
    size_t length = strlen(message->message);
    for (size_t at = first; at < end && at < length && places->count < EW_COUNT(places->at); at++)
        if (starts_option(message->message + at))
            places->at[places->count++] = (uint16_t)at;
}

void ew_message_format(ew_error *message, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    vsnprintf(message->message, sizeof message->message, format, again);
    va_end(again);
    message->options = (ew_option_places){0};
    for (const char *at = format; *at; at++) {
        size_t own = starts_option(at)                                      ? 1
                     : strncmp(at, EW_OWN_WORDS, strlen(EW_OWN_WORDS)) == 0 ? strlen(EW_OWN_WORDS)
                                                                            : 0;
        if (own)
            find_options(message, length_up_to(format, at, arguments),
                         length_up_to(format, at + own, arguments));
    }
}

void ew_error_format(ew_error *error, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    ew_message_format(error, format, arguments);
    va_end(arguments);
    ew_mask_controls(error->message, strlen(error->message), strchr(format, '\n') != NULL);
}

const char *ew_version(void) {
    return EW_VERSION;
}
