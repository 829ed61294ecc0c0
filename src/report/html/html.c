#include "report/html/html.h"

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

static const char END_FACTS[] = "</dl>\n", END_TABLE[] = "</tbody></table></div>\n";

typedef struct html_writer {
    FILE *out;
    const char *closing; /* the markup that ends the open block */
    bool folded, in_appendix;
} html_writer;

static void open_block(html_writer *html, const char *opening, const char *closing) {
    fprintf(html->out, "%s%s", html->closing, opening);
    html->closing = closing;
}

static void close_fold(html_writer *html) {
    open_block(html, html->folded ? "</details>\n" : "", "");
    html->folded = false;
}

/* Returns the markup that follows the text. HTML ends a cell or row where the next begins. */
static const char *open_in_table(html_writer *html, const ew_piece *piece) {
    bool heading = piece->kind == EW_PIECE_HEADING;
    if (piece->column == 0 && heading)
        open_block(html, "<div class=\"table\"><table><thead><tr>", END_TABLE);
    else if (piece->column == 0)
        fputs(piece->marked ? "\n<tr class=\"marked\">" : "\n<tr>", html->out);
    fprintf(html->out, "<%s%s>", heading ? "th" : "td",
            piece->flush_right ? " class=\"right\"" : "");
    return heading ? "</th>" : "";
}

/* Returns the markup that follows the text. */
static const char *open_piece(html_writer *html, const ew_piece *piece) {
    static const char *const blocks[][2] = {
        [EW_PIECE_LEAD] = {"<h1>", "</h1>\n"},
        [EW_PIECE_SECTION] = {"<h2>", "</h2>\n"},
        [EW_PIECE_TEXT] = {"<p>", "</p>\n"},
        [EW_PIECE_WARNING] = {"<p class=\"warning\">", "</p>\n"},
        [EW_PIECE_NOTE] = {"<p class=\"note\">", "</p>\n"},
        [EW_PIECE_CODE] = {"<pre><code>", "</code></pre>\n"},
        [EW_PIECE_LIST] = {"<pre><code>", "</code></pre>\n"},
        [EW_PIECE_FOLD] = {"<details><summary>", "</summary>\n"},
        [EW_PIECE_APPENDIX] = {"<details class=\"appendix\"><summary>", "</summary>\n"},
        [EW_PIECE_FIGURE] = {"", ""}};
    bool in_facts = html->closing == END_FACTS;
    switch (piece->kind) {
    case EW_PIECE_FACT:
        if (!in_facts)
            open_block(html, "<dl class=\"facts\">", END_FACTS);
        fputs("<div><dt>", html->out);
        return "</dt>";
    case EW_PIECE_VALUE:
        fputs("<dd>", html->out);
        return "</dd>";
    case EW_PIECE_HEADING:
    case EW_PIECE_CELL:
        return open_in_table(html, piece);
    case EW_PIECE_ASIDE:
        fputs(in_facts ? "<dd class=\"note\">" : " <small>", html->out);
        return in_facts ? "</dd></div>" : "</small>";
    case EW_PIECE_SENTENCE:
        putc(' ', html->out);
        return "";
    default:
        if (piece->kind == EW_PIECE_SECTION || piece->kind == EW_PIECE_FOLD ||
            piece->kind == EW_PIECE_APPENDIX)
            close_fold(html);
        html->in_appendix |= piece->kind == EW_PIECE_APPENDIX;
        html->folded |= piece->kind == EW_PIECE_FOLD;
        open_block(html, blocks[piece->kind][0], blocks[piece->kind][1]);
        return "";
    }
}

void ew_html_write_pieces(const ew_page *page, FILE *out) {
    html_writer html = {.out = out, .closing = ""};
    for (size_t i = 0; i < page->count; i++) {
        const ew_piece *piece = &page->pieces[i];
        const char *text = page->words + piece->start, *after = open_piece(&html, piece);
        if (piece->kind == EW_PIECE_FIGURE)
            fputs(text, out);
        else
            ew_markup_escape(out, ew_text_of(text));
        fputs(after, out);
        bool more_headings =
            i + 1 < page->count && piece[1].kind == EW_PIECE_HEADING && piece[1].column > 0;
        if (piece->kind == EW_PIECE_HEADING && !more_headings)
            fputs("</tr></thead><tbody>", out);
    }
    close_fold(&html);
    fputs(html.in_appendix ? "</details>\n" : "", out);
}

/* The policy is a second guard: even text that became markup could run and fetch nothing. */
static const char HEAD[] =
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n";

void ew_html_write(const ew_page *page, FILE *out) {
    /* It is the name of a file in pages/, so it needs no escaping. */
    const char *command = ew_json_text(page->document, "command");
    fprintf(out,
            "%s%s<title>evowatt %s</title>\n<style>\n%s</style>\n</head>\n<body>\n"
            "<header>evowatt %s</header>\n<main>\n",
            EW_HTML_START, HEAD, command, ew_html_style, command);
    ew_html_write_pieces(page, out);
    fputs("</main>\n<footer>From a result of evowatt ", out);
    ew_markup_escape(out, ew_text_of(ew_json_text(page->document, "evowatt")));
    fputs(".</footer>\n</body>\n</html>\n", out);
}
