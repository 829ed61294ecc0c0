#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "report/document.h"

bool ew_page_open(ew_page *page) {
    if (!(page->out = open_memstream(&page->words, &page->size)))
        ew_page_lack_memory(page);
    return page->status == EW_OK;
}

bool ew_page_close(ew_page *page) {
    bool failed = ferror(page->out);
    if (fclose(page->out) != 0 || failed)
        ew_page_lack_memory(page);
    return page->status == EW_OK;
}

void ew_page_free(ew_page *page) {
    free(page->words);
    free(page->pieces);
    ew_arena_free(&page->arena);
}

bool ew_page_needs(ew_page *page, const char *path, json_type type) {
    const json_t *found = ew_json_at(page->document, path);
    if (found && (json_typeof(found) == type || (type == JSON_REAL && json_is_number(found))))
        return true;
    if (page->status == EW_OK)
        page->status = EW_FAIL(page->error, EW_BAD_INPUT,
                               "%s is damaged: '%s' is %s; run the command that wrote it again",
                               page->source, path, found ? "of the wrong type" : "missing");
    return false;
}

const json_t *ew_page_document(const ew_page *page) {
    return page->document;
}

const void *ew_page_gathered(const ew_page *page) {
    return page->gathered;
}

bool ew_page_is_summary(const ew_page *page) {
    return page->summary;
}

bool ew_page_is_brief(const ew_page *page) {
    return page->brief;
}

bool ew_page_has_said(ew_page *page, const char *words) {
    return !page->muted && page->count && fflush(page->out) == 0 &&
           strstr(page->words + page->pieces[page->count - 1].start, words);
}

ew_piece *ew_page_start(ew_page *page, ew_piece_kind kind, bool wanted) {
    if (kind < EW_PIECE_HEADING)
        page->columns = 0;
    page->muted = true;
    if (!wanted || (page->summary && page->in_methods))
        return NULL;
    if (!EW_RESERVE(page->pieces, page->capacity, page->count + 1)) {
        ew_page_lack_memory(page);
        return NULL;
    }
    page->muted = false;
    putc('\0', page->out);
    page->pieces[page->count] = (ew_piece){kind, .start = (size_t)ftell(page->out)};
    return &page->pieces[page->count++];
}

#define WRITE_ARGUMENTS(page, format)                                                              \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        if (!(page)->muted)                                                                        \
            vfprintf((page)->out, format, arguments);                                              \
        va_end(arguments);                                                                         \
    } while (0)

#define DEFINE_WRITER(name, kind, wanted)                                                          \
    void name(ew_page *page, const char *format, ...) {                                            \
        ew_page_start(page, kind, wanted);                                                         \
        WRITE_ARGUMENTS(page, format);                                                             \
    }

DEFINE_WRITER(ew_page_lead, EW_PIECE_LEAD, true)
DEFINE_WRITER(ew_page_section, EW_PIECE_SECTION, true)
DEFINE_WRITER(ew_page_text, EW_PIECE_TEXT, true)
DEFINE_WRITER(ew_page_warning, EW_PIECE_WARNING, true)
DEFINE_WRITER(ew_page_note, EW_PIECE_NOTE, true)
DEFINE_WRITER(ew_page_detail, EW_PIECE_NOTE, !page->summary)
DEFINE_WRITER(ew_page_code, EW_PIECE_CODE, true)
DEFINE_WRITER(ew_page_list, EW_PIECE_LIST, true)
DEFINE_WRITER(ew_page_sentence, EW_PIECE_SENTENCE, !page->muted)
DEFINE_WRITER(ew_page_aside, EW_PIECE_ASIDE, !page->muted)

void ew_page_more(ew_page *page, const char *format, ...) {
    WRITE_ARGUMENTS(page, format);
}

void ew_page_fact(ew_page *page, const char *label, const char *value, const char *note) {
    if (ew_page_start(page, EW_PIECE_FACT, true))
        fputs(label, page->out);
    if (ew_page_start(page, EW_PIECE_VALUE, true))
        fputs(value, page->out);
    ew_page_aside(page, "%s", note ? note : "");
}

void ew_page_fold(ew_page *page, const char *title) {
    if (ew_page_start(page, EW_PIECE_FOLD, !page->summary))
        fputs(title, page->out);
}

void ew_page_appendix(ew_page *page, const char *title) {
    page->in_methods = false;
    if (ew_page_start(page, EW_PIECE_APPENDIX, !page->summary))
        fputs(title, page->out);
}

void ew_page_methods(ew_page *page) {
    page->in_methods = true;
    ew_page_section(page, "Methods");
}

static void start_in_column(ew_page *page, ew_piece_kind kind, size_t column) {
    uint64_t bit = (uint64_t)1 << column;
    ew_piece *piece = ew_page_start(page, kind, page->shown & bit);
    if (!piece)
        return;
    piece->column = (uint8_t)__builtin_popcountll(page->shown & (bit - 1));
    piece->flush_right = page->flush_right & bit;
    piece->marked = page->row_marked;
    page->row_marked = false;
}

void ew_page_table(ew_page *page, const char *headings) {
    page->columns = page->cells = page->flush_right = page->shown = 0;
    page->row_marked = false;
    for (const char *heading = headings; page->columns < EW_MOST_COLUMNS; heading++) {
        page->shown |= (uint64_t)(*heading != (page->summary ? '+' : '~')) << page->columns;
        heading += *heading == '+' || *heading == '~';
        page->flush_right |= (uint64_t)(*heading == '>') << page->columns;
        heading += *heading == '>';
        size_t length = strcspn(heading, "|");
        start_in_column(page, EW_PIECE_HEADING, page->columns++);
        ew_page_more(page, "%.*s", (int)length, heading);
        heading += length;
        if (!*heading)
            break;
    }
}

void ew_page_column(ew_page *page, bool flush_right, const char *format, ...) {
    if (!page->columns || page->columns == EW_MOST_COLUMNS)
        return;
    page->shown |= (uint64_t)1 << page->columns;
    page->flush_right |= (uint64_t)flush_right << page->columns;
    start_in_column(page, EW_PIECE_HEADING, page->columns++);
    WRITE_ARGUMENTS(page, format);
}

void ew_page_mark_row(ew_page *page) {
    page->row_marked = true;
}

void ew_page_cell(ew_page *page, const char *format, ...) {
    if (!page->columns)
        return;
    start_in_column(page, EW_PIECE_CELL, page->cells++ % page->columns);
    WRITE_ARGUMENTS(page, format);
}

void ew_page_names(ew_page *page, ew_texts names, size_t room) {
    size_t shown = 0;
    for (size_t used = 0; shown < names.count; shown++) {
        used += strlen(names.at[shown]) + strlen(", ");
        if (shown && used > room)
            break;
        ew_page_more(page, "%s%s", shown ? ", " : "", names.at[shown]);
    }
    if (shown < names.count)
        ew_page_more(page, " and %zu more", names.count - shown);
}

void ew_page_rest(ew_page *page, size_t count, size_t shown, const char *things) {
    if (count > shown)
        ew_page_note(page, "These are %zu of the %s %s; the JSON has them all.", shown,
                     ew_show_count((double)count).text, things);
}
