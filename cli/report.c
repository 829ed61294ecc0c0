#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/strings/text.h"
#include "cli/commands.h"
#include "cli/folder.h"

static const char USAGE[] =
    "Usage: evowatt report DIR [OPTIONS]\n\n"
    "Writes DIR/report.html again from DIR/result.json. In place of DIR, name a file that holds\n"
    "what --json printed: the page of run.json is run.html.\n";

typedef struct report_job {
    const char *page;
    bool overwrite, quiet;
} report_job;

static const option_spec report_options[] = {
    {"out", "FILE", OPTION_TEXT, offsetof(report_job, page), "write the page there instead"},
    {"overwrite", NULL, OPTION_FLAG, offsetof(report_job, overwrite),
     "replace that file even if it is no report"},
    {"quiet", NULL, OPTION_FLAG, offsetof(report_job, quiet), "print no notes"},
    {0}};

static ew_status protect(const report_job *job, const char *result, const char *page,
                         ew_error *error) {
    struct stat read, written;
    if (stat(page, &written) != 0)
        return EW_OK;
    if (!S_ISREG(written.st_mode))
        return EW_FAIL(error, EW_BAD_INPUT, "%s is no plain file; name one with --out", page);
    if (stat(result, &read) == 0 && read.st_dev == written.st_dev && read.st_ino == written.st_ino)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the page would replace its own result %s; choose another --out", result);
    if (!job->overwrite && !ew_report_is_page(page))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s exists and is no report; choose another --out, or replace it with "
                       "--overwrite",
                       page);
    return EW_OK;
}

static ew_status write_report(const report_job *job, const char *source, ew_error *error) {
    char result[PATH_MAX], beside[PATH_MAX];
    size_t length = strlen(source);
    if (length == 0 || length > PATH_MAX - 32)
        return EW_FAIL(error, EW_BAD_INPUT, "report needs a folder's name, of ordinary length");
    struct stat facts;
    bool is_folder = stat(source, &facts) == 0 && S_ISDIR(facts.st_mode);
    if (is_folder) {
        const output_folder folder = {.path = source};
        path_in_folder(&folder, RESULT_FILE, result);
        path_in_folder(&folder, REPORT_FILE, beside);
        if (stat(result, &facts) != 0)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s holds no %s; name the --out folder of a run that has ended", source,
                           RESULT_FILE);
    } else {
        snprintf(result, sizeof result, "%s", source);
        length -= length > 5 && strcmp(source + length - 5, ".json") == 0 ? 5 : 0;
        snprintf(beside, sizeof beside, "%.*s.html", (int)length, source);
    }
    const char *page = job->page ? job->page : beside;
    if (job->page || !is_folder)
        EW_TRY(protect(job, result, page, error));
    EW_TRY(ew_report_write(result, page, error));
    if (!job->quiet)
        fprintf(stderr, "Wrote %s.\n", ew_show_path(page).text);
    return EW_OK;
}

ew_status command_report(int count, char **arguments, ew_error *error) {
    report_job job = {0};
    const option_group groups[] = {{"Output", report_options, &job}, {0}};
    command_line line = {
        .usage = USAGE, .groups = groups, .rule = OPERANDS_ONE, .operand_name = "folder"};
    ew_status status = parse_command_line(&line, count, arguments, error);
    if (status == EW_OK && !line.helped)
        status = write_report(&job, line.operands[0], error);
    ew_arena_free(&line.lists);
    return status;
}
