/* Paragraphs and tables. */
#include <stdlib.h>

#include "base/error.h"
#include "report/html/markup.h"

static const char END_FACTS[] = "</dl>\n", END_TABLE[] = "</tbody></table></div>\n";

/* XML has no U+FFFE or U+FFFF, and a direction override in a name would turn the words after it. */
static bool starts_unfit_sign(ew_text text) {
    const unsigned char *bytes = (const unsigned char *)text.start;
    if (text.length < 3 || bytes[0] >> 4 != 0xE)
        return false;
    unsigned code = (bytes[0] & 15U) << 12 | (bytes[1] & 63U) << 6 | (bytes[2] & 63U);
    return code >= 0xFFFE || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

void ew_markup_escape(FILE *out, ew_text text) {
    while (text.length > 0) {
        unsigned char byte = (unsigned char)text.start[0];
        bool unfit = starts_unfit_sign(text);
        const char *entity = byte == '&'   ? "&amp;"
                             : byte == '<' ? "&lt;"
                             : byte == '>' ? "&gt;"
                             : byte == '"' ? "&quot;"
                             : unfit       ? "\uFFFD"
                                           : NULL;
        if (entity)
            fputs(entity, out);
        else
            putc(byte < ' ' && byte != '\n' && byte != '\t' ? ' ' : byte, out);
        text = ew_text_after(text, unfit ? 3 : 1);
    }
}

void ew_page_lack_memory(ew_page *page) {
    if (page->status == EW_OK)
        page->status = EW_FAIL_MEMORY(page->error);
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

void ew_page_open(ew_page *page, const char *opening, const char *closing) {
    fprintf(page->out, "%s%s", page->closing ? page->closing : "", opening);
    page->closing = closing;
}

void ew_page_settle(ew_page *page) {
    ew_page_open(page, page->folded ? "</details>\n" : "", NULL);
    page->folded = false;
}

static void write_formatted(ew_page *page, const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) {
        ew_page_lack_memory(page);
        return;
    }
    ew_markup_escape(page->out, ew_text_of(text));
    free(text);
}

#define WRITE_ARGUMENTS(page, format)                                                              \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        write_formatted(page, format, arguments);                                                  \
        va_end(arguments);                                                                         \
    } while (0)

void ew_page_lead(ew_page *page, const char *format, ...) {
    ew_page_open(page, "<h1>", "</h1>\n");
    WRITE_ARGUMENTS(page, format);
}

void ew_page_section(ew_page *page, const char *format, ...) {
    ew_page_settle(page);
    ew_page_open(page, "<h2>", "</h2>\n");
    WRITE_ARGUMENTS(page, format);
}

void ew_page_text(ew_page *page, const char *format, ...) {
    ew_page_open(page, "<p>", "</p>\n");
    WRITE_ARGUMENTS(page, format);
}

void ew_page_warning(ew_page *page, const char *format, ...) {
    ew_page_open(page, "<p class=\"warning\">", "</p>\n");
    WRITE_ARGUMENTS(page, format);
}

void ew_page_note(ew_page *page, const char *format, ...) {
    ew_page_open(page, "<p class=\"note\">", "</p>\n");
    WRITE_ARGUMENTS(page, format);
}

void ew_page_code(ew_page *page, const char *format, ...) {
    ew_page_open(page, "<pre><code>", "</code></pre>\n");
    WRITE_ARGUMENTS(page, format);
}

void ew_page_more(ew_page *page, const char *format, ...) {
    WRITE_ARGUMENTS(page, format);
}

void ew_page_aside(ew_page *page, const char *format, ...) {
    fputs(" <small>", page->out);
    WRITE_ARGUMENTS(page, format);
    fputs("</small>", page->out);
}

static void write_between(ew_page *page, const char *before, ew_text text, const char *after) {
    fputs(before, page->out);
    ew_markup_escape(page->out, text);
    fputs(after, page->out);
}

void ew_page_fact(ew_page *page, const char *label, const char *value, const char *note) {
    if (page->closing != END_FACTS)
        ew_page_open(page, "<dl class=\"facts\">", END_FACTS);
    write_between(page, "<div><dt>", ew_text_of(label), "</dt>");
    write_between(page, "<dd>", ew_text_of(value), "</dd>");
    write_between(page, "<dd class=\"note\">", ew_text_of(note ? note : ""), "</dd></div>");
}

void ew_page_fold(ew_page *page, const char *summary) {
    ew_page_settle(page);
    write_between(page, "<details><summary>", ew_text_of(summary), "</summary>\n");
    page->folded = true;
}

void ew_page_table(ew_page *page, const char *headings) {
    ew_page_open(page, "<div class=\"table\"><table><thead><tr>", END_TABLE);
    page->columns = page->cells = page->flush_right = 0;
    page->row_marked = false;
    for (const char *heading = headings;; heading++) {
        bool right = *heading == '>';
        heading += right;
        size_t length = strcspn(heading, "|");
        write_between(page, right ? "<th class=\"right\">" : "<th>", (ew_text){heading, length},
                      "</th>");
        page->flush_right |= (uint64_t)right << page->columns++ % 64;
        heading += length;
        if (!*heading)
            break;
    }
    fputs("</tr></thead><tbody>", page->out);
}

void ew_page_mark_row(ew_page *page) {
    page->row_marked = true;
}

/* HTML ends a cell or row where the next begins. */
void ew_page_cell(ew_page *page, const char *format, ...) {
    if (page->closing != END_TABLE)
        return;
    size_t column = page->cells++ % page->columns;
    if (column == 0) {
        fputs(page->row_marked ? "\n<tr class=\"marked\">" : "\n<tr>", page->out);
        page->row_marked = false;
    }
    fputs(page->flush_right >> column % 64 & 1 ? "<td class=\"right\">" : "<td>", page->out);
    WRITE_ARGUMENTS(page, format);
}
