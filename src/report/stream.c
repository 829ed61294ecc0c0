/* Jansson parses every key and value. Only the punctuation of the outer levels is read here. */
#include "report/stream.h"

#include "report/json/json.h"
#include "report/values.h"

typedef struct reading {
    FILE *stream;
    const char *command;
    ew_item_filter *filter;
    void *user;
} reading;

typedef json_t *member_reader(const reading *own, const json_t *so_far, const char *key);

static int peek(const reading *own) {
    int next;
    do
        next = getc(own->stream);
    while (next == ' ' || next == '\n' || next == '\t' || next == '\r');
    return ungetc(next, own->stream);
}

static bool take(const reading *own, int mark) {
    return peek(own) == mark && getc(own->stream) == mark;
}

/* Passes on a container that is followed by its closing mark, and frees any other. */
static json_t *finish(const reading *own, json_t *container, int mark) {
    if (take(own, mark))
        return container;
    json_decref(container);
    return NULL;
}

static json_t *read_value(const reading *own) {
    int first = peek(own);
    /* Jansson must read past a number or a word to find its end. */
    bool overruns = first != '{' && first != '[' && first != '"';
    off_t start = overruns ? ftello(own->stream) : 0;
    json_error_t end;
    json_t *value = json_loadf(own->stream, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &end);
    if (!overruns || fseeko(own->stream, start + end.position, SEEK_SET) == 0)
        return value;
    json_decref(value);
    return NULL;
}

static json_t *read_object(const reading *own, member_reader *read_member) {
    if (!take(own, '{'))
        return NULL;
    json_t *object = json_object();
    for (bool more = peek(own) != '}'; object && more; more = take(own, ',')) {
        json_t *key = read_value(own);
        const char *name = json_string_value(key);
        bool valid = name && !json_object_get(object, name) && take(own, ':');
        ew_json_put(&object, valid ? name : "", valid ? read_member(own, object, name) : NULL);
        json_decref(key);
    }
    return finish(own, object, '}');
}

static json_t *read_result_member(const reading *own, const json_t *result, const char *key) {
    (void)result;
    if (!take(own, '['))
        return read_value(own);
    json_t *list = json_array();
    for (bool more = peek(own) != ']'; list && more; more = take(own, ',')) {
        json_t *item = read_value(own);
        if (!item || own->filter(own->user, key, item))
            ew_json_push(&list, item);
        else
            json_decref(item);
    }
    return finish(own, list, ']');
}

static json_t *read_document_member(const reading *own, const json_t *document, const char *key) {
    return strcmp(key, "result") == 0 && ew_json_is(document, "command", own->command)
               ? read_object(own, read_result_member)
               : read_value(own);
}

json_t *ew_json_load_filtered(FILE *stream, const char *command, ew_item_filter *filter,
                              void *user) {
    const reading own = {stream, command, filter, user};
    return finish(&own, read_object(&own, read_document_member), EOF);
}
