#include "table/words.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"

bool ew_is_missing_word(ew_text text) {
    /* "none", "-" and "Na" are left out on purpose: each is a category in some tables. */
    static const char *const words[] = {"?",     "nan",     "-nan",    "n/a",    "#n/a",
                                        "#na",   "<na>",    "null",    "#null!", "#num!",
                                        "#ref!", "#div/0!", "#value!", "#name?"};
    if (text.length == 0 || ew_text_is(text, "NA"))
        return true;
    int first = ew_fold_case(text.start[0]);
    for (size_t i = 0; i < EW_COUNT(words); i++)
        if (first == words[i][0] && ew_text_is_like(text, words[i]))
            return true;
    return false;
}

ew_absence ew_absence_of(const char *word) {
    static const char *const phrases[] = {
        "missing",      "nan",           "nat",         "null",         "nil",
        "nodata",       "novalue",       "nolabel",     "notavailable", "notapplicable",
        "notassessed",  "notdetermined", "notdone",     "notevaluated", "notgiven",
        "notknown",     "notmeasured",   "notprovided", "notrecorded",  "notreported",
        "notspecified", "notstated",     "nottested",   "unavailable",  "undefined",
        "undetermined", "unknown",       "unlabeled",   "unlabelled",   "unspecified",
        "unk",          "blank",         "empty",       "pending",      "tbd"};
    static const char *const dashes[] = {"\u2013", "\u2014", "\u2026"};
    for (size_t i = 0; i < EW_COUNT(dashes); i++)
        if (strcmp(word, dashes[i]) == 0)
            return EW_ABSENT;
    /* Spreadsheets write their errors in every language as #NV or #WERT!. */
    bool error = word[0] == '#' && word[1] >= 'A' && word[1] <= 'Z' && word[2] &&
                 !strpbrk(word, "abcdefghijklmnopqrstuvwxyz123456789");
    if (error || strcmp(word, "\\N") == 0)
        return EW_ABSENT;
    if (strcmp(word, "None") == 0)
        return EW_PYTHON_NONE;
    char letters[16] = "";
    size_t count = 0;
    for (const char *at = word; *at; at++) {
        if (strchr(" .-_/?()[]<>", *at))
            continue;
        if (!ew_is_letter(*at) || count + 1 == sizeof letters)
            return EW_PRESENT;
        letters[count++] = (char)ew_fold_case(*at);
    }
    if (count == 0)
        return strpbrk(word, "<>") ? EW_PRESENT : strchr(word, '-') ? EW_DASH : EW_ABSENT;
    if (strcmp(letters, "na") == 0 || strcmp(letters, "nd") == 0)
        return word[count] ? EW_ABSENT : EW_INITIALS;
    if (strcmp(letters, "ka") == 0 || strcmp(letters, "nk") == 0 || strcmp(letters, "nr") == 0)
        return strpbrk(word, "./") ? EW_ABSENT : EW_PRESENT;
    for (size_t i = 0; i < EW_COUNT(phrases); i++)
        if (strcmp(letters, phrases[i]) == 0)
            return EW_ABSENT;
    return EW_PRESENT;
}

bool ew_is_like_missing_code(double value) {
    if (!(fabs(value) >= 9 && fabs(value) < 1e9) || value != floor(value))
        return false;
    uint32_t rest = (uint32_t)fabs(value), last = rest % 10;
    uint32_t digit = rest > 9 ? rest / 10 % 10 : last;
    for (rest /= 10; rest > 0; rest /= 10)
        if (rest % 10 != digit)
            return false;
    return digit >= 7 && last >= 7;
}

/* The ASCII that a character stands for, 0 if it is invisible, or else -1. */
static int plain_form(uint32_t point) {
    /* Unicode's default ignorable characters, up to U+FFFF. */
    static const uint16_t invisible[][2] = {
        {0xAD, 0xAD},     {0x34F, 0x34F},   {0x61C, 0x61C},   {0x115F, 0x1160}, {0x17B4, 0x17B5},
        {0x180B, 0x180F}, {0x200B, 0x200F}, {0x202A, 0x202E}, {0x2060, 0x206F}, {0x3164, 0x3164},
        {0xFE00, 0xFE0F}, {0xFEFF, 0xFEFF}, {0xFFA0, 0xFFA0}};
    for (size_t i = 0; i < EW_COUNT(invisible); i++)
        if (point >= invisible[i][0] && point <= invisible[i][1])
            return 0;
    if (point == 0xA0 || (point >= 0x2000 && point <= 0x200A) || point == 0x202F || point == 0x3000)
        return ' ';
    return point >= 0xFF01 && point <= 0xFF5E ? (int)(point - 0xFF01) + '!' : -1;
}

void ew_make_plain(char *word) {
    char *end = word;
    for (const unsigned char *at = (const unsigned char *)word; *at;) {
        size_t length = *at >> 5 == 6 ? 2 : *at >> 4 == 14 ? 3 : 1, read = 1;
        uint32_t point = *at & 0x7FU >> length;
        for (; read < length && at[read] >> 6 == 2; read++)
            point = point << 6 | (at[read] & 0x3FU);
        int plain = length > 1 && read == length ? plain_form(point) : -1;
        char next = (char)(plain < 0 ? *at : plain);
        at += plain < 0 ? 1 : length;
        if (next && (next != ' ' || end > word))
            *end++ = next;
    }
    while (end > word && end[-1] == ' ')
        end--;
    *end = '\0';
}

ew_text ew_parts_of_name(const char *name, size_t first, size_t count) {
    static const char signs[] = "-_. :/|#", stops[] = "-_. :/|#0123456789";
    const char *start = name;
    for (size_t part = 0; part < first + count; part++) {
        name += strspn(name, signs);
        start = part == first ? name : start;
        name += strcspn(name, stops);
        name += strspn(name, "0123456789");
    }
    return (ew_text){start, (size_t)(name - start)};
}

double ew_truth_value(const char *word) {
    ew_text text = ew_text_of(word);
    return ew_text_is_like(text, "true") ? 1 : ew_text_is_like(text, "false") ? 0 : NAN;
}

bool ew_is_truth(const char *word) {
    return !isnan(ew_truth_value(word));
}

bool ew_is_date_or_time(const char *word) {
    static const char digits[] = "0123456789";
    size_t first = strspn(word, digits);
    char mark = word[first];
    if (first == 0 || first == 3 || first > 4 || !mark || !strchr("-/.: ", mark))
        return false;
    const char *rest = word + first + 1;
    size_t second = strspn(rest, digits);
    if (mark == ':')
        return first <= 2 && second == 2;
    if (second == 0 && ew_is_letter(rest[0]) && ew_is_letter(rest[1]) && ew_is_letter(rest[2]))
        second = 3;
    else if (second == 0 || second > 2)
        return false;
    return rest[second] == mark && ew_is_digit(rest[second + 1]);
}

/* Skips thousands set off by an apostrophe, or by a plain, no-break or narrow space. */
static const char *skip_thousands(const char *rest) {
    static const char *const marks[] = {" ", "'", "\xC2\xA0", "\xE2\x80\xAF"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks;) {
        size_t length = strlen(marks[i]);
        if (strncmp(rest, marks[i], length) == 0 && strspn(rest + length, "0123456789") == 3)
            rest += length + strspn(rest + length, "0123456789.,");
        else
            i++;
    }
    return rest;
}

bool ew_is_dressed_number(const char *word) {
    static const char *const signs[] = {"$", "\xE2\x82\xAC", "\xC2\xA3"};
    size_t sign = 0;
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (ew_text_starts_like(ew_text_of(word), signs[i]))
            sign = strlen(signs[i]);
    const char *start = word + sign + (word[sign] == '-');
    const char *rest = skip_thousands(start + strspn(start, "0123456789.,"));
    bool marked = start + strspn(start, "0123456789") < rest;
    return ew_is_digit(*start) && !strpbrk(rest, "0123456789") &&
           (sign || marked || *rest == '%' || *rest == ' ');
}

bool ew_has_unit(const char *word) {
    static const char *const units[] = {
        "g",   "kg",      "mg",      "ug",      "\u00B5g", "\u03BCg", "mcg",   "ng",   "pg",
        "lb",  "lbs",     "oz",      "l",       "L",       "ml",      "mL",    "dl",   "dL",
        "ul",  "uL",      "\u00B5l", "\u00B5L", "cc",      "m",       "km",    "cm",   "mm",
        "um",  "\u00B5m", "nm",      "ft",      "s",       "ms",      "sec",   "min",  "h",
        "hr",  "hrs",     "d",       "days",    "yr",      "yrs",     "years", "mol",  "mmol",
        "mM",  "uM",      "\u00B5M", "nM",      "ppm",     "IU",      "Hz",    "kHz",  "MHz",
        "GHz", "V",       "mV",      "mA",      "W",       "kW",      "kWh",   "kcal", "Pa",
        "kPa", "mmHg",    "bpm",     "dB",      "bp",      "kb",      "MB",    "GB",   "mph",
        "%",   "\u00B0",  "\u00B0C", "\u00B0F", "\u20AC"};
    word += *word == '-' || *word == '+';
    if (!ew_is_digit(*word))
        return false;
    word += strspn(word, "0123456789., ");
    ew_text unit = {word, strcspn(word, "/")};
    for (size_t i = 0; i < EW_COUNT(units); i++)
        if (ew_text_is(unit, units[i]))
            return true;
    return false;
}
