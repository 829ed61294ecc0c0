/* Runs a version's build and run commands, and says why one failed. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/compare/job.h"

#define BUILD_VARIABLE "EVOWATT_BUILD"

/* Deleted at once, so that nothing a command left running can write to a later one's. */
static FILE *open_capture(const compare_job *job) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/capture", job->scratch);
    FILE *file = fopen(path, "a+e");
    unlink(path);
    return file;
}

/* The first line that speaks of an error, or else the last. */
static ew_shown complaint_in(FILE *log) {
    ew_shown found = {""};
    char line[1024];
    for (rewind(log); fgets(line, sizeof line, log);) {
        ew_text text = ew_text_trim((ew_text){line, strcspn(line, "\r\n")});
        if (text.length)
            found = ew_show_line(text);
        if (strcasestr(line, "error:") || strstr(line, "not found") || strstr(line, "No such"))
            break;
    }
    return found;
}

static void explain(const compare_job *job, version *one, const program_outcome *outcome,
                    FILE *messages, FILE *output) {
    const char *what = one->state == BUILD_FAILED ? "the build" : "the run";
    ew_shown said = complaint_in(messages);
    if (!*said.text)
        said = complaint_in(output);
    char how[96];
    if (outcome->timed_out)
        snprintf(how, sizeof how, "took over the --timeout of %g s", job->timeout);
    else if (outcome->signal)
        snprintf(how, sizeof how, "was ended by signal %d", outcome->signal);
    else
        snprintf(how, sizeof how, "failed with status %d", outcome->exit_status);
    snprintf(one->reason, sizeof one->reason, "%s %s%s%s", what, how, *said.text ? ": " : "",
             said.text);
}

void copy_stream(FILE *from, FILE *to) {
    char block[4096];
    rewind(from);
    for (size_t size; (size = fread(block, 1, sizeof block, from));)
        fwrite(block, 1, size, to);
}

typedef struct shell_line {
    const char *text;
    char *const *more;
    version_state on_failure;
    FILE *output, *messages;
} shell_line;

static ew_status run_captured(compare_job *job, version *one, const shell_line *line,
                              program_outcome *outcome, ew_error *error) {
    char build[PATH_MAX + sizeof BUILD_VARIABLE];
    snprintf(build, sizeof build, BUILD_VARIABLE "=%s", one->build_folder);
    char *arguments[] = {"/bin/sh", "-c", (char *)line->text, "sh", NULL};
    char *environment[] = {build, line->more ? line->more[0] : NULL,
                           line->more ? line->more[1] : NULL, NULL};
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    program command = {.arguments = arguments,
                       .environment = environment,
                       .streams = {nothing, fileno(line->output), fileno(line->messages)},
                       .folder = one->folder,
                       .own_group = true,
                       .timeout = job->timeout};
    ew_status status = run_program(&job->launcher, &command, outcome, error);
    close(nothing);
    if (job->launcher.stop_signal)
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    if (job->show_output) {
        copy_stream(line->output, stderr);
        copy_stream(line->messages, stderr);
    }
    if (status == EW_OK && outcome->exit_status) {
        one->state = line->on_failure;
        explain(job, one, outcome, line->messages, line->output);
    }
    return status;
}

/* The caller closes the line's output, unless it is NULL. */
static ew_status run_line(compare_job *job, version *one, shell_line *line,
                          program_outcome *outcome, ew_error *error) {
    line->output = open_capture(job);
    line->messages = open_capture(job);
    ew_status status = line->output && line->messages
                           ? run_captured(job, one, line, outcome, error)
                           : EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write in %s: %s", job->scratch,
                                     strerror(errno));
    if (line->messages)
        fclose(line->messages);
    return status;
}

static ew_status make_paths(compare_job *job, version *one, ew_error *error) {
    static const char in_build[] = "$" BUILD_VARIABLE "/";
    char *folder = (char *)job_text(job, "%s/build-XXXXXX", job->scratch);
    one->build_folder = folder ? mkdtemp(folder) : NULL;
    if (!one->build_folder)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write in %s: %s", job->scratch,
                       strerror(errno));
    const char *output = one->recipe->output;
    if (!output)
        return EW_OK;
    if (strncmp(output, in_build, strlen(in_build)) == 0)
        one->output_path = job_text(job, "%s/%s", folder, output + strlen(in_build));
    else
        one->output_path = *output == '/' ? output : job_text(job, "%s/%s", one->folder, output);
    return one->output_path ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status build_version(compare_job *job, version *one, ew_error *error) {
    EW_TRY(make_paths(job, one, error));
    if (!one->recipe->build)
        return EW_OK;
    shell_line line = {.text = one->recipe->build, .on_failure = BUILD_FAILED};
    program_outcome outcome;
    ew_status status = run_line(job, one, &line, &outcome, error);
    if (line.output)
        fclose(line.output);
    return status;
}

/* An earlier output must not pass for a run's own, yet it is the user's file, and is not deleted.
 * So its time of change is noted, once the file system's clock has moved past that. */
static struct timespec last_change(const char *path) {
    struct stat facts;
    if (!path || stat(path, &facts) != 0)
        return (struct timespec){0};
    bool coarse = facts.st_ctim.tv_nsec == 0;
    if (time(NULL) - facts.st_ctim.tv_sec <= 2)
        nanosleep(&(struct timespec){coarse ? 2 : 0, 20000000}, NULL);
    return facts.st_ctim;
}

static FILE *open_fresh_output(version *one, struct timespec before) {
    struct stat facts;
    bool fresh = stat(one->output_path, &facts) == 0 && S_ISREG(facts.st_mode) &&
                 (facts.st_ctim.tv_sec != before.tv_sec || facts.st_ctim.tv_nsec != before.tv_nsec);
    FILE *file = fresh ? fopen(one->output_path, "re") : NULL;
    if (!file) {
        one->state = RUN_FAILED;
        snprintf(one->reason, sizeof one->reason, "the run did not write %s",
                 ew_show_path(one->recipe->output).text);
    }
    return file;
}

ew_status run_version(compare_job *job, version *one, char *const *more, program_outcome *outcome,
                      FILE **output, ew_error *error) {
    shell_line line = {.text = one->recipe->run, .more = more, .on_failure = RUN_FAILED};
    struct timespec before = last_change(one->output_path);
    ew_status status = run_line(job, one, &line, outcome, error);
    bool succeeded = status == EW_OK && one->state == RAN;
    *output = NULL;
    if (succeeded && !one->output_path) {
        rewind(line.output);
        *output = line.output;
        return EW_OK;
    }
    if (line.output)
        fclose(line.output);
    if (succeeded)
        *output = open_fresh_output(one, before);
    return status;
}
