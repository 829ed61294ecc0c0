#include "io/readers/reader.h"

#include <stdio.h>

#include "base/array.h"

enum { TELLING_BYTES = 1 << 16 };

static const ew_reader *const readers[] = {&ew_xlsx_reader,   &ew_npy_reader, &ew_mat_reader,
                                           &ew_h5ad_reader,   &ew_geo_reader, &ew_gct_reader,
                                           &ew_cls_reader,    &ew_mtx_reader, &ew_arff_reader,
                                           &ew_libsvm_reader, &ew_csv_reader, NULL};

static const struct {
    const char *signature, *what, *advice;
} refused[] = {
    {"\xD0\xCF\x11\xE0", "an old Excel workbook (.xls) or one with a password",
     "save it as .xlsx without a password, or as CSV"},
    {"BZh91AY", "packed with bzip2", "unpack it, or use gzip"},
    {"\xFD\x37zXZ", "packed with xz", "unpack it, or use gzip"},
    {"\x28\xB5\x2F\xFD", "packed with zstd", "unpack it, or use gzip"},
    {"PAR1\x15", "a Parquet file", "save the table as CSV or .npy"},
    {"RDX3\n", "an R workspace", "save the table with write.csv"},
};

static bool lists(const ew_reader *reader, ew_text extension) {
    char word[16];
    snprintf(word, sizeof word, " %.*s ", (int)extension.length, extension.start);
    return extension.length < sizeof word - 2 && strcasestr(reader->extensions, word);
}

static const ew_reader *reader_for_extension(ew_text extension) {
    for (size_t i = 0; readers[i]; i++)
        if (lists(readers[i], extension))
            return readers[i];
    return NULL;
}

static ew_text extension_of(const char *path) {
    ew_text name = ew_text_of(path);
    if (name.length > 3 && ew_text_is_like(ew_text_after(name, name.length - 3), ".gz"))
        name.length -= 3;
    const char *dot = memrchr(name.start, '.', name.length);
    return ew_text_after(name, dot ? (size_t)(dot + 1 - path) : name.length);
}

static ew_status choose_reader(ew_input *input, const char *path, const char *format,
                               const ew_reader **reader, ew_error *error) {
    ew_text start;
    EW_TRY(ew_input_peek(input, TELLING_BYTES, &start, error));
    if (start.length == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is empty", input->name.text);
    for (size_t i = 0; i < EW_COUNT(refused); i++)
        if (strncmp(start.start, refused[i].signature, strlen(refused[i].signature)) == 0)
            return EW_FAIL(error, EW_BAD_INPUT, "%s is %s, which evowatt does not read; %s",
                           input->name.text, refused[i].what, refused[i].advice);
    if (format) {
        *reader = reader_for_extension(ew_text_of(format));
        return *reader ? EW_OK
                       : EW_FAIL(error, EW_BAD_INPUT,
                                 "--format takes csv, xlsx, geo, gct, cls, mtx, h5ad, arff, "
                                 "libsvm, mat or npy, not '%s'",
                                 ew_show(format).text);
    }
    if (ew_text_starts_like(start, "\xEF\xBB\xBF"))
        start = ew_text_after(start, 3);
    for (size_t i = 0; readers[i]; i++) {
        *reader = readers[i];
        if (readers[i]->recognises && readers[i]->recognises(start))
            return EW_OK;
    }
    *reader = reader_for_extension(extension_of(path));
    if (!*reader)
        *reader = &ew_csv_reader;
    return EW_OK;
}

static ew_status read_input(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    const ew_read_options *options = &sheet->request->options;
    const ew_reader *reader;
    EW_TRY(choose_reader(input, path, options->format, &reader, error));
    if (reader->is_text && sheet->request->encoding) {
        EW_TRY(ew_input_decode(input, sheet->request->encoding, error));
        EW_TRY(choose_reader(input, path, options->format, &reader, error));
    }
    if ((options->feature_names || options->sample_names) && reader != &ew_mtx_reader)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: --feature-names and --sample-names apply only to Matrix Market files",
                       input->name.text);
    if (options->transpose && !reader->can_transpose)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: --transpose does not apply to the %s format",
                       input->name.text, reader->name);
    if (options->variable && reader != &ew_mat_reader && reader != &ew_h5ad_reader)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: --variable applies only to MATLAB and AnnData files", input->name.text);
    if (options->sheet && reader != &ew_xlsx_reader)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: --sheet applies only to Excel workbooks",
                       input->name.text);
    if (reader->is_text)
        EW_TRY(ew_input_start_text(input, error));
    EW_TRY(reader->read(input, path, sheet, error));
    if (sheet->rows == 0 || sheet->header.count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s has no rows of data", input->name.text);
    ew_sheet_finish(sheet);
    if (sheet->annotations)
        ew_sheet_finish(sheet->annotations);
    if (options->samples && !sheet->grid.row_names)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: --samples needs text or a workbook with a header",
                       input->name.text);
    return ew_decimal_check(&sheet->decimal, sheet->name.text, !sheet->request->for_labels, error);
}

ew_status ew_read_sheet(const char *path, ew_sheet *sheet, ew_error *error) {
    ew_input input;
    ew_status status = ew_input_open(&input, path, error);
    if (status == EW_OK)
        status = read_input(&input, path, sheet, error);
    ew_input_close(&input);
    return status;
}
