/* The real NVRTC compiles the fine-grained chase as it was meant. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/compiler.h"
#include "tests/devices/support.h"
#include "tools/probe/device/session.h"

enum { FUTURE_DRIVER = 20000, FUTURE_DEVICE = 990, HOPPER = 90 };

static ew_binary compile_for(int architecture, char **report) {
    ew_cuda_compiler compiler;
    ew_binary binary;
    ew_error error;
    assert_ok(ew_cuda_compiler_find(FUTURE_DRIVER, architecture, &compiler, &error), error);
    assert_ok(ew_cuda_compile(&compiler, ew_probe_text, &binary, report, &error), error);
    return binary;
}

/* A stack would take lines of the first cache, and static shared memory would take its room. */
TEST(the_kernel_leaves_the_first_cache_to_the_walk) {
    char *report;
    ew_binary cubin = compile_for(HOPPER, &report);
    assert_memory_equal(cubin.bytes, "\177ELF", 4);
    assert_non_null(strstr(report, " 0 bytes stack frame, 0 bytes spill stores"));
    assert_null(strstr(report, "bytes smem"));
    free(report);
    free(cubin.bytes);
}

TEST(a_load_and_its_use_lie_between_readings_of_the_counter) {
    ew_binary ptx = compile_for(FUTURE_DEVICE, NULL);
    char order[4096] = "";
    size_t count = 0;
    char *rest = (char *)ptx.bytes;
    for (const char *line; (line = strsep(&rest, "\n")) && count + 1 < sizeof order;) {
        if (strstr(line, "%clock"))
            order[count++] = 'C';
        else if (strstr(line, "ld.global"))
            order[count++] = strstr(line, ".ca.u32") ? 'L' : '?';
        else if (strstr(line, "st.global"))
            order[count++] = strstr(line, "no_allocate") ? 'S' : '?';
    }
    assert_non_null(strstr(order, "CLSCS"));
    free(ptx.bytes);
}

int main(void) {
    ew_cuda_compiler compiler;
    if (ew_cuda_compiler_find(FUTURE_DRIVER, HOPPER, &compiler, NULL) != EW_OK ||
        compiler.gives_ptx) {
        puts("skipped: needs NVRTC 11.8 or later");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_kernel_leaves_the_first_cache_to_the_walk),
        cmocka_unit_test(a_load_and_its_use_lie_between_readings_of_the_counter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
