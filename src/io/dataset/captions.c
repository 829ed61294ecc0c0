/* The text that goes with rows, classes and categories. */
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
    size_t rows = assembly->dataset->table.rows;
    uint32_t *places = assembly->dataset->file_rows = calloc(rows + 1, sizeof *places);
    if (!places)
        return EW_FAIL_MEMORY(error);
    memcpy(places, assembly->typing.kept, rows * sizeof *places);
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

size_t ew_dataset_row_number(const ew_dataset *dataset, size_t row) {
    return (size_t)dataset->file_rows[row] + 1;
}

const char *ew_dataset_category_name(const ew_dataset *dataset, size_t feature, uint32_t level) {
    const ew_table *table = &dataset->table;
    if (feature >= table->features || !table->levels || level >= table->levels[feature])
        return NULL;
    return ew_string_set_at(&dataset->texts,
                            dataset->level_texts[dataset->first_level[feature] + level]);
}

const char *ew_dataset_event_column(const ew_dataset *dataset) {
    return dataset->events ? dataset->event_column : NULL;
}

ew_status ew_dataset_find_positive(const ew_dataset *dataset, const char *asked, uint32_t *positive,
                                   ew_error *error) {
    uint32_t classes = dataset->table.classes;
    const char **names = calloc((size_t)classes + 1, sizeof *names);
    if (!names)
        return EW_FAIL_MEMORY(error);
    for (uint32_t code = 0; code < classes; code++)
        names[code] = ew_dataset_class_name(dataset, code);
    ew_status status = ew_find_positive_class(names, classes, asked, positive, error);
    free((void *)names);
    return status;
}
