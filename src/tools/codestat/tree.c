/* Reads and counts the files of a tree, on several threads. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/thread.h"
#include "tools/codestat/files.h"

enum { FIRST_BLOCK = 1 << 16, BYTES_A_THREAD = 1 << 19, MOST_THREADS = 32 };

typedef struct queue {
    const ew_codestat *counter;
    pthread_mutex_t lock;
    ew_found_file *next;
    ew_status status;
    ew_error *error;
} queue;

/* What one thread keeps from file to file. */
typedef struct desk {
    ew_source source;
    char *text;
    size_t capacity, filled;
} desk;

/* False without memory. A failed read leaves its cause in the file. */
static bool read_up_to(desk *own, int descriptor, size_t size, ew_found_file *found) {
    if (size >= own->capacity) {
        char *text = realloc(own->text, size + 1);
        if (!text)
            return false;
        own->text = text;
        own->capacity = size + 1;
    }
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
static ew_status read_source(desk *own, int descriptor, ew_found_file *found, ew_error *error) {
    own->filled = 0;
    if (!read_up_to(own, descriptor, ew_min(found->size, FIRST_BLOCK), found))
        return EW_FAIL_MEMORY(error);
    if (found->size <= FIRST_BLOCK || ew_why_not_text(own->text, own->filled))
        return EW_OK;
    EW_TRY(ew_check_source_size(found->path, found->size, error));
    return read_up_to(own, descriptor, found->size, found) ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status count_file(const ew_codestat *counter, desk *own, ew_found_file *found,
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
        ew_found_file *found = files->status == EW_OK ? files->next : NULL;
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

static ew_status count_in_parallel(const ew_codestat *counter, ew_found_file *first, int threads,
                                   ew_error *error) {
    queue files = {counter, PTHREAD_MUTEX_INITIALIZER, first, EW_OK, error};
    size_t bytes = 0, started = 0;
    for (const ew_found_file *found = first; found; found = found->next)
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

static void report(const ew_source_tree *tree, ew_found_file *found, ew_code_counts *total) {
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
    ew_found_file *found;
    desk own = {0};
    ew_status status = ew_find_sources(counter, tree, &memory, &found, error);
    if (status == EW_OK && !tree->with_lines)
        status = count_in_parallel(counter, found, tree->threads, error);
    for (; status == EW_OK && found; found = found->next)
        if (!tree->with_lines || (status = count_file(counter, &own, found, error)) == EW_OK)
            report(tree, found, total);
    clear_desk(&own);
    ew_arena_free(&memory);
    return status;
}
