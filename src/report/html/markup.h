/* The page's inside, for the toolkit alone. Pages see no markup. */
#ifndef EW_IO_REPORT_MARKUP_H
#define EW_IO_REPORT_MARKUP_H

#include <stdarg.h>
#include <stdio.h>

#include "base/arena.h"
#include "evowatt/status.h"
#include "report/page.h"

struct ew_page {
    const json_t *document;
    const char *source; /* the document's name in messages */
    FILE *out;
    ew_arena arena;
    ew_status status;
    ew_error *error;
    const char *closing; /* the markup that ends the open block */
    bool folded, row_marked;
    size_t columns, cells; /* of the open table */
    uint64_t flush_right;  /* a bit a column */
    unsigned figures;
};

extern const char ew_page_style[];

/* Writes UTF-8 so that it is text in HTML and XML, between tags or in quotes. */
void ew_markup_escape(FILE *out, ew_text text);

/* Ends the open block and writes `opening`. */
void ew_page_open(ew_page *page, const char *opening, const char *closing);
/* Ends the open block and fold. */
void ew_page_settle(ew_page *page);
void ew_page_lack_memory(ew_page *page);

#endif
