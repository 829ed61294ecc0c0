/* NVRTC comes with the toolkit, not the driver, so a machine may have none or several. */
#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/backends/cuda/compiler.h"

enum { NEWEST_KNOWN_MAJOR = 13, MOST_ARCHITECTURES = 256 };

static const char WHEEL_FOLDER[] = "nvidia/*/lib";

typedef struct search {
    int driver_version, architecture;
    bool found;
    ew_cuda_compiler best;
    ew_error objection; /* to the first that was loaded and did not suit */
} search;

static bool is_settled(const search *state) {
    return state->found && !state->best.gives_ptx;
}

/* The newest architecture that it knows, up to the device's; 0 if there is none. */
static int nearest_target(const ew_nvrtc *api, int architecture) {
    int count = 0, known[MOST_ARCHITECTURES], target = 0;
    if (api->nvrtcGetNumSupportedArchs(&count) != EW_NVRTC_SUCCESS || count > MOST_ARCHITECTURES ||
        api->nvrtcGetSupportedArchs(known) != EW_NVRTC_SUCCESS)
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= architecture && known[i] > target)
            target = known[i];
    return target;
}

static ew_status aim(const search *state, ew_cuda_compiler *compiler, ew_error *error) {
    int major = 0, minor = 0, driver = state->driver_version;
    compiler->api.nvrtcVersion(&major, &minor);
    compiler->version = 1000 * major + 10 * minor;
    compiler->target = nearest_target(&compiler->api, state->architecture);
    compiler->gives_ptx = compiler->target != state->architecture;
    if (!compiler->target)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "NVRTC %d.%d no longer supports sm_%d; install an older CUDA toolkit", major,
                       minor, state->architecture);
    /* A driver loads any cubin of its own major version, but no PTX that is newer than itself. */
    if (major > driver / 1000 || (compiler->gives_ptx && compiler->version > driver))
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "NVRTC %d.%d is too new for a driver of CUDA %d.%d; update the driver, or "
                       "install NVRTC %d",
                       major, minor, driver / 1000, driver % 1000 / 10, driver / 1000);
    return EW_OK;
}

/* NVRTC opens this library by its bare name, which fails outside the loader's path unless it is
 * already loaded. */
static void load_builtins_beside(const char *file, int version) {
    const char *slash = strrchr(file, '/');
    if (!slash)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - file), file,
             version / 1000, version % 1000 / 10);
    dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
}

static void try_file(search *state, const char *file, bool named_by_user) {
    static const char *const names[] = {EW_NVRTC_FUNCTIONS(EW_LIBRARY_NAME) NULL};
    if (is_settled(state))
        return;
    ew_cuda_compiler compiler;
    ew_error cause;
    ew_status status = ew_library_load(file, names, &compiler.api, &cause);
    if (status == EW_BAD_INPUT && !named_by_user)
        return;
    if (status == EW_OK)
        status = aim(state, &compiler, &cause);
    if (status != EW_OK) {
        if (!*state->objection.message)
            state->objection = cause;
    } else if (!state->found || !compiler.gives_ptx) {
        load_builtins_beside(file, compiler.version);
        state->best = compiler;
        state->found = true;
    }
}

/* Tries the last match first, which is usually the newest. */
static void try_matches(search *state, const char *pattern) {
    glob_t matches = {0};
    if (!is_settled(state))
        glob(pattern, 0, NULL, &matches);
    for (size_t match = matches.gl_pathc; match > 0; match--)
        try_file(state, matches.gl_pathv[match - 1], false);
    globfree(&matches);
}

/* pip puts NVRTC beside our own package, or in an environment whose programs are on the PATH. */
static void try_wheels(search *state, const char *name) {
    char pattern[PATH_MAX];
    Dl_info own;
    if (dladdr(WHEEL_FOLDER, &own) && own.dli_fname[0] == '/') {
        snprintf(pattern, sizeof pattern, "%.*s/../%s/%s",
                 (int)(strrchr(own.dli_fname, '/') - own.dli_fname), own.dli_fname, WHEEL_FOLDER,
                 name);
        try_matches(state, pattern);
    }
    for (const char *path = secure_getenv("PATH"); path && *path; path += strspn(path, ":")) {
        int length = (int)strcspn(path, ":");
        snprintf(pattern, sizeof pattern, "%.*s/../lib/python3*/*-packages/%s/%s", length, path,
                 WHEEL_FOLDER, name);
        if (*path == '/')
            try_matches(state, pattern);
        path += length;
    }
}

static void try_everywhere(search *state, const char *name) {
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"};
    static const char *const patterns[] = {"/usr/local/cuda*/lib64", "/opt/cuda/lib64"};
    char path[PATH_MAX];
    try_file(state, name, false);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *root = secure_getenv(variables[i]);
        for (int plain = 0; root && *root && plain < 2; plain++) {
            snprintf(path, sizeof path, "%s/%s/%s", root, plain ? "lib" : "lib64", name);
            try_file(state, path, false);
        }
    }
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        snprintf(path, sizeof path, "%s/%s", patterns[i], name);
        try_matches(state, path);
    }
    try_wheels(state, name);
}

static void try_every_version(search *state) {
    int newest = state->driver_version / 1000;
    for (int major = newest > NEWEST_KNOWN_MAJOR ? newest : NEWEST_KNOWN_MAJOR; major >= 12;
         major--) {
        char name[32];
        snprintf(name, sizeof name, "libnvrtc.so.%d", major);
        try_everywhere(state, name);
    }
    try_everywhere(state, "libnvrtc.so.11.2"); /* the name in CUDA 11.2 to 11.8 */
    try_everywhere(state, "libnvrtc.so");
}

ew_status ew_cuda_compiler_find(int driver_version, int architecture, ew_cuda_compiler *compiler,
                                ew_error *error) {
    search state = {.driver_version = driver_version, .architecture = architecture};
    const char *named = secure_getenv("EVOWATT_NVRTC");
    if (named && *named)
        try_file(&state, named, true);
    else
        try_every_version(&state);
    *compiler = state.best;
    if (state.found)
        return EW_OK;
    if (*state.objection.message)
        return EW_FAIL(error, EW_BAD_INPUT, "%s", state.objection.message);
    return EW_FAIL(
        error, EW_BAD_INPUT,
        "NVRTC was not found; install the CUDA %d toolkit or pip's evowatt[cuda], or set "
        "EVOWATT_NVRTC to the path of a libnvrtc",
        driver_version / 1000);
}
