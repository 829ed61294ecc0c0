/* A changed byte in an archive only breaks a checksum. So the input is the parts' XML, separated by
 * form feeds, and is packed here. One that starts as an archive is taken as it is. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

#include "tables.h"

static const char ROOT[] = "<Relationship Type=\"/officeDocument\" Target=\"xl/w\"/>";
static const char *const PARTS[] = {"xl/s", "xl/t", "xl/y", "xl/w", "xl/_rels/w.rels"};

static void add(zip_t *archive, const char *name, const void *bytes, size_t size) {
    zip_int64_t index = zip_file_add(archive, name, zip_source_buffer(archive, bytes, size, 0), 0);
    if (index < 0 || zip_set_file_compression(archive, (zip_uint64_t)index, ZIP_CM_STORE, 0) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size == 0 || bytes[0] == 'P') {
        read_as_table(bytes, size);
        return 0;
    }
    size_t room = size + 4096;
    zip_source_t *packed = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *archive = zip_open_from_source(packed, ZIP_TRUNCATE, NULL);
    zip_source_keep(packed);
    add(archive, "_rels/.rels", ROOT, sizeof ROOT - 1);
    for (size_t part = 0, start = 0; part < sizeof PARTS / sizeof *PARTS && start < size; part++) {
        const uint8_t *end = memchr(bytes + start, '\f', size - start);
        size_t length = (end ? (size_t)(end - bytes) : size) - start;
        add(archive, PARTS[part], bytes + start, length);
        start += length + 1;
    }
    char *whole = malloc(room);
    if (!whole || zip_close(archive) != 0 || zip_source_open(packed) != 0)
        abort();
    read_as_table(whole, (size_t)zip_source_read(packed, whole, room));
    zip_source_close(packed);
    zip_source_free(packed);
    free(whole);
    return 0;
}
