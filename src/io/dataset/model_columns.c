/* Finds a model's columns in a new table and its sample sheets. */
#include "io/dataset/dataset.h"

#include <stdlib.h>

#include "table/naming/matching.h"

static ew_status find_by_name(const ew_sheet *sheet, const ew_named_model *model,
                              const ew_model_column *wanted, ew_grid_column *column,
                              ew_error *error) {
    uint32_t index;
    EW_TRY(ew_match_column(&sheet->header, sheet->name.text, model, wanted, &index, error));
    *column = index == EW_NONE ? (ew_grid_column){0} : ew_sheet_column(sheet, index);
    return EW_OK;
}

ew_status ew_find_anywhere(const ew_assembly *assembly, const ew_model_column *wanted,
                           ew_grid_column *column, ew_error *error) {
    *column = (ew_grid_column){0};
    for (size_t i = 0; i <= assembly->sheet_count && !column->grid; i++)
        EW_TRY(find_by_name(i < assembly->sheet_count ? assembly->sheets[i] : &assembly->sheet,
                            assembly->model, wanted, column, error));
    return EW_OK;
}

ew_status ew_find_model_columns(ew_assembly *assembly, ew_error *error) {
    const ew_named_model *model = assembly->model;
    ew_dataset *dataset = assembly->dataset;
    dataset->columns = calloc(model->features, sizeof *dataset->columns);
    assembly->confounders = calloc(model->confounders + 1, sizeof *assembly->confounders);
    assembly->typing.confounders = assembly->confounders;
    if (!dataset->columns || !assembly->confounders)
        return EW_FAIL_MEMORY(error);
    ew_tally missing = {0};
    for (size_t i = 0; i < model->features + model->confounders; i++) {
        ew_grid_column column = {0};
        EW_TRY(i < model->features
                   ? find_by_name(&assembly->sheet, model, &model->columns[i], &column, error)
                   : ew_find_anywhere(assembly, &model->columns[i], &column, error));
        if (!column.grid)
            ew_tally_add(&missing, model->columns[i].name);
        else if (i < model->features)
            dataset->columns[i] = (uint32_t)column.index;
        else
            assembly->confounders[assembly->typing.confounder_count++] = column;
    }
    return ew_refuse_lacking(assembly->sheet.name.text, &missing,
                             missing.count >= model->features && !assembly->sheet.flipped, error);
}
