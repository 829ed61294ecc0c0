/* The result of codestat. */
#include "base/clock.h"
#include "base/strings/text.h"
#include "evowatt/compare.h"
#include "report/json/tools.h"

json_t *ew_json_code(const ew_codestat *counter, const ew_code_counts *counts, bool every) {
    json_t *frameworks = json_object();
    for (size_t i = 0; i < ew_codestat_framework_count(counter); i++) {
        const size_t *lines = counts->lines[i];
        size_t sum = ew_framework_lines(counts, i);
        if (every || sum || lines[EW_LINE_QUOTED_KERNEL])
            ew_json_put(&frameworks, ew_codestat_name(counter, i),
                        json_pack("{sI sI sI sI sf sI}", "directives",
                                  (json_int_t)lines[EW_LINE_DIRECTIVE], "calls",
                                  (json_int_t)lines[EW_LINE_CALL], "kernels",
                                  (json_int_t)lines[EW_LINE_KERNEL], "lines", (json_int_t)sum,
                                  "share", ew_code_share(counts, sum), "quoted_kernels",
                                  (json_int_t)lines[EW_LINE_QUOTED_KERNEL]));
    }
    return json_pack("{sI sI sf so}", "code_lines", (json_int_t)counts->code_lines,
                     "parallel_lines", (json_int_t)counts->parallel_lines, "share",
                     ew_code_share(counts, counts->parallel_lines), "frameworks", frameworks);
}

typedef struct collector {
    const ew_codestat *counter;
    const ew_source_tree *tree;
    json_t *files, *skipped;
} collector;

static json_t *listing_json(const ew_codestat *counter, const ew_source_file *file) {
    json_t *listing = json_array();
    for (size_t i = 0; i < file->line_count; i++) {
        const ew_source_line *line = &file->lines[i];
        ew_text text = ew_text_trim((ew_text){file->text + line->start, line->length});
        for (ew_line_kind kind = 0; kind < EW_LINE_KINDS; kind++)
            for (unsigned bits = line->frameworks[kind]; bits; bits &= bits - 1)
                ew_json_push(&listing,
                             json_pack("{sI ss ss ss}", "line", (json_int_t)i + 1, "framework",
                                       ew_codestat_name(counter, (size_t)__builtin_ctz(bits)),
                                       "kind", ew_line_kind_name(kind), "text",
                                       ew_show_line(text).text));
    }
    return listing;
}

static void collect(const ew_source_file *file, void *user) {
    collector *own = user;
    if (own->tree->on_file)
        own->tree->on_file(file, own->tree->user);
    if (file->skipped) {
        ew_json_push(&own->skipped, json_pack("{so ss}", "path", ew_json_word(file->path), "reason",
                                              file->skipped));
        return;
    }
    json_t *entry = ew_json_merge(json_pack("{so}", "path", ew_json_word(file->path)),
                                  ew_json_code(own->counter, &file->counts, false));
    if (own->tree->with_lines)
        ew_json_put(&entry, "listing", listing_json(own->counter, file));
    ew_json_push(&own->files, entry);
}

ew_status ew_report_of_sources(ew_codestat *counter, const ew_source_tree *tree, ew_report **report,
                               ew_error *error) {
    double started = ew_clock_seconds();
    collector own = {counter, tree, json_array(), json_array()};
    ew_source_tree collecting = *tree;
    collecting.on_file = collect;
    collecting.user = &own;
    ew_code_counts total;
    ew_status status = ew_codestat_tree(counter, &collecting, &total, error);
    if (status != EW_OK) {
        json_decref(own.files);
        json_decref(own.skipped);
        return status;
    }
    json_t *result = ew_json_code(counter, &total, true);
    ew_json_put(&result, "files", own.files);
    ew_json_put(&result, "skipped", own.skipped);
    return ew_json_finish("codestat", result,
                          json_pack("{sf}", "seconds", ew_clock_seconds() - started), report,
                          error);
}
