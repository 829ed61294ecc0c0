#include "report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/atomic_file.h"
#include "base/error.h"
#include "report/html/html.h"
#include "report/locale.h"
#include "report/text/summary.h"

/* The build defines EW_PAGES as EW_PAGE(NAME) for each pages/NAME.c. */
#define EW_PAGE(name) void ew_##name##_page(ew_page *page, const json_t *document);
EW_PAGES
#undef EW_PAGE

static const struct page_kind {
    const char *command;
    void (*write)(ew_page *page, const json_t *document);
} kinds[] = {
#define EW_PAGE(name) {#name, ew_##name##_page},
    EW_PAGES
#undef EW_PAGE
};

static const struct page_kind *kind_of(const json_t *document) {
    for (size_t i = 0; i < EW_COUNT(kinds); i++)
        if (strcmp(ew_json_text(document, "command"), kinds[i].command) == 0)
            return &kinds[i];
    return NULL;
}

bool ew_report_has_page(const json_t *document) {
    return kind_of(document) != NULL;
}

static ew_status check_document(const json_t *document, const char *source, ew_error *error) {
    double format = ew_json_number(document, "format");
    const char *command = ew_json_text(document, "command");
    if (!(format >= 1) || !*ew_json_text(document, "evowatt") || !*command)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is no result of evowatt; name the folder of --out, or a file that holds "
                       "what --json printed",
                       source);
    if (format != EW_RESULT_FORMAT)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%s has format %g, and this release reads format %d; use evowatt %s or later", source,
            format, EW_RESULT_FORMAT, ew_show(ew_json_text(document, "evowatt")).text);
    if (!kind_of(document))
        return EW_FAIL(error, EW_BAD_INPUT, "%s is a result of '%s', which has no page", source,
                       ew_show(command).text);
    return EW_OK;
}

/* Describes the document, and lays that out on `out`. */
static ew_status lay_out(ew_page page, FILE *out) {
    EW_TRY(check_document(page.document, page.source, page.error));
    /* A caller's decimal comma would break every coordinate. */
    ew_plain_locale locale = ew_plain_locale_enter();
    if (ew_page_open(&page)) {
        kind_of(page.document)->write(&page, page.document);
        if (ew_page_close(&page))
            (page.summary ? ew_summary_write : ew_html_write)(&page, out);
    }
    ew_plain_locale_leave(locale);
    ew_page_free(&page);
    return page.status;
}

ew_status ew_report_text(const ew_report *report, FILE *stream, ew_error *error) {
    return lay_out((ew_page){report, "the result", .summary = true, .brief = true, .error = error},
                   stream);
}

ew_status ew_report_verbose_text(const ew_report *report, FILE *stream, ew_error *error) {
    return lay_out((ew_page){report, "the result", .summary = true, .error = error}, stream);
}

ew_status ew_report_draw(const json_t *document, const char *source, char **html, ew_error *error) {
    *html = NULL;
    size_t size;
    FILE *out = open_memstream(html, &size);
    if (!out)
        return EW_FAIL_MEMORY(error);
    ew_status status = lay_out((ew_page){document, source, .error = error}, out);
    bool failed = ferror(out);
    if ((fclose(out) != 0 || failed) && status == EW_OK)
        status = EW_FAIL_MEMORY(error);
    if (status != EW_OK) {
        free(*html);
        *html = NULL;
    }
    return status;
}

static ew_status save_page(const json_t *document, const char *source, const char *path,
                           ew_error *error) {
    char *html;
    EW_TRY(ew_report_draw(document, source, &html, error));
    ew_atomic_file file;
    ew_status status = ew_atomic_file_open(&file, path, error);
    if (status == EW_OK) {
        fputs(html, file.stream);
        status = ew_atomic_file_commit(&file, error);
    }
    free(html);
    return status;
}

ew_status ew_report_save_page(const ew_report *report, const char *path, ew_error *error) {
    return save_page(report, "the result", path, error);
}

ew_status ew_report_read(const char *path, ew_report **report, ew_error *error) {
    *report = NULL;
    ew_shown name = ew_show_path(path);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return EW_FAIL(error, EW_BAD_INPUT, "cannot open %s: %s", name.text, strerror(errno));
    json_error_t fault;
    json_t *document = *report = json_loadf(stream, JSON_DECODE_ANY, &fault);
    fclose(stream);
    if (!document && json_error_code(&fault) == json_error_out_of_memory)
        return EW_FAIL_MEMORY(error);
    if (!document)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %d: %s; the file is damaged or is not JSON, so run the command "
                       "that wrote it again",
                       name.text, fault.line, ew_show(fault.text).text);
    return EW_OK;
}

ew_status ew_report_write(const char *result_path, const char *page_path, ew_error *error) {
    ew_report *report;
    EW_TRY(ew_report_read(result_path, &report, error));
    ew_status status = save_page(report, ew_show_path(result_path).text, page_path, error);
    ew_report_free(report);
    return status;
}

bool ew_report_is_page(const char *path) {
    char start[sizeof EW_HTML_START] = "";
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    size_t length = fread(start, 1, sizeof start - 1, stream);
    fclose(stream);
    return length == sizeof start - 1 && strcmp(start, EW_HTML_START) == 0;
}
