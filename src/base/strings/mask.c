#include "base/strings/mask.h"

#include <string.h>

static bool steers(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t ew_decode_utf8(const char *text, size_t left, uint32_t *code) {
    const unsigned char *bytes = (const unsigned char *)text;
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = *bytes;
    if (*code < 0x80)
        return 1;
    size_t size = *code < 0xE0 ? 2 : *code < 0xF0 ? 3 : 4;
    if (*code < 0xC0 || *code > 0xF4 || size > left)
        return 0;
    *code &= 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[size] || *code > 0x10FFFF || surrogate ? 0 : size;
}

size_t ew_control_at(const char *text, size_t length, uint32_t *code) {
    size_t size = ew_decode_utf8(text, length, code);
    return steers(*code) ? size : 0;
}

void ew_mask_controls(char *text, size_t length, bool layout) {
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t size = ew_decode_utf8(text + at, length - at, &code);
        if (size == 0)
            text[at++] = '?';
        else if (steers(code) && !(layout && (code == '\n' || code == '\t')))
            memset(text + at, '?', size);
        at += size;
    }
}
