#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/strings/text.h"
#include "cli/commands.h"
#include "cli/document.h"
#include "cli/options.h"
#include "evowatt/compare.h"
#include "evowatt/io.h"

static const char USAGE[] =
    "Usage: evowatt codestat PATH... [OPTIONS]\n\n"
    "Counts the lines, and the share of code, that OpenMP, OpenACC, OpenCL, CUDA, MPI, HIP and\n"
    "SYCL take in C, C++, CUDA, OpenCL C and Fortran. Comments and strings do not count.\n";

typedef struct codestat_job {
    const char *exclude, *config;
    int32_t threads;
    bool by_file, list, json;

    const char **patterns;
    ew_codestat *counter;
    ew_code_counts total;
    size_t file_count, bundled_lines;
    const char *bundled_name;
} codestat_job;

#define IN_JOB(member) offsetof(codestat_job, member)

static const option_spec options[] = {
    {"exclude", "LIST", OPTION_LIST, IN_JOB(exclude),
     "names, paths or patterns to skip, such as vendor,'*_test.c'"},
    {"config", "FILES", OPTION_LIST, IN_JOB(config),
     "JSON files that add a framework, or add your wrappers to one"},
    {"by-file", NULL, OPTION_FLAG, IN_JOB(by_file), "also give each file's counts"},
    {"list", NULL, OPTION_FLAG, IN_JOB(list), "also print each line that belongs to a framework"},
    {"threads", "N", OPTION_NATURAL, IN_JOB(threads), "default: all that this process may use"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {0}};

static void list_lines(const codestat_job *job, const ew_source_file *file) {
    for (size_t i = 0; i < file->line_count; i++) {
        const ew_source_line *line = &file->lines[i];
        ew_text text = ew_text_trim((ew_text){file->text + line->start, line->length});
        for (ew_line_kind kind = 0; kind < EW_LINE_KINDS; kind++)
            for (unsigned bits = line->frameworks[kind]; bits; bits &= bits - 1)
                printf("%s:%zu: %s %s: %s\n", ew_show_path(file->path).text, i + 1,
                       ew_codestat_name(job->counter, (size_t)__builtin_ctz(bits)),
                       ew_line_kind_name(kind), ew_show_line(text).text);
    }
}

static void print_heading(const char *last) {
    printf("%9s %-10s %10s %8s %8s %8s %7s%s\n", "Code", "Framework", "Directives", "Calls",
           "Kernels", "Lines", "Share", last);
}

/* A row for each framework that appears, or one without any. */
static void print_rows(const codestat_job *job, const ew_code_counts *counts, const char *path) {
    bool first = true;
    for (size_t i = 0; i < ew_codestat_framework_count(job->counter); i++) {
        const size_t *lines = counts->lines[i];
        if (!ew_framework_lines(counts, i))
            continue;
        printf("%9zu %-10s %10zu %8zu %8zu %8zu %6.1f%%%s%s\n", counts->code_lines,
               ew_codestat_title(job->counter, i), lines[EW_LINE_DIRECTIVE], lines[EW_LINE_CALL],
               lines[EW_LINE_KERNEL], ew_framework_lines(counts, i),
               100 * ew_code_share(counts, ew_framework_lines(counts, i)), *path ? "  " : "", path);
        first = false;
    }
    if (first)
        printf("%9zu %-56s  %s\n", counts->code_lines, "none", path);
}

/* Others' code in a tree would pass for the author's effort. */
static void notice_bundled(codestat_job *job, const ew_source_file *file) {
    static const char *const names[] = {"third_party", "third-party", "thirdparty", "3rdparty",
                                        "external",    "extern",      "vendor"};
    for (size_t i = 0; i < EW_COUNT(names); i++) {
        const char *at = strstr(file->path, names[i]);
        if (at && (at == file->path || at[-1] == '/') && at[strlen(names[i])] == '/' &&
            (!job->bundled_name || job->bundled_name == names[i])) {
            job->bundled_name = names[i];
            job->bundled_lines += file->counts.code_lines;
        }
    }
}

static void take_file(const ew_source_file *file, void *user) {
    codestat_job *job = user;
    if (file->skipped)
        fprintf(stderr, "Not counted: %s: %s.\n", ew_show_path(file->path).text, file->skipped);
    if (file->skipped || job->json)
        return;
    notice_bundled(job, file);
    if (job->list)
        list_lines(job, file);
    if (job->by_file) {
        if (!job->file_count || job->list)
            print_heading("  File");
        print_rows(job, &file->counts, ew_show_path(file->path).text);
    }
    job->file_count++;
}

static void print_summary(const codestat_job *job) {
    const ew_code_counts *total = &job->total;
    if ((job->by_file && job->file_count) || (job->list && total->parallel_lines))
        putchar('\n');
    printf("Frameworks take %zu of %zu lines of code, or %.1f%%, in %zu file%s.\n",
           total->parallel_lines, total->code_lines,
           100 * ew_code_share(total, total->parallel_lines), job->file_count,
           ew_plural(job->file_count));
    if (total->parallel_lines) {
        print_heading("");
        print_rows(job, total, "");
    }
    for (size_t i = 0; i < ew_codestat_framework_count(job->counter); i++) {
        size_t quoted = total->lines[i][EW_LINE_QUOTED_KERNEL];
        if (quoted)
            printf("%s kernels in strings take %zu more line%s.\n",
                   ew_codestat_title(job->counter, i), quoted, ew_plural(quoted));
    }
    if (job->bundled_lines && job->bundled_lines < total->code_lines)
        printf("Of the code, %zu lines are under %s/; --exclude %s leaves them out.\n",
               job->bundled_lines, job->bundled_name, job->bundled_name);
}

static ew_status count_lines(codestat_job *job, const command_line *line, ew_error *error) {
    ew_source_tree tree = {.paths = (const char *const *)line->operands,
                           .on_file = take_file,
                           .user = job,
                           .with_lines = job->list,
                           .threads = job->threads};
    EW_TRY(ew_list_split(job->exclude, &job->patterns, error));
    tree.excluded = job->patterns;
    EW_TRY(ew_codestat_open(job->config, &job->counter, error));
    if (job->json) {
        ew_report *report;
        EW_TRY(ew_report_of_sources(job->counter, &tree, &report, error));
        EW_TRY(add_arguments(report, error));
        print_document(report);
        return EW_OK;
    }
    EW_TRY(ew_codestat_tree(job->counter, &tree, &job->total, error));
    print_summary(job);
    return EW_OK;
}

ew_status command_codestat(int count, char **arguments, ew_error *error) {
    codestat_job job = {0};
    const option_group groups[] = {{"Options", options, &job}, {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_MANY, .operand_name = "file or folder"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = count_lines(&job, &line, error);
    free(job.patterns);
    ew_codestat_free(job.counter);
    ew_arena_free(&line.lists);
    return status;
}
