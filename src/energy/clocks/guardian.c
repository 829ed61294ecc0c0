/* A second process that restores the clocks however this one ends. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/process.h"
#include "energy/clocks/state.h"

/* The command that came with this library: in a build folder, a wheel, or a prefix with one or two
 * levels of lib. Else the one on PATH. */
static const char *find_command(char path[PATH_MAX]) {
    static const char *const places[] = {"evowatt", "../bin/evowatt", "../../bin/evowatt"};
    Dl_info library;
    const char *slash = dladdr((const void *)places, &library) && library.dli_fname
                            ? strrchr(library.dli_fname, '/')
                            : NULL;
    for (size_t i = 0; slash && strstr(slash, "libevowatt") && i < sizeof places / sizeof *places;
         i++) {
        snprintf(path, PATH_MAX, "%.*s/%s", (int)(slash - library.dli_fname), library.dli_fname,
                 places[i]);
        if (access(path, X_OK) == 0)
            return path;
    }
    return "evowatt";
}

/* In a session of its own and with signals blocked, so that what ends this run spares it. */
ew_status ew_clocks_guard(ew_clocks *clocks, char *const *restorer, ew_error *error) {
    char path[PATH_MAX];
    char *const usual[] = {"evowatt", "clocks", "--restore", "--wait", NULL};
    if (clocks->guardian)
        return EW_OK;
    int ends[2], cause = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;
    if (!cause) {
        cause = ew_spawn(restorer ? *restorer : find_command(path), restorer ? restorer : usual,
                         (int[]){ends[0], STDERR_FILENO, STDERR_FILENO}, EW_SPAWN_SESSION,
                         &clocks->guardian);
        close(ends[0]);
        clocks->lifeline = ends[1];
        if (cause)
            close(ends[1]);
    }
    if (!cause)
        return EW_OK;
    clocks->guardian = 0;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start the process that guards the clocks: %s%s",
                   strerror(cause), restorer ? "" : "; put the command evowatt on PATH");
}

void ew_clocks_dismiss_guardian(ew_clocks *clocks) {
    if (!clocks->guardian)
        return;
    if (clocks->owner == getpid()) {
        kill(clocks->guardian, SIGKILL);
        waitpid(clocks->guardian, NULL, 0);
    }
    close(clocks->lifeline);
}
