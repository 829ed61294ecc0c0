/* Refuses versions that are built over each other. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/hash.h"
#include "tools/compare/comparison.h"

enum { MOST_HASHED_BYTES = 1 << 30 }; /* a larger file is data, and no program */
static const char WORD_ENDS[] = " \t\n;&|<>()='\"";
#define ADVICE "give each its own file or folder, or build into $EVOWATT_BUILD"

static uint64_t hash_of(const char *path) {
    FILE *file = fopen(path, "re");
    uint64_t hash = 0;
    char block[1 << 14];
    for (size_t size; file && (size = fread(block, 1, sizeof block, file));)
        hash = ew_hash(hash + 1, block, size);
    if (file)
        fclose(file);
    return hash;
}

static bool is_later(struct timespec one, struct timespec other) {
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

/* Scripts and static programs show only in the line. */
static bool add_named_files(const ew_compared_version *one, ew_string_set *files) {
    for (const char *word = one->recipe->run; *(word += strspn(word, WORD_ENDS));) {
        char named[2 * PATH_MAX], path[PATH_MAX];
        int length = (int)strcspn(word, WORD_ENDS);
        snprintf(named, sizeof named, "%s/%.*s", *word == '/' ? "" : one->folder, length, word);
        if (realpath(named, path) && ew_string_set_add(files, ew_text_of(path)) == EW_NONE)
            return false;
        word += length;
    }
    return true;
}

ew_status ew_version_note_files(ew_comparison *comparison, ew_compared_version *one,
                                ew_string_set *files, struct timespec run_start, ew_error *error) {
    ew_used_file *used =
        add_named_files(one, files)
            ? ew_arena_allocate(&comparison->memory, files->count + 1, sizeof *used)
            : NULL;
    if (!(one->used = used))
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < files->count; i++) {
        const char *path = ew_string_set_at(files, i);
        struct stat facts;
        /* A run makes its own outputs anew each time. */
        if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) ||
            is_later(facts.st_ctim, run_start))
            continue;
        bool hashed = facts.st_size <= MOST_HASHED_BYTES;
        used[one->used_count] = (ew_used_file){ew_arena_format(&comparison->memory, "%s", path),
                                               facts.st_ctim, hashed ? hash_of(path) : 0};
        if (!used[one->used_count++].path)
            return EW_FAIL_MEMORY(error);
    }
    return EW_OK;
}

static bool has_changed(const ew_used_file *file) {
    struct stat facts;
    return stat(file->path, &facts) != 0 || (is_later(facts.st_ctim, file->changed) && file->hash &&
                                             hash_of(file->path) != file->hash);
}

static bool is_empty(const char *path) {
    DIR *folder = opendir(path);
    size_t entries = 0;
    while (folder && readdir(folder))
        entries++;
    if (folder)
        closedir(folder);
    return entries <= 2;
}

/* make does nothing for the second version if the first one's program is up to date. */
static bool runs_the_same(const ew_compared_version *one, const ew_compared_version *other) {
    return strcmp(one->folder, other->folder) == 0 &&
           strcmp(one->recipe->run, other->recipe->run) == 0 && is_empty(other->build_folder);
}

ew_status ew_version_check_apart(const ew_compared_program *program,
                                 const ew_compared_version *built, ew_error *error) {
    const char *name = program->manifest.shared.name, *build = built->recipe->build;
    for (const ew_compared_version *one = program->versions; build && one < built; one++) {
        bool same_build = one->recipe->build && strcmp(one->recipe->build, build) == 0;
        if (one->result.state != EW_VERSION_RAN ||
            (same_build && strcmp(one->folder, built->folder) == 0))
            continue;
        for (const ew_used_file *file = one->used; file < one->used + one->used_count; file++)
            if (has_changed(file))
                return EW_FAIL(error, EW_BAD_INPUT,
                               "%s: the build of '%s' changed %s, which '%s' needs; " ADVICE, name,
                               built->recipe->name, ew_show_path(file->path).text,
                               one->recipe->name);
        if (built->result.state == EW_VERSION_RAN && one->recipe->build &&
            runs_the_same(one, built))
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "%s: '%s' and '%s' are built differently, but would run the same files; " ADVICE,
                name, one->recipe->name, built->recipe->name);
    }
    return EW_OK;
}
