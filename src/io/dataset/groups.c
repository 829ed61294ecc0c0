/* Codes the rows that belong together. */
#include "io/dataset/dataset.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/array.h"

enum { FEWEST_FOUND_GROUPS = 5 };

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
    ew_column group = assembly->group;
    for (size_t row = 0; row < assembly->dataset->table.rows; row++) {
        size_t own = assembly->kept[row];
        ew_digits digits;
        bool missing = ew_cell_is_missing(ew_column_cell(group, own));
        if (missing && assembly->sheet.request->options.group)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: the row has no group; fill it in or remove the row",
                           ew_column_place(group, own).text);
        ew_text key = pattern ? ew_text_of(ew_column_text(group, own, &digits))
                              : ew_column_key(group, own, &digits);
        /* Under a key that no cell can hold, such a row is a group of its own. */
        if (missing) {
            snprintf(digits.text, sizeof digits.text, "\n%zu", row);
            key = ew_text_of(digits.text);
        }
        ew_text part = pattern ? ew_match_pattern(pattern, key.start) : key;
        if (!part.start)
            return EW_FAIL(error, EW_BAD_INPUT, "%s: '%s' does not match --group-pattern",
                           ew_column_place(group, own).text, ew_show_text(key).text);
        assembly->dataset->groups[row] = ew_string_set_add(keys, part);
        if (assembly->dataset->groups[row] == EW_NONE)
            return EW_FAIL_MEMORY(error);
    }
    return EW_OK;
}

/* Fills the dataset's groups, and gives their count and the name of the first. */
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
    const char *file = assembly->group.sheet->name.text;
    ew_shown name = ew_show(ew_column_name(assembly->group));
    for (size_t i = 0; i < EW_COUNT(patterns); i++) {
        size_t count;
        ew_shown first;
        if (code_groups(assembly, patterns[i], &count, &first, NULL) == EW_OK && count > 1 &&
            count < assembly->dataset->table.rows)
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
    size_t count;
    ew_shown first;
    ew_shown name = ew_show(ew_column_name(assembly->group));
    EW_TRY(code_groups(assembly, assembly->sheet.request->options.group_pattern, &count, &first,
                       error));
    if (count == 1)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: --group '%s' puts all rows in one group, '%s', so none could be held "
                       "out; check --group and --group-pattern",
                       assembly->group.sheet->name.text, name.text, first.text);
    if (count == dataset->table.rows)
        return fail_all_distinct(assembly, error);
    ew_note(&dataset->notes, "'%s' makes %zu groups of rows, such as '%s'.", name.text, count,
            first.text);
    return EW_OK;
}

/* The different values of `group` in the kept rows, or 0 if they would not serve as groups. */
static ew_status count_usable(ew_assembly *assembly, size_t *values, ew_error *error) {
    const ew_table *table = &assembly->dataset->table;
    size_t count;
    ew_shown first;
    EW_TRY(code_groups(assembly, NULL, &count, &first, error));
    size_t missing = 0;
    bool same_as_classes = table->classes > 0;
    for (size_t row = 0; row < table->rows; row++) {
        missing += ew_cell_is_missing(ew_column_cell(assembly->group, assembly->kept[row]));
        same_as_classes = same_as_classes && assembly->dataset->groups[row] == table->target[row];
    }
    bool usable = count - missing >= FEWEST_FOUND_GROUPS && count < table->rows && !same_as_classes;
    *values = usable ? count - missing : 0;
    return EW_OK;
}

/* Without --group, an identifier that repeats makes the groups: a person's, then the coarsest. */
static ew_status find_groups(ew_assembly *assembly, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    ew_column best = {0};
    size_t best_rank = SIZE_MAX;
    for (size_t index = 0; index < sheet->header.count; index++) {
        ew_kind kind = assembly->kinds[index];
        const char *name = ew_header_name(&sheet->header, index);
        if ((kind != EW_KIND_IDENTIFIER && kind != EW_KIND_REPEATED_IDENTIFIER) ||
            sheet->flags[index] & EW_ROW_NAMES || !ew_name_suggests_identifier(name))
            continue;
        size_t values;
        assembly->group = (ew_column){sheet, index, NULL};
        EW_TRY(count_usable(assembly, &values, error));
        size_t rank = values + (ew_name_suggests_person(name) ? 0 : sheet->rows);
        if (values > 0 && rank < best_rank) {
            best = assembly->group;
            best_rank = rank;
        }
    }
    assembly->group = best;
    if (!best.sheet)
        return EW_OK;
    size_t count;
    ew_shown first;
    EW_TRY(code_groups(assembly, NULL, &count, &first, error));
    assembly->kinds[best.index] = EW_KIND_ROLE;
    ew_shown name = ew_show(ew_column_name(best));
    ew_note(&assembly->dataset->notes,
            "'%s' is an identifier that repeats, so it makes %zu groups of rows, each held out "
            "whole; --ignore '%s' leaves it out without grouping.",
            name.text, count, name.text);
    return EW_OK;
}

ew_status ew_make_groups(ew_assembly *assembly, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    dataset->groups = calloc(dataset->table.rows, sizeof *dataset->groups);
    if (!dataset->groups)
        return EW_FAIL_MEMORY(error);
    EW_TRY(assembly->group.sheet ? use_given_groups(assembly, error)
                                 : find_groups(assembly, error));
    if (!assembly->group.sheet) {
        free(dataset->groups);
        dataset->groups = NULL;
        return EW_OK;
    }
    dataset->table.groups = dataset->groups;
    return ew_caption_rows(assembly, assembly->group, &dataset->group_names, error);
}
