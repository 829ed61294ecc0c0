#include "io/schedule/sacct/values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "base/strings/number.h"

bool ew_sacct_is_unset(ew_text text) {
    static const char *const words[] = {"", "Unknown", "None", "N/A", "NA", "INVALID"};
    for (size_t i = 0; i < EW_COUNT(words); i++)
        if (ew_text_is_like(text, words[i]))
            return true;
    return false;
}

static double parse_unsigned(ew_text text) {
    double value = text.length && ew_is_digit(*text.start) ? ew_number_parse(text, '.') : NAN;
    return isfinite(value) ? value : NAN;
}

double ew_sacct_moment(ew_text text) {
    static const char *const formats[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S"};
    char copy[32];
    if (text.length >= sizeof copy)
        return NAN;
    snprintf(copy, sizeof copy, "%.*s", (int)text.length, text.start);
    for (size_t i = 0; i < EW_COUNT(formats); i++) {
        struct tm parts = {0};
        const char *end = strptime(copy, formats[i], &parts);
        if (end && !*end)
            return (double)timegm(&parts);
    }
    return memchr(text.start, '.', text.length) ? NAN : parse_unsigned(text);
}

double ew_sacct_duration(ew_text text) {
    double days =
        memchr(text.start, '-', text.length) ? parse_unsigned(ew_text_cut(&text, '-')) : 0;
    double seconds = text.length && text.start[text.length - 1] != ':' ? 0 : NAN;
    for (int part = 0; text.length && part < 3; part++)
        seconds = 60 * seconds + parse_unsigned(ew_text_cut(&text, ':'));
    return text.length ? NAN : 86400 * days + seconds;
}

double ew_sacct_amount(ew_text text, double kilo) {
    static const char suffixes[] = "KMGTP";
    const char *suffix =
        text.length ? memchr(suffixes, text.start[text.length - 1], sizeof suffixes - 1) : NULL;
    text.length -= suffix != NULL;
    return parse_unsigned(text) * (suffix ? pow(kilo, (double)(suffix - suffixes) + 1) : 1);
}

ew_text ew_sacct_resource(ew_text list, const char *name) {
    while (list.length) {
        ew_text value = ew_text_cut(&list, ',');
        if (ew_text_is(ew_text_cut(&value, '='), name))
            return value;
    }
    return (ew_text){0};
}

bool ew_sacct_is_resource_list(ew_text list) {
    if (ew_sacct_is_unset(list))
        return true;
    if (list.start[list.length - 1] == ',')
        return false;
    while (list.length) {
        ew_text value = ew_text_cut(&list, ',');
        if (!ew_text_cut(&value, '=').length || !value.length)
            return false;
    }
    return true;
}

/* The plain count, where the site tracks one, is the sum of those by type. */
double ew_sacct_tres_gpus(ew_text list) {
    ew_text all = ew_sacct_resource(list, "gres/gpu");
    double count = all.start ? ew_sacct_amount(all, 1024) : 0;
    while (!all.start && list.length) {
        ew_text value = ew_text_cut(&list, ',');
        if (ew_text_starts_like(ew_text_cut(&value, '='), "gres/gpu:"))
            count += ew_sacct_amount(value, 1024);
    }
    return count;
}

double ew_sacct_gres_gpus(ew_text list) {
    static const char GPU_ID[] = "7696487"; /* which some versions print in place of the name */
    double count = 0;
    while (list.length) {
        ew_text rest = ew_text_cut(&list, ','), name = ew_text_cut(&rest, ':');
        if (ew_text_starts_like(name, "PER_") || ew_text_is(name, "gres"))
            name = ew_text_cut(&rest, ':');
        double number = 1;
        for (rest = ew_text_cut(&rest, '('); rest.length;)
            number = ew_sacct_amount(ew_text_cut(&rest, ':'), 1024);
        if (ew_text_is(name, "gpu") || ew_text_is(name, "gres/gpu") || ew_text_is(name, GPU_ID))
            count += isnan(number) ? 1 : number;
    }
    return count;
}
