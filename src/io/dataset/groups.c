/* Codes the groups of --group, and names those and the groups that the rules find. */
#include "io/dataset/dataset.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

ew_status ew_compile_pattern(regex_t *pattern, const char *option, const char *expression,
                             ew_error *error) {
    int failure = regcomp(pattern, expression, REG_EXTENDED);
    if (!failure)
        return EW_OK;
    char cause[128];
    regerror(failure, pattern, cause, sizeof cause);
    return EW_FAIL(error, EW_BAD_INPUT, "%s '%s' is not a regular expression: %s", option,
                   ew_show(expression).text, cause);
}

ew_text ew_match_pattern(const regex_t *pattern, const char *text) {
    regmatch_t parts[2];
    if (regexec(pattern, text, EW_COUNT(parts), parts, 0) != 0)
        return (ew_text){0};
    regmatch_t part = parts[parts[1].rm_so >= 0];
    return (ew_text){text + part.rm_so, (size_t)(part.rm_eo - part.rm_so)};
}

static ew_status code_rows(ew_assembly *assembly, const regex_t *pattern, ew_string_set *keys,
                           ew_error *error) {
    ew_grid_column group = assembly->typing.group;
    for (size_t row = 0; row < assembly->typing.rows; row++) {
        size_t own = assembly->typing.kept[row];
        ew_digits digits;
        if (ew_cell_is_missing(ew_column_cell(group, own)))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: the row has no group; fill it in or remove the row",
                           ew_column_place(group, own).text);
        ew_text key = pattern ? ew_text_of(ew_column_text(group, own, &digits))
                              : ew_column_key(group, own, &digits);
        ew_text part = pattern ? ew_match_pattern(pattern, key.start) : key;
        if (!part.start)
            return EW_FAIL(error, EW_BAD_INPUT, "%s: '%s' does not match --group-pattern",
                           ew_column_place(group, own).text, ew_show_text(key).text);
        assembly->typing.groups[row] = ew_string_set_add(keys, part);
        if (assembly->typing.groups[row] == EW_NONE)
            return EW_FAIL_MEMORY(error);
    }
    return EW_OK;
}

/* Fills the groups, and gives their count and the name of the first. */
static ew_status code_groups(ew_assembly *assembly, const char *expression, size_t *count,
                             ew_shown *first, ew_error *error) {
    regex_t pattern;
    if (expression)
        EW_TRY(ew_compile_pattern(&pattern, "--group-pattern", expression, error));
    ew_string_set keys = {0};
    ew_status status = code_rows(assembly, expression ? &pattern : NULL, &keys, error);
    *count = keys.count;
    *first = ew_show(keys.count ? ew_string_set_at(&keys, 0) : "");
    ew_string_set_free(&keys);
    if (expression)
        regfree(&pattern);
    return status;
}

static ew_status fail_all_distinct(ew_assembly *assembly, ew_error *error) {
    /* All but the last part, the first part, all but a final number, all but a final letter. */
    static const char *const patterns[] = {"^(.+)[-_. ][^-_. ]+$", "^[^-_. ]+",
                                           "^(.*[^0-9])[0-9]+$", "^(.+)[A-Za-z]$"};
    const char *file = assembly->typing.group.grid->name;
    ew_shown name = ew_show(ew_column_name(assembly->typing.group));
    for (size_t i = 0; i < EW_COUNT(patterns); i++) {
        size_t count;
        ew_shown first;
        if (code_groups(assembly, patterns[i], &count, &first, NULL) == EW_OK && count > 1 &&
            count < assembly->typing.rows)
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "%s: --group '%s' puts every row in a group of its own, which keeps "
                "nothing apart. --group-pattern '%s' would make %zu groups, such as '%s'",
                file, name.text, patterns[i], count, first.text);
    }
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: --group '%s' puts every row in a group of its own, which keeps nothing "
                   "apart. Leave it out, or pick the shared part with --group-pattern",
                   file, name.text);
}

static ew_status use_given_groups(ew_assembly *assembly, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    assembly->typing.groups = calloc(dataset->table.rows, sizeof *assembly->typing.groups);
    if (!assembly->typing.groups)
        return EW_FAIL_MEMORY(error);
    size_t count;
    ew_shown first;
    ew_shown name = ew_show(ew_column_name(assembly->typing.group));
    EW_TRY(code_groups(assembly, assembly->sheet.request->options.group_pattern, &count, &first,
                       error));
    if (count == 1)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: --group '%s' puts all rows in one group, '%s', so none could be held "
                       "out; check --group and --group-pattern",
                       assembly->typing.group.grid->name, name.text, first.text);
    if (count == dataset->table.rows)
        return fail_all_distinct(assembly, error);
    ew_note(&dataset->notes, "'%s' makes %zu groups of rows, such as '%s'.", name.text, count,
            first.text);
    return EW_OK;
}

/* Groups that were joined go by the text of their first row. */
static ew_status caption_groups(ew_assembly *assembly, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    EW_TRY(ew_caption_rows(assembly, assembly->typing.group, &dataset->group_names, error));
    /* The reduced table may hold the column itself too, so its groups need another name. */
    if (assembly->typing.group_stays) {
        char *name;
        if (asprintf(&name, "%s_group", dataset->group_names.name) < 0)
            return EW_FAIL_MEMORY(error);
        free(dataset->group_names.name);
        dataset->group_names.name = name;
    }
    if (!assembly->typing.groups_joined)
        return EW_OK;
    uint32_t *texts = dataset->group_names.texts;
    uint32_t *first_texts = calloc(dataset->table.rows, sizeof *first_texts);
    if (!first_texts)
        return EW_FAIL_MEMORY(error);
    for (size_t row = dataset->table.rows; row-- > 0;)
        if (!first_texts[dataset->groups[row]] || *ew_string_set_at(&dataset->texts, texts[row]))
            first_texts[dataset->groups[row]] = texts[row] + 1;
    for (size_t row = 0; row < dataset->table.rows; row++)
        texts[row] = first_texts[dataset->groups[row]] - 1;
    free(first_texts);
    return EW_OK;
}

ew_status ew_make_groups(ew_assembly *assembly, ew_error *error) {
    ew_typing *typing = &assembly->typing;
    if (typing->group.grid)
        EW_TRY(use_given_groups(assembly, error));
    EW_TRY(ew_screen_columns(typing, error));
    assembly->dataset->table.rows = typing->rows;
    assembly->dataset->table.groups = assembly->dataset->groups = typing->groups;
    typing->groups = NULL;
    return typing->group.grid ? caption_groups(assembly, error) : EW_OK;
}
