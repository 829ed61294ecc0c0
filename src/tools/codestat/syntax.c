/* The little grammar that the rules need: where functions start and end. */
#include "tools/codestat/source.h"

enum { LONGEST_TEMPLATE = 64 }; /* tokens */

static bool is_any(const ew_codestat_source *source, size_t at, const char *const *words) {
    for (; *words; words++)
        if (ew_token_is(source, at, *words))
            return true;
    return false;
}

/* A brace that only some branch of an #if opens has no partner; the next one may. */
size_t ew_c_kernel_end(const ew_codestat_source *source, size_t at, size_t *seen) {
    const ew_source_token *tokens = source->tokens;
    bool parameters = false, initialisers = false;
    for (at++; tokens[at].type && !strchr(";})\n", tokens[at].type); at++) {
        char type = tokens[at].type, before = tokens[at - 1].type;
        bool member = initialisers && (before == EW_TOKEN_WORD || before == '>');
        if (type == '{' && !member && tokens[at].partner) {
            *seen = at;
            return parameters && before != '=' ? tokens[at].partner : 0;
        }
        parameters |= type == '(';
        initialisers |= type == ':' && parameters;
        if (tokens[at].partner > at)
            at = tokens[at].partner;
    }
    *seen = at;
    return 0;
}

size_t ew_fortran_kernel_end(const ew_codestat_source *source, size_t at, size_t *seen) {
    static const char *const procedures[] = {"subroutine", "function", NULL};
    static const char *const ends[] = {"endsubroutine", "endfunction", NULL};
    const ew_source_token *tokens = source->tokens;
    size_t depth = 0; /* interfaces and inner procedures nest */
    for (; tokens[at].type && (depth || tokens[at].type != ';'); at++) {
        bool first = tokens[at - 1].type == ';' ||
                     (tokens[at - 1].type == EW_TOKEN_NUMBER && tokens[at - 2].type == ';');
        char next = tokens[at + 1].type;
        bool ending = first && (is_any(source, at, ends) ||
                                (ew_token_is(source, at, "end") &&
                                 (!next || next == ';' || next == EW_TOKEN_SENTINEL ||
                                  is_any(source, at + 1, procedures))));
        if (ending && depth && --depth == 0)
            return *seen = at;
        depth += next == EW_TOKEN_WORD && is_any(source, at, procedures) &&
                 !ew_token_is(source, at - 1, "end");
    }
    *seen = at;
    return 0;
}

size_t ew_declaration_start(const ew_codestat_source *source, size_t at) {
    const ew_source_token *tokens = source->tokens;
    for (;; at--) {
        const ew_source_token *before = &tokens[at - 1];
        if (!before->type || strchr(";{}(]:\nD", before->type))
            return at;
        if (before->type != ')')
            continue;
        /* A line that ends like this is more often a macro of its own than an attribute. */
        if (!before->partner || before->line < tokens[at].line)
            return at;
        at = before->partner + 1;
    }
}

bool ew_is_declared(const ew_codestat_source *source, size_t at) {
    static const char *const verbs[] = {"and",  "call",   "co_await", "co_return", "do",
                                        "else", "if",     "not",      "or",        "return",
                                        "stop", "sizeof", "throw",    NULL};
    const ew_source_token *tokens = source->tokens;
    size_t before = at - 1;
    if (source->fortran)
        return tokens[before].type == EW_TOKEN_SCOPE ||
               (tokens[before].type == EW_TOKEN_WORD && !is_any(source, before, verbs));
    if (tokens[at].in_directive)
        return ew_token_is(source, before, "define");
    /* Inside a function, the word before may be a macro that needs no semicolon. */
    if (tokens[at].in_block)
        return false;
    while (tokens[before].type == '*')
        before--;
    return tokens[before].type == EW_TOKEN_WORD && !is_any(source, before, verbs) &&
           tokens[before - 1].type != '=';
}

size_t ew_past_template(const ew_codestat_source *source, size_t at) {
    size_t depth = 0;
    for (size_t end = at; source->tokens[at].type == '<' && end < at + LONGEST_TEMPLATE; end++) {
        char type = source->tokens[end].type;
        if (!type || strchr(";{}\n", type))
            break;
        depth += type == '<';
        if (type == '>' && --depth == 0)
            return end + 1;
    }
    return at;
}
