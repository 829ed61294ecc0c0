/* Finds the files of a tree, and counts them on several threads. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/thread.h"
#include "tools/codestat/counter.h"

typedef struct found_file {
    struct found_file *next;
    size_t size;
    ew_source_file file; /* with its path, and perhaps the reason to skip it */
    int fault;           /* the errno of a file or folder that cannot be read */
    char path[];
} found_file;

typedef struct identity {
    dev_t device;
    ino_t node;
} identity;

typedef struct walk {
    const ew_codestat *counter;
    const ew_source_tree *tree;
    void *seen; /* of tsearch */
    found_file **last;
    /* Links wait until the end, so that a file is listed under its own name if it can be. */
    found_file *links, **last_link;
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

static ew_status append(walk *walking, found_file ***last, const char *path, found_file facts) {
    size_t size = strlen(path) + 1;
    found_file *made = ew_arena_allocate(walking->memory, sizeof *made + size, 1);
    if (!made)
        return EW_FAIL_MEMORY(walking->error);
    *made = facts;
    made->file.path = memcpy(made->path, path, size);
    **last = made;
    *last = &made->next;
    return EW_OK;
}

static ew_status add(walk *walking, const char *path, found_file facts) {
    return append(walking, &walking->last, path, facts);
}

static ew_status add_file(walk *walking, const char *path, const struct stat *facts) {
    bool first;
    EW_TRY(visit(walking, facts, &first));
    const char *skipped = S_ISREG(facts->st_mode) ? NULL : "it is no ordinary file";
    found_file found = {.size = (size_t)facts->st_size, .file.skipped = skipped};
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
        return add(walking, path, (found_file){.fault = entry->fts_errno});
    if (!ew_language_of(walking->counter, path))
        return entry->fts_level
                   ? EW_OK
                   : add(walking, path, (found_file){.file.skipped = ew_unknown_language});
    if (entry->fts_info == FTS_SL || entry->fts_info == FTS_SLNONE)
        return append(walking, &walking->last_link, path, (found_file){0});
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
    for (const found_file *link = walking->links; link; link = link->next)
        EW_TRY(stat(link->path, &facts) == 0
                   ? add_file(walking, link->path, &facts)
                   : add(walking, link->path, (found_file){.fault = errno}));
    return EW_OK;
}

/* Lists them in the order of their names, in `memory`. */
static ew_status find_sources(const ew_codestat *counter, const ew_source_tree *tree,
                              ew_arena *memory, found_file **first, ew_error *error) {
    *first = NULL;
    walk walking = {
        .counter = counter, .tree = tree, .last = first, .memory = memory, .error = error};
    walking.last_link = &walking.links;
    ew_status status = walk_all(&walking);
    tdestroy(walking.seen, keep_identity);
    return status;
}

enum { FIRST_BLOCK = 1 << 16, BYTES_A_THREAD = 1 << 19, MOST_THREADS = 32 };

typedef struct queue {
    const ew_codestat *counter;
    pthread_mutex_t lock;
    found_file *next;
    ew_status status;
    ew_error *error;
} queue;

/* What one thread keeps from file to file. */
typedef struct desk {
    ew_codestat_source source;
    char *text;
    size_t capacity, filled;
} desk;

/* False without memory. A failed read leaves its cause in the file. */
static bool read_up_to(desk *own, int descriptor, size_t size, found_file *found) {
    if (!EW_RESERVE(own->text, own->capacity, size + 1))
        return false;
    while (own->filled < size) {
        ssize_t got = read(descriptor, own->text + own->filled, size - own->filled);
        if (got < 0)
            found->fault = errno;
        if (got <= 0)
            break;
        own->filled += (size_t)got;
    }
    return true;
}

/* A binary file, however large, costs one block. */
static ew_status read_source(desk *own, int descriptor, found_file *found, ew_error *error) {
    own->filled = 0;
    if (!read_up_to(own, descriptor, ew_min(found->size, FIRST_BLOCK), found))
        return EW_FAIL_MEMORY(error);
    if (found->size <= FIRST_BLOCK || ew_why_not_text(own->text, own->filled))
        return EW_OK;
    EW_TRY(ew_check_source_size(found->path, found->size, error));
    return read_up_to(own, descriptor, found->size, found) ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status count_file(const ew_codestat *counter, desk *own, found_file *found,
                            ew_error *error) {
    if (found->fault || found->file.skipped)
        return EW_OK;
    int descriptor = open(found->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        found->fault = errno;
        return EW_OK;
    }
    ew_status status = read_source(own, descriptor, found, error);
    close(descriptor);
    if (status != EW_OK || found->fault)
        return status;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the desk keeps its text until clear_desk */
    return ew_count_source(counter, &own->source, found->path, own->text, own->filled, &found->file,
                           error);
}

static void clear_desk(desk *own) {
    ew_source_free(&own->source);
    free(own->text);
}

static void *work(void *argument) {
    queue *files = argument;
    desk own = {0};
    ew_error error;
    for (ew_status status = EW_OK;;) {
        pthread_mutex_lock(&files->lock);
        if (status != EW_OK)
            files->status = EW_FAIL(files->error, status, "%s", error.message);
        found_file *found = files->status == EW_OK ? files->next : NULL;
        files->next = found ? found->next : NULL;
        pthread_mutex_unlock(&files->lock);
        if (!found)
            break;
        status = count_file(files->counter, &own, found, &error);
        found->file.text = NULL;
        found->file.lines = NULL;
        found->file.line_count = 0;
    }
    clear_desk(&own);
    return NULL;
}

static ew_status count_in_parallel(const ew_codestat *counter, found_file *first, int threads,
                                   ew_error *error) {
    queue files = {counter, PTHREAD_MUTEX_INITIALIZER, first, EW_OK, error};
    size_t bytes = 0, started = 0;
    for (const found_file *found = first; found; found = found->next)
        bytes += found->size;
    size_t wanted = ew_min(bytes / BYTES_A_THREAD, MOST_THREADS);
    if (wanted > 1)
        wanted = ew_min(wanted, (size_t)(threads > 0 ? threads : ew_allowed_threads()));
    pthread_t helpers[MOST_THREADS];
    while (started + 1 < wanted && ew_thread_start(&helpers[started], work, &files) == 0)
        started++;
    work(&files);
    while (started)
        pthread_join(helpers[--started], NULL);
    return files.status;
}

static void report(const ew_source_tree *tree, found_file *found, ew_code_counts *total) {
    const ew_code_counts *counts = &found->file.counts;
    total->code_lines += counts->code_lines;
    total->parallel_lines += counts->parallel_lines;
    for (size_t i = 0; i < EW_MOST_FRAMEWORKS; i++)
        for (ew_line_kind kind = 0; kind < EW_LINE_KINDS; kind++)
            total->lines[i][kind] += counts->lines[i][kind];
    if (found->fault)
        found->file.skipped = strerror(found->fault);
    if (tree->on_file)
        tree->on_file(&found->file, tree->user);
}

ew_status ew_codestat_tree(ew_codestat *counter, const ew_source_tree *tree, ew_code_counts *total,
                           ew_error *error) {
    *total = (ew_code_counts){0};
    ew_arena memory = {0};
    found_file *found;
    desk own = {0};
    ew_status status = find_sources(counter, tree, &memory, &found, error);
    if (status == EW_OK && !tree->with_lines)
        status = count_in_parallel(counter, found, tree->threads, error);
    for (; status == EW_OK && found; found = found->next)
        if (!tree->with_lines || (status = count_file(counter, &own, found, error)) == EW_OK)
            report(tree, found, total);
    clear_desk(&own);
    ew_arena_free(&memory);
    return status;
}
