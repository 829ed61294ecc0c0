#include "cli/codestat/effort.h"

#include "base/array.h"
#include "base/error.h"
#include "cli/embed.h"
#include "io/fields.h"
#include "io/study/framework.h"

EMBED(mpi_config, FRAMEWORKS_FOLDER "/mpi.json");
EMBED(hip_config, FRAMEWORKS_FOLDER "/hip.json");
EMBED(sycl_config, FRAMEWORKS_FOLDER "/sycl.json");

/* Frees the form, which `status` says was opened or not. */
static ew_status add_form(ew_codestat *counter, ew_form *form, ew_status status, ew_error *error) {
    ew_framework framework;
    ew_error cause;
    if (status == EW_OK)
        status = ew_framework_read(form, &framework, error);
    if (status == EW_OK && (status = ew_codestat_add(counter, &framework, &cause)) != EW_OK)
        ew_error_format(error, "%s: %s", form->name.text, cause.message);
    ew_form_free(form);
    return status;
}

ew_status open_counter(const char *configs, ew_codestat **counter, ew_error *error) {
    const ew_text shipped[] = {EMBEDDED(mpi_config), EMBEDDED(hip_config), EMBEDDED(sycl_config)};
    EW_TRY(ew_codestat_new(counter, error));
    for (size_t i = 0; i < EW_COUNT(shipped); i++) {
        ew_form form = {0};
        ew_status status = ew_form_parse(&form, "a shipped framework", shipped[i], error);
        EW_TRY(add_form(*counter, &form, status, error));
    }
    ew_fields paths = {0};
    ew_status status = ew_fields_split_list(&paths, configs, error);
    for (size_t i = 0; status == EW_OK && i < ew_fields_filled(&paths); i++) {
        ew_form form = {0};
        status = ew_form_open(&form, ew_fields_at(&paths, i), error);
        status = add_form(*counter, &form, status, error);
    }
    ew_fields_free(&paths);
    return status;
}

size_t framework_lines(const ew_code_counts *counts, size_t framework) {
    const size_t *lines = counts->lines[framework];
    return lines[EW_LINE_KERNEL] + lines[EW_LINE_DIRECTIVE] + lines[EW_LINE_CALL];
}

bool framework_appears(const ew_code_counts *counts, size_t framework) {
    return framework_lines(counts, framework) || counts->lines[framework][EW_LINE_QUOTED_KERNEL];
}

double share_of(const ew_code_counts *counts, size_t lines) {
    return counts->code_lines ? (double)lines / (double)counts->code_lines : 0;
}

json_t *counts_json(const ew_codestat *counter, const ew_code_counts *counts, bool every) {
    json_t *frameworks = json_object();
    for (size_t i = 0; i < ew_codestat_framework_count(counter); i++) {
        const size_t *lines = counts->lines[i];
        size_t sum = framework_lines(counts, i);
        if (every || framework_appears(counts, i))
            json_put(&frameworks, ew_codestat_name(counter, i),
                     json_pack("{sI sI sI sI sf sI}", "directives",
                               (json_int_t)lines[EW_LINE_DIRECTIVE], "calls",
                               (json_int_t)lines[EW_LINE_CALL], "kernels",
                               (json_int_t)lines[EW_LINE_KERNEL], "lines", (json_int_t)sum, "share",
                               share_of(counts, sum), "quoted_kernels",
                               (json_int_t)lines[EW_LINE_QUOTED_KERNEL]));
    }
    return json_pack("{sI sI sf so}", "code_lines", (json_int_t)counts->code_lines,
                     "parallel_lines", (json_int_t)counts->parallel_lines, "share",
                     share_of(counts, counts->parallel_lines), "frameworks", frameworks);
}

void warn_of_skipped(const ew_source_file *file) {
    fprintf(stderr, "Not counted: %s: %s.\n", ew_show_path(file->path).text, file->skipped);
}
