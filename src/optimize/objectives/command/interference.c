/* Copies that share a scratch file answer for each other's points. That shows as one answer for two
 * points while a file is reused, and is proved by evaluating those two again with a single copy. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "optimize/objectives/command/command.h"

enum { TURNS = 3 };
static const char WARNING[] =
    "copies of the command overwrite each other's files, so only one runs from here on; to use "
    "more, put $EVOWATT_WORKER in the files' names";

typedef struct batch {
    const double *points, *outputs;
    size_t count, point_bytes, output_bytes;
    ew_command_watcher *watcher;
    void *context;
} batch;

typedef struct answer {
    double value;
    size_t index;
} answer;

static int by_value(const void *first, const void *second) {
    const answer *one = first, *other = second;
    if (one->value != other->value)
        return one->value < other->value ? -1 : 1;
    return one->index < other->index ? -1 : 1;
}

static const char *row(const double *rows, size_t index, size_t bytes) {
    return (const char *)rows + index * bytes;
}

/* A value that many points have is a plateau, so the one that fewest share is taken. */
static bool find_tie(const batch *done, answer *answers, size_t pair[2]) {
    size_t count = 0, fewest = SIZE_MAX, width = done->output_bytes / sizeof(double);
    for (size_t i = 0; i < done->count; i++)
        if (!isnan(done->outputs[i * width]))
            answers[count++] = (answer){done->outputs[i * width], i};
    qsort(answers, count, sizeof *answers, by_value);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && answers[end].value == answers[first].value)
            end++;
        size_t one = answers[first].index, other = answers[end - 1].index;
        if (end - first < fewest &&
            memcmp(row(done->points, one, done->point_bytes),
                   row(done->points, other, done->point_bytes), done->point_bytes) != 0) {
            fewest = end - first;
            pair[0] = one;
            pair[1] = other;
        }
    }
    return fewest != SIZE_MAX;
}

/* A noisy function differs from itself too, so a different answer must repeat. */
static ew_status differs_alone(ew_command *command, const batch *done, size_t index, double *alone,
                               bool *differs, ew_error *error) {
    const double *point = done->points + index * command->problem->variables;
    const double *before = done->outputs + index * command->width;
    for (size_t turn = 0; turn < TURNS; turn++) {
        double *outputs = alone + turn * command->width;
        EW_TRY(ew_command_run_batch(command, point, 1, 1, outputs, done->watcher, done->context,
                                    error));
        if (isnan(*outputs) || memcmp(outputs, before, done->output_bytes) == 0 ||
            memcmp(outputs, alone, done->output_bytes) != 0)
            return EW_OK;
    }
    *differs = true;
    return EW_OK;
}

/* Ever fewer ties are checked, since a function with steps has them all the time. */
static bool is_suspect(ew_command *command, const batch *done, size_t pair[2]) {
    if (command->copies_used == 1 || done->count < 2 || !ew_scratch_is_reused(command->scratch))
        return false;
    answer *answers = calloc(done->count, sizeof *answers);
    bool tied = answers && find_tie(done, answers, pair);
    free(answers);
    command->ties += tied;
    return tied && (command->ties & (command->ties - 1)) == 0;
}

static ew_status check(ew_command *command, const batch *done, const size_t pair[2], bool *shared,
                       ew_error *error) {
    double *alone = calloc(TURNS, done->output_bytes);
    ew_status status = alone ? EW_OK : EW_FAIL_MEMORY(error);
    command->copies_used = 1;
    for (size_t i = 0; i < 2 && status == EW_OK && !*shared; i++)
        status = differs_alone(command, done, pair[i], alone, shared, error);
    command->copies_used = *shared ? 1 : command->copy_count;
    free(alone);
    return status;
}

ew_status ew_command_evaluate(ew_command *command, const double *points, size_t *done, size_t count,
                              double *outputs, ew_command_watcher *watcher, void *context,
                              ew_error *error) {
    ew_command_report before = command->report;
    EW_TRY(ew_command_run_batch(command, points, *done, count, outputs, watcher, context, error));
    size_t variables = command->problem->variables, pair[2] = {0}, rest = count - *done;
    batch first = {
        points,  outputs, *done, variables * sizeof *points, command->width * sizeof *outputs,
        watcher, context};
    if (!is_suspect(command, &first, pair))
        return EW_OK;
    ew_status status =
        rest ? ew_command_run_batch(command, points + *done * variables, rest, rest,
                                    outputs + *done * command->width, watcher, context, error)
             : EW_OK;
    *done = count;
    uint64_t lost = command->report.lost_points;
    bool shared = false;
    if (status == EW_OK)
        status = check(command, &first, pair, &shared, error);
    command->report.lost_points = shared ? before.lost_points : lost;
    if (status != EW_OK)
        for (size_t i = 0; i < count * command->width; i++)
            outputs[i] = NAN;
    if (status != EW_OK || !shared)
        return status;
    watcher(context, 0, WARNING);
    return ew_command_run_batch(command, points, count, count, outputs, watcher, context, error);
}
