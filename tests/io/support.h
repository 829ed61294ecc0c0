/* What the tests of the readers share. Each program works in a temporary folder of its own. */
#ifndef EW_TESTS_IO_SUPPORT_H
#define EW_TESTS_IO_SUPPORT_H

#include "evowatt/io.h"
#include "tests/core/testing.h"

#define OPTIONS(...) (&(ew_read_options){__VA_ARGS__})
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, enter_folder, leave_folder)

int enter_folder(void **state);
int leave_folder(void **state);

/* These return `path`. */
const char *put_bytes(const char *path, const void *bytes, size_t length);
const char *put(const char *path, const char *text);
const char *put_gzip(const char *path, const char *source);
/* `dictionary` is the header's text. */
const char *put_npy(const char *path, int version, const char *dictionary, const void *values,
                    size_t length);
void cut_off(const char *path, size_t bytes);
/* The caller frees it. */
char *contents(const char *path, size_t *length);

/* Reads a file that must be readable. The dataset lives until the next call. */
const ew_dataset *load(const char *path, const ew_read_options *options);
const ew_dataset *load_text(const char *text, const ew_read_options *options);

/* Compares with a text such as "a=1,2 b:2=0,1 y->no,yes groups=0,0", where b has two levels and
   the target y shows each row's class or number. */
void expect_table(const ew_dataset *dataset, const char *expected);
void expect_note(const ew_dataset *dataset, const char *part);

/* `parts` holds pieces of the message, separated by |. */
void expect_message(const ew_error *error, const char *parts);
void expect_failure(const char *path, const ew_read_options *options, ew_status status,
                    const char *parts);
void expect_refusal(const char *text, const ew_read_options *options, const char *parts);

uint64_t next_random(uint64_t *state);

#endif
