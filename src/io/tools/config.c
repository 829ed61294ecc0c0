#include "io/tools/config.h"

#include <string.h>

#include "base/strings/suggest.h"
#include "io/input.h"

enum { LARGEST_FORM = 1 << 20 };

ew_status ew_config_parse(ew_config *config, const char *name, ew_text text, ew_error *error) {
    config->name = ew_show_path(name);
    json_error_t fault;
    config->root = json_loadb(text.start, text.length, JSON_REJECT_DUPLICATES, &fault);
    if (!config->root)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %d: %s; the file must be JSON, which has no comments and no comma "
                       "after a last item",
                       config->name.text, fault.line, ew_show(fault.text).text);
    const json_t *format = json_object_get(config->root, "format");
    if (format && json_number_value(format) != EW_CONFIG_FORMAT)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: this evowatt reads only \"format\": %d",
                       config->name.text, EW_CONFIG_FORMAT);
    json_object_del(config->root, "format");
    return EW_OK;
}

static ew_status read_whole(ew_config *config, ew_input *input, const char *path, ew_error *error) {
    ew_text text;
    EW_TRY(ew_input_open(input, path, error));
    EW_TRY(ew_input_start_text(input, error));
    EW_TRY(ew_input_peek(input, LARGEST_FORM + 1, &text, error));
    if (text.length > LARGEST_FORM)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is over 1 MiB; is it the right file?",
                       input->name.text);
    return ew_config_parse(config, path, text, error);
}

ew_status ew_config_open(ew_config *config, const char *path, ew_error *error) {
    ew_input input;
    ew_status status = read_whole(config, &input, path, error);
    ew_input_close(&input);
    return status;
}

void ew_config_free(ew_config *config) {
    json_decref(config->root);
    ew_arena_free(&config->memory);
}

static const char *text_of(const json_t *value) {
    return json_string_length(value) ? json_string_value(value) : NULL;
}

/* Each of these two leaves in `wanted` what the value should have been, unless it was. */
static ew_status store_texts(ew_config *config, const json_t *value, const char *const **stored,
                             const char **wanted, ew_error *error) {
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    const char **texts = ew_arena_allocate(&config->memory, count + 1, sizeof *texts);
    if (!texts)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        if (!(texts[i] = text_of(json_is_array(value) ? json_array_get(value, i) : value)))
            *wanted = "a list of texts, as in [\"a\", \"b\"]";
    *stored = texts;
    return EW_OK;
}

static ew_status store(ew_config *config, ew_config_type type, json_t *value, void *stored,
                       const char **wanted, ew_error *error) {
    const char *text = text_of(value);
    switch (type) {
    case EW_FIELD_TEXTS:
        return store_texts(config, value, stored, wanted, error);
    case EW_FIELD_NAME:
    case EW_FIELD_TEXT:
        *(const char **)stored = text;
        if (!text)
            *wanted = "some text in quotes";
        else if (type == EW_FIELD_NAME && strcmp(ew_show(text).text, text) != 0)
            *wanted = "a short name on one line";
        break;
    case EW_FIELD_AMOUNT:
        *(double *)stored = json_number_value(value);
        if (!json_is_number(value) || json_number_value(value) < 0)
            *wanted = "a number from 0 up, without quotes";
        break;
    case EW_FIELD_OBJECTS:
        *(json_t **)stored = value;
        if (!json_array_size(value))
            *wanted = "a list of objects, as in [{...}, {...}]";
        break;
    }
    return EW_OK;
}

static const ew_config_field *nearest_field(const ew_config_field *fields, const char *key) {
    const ew_config_field *nearest = fields;
    for (const ew_config_field *field = fields; field->key; field++)
        if (ew_edit_distance(key, field->key) < ew_edit_distance(key, nearest->key))
            nearest = field;
    return nearest;
}

ew_status ew_config_read(ew_config *config, json_t *object, const char *place,
                         const ew_config_field *fields, void *values, ew_error *error) {
    const char *name = config->name.text;
    if (!json_is_object(object))
        return EW_FAIL(error, EW_BAD_INPUT, "%s%s: this must be an object, as in {\"%s\": ...}",
                       name, place, fields->key);
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at), *wanted = NULL;
        const ew_config_field *field = nearest_field(fields, key);
        if (strcmp(key, field->key) != 0)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s%s: there is no key \"%s\"; the nearest is \"%s\"", name, place,
                           ew_show(key).text, field->key);
        EW_TRY(store(config, field->type, json_object_iter_value(at),
                     (char *)values + field->offset, &wanted, error));
        if (wanted)
            return EW_FAIL(error, EW_BAD_INPUT, "%s%s: \"%s\" needs %s", name, place, key, wanted);
    }
    for (const ew_config_field *field = fields; field->key; field++)
        if (field->required && !json_object_get(object, field->key))
            return EW_FAIL(error, EW_BAD_INPUT, "%s%s: \"%s\" is missing", name, place, field->key);
    return EW_OK;
}
