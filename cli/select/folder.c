#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "cli/select/report.h"
#include "io/csv_cell.h"

static const char CHECKPOINT[] = "checkpoint", RESULT[] = "result.json", FRONT[] = "front.csv",
                  REDUCED[] = "reduced.csv";

static bool holds(const output_folder *folder, const char *name) {
    return faccessat(folder->lock, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

/* As mkdir -p. Opening the folder afterwards shows whether it worked. */
static bool make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0;
}

static ew_status protect_earlier_run(output_folder *folder, ew_error *error) {
    folder->has_checkpoint = holds(folder, CHECKPOINT);
    bool has_output = holds(folder, RESULT) || holds(folder, FRONT) || holds(folder, REDUCED);
    if (folder->overwrite || (folder->resume && folder->has_checkpoint))
        return EW_OK;
    if (folder->has_checkpoint)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s holds an earlier run; choose another folder, continue that run with "
                       "--resume, or replace it with --overwrite",
                       folder->path);
    if (has_output)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%s holds earlier output and no checkpoint; choose another folder, or replace "
            "it with --overwrite",
            folder->path);
    return EW_OK;
}

static bool would_replace(const output_folder *folder, const char *input) {
    struct stat read, written;
    return stat(input, &read) == 0 &&
           fstatat(folder->lock, REDUCED, &written, AT_SYMLINK_NOFOLLOW) == 0 &&
           read.st_dev == written.st_dev && read.st_ino == written.st_ino;
}

void clear_folder(const output_folder *folder) {
    unlinkat(folder->lock, RESULT, 0);
    unlinkat(folder->lock, FRONT, 0);
    unlinkat(folder->lock, REDUCED, 0);
}

ew_status open_folder(output_folder *folder, const char *input, ew_error *error) {
    if (folder->resume && folder->overwrite)
        return EW_FAIL(error, EW_BAD_INPUT, "give --resume or --overwrite, not both");
    if (!folder->path)
        return folder->resume ? EW_FAIL(error, EW_BAD_INPUT, "--resume needs the run's --out DIR")
                              : EW_OK;
    char path[PATH_MAX - 32];
    if (!*folder->path || snprintf(path, sizeof path, "%s", folder->path) >= (int)sizeof path)
        return EW_FAIL(error, EW_BAD_INPUT, "--out needs a folder's name, of ordinary length");
    folder->created = make_folders(path);
    int cause = folder->created || errno == EEXIST ? 0 : errno;
    folder->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->lock < 0)
        return EW_FAIL(error, errno == ENOTDIR ? EW_BAD_INPUT : EW_SYSTEM_ERROR,
                       "cannot use %s as a folder: %s; choose another --out", path,
                       strerror(cause ? cause : errno));
    /* Some network file systems have no locks; only a lock that is held stops the run. */
    if (flock(folder->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        folder->created = false;
        return EW_FAIL(error, EW_BAD_INPUT, "another run is writing to %s; choose another --out",
                       path);
    }
    if (asprintf(&folder->checkpoint, "%s/%s", path, CHECKPOINT) < 0) {
        folder->checkpoint = NULL;
        return EW_FAIL_MEMORY(error);
    }
    if (would_replace(folder, input))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the run would replace its own table %s; choose another --out", input);
    return protect_earlier_run(folder, error);
}

void close_folder(output_folder *folder) {
    if (folder->created)
        rmdir(folder->path); /* succeeds only if the run left nothing */
    if (folder->lock >= 0)
        close(folder->lock);
    free(folder->checkpoint);
}

/* Names take a cell each, so that none needs a second level of quoting. */
static void write_front(const ew_dataset *dataset, const ew_selection *selection, FILE *stream) {
    bool clustering = isnan(selection->selected->loss);
    const ew_front_point *end = selection->front + selection->front_count;
    size_t widest = 0;
    for (const ew_front_point *point = selection->front; point < end; point++)
        widest = point->size > widest ? point->size : widest;
    fputs(clustering ? "size,selected,within,between" : "size,selected,search_loss", stream);
    for (size_t i = 0; i < widest; i++)
        fprintf(stream, ",feature_%zu", i + 1);
    for (const ew_front_point *point = selection->front; point < end; point++) {
        fprintf(stream, "\n%zu,%d,", point->size, point == selection->selected);
        if (clustering)
            fprintf(stream, "%.7g,%.7g", point->within, point->between);
        else
            fprintf(stream, "%.7g", point->loss);
        for (size_t i = 0; i < widest; i++) {
            fputc(',', stream);
            if (i < point->size)
                ew_csv_write_text(stream, ew_dataset_feature_name(dataset, point->features[i]));
        }
    }
    fputc('\n', stream);
}

ew_status write_folder(const output_folder *folder, const ew_dataset *dataset,
                       const ew_selection *selection, const json_t *document, ew_error *error) {
    char path[PATH_MAX];
    ew_atomic_file file;
    snprintf(path, sizeof path, "%s/%s", folder->path, RESULT);
    EW_TRY(ew_atomic_file_open(&file, path, error));
    write_json(document, file.stream);
    EW_TRY(ew_atomic_file_commit(&file, error));

    /* If a write below fails, no table of another result may stay beside this one. */
    unlinkat(folder->lock, FRONT, 0);
    unlinkat(folder->lock, REDUCED, 0);
    snprintf(path, sizeof path, "%s/%s", folder->path, FRONT);
    EW_TRY(ew_atomic_file_open(&file, path, error));
    write_front(dataset, selection, file.stream);
    EW_TRY(ew_atomic_file_commit(&file, error));

    snprintf(path, sizeof path, "%s/%s", folder->path, REDUCED);
    return ew_dataset_write_csv(dataset, selection->selected->features, selection->selected->size,
                                path, error);
}
