#include "select/notes.h"

#include <stdarg.h>
#include <stdio.h>

#include "select/validate/metrics.h"

enum { MOST_NOTES = 6, NOTE_BYTES = 400 };

typedef struct writer {
    const char **notes;
    char *text;
    size_t count;
} writer;

__attribute__((format(printf, 2, 3))) static void note(writer *work, const char *format, ...) {
    char *text = work->text + work->count * NOTE_BYTES;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, NOTE_BYTES, format, arguments);
    va_end(arguments);
    work->notes[work->count++] = text;
}

static void note_transform(writer *work, const ew_study *study, ew_transform asked) {
    const ew_selection *selection = study->selection;
    const ew_table *table = study->problem.table;
    ew_transform used = selection->options.transform;
    size_t numbers = 0;
    for (size_t feature = 0; feature < table->features; feature++)
        numbers += !ew_feature_levels(table, feature);
    if (used == EW_TRANSFORM_NONE)
        return;
    if (asked == EW_TRANSFORM_AUTO)
        note(work,
             "The table looks like sequencing counts, so they were normalised for depth, as log "
             "counts per million (CPM); --transform none takes them as they are.");
    if (selection->transformed < numbers)
        note(work, "The transform changed %zu of the %zu numeric features; the others %s.",
             selection->transformed, numbers,
             used == EW_TRANSFORM_CPM ? "do not behave as counts" : "have negative values");
    if (selection->thinned_depth > 0)
        note(work,
             "The depth goes with the target, and dividing by it would leave a trace, so deeper "
             "rows were thinned at random to %.0f counts.",
             selection->thinned_depth);
}

bool ew_write_notes(const ew_study *study, ew_transform asked) {
    ew_selection *selection = study->selection;
    const ew_held_out *held_out = selection->held_out;
    writer work = {ew_arena_allocate(study->results, MOST_NOTES, sizeof *work.notes),
                   ew_arena_allocate(study->results, MOST_NOTES, NOTE_BYTES), 0};
    if (!work.notes || !work.text)
        return false;
    note_transform(&work, study, asked);
    if (selection->near_copies)
        note(&work,
             "%zu rows are near-copies of another, as technical replicates are, so each set of "
             "them was kept together in one fold. Rows %u and %u are an example, counted from 1. "
             "If they are separate samples, give --order independent.",
             selection->near_copies, study->copied_rows[0] + 1, study->copied_rows[1] + 1);
    if (held_out && held_out->shuffled)
        note(
            &work,
            "With the rows shuffled, the score would be %.3f and not %.3f. The cause is the stored "
            "order: rows near each other are alike, as in %s. The headline holds whole stretches "
            "out, so it is the one to expect on new data.",
            ew_headline(held_out->shuffled).value, ew_headline(&held_out->selection).value,
            study->problem.time_ordered ? "a recording" : "batches or subgroups");
    size_t most = held_out ? ew_most_baseline_dimensions(&study->scope) : SIZE_MAX;
    if (most != SIZE_MAX)
        note(&work,
             "The table is large and mostly zeros, so the baseline of all features took only each "
             "fold's best %zu by ANOVA. The selection screened them all.",
             most);
    selection->notes = work.notes;
    selection->note_count = work.count;
    return true;
}
