/* The inside of a page: a list of pieces of text, which html/ and text/ then lay out. The
 * descriptions in pages/ see only page.h. */
#ifndef EW_REPORT_DOCUMENT_H
#define EW_REPORT_DOCUMENT_H

#include <stdio.h>

#include "base/arena.h"
#include "evowatt/status.h"
#include "report/page.h"

typedef enum ew_piece_kind {
    EW_PIECE_LEAD,
    EW_PIECE_SECTION,
    EW_PIECE_TEXT,
    EW_PIECE_WARNING,
    EW_PIECE_NOTE,
    EW_PIECE_CODE,
    EW_PIECE_LIST,
    EW_PIECE_FOLD,
    EW_PIECE_APPENDIX,
    EW_PIECE_FIGURE, /* the one kind that holds markup */
    EW_PIECE_FACT,   /* a label; a value and an aside follow */
    EW_PIECE_VALUE,
    EW_PIECE_HEADING, /* of a table's column */
    EW_PIECE_CELL,
    EW_PIECE_ASIDE,   /* to the cell or value before it */
    EW_PIECE_SENTENCE /* a further one of the paragraph before it */
} ew_piece_kind;

enum { EW_MOST_COLUMNS = 64 };

typedef struct ew_piece {
    ew_piece_kind kind;
    size_t start;             /* of its text among the page's words */
    uint8_t column;           /* these three are of headings and cells */
    bool flush_right, marked; /* `marked` is set in a row's first cell */
} ew_piece;

/* Start from zero, with the first six fields filled in. */
struct ew_page {
    const json_t *document;
    const char *source; /* the document's name in messages */
    bool summary, brief;
    ew_error *error;
    const void *gathered; /* see ew_page_gathered */

    ew_status status;
    ew_arena arena;
    ew_piece *pieces;
    size_t count, capacity;
    FILE *out;   /* writes `words` until the page is closed */
    char *words; /* each piece's text ends with a zero byte */
    size_t size;

    bool muted; /* the open piece is not for this form of the page */
    bool in_methods, row_marked;
    size_t columns, cells;       /* of the open table */
    uint64_t flush_right, shown; /* a bit a column */
    unsigned figures;
};

/* False if the page has failed. */
bool ew_page_open(ew_page *page);
/* Starts a piece. Its text is then written to page->out, unless this gives NULL. */
ew_piece *ew_page_start(ew_page *page, ew_piece_kind kind, bool wanted);
/* After this, `words` may be read. False if the page has failed. */
bool ew_page_close(ew_page *page);
void ew_page_free(ew_page *page);

#endif
