/* Our declarations against nvml.h. Values, types and layouts are checked as this compiles; the run
 * checks that the header renames none of our functions. The double is built on the same list. */
#include "energy/sensors/nvml_api.h"
#include "tests/core/testing.h"

#if __has_include(<nvml.h>)
#include <nvml.h>

#define SAME_VALUE(name, value) _Static_assert((long long)(name) == (value), #name);
/* NOLINTNEXTLINE(bugprone-macro-parentheses): `result` is a type. */
#define SAME_TYPE(result, name, ...)                                                               \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name);
#define EXPANDED_TEXT(name) #name
#define SAME_NAME(result, name, ...) assert_string_equal(#name, EXPANDED_TEXT(name));
#define SAME_PLACE(member)                                                                         \
    _Static_assert(offsetof(nvmlPciInfo_t, member) == offsetof(ew_nvml_pci, member), #member)

TEST(names_are_current) {
    EW_NVML_CONSTANTS(SAME_VALUE)
    EW_NVML_FUNCTIONS(SAME_TYPE)
    _Static_assert(sizeof(nvmlPciInfo_t) == sizeof(ew_nvml_pci), "nvmlPciInfo_t");
    SAME_PLACE(domain);
    SAME_PLACE(bus);
    SAME_PLACE(device);
    EW_NVML_FUNCTIONS(SAME_NAME)
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_are_current)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void) {
    print_message("skipped: needs nvml.h\n");
    return EXIT_SKIPPED;
}
#endif
