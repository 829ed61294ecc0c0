/* A file that appears whole or not at all. */
#ifndef EW_BASE_ATOMIC_FILE_H
#define EW_BASE_ATOMIC_FILE_H

#include <stdio.h>

#include "evowatt/status.h"

typedef struct ew_atomic_file {
    FILE *stream; /* write here; ew_atomic_file_commit notices any failed write */
    const char *path;
    char *temporary_path;
} ew_atomic_file;

/* `path` must outlive the file. After success, call ew_atomic_file_commit. */
ew_status ew_atomic_file_open(ew_atomic_file *file, const char *path, ew_error *error);

/* Syncs and renames. On failure the earlier file at `path`, if any, is untouched. */
ew_status ew_atomic_file_commit(ew_atomic_file *file, ew_error *error);

#endif
