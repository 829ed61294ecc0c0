/* Gets a MATLAB file ready for matio. */
#include "io/readers/mat.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { HEADER_BYTES = 128, TAG_BYTES = 8 };

ew_status ew_mat_fail_damaged(const ew_shown *name, ew_error *error) {
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s is truncated, damaged or not a MATLAB file; copy or save it again",
                   name->text);
}

/* matio reads a truncated version 5 file without complaint, so the lengths are added up here. */
static bool is_whole(const char *path) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return false;
    unsigned char bytes[HEADER_BYTES];
    bool whole = fread(bytes, HEADER_BYTES, 1, stream) == 1 && fseeko(stream, 0, SEEK_END) == 0;
    bool little = whole && bytes[HEADER_BYTES - 2] == 'I';
    off_t size = ftello(stream);
    for (off_t position = HEADER_BYTES; whole && position < size;) {
        whole = fseeko(stream, position, SEEK_SET) == 0 && fread(bytes, TAG_BYTES, 1, stream) == 1;
        off_t length = 0;
        for (int i = 0; i < 4; i++)
            length = length << 8 | bytes[little ? 7 - i : 4 + i];
        position += TAG_BYTES + length;
        whole &= position <= size;
    }
    fclose(stream);
    return whole;
}

static void discard_log(int level, char *message) { // NOLINT(readability-non-const-parameter)
    (void)level;
    (void)message;
}

static ew_status open_path(const ew_input *input, const char *path, mat_t **file, ew_error *error) {
    /* Otherwise HDF5, under matio, prints its errors. */
    Mat_LogInitFunc("evowatt", discard_log);
    *file = Mat_Open(path, MAT_ACC_RDONLY);
    if (*file && (Mat_GetVersion(*file) != MAT_FT_MAT5 || is_whole(path)))
        return EW_OK;
    if (*file)
        Mat_Close(*file);
    return ew_mat_fail_damaged(&input->name, error);
}

static ew_status fail_copy(const ew_input *input, ew_error *error) {
    return EW_FAIL(error, EW_SYSTEM_ERROR,
                   "cannot make a temporary copy of %s: %s; set TMPDIR to a folder with room",
                   input->name.text, strerror(errno));
}

static ew_status copy_input(ew_input *input, int descriptor, ew_error *error) {
    for (;;) {
        ew_text bytes;
        EW_TRY(ew_input_peek(input, 1, &bytes, error));
        if (bytes.length == 0)
            return EW_OK;
        ssize_t written = write(descriptor, bytes.start, bytes.length);
        if (written < 0)
            return fail_copy(input, error);
        ew_input_skip(input, (size_t)written);
    }
}

ew_status ew_mat_open(ew_input *input, const char *path, mat_t **file, ew_error *error) {
    if (input->plain_size > 0 && strcmp(path, "-") != 0)
        return open_path(input, path, file, error);
    const char *folder = getenv("TMPDIR");
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s/evowatt-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkstemp(copy);
    if (descriptor < 0)
        return fail_copy(input, error);
    ew_status status = copy_input(input, descriptor, error);
    close(descriptor);
    if (status == EW_OK)
        status = open_path(input, copy, file, error);
    unlink(copy);
    return status;
}
