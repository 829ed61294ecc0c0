#include "io/readers/matrix.h"

#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

ew_status ew_matrix_start(ew_sheet *sheet, size_t rows, size_t columns, bool *swapped,
                          ew_error *error) {
    if (rows == 0 || columns == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: the array is empty", sheet->name.text);
    *swapped = sheet->request->for_labels ? rows == 1 : sheet->request->options.transpose;
    sheet->rows = *swapped ? columns : rows;
    columns = *swapped ? rows : columns;
    EW_TRY(ew_sheet_reserve(sheet, sheet->rows, columns, error));
    return ew_sheet_add_unnamed(sheet, columns, error);
}

void ew_matrix_mark_missing(const ew_sheet *sheet, ew_cell *cells, size_t count) {
    /* Most blocks have no NaN, and looking is quicker than writing. */
    enum { BLOCK = 1024 };
    for (size_t first = 0; first < count; first += BLOCK) {
        size_t end = ew_min(first + BLOCK, count);
        int any = 0;
        for (size_t i = first; i < end; i++)
            any |= -(cells[i].number != cells[i].number);
        for (size_t i = first; any && i < end; i++)
            cells[i].bits = isnan(cells[i].number) ? EW_MISSING_CELL.bits : cells[i].bits;
    }
    for (size_t i = 0; i < count && sheet->request->missing_number_count > 0; i++)
        if (ew_request_may_list(sheet->request, cells[i].number))
            cells[i] = EW_MISSING_CELL;
}

ew_status ew_matrix_integer_cell(ew_sheet *sheet, uint64_t bits, bool is_signed, ew_cell *cell,
                                 ew_error *error) {
    bool negative = is_signed && bits >> 63;
    char digits[24];
    snprintf(digits, sizeof digits, "%s%" PRIu64, negative ? "-" : "", negative ? -bits : bits);
    return ew_sheet_parse_cell(sheet, ew_text_of(digits), EW_EXACT, cell, error);
}

ew_status ew_matrix_wide_text_cell(ew_sheet *sheet, ew_text bytes, const char *encoding,
                                   ew_cell *cell, ew_error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "this system cannot decode %s text", encoding);
    size_t room = 2 * bytes.length;
    char *text = calloc(room + 1, 1);
    char *in = (char *)bytes.start;
    char *out = text;
    ew_status status;
    if (!text)
        status = EW_FAIL_MEMORY(error);
    else if (iconv(converter, &in, &bytes.length, &out, &room) == (size_t)-1)
        status = EW_FAIL(error, EW_BAD_INPUT, "%s holds a string that is not valid %s",
                         sheet->name.text, encoding);
    else
        status = ew_sheet_parse_cell(sheet, ew_text_of(text), EW_EXACT, cell, error);
    iconv_close(converter);
    free(text);
    return status;
}
