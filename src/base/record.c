#include "base/record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "base/hash.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "records are stored as memory holds them");

typedef struct record_header {
    char magic[8];
    char kind[16];
    uint32_t version;
} record_header;

static record_header make_header(const char *kind, uint32_t version) {
    record_header header = {.magic = "evowatt", .version = version};
    snprintf(header.kind, sizeof header.kind, "%s", kind);
    return header;
}

void *ew_record_extend(ew_record *record, size_t size) {
    if (!record->failed && size > record->capacity - record->size) {
        size_t capacity = 2 * (record->size + size);
        unsigned char *grown = realloc(record->bytes, capacity);
        record->failed = !grown;
        record->bytes = grown ? grown : record->bytes;
        record->capacity = capacity;
    }
    if (record->failed)
        return NULL;
    record->size += size;
    return record->bytes + record->size - size;
}

void ew_record_bytes(ew_record *record, void *bytes, size_t size) {
    if (record->failed || size == 0)
        return;
    if (!record->reading) {
        void *room = ew_record_extend(record, size);
        if (room)
            memcpy(room, bytes, size);
    } else if (size > record->size - record->position) {
        record->failed = true;
    } else {
        memcpy(bytes, record->bytes + record->position, size);
        record->position += size;
    }
}

void ew_record_bounded(ew_record *record, uint32_t *value, uint32_t most) {
    ew_record_bytes(record, value, sizeof *value);
    if (record->reading && *value > most) {
        record->failed = true;
        *value = 0;
    }
}

void *ew_record_optional(ew_record *record, ew_arena *arena, const void *array, size_t count,
                         size_t size) {
    uint32_t present = array != NULL;
    ew_record_bounded(record, &present, 1);
    void *own = (void *)array;
    if (record->reading) {
        record->failed |= present && count > (record->size - record->position) / size;
        own = present && !record->failed ? ew_arena_allocate(arena, count, size) : NULL;
        record->failed |= present && !own;
    }
    if (own)
        ew_record_bytes(record, own, count * size);
    return own;
}

const char *ew_record_text(ew_record *record, ew_arena *arena, const char *text) {
    uint64_t size = text && !record->reading ? strlen(text) + 1 : 0;
    EW_RECORD_VALUE(record, size);
    char *own = ew_record_optional(record, arena, text, size, 1);
    record->failed |= own && (size == 0 || own[size - 1] != '\0');
    return record->failed && record->reading ? NULL : own;
}

void ew_record_start(ew_record *record, const char *kind, uint32_t version) {
    *record = (ew_record){0};
    record_header header = make_header(kind, version);
    EW_RECORD_VALUE(record, header);
}

ew_status ew_record_save(ew_record *record, const char *path, ew_error *error) {
    if (record->failed)
        return EW_FAIL_MEMORY(error);
    uint64_t hash = ew_hash(0, record->bytes, record->size);
    ew_atomic_file file;
    EW_TRY(ew_atomic_file_open(&file, path, error));
    fwrite(record->bytes, 1, record->size, file.stream);
    fwrite(&hash, sizeof hash, 1, file.stream);
    return ew_atomic_file_commit(&file, error);
}

static ew_status read_whole(ew_record *record, const char *path, ew_error *error) {
    FILE *file = fopen(path, "re");
    struct stat facts;
    if (!file)
        return EW_FAIL(error, EW_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    size_t size = fstat(fileno(file), &facts) == 0 ? (size_t)facts.st_size : 0;
    record->bytes = malloc(size + 1);
    if (record->bytes)
        record->size = fread(record->bytes, 1, size, file);
    fclose(file);
    return record->bytes ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status check(ew_record *record, const char *path, const char *kind,
                       uint32_t newest_version, ew_error *error) {
    record_header expected = make_header(kind, newest_version), header = {0};
    EW_RECORD_VALUE(record, header);
    uint64_t hash;
    if (record->size < sizeof header + sizeof hash ||
        memcmp(&header, &expected, offsetof(record_header, version)) != 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is not an evowatt %s file", path, kind);
    record->size -= sizeof hash;
    memcpy(&hash, record->bytes + record->size, sizeof hash);
    if (hash != ew_hash(0, record->bytes, record->size))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is damaged or cut short; restore it from a copy, or start again", path);
    if (header.version > newest_version)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has format version %u and this release reads up to %u; upgrade evowatt",
                       path, header.version, newest_version);
    return EW_OK;
}

ew_status ew_record_load(ew_record *record, const char *path, const char *kind,
                         uint32_t newest_version, ew_error *error) {
    *record = (ew_record){.reading = true};
    EW_TRY(read_whole(record, path, error));
    return check(record, path, kind, newest_version, error);
}

ew_status ew_record_open(ew_record *record, const void *bytes, size_t size, const char *name,
                         const char *kind, uint32_t newest_version, ew_error *error) {
    *record = (ew_record){.bytes = (unsigned char *)bytes, .size = size, .reading = true};
    return check(record, name, kind, newest_version, error);
}

uint32_t ew_record_version(const ew_record *record) {
    record_header header;
    memcpy(&header, record->bytes, sizeof header);
    return header.version;
}

void ew_record_free(ew_record *record) {
    free(record->bytes);
    *record = (ew_record){0};
}
