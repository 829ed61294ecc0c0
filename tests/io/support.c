#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static char folder[] = "/tmp/evowatt-test-XXXXXX";
static ew_dataset *loaded;

int enter_folder(void **state) {
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
    (void)facts, (void)type, (void)place;
    return remove(path);
}

int leave_folder(void **state) {
    (void)state;
    ew_dataset_free(loaded);
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *put_bytes(const char *path, const void *bytes, size_t length) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *put(const char *path, const char *text) {
    return put_bytes(path, text, strlen(text));
}

static size_t size_of(const char *path) {
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return (size_t)facts.st_size;
}

char *contents(const char *path, size_t *length) {
    *length = size_of(path);
    char *bytes = calloc(*length + 1, 1);
    FILE *file = fopen(path, "rb");
    assert_int_equal(fread(bytes, 1, *length, file), *length);
    fclose(file);
    return bytes;
}

const char *put_gzip(const char *path, const char *source) {
    size_t length;
    char *bytes = contents(source, &length);
    gzFile file = gzopen(path, "wb1");
    assert_int_equal(gzwrite(file, bytes, (unsigned)length), length);
    assert_int_equal(gzclose(file), Z_OK);
    free(bytes);
    return path;
}

const char *put_npy(const char *path, int version, const char *dictionary, const void *values,
                    size_t length) {
    FILE *file = fopen(path, "wb");
    fprintf(file, "\x93NUMPY%c%c%c%c", version, 0, (int)strlen(dictionary) + 1, 0);
    if (version > 1)
        fprintf(file, "%c%c", 0, 0);
    fprintf(file, "%s\n", dictionary);
    assert_int_equal(fwrite(values, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    return path;
}

void cut_off(const char *path, size_t bytes) {
    assert_int_equal(truncate(path, (off_t)(size_of(path) - bytes)), 0);
}

const ew_dataset *load(const char *path, const ew_read_options *options) {
    ew_dataset_free(loaded);
    ew_error error;
    if (ew_dataset_read(path, options, &loaded, &error) != EW_OK)
        fail_msg("%s", error.message);
    return loaded;
}

const ew_dataset *load_text(const char *text, const ew_read_options *options) {
    return load(put("table", text), options);
}

static void describe(FILE *stream, const ew_dataset *dataset) {
    const ew_table *table = ew_dataset_table(dataset);
    for (size_t feature = 0; feature < table->features; feature++) {
        fprintf(stream, "%s%s", feature ? " " : "", ew_dataset_feature_name(dataset, feature));
        if (table->levels && table->levels[feature])
            fprintf(stream, ":%u", table->levels[feature]);
        for (size_t row = 0; row < table->rows; row++)
            fprintf(stream, "%c%g", row ? ',' : '=', table->values[feature * table->rows + row]);
    }
    if (table->target)
        fprintf(stream, " %s-", ew_dataset_target_name(dataset));
    for (size_t row = 0; table->target && row < table->rows; row++) {
        fputc(row ? ',' : '>', stream);
        if (table->classes)
            fputs(ew_dataset_class_name(dataset, (uint32_t)table->target[row]), stream);
        else
            fprintf(stream, "%.12g", table->target[row]);
    }
    for (size_t row = 0; table->groups && row < table->rows; row++)
        fprintf(stream, "%s%u", row ? "," : " groups=", table->groups[row]);
}

void expect_table(const ew_dataset *dataset, const char *expected) {
    char text[4096] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    describe(stream, dataset);
    fclose(stream);
    assert_string_equal(text, expected);
}

void expect_note(const ew_dataset *dataset, const char *part) {
    for (size_t i = 0; ew_dataset_note(dataset, i); i++)
        if (strstr(ew_dataset_note(dataset, i), part))
            return;
    fail_msg("no note says: %s", part);
}

void expect_message(const ew_error *error, const char *parts) {
    for (size_t length; *parts; parts += length + (parts[length] == '|')) {
        length = strcspn(parts, "|");
        if (!memmem(error->message, strlen(error->message), parts, length))
            fail_msg("\"%.*s\" is not in: %s", (int)length, parts, error->message);
    }
}

void expect_failure(const char *path, const ew_read_options *options, ew_status status,
                    const char *parts) {
    ew_dataset *dataset;
    ew_error error = {.message = "the file was read"};
    ew_status result = ew_dataset_read(path, options, &dataset, &error);
    expect_message(&error, parts);
    assert_int_equal(result, status);
    assert_null(dataset);
}

void expect_refusal(const char *text, const ew_read_options *options, const char *parts) {
    expect_failure(put("table", text), options, EW_BAD_INPUT, parts);
}

uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 29;
}
