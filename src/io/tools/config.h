/* JSON that people write by hand: every key is checked, since a misspelt one would be ignored. */
#ifndef EW_IO_TOOLS_CONFIG_H
#define EW_IO_TOOLS_CONFIG_H

#include <jansson.h>

#include "base/arena.h"
#include "evowatt/status.h"
#include "io/text.h"

enum { EW_CONFIG_FORMAT = 1 };

typedef enum ew_config_type {
    EW_FIELD_TEXT,    /* const char *, not empty */
    EW_FIELD_NAME,    /* the same, short and without control characters */
    EW_FIELD_TEXTS,   /* const char *const *, ending with NULL; one text stands for a list of it */
    EW_FIELD_AMOUNT,  /* double, from 0 */
    EW_FIELD_OBJECTS, /* json_t *: a list of at least one */
} ew_config_type;

typedef struct ew_config_field {
    const char *key;
    ew_config_type type;
    unsigned offset;
    bool required;
} ew_config_field;

/* Zero is empty. What was read from it lives until it is freed. */
typedef struct ew_config {
    json_t *root;
    ew_shown name;
    ew_arena memory;
} ew_config;

ew_status ew_config_open(ew_config *config, const char *path, ew_error *error);
ew_status ew_config_parse(ew_config *config, const char *name, ew_text text, ew_error *error);
void ew_config_free(ew_config *config);

/* Stores the object's values. `fields` ends with a NULL key. `place`, such as ", version 2",
 * follows the file's name in messages. */
ew_status ew_config_read(ew_config *config, json_t *object, const char *place,
                         const ew_config_field *fields, void *values, ew_error *error);

#endif
