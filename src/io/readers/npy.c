/* NumPy arrays, converted block by block so that a float64 file is never in memory whole. */
#include "io/readers/npy.h"

#include <math.h>
#include <stdio.h>

#include "io/readers/matrix.h"
#include "io/readers/reader.h"

enum { BLOCK = 2048 };

static bool recognises_npy(ew_text start) {
    return ew_text_starts_like(start, EW_NPY_SIGNATURE);
}

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31;
    int fraction = bits & 1023;
    double size = exponent == 0    ? ldexp(fraction, -24)
                  : exponent != 31 ? ldexp(fraction + 1024, exponent - 25)
                  : fraction       ? NAN
                                   : INFINITY;
    return bits >> 15 ? -size : size;
}

typedef union item {
    unsigned char bytes[sizeof(long double)];
    int8_t int8;
    int16_t int16;
    int32_t int32;
    int64_t int64;
    uint16_t uint16;
    uint32_t uint32;
    uint64_t uint64;
    float single;
    double twice;
    long double extended;
} item;

static item load(const ew_npy_header *header, const char *bytes) {
    item value = {{0}};
    for (size_t i = 0; i < header->item_size; i++)
        value.bytes[i] = (unsigned char)bytes[header->swapped ? header->item_size - 1 - i : i];
    return value;
}

static double decode(const ew_npy_header *header, item value) {
    bool is_signed = header->kind == 'i';
    bool is_float = header->kind == 'f';
    switch (header->item_size) {
    case 1:
        return is_signed ? value.int8 : value.bytes[0];
    case 2:
        return is_float ? from_half(value.uint16) : is_signed ? value.int16 : value.uint16;
    case 4:
        return is_float ? value.single : is_signed ? (double)value.int32 : (double)value.uint32;
    case 8:
        return is_float ? value.twice : is_signed ? (double)value.int64 : (double)value.uint64;
    default:
        return (double)value.extended;
    }
}

/* The usual types get loops that the compiler can vectorise. */
static void convert(const ew_npy_header *header, const char *bytes, size_t count, ew_cell *cells) {
    bool native_float = header->kind == 'f' && !header->swapped;
    if (native_float && header->item_size == sizeof(float)) {
        memcpy(cells, bytes, count * sizeof(float));
    } else if (native_float && header->item_size == sizeof(double)) {
        for (size_t i = 0; i < count; i++) {
            double value;
            memcpy(&value, bytes + i * sizeof value, sizeof value);
            cells[i].number = (float)value;
        }
    } else {
        for (size_t i = 0; i < count; i++)
            cells[i].number = (float)decode(header, load(header, bytes + i * header->item_size));
    }
}

static ew_status read_exact(const ew_npy_header *header, const char *bytes, ew_sheet *sheet,
                            ew_cell *cell, ew_error *error) {
    if (header->kind == 'S')
        return ew_sheet_parse_cell(sheet, (ew_text){bytes, strnlen(bytes, header->item_size)},
                                   EW_EXACT, cell, error);
    if (header->kind == 'U') {
        bool big = header->swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
        return ew_matrix_wide_text_cell(sheet, (ew_text){bytes, header->item_size},
                                        big ? "UTF-32BE" : "UTF-32LE", cell, error);
    }
    item value = load(header, bytes);
    if (header->kind != 'f' && header->item_size == sizeof(uint64_t))
        return ew_matrix_integer_cell(sheet, value.uint64, header->kind == 'i', cell, error);
    return ew_sheet_number_cell(sheet, decode(header, value), EW_EXACT, cell, error);
}

/* The file holds runs of `length` values: the table's columns, or else its rows. */
static ew_status read_values(ew_input *input, const ew_npy_header *header, bool by_columns,
                             ew_sheet *sheet, ew_error *error) {
    bool strings = header->kind == 'S' || header->kind == 'U';
    size_t length = by_columns ? sheet->rows : sheet->header.count;
    size_t total = sheet->rows * sheet->header.count;
    size_t run = 0, place = 0;
    for (size_t done = 0, count; done < total; done += count) {
        count = strings ? 1 : length - place < BLOCK ? length - place : BLOCK;
        ew_text bytes;
        EW_TRY(ew_input_peek(input, count * header->item_size, &bytes, error));
        if (bytes.length < count * header->item_size)
            return ew_npy_fail_truncated(input, error);
        ew_cell *cells = sheet->cells + done;
        if (!strings) {
            convert(header, bytes.start, count, cells);
            ew_matrix_mark_missing(sheet, cells, count);
        }
        const unsigned char *flags = sheet->flags + (by_columns ? run : place);
        for (size_t i = 0; i < count; i++)
            if (strings || flags[by_columns ? 0 : i] & EW_EXACT)
                EW_TRY(read_exact(header, bytes.start + i * header->item_size, sheet, &cells[i],
                                  error));
        ew_input_skip(input, count * header->item_size);
        place += count;
        if (place == length) {
            place = 0;
            run++;
        }
    }
    /* Reading to the end makes zlib compare its checksum. */
    ew_text rest;
    return ew_input_peek(input, 1, &rest, error);
}

static ew_status read_npy(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    (void)path;
    ew_npy_header header = {0};
    EW_TRY(ew_npy_read_header(input, &header, error));
    snprintf(sheet->format, sizeof sheet->format, "NumPy array");
    EW_TRY(ew_sheet_check_size(sheet, header.rows, header.columns, error));
    double bytes = (double)header.rows * (double)header.columns * (double)header.item_size;
    if (input->plain_size > 0 && bytes > (double)input->plain_size)
        return ew_npy_fail_truncated(input, error);
    bool swapped;
    EW_TRY(ew_matrix_start(sheet, header.rows, header.columns, &swapped, error));
    ew_sheet_flag_columns(sheet);
    bool by_columns = header.by_columns != swapped;
    EW_TRY(read_values(input, &header, by_columns, sheet, error));
    return by_columns ? EW_OK : ew_sheet_turn(sheet, error);
}

const ew_reader ew_npy_reader = {.name = "npy",
                                 .extensions = " npy ",
                                 .can_transpose = true,
                                 .recognises = recognises_npy,
                                 .read = read_npy};
