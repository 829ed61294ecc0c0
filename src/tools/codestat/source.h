/* One file, as lines and tokens. Both languages give the same tokens, and the rules mark lines. */
#ifndef EW_TOOLS_CODESTAT_SOURCE_H
#define EW_TOOLS_CODESTAT_SOURCE_H

#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "tools/codestat/signs.h"

/* Any other token is one character, which is its type. */
enum {
    EW_TOKEN_EDGE = 0, /* stands before the first token and after the last */
    EW_TOKEN_WORD = 'a',
    EW_TOKEN_NUMBER = '0',
    EW_TOKEN_STRING = '"',
    EW_TOKEN_SCOPE = 'S',     /* :: */
    EW_TOKEN_MEMBER = '.',    /* also -> */
    EW_TOKEN_LAUNCH = 'L',    /* <<< */
    EW_TOKEN_DIRECTIVE = 'D', /* the # that starts one; its partner is its end */
    EW_TOKEN_END = '\n',      /* of a directive */
    EW_TOKEN_SENTINEL = 'F',  /* the word after !$, for a whole line of Fortran */
};

typedef struct ew_source_token {
    uint32_t start, length; /* in the plain text */
    uint32_t line, last_line;
    uint32_t partner; /* the matching bracket, or 0 */
    char type;
    bool in_directive;
    bool in_block; /* inside braces, other than those of a namespace or extern "C" */
} ew_source_token;

typedef enum ew_language {
    EW_NO_LANGUAGE,
    EW_LANGUAGE_C,
    EW_LANGUAGE_FREE_FORTRAN,
    EW_LANGUAGE_FIXED_FORTRAN
} ew_language;

/* Where a line starts in the plain text. */
typedef struct ew_plain_line {
    uint32_t start;
    bool spliced; /* a backslash joined it to the next */
} ew_plain_line;

/* Zero is empty. The arrays are kept from file to file. */
typedef struct ew_codestat_source {
    bool fortran;
    char *plain; /* the text with LF alone, less C's splices; an LF and NULs follow it */
    size_t size, plain_capacity;
    ew_source_line *lines;
    ew_plain_line *plain_lines; /* one more than the lines */
    size_t line_count, line_capacity, plain_line_capacity;
    ew_source_token *tokens;
    size_t token_count, token_capacity;
    bool lacks_memory;
} ew_codestat_source;

/* Each is false without memory. */
bool ew_source_load(ew_codestat_source *source, const char *text, size_t size,
                    ew_language language);
bool ew_source_pair_brackets(ew_codestat_source *source);
void ew_source_free(ew_codestat_source *source);

/* These fill in the tokens, and say which lines are code. */
void ew_lex_c(ew_codestat_source *source);
void ew_lex_fortran(ew_codestat_source *source, bool fixed);

/* `used` has the frameworks that the file's name shows. */
void ew_mark_frameworks(ew_codestat_source *source, const ew_signs *signs, unsigned used);

/* The last token of the kernel that the word at `at` marks; 0 if it marks no definition. Either way
 * `*seen` is how far the search went. */
size_t ew_c_kernel_end(const ew_codestat_source *source, size_t at, size_t *seen);
size_t ew_fortran_kernel_end(const ew_codestat_source *source, size_t at, size_t *seen);
/* The first token of the declaration that holds `at`. */
size_t ew_declaration_start(const ew_codestat_source *source, size_t at);
/* Whether the name at `at` is being declared, not called. */
bool ew_is_declared(const ew_codestat_source *source, size_t at);
/* The token after the template's arguments that start at `at`; `at` itself if none do. */
size_t ew_past_template(const ew_codestat_source *source, size_t at);

/* One token's room is always kept for the edge. */
static inline void ew_source_push(ew_codestat_source *source, ew_source_token token) {
    size_t needed = source->token_count + 2;
    if (needed <= source->token_capacity ||
        (!source->lacks_memory && EW_RESERVE(source->tokens, source->token_capacity, needed)))
        source->tokens[source->token_count++] = token;
    else
        source->lacks_memory = true;
}

static inline bool ew_is_word_part(char letter) {
    static const bool parts[256] = {['a' ... 'z'] = true, ['A' ... 'Z'] = true,
                                    ['0' ... '9'] = true, ['_'] = true,
                                    ['$'] = true,         [128 ... 255] = true};
    return parts[(unsigned char)letter];
}

static inline bool ew_is_space(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v';
}

static inline bool ew_token_is(const ew_codestat_source *source, size_t at, const char *word) {
    const ew_source_token *token = &source->tokens[at];
    const char *text = source->plain + token->start;
    return token->type == EW_TOKEN_WORD && token->length == strlen(word) &&
           (source->fortran ? strncasecmp(text, word, token->length)
                            : memcmp(text, word, token->length)) == 0;
}

#endif
