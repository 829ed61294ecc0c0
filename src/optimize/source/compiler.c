#include "optimize/source/compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/process.h"
#include "optimize/problems/text_file.h"
#include "runtime/cpu/isa.h"

/* libm is linked even if unused, so that the library's handle finds the names that it has. */
static const char OPTIONS[] =
    "-std=c11 -O3 -ffp-contract=off -fno-math-errno -fno-trapping-math -fsigned-char -fPIC -shared "
    "-fvisibility=hidden -Werror=implicit-function-declaration -Werror=return-type "
    "-Werror=incompatible-pointer-types -Wl,-z,defs -Wl,--no-as-needed -lm";

enum { SOURCE, LIBRARY, LOG, FILES, MOST_WORDS = 64 };

typedef struct workshop {
    char folder[PATH_MAX - 16];
    char paths[FILES][PATH_MAX];
} workshop;

static ew_status write_source(const char *path, const char *text, ew_error *error) {
    FILE *file = fopen(path, "we");
    bool written = file && fputs(text, file) >= 0;
    if (file && fclose(file) == 0 && written)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write %s: %s", path, strerror(errno));
}

/* $CC may have several words, as in "ccache gcc". No shell sees them. */
static int start_compiler(workshop *own, const char *compiler, pid_t *child) {
    ew_isa isa;
    ew_isa_choose(NULL, &isa, NULL);
    char line[PATH_MAX], *words[MOST_WORDS + 4], *rest = NULL;
    snprintf(line, sizeof line, "%.1000s %s %s", compiler, OPTIONS,
             isa >= EW_ISA_AVX2 ? "-mavx2 -mfma" : "");
    size_t count = 0;
    for (char *word = strtok_r(line, " \t", &rest); word && count < MOST_WORDS;
         word = strtok_r(NULL, " \t", &rest))
        words[count++] = word;
    memcpy(words + count, (char *[]){own->paths[SOURCE], "-o", own->paths[LIBRARY], NULL},
           4 * sizeof *words);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int log = open(own->paths[LOG], O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int failure = nothing < 0 || log < 0 ? errno
                                         : ew_spawn(words[0], words, (int[]){nothing, log, log},
                                                    EW_SPAWN_PLAIN, child);
    if (nothing >= 0)
        close(nothing);
    if (log >= 0)
        close(log);
    return failure;
}

/* From the first error on, since warnings before it could fill the message. */
static ew_status refuse(const workshop *own, ew_error *error) {
    char *log;
    if (ew_read_text_file(own->paths[LOG], &log, NULL) != EW_OK)
        return EW_FAIL(error, EW_BAD_INPUT, "the objective does not compile");
    const char *start = strstr(log, "error: ");
    if (!start || strstr(log, "undefined reference"))
        start = log;
    while (start > log && start[-1] != '\n')
        start--;
    size_t most = strnlen(start, sizeof error->message - 64);
    const char *end = memrchr(start, '\n', most);
    ew_error_format(error, "the objective does not compile:\n%.*s",
                    (int)(end ? (size_t)(end - start) : most), start);
    free(log);
    return EW_BAD_INPUT;
}

static ew_status build(workshop *own, const char *text, void **library, ew_error *error) {
    const char *compiler = secure_getenv("CC");
    compiler = compiler && compiler[strspn(compiler, " \t")] ? compiler : "cc";
    EW_TRY(write_source(own->paths[SOURCE], text, error));
    pid_t child = 0;
    int failure = start_compiler(own, compiler, &child), ending = 0;
    if (failure)
        return EW_FAIL(
            error, EW_SYSTEM_ERROR,
            "cannot run the C compiler '%s': %s; install gcc or clang, or name one in CC", compiler,
            strerror(failure));
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR)
        continue;
    if (ending != 0 || access(own->paths[LIBRARY], F_OK) != 0)
        return refuse(own, error);
    *library = dlopen(own->paths[LIBRARY], RTLD_NOW | RTLD_LOCAL);
    if (!*library)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "cannot load the compiled objective: %s; if that folder forbids programs, "
                       "set TMPDIR to another",
                       dlerror());
    return EW_OK;
}

ew_status ew_compile_and_load(const char *text, void **library, ew_error *error) {
    static const char *const names[FILES] = {"objective.c", "objective.so", "log"};
    const char *root = secure_getenv("TMPDIR");
    root = root && *root == '/' ? root : "/tmp";
    workshop own;
    snprintf(own.folder, sizeof own.folder, "%s/evowatt-XXXXXX", root);
    if (!mkdtemp(own.folder))
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot make a folder in %s: %s; set TMPDIR", root,
                       strerror(errno));
    for (int file = 0; file < FILES; file++)
        snprintf(own.paths[file], PATH_MAX, "%s/%.15s", own.folder, names[file]);
    ew_status status = build(&own, text, library, error);
    for (int file = 0; file < FILES; file++)
        unlink(own.paths[file]);
    rmdir(own.folder);
    return status;
}
