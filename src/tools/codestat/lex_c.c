/* The tokens of C and its relatives. */
#include "tools/codestat/source.h"

enum { LONGEST_RAW_DELIMITER = 16 };

typedef struct lexer {
    ew_codestat_source *source;
    uint32_t line;
    size_t directive; /* the token that starts the open one, or 0 */
    bool fresh;       /* no token yet on this logical line */
} lexer;

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static const char *line_end(const char *at) {
    return rawmemchr(at, '\n');
}

/* Moves to the line that holds `at`. A splice outside a comment makes its line code. */
static void advance(lexer *lex, const char *at, bool in_comment) {
    ew_codestat_source *source = lex->source;
    for (uint32_t offset = (uint32_t)(at - source->plain);
         source->plain_lines[lex->line + 1].start <= offset; lex->line++) {
        source->plain_lines[lex->line].spliced &= !in_comment;
        source->lines[lex->line].code |= source->plain_lines[lex->line].spliced;
    }
}

/* An unclosed quotation ends with its line, as after `#error don't`. */
static const char *quotation_end(const char *at) {
    char quote = *at++;
    while (*at != quote && *at != '\n')
        at += at[0] == '\\' && at[1] != '\n' ? 2 : 1;
    return at + (*at == quote);
}

static bool is_raw_prefix(const char *start, size_t length) {
    return start[length - 1] == 'R' && (length == 1 || (length == 2 && strchr("uUL", *start)) ||
                                        (length == 3 && start[0] == 'u' && start[1] == '8'));
}

static const char *raw_string_end(const ew_codestat_source *source, const char *quote) {
    char closer[LONGEST_RAW_DELIMITER + 2] = ")";
    size_t length = 1;
    for (; quote[length] != '('; length++) {
        if (length > LONGEST_RAW_DELIMITER || strchr(" )\\\t\n\"", quote[length]))
            return quotation_end(quote);
        closer[length] = quote[length];
    }
    closer[length++] = '"';
    const char *last = source->plain + source->size - 1;
    const char *found = memmem(quote + 1, (size_t)(last - quote), closer, length);
    return found ? found + length : last;
}

/* The apostrophe in 1'000 opens no quotation. */
static const char *number_end(const char *at) {
    while (ew_is_word_part(*at) || *at == '.' || (*at == '\'' && ew_is_word_part(at[1])))
        at++;
    return at;
}

static const char *word_end(const lexer *lex, const char *start, char *type) {
    const char *end = start;
    while (ew_is_word_part(*end))
        end++;
    bool raw = *end == '"' && is_raw_prefix(start, (size_t)(end - start));
    *type = raw ? EW_TOKEN_STRING : EW_TOKEN_WORD;
    return raw ? raw_string_end(lex->source, end) : end;
}

/* The name in #include <a//b.h> is a string too. NULL if this is no such name. */
static const char *header_end(const lexer *lex, const char *at) {
    if (!lex->directive || lex->source->token_count != lex->directive + 2 ||
        !ew_token_is(lex->source, lex->directive + 1, "include"))
        return NULL;
    const char *end = memchr(at, '>', (size_t)(line_end(at) - at));
    return end ? end + 1 : NULL;
}

static const char *token_end(const lexer *lex, const char *at, char *type) {
    if (is_digit(*at))
        return *type = EW_TOKEN_NUMBER, number_end(at);
    if (ew_is_word_part(*at))
        return word_end(lex, at, type);
    const char *header = *at == '<' ? header_end(lex, at) : NULL;
    if (header || *at == '"')
        return *type = EW_TOKEN_STRING, header ? header : quotation_end(at);
    if (*at == '\'')
        return *type = EW_TOKEN_NUMBER, quotation_end(at);
    if (at[0] == ':' && at[1] == ':')
        return *type = EW_TOKEN_SCOPE, at + 2;
    if (at[0] == '-' && at[1] == '>')
        return *type = EW_TOKEN_MEMBER, at + 2;
    if (at[0] == '<' && at[1] == '<' && at[2] == '<')
        return *type = EW_TOKEN_LAUNCH, at + 3;
    *type = (char)(*at == '#' && lex->fresh ? EW_TOKEN_DIRECTIVE : *at ? *at : '?');
    return at + 1;
}

/* An empty line inside a raw string is blank, as it is to other counters. */
static void mark_code(lexer *lex, uint32_t first) {
    for (uint32_t line = first; line <= lex->line; line++) {
        const ew_plain_line *plain = &lex->source->plain_lines[line];
        lex->source->lines[line].code |= lex->source->plain[plain->start] != '\n';
    }
}

static const char *take_token(lexer *lex, const char *at) {
    ew_codestat_source *source = lex->source;
    ew_source_token token = {.start = (uint32_t)(at - source->plain), .line = lex->line};
    const char *end = token_end(lex, at, &token.type);
    advance(lex, end - 1, false);
    mark_code(lex, token.line);
    lex->fresh = false;
    /* A table of numbers, however long, takes one token. */
    if ((token.type == EW_TOKEN_NUMBER || token.type == ',' || token.type == '-') &&
        source->tokens[source->token_count - 1].type == EW_TOKEN_NUMBER)
        return end;
    if (token.type == EW_TOKEN_DIRECTIVE)
        lex->directive = source->token_count;
    token.length = (uint32_t)(end - at);
    token.last_line = lex->line;
    token.in_directive = lex->directive != 0;
    ew_source_push(source, token);
    return end;
}

/* The slash of the closing mark, or NULL. Slashes are rarer in comments than stars. */
static const char *comment_closer(const char *opener, const char *last) {
    for (const char *at = opener + 3; at < last && (at = memchr(at, '/', (size_t)(last - at)));
         at++)
        if (at[-1] == '*')
            return at;
    return NULL;
}

static const char *take_comment(lexer *lex, const char *at) {
    const char *last = lex->source->plain + lex->source->size - 1;
    const char *closer = at[1] == '*' ? comment_closer(at, last) : NULL;
    const char *end = closer ? closer : at[1] == '*' ? last : line_end(at);
    advance(lex, end, true);
    return end + (closer != NULL);
}

static void end_line(lexer *lex) {
    ew_codestat_source *source = lex->source;
    /* As in cloc, the line that ends a continued macro belongs to it, even if it is empty. */
    if (lex->line && source->plain_lines[lex->line - 1].spliced &&
        source->lines[lex->line - 1].code)
        source->lines[lex->line].code = true;
    lex->fresh = true;
    if (!lex->directive)
        return;
    source->tokens[lex->directive].partner = (uint32_t)source->token_count;
    ew_source_push(source, (ew_source_token){.line = lex->line,
                                             .last_line = lex->line,
                                             .partner = (uint32_t)lex->directive,
                                             .type = EW_TOKEN_END,
                                             .in_directive = true});
    lex->directive = 0;
}

void ew_lex_c(ew_codestat_source *source) {
    lexer lex = {.source = source, .fresh = true};
    const char *end = source->plain + source->size;
    for (const char *at = source->plain; at < end && !source->lacks_memory;) {
        while (ew_is_space(*at))
            at++;
        advance(&lex, at, false);
        if (*at == '\n') {
            end_line(&lex);
            at++;
        } else if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            at = take_comment(&lex, at);
        } else {
            at = take_token(&lex, at);
        }
    }
}
