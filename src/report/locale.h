/* Keeps the calling program's locale, such as a decimal comma, out of what is written. */
#ifndef EW_REPORT_LOCALE_H
#define EW_REPORT_LOCALE_H

#include <locale.h>

typedef struct ew_plain_locale {
    locale_t plain, before;
} ew_plain_locale;

/* For this thread alone. glibc and musl allocate nothing for the C locale. */
static inline ew_plain_locale ew_plain_locale_enter(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (ew_plain_locale){plain, uselocale(plain)};
}

static inline void ew_plain_locale_leave(ew_plain_locale locale) {
    uselocale(locale.before);
    if (locale.plain)
        freelocale(locale.plain);
}

#endif
