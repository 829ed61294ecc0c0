/* Gets a MATLAB file ready for matio. */
#include "io/readers/mat.h"

#include <math.h>
#include <stdio.h>

enum { HEADER_BYTES = 128, BLOCK = 1 << 15 };

ew_status ew_mat_fail_damaged(const ew_shown *name, ew_error *error) {
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s is truncated, damaged or not a MATLAB file; copy or save it again",
                   name->text);
}

static uint32_t word_at(const unsigned char *bytes, bool little) {
    uint32_t word = 0;
    for (int i = 0; i < 4; i++)
        word = word << 8 | bytes[little ? 3 - i : i];
    return word;
}

/* Unpacks the next `length` bytes only to have zlib compare their checksum. */
static bool unpacks(FILE *stream, size_t length) {
    unsigned char packed[BLOCK], plain[BLOCK];
    z_stream zlib = {0};
    int code = inflateInit(&zlib);
    while (code == Z_OK) {
        if (zlib.avail_in == 0) {
            zlib.next_in = packed;
            zlib.avail_in = (uInt)fread(packed, 1, length < BLOCK ? length : BLOCK, stream);
            length -= zlib.avail_in;
        }
        zlib.next_out = plain;
        zlib.avail_out = BLOCK;
        code = inflate(&zlib, Z_NO_FLUSH);
    }
    inflateEnd(&zlib);
    return code == Z_STREAM_END;
}

/* These give the bytes of the variable at the stream's position; infinity if it is damaged. */
static double version_5_length(FILE *stream, bool little) {
    unsigned char tag[8];
    if (fread(tag, sizeof tag, 1, stream) != 1)
        return INFINITY;
    uint32_t length = word_at(tag + 4, little);
    if (word_at(tag, little) == MAT_T_COMPRESSED && !unpacks(stream, length))
        return INFINITY;
    return (double)(sizeof tag + length);
}

static double version_4_length(FILE *stream) {
    static const double value_sizes[10] = {8, 4, 4, 2, 2, 1};
    unsigned char head[20]; /* type, rows, columns, whether complex, length of the name */
    if (fread(head, sizeof head, 1, stream) != 1)
        return INFINITY;
    bool little = word_at(head, true) < 1000;
    double values = (double)word_at(head + 4, little) * word_at(head + 8, little) *
                    (word_at(head + 12, little) ? 2 : 1);
    return (double)(sizeof head + word_at(head + 16, little)) +
           values * value_sizes[word_at(head, little) / 10 % 10];
}

/* matio gives wrong values, and no error, for a truncated or damaged file of version 4 or 5. */
static bool is_whole(const char *path, enum mat_ft version) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return false;
    bool little = fseeko(stream, HEADER_BYTES - 2, SEEK_SET) == 0 && getc(stream) == 'I';
    double size = fseeko(stream, 0, SEEK_END) == 0 ? (double)ftello(stream) : 0;
    double position = version == MAT_FT_MAT5 ? HEADER_BYTES : 0;
    while (position < size && fseeko(stream, (off_t)position, SEEK_SET) == 0)
        position +=
            version == MAT_FT_MAT5 ? version_5_length(stream, little) : version_4_length(stream);
    fclose(stream);
    return position == size;
}

#if MATIO_VERSION >= 1527
typedef const char log_text;
#else
typedef char log_text;
#endif

static void discard_log(int level, log_text *message) { // NOLINT(readability-non-const-parameter)
    (void)level;
    (void)message;
}

static ew_status open_path(const ew_input *input, const char *path, void *result, ew_error *error) {
    ew_mat *mat = result;
    /* Otherwise HDF5, under matio, prints its errors. */
    mat->api.Mat_LogInitFunc("evowatt", discard_log);
    if (!(mat->file = mat->api.Mat_Open(path, MAT_ACC_RDONLY)))
        return ew_mat_fail_damaged(&input->name, error);
    mat->version = mat->api.Mat_GetVersion(mat->file);
    if (mat->version == MAT_FT_MAT73 || is_whole(path, mat->version))
        return EW_OK;
    mat->api.Mat_Close(mat->file);
    return ew_mat_fail_damaged(&input->name, error);
}

ew_status ew_mat_open(ew_input *input, const char *path, ew_mat *mat, ew_error *error) {
    static const char *const names[] = {EW_MATIO_SYMBOLS(EW_SYMBOL_NAME) NULL};
    EW_TRY(ew_load_for_input(input, "matio", EW_MATIO_SONAME, names, &mat->api, error));
    return ew_input_open_by_path(input, path, open_path, mat, error);
}
