/* The real NVRTC compiles the kernels of a search, and keeps all of a thread's state in registers.
 * With any argument it tries every objective in every placement, for two architectures. */
#include <stdio.h>
#include <stdlib.h>

#include "optimize/mapping/evaluator.h"
#include "runtime/backends/cuda/compiler.h"
#include "tests/mapping/support.h"

enum { FUTURE_DRIVER = 20000, TURING = 75, HOPPER = 90 };
static bool thorough;

static void assert_compiles(const char *name, const char *source, int architecture) {
    ew_cuda_compiler compiler;
    ew_binary cubin;
    ew_error error;
    char *report = NULL;
    MUST(ew_cuda_compiler_find(FUTURE_DRIVER, architecture, &compiler, &error), error);
    MUST(ew_cuda_compile(&compiler, source, &cubin, &report, &error), error);
    const char *used = strstr(report, "Used ");
    assert_non_null(used);
    print_message("%s, sm_%d: %.*s\n", name, architecture, (int)strcspn(used, ","), used);
    if (!strstr(report, " 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"))
        fail_msg("%s", report);
    free(report);
    free(cubin.bytes);
}

static void assert_fits(const ew_objective *objective, int placement, int architecture) {
    char name[128], *source = ew_search_source(ew_objective_device_text(objective), placement);
    snprintf(name, sizeof name, "%.80s, placement %d", objective->facts.name, placement);
    assert_compiles(name, source, architecture);
    free(source);
}

TEST(migration_does_not_spill) {
    assert_compiles("migration", ew_migration_text, TURING);
    assert_compiles("migration", ew_migration_text, HOPPER);
}

TEST(nothing_spills) {
    ew_objective *objectives[] = {
        made_lsgo(10),
        source_with(
            "constant double c[2] = {1, 2};\n"
            "double term(double x) { return sin(x) * sqrt(2); }\n"
            "double objective(const double *x, int n) { return c[x[0] > 0] * term(x[n - 1]); }",
            4),
        problem_named("rastrigin", 0), problem_named("dtlz2", 0)};
    for (int i = 0; i < 4; i++) {
        if (!thorough && i < 2)
            assert_fits(objectives[i], EW_WORK_SHARED + i, HOPPER);
        for (int way = 0; thorough && way < 2 * EW_PLACEMENTS; way++)
            assert_fits(objectives[i], way / 2, way % 2 ? HOPPER : TURING);
        ew_objective_free(objectives[i]);
    }
}

int main(int count, __attribute__((unused)) char **arguments) {
    ew_cuda_compiler compiler;
    if (ew_cuda_compiler_find(FUTURE_DRIVER, HOPPER, &compiler, NULL) != EW_OK ||
        compiler.gives_ptx) {
        puts("skipped: needs NVRTC 11.8 or later");
        return EXIT_SKIPPED;
    }
    thorough = count > 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(nothing_spills),
                                       cmocka_unit_test(migration_does_not_spill)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
