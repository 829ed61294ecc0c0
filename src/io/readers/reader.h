/* One reader a format. A new format is a new file, its name below, and a line in reader.c. */
#ifndef EW_IO_READERS_READER_H
#define EW_IO_READERS_READER_H

#include "io/input.h"
#include "io/sheet.h"

typedef struct ew_reader {
    const char *name;       /* for --format */
    const char *extensions; /* each between spaces; they count when no reader knows the content */
    bool is_text, can_transpose;
    /* Whether a file that starts like this is surely of this format. May be NULL. */
    bool (*recognises)(ew_text start);
    ew_status (*read)(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error);
} ew_reader;

extern const ew_reader ew_arff_reader, ew_cls_reader, ew_csv_reader, ew_gct_reader, ew_geo_reader,
    ew_h5ad_reader, ew_mtx_reader, ew_libsvm_reader, ew_mat_reader, ew_npy_reader, ew_xlsx_reader;

/* Fills a started sheet with at least one row and one column. */
ew_status ew_read_sheet(const char *path, ew_sheet *sheet, ew_error *error);

/* Takes the next line that is neither blank nor starts with `comment` off *rest. */
ew_text ew_next_telling_line(ew_text *rest, char comment);

/* Reads a line of at most `most` whole numbers, and returns their count; 0 for any other line. */
size_t ew_parse_sizes(ew_text line, size_t *sizes, size_t most);

#endif
