/* cmocka, with the headers that it needs before it. */
#ifndef EW_TESTS_TESTING_H
#define EW_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* scripts/check-skips reads the reason, and refuses a skip without one. */
#define SKIP_BECAUSE(reason)                                                                       \
    do {                                                                                           \
        print_message("skipped: %s\n", reason);                                                    \
        skip();                                                                                    \
    } while (0)

/* What main returns when it skips all its tests, after printing "skipped: REASON". */
enum { EXIT_SKIPPED = 77 };

#endif
