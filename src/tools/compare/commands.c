/* Runs a version's build and run commands, and says why one failed. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "tools/compare/comparison.h"

#define BUILD_VARIABLE "EVOWATT_BUILD"

/* Deleted at once, so that nothing a command left running can write to a later one's. */
static FILE *open_capture(const ew_comparison *comparison) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/capture", comparison->scratch);
    FILE *file = fopen(path, "a+e");
    unlink(path);
    return file;
}

/* The first line that speaks of an error, or else the last. */
static ew_shown find_message(FILE *log) {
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

static void explain(const ew_comparison *comparison, ew_compared_version *one,
                    const ew_process_exit *outcome, FILE *messages, FILE *output) {
    const char *what = one->result.state == EW_VERSION_BUILD_FAILED ? "the build" : "the run";
    ew_shown said = find_message(messages);
    if (!*said.text)
        said = find_message(output);
    char how[96];
    if (outcome->timed_out)
        snprintf(how, sizeof how, "took over the --timeout of %g s", comparison->options.timeout);
    else if (outcome->signal)
        snprintf(how, sizeof how, "was ended by signal %d", outcome->signal);
    else
        snprintf(how, sizeof how, "failed with status %d", outcome->exit_status);
    snprintf(one->result.reason, sizeof one->result.reason, "%s %s%s%s", what, how,
             *said.text ? ": " : "", said.text);
}

void ew_copy_stream(FILE *from, FILE *to) {
    char block[4096];
    rewind(from);
    for (size_t size; (size = fread(block, 1, sizeof block, from));)
        fwrite(block, 1, size, to);
}

typedef struct shell_line {
    const char *text;
    char *const *more;
    ew_version_state on_failure;
    FILE *output, *messages;
} shell_line;

static ew_status measure(ew_comparison *comparison, const ew_process *process,
                         ew_version_run *outcome, ew_error *error) {
    if (ew_signals_poll(&comparison->signals))
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    EW_TRY(ew_meter_start(comparison->meter, error));
    int cause = ew_process_run(process, &comparison->signals, &outcome->ended);
    ew_meter_stop(comparison->meter, &outcome->energy);
    return cause ? EW_FAIL(error, EW_BAD_INPUT, "cannot run '%s': %s", process->arguments[0],
                           strerror(cause))
                 : EW_OK;
}

static ew_status run_captured(ew_comparison *comparison, ew_compared_version *one,
                              const shell_line *line, ew_version_run *outcome, ew_error *error) {
    char build[PATH_MAX + sizeof BUILD_VARIABLE];
    snprintf(build, sizeof build, BUILD_VARIABLE "=%s", one->build_folder);
    char *arguments[] = {"/bin/sh", "-c", (char *)line->text, "sh", NULL};
    char *environment[] = {build, line->more ? line->more[0] : NULL,
                           line->more ? line->more[1] : NULL, NULL};
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    ew_process command = {.arguments = arguments,
                          .environment = environment,
                          .streams = {nothing, fileno(line->output), fileno(line->messages)},
                          .folder = one->folder,
                          .own_group = true,
                          .timeout = comparison->options.timeout};
    ew_status status = measure(comparison, &command, outcome, error);
    close(nothing);
    if (comparison->signals.stop_signal)
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted");
    if (comparison->options.echo) {
        ew_copy_stream(line->output, comparison->options.echo);
        ew_copy_stream(line->messages, comparison->options.echo);
    }
    if (status == EW_OK && outcome->ended.exit_status) {
        one->result.state = line->on_failure;
        explain(comparison, one, &outcome->ended, line->messages, line->output);
    }
    return status;
}

/* The caller closes the line's output, unless it is NULL. */
static ew_status run_line(ew_comparison *comparison, ew_compared_version *one, shell_line *line,
                          ew_version_run *outcome, ew_error *error) {
    line->output = open_capture(comparison);
    line->messages = open_capture(comparison);
    ew_status status = line->output && line->messages
                           ? run_captured(comparison, one, line, outcome, error)
                           : EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write in %s: %s",
                                     comparison->scratch, strerror(errno));
    if (line->messages)
        fclose(line->messages);
    return status;
}

static ew_status make_paths(ew_comparison *comparison, ew_compared_version *one, ew_error *error) {
    static const char in_build[] = "$" BUILD_VARIABLE "/";
    char *folder = ew_arena_format(&comparison->memory, "%s/build-XXXXXX", comparison->scratch);
    one->build_folder = folder ? mkdtemp(folder) : NULL;
    if (!one->build_folder)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write in %s: %s", comparison->scratch,
                       strerror(errno));
    const char *output = one->recipe->output;
    if (!output)
        return EW_OK;
    if (strncmp(output, in_build, strlen(in_build)) == 0)
        one->output_path =
            ew_arena_format(&comparison->memory, "%s/%s", folder, output + strlen(in_build));
    else
        one->output_path = *output == '/'
                               ? output
                               : ew_arena_format(&comparison->memory, "%s/%s", one->folder, output);
    return one->output_path ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_version_build(ew_comparison *comparison, ew_compared_version *one, ew_error *error) {
    EW_TRY(make_paths(comparison, one, error));
    if (!one->recipe->build)
        return EW_OK;
    shell_line line = {.text = one->recipe->build, .on_failure = EW_VERSION_BUILD_FAILED};
    ew_version_run outcome;
    ew_status status = run_line(comparison, one, &line, &outcome, error);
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

static FILE *open_fresh_output(ew_compared_version *one, struct timespec before) {
    struct stat facts;
    bool fresh = stat(one->output_path, &facts) == 0 && S_ISREG(facts.st_mode) &&
                 (facts.st_ctim.tv_sec != before.tv_sec || facts.st_ctim.tv_nsec != before.tv_nsec);
    FILE *file = fresh ? fopen(one->output_path, "re") : NULL;
    if (!file) {
        one->result.state = EW_VERSION_RUN_FAILED;
        snprintf(one->result.reason, sizeof one->result.reason, "the run did not write %s",
                 ew_show_path(one->recipe->output).text);
    }
    return file;
}

ew_status ew_version_execute(ew_comparison *comparison, ew_compared_version *one, char *const *more,
                             ew_version_run *outcome, FILE **output, ew_error *error) {
    shell_line line = {.text = one->recipe->run, .more = more, .on_failure = EW_VERSION_RUN_FAILED};
    struct timespec before = last_change(one->output_path);
    ew_status status = run_line(comparison, one, &line, outcome, error);
    bool succeeded = status == EW_OK && one->result.state == EW_VERSION_RAN;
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
