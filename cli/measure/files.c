#include "cli/measure/files.h"

#include <errno.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "evowatt/experiments.h"
#include "evowatt/world.h"

/* `start` is a scanf format that reaches its %n only in an output of that kind. */
static const struct {
    const char *option, *start, *end;
} KINDS[] = {[FIGURES_OUTPUT] = {"--out",
                                 " { \"format\" : %*[0-9] , \"evowatt\" : \"%*[^\"]\" , "
                                 "\"command\" : \"measure\"%n",
                                 "\n"},
             [TRACE_OUTPUT] = {"--trace", EW_TRACE_COLUMNS "%n", ""},
             [METRICS_OUTPUT] = {"--prometheus", EW_METRICS_START "%n", ""}};

/* A link or a device, such as /dev/stderr, must be written to and not replaced. */
static bool is_special(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode);
}

bool is_stream(const char *path) {
    struct stat facts;
    return (is_special(path) && strncmp(path, "/dev/", strlen("/dev/")) == 0) ||
           (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode));
}

static ew_status protect(output_kind kind, const char *path, ew_error *error) {
    struct stat facts;
    if (is_stream(path) || stat(path, &facts) != 0 || facts.st_size == 0)
        return EW_OK;
    char start[256] = "";
    int matched = 0;
    FILE *file = fopen(path, "re");
    if (file && fread(start, 1, sizeof start - 1, file) > 0)
        sscanf(start, KINDS[kind].start, &matched);
    if (file)
        fclose(file);
    if (matched)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s exists and is no earlier output of 'measure %s'; choose another name, or "
                   "remove that file",
                   path, KINDS[kind].option);
}

static ew_status check_output(output_kind kind, const char *path, ew_error *error) {
    const char *option = KINDS[kind].option;
    char folder[PATH_MAX];
    struct stat facts;
    snprintf(folder, sizeof folder, "%s", path);
    if (!*path || path[strlen(path) - 1] == '/' ||
        (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode)))
        return EW_FAIL(error, EW_BAD_INPUT, "%s needs a file's name, not '%s'", option, path);
    if (access(is_special(path) ? path : dirname(folder), W_OK) != 0)
        return EW_FAIL(error, EW_BAD_INPUT, "cannot write %s: %s; choose another %s", path,
                       strerror(errno), option);
    return protect(kind, path, error);
}

static bool is_first_on_node(void) {
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                        "SLURM_LOCALID"};
    const char *place = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names && !place; i++)
        place = getenv(names[i]);
    return !place || strcmp(place, "0") == 0;
}

ew_status claim_output(output_kind kind, const char **path, char own[PATH_MAX], ew_error *error) {
    const char *given = *path;
    if (!given)
        return EW_OK;
    EW_TRY(check_output(kind, given, error));
    int rank = ew_launcher_place().rank;
    if (kind == METRICS_OUTPUT && rank > 0 && !is_first_on_node())
        *path = NULL;
    if (!*path || rank == 0 || is_stream(given))
        return EW_OK;
    const char *dot = strrchr(given, '.');
    bool has_ending = dot && dot > given && dot[-1] != '/' && !strchr(dot, '/');
    int stem = (int)(has_ending ? (size_t)(dot - given) : strlen(given));
    if (snprintf(own, PATH_MAX, "%.*s.rank%d%s", stem, given, rank, given + stem) >= PATH_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "%s needs a shorter name", KINDS[kind].option);
    *path = own;
    return check_output(kind, own, error);
}

ew_status fail_to_write(const char *path, ew_error *error) {
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write %s: %s", path, strerror(errno));
}

ew_status open_output(output_kind kind, const char *path, FILE **stream, ew_error *error) {
    bool is_new = !is_special(path) && access(path, F_OK) != 0;
    EW_TRY(protect(kind, path, error));
    *stream = fopen(path, is_stream(path) ? "ae" : is_new ? "wxe" : "we");
    return *stream ? EW_OK : fail_to_write(path, error);
}

ew_status save_output(output_kind kind, const char *path, const char *text, ew_error *error) {
    const char *end = KINDS[kind].end;
    if (!text)
        return EW_FAIL_MEMORY(error);
    EW_TRY(protect(kind, path, error));
    if (!is_special(path)) {
        ew_atomic_file file;
        EW_TRY(ew_atomic_file_open(&file, path, error));
        fprintf(file.stream, "%s%s", text, end);
        return ew_atomic_file_commit(&file, error);
    }
    FILE *stream;
    EW_TRY(open_output(kind, path, &stream, error));
    bool written = fprintf(stream, "%s%s", text, end) >= 0;
    return fclose(stream) == 0 && written ? EW_OK : fail_to_write(path, error);
}

ew_status check_unchanged(output_kind kind, const char *path, FILE *stream, ew_error *error) {
    struct stat named, open;
    if (is_stream(path) || (stat(path, &named) == 0 && fstat(fileno(stream), &open) == 0 &&
                            named.st_ino == open.st_ino && open.st_size == ftello(stream)))
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "another program changed %s during the run, and it is kept; choose another %s",
                   path, KINDS[kind].option);
}
