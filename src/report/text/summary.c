#include "report/text/summary.h"

#include "base/memory.h"
#include "base/strings/mask.h"

enum {
    LINE_WIDTH = 100, /* of lists; the terminal folds paragraphs, so that a search finds a phrase */
    INDENT = 2,
    GAP = 2,         /* between columns */
    WIDEST_CELL = 48 /* a longer one pushes its own row aside, and not the whole column */
};

static const char FIXED_SPACE[] = "\u00A0";

typedef struct text_writer {
    FILE *out;
    const char *words;
    size_t at; /* the characters on this line */
} text_writer;

static size_t width_of(const char *text, size_t length) {
    size_t width = 0;
    for (size_t i = 0; i < length; i++)
        width += (text[i] & 0xC0) != 0x80;
    return width;
}

static size_t piece_width(const text_writer *line, const ew_piece *piece) {
    const char *text = line->words + piece->start;
    return width_of(text, strlen(text));
}

/* A no-break space becomes a plain one, which can be typed in a search. */
static void put_bytes(text_writer *line, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        bool fixed = strncmp(text + i, FIXED_SPACE, 2) == 0;
        putc(fixed ? ' ' : text[i], line->out);
        i += fixed;
    }
    line->at += width_of(text, length);
}

static void put(text_writer *line, const char *text) {
    put_bytes(line, text, strlen(text));
}

/* Leaves at least `gap` spaces. */
static void move_to(text_writer *line, size_t place, size_t gap) {
    for (place = ew_max(place, line->at + gap); line->at < place;)
        put(line, " ");
}

static void end_line(text_writer *line) {
    if (line->at)
        putc('\n', line->out);
    line->at = 0;
}

static void put_aside(text_writer *line, const char *text) {
    if (!*text)
        return;
    put(line, " (");
    put(line, text);
    put(line, ")");
}

/* Indents the text, and breaks it at its line feeds, or if it is a list after a comma. */
static void put_indented(text_writer *line, const char *text, bool list) {
    while (*text) {
        const char *end = strstr(text, list ? ", " : "\n");
        size_t length = end ? (size_t)(end - text) + list : strlen(text);
        if (!list || line->at + 1 + width_of(text, length) > LINE_WIDTH)
            end_line(line);
        move_to(line, INDENT, 1);
        put_bytes(line, text, length);
        text += length + (end != NULL);
    }
}

typedef struct text_column {
    size_t heading, cells, asides; /* widths; an aside has a space and brackets */
    size_t start, width;
} text_column;

/* Tables that follow each other with as many columns are aligned as one. */
static const ew_piece *end_of_table(const ew_piece *first, const ew_piece *end) {
    const ew_piece *piece = first;
    for (size_t columns = 0; piece < end && piece->kind >= EW_PIECE_HEADING; piece++) {
        if (piece->kind != EW_PIECE_HEADING || piece->column > 0)
            continue;
        size_t count = 1;
        while (piece + count < end && piece[count].kind == EW_PIECE_HEADING && piece[count].column)
            count++;
        if (columns && count != columns)
            break;
        columns = count;
    }
    return piece;
}

static void measure_columns(const text_writer *line, const ew_piece *first, const ew_piece *end,
                            text_column columns[EW_MOST_COLUMNS]) {
    text_column *column = columns;
    for (const ew_piece *piece = first; piece < end; piece++) {
        size_t width = piece_width(line, piece);
        if (piece->kind != EW_PIECE_ASIDE)
            column = &columns[piece->column];
        if (piece->kind == EW_PIECE_HEADING)
            column->heading = ew_max(column->heading, width);
        else if (piece->kind == EW_PIECE_CELL && width <= WIDEST_CELL)
            column->cells = ew_max(column->cells, width);
        else if (width > 0 && width <= WIDEST_CELL)
            column->asides = ew_max(column->asides, width + strlen(" ()"));
    }
    size_t start = INDENT;
    for (column = columns; column < columns + EW_MOST_COLUMNS; column++) {
        column->start = start;
        column->width = ew_max(column->heading, column->cells + column->asides);
        start += column->width + GAP;
    }
}

/* Returns the first piece after the table. */
static const ew_piece *put_table(text_writer *line, const ew_piece *first, const ew_piece *end) {
    text_column columns[EW_MOST_COLUMNS] = {{0}};
    end = end_of_table(first, end);
    measure_columns(line, first, end, columns);
    for (const ew_piece *piece = first; piece < end; piece++) {
        const char *text = line->words + piece->start;
        const text_column *column = &columns[piece->column];
        if (piece->kind == EW_PIECE_ASIDE) {
            put_aside(line, text);
            continue;
        }
        if (piece->column == 0)
            end_line(line);
        if (piece->marked)
            put(line, "*");
        if (!*text)
            continue;
        /* Figures end in one place and their asides follow; a heading starts above them. */
        size_t room = column->asides ? column->cells : column->width;
        size_t shift = piece->flush_right && (piece->kind == EW_PIECE_CELL || !column->asides)
                           ? room - ew_min(room, piece_width(line, piece))
                           : 0;
        move_to(line, column->start + shift, piece->column ? GAP : 0);
        put(line, text);
    }
    return end;
}

static void put_piece(text_writer *line, const ew_piece *piece, bool first) {
    const char *text = line->words + piece->start;
    if (piece->kind == EW_PIECE_ASIDE) {
        put_aside(line, text);
        return;
    }
    if (piece->kind == EW_PIECE_VALUE)
        put(line, ": ");
    else
        end_line(line);
    if (piece->kind == EW_PIECE_SECTION && !first)
        putc('\n', line->out);
    if (piece->kind == EW_PIECE_CODE || piece->kind == EW_PIECE_LIST)
        put_indented(line, text, piece->kind == EW_PIECE_LIST);
    else
        put(line, text);
    if (piece->kind == EW_PIECE_SECTION && !strstr(text, ": "))
        put(line, ":");
}

void ew_summary_write(const ew_page *page, FILE *out) {
    if (page->count == 0)
        return;
    const ew_piece *piece, *end = page->pieces + page->count;
    for (piece = page->pieces; piece < end; piece++) {
        char *text = page->words + piece->start;
        ew_mask_controls(text, strlen(text), piece->kind == EW_PIECE_CODE);
    }
    text_writer line = {out, page->words, 0};
    for (piece = page->pieces; piece < end;)
        if (piece->kind == EW_PIECE_HEADING) {
            piece = put_table(&line, piece, end);
        } else {
            put_piece(&line, piece, piece == page->pieces);
            piece++;
        }
    end_line(&line);
}
