/* Numbers to and from text, correctly rounded and whatever the locale. */
#ifndef EW_BASE_STRINGS_NUMBER_H
#define EW_BASE_STRINGS_NUMBER_H

#include "base/strings/text.h"

/* A decimal mark that matches no byte: only whole numbers are read. */
enum { EW_NO_MARK = 256 };

typedef struct ew_digits {
    char text[32];
} ew_digits;

/* The value of the whole of `text`, or NaN if it is no number. "inf" is one. */
double ew_number_parse(ew_text text, int mark);
/* Tries a decimal point, then a decimal comma. */
double ew_number_parse_any(ew_text text);
/* Reads 1,234,567.8 for the mark '.', and 1.234.567,8 for ','. With either, spaces or apostrophes
 * may stand between the thousands. */
double ew_number_parse_grouped(ew_text text, int mark);

/* The fewest digits that read back as the same value. */
ew_digits ew_format_float(float value);
ew_digits ew_format_double(double value);

#endif
