/* The public calls, and the way from a manifest to versions with their folders and effort. */
#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "tools/compare/comparison.h"

enum { OPEN_FOLDERS = 16 };

static ew_status find_folder(ew_comparison *comparison, const char *manifest,
                             ew_compared_version *one, ew_error *error) {
    const char *folder = one->recipe->folder ? one->recipe->folder : ".";
    const char *slash = *folder == '/' ? NULL : strrchr(manifest, '/');
    const char *path = ew_arena_format(&comparison->memory, "%.*s%s/",
                                       slash ? (int)(slash + 1 - manifest) : 0, manifest, folder);
    char found[PATH_MAX];
    if (path && !realpath(path, found))
        return EW_FAIL(error, EW_BAD_INPUT, "cannot use the folder %s: %s", ew_show_path(path).text,
                       strerror(errno));
    one->folder = path ? ew_arena_format(&comparison->memory, "%s", found) : NULL;
    return one->folder ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status find_sources(ew_comparison *comparison, const ew_compared_version *one,
                              glob_t *found, ew_error *error) {
    char folder[2 * PATH_MAX], *end = folder;
    for (const char *at = one->folder; *at; at++) {
        if (strchr("*?[\\", *at))
            *end++ = '\\';
        *end++ = *at;
    }
    *end = '\0';
    for (const char *const *source = one->recipe->sources; *source; source++) {
        const char *pattern = **source == '/'
                                  ? *source
                                  : ew_arena_format(&comparison->memory, "%s/%s", folder, *source);
        if (!pattern)
            return EW_FAIL_MEMORY(error);
        if (glob(pattern, found->gl_pathc ? GLOB_APPEND : 0, NULL, found) != 0)
            return EW_FAIL(error, EW_BAD_INPUT, "there is no source '%s' in %s",
                           ew_show(*source).text, ew_show_path(one->folder).text);
    }
    return EW_OK;
}

static ew_status prepare_version(ew_comparison *comparison, const char *manifest,
                                 ew_compared_version *one, ew_error *error) {
    EW_TRY(find_folder(comparison, manifest, one, error));
    glob_t found = {0};
    ew_status status = find_sources(comparison, one, &found, error);
    ew_source_tree tree = {.paths = (const char *const *)found.gl_pathv,
                           .excluded = one->recipe->exclude,
                           .on_file = comparison->options.on_file,
                           .user = comparison->options.user};
    if (status == EW_OK)
        status = ew_codestat_tree(comparison->counter, &tree, &one->result.effort, error);
    globfree(&found);
    return status;
}

static ew_status prepare_program(ew_comparison *comparison, ew_compared_program *program,
                                 const char *path, ew_error *error) {
    const ew_manifest *manifest = &program->manifest;
    EW_TRY(ew_manifest_read(&program->manifest, path, error));
    program->versions =
        ew_arena_allocate(&comparison->memory, manifest->count, sizeof(ew_compared_version));
    if (!program->versions)
        return EW_FAIL_MEMORY(error);
    program->count = manifest->count;
    for (size_t i = 0; i < program->count; i++) {
        ew_compared_version *one = &program->versions[i];
        *one = (ew_compared_version){
            .recipe = &manifest->versions[i],
            .result = {.name = manifest->versions[i].name, .speedup = NAN, .speedup_margin = NAN}};
        ew_error cause;
        ew_status status = prepare_version(comparison, path, one, &cause);
        if (status != EW_OK)
            return EW_FAIL(error, status, "%s, version '%s': %s", manifest->config.name.text,
                           one->recipe->name, cause.message);
    }
    return EW_OK;
}

static ew_status make_scratch(ew_comparison *comparison, ew_error *error) {
    const char *parent = getenv("TMPDIR");
    char found[PATH_MAX];
    parent = parent && *parent ? parent : P_tmpdir;
    char *path = realpath(parent, found)
                     ? ew_arena_format(&comparison->memory, "%s/evowatt-XXXXXX", found)
                     : NULL;
    comparison->scratch = path ? mkdtemp(path) : NULL;
    if (comparison->scratch)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot make a folder in %s: %s; set TMPDIR to another",
                   ew_show_path(parent).text, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *where) {
    (void)facts, (void)kind, (void)where;
    remove(path);
    return 0;
}

ew_status ew_comparison_new(const char *const *manifests, const ew_compare_options *options,
                            ew_comparison **comparison, ew_error *error) {
    ew_comparison *made = *comparison = calloc(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->started = ew_clock_seconds();
    made->options = *options;
    made->options.repeat = options->repeat ? options->repeat : 5;
    EW_TRY(ew_codestat_open(options->configs, &made->counter, error));
    size_t count = 0;
    while (manifests[count])
        count++;
    if (!(made->programs = ew_arena_allocate(&made->memory, count, sizeof *made->programs)))
        return EW_FAIL_MEMORY(error);
    made->program_count = count;
    for (size_t i = 0; i < count; i++)
        EW_TRY(prepare_program(made, &made->programs[i], manifests[i], error));
    return EW_OK;
}

void ew_comparison_free(ew_comparison *comparison) {
    if (!comparison)
        return;
    for (ew_compared_program *program = comparison->programs; comparison->program_count--;
         program++) {
        for (size_t i = 0; i < program->count; i++)
            ew_runs_free(&program->versions[i].result.runs);
        ew_manifest_free(&program->manifest);
    }
    ew_meter_free(comparison->meter);
    ew_codestat_free(comparison->counter);
    ew_arena_free(&comparison->memory);
    free(comparison);
}

ew_status ew_comparison_run(ew_comparison *comparison, ew_error *error) {
    if (comparison->meter)
        return EW_FAIL(error, EW_BAD_INPUT, "a comparison runs only once; make another");
    EW_TRY(ew_meter_new(NULL, &comparison->meter, error));
    if (comparison->options.forward_signals)
        ew_signals_hold(&comparison->signals);
    ew_status status = make_scratch(comparison, error);
    for (size_t i = 0; i < comparison->program_count && status == EW_OK; i++)
        status = ew_compare_program(comparison, &comparison->programs[i], error);
    if (comparison->scratch)
        nftw(comparison->scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    ew_signals_release(&comparison->signals);
    comparison->seconds = ew_clock_seconds() - comparison->started;
    return status;
}

int ew_comparison_signal(const ew_comparison *comparison) {
    return comparison->signals.stop_signal;
}

/* What a script must not miss. A version that cannot run here is no failure. */
static ew_status check_program(const ew_compared_program *program, ew_error *error) {
    const char *name = program->manifest.shared.name;
    bool any_ran = false;
    for (const ew_compared_version *one = program->versions;
         one < program->versions + program->count; one++) {
        any_ran |= one->result.state == EW_VERSION_RAN;
        if (one->result.state == EW_VERSION_RAN && one->result.output == EW_OUTPUT_DIFFERS)
            return EW_FAIL(error, EW_SYSTEM_ERROR, "%s: the output of '%s' differs: %s", name,
                           one->recipe->name, one->result.reason);
    }
    if (any_ran)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "%s: no version could run; for '%s', %s", name,
                   program->versions->recipe->name, program->versions->result.reason);
}

ew_status ew_comparison_check(const ew_comparison *comparison, ew_error *error) {
    for (size_t i = 0; i < comparison->program_count; i++)
        EW_TRY(check_program(&comparison->programs[i], error));
    return EW_OK;
}

const ew_version_result *ew_comparison_version(const ew_comparison *comparison, size_t manifest,
                                               size_t version) {
    if (manifest >= comparison->program_count || version >= comparison->programs[manifest].count)
        return NULL;
    return &comparison->programs[manifest].versions[version].result;
}
