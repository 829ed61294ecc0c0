/* The decimal mark of a file of text, and the marks of thousands that go with it. */
#ifndef EW_IO_DELIMITED_DECIMAL_H
#define EW_IO_DELIMITED_DECIMAL_H

#include "base/strings/number.h"
#include "evowatt/status.h"

typedef struct ew_decimal {
    int mark;              /* EW_NO_MARK until it is certain */
    bool given;            /* by an option, so no number can speak against it */
    bool points_may_group; /* 1.234 proves nothing, as where semicolons separate the cells */
    bool mixed; /* a column has both 2,5 and 1.234, which may be a slip rather than thousands */
    /* The first numbers that were read with each mark. */
    size_t point_line, comma_line;
    ew_shown point, comma;
} ew_decimal;

/* The only mark with which `text` is a number, or EW_NO_MARK: 1,234 and 1.234 prove nothing. */
int ew_decimal_shown_by(ew_text text);

/* The number in `text`, or NaN. Where the mark is still open, it remembers which one it took. */
double ew_decimal_parse(ew_decimal *decimal, ew_text text, size_t line);

/* After the last number: fails if they left their mark in doubt. `has_option` says whether the
 * message may offer --decimal. */
ew_status ew_decimal_check(const ew_decimal *decimal, const char *file, bool has_option,
                           ew_error *error);

#endif
