#include "base/strings/number.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, LARGEST_EXPONENT = 100000 };

/* Moves past a sign, and says whether it was a minus. Typeset tables use U+2212. */
static bool take_sign(ew_text *text) {
    if (ew_text_starts_like(*text, "\xE2\x88\x92")) {
        *text = ew_text_after(*text, 3);
        return true;
    }
    bool negative = text->length > 0 && text->start[0] == '-';
    if (negative || (text->length > 0 && text->start[0] == '+'))
        *text = ew_text_after(*text, 1);
    return negative;
}

static size_t count_digits(ew_text text) {
    size_t count = 0;
    while (count < text.length && ew_is_digit(text.start[count]))
        count++;
    return count;
}

/* Adds to *exponent what follows the digits, which must be nothing or like e-05. */
static bool take_exponent(ew_text text, long *exponent) {
    if (text.length == 0)
        return true;
    if (ew_fold_case(text.start[0]) != 'e')
        return false;
    text = ew_text_after(text, 1);
    bool negative = take_sign(&text);
    if (text.length == 0 || count_digits(text) != text.length)
        return false;
    long written = 0;
    for (size_t i = 0; i < text.length && written < LARGEST_EXPONENT; i++)
        written = written * 10 + (text.start[i] - '0');
    *exponent += negative ? -written : written;
    return true;
}

double ew_number_parse(ew_text text, int mark) {
    double sign = take_sign(&text) ? -1 : 1;
    if (ew_text_is_like(text, "inf") || ew_text_is_like(text, "infinity"))
        return sign * INFINITY;
    if (text.length > LONGEST_NUMBER)
        return NAN;
    /* Written again without its mark, the number means the same to strtod in every locale. */
    char plain[LONGEST_NUMBER + 32];
    size_t count = count_digits(text);
    memcpy(plain, text.start, count);
    text = ew_text_after(text, count);
    long exponent = 0;
    if (text.length > 0 && text.start[0] == mark) {
        size_t decimals = count_digits(ew_text_after(text, 1));
        memcpy(plain + count, text.start + 1, decimals);
        text = ew_text_after(text, decimals + 1);
        count += decimals;
        exponent = -(long)decimals;
    }
    if (count == 0 || !take_exponent(text, &exponent))
        return NAN;
    plain[count] = '\0';
    if (exponent != 0)
        snprintf(plain + count, sizeof plain - count, "e%ld", exponent);
    return sign * strtod(plain, NULL);
}

double ew_number_parse_any(ew_text text) {
    double value = ew_number_parse(text, '.');
    return isnan(value) ? ew_number_parse(text, ',') : value;
}

/* The bytes of the sign at the start of `text` if it can stand between thousands, or 0. */
static size_t measure_group_sign(ew_text text, int mark) {
    /* The no-break, narrow no-break and thin spaces, and the Swiss apostrophes. */
    static const char *const signs[] = {" ", "\xC2\xA0",    "\xE2\x80\xAF", "\xE2\x80\x89",
                                        "'", "\xE2\x80\x99"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (ew_text_starts_like(text, signs[i]))
            return strlen(signs[i]);
    return text.length > 0 && text.start[0] == (mark == '.' ? ',' : '.');
}

double ew_number_parse_grouped(ew_text text, int mark) {
    double sign = take_sign(&text) ? -1 : 1;
    size_t count = count_digits(text);
    if (count == 0 || count > 3 || text.start[0] == '0' || text.length > LONGEST_NUMBER)
        return NAN;
    char plain[LONGEST_NUMBER];
    memcpy(plain, text.start, count);
    text = ew_text_after(text, count);
    for (size_t skipped; (skipped = measure_group_sign(text, mark)) > 0; count += 3) {
        text = ew_text_after(text, skipped);
        if (count_digits(text) != 3)
            return NAN;
        memcpy(plain + count, text.start, 3);
        text = ew_text_after(text, 3);
    }
    memcpy(plain + count, text.start, text.length);
    return sign * ew_number_parse((ew_text){plain, count + text.length}, mark);
}

static ew_digits format_shortest(double value, int precision, bool as_float) {
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    locale_t before = uselocale(plain);
    ew_digits digits;
    for (; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(digits.text, sizeof digits.text, "%.*g", precision, value);
        double back = strtod(digits.text, NULL);
        if ((as_float ? (float)back : back) == value)
            break;
    }
    uselocale(before);
    if (plain)
        freelocale(plain);
    return digits;
}

/* %g drops trailing zeros, so the search can start at the digits that a normal value keeps. */
ew_digits ew_format_float(float value) {
    return format_shortest(value, fabsf(value) < FLT_MIN ? 1 : FLT_DIG, true);
}

ew_digits ew_format_double(double value) {
    return format_shortest(value, DBL_DIG, false);
}
