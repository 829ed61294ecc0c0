#include "optimize/archive.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"

bool ew_archive_init(ew_archive *archive, size_t variables, size_t width, size_t capacity) {
    capacity = ew_max(capacity, 1);
    *archive = (ew_archive){variables,
                            width,
                            capacity,
                            .rows = calloc(capacity, (variables + width) * sizeof(double)),
                            .heads = calloc(capacity, sizeof(uint64_t)),
                            .links = calloc(capacity, sizeof(uint64_t))};
    return archive->rows && archive->heads && archive->links;
}

void ew_archive_free(ew_archive *archive) {
    free(archive->rows);
    free(archive->heads);
    free(archive->links);
    *archive = (ew_archive){0};
}

static void add_row(ew_archive *archive, const double *row) {
    memcpy(ew_archive_add(archive, row, ew_archive_key(archive, row)), row + archive->variables,
           archive->width * sizeof *row);
}

bool ew_archive_reserve(ew_archive *archive, size_t capacity) {
    if (capacity <= archive->capacity)
        return true;
    ew_archive grown;
    if (!ew_archive_init(&grown, archive->variables, archive->width, capacity)) {
        ew_archive_free(&grown);
        return false;
    }
    grown.oldest = grown.count = archive->oldest;
    while (grown.count < archive->count)
        add_row(&grown, ew_archive_row(archive, grown.count));
    ew_archive outgrown = *archive;
    *archive = grown;
    ew_archive_free(&outgrown);
    return true;
}

void ew_archive_clear(ew_archive *archive) {
    archive->oldest = archive->count = ew_round_up(archive->count, archive->capacity);
}

uint64_t ew_archive_key(const ew_archive *archive, const double *point) {
    return ew_hash(0, point, archive->variables * sizeof *point);
}

uint64_t ew_archive_find(const ew_archive *archive, const double *point, uint64_t key) {
    for (uint64_t link = archive->heads[key % archive->capacity]; link > archive->oldest;
         link = archive->links[(link - 1) % archive->capacity])
        if (memcmp(ew_archive_row(archive, link - 1), point, archive->variables * sizeof *point) ==
            0)
            return link - 1;
    return EW_NO_ROW;
}

double *ew_archive_add(ew_archive *archive, const double *point, uint64_t key) {
    double *row = ew_archive_row(archive, archive->count);
    uint64_t *head = &archive->heads[key % archive->capacity];
    memmove(row, point, archive->variables * sizeof *point);
    archive->links[archive->count % archive->capacity] = *head;
    *head = ++archive->count;
    archive->oldest += archive->count - archive->oldest > archive->capacity;
    return row + archive->variables;
}

void ew_archive_transfer(ew_archive *archive, ew_record *record) {
    size_t size = archive->variables + archive->width;
    uint64_t held = archive->count - archive->oldest;
    EW_RECORD_VALUE(record, archive->oldest);
    EW_RECORD_VALUE(record, held);
    if (record->reading) {
        archive->count = archive->oldest = ew_min(archive->oldest, INT64_MAX);
        record->failed |= held > (record->size - record->position) / (size * sizeof(double)) ||
                          !ew_archive_reserve(archive, held);
    }
    for (uint64_t i = 0; i < held && !record->failed; i++) {
        double *row = ew_archive_row(archive, archive->oldest + i);
        EW_RECORD_ARRAY(record, row, size);
        if (record->reading)
            ew_archive_add(archive, row, ew_archive_key(archive, row));
    }
}

double ew_count_points(const ew_space *space) {
    double count = 1;
    for (size_t i = 0; i < space->variables; i++)
        if (ew_range(space, i) > 0)
            count *= ew_is_integer(space, i) ? ew_range(space, i) + 1 : INFINITY;
    return count;
}
