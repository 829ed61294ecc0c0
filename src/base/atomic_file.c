#include "base/atomic_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

static ew_status fail_to_write(const char *path, int cause, ew_error *error) {
    const char *advice = cause == ENOSPC || cause == EDQUOT || cause == EFBIG
                             ? "free some space or write elsewhere"
                             : "check the folder and its permissions";
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write %s: %s; %s", path, strerror(cause),
                   advice);
}

ew_status ew_atomic_file_open(ew_atomic_file *file, const char *path, ew_error *error) {
    *file = (ew_atomic_file){.path = path};
    /* A fixed name, so that the next write replaces what a killed process left. */
    if (asprintf(&file->temporary_path, "%s.partial", path) < 0)
        return EW_FAIL_MEMORY(error);
    unlink(file->temporary_path);
    file->stream = fopen(file->temporary_path, "wxe");
    if (file->stream)
        return EW_OK;
    int cause = errno;
    free(file->temporary_path);
    return fail_to_write(path, cause, error);
}

ew_status ew_atomic_file_commit(ew_atomic_file *file, ew_error *error) {
    int cause = 0;
    if (fflush(file->stream) != 0 || ferror(file->stream) || fsync(fileno(file->stream)) != 0)
        cause = errno ? errno : EIO;
    if (fclose(file->stream) != 0 && !cause)
        cause = errno;
    if (!cause && rename(file->temporary_path, file->path) != 0)
        cause = errno;
    if (cause)
        unlink(file->temporary_path);
    free(file->temporary_path);
    return cause ? fail_to_write(file->path, cause, error) : EW_OK;
}
