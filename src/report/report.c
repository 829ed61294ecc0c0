#include "report/report.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/atomic_file.h"
#include "base/error.h"
#include "report/html/markup.h"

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

/* The policy is a second guard: even text that became markup could run and fetch nothing. */
static const char START[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"generator\" content=\"evowatt\">\n";
static const char HEAD[] =
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n";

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

static void write_page(ew_page *page, const struct page_kind *kind) {
    fprintf(page->out,
            "%s%s<title>evowatt %s</title>\n<style>\n%s</style>\n</head>\n<body>\n"
            "<header>evowatt %s</header>\n<main>\n",
            START, HEAD, kind->command, ew_page_style, kind->command);
    kind->write(page, page->document);
    ew_page_settle(page);
    fputs("</main>\n<footer>", page->out);
    ew_page_more(page, "From a result of evowatt %s.", ew_json_text(page->document, "evowatt"));
    fputs("</footer>\n</body>\n</html>\n", page->out);
}

ew_status ew_report_draw(const json_t *document, const char *source, char **html, ew_error *error) {
    *html = NULL;
    EW_TRY(check_document(document, source, error));
    /* A caller's decimal comma would break every coordinate. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return EW_FAIL_MEMORY(error);
    locale_t before = uselocale(plain);
    size_t size;
    ew_page page = {document, source, open_memstream(html, &size), .error = error};
    if (page.out)
        write_page(&page, kind_of(document));
    bool failed = !page.out || ferror(page.out);
    if ((page.out && fclose(page.out) != 0) || failed)
        ew_page_lack_memory(&page);
    uselocale(before);
    freelocale(plain);
    ew_arena_free(&page.arena);
    if (page.status != EW_OK) {
        free(*html);
        *html = NULL;
    }
    return page.status;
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
    char start[sizeof START] = "";
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    size_t length = fread(start, 1, sizeof start - 1, stream);
    fclose(stream);
    return length == sizeof start - 1 && strcmp(start, START) == 0;
}
