/* Walks files and folders. */
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/error.h"
#include "tools/codestat/files.h"

typedef struct identity {
    dev_t device;
    ino_t node;
} identity;

typedef struct walk {
    const ew_codestat *counter;
    const ew_source_tree *tree;
    void *seen; /* of tsearch */
    ew_found_file **last;
    /* Links wait until the end, so that a file is listed under its own name if it can be. */
    ew_found_file *links, **last_link;
    ew_arena *memory;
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
    identity *own = ew_arena_allocate(walking->memory, 1, sizeof *own);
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

static ew_status append(walk *walking, ew_found_file ***last, const char *path,
                        ew_found_file facts) {
    size_t size = strlen(path) + 1;
    ew_found_file *made = ew_arena_allocate(walking->memory, sizeof *made + size, 1);
    if (!made)
        return EW_FAIL_MEMORY(walking->error);
    *made = facts;
    made->file.path = memcpy(made->path, path, size);
    **last = made;
    *last = &made->next;
    return EW_OK;
}

static ew_status add(walk *walking, const char *path, ew_found_file facts) {
    return append(walking, &walking->last, path, facts);
}

static ew_status add_file(walk *walking, const char *path, const struct stat *facts) {
    bool first;
    EW_TRY(visit(walking, facts, &first));
    const char *skipped = S_ISREG(facts->st_mode) ? NULL : "it is no ordinary file";
    ew_found_file found = {.size = (size_t)facts->st_size, .file.skipped = skipped};
    return first ? add(walking, path, found) : EW_OK;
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
        return add(walking, path, (ew_found_file){.fault = entry->fts_errno});
    if (!ew_language_of(walking->counter, path))
        return entry->fts_level
                   ? EW_OK
                   : add(walking, path, (ew_found_file){.file.skipped = ew_unknown_language});
    if (entry->fts_info == FTS_SL || entry->fts_info == FTS_SLNONE)
        return append(walking, &walking->last_link, path, (ew_found_file){0});
    return add_file(walking, path, entry->fts_statp);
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
    for (const ew_found_file *link = walking->links; link; link = link->next)
        EW_TRY(stat(link->path, &facts) == 0
                   ? add_file(walking, link->path, &facts)
                   : add(walking, link->path, (ew_found_file){.fault = errno}));
    return EW_OK;
}

ew_status ew_find_sources(const ew_codestat *counter, const ew_source_tree *tree, ew_arena *memory,
                          ew_found_file **first, ew_error *error) {
    *first = NULL;
    walk walking = {
        .counter = counter, .tree = tree, .last = first, .memory = memory, .error = error};
    walking.last_link = &walking.links;
    ew_status status = walk_all(&walking);
    tdestroy(walking.seen, keep_identity);
    return status;
}
