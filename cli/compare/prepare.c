/* From a manifest to versions with their folders and effort. */
#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "cli/compare/job.h"

enum { OPEN_FOLDERS = 16 };

const char *job_text(compare_job *job, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = ew_arena_allocate(&job->memory, size, 1);
    if (text)
        vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text;
}

static ew_status find_folder(compare_job *job, const char *manifest, version *one,
                             ew_error *error) {
    const char *folder = one->recipe->folder ? one->recipe->folder : ".";
    const char *slash = *folder == '/' ? NULL : strrchr(manifest, '/');
    const char *path =
        job_text(job, "%.*s%s/", slash ? (int)(slash + 1 - manifest) : 0, manifest, folder);
    char found[PATH_MAX];
    if (path && !realpath(path, found))
        return EW_FAIL(error, EW_BAD_INPUT, "cannot use the folder %s: %s", ew_show_path(path).text,
                       strerror(errno));
    one->folder = path ? job_text(job, "%s", found) : NULL;
    return one->folder ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status find_sources(compare_job *job, const version *one, glob_t *found,
                              ew_error *error) {
    char folder[2 * PATH_MAX], *end = folder;
    for (const char *at = one->folder; *at; at++) {
        if (strchr("*?[\\", *at))
            *end++ = '\\';
        *end++ = *at;
    }
    *end = '\0';
    for (const char *const *source = one->recipe->sources; *source; source++) {
        const char *pattern = **source == '/' ? *source : job_text(job, "%s/%s", folder, *source);
        if (!pattern)
            return EW_FAIL_MEMORY(error);
        if (glob(pattern, found->gl_pathc ? GLOB_APPEND : 0, NULL, found) != 0)
            return EW_FAIL(error, EW_BAD_INPUT, "there is no source '%s' in %s",
                           ew_show(*source).text, ew_show_path(one->folder).text);
    }
    return EW_OK;
}

static void take_file(const ew_source_file *file, void *user) {
    (void)user;
    if (file->skipped)
        warn_of_skipped(file);
}

static ew_status prepare_version(compare_job *job, const char *manifest, version *one,
                                 ew_error *error) {
    EW_TRY(find_folder(job, manifest, one, error));
    glob_t found = {0};
    ew_status status = find_sources(job, one, &found, error);
    ew_source_tree tree = {.paths = (const char *const *)found.gl_pathv,
                           .excluded = one->recipe->exclude,
                           .on_file = take_file};
    if (status == EW_OK)
        status = ew_codestat_tree(job->counter, &tree, &one->effort, error);
    globfree(&found);
    return status;
}

ew_status prepare_contest(compare_job *job, contest *match, const char *path, ew_error *error) {
    const ew_manifest *manifest = &match->manifest;
    EW_TRY(ew_manifest_read(&match->manifest, path, error));
    match->versions = ew_arena_allocate(&job->memory, manifest->count, sizeof(version));
    if (!match->versions)
        return EW_FAIL_MEMORY(error);
    match->count = manifest->count;
    for (size_t i = 0; i < match->count; i++) {
        version *one = &match->versions[i];
        *one = (version){.recipe = &manifest->versions[i], .each_run = json_array()};
        ew_error cause;
        ew_status status = prepare_version(job, path, one, &cause);
        if (status != EW_OK)
            return EW_FAIL(error, status, "%s, version '%s': %s", manifest->form.name.text,
                           one->recipe->name, cause.message);
    }
    return EW_OK;
}

ew_status make_scratch(compare_job *job, ew_error *error) {
    const char *parent = getenv("TMPDIR");
    char found[PATH_MAX];
    parent = parent && *parent ? parent : P_tmpdir;
    char *path = realpath(parent, found) ? (char *)job_text(job, "%s/evowatt-XXXXXX", found) : NULL;
    job->scratch = path ? mkdtemp(path) : NULL;
    if (job->scratch)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot make a folder in %s: %s; set TMPDIR to another",
                   ew_show_path(parent).text, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *where) {
    (void)facts, (void)kind, (void)where;
    remove(path);
    return 0;
}

void remove_scratch(const compare_job *job) {
    if (job->scratch)
        nftw(job->scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
