/* test_declarations cuda|opencl: our declarations against the vendors' headers. Values and types
 * are checked as this compiles. The run checks that no header renames one of our functions to a
 * later version, and reports a skip if the headers were absent. */
#include <string.h>

#include "runtime/backends/cuda/api.h"
#include "runtime/backends/cuda/compiler.h"
#include "runtime/backends/opencl/api.h"
#include "runtime/device.h"
#include "tests/devices/support.h"

#define SAME_VALUE(name, value) _Static_assert((long long)(name) == (value), #name);
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `result` is a type. */
#define SAME_TYPE(result, name, ...)                                                               \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name);
#define EXPANDED_TEXT(name) #name
#define SAME_NAME(result, name, ...) assert_string_equal(#name, EXPANDED_TEXT(name));

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>

EW_CUDA_CONSTANTS(SAME_VALUE)
EW_CUDA_FUNCTIONS(SAME_TYPE)
EW_NVRTC_CONSTANTS(SAME_VALUE)
EW_NVRTC_FUNCTIONS(SAME_TYPE)
_Static_assert(sizeof(CUuuid) == sizeof((ew_device_info){0}.uuid), "CUuuid");

TEST(cuda_names_are_current){EW_CUDA_FUNCTIONS(SAME_NAME) EW_NVRTC_FUNCTIONS(SAME_NAME)}
#define CUDA_TEST cuda_names_are_current
#else
#define CUDA_TEST NULL
#endif

#if __has_include(<CL/cl.h>)
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

EW_OPENCL_CONSTANTS(SAME_VALUE) EW_OPENCL_RESULTS(SAME_VALUE) EW_OPENCL_FUNCTIONS(SAME_TYPE)
    SAME_VALUE(CL_DEVICE_TYPE_ALL, EW_CL_DEVICE_TYPE_ALL) _Static_assert(
        CL_UUID_SIZE_KHR == sizeof((ew_device_info){0}.uuid), "CL_UUID_SIZE_KHR");
_Static_assert(sizeof(cl_device_pci_bus_info_khr) == sizeof(ew_cl_pci_info), "PCI address");
#define SAME_PLACE(member)                                                                         \
    _Static_assert(offsetof(cl_device_pci_bus_info_khr, pci_##member) ==                           \
                       offsetof(ew_cl_pci_info, member),                                           \
                   #member);
SAME_PLACE(domain)
SAME_PLACE(bus)
SAME_PLACE(device)

TEST(opencl_names_are_current) {
    EW_OPENCL_FUNCTIONS(SAME_NAME)
}
#define OPENCL_TEST opencl_names_are_current
#else
#define OPENCL_TEST NULL
#endif

int main(int count, char **arguments) {
    const char *vendor = arguments[count - 1];
    const struct CMUnitTest tests[] = {
        {.name = vendor, .test_func = strcmp(vendor, "cuda") == 0 ? CUDA_TEST : OPENCL_TEST}};
    if (tests->test_func)
        return cmocka_run_group_tests(tests, NULL, NULL);
    print_message("skipped: needs the headers of %s\n", vendor);
    return EXIT_SKIPPED;
}
