/* cmocka, with the headers that it needs before it. */
#ifndef EW_TESTS_TESTING_H
#define EW_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#endif
