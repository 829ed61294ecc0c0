#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/error.h"
#include "cli/codestat/effort.h"
#include "cli/commands.h"
#include "cli/energy/output.h"
#include "cli/options.h"
#include "io/fields.h"

static const char USAGE[] =
    "Usage: evowatt codestat PATH... [OPTIONS]\n\n"
    "Counts the lines, and the share of code, that OpenMP, OpenACC, OpenCL, CUDA, MPI, HIP and\n"
    "SYCL take in C, C++, CUDA, OpenCL C and Fortran. Comments and strings do not count.\n";

static const char *const KINDS[EW_LINE_KINDS] = {"kernel", "directive", "call", "quoted_kernel"};

typedef struct codestat_job {
    const char *exclude, *config;
    int32_t threads;
    bool by_file, list, json;

    ew_fields patterns;
    ew_codestat *counter;
    ew_code_counts total;
    size_t file_count, bundled_lines;
    const char *bundled_name;
    json_t *files, *skipped;
} codestat_job;

#define IN_JOB(member) offsetof(codestat_job, member)

static const option_spec options[] = {
    {"exclude", "LIST", OPTION_LIST, IN_JOB(exclude),
     "names, paths or patterns, such as vendor,'*_test.c'"},
    {"config", "FILES", OPTION_LIST, IN_JOB(config), CONFIG_HELP},
    {"by-file", NULL, OPTION_FLAG, IN_JOB(by_file), "also give each file's counts"},
    {"list", NULL, OPTION_FLAG, IN_JOB(list), "also give each line that a framework takes"},
    {"threads", "N", OPTION_NATURAL, IN_JOB(threads), "default: all that this process may use"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {0}};

static void list_line(const codestat_job *job, const ew_source_file *file, size_t index,
                      size_t framework, ew_line_kind kind, json_t **listing) {
    const ew_source_line *line = &file->lines[index];
    const char *name = ew_codestat_name(job->counter, framework);
    ew_text trimmed = ew_text_trim((ew_text){file->text + line->start, line->length});
    ew_shown text = ew_show_line(trimmed);
    if (job->json)
        json_push(listing, json_pack("{sI ss ss ss}", "line", (json_int_t)index + 1, "framework",
                                     name, "kind", KINDS[kind], "text", text.text));
    else
        printf("%s:%zu: %s %s: %s\n", ew_show_path(file->path).text, index + 1, name, KINDS[kind],
               text.text);
}

static json_t *list_lines(const codestat_job *job, const ew_source_file *file) {
    json_t *listing = job->json ? json_array() : NULL;
    for (size_t i = 0; i < file->line_count; i++)
        for (ew_line_kind kind = 0; kind < EW_LINE_KINDS; kind++)
            for (unsigned bits = file->lines[i].frameworks[kind]; bits; bits &= bits - 1)
                list_line(job, file, i, (size_t)__builtin_ctz(bits), kind, &listing);
    return listing;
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
        if (!framework_lines(counts, i))
            continue;
        printf("%9zu %-10s %10zu %8zu %8zu %8zu %6.1f%%%s%s\n", counts->code_lines,
               ew_codestat_title(job->counter, i), lines[EW_LINE_DIRECTIVE], lines[EW_LINE_CALL],
               lines[EW_LINE_KERNEL], framework_lines(counts, i),
               100 * share_of(counts, framework_lines(counts, i)), *path ? "  " : "", path);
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
    if (file->skipped) {
        warn_of_skipped(file);
        json_push(&job->skipped,
                  json_pack("{so ss}", "path", word_json(file->path), "reason", file->skipped));
        return;
    }
    notice_bundled(job, file);
    json_t *listing = job->list ? list_lines(job, file) : NULL;
    if (job->json) {
        json_t *entry = json_pack("{so}", "path", word_json(file->path));
        json_t *counts = counts_json(job->counter, &file->counts, false);
        if (json_object_update_new(entry, counts) != 0 || job->list)
            json_put(&entry, "listing", listing);
        json_push(&job->files, entry);
    } else if (job->by_file) {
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
           total->parallel_lines, total->code_lines, 100 * share_of(total, total->parallel_lines),
           job->file_count, ew_plural(job->file_count));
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

static ew_status count_lines(codestat_job *job, command_line *line, ew_error *error) {
    double started = ew_clock_seconds();
    EW_TRY(ew_fields_split_list(&job->patterns, job->exclude, error));
    const char **excluded =
        ew_arena_allocate(&line->lists, job->patterns.count + 1, sizeof(char *));
    if (!excluded)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < job->patterns.count; i++)
        excluded[i] = ew_fields_at(&job->patterns, i);
    ew_source_tree tree = {
        (const char *const *)line->operands, excluded, take_file, job, job->list, job->threads};
    EW_TRY(open_counter(job->config, &job->counter, error));
    EW_TRY(ew_codestat_tree(job->counter, &tree, &job->total, error));
    if (!job->json) {
        print_summary(job);
        return EW_OK;
    }
    json_t *result = counts_json(job->counter, &job->total, true);
    json_put(&result, "files", json_incref(job->files));
    json_put(&result, "skipped", json_incref(job->skipped));
    json_t *run = json_pack("{so sf}", "arguments", arguments_json(), "seconds",
                            ew_clock_seconds() - started);
    return print_document(json_document("codestat", result, run), error);
}

ew_status command_codestat(int count, char **arguments, ew_error *error) {
    codestat_job job = {.files = json_array(), .skipped = json_array()};
    const option_group groups[] = {{"Options", options, &job}, {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_MANY, .operand_name = "file or folder"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = count_lines(&job, &line, error);
    json_decref(job.files);
    json_decref(job.skipped);
    ew_fields_free(&job.patterns);
    ew_codestat_free(job.counter);
    ew_arena_free(&line.lists);
    return status;
}
