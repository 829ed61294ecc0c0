#include "tools/codestat/signs.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

static const char WILDCARDS[] = "*?[\\";

static ew_status check_pattern(ew_sign sign, const char *text, ew_error *error) {
    for (const char *at = text; *at; at++)
        if (*at < ' ' || *at > '~' || at - text >= EW_LONGEST_NAME)
            return EW_FAIL(error, EW_BAD_INPUT, "a pattern is at most %d characters of ASCII",
                           EW_LONGEST_NAME);
    const char *rule = NULL;
    if (strcspn(text, WILDCARDS) < 2)
        rule = "must start with two plain characters, as in 'my_*'";
    else if (sign >= EW_SIGN_EXTENSION && *text != '.')
        rule = "must start with a point, as in '.hip'";
    else if (sign == EW_SIGN_TYPE && !strstr(text, "::"))
        rule = "needs its namespace, as in 'sycl::*'";
    else if (sign == EW_SIGN_LAUNCH && strcmp(text, "<<<") != 0)
        rule = "is no launch; only '<<<' is";
    else if (sign < EW_SIGN_LAUNCH && sign != EW_SIGN_TYPE && strpbrk(text, " #(:"))
        rule = "must be one word, as in 'omp' or 'MPI_*'; a name with :: belongs to the types";
    return rule ? EW_FAIL(error, EW_BAD_INPUT, "the pattern '%s' %s", text, rule) : EW_OK;
}

static ew_status add_pattern(ew_signs *signs, size_t framework, ew_sign sign, const char *text,
                             ew_error *error) {
    size_t size = strlen(text) + 1;
    ew_sign_pattern *pattern = ew_arena_allocate(&signs->memory, sizeof *pattern + size, 1);
    if (!pattern)
        return EW_FAIL_MEMORY(error);
    const ew_sign_pattern **first =
        sign == EW_SIGN_QUOTED_KERNEL ? &signs->quoted : &signs->buckets[sign][ew_bucket_of(text)];
    *pattern = (ew_sign_pattern){*first, 1U << framework, strcspn(text, WILDCARDS)};
    memcpy(pattern->text, text, size);
    *first = pattern;
    return EW_OK;
}

static ew_status place_of(ew_signs *signs, const ew_framework *framework, size_t *place,
                          ew_error *error) {
    for (*place = 0; *place < signs->count; ++*place)
        if (strcasecmp(signs->names[*place], framework->name) == 0)
            return EW_OK;
    if (signs->count == EW_MOST_FRAMEWORKS)
        return EW_FAIL(error, EW_BAD_INPUT, "at most %d frameworks can be counted at once",
                       EW_MOST_FRAMEWORKS);
    signs->names[*place] = ew_arena_format(&signs->memory, "%s", framework->name);
    signs->titles[*place] = ew_arena_format(&signs->memory, "%s",
                                            framework->title ? framework->title : framework->name);
    if (!signs->names[*place] || !signs->titles[*place])
        return EW_FAIL_MEMORY(error);
    signs->count++;
    return EW_OK;
}

ew_status ew_signs_add(ew_signs *signs, const ew_framework *framework, ew_error *error) {
    if (!framework->name || !*framework->name)
        return EW_FAIL(error, EW_BAD_INPUT, "a framework needs a name");
    for (ew_sign sign = 0; sign < EW_SIGNS; sign++)
        for (const char *const *text = framework->signs[sign]; text && *text; text++)
            EW_TRY(check_pattern(sign, *text, error));
    size_t place;
    EW_TRY(place_of(signs, framework, &place, error));
    for (ew_sign sign = 0; sign < EW_SIGNS; sign++)
        for (const char *const *text = framework->signs[sign]; text && *text; text++)
            EW_TRY(add_pattern(signs, place, sign, *text, error));
    return EW_OK;
}

static bool matches(const ew_sign_pattern *pattern, const char *word, size_t length,
                    bool any_case) {
    size_t plain = pattern->plain;
    if (length < plain || (any_case ? strncasecmp(word, pattern->text, plain)
                                    : memcmp(word, pattern->text, plain)) != 0)
        return false;
    if (!pattern->text[plain])
        return length == plain;
    char rest[EW_LONGEST_NAME + 1];
    memcpy(rest, word + plain, length - plain);
    rest[length - plain] = '\0';
    return fnmatch(pattern->text + plain, rest, any_case ? FNM_CASEFOLD : 0) == 0;
}

unsigned ew_signs_find(const ew_signs *signs, ew_sign sign, const char *word, size_t length,
                       bool any_case) {
    unsigned found = 0;
    if (length < 2 || length > EW_LONGEST_NAME)
        return 0;
    for (const ew_sign_pattern *each = signs->buckets[sign][ew_bucket_of(word)]; each;
         each = each->next)
        if (!(found & each->framework) && matches(each, word, length, any_case))
            found |= each->framework;
    return found;
}

unsigned ew_signs_find_quoted(const ew_signs *signs, const char *text, size_t length) {
    unsigned found = 0;
    for (const ew_sign_pattern *each = signs->quoted; each; each = each->next) {
        const char *at = memmem(text, length, each->text, strlen(each->text));
        if (at && memchr(at, '{', length - (size_t)(at - text)))
            found |= each->framework;
    }
    return found;
}
