#include "io/csv_cell.h"

#include <math.h>
#include <string.h>

#include "io/number.h"

static bool starts_formula(char letter) {
    return letter && strchr("=+-@\t\r", letter);
}

void ew_csv_write_text(FILE *stream, const char *text) {
    ew_text whole = ew_text_of(text);
    bool guarded = starts_formula(text[0]) && !isfinite(ew_number_parse(whole, '.'));
    /* Semicolons and tabs are quoted too, since readers guess the separator. */
    bool quoted = guarded || text[0] == '#' || strpbrk(text, "\",;\t\r\n") ||
                  ew_text_trim(whole).length != whole.length;
    if (!quoted) {
        fputs(text, stream);
        return;
    }
    fputs(guarded ? "\"'" : "\"", stream);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', stream);
        putc(*text, stream);
    }
    putc('"', stream);
}

ew_text ew_csv_unguard(ew_text text) {
    bool guarded = text.length > 1 && text.start[0] == '\'' && starts_formula(text.start[1]);
    return guarded ? ew_text_after(text, 1) : text;
}
