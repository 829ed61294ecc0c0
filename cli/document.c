#include "cli/document.h"

#include "base/atomic_file.h"
#include "base/error.h"
#include "base/mask.h"
#include "report/report.h"

json_t *json_document(const char *command, json_t *result, json_t *run) {
    return json_pack("{si ss ss so so}", "format", EW_RESULT_FORMAT, "evowatt", ew_version(),
                     "command", command, "result", result, "run", run);
}

/* Jansson gives whole characters, and has escaped those below the space. */
static int write_escaped(const char *text, size_t size, void *stream) {
    size_t written = 0;
    for (size_t at = 0; at < size; at++) {
        uint32_t code;
        size_t length =
            (unsigned char)text[at] > '~' ? ew_control_at(text + at, size - at, &code) : 0;
        if (length) {
            fwrite(text + written, 1, at - written, stream);
            fprintf(stream, "\\u%04X", (unsigned)code);
            written = at + length;
        }
    }
    return fwrite(text + written, 1, size - written, stream) == size - written ? 0 : -1;
}

void dump_json(const json_t *value, FILE *stream, size_t flags) {
    json_dump_callback(value, write_escaped, stream, flags);
}

void write_json(const json_t *document, FILE *stream) {
    dump_json(document, stream, JSON_INDENT(2));
    fputc('\n', stream);
}

ew_status print_document(json_t *document, ew_error *error) {
    if (!document)
        return EW_FAIL_MEMORY(error);
    write_json(document, stdout);
    json_decref(document);
    return EW_OK;
}

ew_status save_json(const json_t *document, const char *path, ew_error *error) {
    ew_atomic_file file;
    EW_TRY(ew_atomic_file_open(&file, path, error));
    write_json(document, file.stream);
    return ew_atomic_file_commit(&file, error);
}

void json_push(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

void json_put(json_t **object, const char *key, json_t *item) {
    if (json_object_set_new(*object, key, item) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}
