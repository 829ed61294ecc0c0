/* What a single word in a cell means. */
#ifndef EW_TABLE_WORDS_H
#define EW_TABLE_WORDS_H

#include "base/strings/text.h"

/* NA, NaN, ?, an empty cell and the like: a gap in any column. */
bool ew_is_missing_word(ew_text text);

/* How a label may say that there is no value. The last three are also the names of real classes. */
typedef enum ew_absence {
    EW_PRESENT,
    EW_ABSENT,   /* such as n.a., missing, #NV or a full stop */
    EW_DASH,     /* - or -- */
    EW_INITIALS, /* such as ND or Na */
    EW_PYTHON_NONE
} ew_absence;
ew_absence ew_absence_of(const char *word);

/* Whether a number is written like a code for no value, as 9, 98, 777 and -999 are. */
bool ew_is_like_missing_code(double value);

/* Drops invisible characters and outer spaces, and makes full-width letters plain, in place. */
void ew_make_plain(char *word);

/* `count` parts of a name, from the `first` on. A part ends at a sign or after digits, so P03_v2a
 * has three. It is empty beyond the last. */
ew_text ew_parts_of_name(const char *name, size_t first, size_t count);

/* 1 for TRUE, 0 for FALSE, in any letter case; else NaN. */
double ew_truth_value(const char *word);
bool ew_is_truth(const char *word);

/* Such as 2004-03-10, 10/03/2004, 18.00.00, 18:00 or 10-Mar-04, with anything after it. */
bool ew_is_date_or_time(const char *word);
/* Such as 12%, $5, 3.5 kg, 2 573 or 1,234.5: a measurement that must not pass for a name. */
bool ew_is_dressed_number(const char *word);
/* Such as 250mg, 12 % or 5mg/m2. Only known units count, so that 2b and 3rd stay categories. */
bool ew_has_unit(const char *word);

#endif
