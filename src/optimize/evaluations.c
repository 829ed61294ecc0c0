#include "optimize/evaluations.h"

#include "base/memory.h"

enum { WAITING, DROPPED, ANSWERED, USED };

static size_t outputs_of(const ew_evaluations *all) {
    return all->archive.width - 1;
}

static double *state_of(const ew_evaluations *all, uint64_t row) {
    return ew_archive_row(&all->archive, row) + all->archive.variables + outputs_of(all);
}

bool ew_evaluations_begin(ew_evaluations *all, size_t count) {
    ew_archive *archive = &all->archive;
    size_t held = archive->count - all->waiting + count;
    if (held > archive->capacity && !ew_archive_reserve(archive, 2 * held))
        return false;
    all->lasting = ew_max(archive->count + count, archive->capacity) - archive->capacity;
    all->needed = all->rows.size = 0;
    return true;
}

/* A batch that was open when it was saved asks for its repeats a second time. */
static uint64_t reclaim(ew_evaluations *all, const double *point) {
    const ew_archive *archive = &all->archive;
    for (uint64_t row = ew_max(all->unclaimed, all->waiting); row < all->loaded; row++)
        if (memcmp(ew_archive_row(archive, row), point, archive->variables * sizeof *point) == 0)
            return (all->unclaimed = row + 1) - 1;
    return EW_NO_ROW;
}

static uint64_t issue(ew_evaluations *all, const double *point, bool is_repeat) {
    ew_archive *archive = &all->archive;
    uint64_t key = ew_archive_key(archive, point);
    uint64_t row = is_repeat ? reclaim(all, point) : ew_archive_find(archive, point, key);
    if (row != EW_NO_ROW && row >= all->lasting && *state_of(all, row) != DROPPED)
        return row;
    double *outputs = ew_archive_add(archive, point, key);
    for (size_t i = 0; i < outputs_of(all); i++)
        outputs[i] = NAN;
    outputs[outputs_of(all)] = WAITING;
    return archive->count - 1;
}

void ew_evaluations_need(ew_evaluations *all, const double *point, bool is_repeat) {
    uint64_t row = issue(all, point, is_repeat);
    EW_RECORD_VALUE(&all->rows, row);
    all->needed = ew_max(all->needed, row + 1);
}

void ew_evaluations_announce(ew_evaluations *all, const double *point) {
    issue(all, point, false);
}

size_t ew_evaluations_list(ew_evaluations *all, size_t *needed) {
    const ew_archive *archive = &all->archive;
    all->points.size = 0;
    for (uint64_t row = all->waiting; row < archive->count; row++)
        EW_RECORD_ARRAY(&all->points, ew_archive_row(archive, row), archive->variables);
    *needed = ew_max(all->needed, all->waiting) - all->waiting;
    return archive->count - all->waiting;
}

void ew_evaluations_answer(ew_evaluations *all, const double *outputs, size_t count,
                           bool was_cut_short) {
    size_t width = outputs_of(all);
    for (; count > 0; count--, outputs += width) {
        double *state = state_of(all, all->waiting++);
        memcpy(state - width, outputs, width * sizeof *outputs);
        *state = was_cut_short && isnan(*outputs) ? DROPPED : ANSWERED;
    }
}

void ew_evaluations_use(ew_evaluations *all, double *outputs) {
    const uint64_t *rows = (const uint64_t *)all->rows.bytes;
    size_t width = outputs_of(all);
    for (size_t i = 0; i < all->rows.size / sizeof *rows; i++) {
        double *state = state_of(all, rows[i]);
        memcpy(outputs + i * width, state - width, width * sizeof *outputs);
        all->used += *state == ANSWERED;
        *state = *state == ANSWERED ? USED : *state;
    }
}

const double *ew_evaluations_next(const ew_evaluations *all, uint64_t *cursor) {
    for (*cursor = ew_max(*cursor, all->archive.oldest); *cursor < all->waiting;)
        if (*state_of(all, (*cursor)++) != DROPPED)
            return ew_archive_row(&all->archive, *cursor - 1);
    return NULL;
}

void ew_evaluations_transfer(ew_evaluations *all, ew_record *record) {
    EW_RECORD_VALUE(record, all->used);
    EW_RECORD_VALUE(record, all->waiting);
    ew_archive_transfer(&all->archive, record);
    if (!record->reading)
        return;
    record->failed |= all->waiting < all->archive.oldest || all->waiting > all->archive.count;
    all->unclaimed = all->waiting;
    all->loaded = all->archive.count;
}

void ew_evaluations_free(ew_evaluations *all) {
    ew_archive_free(&all->archive);
    ew_record_free(&all->rows);
    ew_record_free(&all->points);
}
