#include "io/text.h"

#include <utf8proc.h>

bool ew_text_compose(ew_text *text, char **copy) {
    *copy = NULL;
    /* Nothing below U+0300, whose first byte is 0xCC, changes. */
    bool composed = true;
    for (size_t i = 0; i < text->length; i++)
        composed &= (unsigned char)text->start[i] < 0xCC;
    if (composed)
        return true;
    utf8proc_uint8_t *bytes;
    utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)text->start, (utf8proc_ssize_t)text->length, &bytes,
                     UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    if (length < 0)
        return length != UTF8PROC_ERROR_NOMEM;
    *copy = (char *)bytes;
    *text = (ew_text){*copy, (size_t)length};
    return true;
}
