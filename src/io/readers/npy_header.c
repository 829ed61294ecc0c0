#include "io/readers/npy.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_HEADER = 1 << 20, LONGEST_STRING = 1 << 16 };

ew_status ew_npy_fail_truncated(const ew_input *input, ew_error *error) {
    return EW_FAIL(error, EW_BAD_INPUT, "%s is truncated; copy or save it again", input->name.text);
}

/* The header is a Python dictionary. Gives what follows a key's colon, or "". */
static const char *value_of(const char *dictionary, const char *key) {
    const char *cursor = strstr(dictionary, key);
    if (!cursor)
        return "";
    cursor += strlen(key);
    cursor += strspn(cursor, "'\" ");
    return *cursor == ':' ? cursor + 1 + strspn(cursor + 1, " ") : "";
}

static bool parse_type(const char *type, ew_npy_header *header) {
    if ((type[0] != '\'' && type[0] != '"') || !type[1] || !strchr("<>|=", type[1]) || !type[2])
        return false;
    header->swapped = type[1] == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
    header->kind = type[2];
    size_t size = header->item_size = strtoul(type + 3, NULL, 10);
    switch (header->kind) {
    case 'b':
        return size == 1;
    case 'i':
    case 'u':
        return size == 1 || size == 2 || size == 4 || size == 8;
    case 'f':
        return size == 2 || size == 4 || size == 8 || size == sizeof(long double);
    case 'U':
        header->item_size *= 4;
        return size > 0 && size < LONGEST_STRING;
    case 'S':
        return size > 0 && size < LONGEST_STRING;
    default:
        return false;
    }
}

/* Gives the count of dimensions, or 0 if the shape is malformed. */
static size_t parse_shape(const char *shape, ew_npy_header *header) {
    if (*shape++ != '(')
        return 0;
    size_t count = 0;
    header->columns = 1;
    for (shape += strspn(shape, " "); ew_is_digit(*shape); count++) {
        char *end;
        *(count == 0 ? &header->rows : &header->columns) = strtoull(shape, &end, 10);
        shape = end + strspn(end, "L, ");
    }
    return *shape == ')' ? count : 0;
}

static ew_status parse_dictionary(const char *dictionary, const char *name, ew_npy_header *header,
                                  ew_error *error) {
    const char *type = value_of(dictionary, "descr");
    const char *order = value_of(dictionary, "fortran_order");
    if (!*type || (*order != 'T' && *order != 'F'))
        return EW_FAIL(error, EW_BAD_INPUT, "%s: the .npy header is damaged; save it again", name);
    header->by_columns = *order == 'T';
    if (!parse_type(type, header))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s holds values of type %s, not real numbers or strings; save it after "
                       ".astype(float), or .astype(str) for labels",
                       name, ew_show_text((ew_text){type, strcspn(type, ",")}).text);
    size_t dimensions = parse_shape(value_of(dictionary, "shape"), header);
    if (dimensions != 1 && dimensions != 2)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has %zu dimensions, and a table has 2; save it after "
                       ".reshape(len(array), -1)",
                       name, dimensions);
    return EW_OK;
}

ew_status ew_npy_read_header(ew_input *input, ew_npy_header *header, ew_error *error) {
    ew_text start;
    EW_TRY(ew_input_peek(input, 12, &start, error));
    if (!ew_text_starts_like(start, EW_NPY_SIGNATURE))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is not a .npy file; save it with numpy.save, or set --format",
                       input->name.text);
    if (start.length < 12)
        return ew_npy_fail_truncated(input, error);
    const unsigned char *bytes = (const unsigned char *)start.start;
    size_t prefix = bytes[6] == 1 ? 10 : 12;
    size_t length = 0;
    for (size_t i = prefix; i > 8; i--)
        length = length << 8 | bytes[i - 1];
    if (bytes[6] < 1 || bytes[6] > 3 || length > LONGEST_HEADER)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: the .npy header is damaged, or newer than version 3", input->name.text);
    EW_TRY(ew_input_peek(input, prefix + length, &start, error));
    if (start.length < prefix + length)
        return ew_npy_fail_truncated(input, error);
    char *dictionary = strndup(start.start + prefix, length);
    if (!dictionary)
        return EW_FAIL_MEMORY(error);
    ew_input_skip(input, prefix + length);
    ew_status status = parse_dictionary(dictionary, input->name.text, header, error);
    free(dictionary);
    return status;
}
