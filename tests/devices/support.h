#ifndef EW_TESTS_DEVICES_SUPPORT_H
#define EW_TESTS_DEVICES_SUPPORT_H

#include "runtime/device.h"
#include "tests/core/testing.h"

/* Set-up and teardown of a test. It gets an empty current folder, which holds the kernel cache and
 * the doubles' log, and the doubles' variables are unset after it. */
int enter_sandbox(void **state);
int leave_sandbox(void **state);
#define SANDBOXED(test) cmocka_unit_test_setup_teardown(test, enter_sandbox, leave_sandbox)

/* How many lines of the doubles' log start so. */
int count_logged(const char *start);

/* The path of the only file in the cache, which the caller frees. */
char *only_cached_file(void);

void assert_mentions(const ew_error *error, const char *words);
#define assert_ok(call, error)                                                                     \
    do {                                                                                           \
        if ((call) != EW_OK)                                                                       \
            fail_msg("%s", (error).message);                                                       \
    } while (0)

typedef struct test_device {
    ew_device_info info;
    const ew_device_type *type;
    void *state;
    ew_error error;
} test_device;

void open_test_device(test_device *device, const char *id);

/* Builds a kernel of these statements. `item` is the thread's number within the launch. */
ew_status build_statements(test_device *device, const char *statements);

/* Launches one group of one thread on one word, and waits for one word. */
ew_status run_on_word(test_device *device, uint32_t input, uint32_t *output);

#endif
