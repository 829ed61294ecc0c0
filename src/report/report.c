#include "report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/atomic_file.h"
#include "base/error.h"
#include "report/html/html.h"
#include "report/locale.h"
#include "report/pages/schedule/timetable.h"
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

static ew_status lay_out_in_memory(ew_page page, char **text) {
    *text = NULL;
    size_t size;
    FILE *out = open_memstream(text, &size);
    if (!out)
        return EW_FAIL_MEMORY(page.error);
    ew_status status = lay_out(page, out);
    bool failed = ferror(out);
    if ((fclose(out) != 0 || failed) && status == EW_OK)
        status = EW_FAIL_MEMORY(page.error);
    if (status != EW_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}

/* In one piece, since standard error would make a system call of each character. */
static ew_status print_summary(const ew_report *report, bool brief, FILE *stream, ew_error *error) {
    char *text;
    EW_TRY(lay_out_in_memory(
        (ew_page){report, "the result", .summary = true, .brief = brief, .error = error}, &text));
    fputs(text, stream);
    free(text);
    return EW_OK;
}

ew_status ew_report_text(const ew_report *report, FILE *stream, ew_error *error) {
    return print_summary(report, true, stream, error);
}

ew_status ew_report_verbose_text(const ew_report *report, FILE *stream, ew_error *error) {
    return print_summary(report, false, stream, error);
}

ew_status ew_report_draw(const json_t *document, const char *source, char **html, ew_error *error) {
    return lay_out_in_memory((ew_page){document, source, .error = error}, html);
}

static ew_status save_page(ew_page page, const char *path) {
    ew_error *error = page.error;
    char *html;
    EW_TRY(lay_out_in_memory(page, &html));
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
    return save_page((ew_page){report, "the result", .error = error}, path);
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

/* NULL leaves the file to ew_report_read, which explains a fault and can read a pipe. */
static json_t *read_for_page(const char *path, ew_drawn_timetable *timetable) {
    struct stat facts;
    FILE *stream = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "re") : NULL;
    if (!stream)
        return NULL;
    json_t *document = ew_json_load_filtered(stream, "schedule", ew_drawn_timetable_add, timetable);
    fclose(stream);
    if (document && !timetable->lost)
        return document;
    json_decref(document);
    ew_drawn_timetable_free(timetable);
    return NULL;
}

ew_status ew_report_write(const char *result_path, const char *page_path, ew_error *error) {
    ew_drawn_timetable timetable = {0};
    ew_report *report = read_for_page(result_path, &timetable);
    if (!report)
        EW_TRY(ew_report_read(result_path, &report, error));
    ew_shown name = ew_show_path(result_path);
    bool filtered = timetable.servers > 0 || timetable.tasks > 0;
    ew_status status = save_page(
        (ew_page){report, name.text, .error = error, .gathered = filtered ? &timetable : NULL},
        page_path);
    ew_drawn_timetable_free(&timetable);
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
