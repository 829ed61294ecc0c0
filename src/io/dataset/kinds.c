/* Decides from its name and cells whether a column is numbers, categories, or no feature. */
#include "io/dataset/dataset.h"

#include <math.h>
#include <stdlib.h>

#include "io/array.h"

/* In fewer rows, real features count up or all differ by chance. */
enum { FEWEST_COUNTED_ROWS = 10, FEWEST_NAMED_ROWS = 4, MANY_NAMES = 20, MANY_REPLICATES = 20 };

double ew_truth_value(const char *word) {
    ew_text text = ew_text_of(word);
    return ew_text_is_like(text, "true") ? 1 : ew_text_is_like(text, "false") ? 0 : NAN;
}

static bool is_truth(const char *word) {
    return !isnan(ew_truth_value(word));
}

/* Such as 2004-03-10, 10/03/2004, 18.00.00, 18:00 or 10-Mar-04, with anything after it. */
static bool is_date_or_time(const char *word) {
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

/* Such as 12%, $5, 3.5 kg, 2 573 or 1,234.5: a measurement that must not pass for a name. */
static bool is_dressed_number(const char *word) {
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

/* Such as 250mg, 12 % or 5mg/m2. Only known units count, so that 2b and 3rd stay categories. */
static bool has_unit(const char *word) {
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

/* Whether all the words but `exceptions` pass the test. */
static bool words_pass(ew_column column, bool (*test)(const char *word), size_t exceptions) {
    for (size_t row = 0; row < column.sheet->rows; row++) {
        ew_cell cell = ew_column_cell(column, row);
        ew_digits digits;
        if (ew_cell_is_text(cell) && isnan(ew_sheet_value(column.sheet, cell)) &&
            !test(ew_column_text(column, row, &digits)) && exceptions-- == 0)
            return false;
    }
    return true;
}

bool ew_column_has_units(ew_column column, const ew_survey *survey) {
    size_t distinct = survey->distinct_numbers + survey->distinct_words;
    bool varied = 2 * distinct > survey->words + survey->numbers && distinct > FEWEST_NAMED_ROWS;
    column.row_of = NULL; /* words_pass goes over the rows of the column's own sheet */
    return survey->words > 0 && (words_pass(column, has_unit, survey->words / 10) ||
                                 (varied && words_pass(column, is_dressed_number, 0)));
}

static bool counts_replicates(ew_column column, const ew_survey *survey) {
    if (survey->words > 0 || survey->fractions ||
        !ew_name_suggests_replicate(ew_column_name(column)))
        return false;
    double most = fmax(MANY_REPLICATES, 2.0 * (double)survey->distinct_numbers);
    for (size_t row = 0; row < column.sheet->rows; row++) {
        double value = ew_sheet_value(column.sheet, ew_column_cell(column, row));
        if (value < 0 || value > most)
            return false;
    }
    return true;
}

/* A row number starts at 0 or 1, or anywhere in the first column. */
static bool counts_rows(ew_column column) {
    double first = ew_sheet_value(column.sheet, ew_column_cell(column, 0));
    if (column.sheet->rows < FEWEST_COUNTED_ROWS ||
        !(first == 0 || first == 1 || (column.index == 0 && first == floor(first))))
        return false;
    for (size_t row = 1; row < column.sheet->rows; row++)
        if (ew_sheet_value(column.sheet, ew_column_cell(column, row)) != first + (double)row)
            return false;
    return true;
}

static bool names_rows(ew_column column, const ew_survey *survey) {
    size_t present = survey->numbers + survey->words;
    size_t distinct = survey->distinct_numbers + survey->distinct_words;
    if (column.sheet->flags[column.index] & EW_ROW_NAMES)
        return true;
    /* Real identifiers have the odd repeat. */
    bool differ = distinct == present || (distinct >= MANY_NAMES && 10 * distinct >= 9 * present);
    if (ew_name_suggests_identifier(ew_column_name(column)))
        return differ && !survey->fractions;
    if (survey->words == 0)
        return counts_rows(column);
    return differ && present >= FEWEST_NAMED_ROWS && !ew_survey_has_strays(survey) &&
           !words_pass(column, is_dressed_number, 0) && !ew_column_has_units(column, survey);
}

ew_status ew_column_is_identifier(ew_column column, bool *is_identifier, ew_error *error) {
    ew_survey survey;
    EW_TRY(ew_column_survey(column, column.sheet->rows, &survey, error));
    *is_identifier = names_rows(column, &survey);
    return EW_OK;
}

/* Nearly every column of a large table ends here, so the loop is one that vectorises. */
static bool is_plain_numbers(ew_column column) {
    const ew_cell *cells = column.sheet->cells + column.index * column.sheet->rows;
    unsigned odd = 0;
    for (size_t row = 0; row < column.sheet->rows; row++)
        odd |= ((cells[row].bits & 0x7F800000) == 0x7F800000) & !ew_cell_is_missing(cells[row]);
    return !odd;
}

static ew_status check_unheaded(ew_column column, const ew_survey *survey, ew_error *error) {
    if (!survey->fractions &&
        survey->distinct_numbers + survey->distinct_words == column.sheet->rows)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: the rows have one cell more than the header, and the first column does "
                   "not hold row names; give every column a name",
                   column.sheet->name.text);
}

static ew_status judge_words(ew_column column, const ew_survey *survey, ew_kind *kind,
                             ew_error *error) {
    bool declared = column.sheet->flags[column.index] & EW_NOMINAL;
    size_t distinct = survey->distinct_numbers + survey->distinct_words;
    if (!declared && (ew_survey_has_strays(survey) || ew_column_has_units(column, survey)))
        return ew_column_fail_stray(column, survey->first_word,
                                    "or name the column in --categorical or --ignore", error);
    *kind = distinct > EW_MAX_LEVELS ? EW_KIND_FREE_TEXT : EW_KIND_CATEGORIES;
    return EW_OK;
}

static ew_status find_kind(ew_column column, ew_kind *kind, ew_error *error) {
    unsigned flags = column.sheet->flags[column.index];
    *kind = flags & EW_IGNORED       ? EW_KIND_IGNORED
            : flags & EW_CATEGORICAL ? EW_KIND_CATEGORIES
            : flags & EW_DATE        ? EW_KIND_DATES
                                     : EW_KIND_NUMBERS;
    if (*kind != EW_KIND_NUMBERS)
        return EW_OK;
    const char *name = ew_column_name(column);
    /* A text reader has flagged the names that suggest an identifier, unless it flipped them. */
    if (!flags && is_plain_numbers(column) && !counts_rows(column) &&
        !ew_name_suggests_replicate(name) &&
        !(column.sheet->flipped && ew_name_suggests_identifier(name)))
        return EW_OK;
    ew_survey survey;
    EW_TRY(ew_column_survey(column, column.sheet->rows, &survey, error));
    if (flags & EW_UNHEADED)
        EW_TRY(check_unheaded(column, &survey, error));
    if (survey.numbers + survey.words == 0)
        *kind = EW_KIND_EMPTY;
    else if (!(flags & (EW_NOMINAL | EW_ROW_NAMES)) && survey.numbers == 0 &&
             words_pass(column, is_date_or_time, survey.words / 10))
        *kind = EW_KIND_DATES;
    else if (names_rows(column, &survey))
        *kind = EW_KIND_IDENTIFIER;
    else if (!survey.fractions && ew_name_suggests_identifier(name))
        *kind = EW_KIND_REPEATED_IDENTIFIER;
    else if (counts_replicates(column, &survey))
        *kind = EW_KIND_REPLICATE;
    else if (flags & EW_NOMINAL || (survey.words > 0 && (survey.distinct_numbers > 2 ||
                                                         !words_pass(column, is_truth, 0))))
        return judge_words(column, &survey, kind, error);
    else if (survey.first_infinite != SIZE_MAX)
        return ew_column_fail_infinite(column, survey.first_infinite, error);
    return EW_OK;
}

static bool has_role(const ew_assembly *assembly, size_t index) {
    const ew_sheet *sheet = &assembly->sheet;
    const ew_read_options *options = &sheet->request->options;
    for (size_t i = 0; i < assembly->confounder_count; i++)
        if (assembly->confounders[i].sheet == sheet && assembly->confounders[i].index == index)
            return true;
    /* The format's own labels stay out when a labels file takes their place. */
    return (assembly->target.sheet == sheet && assembly->target.index == index) ||
           (assembly->group.sheet == sheet && assembly->group.index == index) ||
           (options->labels && index == sheet->implied_target);
}

ew_status ew_find_kinds(ew_assembly *assembly, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    assembly->kinds = calloc(sheet->header.count, 1);
    if (!assembly->kinds)
        return EW_FAIL_MEMORY(error);
    for (size_t index = 0; index < sheet->header.count; index++) {
        ew_kind kind = EW_KIND_ROLE;
        ew_status status = has_role(assembly, index)
                               ? EW_OK
                               : find_kind((ew_column){sheet, index, NULL}, &kind, error);
        /* A model reads its own columns in its own way, and a fault in any other is harmless. */
        if (status == EW_BAD_INPUT && assembly->model)
            kind = EW_KIND_IGNORED;
        else if (status != EW_OK)
            return status;
        assembly->kinds[index] = (unsigned char)kind;
    }
    return EW_OK;
}
