/* The real NVRTC compiles every kernel, and keeps all of a thread's state in registers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/backends/cuda/compiler.h"
#include "select/fitness/fitness.h"
#include "select/offloads.h"
#include "tests/devices/support.h"

enum { FUTURE_DRIVER = 20000, VOLTA = 70, HOPPER = 90 };

static const ew_fitness_options fitnesses[] = {
    {.kind = EW_FITNESS_MARGIN, .neighbours = 5, .clusters = 3},
    {.kind = EW_FITNESS_ERROR, .neighbours = 1, .clusters = 3},
    {.kind = EW_FITNESS_ERROR, .neighbours = 5, .clusters = 3},
    {.kind = EW_FITNESS_ERROR, .neighbours = 32, .clusters = 3},
    {.kind = EW_FITNESS_REGRESSION, .neighbours = 1, .clusters = 3},
    {.kind = EW_FITNESS_REGRESSION, .neighbours = 5, .clusters = 3},
    {.kind = EW_FITNESS_REGRESSION, .neighbours = 32, .clusters = 3},
    {.kind = EW_FITNESS_KMEANS, .neighbours = 5, .clusters = 2},
    {.kind = EW_FITNESS_KMEANS, .neighbours = 5, .clusters = 3},
    {.kind = EW_FITNESS_KMEANS, .neighbours = 5, .clusters = 16},
    {.kind = EW_FITNESS_RIDGE, .neighbours = 5, .clusters = 3}};

static bool find_cubin_compiler(int architecture, ew_cuda_compiler *compiler) {
    return ew_cuda_compiler_find(FUTURE_DRIVER, architecture, compiler, NULL) == EW_OK &&
           !compiler->gives_ptx;
}

static void print_line_with(const char *report, const char *words) {
    const char *at = strstr(report, words);
    while (at && at > report && at[-1] != '\n')
        at--;
    if (at)
        print_message("  %.*s\n", (int)strcspn(at, "\n"), at);
}

static bool fits_registers(const ew_cuda_compiler *compiler, const char *source) {
    char *report = NULL;
    ew_binary cubin;
    ew_error error;
    assert_ok(ew_cuda_compile(compiler, source, &cubin, &report, &error), error);
    assert_memory_equal(cubin.bytes, "\177ELF", 4);
    print_line_with(report, "stack frame");
    print_line_with(report, "registers");
    bool fits = strstr(report, " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads");
    free(report);
    free(cubin.bytes);
    return fits;
}

static void assert_all_fit(const ew_cuda_compiler *compiler) {
    int spilling = 0;
    for (size_t i = 0; i < sizeof fitnesses / sizeof *fitnesses; i++) {
        const ew_fitness_options *fitness = &fitnesses[i];
        print_message("sm_%d %s, %u neighbours, %u clusters\n", compiler->target,
                      ew_fitness_name(fitness->kind), fitness->neighbours, fitness->clusters);
        char *source = ew_fitness_type_of(fitness->kind)->device->source(fitness);
        spilling += !fits_registers(compiler, source);
        free(source);
    }
    for (size_t i = 0; ew_select_offloads[i]; i++) {
        print_message("sm_%d offload %zu\n", compiler->target, i);
        spilling += !fits_registers(compiler, ew_select_offloads[i]->source);
    }
    assert_int_equal(spilling, 0);
}

TEST(nothing_spills_on_the_oldest_architecture) {
    ew_cuda_compiler compiler;
    for (int architecture = VOLTA; !find_cubin_compiler(architecture, &compiler); architecture++)
        assert_true(architecture < HOPPER);
    assert_all_fit(&compiler);
}

TEST(nothing_spills_on_hopper) {
    ew_cuda_compiler compiler;
    assert_true(find_cubin_compiler(HOPPER, &compiler));
    assert_all_fit(&compiler);
}

/* An operation with a rounding mode in its name is one that no later stage may fuse. */
TEST(a_future_device_gets_ptx_with_exact_arithmetic) {
    ew_cuda_compiler compiler;
    ew_binary ptx;
    ew_error error;
    assert_ok(ew_cuda_compiler_find(FUTURE_DRIVER, 990, &compiler, &error), error);
    assert_ok(ew_cuda_compile(
                  &compiler, "__global__ void f(float *x) { *x = sqrtf(x[1] * x[2] + x[3]) / *x; }",
                  &ptx, NULL, &error),
              error);
    assert_int_equal(ptx.bytes[ptx.size - 1], 0);
    static const char *const exact[] = {"mul.rn.f32", "add.rn.f32", "sqrt.rn.f32", "div.rn.f32"};
    for (size_t i = 0; i < sizeof exact / sizeof *exact; i++)
        assert_non_null(strstr((const char *)ptx.bytes, exact[i]));
    free(ptx.bytes);
}

int main(void) {
    ew_cuda_compiler compiler;
    if (!find_cubin_compiler(HOPPER, &compiler)) {
        puts("skipped: needs NVRTC 11.8 or later");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_spills_on_the_oldest_architecture),
        cmocka_unit_test(nothing_spills_on_hopper),
        cmocka_unit_test(a_future_device_gets_ptx_with_exact_arithmetic)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
