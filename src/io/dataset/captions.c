/* Keeps the text that goes with each row: its name and its group. */
#include "io/dataset/dataset.h"

#include <stdlib.h>

ew_status ew_caption_rows(ew_assembly *assembly, ew_grid_column column, ew_captions *captions,
                          ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    captions->name = strdup(ew_column_name(column));
    captions->texts = calloc(dataset->table.rows, sizeof *captions->texts);
    if (!captions->name || !captions->texts)
        return EW_FAIL_MEMORY(error);
    for (size_t row = 0; row < dataset->table.rows; row++) {
        ew_digits digits;
        const char *text = ew_column_text(column, assembly->typing.kept[row], &digits);
        captions->texts[row] = ew_string_set_add(&dataset->texts, ew_text_of(text));
        if (captions->texts[row] == EW_NONE)
            return EW_FAIL_MEMORY(error);
    }
    return EW_OK;
}

/* Prefers a column of names to a mere index. */
ew_status ew_keep_row_names(ew_assembly *assembly, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    ew_grid_column best = {0};
    for (size_t index = 0; index < sheet->header.count; index++)
        if (assembly->typing.table.kinds[index] == EW_KIND_IDENTIFIER &&
            (!best.grid || sheet->flags[best.index] & EW_ROW_NAMES))
            best = ew_sheet_column(sheet, index);
    if (!best.grid && sheet->annotations && sheet->annotations->in_order)
        best = ew_sheet_column(sheet->annotations, 0);
    if (!best.grid)
        return EW_OK;
    ew_captions *names = &assembly->dataset->row_names;
    EW_TRY(ew_caption_rows(assembly, best, names, error));
    /* Written without a name, the column is sure to be read back as row names. */
    bool numbered = !isnan(ew_column_value(best, 0));
    if (ew_column_flags(best) & EW_ROW_NAMES ||
        (numbered && !ew_name_suggests_identifier(names->name)))
        names->name[0] = '\0';
    return EW_OK;
}
