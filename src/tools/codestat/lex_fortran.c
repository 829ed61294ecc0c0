/* The tokens of Fortran, in free and in fixed form. A semicolon ends each statement. */
#include "tools/codestat/source.h"

enum { MARK_COLUMN = 5 }; /* from 0: a character there continues a fixed-form statement */

typedef struct lexer {
    ew_codestat_source *source;
    uint32_t line;
    char quote;     /* of a string that the last line left open */
    bool continued; /* that line ended with & */
} lexer;

static const char *skip_spaces(const char *at) {
    while (ew_is_space(*at))
        at++;
    return at;
}

static const char *word_end(const char *at) {
    while (ew_is_word_part(*at))
        at++;
    return at;
}

static void push(lexer *lex, char type, const char *start, const char *end) {
    ew_source_push(lex->source, (ew_source_token){.start = (uint32_t)(start - lex->source->plain),
                                                  .length = (uint32_t)(end - start),
                                                  .line = lex->line,
                                                  .last_line = lex->line,
                                                  .type = type});
}

/* A doubled quote reads as two strings, which does no harm. */
static const char *take_string(lexer *lex, const char *at) {
    const char *end = at;
    while (*end != lex->quote && *end != '\n')
        end++;
    push(lex, EW_TOKEN_NUMBER, at, end);
    if (*end == '\n') {
        lex->continued = end > at && end[-1] == '&';
        return end;
    }
    lex->quote = 0;
    return end + 1;
}

static const char *take_token(lexer *lex, const char *at) {
    const char *end = at + 1;
    char type = (char)(*at ? *at : '?');
    if (ew_is_word_part(*at)) {
        type = *at >= '0' && *at <= '9' ? EW_TOKEN_NUMBER : EW_TOKEN_WORD;
        end = word_end(at);
    } else if (strncmp(at, "::", 2) == 0) {
        type = EW_TOKEN_SCOPE;
        end = at + 2;
    } else if (strncmp(at, "<<<", 3) == 0) {
        type = EW_TOKEN_LAUNCH;
        end = at + 3;
    }
    push(lex, type, at, end);
    return end;
}

static void take_statement(lexer *lex, const char *at, bool marked) {
    if (!marked && !lex->continued) {
        lex->quote = 0;
        push(lex, ';', at, at);
    }
    lex->continued = false;
    lex->source->lines[lex->line].code = true;
    at = skip_spaces(at);
    for (at += *at == '&'; *(at = skip_spaces(at)) != '\n';) {
        if (lex->quote)
            at = take_string(lex, at);
        else if (*at == '!')
            return;
        else if (*at == '"' || *at == '\'')
            lex->quote = *at++;
        else if ((lex->continued = *at == '&'))
            at++;
        else
            at = take_token(lex, at);
    }
}

static bool has_fixed_mark(const char *line, size_t from) {
    for (size_t column = from; column < MARK_COLUMN; column++)
        if (line[column] != ' ')
            return false;
    return !strchr(" 0\t\n", line[MARK_COLUMN]);
}

static void take_fixed(lexer *lex, const char *line, size_t from) {
    if (has_fixed_mark(line, from))
        take_statement(lex, line + MARK_COLUMN + 1, true);
    else if (line[from] == '\t' && line[from + 1] >= '1' && line[from + 1] <= '9')
        take_statement(lex, line + from + 2, true);
    else
        take_statement(lex, line + from, false);
}

/* What looks like a comment may be a directive, or code that only OpenMP, OpenACC or CUDA compiles.
 * `at` is past the comment's mark. */
static void take_comment(lexer *lex, const char *line, const char *at, bool fixed) {
    bool in_columns = fixed && at == line + 1;
    if (*at == '@' && (strncasecmp(at, "@cuf ", 5) == 0 || strncasecmp(at, "@acc ", 5) == 0)) {
        take_statement(lex, at + 5, false);
    } else if (*at != '$') {
        return;
    } else if (ew_is_space(at[1]) || at[1] == '&') {
        const char *first = skip_spaces(at + 1);
        if (*first == '\n' || *first == '!')
            return;
        if (in_columns)
            take_fixed(lex, line, 2);
        else
            take_statement(lex, first, false);
    } else {
        const char *end = word_end(at + 1);
        /* In c$omp1shared(a), the 1 is a continuation mark. */
        if (in_columns && end > line + MARK_COLUMN && (line[MARK_COLUMN] | 32) < 'a')
            end = line + MARK_COLUMN;
        push(lex, EW_TOKEN_SENTINEL, at + 1, end);
    }
}

void ew_lex_fortran(ew_codestat_source *source, bool fixed) {
    lexer lex = {.source = source};
    for (; lex.line < source->line_count; lex.line++) {
        const char *line = source->plain + source->plain_lines[lex.line].start;
        const char *first = skip_spaces(line);
        bool marked = fixed && has_fixed_mark(line, 0);
        if (*first == '\n')
            continue;
        if (*first == '#' && !marked)
            source->lines[lex.line].code = true;
        else if (((*line | 32) == 'c' || *line == '*') && (fixed || line[1] == '$'))
            take_comment(&lex, line, line + 1, true);
        else if (*first == '!' && !marked)
            take_comment(&lex, line, first + 1, fixed);
        else if (fixed)
            take_fixed(&lex, line, 0);
        else
            take_statement(&lex, line, false);
    }
}
