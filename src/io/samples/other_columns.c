#include "io/samples/other_columns.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"

enum { MOST_LEVELS = 64 };
/* The root mean square of a column's effects on the logarithm: two levels a tenth apart. */
static const double LEAST_EFFECT = 0.05;

/* How far a row's figure lies from the mean of its setting's repeats, in logarithms. */
typedef struct deviation {
    const ew_sample *row;
    double figures[2]; /* of time and power */
} deviation;

typedef struct repeated_rows {
    const ew_sample *first; /* of the file */
    deviation *rows;        /* by task */
    size_t count, settings;
} repeated_rows;

bool ew_other_column_add(ew_other_column *column, size_t row, const char *cell) {
    if (column->values.count > MOST_LEVELS)
        return true;
    uint32_t level = ew_string_set_add(&column->values, ew_text_of(cell));
    if (level == EW_NONE || !EW_RESERVE(column->levels, column->capacity, row + 1))
        return false;
    column->levels[row] = (uint8_t)level;
    return true;
}

void ew_other_column_free(ew_other_column *column) {
    ew_string_set_free(&column->values);
    free(column->levels);
}

static int by_setting(const void *first, const void *second) {
    const ew_sample *one = ((const deviation *)first)->row;
    const ew_sample *other = ((const deviation *)second)->row;
    if (one->task != other->task)
        return one->task < other->task ? -1 : 1;
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (one->setting.knobs[knob] != other->setting.knobs[knob])
            return one->setting.knobs[knob] < other->setting.knobs[knob] ? -1 : 1;
    return 0;
}

/* Centres each setting's rows, and drops a setting that has only one. */
static void keep_repeats(repeated_rows *repeats, size_t count) {
    deviation *rows = repeats->rows;
    qsort(rows, count, sizeof *rows, by_setting);
    for (size_t first = 0, end = 0; first < count; first = end) {
        double sums[2] = {0};
        for (; end < count && by_setting(&rows[first], &rows[end]) == 0; end++)
            for (int figure = 0; figure < 2; figure++)
                sums[figure] += rows[end].figures[figure];
        if (end - first == 1)
            continue;
        repeats->settings++;
        for (size_t i = first; i < end; i++) {
            for (int figure = 0; figure < 2; figure++)
                rows[i].figures[figure] -= sums[figure] / (double)(end - first);
            rows[repeats->count++] = rows[i];
        }
    }
}

/* An analysis of variance, in which each task has its own effect for each level. */
static bool explains(const repeated_rows *repeats, const ew_other_column *column, int figure) {
    const deviation *row = repeats->rows, *end = row + repeats->count;
    double total = 0, explained = 0, effects = 0;
    while (row < end) {
        double sums[MOST_LEVELS] = {0}, counts[MOST_LEVELS] = {0};
        for (uint32_t task = row->row->task; row < end && row->row->task == task; row++) {
            uint8_t level = column->levels[row->row - repeats->first];
            sums[level] += row->figures[figure];
            counts[level]++;
            total += row->figures[figure] * row->figures[figure];
        }
        effects--;
        for (size_t level = 0; level < MOST_LEVELS; level++) {
            effects += counts[level] > 0;
            explained += sums[level] * sums[level] / fmax(1, counts[level]);
        }
    }
    double freedom = (double)(repeats->count - repeats->settings) - effects;
    if (effects < 1 || freedom < 2 ||
        explained < LEAST_EFFECT * LEAST_EFFECT * (double)repeats->count)
        return false;
    /* Noise passes this F less than three times in a hundred, and far less with more rows. */
    double least_ratio = 10 + 100 / (freedom * freedom);
    return explained / effects > least_ratio * (total - explained) / freedom;
}

ew_status ew_find_hidden_knob(const ew_samples *samples, const ew_other_column *columns,
                              size_t count, const ew_other_column **found, ew_error *error) {
    *found = NULL;
    if (count == 0)
        return EW_OK;
    repeated_rows repeats = {samples->rows, calloc(samples->count, sizeof(deviation)), 0, 0};
    if (!repeats.rows)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < samples->count; i++) {
        const ew_sample *row = &samples->rows[i];
        repeats.rows[i] = (deviation){row, {log(row->seconds), log(row->watts)}};
    }
    keep_repeats(&repeats, samples->count);
    for (const ew_other_column *column = columns; column < columns + count && !*found; column++)
        if (column->values.count <= MOST_LEVELS &&
            (explains(&repeats, column, 0) || explains(&repeats, column, 1)))
            *found = column;
    free(repeats.rows);
    return EW_OK;
}
