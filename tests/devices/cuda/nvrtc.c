/* A test double of libnvrtc.so.13. It compiles the text for the host, with g++ and shim.hpp, and
 * keeps the library in the build folder. Its "cubin" is a line that names that library.
 *
 *   EW_NVRTC_DOUBLE_VERSION     1000 * major + 10 * minor (13000)
 *   EW_NVRTC_DOUBLE_OLDEST_SM   (75)
 *   EW_NVRTC_DOUBLE_NEWEST_SM   (121)
 *   EW_NVRTC_DOUBLE_FAULT       "compile": every compilation fails
 *
 * To test a refusal, point EVOWATT_NVRTC at this library, or the search goes on to a real one. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash.h"
#include "runtime/backends/cuda/compiler.h"
#include "tests/devices/double.h"

EW_NVRTC_FUNCTIONS(DOUBLE_EXPORT)

enum { INVALID_OPTION = 5, COMPILATION = 6, LINE = PATH_MAX + 64 };

struct _nvrtcProgram {
    char *source;
    char log[4096], cubin[LINE], ptx[LINE];
};

static int own_version(void) {
    return (int)double_number("EW_NVRTC_DOUBLE_VERSION", 13000);
}

static bool supports(int architecture) {
    return architecture >= double_number("EW_NVRTC_DOUBLE_OLDEST_SM", 75) &&
           architecture <= double_number("EW_NVRTC_DOUBLE_NEWEST_SM", 121);
}

static int list_architectures(int *list) {
    static const int all[] = {50, 60, 61, 70, 75, 80, 86, 89, 90, 100, 120, 121};
    int count = 0;
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (list && supports(all[i]))
            list[count] = all[i];
        count += supports(all[i]);
    }
    return count;
}

const char *nvrtcGetErrorString(unsigned result) {
    return result == COMPILATION      ? "NVRTC_ERROR_COMPILATION"
           : result == INVALID_OPTION ? "NVRTC_ERROR_INVALID_OPTION"
                                      : "NVRTC_ERROR unknown";
}

unsigned nvrtcVersion(int *major, int *minor) {
    *major = own_version() / 1000;
    *minor = own_version() % 1000 / 10;
    return EW_NVRTC_SUCCESS;
}

unsigned nvrtcGetNumSupportedArchs(int *count) {
    *count = list_architectures(NULL);
    return EW_NVRTC_SUCCESS;
}

unsigned nvrtcGetSupportedArchs(int *list) {
    list_architectures(list);
    return EW_NVRTC_SUCCESS;
}

unsigned nvrtcCreateProgram(ew_nvrtc_program *program, const char *source, const char *name,
                            int header_count, const char *const *headers,
                            const char *const *header_names) {
    DOUBLE_REQUIRE(name && !header_count && !headers && !header_names, "no headers are expected");
    *program = calloc(1, sizeof **program);
    DOUBLE_REQUIRE(*program, "out of memory");
    (*program)->source = strdup(source);
    DOUBLE_REQUIRE((*program)->source, "out of memory");
    /* The shim makes shared memory static, and defines this array itself. */
    char *dynamic = strstr((*program)->source, "extern __shared__");
    if (dynamic)
        memset(dynamic + strlen("extern "), ' ', strlen("__shared__"));
    return EW_NVRTC_SUCCESS;
}

unsigned nvrtcDestroyProgram(ew_nvrtc_program *program) {
    free((*program)->source);
    free(*program);
    *program = NULL;
    return EW_NVRTC_SUCCESS;
}

/* A file in memory, ready to be read from its start. */
static int file_with(const char *text) {
    int file = memfd_create("nvrtc", MFD_CLOEXEC);
    DOUBLE_REQUIRE(pwrite(file, text, strlen(text), 0) == (ssize_t)strlen(text), "cannot write");
    return file;
}

static bool run_host_compiler(ew_nvrtc_program program, bool fused, const char *library) {
    char partial[LINE], *contraction = fused ? "-ffp-contract=fast" : "-ffp-contract=off";
    snprintf(partial, sizeof partial, "%s.%d", library, gettid());
    char *command[] = {HOST_COMPILER,
                       "-xc++",
                       "-std=c++17",
                       "-O1",
                       "-w",
                       "-shared",
                       "-fPIC",
                       "-o",
                       partial,
                       "-include",
                       SHIM,
                       contraction,
                       "-fno-strict-aliasing",
                       "-fno-exceptions",
                       "-march=native",
                       "-",
                       NULL};
    int source = file_with(program->source), log = file_with(""), status = -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, source, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    pid_t child;
    DOUBLE_REQUIRE(posix_spawn(&child, *command, &actions, NULL, command, environ) == 0,
                   "cannot start " HOST_COMPILER);
    waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    DOUBLE_REQUIRE(pread(log, program->log, sizeof program->log - 1, 0) >= 0, "cannot read");
    close(source);
    close(log);
    return status == 0 && rename(partial, library) == 0;
}

static bool build_library(ew_nvrtc_program program, bool fused, char library[PATH_MAX]) {
    struct stat shim;
    DOUBLE_REQUIRE(stat(SHIM, &shim) == 0, "the source tree is gone");
    uint64_t hash =
        ew_hash(2 * (uint64_t)shim.st_mtime + fused, program->source, strlen(program->source));
    mkdir(COMPILED_FOLDER, S_IRWXU);
    snprintf(library, PATH_MAX, "%s/%016" PRIx64 ".so", COMPILED_FOLDER, hash);
    return access(library, R_OK) == 0 || run_host_compiler(program, fused, library);
}

unsigned nvrtcCompileProgram(ew_nvrtc_program program, int count, const char *const *options) {
    double_log("nvrtc compile");
    bool fused = true;
    char kind[16] = "", number[16] = "", library[PATH_MAX];
    for (int i = 0; i < count; i++) {
        fused &= strcmp(options[i], "--fmad=false") != 0;
        sscanf(options[i], "--gpu-architecture=%15[a-z]_%15[0-9]", kind, number);
    }
    int target = (int)strtol(number, NULL, 10);
    if (!supports(target))
        return INVALID_OPTION;
    if (strcmp(double_text("EW_NVRTC_DOUBLE_FAULT", ""), "compile") == 0) {
        snprintf(program->log, sizeof program->log, "the test double was told to fail");
        return COMPILATION;
    }
    if (!build_library(program, fused, library))
        return COMPILATION;
    snprintf(program->ptx, LINE, "ptx %d %d %s", own_version(), target, library);
    if (strcmp(kind, "sm") == 0)
        snprintf(program->cubin, LINE, "cubin %d %d %s", own_version(), target, library);
    return EW_NVRTC_SUCCESS;
}

static unsigned measure(const char *text, size_t *size) {
    *size = strlen(text) + 1;
    return EW_NVRTC_SUCCESS;
}

static unsigned hand_over(const char *text, char *copy) {
    memcpy(copy, text, strlen(text) + 1);
    return EW_NVRTC_SUCCESS;
}

unsigned nvrtcGetProgramLogSize(ew_nvrtc_program program, size_t *size) {
    return measure(program->log, size);
}

unsigned nvrtcGetProgramLog(ew_nvrtc_program program, char *log) {
    return hand_over(program->log, log);
}

unsigned nvrtcGetCUBINSize(ew_nvrtc_program program, size_t *size) {
    DOUBLE_REQUIRE(*program->cubin, "only a real architecture gives a cubin");
    return measure(program->cubin, size);
}

unsigned nvrtcGetCUBIN(ew_nvrtc_program program, char *cubin) {
    return hand_over(program->cubin, cubin);
}

unsigned nvrtcGetPTXSize(ew_nvrtc_program program, size_t *size) {
    return measure(program->ptx, size);
}

unsigned nvrtcGetPTX(ew_nvrtc_program program, char *ptx) {
    return hand_over(program->ptx, ptx);
}
