#include "report/values.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "report/document.h"

static const ew_digits DASH = {"\u2013"};

const json_t *ew_json_at(const json_t *json, const char *path) {
    while (json && *path) {
        size_t length = strcspn(path, ".");
        char key[64] = "";
        memcpy(key, path, ew_min(length, sizeof key - 1));
        json = json_is_array(json) && ew_is_digit(*key)
                   ? json_array_get(json, strtoul(key, NULL, 10))
                   : json_object_get(json, key);
        path += length + (path[length] == '.');
    }
    return json;
}

double ew_json_number(const json_t *json, const char *path) {
    json = ew_json_at(json, path);
    return json_is_number(json) ? json_number_value(json) : NAN;
}

const char *ew_json_text(const json_t *json, const char *path) {
    const char *text = json_string_value(ew_json_at(json, path));
    return text ? text : "";
}

bool ew_json_is_true(const json_t *json, const char *path) {
    json = ew_json_at(json, path);
    return json_is_true(json);
}

bool ew_json_is(const json_t *json, const char *path, const char *text) {
    return strcmp(ew_json_text(json, path), text) == 0;
}

size_t ew_json_size(const json_t *json, const char *path) {
    return json_array_size(ew_json_at(json, path));
}

void *ew_page_allocate(ew_page *page, size_t count, size_t size) {
    void *memory = ew_arena_allocate(&page->arena, count, size);
    if (!memory)
        ew_page_lack_memory(page);
    return memory;
}

void ew_page_lack_memory(ew_page *page) {
    if (page->status == EW_OK)
        page->status = EW_FAIL_MEMORY(page->error);
}

const char *ew_page_format(ew_page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = ew_page_allocate(page, size + 1, 1);
    if (!text)
        return "";
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

ew_values ew_page_values(ew_page *page, const json_t *array, const char *path) {
    size_t count = json_array_size(array);
    double *values = ew_page_allocate(page, count, sizeof *values);
    if (!values)
        return (ew_values){0};
    for (size_t i = 0; i < count; i++)
        values[i] = ew_json_number(json_array_get(array, i), path);
    return (ew_values){values, count};
}

ew_texts ew_page_texts(ew_page *page, const json_t *array) {
    ew_texts texts = {ew_page_allocate(page, json_array_size(array), sizeof *texts.at), 0};
    for (; texts.at && texts.count < json_array_size(array); texts.count++)
        texts.at[texts.count] = ew_json_text(json_array_get(array, texts.count), "");
    return texts;
}

ew_digits ew_show_count(double value) {
    ew_digits plain, shown = {""};
    if (!isfinite(value))
        return DASH;
    if (fabs(value) >= 1e15) {
        snprintf(shown.text, sizeof shown.text, "%.3g", value);
        return shown;
    }
    int length = snprintf(plain.text, sizeof plain.text, "%.0f", fabs(value));
    char *cursor = shown.text;
    if (value < -0.5)
        *cursor++ = '-';
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *cursor++ = ',';
        *cursor++ = plain.text[i];
    }
    return shown;
}

ew_digits ew_show_number(double value) {
    if (!(fabs(value) < 99.95) || value == 0)
        return ew_show_count(value);
    ew_digits shown;
    snprintf(shown.text, sizeof shown.text, value == floor(value) ? "%.3g" : "%#.3g", value);
    return shown;
}

static ew_digits with_unit(double value, const char *prefix, const char *unit) {
    if (!isfinite(value))
        return DASH;
    ew_digits shown;
    snprintf(shown.text, sizeof shown.text, "%.15s\u00A0%.2s%.11s",
             ew_show_number(fabs(value) < 1e11 ? value : NAN).text, prefix, unit);
    return shown;
}

ew_digits ew_show_percent(double share) {
    if (!(fabs(share) < 1e9))
        return DASH;
    ew_digits shown;
    /* Nearly all must not read as all. */
    int decimals = share == 0 || share == 1 ? 0 : share >= 0.9995 && share < 1 ? 2 : 1;
    snprintf(shown.text, sizeof shown.text, "%.*f%%", decimals, 100 * share);
    return shown;
}

ew_digits ew_show_amount(double value, const char *unit) {
    static const char *const prefixes[] = {"n", "\u00B5", "m", "", "k", "M", "G", "T", "P"};
    size_t prefix = 3;
    for (; prefix + 1 < EW_COUNT(prefixes) && fabs(value) >= 999.5; prefix++)
        value /= 1000;
    for (; prefix > 0 && value != 0 && fabs(value) < 0.9995; prefix--)
        value *= 1000;
    return with_unit(value, prefixes[prefix], unit);
}

ew_digits ew_show_seconds(double value) {
    if (fabs(value) >= 7200)
        return with_unit(value / 3600, "", "h");
    return fabs(value) >= 120 ? with_unit(value / 60, "", "min") : ew_show_amount(value, "s");
}

ew_digits ew_show_bytes(double value) {
    static const char *const prefixes[] = {"", "Ki", "Mi", "Gi", "Ti"};
    size_t prefix = 0;
    for (; prefix + 1 < EW_COUNT(prefixes) && value >= 1024; prefix++)
        value /= 1024;
    return with_unit(value, prefixes[prefix], "B");
}

const char *ew_page_count(ew_page *page, const json_t *json, const char *path) {
    return ew_page_format(page, "%s", ew_show_count(ew_json_number(json, path)).text);
}

const char *ew_page_percent(ew_page *page, const json_t *json, const char *path) {
    return ew_page_format(page, "%s", ew_show_percent(ew_json_number(json, path)).text);
}

const char *ew_page_seconds(ew_page *page, const json_t *json, const char *path) {
    return ew_page_format(page, "%s", ew_show_seconds(ew_json_number(json, path)).text);
}

const char *ew_page_joules(ew_page *page, const json_t *json, const char *path) {
    return ew_page_format(page, "%s", ew_show_amount(ew_json_number(json, path), "J").text);
}

const char *ew_page_counted(ew_page *page, const json_t *json, const char *path, const char *noun) {
    double count = ew_json_number(json, path);
    return ew_page_format(page, "%s %s%s", ew_show_count(count).text, noun, count == 1 ? "" : "s");
}
