#include "damage.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/strings/mask.h"
#include "checks.h"
#include "report/report.h"

/* Later items are like these, and would take most of the changes. */
enum { ITEMS_VISITED = 2, LARGEST_PAGE = 1 << 22 };

json_t *stored_results(void) {
    glob_t paths;
    if (glob(STORED_RESULTS "/*.json", 0, NULL, &paths) != 0)
        abort();
    json_t *documents = json_array();
    for (size_t i = 0; i < paths.gl_pathc; i++)
        if (json_array_append_new(documents, json_load_file(paths.gl_pathv[i], 0, NULL)) != 0)
            abort();
    globfree(&paths);
    return documents;
}

/* Each place is a pair of a container and a key or index. */
static json_t *list_places(json_t *document) {
    json_t *places = json_array(), *containers = json_pack("[O]", document);
    for (size_t next = 0; next < json_array_size(containers); next++) {
        json_t *container = json_array_get(containers, next), *item;
        const char *key;
        json_object_foreach(container, key, item) {
            json_array_append_new(places, json_pack("[Os]", container, key));
            json_array_append(containers, item);
        }
        for (int i = 0; i < ITEMS_VISITED && (item = json_array_get(container, (size_t)i)); i++) {
            json_array_append_new(places, json_pack("[Oi]", container, i));
            json_array_append(containers, item);
        }
    }
    json_decref(containers);
    return places;
}

static json_t *wrong_value(uint8_t choice) {
    static const char *const values[] = {
        "null",   "true",       "0",    "-1", "0.5", "1000000", "1e308",  "-1e308",
        "1e-320", "4294967296", "\"\"", "[]", "{}",  "[[1]]",   "[null]", "9223372036854775807"};
    size_t index = choice % (EW_COUNT(values) + 4);
    return index < EW_COUNT(values) ? json_loads(values[index], JSON_DECODE_ANY, NULL)
                                    : json_string(MARKUP_AS_TEXT);
}

/* The summary is refused exactly when the page is, and cannot steer a terminal. */
static const char *summary_fault(const json_t *document, ew_status of_page, bool verbose) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    ew_status status = (verbose ? ew_report_verbose_text : ew_report_text)(document, out, NULL);
    fclose(out);
    const char *fault = status != of_page     ? "the summary and the page disagree on the damage"
                        : size > LARGEST_PAGE ? "the summary is huge"
                                              : NULL;
    uint32_t code;
    for (size_t at = 0; at < size; at++)
        if (ew_control_at(text + at, size - at, &code) && code != '\n' && code != '\t')
            fault = "the summary holds a control character";
    free(text);
    return fault;
}

const char *draw_damaged(const json_t *document, const uint8_t *changes, size_t size) {
    json_t *copy = json_deep_copy(document), *places = list_places(copy);
    for (; size >= 3; size -= 3, changes += 3) {
        json_t *place =
            json_array_get(places, (changes[0] * 256U + changes[1]) % json_array_size(places));
        json_t *container = json_array_get(place, 0), *key = json_array_get(place, 1);
        if (json_is_string(key))
            json_object_set_new(container, json_string_value(key), wrong_value(changes[2]));
        else
            json_array_set_new(container, (size_t)json_integer_value(key), wrong_value(changes[2]));
    }
    char *html;
    ew_error error = {.message = ""};
    ew_status status = ew_report_draw(copy, "result.json", &html, &error);
    const char *fault = NULL;
    if (status == EW_OK)
        fault = strlen(html) > LARGEST_PAGE ? "the page is huge" : page_fault(html);
    else if (status != EW_BAD_INPUT || !strstr(error.message, "result.json"))
        fault = "the refusal does not blame the file";
    free(html);
    fault = fault ? fault : summary_fault(copy, status, false);
    fault = fault ? fault : summary_fault(copy, status, true);
    json_decref(places);
    json_decref(copy);
    return fault;
}
