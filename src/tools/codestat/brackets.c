/* Pairs brackets in text that has not been preprocessed. Each branch of an #if starts from the
 * brackets that were open before it, and a directive's own brackets stay within it. */
#include <stdlib.h>

#include "base/memory.h"
#include "tools/codestat/source.h"

enum { DEEPEST_CONDITION = 128 };

/* The innermost open bracket of each shape. The stacks are chains, so a copy of this saves them. */
typedef struct nesting {
    uint32_t round, curly;
    uint32_t blocks;
} nesting;

typedef struct condition {
    nesting before, after;
    bool dead;    /* the current branch is that of #if 0 */
    bool settled; /* a live branch has ended, and given `after` */
} condition;

typedef struct pairing {
    ew_codestat_source *source;
    uint32_t *outer; /* for each open bracket, the one around it */
    nesting now, outside_directive;
    condition conditions[DEEPEST_CONDITION];
    size_t depth;
} pairing;

static bool opens_block(const ew_codestat_source *source, size_t at) {
    const ew_source_token *tokens = source->tokens;
    if (tokens[at - 1].type == EW_TOKEN_STRING)
        return false;
    while (--at && (tokens[at].type == EW_TOKEN_WORD || tokens[at].type == EW_TOKEN_SCOPE))
        if (ew_token_is(source, at, "namespace"))
            return false;
    return true;
}

static void open_bracket(pairing *pairs, uint32_t *innermost, uint32_t at) {
    pairs->outer[at] = *innermost;
    *innermost = at;
}

static void close_bracket(pairing *pairs, uint32_t *innermost, uint32_t at) {
    if (!*innermost)
        return;
    pairs->source->tokens[*innermost].partner = at;
    pairs->source->tokens[at].partner = *innermost;
    *innermost = pairs->outer[*innermost];
}

static void end_branch(pairing *pairs, condition *open) {
    if (!open->dead && !open->settled) {
        open->after = pairs->now;
        open->settled = true;
    }
    open->dead = false;
    pairs->now = open->before;
}

static void follow_condition(pairing *pairs, size_t word) {
    const ew_codestat_source *source = pairs->source;
    const ew_source_token *next = &source->tokens[word + 1];
    const char *name = source->plain + source->tokens[word].start;
    if (source->tokens[word].type != EW_TOKEN_WORD)
        return;
    if (strncmp(name, "if", 2) == 0) {
        bool dead = next->length == 1 && source->plain[next->start] == '0';
        if (pairs->depth++ < DEEPEST_CONDITION)
            pairs->conditions[pairs->depth - 1] = (condition){.before = pairs->now, .dead = dead};
        return;
    }
    bool ending = ew_token_is(source, word, "endif");
    if (!pairs->depth || (!ending && strncmp(name, "el", 2) != 0))
        return;
    if (pairs->depth <= DEEPEST_CONDITION) {
        condition *open = &pairs->conditions[pairs->depth - 1];
        end_branch(pairs, open);
        if (ending && open->settled)
            pairs->now = open->after;
    }
    pairs->depth -= ending;
}

static void take(pairing *pairs, uint32_t at) {
    nesting *now = &pairs->now;
    pairs->source->tokens[at].in_block = now->blocks > 0;
    switch (pairs->source->tokens[at].type) {
    case '(':
        open_bracket(pairs, &now->round, at);
        break;
    case ')':
        close_bracket(pairs, &now->round, at);
        break;
    case '{':
        open_bracket(pairs, &now->curly, at);
        now->blocks += now->blocks || opens_block(pairs->source, at);
        break;
    case '}':
        close_bracket(pairs, &now->curly, at);
        now->blocks -= now->blocks > 0;
        break;
    case EW_TOKEN_DIRECTIVE:
        follow_condition(pairs, at + 1);
        pairs->outside_directive = *now;
        *now = (nesting){0};
        break;
    case EW_TOKEN_END:
        *now = pairs->outside_directive;
        break;
    default:
        break;
    }
}

bool ew_source_pair_brackets(ew_codestat_source *source) {
    pairing pairs = {.source = source, .outer = ew_allocate(source->token_count, sizeof(uint32_t))};
    if (!pairs.outer)
        return false;
    for (uint32_t at = 1; at < source->token_count; at++)
        take(&pairs, at);
    free(pairs.outer);
    return true;
}
