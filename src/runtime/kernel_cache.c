/* A file is named after its key's hash. It holds the whole key, and then the binary. */
#include "runtime/kernel_cache.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/external/folders.h"
#include "base/hash.h"
#include "base/record.h"

enum { VERSION = 1 };
static const char KIND[] = "kernel";

/* Starts a record with the key, and finds its path. The record needs freeing either way. */
static bool locate(const ew_kernel_key *key, ew_record *record, char path[PATH_MAX]) {
    const char *const texts[] = {key->device, key->driver, key->options, key->source};
    ew_record_start(record, KIND, VERSION);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        ew_record_bytes(record, (char *)texts[i], strlen(texts[i]) + 1);

    if (record->failed)
        return false;
    char name[32];
    snprintf(name, sizeof name, "%016" PRIx64 ".kernel", ew_hash(0, record->bytes, record->size));
    return ew_cache_path(name, path);
}

bool ew_kernel_cache_load(const ew_kernel_key *key, ew_binary *binary) {
    char path[PATH_MAX];
    ew_record start, file = {0};
    *binary = (ew_binary){0};
    if (locate(key, &start, path) && ew_record_load(&file, path, KIND, VERSION, NULL) == EW_OK &&
        file.size > start.size && memcmp(file.bytes, start.bytes, start.size) == 0) {
        binary->size = file.size - start.size;
        binary->bytes = memmove(file.bytes, file.bytes + start.size, binary->size);
        file.bytes = NULL;
    }
    ew_record_free(&start);
    ew_record_free(&file);
    return binary->bytes != NULL;
}

void ew_kernel_cache_store(const ew_kernel_key *key, const ew_binary *binary) {
    char path[PATH_MAX];
    ew_record record;
    if (locate(key, &record, path)) {
        ew_make_folders_of(path, S_IRWXU); /* private, since what lies there is run as code */
        ew_record_bytes(&record, binary->bytes, binary->size);
        ew_record_save(&record, path, NULL);
    }
    ew_record_free(&record);
}
