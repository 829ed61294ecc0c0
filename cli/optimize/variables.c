#include "cli/optimize/variables.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/strings/number.h"

size_t count_items(const char *list) {
    size_t count = list != NULL;
    for (; list && *list; list++)
        count += *list == ',';
    return count;
}

static double number_in(ew_text text) {
    return ew_number_parse(ew_text_trim(text), '.');
}

static bool holds(ew_text text, char letter) {
    return memchr(text.start, letter, text.length) != NULL;
}

static const char *copy_word(ew_text text, ew_arena *arena) {
    text = ew_text_trim(text);
    char *word = ew_arena_allocate(arena, text.length + 1, 1);
    return word ? memcpy(word, text.start, text.length) : NULL;
}

static double category_in(ew_text text, const ew_variable *variable) {
    for (uint32_t i = 0; i < variable->category_count; i++)
        if (ew_text_is(text, variable->categories[i]))
            return i;
    return NAN;
}

ew_status read_numbers(const char *option, const char *list, size_t count, const char *each,
                       const ew_variable *described, ew_arena *arena, const double **numbers,
                       ew_error *error) {
    if (count_items(list) != count)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s needs a number for each %s, with commas between: %zu, not %zu", option,
                       each, count, count_items(list));
    double *values = ew_arena_allocate(arena, count, sizeof *values);
    if (!(*numbers = values))
        return EW_FAIL_MEMORY(error);
    ew_text rest = ew_text_of(list);
    for (size_t i = 0; i < count; i++) {
        ew_text item = ew_text_cut(&rest, ',');
        bool is_word = described && described[i].category_count;
        values[i] = is_word ? category_in(ew_text_trim(item), &described[i]) : number_in(item);
        if (!isfinite(values[i]))
            return EW_FAIL(error, EW_BAD_INPUT, "%s needs %s, not '%s'", option,
                           is_word ? "a category that the bounds list" : "numbers",
                           ew_show_text(item).text);
    }
    return EW_OK;
}

typedef struct variable_item {
    ew_variable described;
    double lower, upper;
    bool integer;
} variable_item;

static ew_status read_categories(ew_text list, variable_item *item, ew_arena *arena,
                                 ew_error *error) {
    uint32_t count = 1;
    for (size_t i = 0; i < list.length; i++)
        count += list.start[i] == '/';
    const char **words = ew_arena_allocate(arena, count, sizeof *words);
    for (size_t i = 0; i < count; i++)
        if (!words || !(words[i] = copy_word(ew_text_cut(&list, '/'), arena)))
            return EW_FAIL_MEMORY(error);
    item->described.categories = words;
    item->described.category_count = count;
    item->upper = count - 1;
    item->integer = true;
    return EW_OK;
}

static ew_status read_item(ew_text text, variable_item *item, ew_arena *arena, ew_error *error) {
    ew_text rest = text;
    *item = (variable_item){0};
    if (holds(rest, '=') && !(item->described.name = copy_word(ew_text_cut(&rest, '='), arena)))
        return EW_FAIL_MEMORY(error);
    bool is_sound = !item->described.name || *item->described.name;
    if (is_sound && holds(rest, '/') && !holds(rest, ':'))
        return read_categories(rest, item, arena, error);
    item->lower = number_in(ew_text_cut(&rest, ':'));
    item->upper = number_in(ew_text_cut(&rest, ':'));
    while (is_sound && rest.length > 0) {
        ew_text word = ew_text_trim(ew_text_cut(&rest, ':'));
        bool is_log = ew_text_is_like(word, "log"), is_integer = ew_text_is_like(word, "int");
        item->described.log |= is_log;
        item->integer |= is_integer;
        is_sound = is_log || is_integer;
    }
    if (is_sound && isfinite(item->lower) && isfinite(item->upper))
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "--bounds needs LO:HI with finite numbers, such as -5:5.5, rate=1e-6:1:log, "
                   "n=1:9:int or solver=cg/lu, not '%s'",
                   ew_show_text(text).text);
}

static ew_status read_bounds(const char *list, ew_optimize_problem *problem, bool *integer,
                             ew_arena *arena, ew_error *error) {
    size_t variables = problem->variables, count = count_items(list);
    if (count != 1 && count != variables)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--bounds needs one LO:HI for all variables or one for each: %zu, not %zu",
                       variables, count);
    double *lower = ew_arena_allocate(arena, 2 * variables, sizeof *lower);
    ew_variable *described = NULL;
    if (!lower)
        return EW_FAIL_MEMORY(error);
    ew_text rest = ew_text_of(list);
    variable_item item = {0};
    for (size_t i = 0; i < variables; i++) {
        if (i < count)
            EW_TRY(read_item(ew_text_cut(&rest, ','), &item, arena, error));
        bool is_plain = !item.described.name && !item.described.log && !item.described.categories;
        if (!is_plain && !described &&
            !(described = ew_arena_allocate(arena, variables, sizeof *described)))
            return EW_FAIL_MEMORY(error);
        if (described)
            described[i] = item.described;
        lower[i] = item.lower;
        lower[variables + i] = item.upper;
        integer[i] = item.integer;
    }
    problem->lower = lower;
    problem->upper = lower + variables;
    problem->described = described;
    return EW_OK;
}

static ew_status read_integers(const char *list, uint32_t variables, bool *integer,
                               ew_error *error) {
    ew_text rest = ew_text_of(list);
    for (size_t count = count_items(list); count > 0; count--) {
        ew_text item = ew_text_trim(ew_text_cut(&rest, ',')), end = item;
        bool all = ew_text_is_like(item, "all"), range = memchr(item.start, '-', item.length);
        double first = all ? 1 : number_in(ew_text_cut(&end, '-'));
        double last = all ? variables : range ? number_in(end) : first;
        if (!(first >= 1 && first <= last && last <= variables) || first != floor(first) ||
            last != floor(last))
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "--integers needs all, or variables from 1 to %u such as 1,3-5, not '%s'",
                variables, ew_show_text(item).text);
        memset(integer + (size_t)first - 1, true, (size_t)(last - first) + 1);
    }
    return EW_OK;
}

ew_status read_variables(const char *bounds, const char *integers, ew_optimize_problem *problem,
                         ew_arena *arena, ew_error *error) {
    bool *integer = ew_arena_allocate(arena, problem->variables, sizeof *integer);
    if (!(problem->integer = integer))
        return EW_FAIL_MEMORY(error);
    if (bounds)
        EW_TRY(read_bounds(bounds, problem, integer, arena, error));
    return integers ? read_integers(integers, problem->variables, integer, error) : EW_OK;
}
