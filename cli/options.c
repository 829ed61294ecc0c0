#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/strings/suggest.h"

enum { MOST_OPTIONS = 96, FIRST_CODE = 256, POSITIONAL = 1, HELP_COLUMN = 26 };

typedef struct known_options {
    struct option getopt[MOST_OPTIONS + 2];
    const option_spec *specs[MOST_OPTIONS];
    void *values[MOST_OPTIONS];
    int count;
} known_options;

static void print_help(const command_line *line) {
    fputs(line->usage, stdout);
    for (const option_group *group = line->groups; group->title; group++) {
        printf("\n%s:\n", group->title);
        for (const option_spec *spec = group->specs; spec->name; spec++) {
            int used = printf("  --%s %s", spec->name, spec->placeholder ? spec->placeholder : "");
            printf("%*s%s\n", used < HELP_COLUMN ? HELP_COLUMN - used : 1, "", spec->help);
        }
    }
}

static ew_status refuse(const option_spec *spec, const char *text, const char *wanted,
                        ew_error *error) {
    return EW_FAIL(error, EW_BAD_INPUT, "--%s needs %s, not '%s'", spec->name, wanted, text);
}

static bool read_finite(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

static bool read_whole(const char *text, double least, double most, double *number) {
    return read_finite(text, number) && *number >= least && *number <= most &&
           *number == floor(*number);
}

static bool read_seconds(const char *text, double *seconds) {
    static const char units[] = "smhd";
    static const double lengths[] = {1, 60, 3600, 86400};
    char *end;
    *seconds = strtod(text, &end);
    const char *unit = *end ? strchr(units, *end++) : units;
    if (!unit || *end)
        return false;
    *seconds *= lengths[unit - units];
    return *seconds > 0 && isfinite(*seconds);
}

static ew_status extend_list(const char **list, const char *text, ew_arena *lists,
                             ew_error *error) {
    size_t size = (*list ? strlen(*list) : 0) + strlen(text) + 2;
    char *joined = ew_arena_allocate(lists, size, 1);
    if (!joined)
        return EW_FAIL_MEMORY(error);
    snprintf(joined, size, "%s%s%s", *list ? *list : "", *list ? "," : "", text);
    *list = joined;
    return EW_OK;
}

static ew_status add_text(const char ***texts, const char *text, ew_arena *lists, ew_error *error) {
    size_t count = 0;
    while (*texts && (*texts)[count])
        count++;
    const char **longer = (const char **)ew_arena_allocate(lists, count + 2, sizeof *longer);
    if (!longer)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        longer[i] = (*texts)[i];
    longer[count] = text;
    *texts = longer;
    return EW_OK;
}

static ew_status store(const option_spec *spec, const char *text, void *value, ew_arena *lists,
                       ew_error *error) {
    double number;
    char *end;
    switch (spec->type) {
    case OPTION_FLAG:
        *(bool *)value = true;
        break;
    case OPTION_TEXT:
        *(const char **)value = text;
        break;
    case OPTION_LIST:
        return extend_list(value, text, lists, error);
    case OPTION_TEXTS:
        return add_text(value, text, lists, error);
    case OPTION_COUNT:
        if (!read_whole(text, 1, INT32_MAX, &number))
            return refuse(spec, text, "a whole number from 1 to 2e9", error);
        *(uint32_t *)value = (uint32_t)number;
        break;
    case OPTION_NATURAL:
        if (!read_whole(text, 0, INT32_MAX, &number))
            return refuse(spec, text, "a whole number from 0 to 2e9", error);
        *(int32_t *)value = (int32_t)number;
        break;
    case OPTION_BUDGET:
        if (!read_whole(text, 1, 1e15, &number))
            return refuse(spec, text, "a whole number from 1 to 1e15", error);
        *(uint64_t *)value = (uint64_t)number;
        break;
    case OPTION_SEED:
        errno = 0;
        *(uint64_t *)value = strtoull(text, &end, 10);
        if (!isdigit((unsigned char)*text) || *end || errno || *(uint64_t *)value > INT64_MAX)
            return refuse(spec, text, "a whole number from 0 to 2^63 - 1", error);
        break;
    case OPTION_SECONDS:
        if (!read_seconds(text, value))
            return refuse(spec, text, "a time such as 90, 1.5m or 2h", error);
        break;
    case OPTION_FRACTION:
        if (!read_finite(text, value) || *(double *)value < 0 || *(double *)value > 1)
            return refuse(spec, text, "a number from 0 to 1", error);
        break;
    case OPTION_AMOUNT:
        if (!read_finite(text, value) || *(double *)value < 0)
            return refuse(spec, text, "a number from 0 up", error);
        break;
    case OPTION_NUMBER:
        if (!read_finite(text, value))
            return refuse(spec, text, "a number", error);
        break;
    }
    return EW_OK;
}

static void list_options(const command_line *line, known_options *known) {
    for (const option_group *group = line->groups; group->title; group++) {
        for (const option_spec *spec = group->specs; spec->name && known->count < MOST_OPTIONS;
             spec++, known->count++) {
            known->getopt[known->count] =
                (struct option){spec->name, spec->placeholder ? required_argument : no_argument,
                                NULL, FIRST_CODE + known->count};
            known->specs[known->count] = spec;
            known->values[known->count] = (char *)group->values + spec->offset;
        }
    }
    known->getopt[known->count] = (struct option){"help", no_argument, NULL, 'h'};
}

static ew_status refuse_option(const known_options *known, const char *given, ew_error *error) {
    if (optopt >= FIRST_CODE) {
        const option_spec *spec = known->specs[optopt - FIRST_CODE];
        return EW_FAIL(error, EW_BAD_INPUT, "--%s %s", spec->name,
                       spec->placeholder ? "needs a value" : "takes no value");
    }
    if (optopt)
        return EW_FAIL(error, EW_BAD_INPUT, "options start with two dashes; --help lists them");
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(given + 2, "="), given + 2);
    const char *nearest = "help";
    for (int i = 0; i < known->count; i++)
        if (ew_edit_distance(name, known->specs[i]->name) < ew_edit_distance(name, nearest))
            nearest = known->specs[i]->name;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "there is no option --%s; the nearest is --%s, and --help lists them all", name,
                   nearest);
}

static ew_status take_operand(command_line *line, char *argument, ew_error *error) {
    if (line->rule == OPERANDS_NONE)
        return EW_FAIL(error, EW_BAD_INPUT, "this command takes only options, not '%s'", argument);
    if (line->operand_count && (line->rule == OPERANDS_ONE || line->rule == OPERANDS_OPTIONAL))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "give one %s, not both '%s' and '%s'; lists take commas, not spaces",
                       line->operand_name, line->operands[0], argument);
    line->operands[line->operand_count++] = argument;
    return EW_OK;
}

ew_status parse_command_line(command_line *line, int count, char **arguments, ew_error *error) {
    known_options known = {0};
    list_options(line, &known);
    line->operands = ew_arena_allocate(&line->lists, (size_t)count + 1, sizeof *line->operands);
    if (!line->operands)
        return EW_FAIL_MEMORY(error);
    opterr = 0;
    optind = 0;
    const char *letters = line->rule == OPERANDS_COMMAND ? "+h" : "-h";
    for (int code; (code = getopt_long(count, arguments, letters, known.getopt, NULL)) != -1;) {
        if (code == 'h') {
            print_help(line);
            line->helped = true;
            return EW_OK;
        }
        if (code == POSITIONAL)
            EW_TRY(take_operand(line, optarg, error));
        else if (code >= FIRST_CODE && code < FIRST_CODE + known.count)
            EW_TRY(store(known.specs[code - FIRST_CODE], optarg, known.values[code - FIRST_CODE],
                         &line->lists, error));
        else
            return refuse_option(&known, arguments[optind - 1], error);
    }
    for (; optind < count; optind++)
        EW_TRY(take_operand(line, arguments[optind], error));
    line->operands[line->operand_count] = NULL;
    if (!line->operand_count && line->rule != OPERANDS_NONE && line->rule != OPERANDS_OPTIONAL)
        return EW_FAIL(error, EW_BAD_INPUT, "name a %s; 'evowatt %s --help' shows how",
                       line->operand_name, arguments[0]);
    return EW_OK;
}
