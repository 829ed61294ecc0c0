#include "cli/measure/files.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/error.h"

/* A link or a device, such as /dev/stderr, must be written to and not replaced. */
static bool is_special(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

ew_status check_output(const char *option, const char *path, ew_error *error) {
    char folder[PATH_MAX];
    struct stat facts;
    if (!path)
        return EW_OK;
    snprintf(folder, sizeof folder, "%s", path);
    if (!*path || path[strlen(path) - 1] == '/' ||
        (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode)))
        return EW_FAIL(error, EW_BAD_INPUT, "%s needs a file's name, not '%s'", option, path);
    if (access(is_special(path) ? path : dirname(folder), W_OK) != 0)
        return EW_FAIL(error, EW_BAD_INPUT, "cannot write %s: %s; choose another %s", path,
                       strerror(errno), option);
    return EW_OK;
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
    FILE *stream = fopen(path, strncmp(path, "/dev/", strlen("/dev/")) == 0 ? "ae" : "we");
    bool written = stream && fprintf(stream, "%s%s", text, end) >= 0;
    if (stream && fclose(stream) == 0 && written)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write %s: %s", path, strerror(errno));
}
