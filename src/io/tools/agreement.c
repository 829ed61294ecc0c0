#include "io/tools/agreement.h"

#include <math.h>
#include <stdlib.h>

#include "io/number.h"

typedef struct reader {
    FILE *stream;
    char *line;
    size_t capacity, length, number;
    bool binary;
} reader;

typedef struct piece {
    ew_text text;
    bool number, whole;
} piece;

static bool matches(const regex_t *pattern, const char *line) {
    return regexec(pattern, line, 0, NULL, 0) == 0;
}

static bool next_line(reader *from, const ew_output_rules *rules) {
    for (ssize_t length; (length = getline(&from->line, &from->capacity, from->stream)) > 0;) {
        from->number++;
        from->length = (size_t)length;
        from->binary = strlen(from->line) < from->length;
        if (from->binary)
            return true;
        while (from->length && strchr(" \t\r\n", from->line[from->length - 1]))
            from->line[--from->length] = '\0';
        if (from->length && (!rules->only || matches(rules->only, from->line)) &&
            !(rules->ignored && matches(rules->ignored, from->line)))
            return true;
    }
    return false;
}

static const char *digits_end(const char *at) {
    while (ew_is_digit(*at))
        at++;
    return at;
}

static const char *signed_start(const char *at) {
    return at + (*at == '-' || *at == '+');
}

/* A number, a word or one other byte; empty at the end of the line. */
static piece next_piece(const char **cursor) {
    const char *start = *cursor + strspn(*cursor, " \t"), *end = signed_start(start);
    piece found = {.number = ew_is_digit(end[*end == '.'])};
    if (found.number) {
        const char *whole_end = end = digits_end(end);
        if (*end == '.')
            end = digits_end(end + 1);
        if (ew_fold_case(*end) == 'e' && ew_is_digit(*signed_start(end + 1)))
            end = digits_end(signed_start(end + 1));
        found.whole = end == whole_end;
    } else {
        for (end = start; ew_is_letter(*end) || ew_is_digit(*end) || *end == '_';)
            end++;
        end += end == start && *end;
    }
    *cursor = end;
    found.text = (ew_text){start, (size_t)(end - start)};
    return found;
}

/* Leaves in `gap` the relative difference of two numbers that a tolerance could bridge. */
static bool pieces_agree(piece one, piece other, const ew_output_rules *rules, double *gap) {
    *gap = 0;
    if (one.text.length == other.text.length &&
        memcmp(one.text.start, other.text.start, one.text.length) == 0)
        return true;
    if (!one.number || !other.number)
        return false;
    double first = ew_number_parse(one.text, '.'), second = ew_number_parse(other.text, '.');
    if (!isfinite(first) || !isfinite(second))
        return false;
    if (one.whole && other.whole)
        return first == second && fabs(first) < 0x1p53;
    if (first != second)
        *gap = fabs(first - second) / fmax(fabs(first), fabs(second));
    return *gap <= rules->tolerance || fabs(first - second) <= rules->absolute_tolerance;
}

static void compare_lines(const reader *wanted, const reader *given, const ew_output_rules *rules,
                          ew_agreement *found) {
    char *said = found->difference;
    size_t room = sizeof found->difference;
    if (wanted->binary || given->binary) {
        if (wanted->length != given->length ||
            memcmp(wanted->line, given->line, given->length) != 0)
            snprintf(said, room, "its bytes differ from the reference's");
        return;
    }
    for (const char *left = wanted->line, *right = given->line; *left || *right;) {
        piece one = next_piece(&left), other = next_piece(&right);
        double gap;
        if (pieces_agree(one, other, rules, &gap)) {
            found->deviation = fmax(found->deviation, gap);
            continue;
        }
        char hint[96] = "";
        if (gap > 0)
            snprintf(hint, sizeof hint, "; that is %.2g apart, and \"tolerance\" is %g", gap,
                     rules->tolerance);
        snprintf(said, room, "line %zu has '%.64s' for the reference's '%.64s', in '%.64s'%s",
                 given->number, ew_show_text(other.text).text, ew_show_text(one.text).text,
                 ew_show(given->line).text, hint);
        return;
    }
}

ew_agreement ew_outputs_compare(FILE *reference, FILE *output, const ew_output_rules *rules) {
    reader wanted = {.stream = reference}, given = {.stream = output};
    ew_agreement found = {0};
    while (!*found.difference) {
        bool expected = next_line(&wanted, rules), present = next_line(&given, rules);
        if (expected && present)
            compare_lines(&wanted, &given, rules, &found);
        else if (expected)
            snprintf(found.difference, sizeof found.difference,
                     "it ends before the reference's line %zu, '%.64s'", wanted.number,
                     ew_show(wanted.line).text);
        else if (present)
            snprintf(found.difference, sizeof found.difference,
                     "line %zu, '%.64s', is past the reference's end", given.number,
                     ew_show(given.line).text);
        else
            break;
        found.lines += !*found.difference;
    }
    free(wanted.line);
    free(given.line);
    return found;
}
