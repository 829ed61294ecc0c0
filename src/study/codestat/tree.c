/* Walks files and folders. */
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/memory.h"
#include "study/codestat/counter.h"

enum { FIRST_BLOCK = 4096 };

typedef struct identity {
    dev_t device;
    ino_t node;
} identity;

/* A link to a file waits until the end, so that a file is listed under its own name if it can be.
 */
typedef struct pending_link {
    struct pending_link *next;
    char path[];
} pending_link;

typedef struct walk {
    ew_codestat *counter;
    const ew_source_tree *tree;
    ew_code_counts *total;
    void *seen; /* of tsearch */
    pending_link *links, **last_link;
    ew_arena memory;
    ew_error *error;
} walk;

static int compare_identities(const void *left, const void *right) {
    const identity *one = left, *other = right;
    if (one->device != other->device)
        return one->device < other->device ? -1 : 1;
    return (one->node > other->node) - (one->node < other->node);
}

static void keep_identity(void *unused) {
    (void)unused;
}

static ew_status visit(walk *walking, const struct stat *facts, bool *first) {
    identity *own = ew_arena_allocate(&walking->memory, 1, sizeof *own);
    if (!own)
        return EW_FAIL_MEMORY(walking->error);
    *own = (identity){facts->st_dev, facts->st_ino};
    identity **found = tsearch(own, &walking->seen, compare_identities);
    *first = found && *found == own;
    return found ? EW_OK : EW_FAIL_MEMORY(walking->error);
}

static bool is_excluded(const walk *walking, const char *path) {
    for (const char *const *each = walking->tree->excluded; each && *each; each++) {
        char pattern[PATH_MAX];
        size_t length = strlen(*each);
        while (length > 1 && (*each)[length - 1] == '/')
            length--;
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, *each);
        for (const char *tail = path; *tail; tail++)
            if ((tail == path || tail[-1] == '/') && fnmatch(pattern, tail, 0) == 0)
                return true;
    }
    return false;
}

/* A path to exclude may be spelled otherwise than the walk will spell it. */
static ew_status pass_over_named_paths(walk *walking) {
    for (const char *const *each = walking->tree->excluded; each && *each; each++) {
        struct stat facts;
        bool first;
        if (strchr(*each, '/') && stat(*each, &facts) == 0)
            EW_TRY(visit(walking, &facts, &first));
    }
    return EW_OK;
}

static void report(walk *walking, const ew_source_file *file) {
    ew_code_counts *total = walking->total;
    total->code_lines += file->counts.code_lines;
    total->parallel_lines += file->counts.parallel_lines;
    for (size_t i = 0; i < EW_MOST_FRAMEWORKS; i++)
        for (ew_line_kind kind = 0; kind < EW_LINE_KINDS; kind++)
            total->lines[i][kind] += file->counts.lines[i][kind];
    if (walking->tree->on_file)
        walking->tree->on_file(file, walking->tree->user);
}

static ew_status skip(walk *walking, const char *path, const char *reason) {
    report(walking, &(ew_source_file){.path = path, .skipped = reason});
    return EW_OK;
}

static ew_status count_stream(walk *walking, const char *path, FILE *stream, size_t size) {
    char start[FIRST_BLOCK];
    size_t filled = fread(start, 1, ew_min(size, sizeof start), stream);
    const char *fault = ew_why_not_text(start, filled);
    if (fault)
        return skip(walking, path, fault);
    EW_TRY(ew_check_source_size(path, size, walking->error));
    char *text = malloc(size + 1);
    if (!text)
        return EW_FAIL_MEMORY(walking->error);
    memcpy(text, start, filled);
    if (filled == sizeof start)
        filled += fread(text + filled, 1, size - filled, stream);
    ew_source_file file = {.path = path, .skipped = strerror(errno)};
    ew_status status = EW_OK;
    if (!ferror(stream))
        status = ew_codestat_text(walking->counter, path, text, filled, &file, walking->error);
    if (status == EW_OK)
        report(walking, &file);
    free(text);
    return status;
}

static ew_status count_file(walk *walking, const char *path, const struct stat *facts) {
    bool first;
    EW_TRY(visit(walking, facts, &first));
    if (!first)
        return EW_OK;
    if (!S_ISREG(facts->st_mode))
        return skip(walking, path, "it is no ordinary file");
    FILE *stream = fopen(path, "re");
    if (!stream)
        return skip(walking, path, strerror(errno));
    ew_status status = count_stream(walking, path, stream, (size_t)facts->st_size);
    fclose(stream);
    return status;
}

static ew_status put_off(walk *walking, const char *path) {
    size_t size = strlen(path) + 1;
    pending_link *link = ew_arena_allocate(&walking->memory, sizeof *link + size, 1);
    if (!link)
        return EW_FAIL_MEMORY(walking->error);
    memcpy(link->path, path, size);
    *walking->last_link = link;
    walking->last_link = &link->next;
    return EW_OK;
}

static bool is_history(const char *name) {
    return strcmp(name, ".git") == 0 || strcmp(name, ".hg") == 0 || strcmp(name, ".svn") == 0;
}

static ew_status take_entry(walk *walking, FTS *walker, FTSENT *entry) {
    const char *path = entry->fts_path;
    if (entry->fts_info == FTS_DP || entry->fts_info == FTS_DC)
        return EW_OK;
    bool wanted = !is_excluded(walking, path) && !is_history(entry->fts_name);
    if (wanted && entry->fts_info == FTS_D)
        EW_TRY(visit(walking, entry->fts_statp, &wanted));
    if (!wanted)
        fts_set(walker, entry, FTS_SKIP);
    if (!wanted || entry->fts_info == FTS_D)
        return EW_OK;
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
        return skip(walking, path, strerror(entry->fts_errno));
    if (!ew_language_of(walking->counter, path))
        return entry->fts_level ? EW_OK : skip(walking, path, ew_unknown_language);
    if (entry->fts_info == FTS_SL || entry->fts_info == FTS_SLNONE)
        return put_off(walking, path);
    return count_file(walking, path, entry->fts_statp);
}

static int by_name(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static ew_status walk_path(walk *walking, const char *path) {
    char *roots[] = {(char *)path, NULL};
    FTS *walker = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    ew_status status = EW_OK;
    for (FTSENT *entry; walker && status == EW_OK && (errno = 0, entry = fts_read(walker));)
        status = take_entry(walking, walker, entry);
    if (status == EW_OK && errno)
        status =
            EW_FAIL(walking->error, EW_SYSTEM_ERROR, "cannot list %s: %s", path, strerror(errno));
    if (walker)
        fts_close(walker);
    return status;
}

static ew_status walk_all(walk *walking) {
    struct stat facts;
    for (const char *const *path = walking->tree->paths; *path; path++)
        if (lstat(*path, &facts) != 0)
            return EW_FAIL(walking->error, EW_BAD_INPUT, "cannot open %s: %s", *path,
                           strerror(errno));
    EW_TRY(pass_over_named_paths(walking));
    for (const char *const *path = walking->tree->paths; *path; path++)
        EW_TRY(walk_path(walking, *path));
    for (const pending_link *link = walking->links; link; link = link->next)
        EW_TRY(stat(link->path, &facts) == 0 ? count_file(walking, link->path, &facts)
                                             : skip(walking, link->path, strerror(errno)));
    return EW_OK;
}

ew_status ew_codestat_tree(ew_codestat *counter, const ew_source_tree *tree, ew_code_counts *total,
                           ew_error *error) {
    *total = (ew_code_counts){0};
    walk walking = {.counter = counter, .tree = tree, .total = total, .error = error};
    walking.last_link = &walking.links;
    ew_status status = walk_all(&walking);
    tdestroy(walking.seen, keep_identity);
    ew_arena_free(&walking.memory);
    return status;
}
