#include "cli/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/folders.h"
#include "base/strings/text.h"
#include "evowatt/world.h"

#define STAGING "run.partial"
const char RESULT_FILE[] = "result.json", REPORT_FILE[] = "report.html",
           CHECKPOINT_FILE[] = "checkpoint", MODEL_FILE[] = "model";

const option_spec search_folder_options[] = {
    {"out", "DIR", OPTION_TEXT, offsetof(output_folder, path),
     "write the result, its report and a checkpoint there"},
    {"resume", NULL, OPTION_FLAG, offsetof(output_folder, resume), "continue the run in DIR"},
    {"overwrite", NULL, OPTION_FLAG, offsetof(output_folder, overwrite), "replace the run in DIR"},
    {0}};

/* What a run writes at its end, the result first; NULL past the last. */
static const char *output_name(const output_folder *folder, size_t index) {
    return index == 0 ? RESULT_FILE : index == 1 ? REPORT_FILE : folder->outputs[index - 2];
}

static bool holds(const output_folder *folder, const char *name) {
    return faccessat(folder->lock, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool is_journal(const output_folder *folder, const char *name) {
    return folder->journal && strcmp(name, folder->journal) == 0;
}

static const char *in_staging(const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, STAGING "/%s", name);
    return path;
}

static void drop_staged(const output_folder *folder) {
    char path[PATH_MAX];
    for (size_t i = 0; output_name(folder, i); i++)
        if (!is_journal(folder, output_name(folder, i)))
            unlinkat(folder->lock, in_staging(output_name(folder, i), path), 0);
}

static ew_status protect_earlier_run(output_folder *folder, ew_error *error) {
    char path[PATH_MAX];
    folder->has_checkpoint =
        holds(folder, CHECKPOINT_FILE) || holds(folder, in_staging(CHECKPOINT_FILE, path));
    bool unfinished = folder->journal && holds(folder, in_staging(folder->journal, path));
    bool has_output = unfinished;
    for (size_t i = 0; output_name(folder, i); i++)
        has_output |= holds(folder, output_name(folder, i));
    folder->has_earlier_run = has_output || folder->has_checkpoint;
    folder->replaces = unfinished || (folder->overwrite && folder->has_earlier_run);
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
    if (!input || stat(input, &read) != 0)
        return false;
    for (size_t i = 0; output_name(folder, i); i++)
        if (fstatat(folder->lock, output_name(folder, i), &written, AT_SYMLINK_NOFOLLOW) == 0 &&
            read.st_dev == written.st_dev && read.st_ino == written.st_ino)
            return true;
    return false;
}

static ew_status enter_rank_folder(output_folder *folder, ew_error *error) {
    int rank = ew_launcher_place().rank;
    if (rank == 0 || !*folder->path)
        return EW_OK;
    if (asprintf(&folder->rank_path, "%s/rank%d", folder->path, rank) < 0) {
        folder->rank_path = NULL;
        return EW_FAIL_MEMORY(error);
    }
    folder->path = folder->rank_path;
    return EW_OK;
}

static ew_status prepare_staging(output_folder *folder, ew_error *error) {
    char path[PATH_MAX];
    folder->staging = strdup(path_in_folder(folder, STAGING, path));
    if (!folder->staging)
        return EW_FAIL_MEMORY(error);
    drop_staged(folder);
    if (!folder->journal)
        return EW_OK;
    folder->journal_path =
        strdup((folder->replaces ? staged_path : path_in_folder)(folder, folder->journal, path));
    return folder->journal_path ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status open_folder(output_folder *folder, const char *input, ew_error *error) {
    if (folder->resume && folder->overwrite)
        return EW_FAIL(error, EW_BAD_INPUT, "give --resume or --overwrite, not both");
    if (!folder->path)
        return folder->resume ? EW_FAIL(error, EW_BAD_INPUT, "--resume needs the run's --out DIR")
                              : EW_OK;
    EW_TRY(enter_rank_folder(folder, error));
    char path[PATH_MAX - 64];
    if (!*folder->path || snprintf(path, sizeof path, "%s", folder->path) >= (int)sizeof path)
        return EW_FAIL(error, EW_BAD_INPUT, "--out needs a folder's name, of ordinary length");
    ew_make_folders_of(path, 0777);
    folder->created = mkdir(path, 0777) == 0;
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
    if (would_replace(folder, input))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the run would replace its own table %s; choose another --out", input);
    EW_TRY(protect_earlier_run(folder, error));
    return prepare_staging(folder, error);
}

void close_folder(output_folder *folder) {
    /* These succeed only if the run left nothing there. */
    if (folder->staging)
        rmdir(folder->staging);
    if (folder->created)
        rmdir(folder->path);
    if (folder->lock >= 0)
        close(folder->lock);
    free(folder->staging);
    free(folder->journal_path);
    free(folder->rank_path);
}

void announce_resuming(const output_folder *folder) {
    if (folder->resume)
        fprintf(stderr,
                folder->has_checkpoint ? "Resuming the run in %s.\n"
                                       : "No checkpoint is in %s yet, so the run starts.\n",
                ew_show_path(folder->path).text);
}

ew_status fail_as_interrupted(const output_folder *folder, ew_error *error) {
    return EW_FAIL(error, EW_INTERRUPTED, "interrupted; this is the best so far. %s",
                   folder->path ? "Add --resume to go on." : "A run with --out can be resumed.");
}

const char *staged_path(const output_folder *folder, const char *name, char path[PATH_MAX]) {
    mkdir(folder->staging, 0777); /* writing the file shows whether it worked */
    snprintf(path, PATH_MAX, "%s/%s", folder->staging, name);
    return path;
}

ew_status stage_result(const output_folder *folder, const ew_report *report, ew_error *error) {
    char path[PATH_MAX];
    EW_TRY(ew_report_save_json(report, staged_path(folder, RESULT_FILE, path), error));
    if (!ew_report_has_page(report))
        return EW_OK;
    return ew_report_save_page(report, staged_path(folder, REPORT_FILE, path), error);
}

static ew_status fail_to_replace(const output_folder *folder, const char *name, ew_error *error) {
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot replace %s/%s: %s; take the new files from %s",
                   folder->path, name, strerror(errno), folder->staging);
}

static ew_status move_up(const output_folder *folder, const char *name, ew_error *error) {
    char path[PATH_MAX];
    if (renameat(folder->lock, in_staging(name, path), folder->lock, name) == 0 || errno == ENOENT)
        return EW_OK;
    return fail_to_replace(folder, name, error);
}

/* The folder had none of these names at the start, so the user's command has made them. */
static ew_status protect_newcomers(const output_folder *folder, ew_error *error) {
    bool allowed = folder->overwrite || folder->has_earlier_run;
    const char *name;
    for (size_t i = 0; !allowed && (name = output_name(folder, i)); i++)
        if (!is_journal(folder, name) && holds(folder, name))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "another program wrote %s/%s during the run, and it is kept; take this "
                           "run's files from %s",
                           folder->path, name, folder->staging);
    return EW_OK;
}

/* All old outputs go before any new one comes, so that a crash never mixes two runs. The result
 * goes first and comes last, so that it marks a complete run. */
ew_status publish_folder(const output_folder *folder, ew_status staged, ew_error *error) {
    if (staged != EW_OK) {
        drop_staged(folder);
        return staged;
    }
    EW_TRY(protect_newcomers(folder, error));
    size_t count = 0;
    for (const char *name; (name = output_name(folder, count)); count++)
        if (!is_journal(folder, name) && unlinkat(folder->lock, name, 0) != 0 && errno != ENOENT)
            return fail_to_replace(folder, name, error);
    if (folder->journal)
        EW_TRY(move_up(folder, folder->journal, error));
    while (count-- > 0)
        EW_TRY(move_up(folder, output_name(folder, count), error));
    return EW_OK;
}

ew_status save_result(const output_folder *folder, const ew_report *report, ew_error *error) {
    return publish_folder(folder, stage_result(folder, report, error), error);
}

const char *path_in_folder(const output_folder *folder, const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s", folder->path, name);
    return path;
}
