#include "tools/codestat/counter.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"

const char ew_unknown_language[] = "its extension is of no known language";

ew_status ew_codestat_new(ew_codestat **counter, ew_error *error) {
    *counter = ew_allocate(1, sizeof **counter);
    ew_status status = *counter ? EW_OK : EW_FAIL_MEMORY(error);
    for (const ew_framework *each = ew_built_in_frameworks; each->name && status == EW_OK; each++)
        status = ew_codestat_add(*counter, each, error);
    if (status != EW_OK) {
        ew_codestat_free(*counter);
        *counter = NULL;
    }
    return status;
}

void ew_codestat_free(ew_codestat *counter) {
    if (!counter)
        return;
    ew_arena_free(&counter->signs.memory);
    ew_source_free(&counter->source);
    free(counter);
}

ew_status ew_codestat_add(ew_codestat *counter, const ew_framework *framework, ew_error *error) {
    return ew_signs_add(&counter->signs, framework, error);
}

size_t ew_codestat_framework_count(const ew_codestat *counter) {
    return counter->signs.count;
}

const char *ew_codestat_name(const ew_codestat *counter, size_t framework) {
    return counter->signs.names[framework];
}

const char *ew_codestat_title(const ew_codestat *counter, size_t framework) {
    return counter->signs.titles[framework];
}

static const char *extension_of(const char *path) {
    const char *point = strrchr(path, '.');
    return point && !strchr(point, '/') ? point : "";
}

static unsigned by_extension(const ew_codestat *counter, ew_sign sign, const char *path) {
    const char *extension = extension_of(path);
    return ew_signs_find(&counter->signs, sign, extension, strlen(extension), true);
}

ew_language ew_language_of(const ew_codestat *counter, const char *path) {
    static const char *const extensions[][20] = {
        [EW_LANGUAGE_C] = {".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".hh", ".hpp",
                           ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".txx", ".cu", ".cuh"},
        [EW_LANGUAGE_FREE_FORTRAN] = {".f90", ".f95", ".f03", ".f08", ".f18", ".cuf"},
        [EW_LANGUAGE_FIXED_FORTRAN] = {".f", ".for", ".f77", ".ftn", ".fpp"}};
    const char *extension = extension_of(path);
    for (ew_language language = EW_LANGUAGE_C; language <= EW_LANGUAGE_FIXED_FORTRAN; language++)
        for (const char *const *known = extensions[language]; *known; known++)
            if (strcasecmp(extension, *known) == 0)
                return language;
    bool added = by_extension(counter, EW_SIGN_EXTENSION, path) ||
                 by_extension(counter, EW_SIGN_KERNEL_EXTENSION, path);
    return added ? EW_LANGUAGE_C : EW_NO_LANGUAGE;
}

const char *ew_why_not_text(const char *start, size_t size) {
    if (size >= 2 && (memcmp(start, "\xFF\xFE", 2) == 0 || memcmp(start, "\xFE\xFF", 2) == 0))
        return "it is UTF-16; save it as UTF-8";
    return memchr(start, '\0', size) ? "it is binary" : NULL;
}

ew_status ew_check_source_size(const char *path, size_t size, ew_error *error) {
    if (size <= EW_LARGEST_SOURCE)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT, "%s is over %d MiB, the limit for one source; exclude it",
                   path, EW_LARGEST_SOURCE >> 20);
}

/* Leaves each line with one kind for each framework, and only if it is code. */
static void tally(ew_codestat_source *source, unsigned whole_kernels, ew_code_counts *counts) {
    for (ew_source_line *line = source->lines; line < source->lines + source->line_count; line++) {
        line->frameworks[EW_LINE_KERNEL] |= whole_kernels;
        unsigned taken = line->code ? 0 : ~0U;
        for (ew_line_kind kind = 0; kind < EW_LINE_KINDS; kind++) {
            if (kind == EW_LINE_QUOTED_KERNEL)
                counts->parallel_lines += line->code && taken;
            line->frameworks[kind] &= ~taken;
            taken |= line->frameworks[kind];
            for (unsigned bits = line->frameworks[kind]; bits; bits &= bits - 1)
                counts->lines[__builtin_ctz(bits)][kind]++;
        }
        counts->code_lines += line->code;
    }
}

ew_status ew_count_source(const ew_codestat *counter, ew_codestat_source *source, const char *path,
                          const char *text, size_t size, ew_source_file *file, ew_error *error) {
    ew_language language = ew_language_of(counter, path);
    *file = (ew_source_file){.path = path, .text = text};
    file->skipped = language ? ew_why_not_text(text, size) : ew_unknown_language;
    if (file->skipped)
        return EW_OK;
    EW_TRY(ew_check_source_size(path, size, error));
    if (!ew_source_load(source, text, size, language))
        return EW_FAIL(error, EW_NO_MEMORY, "%s is too large for the memory; exclude it", path);
    unsigned whole_kernels = by_extension(counter, EW_SIGN_KERNEL_EXTENSION, path);
    ew_mark_frameworks(source, &counter->signs,
                       whole_kernels | by_extension(counter, EW_SIGN_EXTENSION, path));
    tally(source, whole_kernels, &file->counts);
    file->lines = source->lines;
    file->line_count = source->line_count;
    return EW_OK;
}

ew_status ew_codestat_text(ew_codestat *counter, const char *path, const char *text, size_t size,
                           ew_source_file *file, ew_error *error) {
    return ew_count_source(counter, &counter->source, path, text, size, file, error);
}

const char *ew_line_kind_name(ew_line_kind kind) {
    static const char *const names[EW_LINE_KINDS] = {"kernel", "directive", "call",
                                                     "quoted_kernel"};
    return names[kind];
}

size_t ew_framework_lines(const ew_code_counts *counts, size_t framework) {
    const size_t *lines = counts->lines[framework];
    return lines[EW_LINE_KERNEL] + lines[EW_LINE_DIRECTIVE] + lines[EW_LINE_CALL];
}

double ew_code_share(const ew_code_counts *counts, size_t lines) {
    return counts->code_lines ? (double)lines / (double)counts->code_lines : 0;
}
