/* Decides which labels are classes. */
#include "table/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "table/words.h"

/* With fewer rows, a fold that holds one out has at most one left to learn from. */
enum { USUAL_MIN_CLASS_ROWS = 3, LONGEST_INITIALS = 4 };

/* The target's different labels in the kept rows. */
typedef struct labels {
    ew_typing *typing;
    ew_coder coder;
    uint32_t *codes; /* for each kept row */
    size_t *sizes;
    bool *dropped;
} labels;

static bool count_labels(labels *own, ew_typing *typing) {
    *own = (labels){.typing = typing,
                    .coder.exact = ew_column_is_declared(typing->target),
                    .codes = calloc(typing->rows, sizeof *own->codes),
                    .sizes = calloc(typing->rows, sizeof *own->sizes),
                    .dropped = calloc(typing->rows, sizeof *own->dropped)};
    if (!own->codes || !own->sizes || !own->dropped ||
        !ew_coder_code_rows(&own->coder, typing->target, ew_kept_rows(typing), own->codes))
        return false;
    for (size_t row = 0; row < typing->rows; row++)
        own->sizes[own->codes[row]]++;
    return true;
}

static void free_labels(labels *own) {
    ew_coder_free(&own->coder);
    free(own->codes);
    free(own->sizes);
    free(own->dropped);
}

const char *ew_label_text(ew_grid_column target, size_t row, ew_digits *digits) {
    const char *text = ew_column_text(target, row, digits);
    /* numpy.savetxt writes the class 1 as 1.000000000000000000e+00. */
    return strstr(text, "0e+") ? ew_column_key(target, row, digits).start : text;
}

static const char *label_text(const labels *own, uint32_t code, ew_digits *digits) {
    return ew_label_text(own->typing->target, own->coder.first_rows[code], digits);
}

static void tally_label(ew_tally *tally, const labels *own, uint32_t code) {
    char entry[sizeof(ew_shown) + 32];
    ew_digits digits;
    snprintf(entry, sizeof entry, "%s (%zu)", ew_show(label_text(own, code, &digits)).text,
             own->sizes[code]);
    ew_tally_add(tally, entry);
}

/* Removes the rows of the dropped labels, lists those, and returns the count of rows. */
static size_t drop_rows(const labels *own, ew_tally *dropped) {
    ew_typing *typing = own->typing;
    for (uint32_t code = 0; code < own->coder.count; code++)
        if (own->dropped[code])
            tally_label(dropped, own, code);
    size_t before = typing->rows;
    typing->rows = 0;
    for (size_t row = 0; row < before; row++)
        if (!own->dropped[own->codes[row]])
            typing->kept[typing->rows++] = typing->kept[row];
    return before - typing->rows;
}

static ew_absence absence_of(const labels *own, uint32_t code) {
    ew_digits digits;
    return ew_column_has_word(own->typing->target, own->coder.first_rows[code])
               ? ew_absence_of(label_text(own, code, &digits))
               : EW_PRESENT;
}

/* A dash is a class beside a plus, and initials are one beside other initials that are no more
 * common. None is one beside words that are no more common. Where only one other class is left, the
 * commonest of these words is the second. */
static void mark_absent(labels *own) {
    size_t real = 0, real_rows = 0;
    bool has_plus = false, all_initials = true, has_words = false;
    for (uint32_t code = 0; code < own->coder.count; code++) {
        if (absence_of(own, code) != EW_PRESENT)
            continue;
        ew_digits digits;
        const char *text = label_text(own, code, &digits);
        real++;
        real_rows += own->sizes[code];
        has_words |= ew_column_has_word(own->typing->target, own->coder.first_rows[code]);
        has_plus |= text[0] == '+' && !ew_is_digit(text[1]);
        all_initials &= ew_is_letter(text[0]) && strlen(text) <= LONGEST_INITIALS &&
                        (strlen(text) <= 2 || ew_fold_case(text[1]) != text[1]);
    }
    uint32_t commonest = EW_NONE;
    size_t classes = real;
    for (uint32_t code = 0; code < own->coder.count; code++) {
        ew_absence absence = absence_of(own, code);
        bool common = 2 * own->sizes[code] * real >= real_rows;
        own->dropped[code] = absence != EW_PRESENT && !(absence == EW_DASH && has_plus) &&
                             !(absence == EW_INITIALS && all_initials && common) &&
                             !(absence == EW_PYTHON_NONE && has_words && common);
        classes += absence != EW_PRESENT && !own->dropped[code];
        if (own->dropped[code] &&
            (commonest == EW_NONE || own->sizes[code] > own->sizes[commonest]))
            commonest = code;
    }
    if (classes < 2 && commonest != EW_NONE)
        own->dropped[commonest] = false;
}

ew_status ew_drop_absent_labels(ew_typing *typing, ew_error *error) {
    labels own;
    bool done = count_labels(&own, typing);
    if (done) {
        ew_tally words = {0};
        mark_absent(&own);
        size_t rows = drop_rows(&own, &words);
        if (rows > 0)
            ew_note(typing->notes,
                    "Left out %zu row%s whose '%s' is a word for no value: %s. If that is a class, "
                    "%s.",
                    rows, ew_plural(rows), ew_show(ew_column_name(typing->target)).text,
                    ew_tally_list(&words).text,
                    typing->target.grid->in_memory ? "rename it"
                                                   : "name the target in --categorical");
    }
    free_labels(&own);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

/* Unasked, small classes go only if they are the exception: where they hold over a fifth of the
 * rows, they are the table. */
static ew_status drop_small_classes(labels *own, ew_error *error) {
    ew_typing *typing = own->typing;
    size_t least = typing->min_class_rows ? typing->min_class_rows : USUAL_MIN_CLASS_ROWS;
    size_t large = 0, small_rows = 0;
    ew_tally small = {0};
    for (uint32_t code = 0; code < own->coder.count; code++) {
        own->dropped[code] = own->sizes[code] < least;
        large += !own->dropped[code];
        if (own->dropped[code]) {
            small_rows += own->sizes[code];
            tally_label(&small, own, code);
        }
    }
    ew_shown name = ew_show(ew_column_name(typing->target));
    if (small_rows == 0)
        return EW_OK;
    if (typing->min_class_rows && large < 2)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: --min-class-rows %zu leaves '%s' fewer than two classes; lower it",
                       typing->target.grid->name, least, name.text);
    if (!typing->min_class_rows && (large < 2 || 5 * small_rows > typing->rows)) {
        ew_note(typing->notes,
                "These classes of '%s' are too small to validate, yet they count in the scores, "
                "since too little would be left without them: %s.",
                name.text, ew_tally_list(&small).text);
        return EW_OK;
    }
    drop_rows(own, &(ew_tally){0});
    ew_note(typing->notes,
            "Left out %zu row%s of classes of '%s' with under %zu rows, too few to validate: %s. "
            "Correct any that is misspelt, or keep them with --min-class-rows 1.",
            small_rows, ew_plural(small_rows), name.text, least, ew_tally_list(&small).text);
    return EW_OK;
}

static void take_classes(labels *own, bool numeric) {
    ew_typing *typing = own->typing;
    ew_tally classes = {0};
    for (uint32_t code = 0; code < own->coder.count; code++)
        tally_label(&classes, own, code);
    ew_coder_note_spellings(&own->coder, typing->target, "classes", typing->notes);
    ew_note(
        typing->remarks, "The target '%s' has %zu classes: %s.%s",
        ew_show(ew_column_name(typing->target)).text, classes.count, ew_tally_list(&classes).text,
        numeric && classes.count > EW_MANY_CLASSES ? " If it is a quantity, give --task regression."
                                                   : "");
    for (size_t row = 0; row < typing->rows; row++)
        typing->values[row] = own->codes[row];
    typing->classes = own->coder.count;
    typing->class_rows = own->coder.first_rows;
    own->coder.first_rows = NULL;
}

ew_status ew_make_classes(ew_typing *typing, bool numeric, ew_error *error) {
    labels own;
    size_t rows = typing->rows;
    ew_status status =
        count_labels(&own, typing) ? drop_small_classes(&own, error) : EW_FAIL_MEMORY(error);
    if (status == EW_OK && typing->rows < rows) {
        free_labels(&own);
        status = count_labels(&own, typing) ? EW_OK : EW_FAIL_MEMORY(error);
    }
    if (status == EW_OK)
        take_classes(&own, numeric);
    free_labels(&own);
    return status;
}
