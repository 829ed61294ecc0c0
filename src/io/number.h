/* The readers' tuned way to read a number. */
#ifndef EW_IO_NUMBER_H
#define EW_IO_NUMBER_H

#include <stdint.h>
#include <string.h>

#include "base/strings/number.h"
#include "io/text.h"

/* The tuned path for features: reads the decimal that starts at `cursor`, which some other byte
   must follow, and returns its end. NULL sends the caller to ew_number_parse. A result always
   equals that function's, cast to float. */
static inline const char *ew_number_scan(const char *cursor, int mark, float *value) {
    /* 1e-37 to 1e19, so that up to 19 digits times one of them make a normal float. */
    static const double powers[] = {
        1e-37, 1e-36, 1e-35, 1e-34, 1e-33, 1e-32, 1e-31, 1e-30, 1e-29, 1e-28, 1e-27, 1e-26,
        1e-25, 1e-24, 1e-23, 1e-22, 1e-21, 1e-20, 1e-19, 1e-18, 1e-17, 1e-16, 1e-15, 1e-14,
        1e-13, 1e-12, 1e-11, 1e-10, 1e-9,  1e-8,  1e-7,  1e-6,  1e-5,  1e-4,  1e-3,  1e-2,
        1e-1,  1e0,   1e1,   1e2,   1e3,   1e4,   1e5,   1e6,   1e7,   1e8,   1e9,   1e10,
        1e11,  1e12,  1e13,  1e14,  1e15,  1e16,  1e17,  1e18,  1e19};
    uint64_t negative = *cursor == '-';
    cursor += negative;
    const char *first = cursor;
    uint64_t digits = 0;
    for (; ew_is_digit(*cursor); cursor++)
        digits = digits * 10 + (uint64_t)(*cursor - '0');
    ptrdiff_t count = cursor - first;
    ptrdiff_t exponent = 0;
    if (*cursor == mark) {
        const char *fraction = ++cursor;
        for (; ew_is_digit(*cursor); cursor++)
            digits = digits * 10 + (uint64_t)(*cursor - '0');
        exponent = fraction - cursor;
        count -= exponent;
    }
    for (; count > 19 && (*first == '0' || *first == mark); first++)
        count -= *first == '0';
    if (count == 0 || count > 19)
        return NULL;
    if ((*cursor | 0x20) == 'e') {
        if ((cursor[1] != '-' && cursor[1] != '+') || !ew_is_digit(cursor[2]) ||
            !ew_is_digit(cursor[3]))
            return NULL;
        int written = (cursor[2] - '0') * 10 + (cursor[3] - '0');
        exponent += cursor[1] == '-' ? -written : written;
        cursor += 4;
    }
    if (exponent < -37 || exponent > 19)
        return NULL;
    /* Three roundings leave this within 4 units in the last place of the true double. That can
       change the float only beside a point halfway between two floats. */
    double near = (double)digits * powers[exponent + 37];
    uint64_t bits;
    memcpy(&bits, &near, sizeof bits);
    if ((bits & 0x1FFFFFFF) - (0x10000000 - 8) <= 16 && (exponent != 0 || count > 15))
        return NULL;
    bits |= negative << 63;
    memcpy(&near, &bits, sizeof near);
    *value = (float)near;
    return cursor;
}

#endif
