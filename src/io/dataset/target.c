/* Keeps the rows that have a target, and codes it as classes or numbers. */
#include "io/dataset/dataset.h"

#include <stdio.h>
#include <stdlib.h>

enum { MANY_CLASSES = 20 };

static ew_status keep_rows(ew_assembly *assembly, bool needs_target, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    assembly->kept = calloc(sheet->rows, sizeof *assembly->kept);
    if (!assembly->kept)
        return EW_FAIL_MEMORY(error);
    size_t count = 0;
    for (size_t row = 0; row < sheet->rows; row++)
        if (!needs_target || !ew_cell_is_missing(ew_column_cell(assembly->target, row)))
            assembly->kept[count++] = (uint32_t)row;
    assembly->dataset->table.rows = count;
    if (count == sheet->rows)
        return EW_OK;
    ew_shown name = ew_show(ew_column_name(assembly->target));
    if (count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: the target '%s' has no values; choose another",
                       assembly->target.sheet->name.text, name.text);
    ew_note(sheet->notes, "Left out %zu row%s with no value of '%s'.", sheet->rows - count,
            ew_plural(sheet->rows - count), name.text);
    return EW_OK;
}

static bool is_declared(const ew_assembly *assembly) {
    ew_column target = assembly->target;
    const ew_fields *listed = &assembly->sheet.request->categorical;
    bool declared = target.sheet->flags[target.index] & (EW_CATEGORICAL | EW_NOMINAL);
    for (size_t i = 0; i < listed->count; i++)
        declared |= ew_string_set_find_like(&target.sheet->header.names,
                                            ew_text_of(ew_fields_at(listed, i))) ==
                    target.sheet->header.name_of[target.index];
    return declared;
}

static int compare_numbers(const void *left, const void *right) {
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

/* Numbers that label classes are filled about evenly. A quantity such as age thins out, so that a
   tenth of its values are rare: held by one or two rows, or by a quarter of the mean count. */
static ew_status is_filled_evenly(const ew_assembly *assembly, size_t distinct, bool *even,
                                  ew_error *error) {
    ew_column target = assembly->target;
    size_t rows = assembly->dataset->table.rows;
    double *values = calloc(rows, sizeof *values);
    if (!values)
        return EW_FAIL_MEMORY(error);
    for (size_t row = 0; row < rows; row++)
        values[row] = ew_sheet_value(target.sheet, ew_column_cell(target, assembly->kept[row]));
    qsort(values, rows, sizeof *values, compare_numbers);
    size_t rare = 0, least = rows, most = 0;
    for (size_t start = 0, end = 1; end <= rows; end++) {
        if (end < rows && values[end] == values[start])
            continue;
        size_t count = end - start;
        rare += count <= 2 || 4 * count * distinct <= rows;
        least = count < least ? count : least;
        most = count > most ? count : most;
        start = end;
    }
    free(values);
    *even = 10 * rare < distinct || most < 4 * least;
    return EW_OK;
}

static ew_status choose_task(const ew_assembly *assembly, const ew_survey *survey, bool *classes,
                             ew_error *error) {
    ew_column target = assembly->target;
    ew_choice asked = assembly->sheet.request->classification;
    bool declared = target.sheet->flags[target.index] & (EW_CATEGORICAL | EW_NOMINAL);
    size_t rows = survey->numbers + survey->words;
    size_t distinct = survey->distinct_numbers + survey->distinct_words;
    if (asked == EW_YES || (asked == EW_FIND_OUT && declared))
        *classes = true;
    else if (survey->words > 0 && (asked == EW_NO || ew_survey_has_strays(survey) ||
                                   (!is_declared(assembly) && ew_column_has_units(target, survey))))
        return ew_column_fail_stray(target, survey->first_word,
                                    "or --task classification if it is a class", error);
    else if (survey->words == 0 && survey->first_infinite != SIZE_MAX)
        return ew_column_fail_infinite(target, survey->first_infinite, error);
    else
        *classes =
            asked == EW_FIND_OUT &&
            (survey->words > 0 || !(survey->fractions || (2 * distinct > rows && distinct > 2)));
    if (*classes && asked == EW_FIND_OUT && !is_declared(assembly) && survey->words == 0 &&
        distinct > MANY_CLASSES)
        EW_TRY(is_filled_evenly(assembly, distinct, classes, error));
    ew_digits digits;
    if (distinct < 2)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: the target '%s' has only one %s, '%s', so there is nothing to predict; "
                       "choose another --target, or use --fitness kmeans",
                       target.sheet->name.text, ew_show(ew_column_name(target)).text,
                       *classes ? "class" : "value",
                       ew_show(ew_column_text(target, assembly->kept[0], &digits)).text);
    if (*classes && distinct == rows && rows > 2)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: every row of the target '%s' is a class of its own; choose another "
                       "--target%s",
                       target.sheet->name.text, ew_show(ew_column_name(target)).text,
                       survey->words ? "" : ", or give --task regression");
    return EW_OK;
}

/* The ways in which the file writes its classes. */
typedef struct spellings {
    bool exact;
    ew_string_set written, plain; /* `plain` has one for each class */
    uint32_t *classes;            /* for each written one */
} spellings;

/* Case is the whole meaning of a single letter, or of a genotype such as Aa or AaBb. */
static bool case_matters(ew_text word) {
    bool paired = word.length % 2 == 0;
    for (size_t i = 0; paired && i < word.length; i += 2)
        paired = ew_fold_case(word.start[i]) == ew_fold_case(word.start[i + 1]);
    return paired || word.length == 1;
}

static uint32_t add_plain_spelling(spellings *known, ew_text word) {
    if (known->exact)
        return ew_string_set_add(&known->plain, word);
    word.length -= word.length > 1 && word.start[word.length - 1] == '.';
    char *plain = strndup(word.start, word.length);
    if (!plain)
        return EW_NONE;
    if (!case_matters(word))
        for (char *letter = plain; *letter; letter++)
            *letter = (char)ew_fold_case(*letter);
    uint32_t code = ew_string_set_add(&known->plain, ew_text_of(plain));
    free(plain);
    return code;
}

/* The class of a row, which is named after its first spelling. EW_NONE without memory. */
static uint32_t find_class(ew_assembly *assembly, spellings *known, size_t row) {
    ew_dataset *dataset = assembly->dataset;
    ew_digits key_digits, digits;
    ew_text key = ew_column_key(assembly->target, row, &key_digits);
    size_t count = known->written.count;
    uint32_t spelling = ew_string_set_add(&known->written, key);
    if (spelling != count)
        return spelling == EW_NONE ? EW_NONE : known->classes[spelling];
    uint32_t code = known->classes[spelling] = add_plain_spelling(known, key);
    if (code == EW_NONE)
        return EW_NONE;
    const char *text = ew_column_text(assembly->target, row, &digits);
    if (code < dataset->table.classes) {
        if (known->written.count == known->plain.count + 1)
            ew_note(
                &dataset->notes,
                "Classes spelt as nearly alike as '%s' and '%s' count as one; --categorical '%s' "
                "keeps them apart.",
                ew_show(ew_dataset_class_name(dataset, code)).text, ew_show(text).text,
                ew_show(dataset->classes.name).text);
        return code;
    }
    /* numpy.savetxt writes the class 1 as 1.000000000000000000e+00. */
    dataset->classes.texts[code] =
        ew_string_set_add(&dataset->texts, strstr(text, "0e+") ? key : ew_text_of(text));
    dataset->table.classes++;
    return dataset->classes.texts[code] == EW_NONE ? EW_NONE : code;
}

static bool code_classes(ew_assembly *assembly, spellings *known, size_t *sizes) {
    ew_dataset *dataset = assembly->dataset;
    for (size_t row = 0; row < dataset->table.rows; row++) {
        uint32_t code = find_class(assembly, known, assembly->kept[row]);
        if (code == EW_NONE)
            return false;
        dataset->target[row] = code;
        sizes[code]++;
    }
    return true;
}

static void note_classes(ew_dataset *dataset, const size_t *sizes, bool numeric) {
    ew_tally classes = {0};
    for (uint32_t code = 0; code < dataset->table.classes; code++) {
        char entry[sizeof(ew_shown) + 32];
        snprintf(entry, sizeof entry, "%s (%zu)",
                 ew_show(ew_dataset_class_name(dataset, code)).text, sizes[code]);
        ew_tally_add(&classes, entry);
    }
    ew_note(&dataset->notes, "The target '%s' has %zu classes: %s.%s",
            ew_show(dataset->classes.name).text, classes.count, ew_tally_list(&classes).text,
            numeric && classes.count > MANY_CLASSES
                ? " If it is a quantity, give --task regression."
                : "");
}

static ew_status make_classes(ew_assembly *assembly, const ew_survey *survey, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    spellings known = {.exact = is_declared(assembly),
                       .classes = calloc(dataset->table.rows, sizeof(uint32_t))};
    size_t *sizes = calloc(dataset->table.rows, sizeof *sizes);
    dataset->classes.texts = calloc(dataset->table.rows, sizeof(uint32_t));
    bool done =
        sizes && known.classes && dataset->classes.texts && code_classes(assembly, &known, sizes);
    if (done) {
        note_classes(dataset, sizes, survey->words == 0);
        ew_note_lookalikes(&dataset->notes, dataset->classes.name, &known.plain);
    }
    ew_string_set_free(&known.written);
    ew_string_set_free(&known.plain);
    free(known.classes);
    free(sizes);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

static void make_numbers(ew_assembly *assembly, const ew_survey *survey) {
    ew_dataset *dataset = assembly->dataset;
    ew_column target = assembly->target;
    for (size_t row = 0; row < dataset->table.rows; row++)
        dataset->target[row] =
            ew_sheet_value(target.sheet, ew_column_cell(target, assembly->kept[row]));
    bool repeated = !survey->fractions && 2 * survey->distinct_numbers <= dataset->table.rows;
    bool guessed = assembly->sheet.request->classification == EW_FIND_OUT;
    ew_note(&dataset->notes, "The target '%s' is a number with %zu different values: regression.%s",
            ew_show(dataset->classes.name).text, survey->distinct_numbers,
            guessed && (survey->distinct_numbers <= MANY_CLASSES || repeated)
                ? " If they are classes, give --task classification."
                : "");
}

ew_status ew_make_target(ew_assembly *assembly, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    bool needed = !assembly->sheet.request->options.without_target;
    EW_TRY(keep_rows(assembly, needed, error));
    if (!needed) {
        if (assembly->target.sheet)
            ew_note(&dataset->notes, "Left out the target '%s', as none is needed.",
                    ew_show(ew_column_name(assembly->target)).text);
        return EW_OK;
    }
    ew_survey survey;
    bool classes = false;
    EW_TRY(ew_column_survey(assembly->target, assembly->sheet.rows, &survey, error));
    EW_TRY(choose_task(assembly, &survey, &classes, error));
    dataset->classes.name = strdup(ew_column_name(assembly->target));
    dataset->table.target = dataset->target = calloc(dataset->table.rows, sizeof(double));
    if (!dataset->classes.name || !dataset->target)
        return EW_FAIL_MEMORY(error);
    if (classes)
        return make_classes(assembly, &survey, error);
    make_numbers(assembly, &survey);
    return EW_OK;
}
