/* Finds the signs among the tokens, and marks the lines that each covers. */
#include "base/memory.h"
#include "tools/codestat/source.h"

enum { LONGEST_CONFIGURATION = 256 }; /* tokens between <<< and >>> */

typedef struct span {
    uint32_t first, end;
} span;

typedef struct marker {
    ew_codestat_source *source;
    const ew_source_token *tokens;
    const ew_signs *signs;
    unsigned used;
    /* These keep nested and unclosed constructs from being gone over again and again. */
    span marked[EW_LINE_KINDS][EW_MOST_FRAMEWORKS];
    size_t kernels_seen, lambdas_seen, types_seen;
} marker;

static void mark(marker *marks, ew_line_kind kind, unsigned frameworks, size_t from, size_t to) {
    span wanted = {marks->tokens[from].line, marks->tokens[to].last_line + 1};
    for (; frameworks; frameworks &= frameworks - 1) {
        int framework = __builtin_ctz(frameworks);
        span *done = &marks->marked[kind][framework];
        if (wanted.first < done->first || wanted.first > done->end)
            *done = (span){wanted.first, wanted.first};
        for (; done->end < wanted.end; done->end++)
            marks->source->lines[done->end].frameworks[kind] |= 1U << framework;
    }
}

static inline unsigned find(const marker *marks, ew_sign sign, size_t at) {
    const ew_source_token *token = &marks->tokens[at];
    const char *word = marks->source->plain + token->start;
    if (!marks->signs->buckets[sign][ew_bucket_of(word)])
        return 0;
    return ew_signs_find(marks->signs, sign, word, token->length, marks->source->fortran);
}

/* HIP shares CUDA's words. They go to the frameworks that the file uses, or else to the first. */
static unsigned owners(const marker *marks, unsigned frameworks) {
    return frameworks & marks->used ? frameworks & marks->used : frameworks & -frameworks;
}

static void mark_use(marker *marks, ew_line_kind kind, unsigned frameworks, size_t from,
                     size_t to) {
    marks->used |= frameworks;
    mark(marks, kind, frameworks, from, to);
}

/* The closing parenthesis of the arguments that start at `at`; 0 if none start there. */
static size_t arguments_end(const marker *marks, size_t at) {
    const ew_source_token *token = &marks->tokens[ew_past_template(marks->source, at)];
    return token->type != '(' ? 0 : token->partner ? token->partner : at;
}

static void take_directive(marker *marks, size_t at) {
    if (ew_token_is(marks->source, at + 1, "pragma")) {
        mark_use(marks, EW_LINE_DIRECTIVE, find(marks, EW_SIGN_DIRECTIVE, at + 2), at,
                 marks->tokens[at].partner);
    } else if (ew_token_is(marks->source, at + 1, "include")) {
        const ew_source_token *name = &marks->tokens[at + 2];
        if (name->type == EW_TOKEN_STRING && name->length > 2)
            marks->used |=
                ew_signs_find(marks->signs, EW_SIGN_HEADER, marks->source->plain + name->start + 1,
                              name->length - 2, false);
    }
}

/* _Pragma("omp for"), __pragma(omp for) or _Pragma(QUOTE(omp for)). */
static void take_pragma_operator(marker *marks, size_t at) {
    const ew_source_token *first = &marks->tokens[at + 2];
    if (first->type == EW_TOKEN_WORD && first[1].type == '(')
        first += 2;
    else if (first->type == EW_TOKEN_WORD && first[1].type == EW_TOKEN_STRING)
        first++;
    const char *word = marks->source->plain + first->start;
    while (*word == '"' || ew_is_space(*word))
        word++;
    size_t length = 0;
    while (first->length && ew_is_word_part(word[length]))
        length++;
    mark_use(marks, EW_LINE_DIRECTIVE,
             ew_signs_find(marks->signs, EW_SIGN_DIRECTIVE, word, length, false), at,
             arguments_end(marks, at + 1));
}

/* Covers cl::Platform::get(...), cl::Buffer input(...) and a bare cl::Event alike. */
static void take_type(marker *marks, size_t at) {
    const ew_source_token *tokens = marks->tokens;
    size_t length = tokens[at].length + 2 + tokens[at + 2].length;
    char name[EW_LONGEST_NAME];
    if (length > sizeof name || tokens[at + 2].type != EW_TOKEN_WORD || at < marks->types_seen)
        return;
    char *next = mempcpy(name, marks->source->plain + tokens[at].start, tokens[at].length);
    memcpy(mempcpy(next, "::", 2), marks->source->plain + tokens[at + 2].start,
           tokens[at + 2].length);
    unsigned frameworks = ew_signs_find(marks->signs, EW_SIGN_TYPE, name, length, false);
    if (!frameworks)
        return;
    size_t last = at + 2;
    while (tokens[last + 1].type == EW_TOKEN_SCOPE && tokens[last + 2].type == EW_TOKEN_WORD)
        last += 2;
    marks->types_seen = last;
    size_t after = ew_past_template(marks->source, last + 1);
    size_t end = arguments_end(marks, after + (tokens[after].type == EW_TOKEN_WORD));
    mark_use(marks, EW_LINE_CALL, frameworks, at, end ? end : last);
}

static void take_word(marker *marks, size_t at) {
    const ew_codestat_source *source = marks->source;
    char next = marks->tokens[at + 1].type;
    if (next == EW_TOKEN_SCOPE && !source->fortran) {
        take_type(marks, at);
    } else if (next == '(' &&
               (ew_token_is(source, at, "_Pragma") || ew_token_is(source, at, "__pragma"))) {
        take_pragma_operator(marks, at);
    } else if (next == '(' || next == '<' || source->fortran) {
        unsigned frameworks = find(marks, EW_SIGN_CALL, at);
        size_t end = frameworks ? arguments_end(marks, at + 1) : 0;
        if (frameworks && !end && source->fortran && ew_token_is(source, at - 1, "call"))
            end = at;
        if (end && !ew_is_declared(source, at))
            mark_use(marks, EW_LINE_CALL, frameworks, at, end);
    }
}

/* The first pass: signs that need no context, and show which frameworks the file uses. */
static void take_plain_sign(marker *marks, size_t at) {
    char type = marks->tokens[at].type;
    if (type == EW_TOKEN_WORD) {
        take_word(marks, at);
    } else if (type == EW_TOKEN_DIRECTIVE) {
        take_directive(marks, at);
    } else if (type == EW_TOKEN_SENTINEL) {
        unsigned frameworks = find(marks, EW_SIGN_DIRECTIVE, at);
        marks->source->lines[marks->tokens[at].line].code |= frameworks != 0;
        mark_use(marks, EW_LINE_DIRECTIVE, frameworks, at, at);
    }
}

static void take_kernel(marker *marks, unsigned frameworks, size_t at) {
    const ew_codestat_source *source = marks->source;
    if (!frameworks || at < marks->kernels_seen)
        return;
    size_t end = source->fortran ? ew_fortran_kernel_end(source, at, &marks->kernels_seen)
                                 : ew_c_kernel_end(source, at, &marks->kernels_seen);
    if (end)
        mark(marks, EW_LINE_KERNEL, owners(marks, frameworks), ew_declaration_start(source, at),
             end);
}

static void take_attributes(marker *marks, size_t at) {
    unsigned frameworks = 0;
    for (size_t i = at + 2; marks->tokens[i].type == EW_TOKEN_WORD; i += 2) {
        frameworks |= find(marks, EW_SIGN_KERNEL_ATTRIBUTE, i);
        if (marks->tokens[i + 1].type != ',')
            break;
    }
    take_kernel(marks, frameworks, at);
}

static void take_lambdas(marker *marks, unsigned frameworks, size_t at) {
    const ew_source_token *tokens = marks->tokens;
    size_t end = frameworks && at > marks->lambdas_seen ? arguments_end(marks, at + 1) : 0;
    if (!end)
        return;
    mark(marks, EW_LINE_CALL, frameworks, at, end);
    for (bool captured = false; at < end; at++) {
        captured |= tokens[at].type == '[' && tokens[at - 1].type != EW_TOKEN_WORD;
        if (captured && tokens[at].type == '{' && tokens[at].partner) {
            mark(marks, EW_LINE_KERNEL, frameworks, at, tokens[at].partner);
            at = tokens[at].partner;
        }
    }
    marks->lambdas_seen = at;
}

static void take_launch(marker *marks, size_t at) {
    const ew_source_token *tokens = marks->tokens;
    if (tokens[at - 1].type != EW_TOKEN_WORD && !strchr(">)]", tokens[at - 1].type))
        return;
    if (at == 1 || ew_token_is(marks->source, at - 1, "operator"))
        return;
    size_t run = 0, end = at + 1;
    for (; run < 3 || tokens[end].type == '>'; end++) {
        if (!tokens[end].type || tokens[end].type == ';' || end > at + LONGEST_CONFIGURATION)
            return;
        run = tokens[end].type == '>' ? run + 1 : 0;
    }
    mark(marks, EW_LINE_CALL, owners(marks, find(marks, EW_SIGN_LAUNCH, at)), at - 1,
         ew_max(end - 1, arguments_end(marks, end)));
}

/* A kernel is often a row of strings, or an array of them. Returns the last. */
static size_t take_strings(marker *marks, size_t at) {
    const ew_source_token *tokens = marks->tokens;
    size_t last = at;
    while (tokens[last + 1].type == EW_TOKEN_STRING ||
           (tokens[last + 1].type == ',' && tokens[last + 2].type == EW_TOKEN_STRING))
        last++;
    unsigned frameworks =
        ew_signs_find_quoted(marks->signs, marks->source->plain + tokens[at].start,
                             tokens[last].start + tokens[last].length - tokens[at].start);
    mark(marks, EW_LINE_QUOTED_KERNEL, owners(marks, frameworks), at, last);
    return last;
}

static void take_dependent_word(marker *marks, size_t at) {
    if (marks->source->fortran) {
        if (ew_token_is(marks->source, at, "attributes") && marks->tokens[at + 1].type == '(')
            take_attributes(marks, at);
        return;
    }
    take_kernel(marks, find(marks, EW_SIGN_KERNEL, at), at);
    if (!marks->used)
        return;
    take_lambdas(marks, find(marks, EW_SIGN_KERNEL_CALL, at) & marks->used, at);
    if (marks->tokens[at - 1].type == EW_TOKEN_MEMBER) {
        size_t end = arguments_end(marks, at + 1);
        if (end)
            mark(marks, EW_LINE_CALL, find(marks, EW_SIGN_METHOD, at) & marks->used, at, end);
    }
}

void ew_mark_frameworks(ew_codestat_source *source, const ew_signs *signs, unsigned used) {
    marker marks = {.source = source, .tokens = source->tokens, .signs = signs, .used = used};
    for (size_t at = 1; at < source->token_count; at++)
        take_plain_sign(&marks, at);
    for (size_t at = 1; at < source->token_count; at++) {
        char type = source->tokens[at].type;
        if (type == EW_TOKEN_WORD)
            take_dependent_word(&marks, at);
        else if (type == EW_TOKEN_LAUNCH)
            take_launch(&marks, at);
        else if (type == EW_TOKEN_STRING)
            at = take_strings(&marks, at);
    }
}
