/* Keeps the rows that have a target, and decides between classes and numbers. */
#include "table/target.h"

#include <stdlib.h>

#include "table/events.h"
#include "table/words.h"

/* So far lies the code 9 from the classes 1 and 2. */
enum { FAR_RANGES = 7 };

ew_status ew_keep_all_rows(ew_typing *typing, ew_error *error) {
    typing->rows = typing->table.grid->rows;
    typing->kept = calloc(typing->rows, sizeof *typing->kept);
    if (!typing->kept)
        return EW_FAIL_MEMORY(error);
    for (uint32_t row = 0; row < typing->rows; row++)
        typing->kept[row] = row;
    return EW_OK;
}

static ew_status drop_gaps(ew_typing *typing, ew_grid_column column, ew_error *error) {
    size_t all = typing->rows;
    typing->rows = 0;
    for (size_t i = 0; i < all; i++)
        if (!ew_cell_is_missing(ew_column_cell(column, typing->kept[i])))
            typing->kept[typing->rows++] = typing->kept[i];
    ew_shown name = ew_show(ew_column_name(column));
    if (typing->rows == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: the target '%s' has no values; choose another",
                       column.grid->name, name.text);
    if (typing->rows < all)
        ew_note(typing->notes, "Left out %zu row%s with no value of '%s'.", all - typing->rows,
                ew_plural(all - typing->rows), name.text);
    return EW_OK;
}

/* A code such as -999 is in a few rows, and far outside the range of the other numbers. */
static void drop_missing_codes(ew_typing *typing) {
    double least = INFINITY, most = -INFINITY, *values = typing->values;
    for (size_t row = 0; row < typing->rows; row++) {
        values[row] = ew_column_value(typing->target, typing->kept[row]);
        if (!ew_is_like_missing_code(values[row])) {
            least = fmin(least, values[row]);
            most = fmax(most, values[row]);
        }
    }
    double reach = FAR_RANGES * (most - least), example = 0;
    size_t codes = 0, all = typing->rows;
    for (size_t row = 0; reach > 0 && isfinite(reach) && row < all; row++) {
        if (values[row] <= least - reach || values[row] >= most + reach) {
            example = values[row];
            values[row] = INFINITY;
            codes++;
        }
    }
    if (codes == 0 || 4 * codes > all)
        return;
    typing->rows = 0;
    for (size_t row = 0; row < all; row++)
        if (!isinf(values[row]))
            typing->kept[typing->rows++] = typing->kept[row];
    ew_note(typing->notes,
            "Left out %zu row%s whose '%s' is a code for no value, such as %.0f, far from all its "
            "other numbers. If that is a class, %s.",
            codes, ew_plural(codes), ew_show(ew_column_name(typing->target)).text, example,
            typing->target.grid->in_memory ? "give the target the type category"
                                           : "name the target in --categorical");
}

static int compare_numbers(const void *left, const void *right) {
    double first = *(const double *)left, second = *(const double *)right;
    return (first > second) - (first < second);
}

/* Numbers that label classes are filled about evenly. A quantity such as age thins out, so that a
   tenth of its values are rare: held by one or two rows, or by a quarter of the mean count. */
static bool is_filled_evenly(const ew_typing *typing, size_t distinct) {
    size_t rows = typing->rows;
    double *values = typing->values;
    for (size_t row = 0; row < rows; row++)
        values[row] = ew_column_value(typing->target, typing->kept[row]);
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
    return 10 * rare < distinct || most < 4 * least;
}

static ew_status choose_task(const ew_typing *typing, const ew_survey *survey, bool *classes,
                             ew_error *error) {
    ew_grid_column target = typing->target;
    size_t distinct = survey->distinct_numbers + survey->distinct_words;
    *classes = true;
    if (typing->task == EW_TASK_CLASSIFICATION ||
        (typing->task == EW_TASK_AUTO && ew_column_is_declared(target)))
        return EW_OK;
    if (survey->words > 0 && (typing->task == EW_TASK_REGRESSION || ew_survey_has_strays(survey) ||
                              ew_column_has_units(target, ew_kept_rows(typing), survey)))
        return ew_column_fail_stray(target, survey->first_word,
                                    typing->event.grid
                                        ? "or correct the time"
                                        : "or --task classification if it is a class",
                                    error);
    if (survey->words > 0)
        return EW_OK;
    if (survey->first_infinite != SIZE_MAX)
        return ew_column_fail_infinite(target, survey->first_infinite, error);
    *classes = typing->task == EW_TASK_AUTO && !survey->fractions &&
               (2 * distinct <= typing->rows || distinct <= 2) &&
               (distinct <= EW_MANY_CLASSES || is_filled_evenly(typing, distinct));
    return EW_OK;
}

static ew_status check_variety(const ew_typing *typing, size_t distinct, bool classes, bool numeric,
                               ew_error *error) {
    ew_grid_column target = typing->target;
    ew_shown name = ew_show(ew_column_name(target));
    ew_digits digits;
    if (distinct < 2)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: the target '%s' has only one %s, '%s', so there is nothing to predict; "
                       "choose another --target, or use --fitness kmeans",
                       target.grid->name, name.text, classes ? "class" : "value",
                       ew_show(ew_column_text(target, typing->kept[0], &digits)).text);
    if (classes && distinct == typing->rows && typing->rows > 2)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: every row of the target '%s' is a class of its own; choose another "
                       "--target" EW_OWN_WORDS,
                       target.grid->name, name.text, numeric ? ", or give --task regression" : "");
    return EW_OK;
}

static void make_numbers(ew_typing *typing, const ew_survey *survey) {
    for (size_t row = 0; row < typing->rows; row++)
        typing->values[row] = ew_column_value(typing->target, typing->kept[row]);
    if (typing->event.grid)
        return;
    bool repeated = !survey->fractions && 2 * survey->distinct_numbers <= typing->rows;
    ew_note(typing->remarks, "The target '%s' is a number with %zu different values: regression.%s",
            ew_show(ew_column_name(typing->target)).text, survey->distinct_numbers,
            typing->task == EW_TASK_AUTO &&
                    (survey->distinct_numbers <= EW_MANY_CLASSES || repeated)
                ? " If they are classes, give --task classification."
                : "");
}

static bool is_present(const char *word) {
    return ew_absence_of(word) == EW_PRESENT;
}

const char *ew_task_name(ew_task task) {
    static const char *const names[] = {"auto", "classification", "regression", "survival"};
    return (size_t)task <= EW_TASK_SURVIVAL ? names[task] : "unknown";
}

/* A time is read as any number is. */
static ew_status settle_survival(ew_typing *typing, ew_error *error) {
    if (typing->event.grid ? typing->task == EW_TASK_CLASSIFICATION
                           : typing->task == EW_TASK_SURVIVAL)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "survival needs a time as --target, an --event, and no other --task");
    if (typing->event.grid)
        typing->task = EW_TASK_REGRESSION;
    return EW_OK;
}

ew_status ew_type_target(ew_typing *typing, ew_error *error) {
    EW_TRY(ew_keep_all_rows(typing, error));
    EW_TRY(settle_survival(typing, error));
    EW_TRY(drop_gaps(typing, typing->target, error));
    if (typing->event.grid)
        EW_TRY(drop_gaps(typing, typing->event, error));
    typing->values = calloc(typing->rows, sizeof *typing->values);
    if (!typing->values)
        return EW_FAIL_MEMORY(error);
    if (!(ew_column_flags(typing->target) & EW_CATEGORICAL) &&
        !ew_column_words_pass(typing->target, ew_kept_rows(typing), is_present, 0))
        EW_TRY(ew_drop_absent_labels(typing, error));
    if (!ew_column_is_declared(typing->target))
        drop_missing_codes(typing);
    ew_survey survey;
    bool classes;
    EW_TRY(ew_column_survey(typing->target, ew_kept_rows(typing), &survey, error));
    EW_TRY(choose_task(typing, &survey, &classes, error));
    bool numeric = survey.words == 0;
    EW_TRY(check_variety(typing, survey.distinct_numbers + survey.distinct_words, classes, numeric,
                         error));
    if (!classes) {
        make_numbers(typing, &survey);
        return typing->event.grid ? ew_check_times(typing, error) : EW_OK;
    }
    EW_TRY(ew_make_classes(typing, numeric, error));
    /* Joining spellings may have left a single class. */
    return check_variety(typing, typing->classes, true, numeric, error);
}
