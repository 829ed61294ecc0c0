#include "cli/measure/files.h"

#include <errno.h>
#include <libgen.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "evowatt/world.h"

/* A link or a device, such as /dev/stderr, must be written to and not replaced. */
static bool is_special(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

/* What is added to, and so loses nothing when several write. */
static bool is_stream(const char *path) {
    struct stat facts;
    return (is_special(path) && strncmp(path, "/dev/", strlen("/dev/")) == 0) ||
           (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode));
}

static ew_status check_output(const char *option, const char *path, ew_error *error) {
    char folder[PATH_MAX];
    struct stat facts;
    snprintf(folder, sizeof folder, "%s", path);
    if (!*path || path[strlen(path) - 1] == '/' ||
        (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode)))
        return EW_FAIL(error, EW_BAD_INPUT, "%s needs a file's name, not '%s'", option, path);
    if (access(is_special(path) ? path : dirname(folder), W_OK) != 0)
        return EW_FAIL(error, EW_BAD_INPUT, "cannot write %s: %s; choose another %s", path,
                       strerror(errno), option);
    return EW_OK;
}

ew_status claim_output(const char *option, const char **path, char own[PATH_MAX], ew_error *error) {
    const char *given = *path;
    if (!given)
        return EW_OK;
    EW_TRY(check_output(option, given, error));
    int rank = ew_launcher_place().rank;
    if (rank == 0 || is_stream(given))
        return EW_OK;
    const char *dot = strrchr(given, '.');
    bool has_ending = dot && dot > given && dot[-1] != '/' && !strchr(dot, '/');
    int stem = (int)(has_ending ? (size_t)(dot - given) : strlen(given));
    if (snprintf(own, PATH_MAX, "%.*s.rank%d%s", stem, given, rank, given + stem) >= PATH_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "%s needs a shorter name", option);
    *path = own;
    return check_output(option, own, error);
}

ew_status save_text(const char *path, const char *text, const char *end, ew_error *error) {
    if (!text)
        return EW_FAIL_MEMORY(error);
    if (!is_special(path)) {
        ew_atomic_file file;
        EW_TRY(ew_atomic_file_open(&file, path, error));
        fprintf(file.stream, "%s%s", text, end);
        return ew_atomic_file_commit(&file, error);
    }
    FILE *stream = fopen(path, is_stream(path) ? "ae" : "we");
    bool written = stream && fprintf(stream, "%s%s", text, end) >= 0;
    if (stream && fclose(stream) == 0 && written)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write %s: %s", path, strerror(errno));
}
