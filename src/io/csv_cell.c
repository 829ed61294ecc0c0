#include "io/csv_cell.h"

#include <math.h>
#include <string.h>

#include "io/number.h"

static bool starts_formula(char letter) {
    return letter && strchr("=+-@\t\r", letter);
}

/* Semicolons and tabs are quoted too, since readers guess the separator. */
static bool needs_quotes(const char *text) {
    return strpbrk(text, "\",;\t\r\n") || ew_text_trim(ew_text_of(text)).length != strlen(text);
}

static void write_cell(FILE *stream, const char *prefix, const char *text, bool quoted) {
    fputs(quoted ? "\"" : "", stream);
    fputs(prefix, stream);
    if (!quoted) {
        fputs(text, stream);
        return;
    }
    for (; *text; text++) {
        if (*text == '"')
            putc('"', stream);
        putc(*text, stream);
    }
    putc('"', stream);
}

void ew_csv_write_text(FILE *stream, const char *text) {
    bool guarded = starts_formula(text[0]) && !isfinite(ew_number_parse(ew_text_of(text), '.'));
    write_cell(stream, guarded ? "'" : "", text, guarded || text[0] == '#' || needs_quotes(text));
}

void ew_csv_write_title(FILE *stream, const char *prefix, const char *name) {
    write_cell(stream, prefix, name, needs_quotes(name));
}

ew_text ew_csv_unguard(ew_text text) {
    bool guarded = text.length > 1 && text.start[0] == '\'' && starts_formula(text.start[1]);
    return guarded ? ew_text_after(text, 1) : text;
}
