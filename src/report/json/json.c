#include "report/json/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "base/external/library.h"
#include "base/strings/mask.h"

json_t *ew_json_document(const char *command, json_t *result, json_t *run) {
    return json_pack("{si ss ss so so}", "format", EW_RESULT_FORMAT, "evowatt", ew_version(),
                     "command", command, "result", result, "run", run);
}

ew_status ew_json_finish(const char *command, json_t *result, json_t *run, ew_report **report,
                         ew_error *error) {
    *report = ew_json_document(command, result, run);
    return *report ? EW_OK : EW_FAIL_MEMORY(error);
}

json_t *ew_json_run(const ew_report *run) {
    return run ? json_deep_copy(run) : json_object();
}

void ew_report_free(ew_report *report) {
    json_decref(report);
}

ew_status ew_report_set_arguments(ew_report *report, char *const *words, ew_error *error) {
    json_t *list = ew_json_words(words), *run = json_pack("{sO}", "arguments", list);
    /* They come first, and replace any earlier ones. */
    run = ew_json_merge(run, json_incref(json_object_get(report, "run")));
    ew_json_put(&run, "arguments", list);
    return json_object_set_new(report, "run", run) == 0 ? EW_OK : EW_FAIL_MEMORY(error);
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

void ew_json_dump(const json_t *value, FILE *stream, size_t flags) {
    json_dump_callback(value, write_escaped, stream, flags);
}

void ew_report_json(const ew_report *report, FILE *stream) {
    ew_json_dump(report, stream, JSON_INDENT(2));
    fputc('\n', stream);
}

ew_status ew_report_save_json(const ew_report *report, const char *path, ew_error *error) {
    ew_atomic_file file;
    EW_TRY(ew_atomic_file_open(&file, path, error));
    ew_report_json(report, file.stream);
    return ew_atomic_file_commit(&file, error);
}

void ew_json_push(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

void ew_json_put(json_t **object, const char *key, json_t *item) {
    if (json_object_set_new(*object, key, item) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

json_t *ew_json_count(uint64_t value) {
    return json_integer((json_int_t)value);
}

json_t *ew_json_merge(json_t *object, json_t *more) {
    if (json_object_update(object, more) != 0) {
        json_decref(object);
        object = NULL;
    }
    json_decref(more);
    return object;
}

json_t *ew_json_figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *ew_json_word(const char *word) {
    json_t *made = json_string(word);
    char *copy = made ? NULL : strdup(word);
    if (copy)
        made = json_string(ew_make_printable(copy));
    free(copy);
    return made;
}

json_t *ew_json_words(char *const *words) {
    json_t *list = json_array();
    for (; *words; words++)
        ew_json_push(&list, ew_json_word(*words));
    return list;
}
