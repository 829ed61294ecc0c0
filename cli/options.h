/* One table describes a command's options, for both parsing and --help. */
#ifndef EW_CLI_OPTIONS_H
#define EW_CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"
#include "evowatt/status.h"

typedef enum option_type {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char * */
    OPTION_LIST,     /* const char *; repeating the option extends the list */
    OPTION_TEXTS,    /* const char *const *, ending with NULL; repeating the option adds one */
    OPTION_COUNT,    /* uint32_t, from 1 to INT32_MAX */
    OPTION_NATURAL,  /* int32_t, from 0 */
    OPTION_BUDGET,   /* uint64_t, from 1; 1e6 is allowed */
    OPTION_SEED,     /* uint64_t */
    OPTION_SECONDS,  /* double, above 0; with s, m, h or d */
    OPTION_FRACTION, /* double, from 0 to 1 */
    OPTION_AMOUNT,   /* double, finite and from 0 */
    OPTION_NUMBER,   /* double, finite */
} option_type;

typedef struct option_spec {
    const char *name;
    const char *placeholder; /* NULL for a flag */
    option_type type;
    size_t offset; /* in the group's struct */
    const char *help;
} option_spec;

typedef struct option_group {
    const char *title;
    const option_spec *specs; /* ends with a NULL name */
    void *values;
} option_group;

/* The arguments that are no options. */
typedef enum operand_rule {
    OPERANDS_NONE,
    OPERANDS_ONE,
    OPERANDS_OPTIONAL, /* none or one */
    OPERANDS_MANY,     /* at least one */
    OPERANDS_COMMAND,  /* a program and its arguments: the first of them ends the options */
} operand_rule;

typedef struct command_line {
    const char *usage;
    const option_group *groups; /* ends with a NULL title */
    operand_rule rule;
    const char *operand_name; /* for messages, such as "table" */

    char **operands; /* ends with NULL */
    size_t operand_count;
    bool helped;    /* help was asked for, and printed */
    ew_arena lists; /* holds the operands and joined lists; the caller frees it */
} command_line;

ew_status parse_command_line(command_line *line, int count, char **arguments, ew_error *error);

#endif
