/* What the test doubles of the drivers share. They read their variables at each use. With
 * EW_DOUBLE_LOG=FILE, each appends a line for what it does: "cuda init", "cuda open N",
 * "cuda launch N", "cuda allocate N", "cuda close N", "nvrtc compile" and "opencl list". */
#ifndef EW_TESTS_DOUBLE_H
#define EW_TESTS_DOUBLE_H

#include <stdbool.h>

/* Makes a definition visible, and checks it against the back end's declaration. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `result` is a type. */
#define DOUBLE_EXPORT(result, name, ...) EW_API result name(__VA_ARGS__);

/* The identity of the CUDA double's devices, which the OpenCL double can show too. */
enum { DOUBLE_FIRST_BUS = 0x10, DOUBLE_UUID_SIZE = 16 };
void double_uuid(int device, unsigned char *uuid);

const char *double_text(const char *variable, const char *otherwise);
double double_number(const char *variable, double otherwise);
void double_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
void double_sleep(double seconds);

/* Ends the process if the caller broke a rule that a real driver might let pass. */
#define DOUBLE_REQUIRE(condition, rule) ((condition) ? (void)0 : double_abort(__func__, (rule)))
_Noreturn void double_abort(const char *function, const char *rule);

#endif
