#include "runtime/backends/cpu/isa.h"

#include <stdbool.h>
#include <strings.h>

#include "base/error.h"

const char *ew_isa_name(ew_isa isa) {
    static const char *const names[EW_ISA_COUNT] = {"plain", "neon", "avx2", "avx512"};
    return names[isa];
}

static bool is_supported(ew_isa isa) {
#if defined(__x86_64__)
    /* These also check that the operating system saves the wide registers. */
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == EW_ISA_AVX2)
        return avx2;
    if (isa == EW_ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
#elif defined(__aarch64__)
    if (isa == EW_ISA_NEON)
        return true;
#endif
    return isa == EW_ISA_PLAIN;
}

ew_status ew_isa_choose(const char *name, ew_isa *isa, ew_error *error) {
    *isa = EW_ISA_COUNT - 1;
    while (!is_supported(*isa))
        --*isa;
    if (!name || strcasecmp(name, "auto") == 0)
        return EW_OK;
    for (ew_isa named = 0; named < EW_ISA_COUNT; named++) {
        if (strcasecmp(name, ew_isa_name(named)) != 0)
            continue;
        if (!is_supported(named))
            return EW_FAIL(error, EW_BAD_INPUT, "this processor lacks %s; its fastest is %s", name,
                           ew_isa_name(*isa));
        *isa = named;
        return EW_OK;
    }
    return EW_FAIL(error, EW_BAD_INPUT,
                   "there is no instruction set '%s'; use auto, avx512, avx2, neon or plain", name);
}
