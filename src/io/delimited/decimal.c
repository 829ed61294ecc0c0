#include "io/delimited/decimal.h"

#include <math.h>
#include <string.h>

#include "base/error.h"

static bool holds(ew_text text, char sign) {
    return memchr(text.start, sign, text.length) != NULL;
}

static double parse_with(ew_text text, int mark) {
    double value = ew_number_parse(text, mark);
    return isnan(value) ? ew_number_parse_grouped(text, mark) : value;
}

int ew_decimal_shown_by(ew_text text) {
    /* Points alone, and several of them, may as well be an address or a version. */
    if (!holds(text, ',') && (!holds(text, '.') || isnan(parse_with(text, '.'))))
        return EW_NO_MARK;
    bool point = !isnan(parse_with(text, '.')), comma = !isnan(parse_with(text, ','));
    return point == comma ? EW_NO_MARK : point ? '.' : ',';
}

double ew_decimal_parse(ew_decimal *decimal, ew_text text, size_t line) {
    bool has_point = holds(text, '.'), has_comma = holds(text, ',');
    if (decimal->given || (!has_point && !has_comma))
        return parse_with(text, decimal->mark == ',' ? ',' : '.');
    int shown = ew_decimal_shown_by(text), mark = shown;
    if (shown == EW_NO_MARK && !has_comma && !decimal->points_may_group)
        mark = shown = '.';
    else if (shown == EW_NO_MARK && decimal->mark != EW_NO_MARK && !decimal->mixed)
        mark = decimal->mark;
    else if (shown == EW_NO_MARK && isnan(ew_number_parse_any(text)))
        mark = shown = ','; /* as in 1.234.567 */
    else if (shown == EW_NO_MARK)
        mark = has_comma ? ',' : '.';
    double value = parse_with(text, mark);
    if (isnan(value))
        return value;
    size_t *first = mark == '.' ? &decimal->point_line : &decimal->comma_line;
    if (!*first) {
        *first = line;
        *(mark == '.' ? &decimal->point : &decimal->comma) = ew_show_text(text);
    }
    if (decimal->mark == EW_NO_MARK)
        decimal->mark = shown;
    return value;
}

ew_status ew_decimal_check(const ew_decimal *decimal, const char *file, bool has_option,
                           ew_error *error) {
    if (decimal->comma_line && decimal->point_line)
        return EW_FAIL(
            error, EW_BAD_INPUT, "%s: line %zu has '%s' and line %zu has '%s'; " EW_OWN_WORDS, file,
            decimal->point_line, decimal->point.text, decimal->comma_line, decimal->comma.text,
            has_option ? "say which is the decimal mark with --decimal . or --decimal ,"
                       : "use one decimal mark");
    bool comma = decimal->comma_line > 0;
    if ((!comma && !decimal->point_line) || decimal->mark == (comma ? ',' : '.'))
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s, line %zu: the %s in '%s' may mark decimals or thousands; " EW_OWN_WORDS,
                   file, comma ? decimal->comma_line : decimal->point_line,
                   comma ? "comma" : "point", comma ? decimal->comma.text : decimal->point.text,
                   !has_option ? "drop the mark from thousands, or add a final 0 to a decimal"
                   : comma     ? "give --decimal , for decimals or --decimal . for thousands"
                               : "give --decimal . for decimals or --decimal , for thousands");
}
