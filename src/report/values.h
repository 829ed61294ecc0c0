/* Gets values out of a result that may be damaged, and sets them for people. */
#ifndef EW_REPORT_VALUES_H
#define EW_REPORT_VALUES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/strings/number.h"

typedef struct ew_page ew_page;

/* A path is keys and indices joined by points, such as "held_out.r2_interval.0"; "" is `json`
 * itself. Anything may be missing or NULL: these then give NULL, NaN, "" and false. */
const json_t *ew_json_at(const json_t *json, const char *path);
double ew_json_number(const json_t *json, const char *path);
const char *ew_json_text(const json_t *json, const char *path);
bool ew_json_is_true(const json_t *json, const char *path);
/* Whether the text at `path` is this one. */
bool ew_json_is(const json_t *json, const char *path, const char *text);
/* Of the list at `path`. */
size_t ew_json_size(const json_t *json, const char *path);

/* Runs the statement that follows with `item` as each of a list's items in turn, and with
 * ITEM_at as its index. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared. */
#define EW_JSON_EACH(item, list)                                                                   \
    for (size_t item##_at = 0; item##_at < json_array_size(list); item##_at++)                     \
        for (const json_t *item = json_array_get(list, item##_at); item; item = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct ew_texts {
    const char **at;
    size_t count;
} ew_texts;

typedef struct ew_values {
    const double *at; /* NaN is a gap */
    size_t count;
} ew_values;

/* Lives until the enclosing block ends. */
#define EW_VALUES(...)                                                                             \
    ((ew_values){(const double[]){__VA_ARGS__},                                                    \
                 sizeof((const double[]){__VA_ARGS__}) / sizeof(double)})

void ew_page_lack_memory(ew_page *page);

/* What these give lives as long as the page. Without memory the page fails, and they give
 * NULL, "" and no values. */
void *ew_page_allocate(ew_page *page, size_t count, size_t size);
const char *ew_page_format(ew_page *page, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* The number at `path` in each item of `array`. */
ew_values ew_page_values(ew_page *page, const json_t *array, const char *path);
/* The items of a list of texts. */
ew_texts ew_page_texts(ew_page *page, const json_t *array);

/* Use as ew_show_number(x).text. NaN is a dash. */
ew_digits ew_show_number(double value);  /* 0.0123, 1.23, 12,345 */
ew_digits ew_show_count(double value);   /* 7, 12,345 */
ew_digits ew_show_percent(double share); /* 12.3% */
ew_digits ew_show_seconds(double value); /* 12.3 ms, 1.23 s, 12.3 min, 1.23 h */
ew_digits ew_show_bytes(double value);   /* 48 KiB, 1.25 MiB */
/* With an SI prefix, such as 12.3 kJ for the unit "J". */
ew_digits ew_show_amount(double value, const char *unit);

/* The same for the number at `path`, as text that lives as long as the page. */
const char *ew_page_count(ew_page *page, const json_t *json, const char *path);
const char *ew_page_percent(ew_page *page, const json_t *json, const char *path);
const char *ew_page_seconds(ew_page *page, const json_t *json, const char *path);
const char *ew_page_joules(ew_page *page, const json_t *json, const char *path);
/* Such as "1 thread" or "12 threads". */
const char *ew_page_counted(ew_page *page, const json_t *json, const char *path, const char *noun);

#endif
