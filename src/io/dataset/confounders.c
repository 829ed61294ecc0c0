/* Keeps the columns of --adjust, with the names of their categories. */
#include "io/dataset/dataset.h"

#include <stdlib.h>

bool ew_allocate_confounders(ew_assembly *assembly) {
    ew_dataset *dataset = assembly->dataset;
    size_t count = assembly->typing.confounder_count, rows = dataset->table.rows;
    dataset->confounder_values = calloc(count * rows + 1, sizeof(float));
    dataset->confounder_levels = calloc(count + 1, sizeof(uint32_t));
    dataset->confounder_words = calloc(count + 1, sizeof(ew_vocabulary));
    dataset->confounders = (ew_table){.rows = rows,
                                      .features = count,
                                      .values = dataset->confounder_values,
                                      .levels = dataset->confounder_levels};
    dataset->table.confounders = count ? &dataset->confounders : NULL;
    bool done =
        dataset->confounder_values && dataset->confounder_levels && dataset->confounder_words;
    for (size_t i = 0; done && i < count; i++) {
        ew_grid_column column = assembly->confounders[i];
        ew_vocabulary *own = &dataset->confounder_words[i];
        own->name = strdup(ew_column_name(column));
        own->place = ew_header_namesake(&ew_sheet_of(column)->header, column.index);
        done = own->name != NULL;
    }
    return done;
}

static ew_status read_confounder(ew_assembly *assembly, size_t index, ew_coder *coder,
                                 ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    EW_TRY(ew_read_confounder(&assembly->typing, index, coder,
                              dataset->confounder_values + index * dataset->table.rows, error));
    dataset->confounder_levels[index] = coder->count;
    for (size_t code = 0; code < coder->count; code++) {
        ew_digits digits;
        ew_text word =
            ew_column_key(assembly->confounders[index], coder->first_rows[code], &digits);
        if (ew_string_set_add(&dataset->confounder_words[index].words, word) == EW_NONE)
            return EW_FAIL_MEMORY(error);
    }
    return EW_OK;
}

ew_status ew_make_confounders(ew_assembly *assembly, ew_error *error) {
    ew_status status = ew_allocate_confounders(assembly) ? EW_OK : EW_FAIL_MEMORY(error);
    for (size_t i = 0; status == EW_OK && i < assembly->typing.confounder_count; i++) {
        ew_coder coder = {0};
        status = read_confounder(assembly, i, &coder, error);
        ew_coder_free(&coder);
    }
    return status;
}
