/* Finds a model's columns in a new table: by name, and by order among those of one name. */
#include "io/dataset/dataset.h"

#include <stdlib.h>

/* The columns to which the file gives this name. Never by number: a feature may be called 7. */
static const uint32_t *find_namesakes(const ew_header *header, ew_text name, bool has_twin,
                                      uint32_t *count) {
    uint32_t index = ew_string_set_find(&header->names, name);
    if (index == EW_NONE && !has_twin)
        index = ew_string_set_find_like(&header->names, name);
    *count = 0;
    return index < EW_SEVERAL ? ew_header_namesakes(header, index, count) : NULL;
}

/* The number that ends a name such as call#4, or 0. *shared gets what comes before the sign. */
static size_t number_in(const char *name, ew_text *shared) {
    const char *mark = strrchr(name, '#');
    if (!mark || !mark[1] || mark[1 + strspn(mark + 1, "0123456789")])
        return 0;
    *shared = (ew_text){name, (size_t)(mark - name)};
    return strtoul(mark + 1, NULL, 10);
}

/* A model of version 1 knows only its columns' numbers. They give the order if it holds as many
 * columns of the name as the new table, as far apart. */
static ew_status infer_order(const ew_sheet *sheet, const ew_panel_file *model,
                             const ew_vocabulary *wanted, ew_grid_column *column, ew_error *error) {
    ew_text shared, other;
    size_t number = number_in(wanted->name, &shared);
    uint32_t count = 0, held = 0, order = 0;
    const uint32_t *found = number ? find_namesakes(&sheet->header, shared, false, &count) : NULL;
    if (count == 0)
        return EW_OK;
    size_t all = (size_t)model->features + model->confounders + 1, least = number, most = number;
    for (size_t i = 0; i < all; i++) {
        size_t own = number_in(model->columns[i].name, &other);
        if (own && other.length == shared.length &&
            memcmp(other.start, shared.start, shared.length) == 0) {
            held++;
            order += own < number;
            least = own < least ? own : least;
            most = own > most ? own : most;
        }
    }
    if (held != count || count < 2 || found[count - 1] - found[0] != most - least)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has %u column%s named '%s', and this model of release 0.1.0 does not "
                       "say which is its '%s', column %zu of its own table. Give that column this "
                       "name in the file, or select again",
                       sheet->name.text, count, ew_plural(count), ew_show_text(shared).text,
                       ew_show(wanted->name).text, number);
    *column = ew_sheet_column(sheet, found[order]);
    return EW_OK;
}

ew_status ew_find_by_name(const ew_sheet *sheet, const ew_panel_file *model,
                          const ew_vocabulary *wanted, ew_grid_column *column, ew_error *error) {
    ew_namesake place = wanted->place;
    ew_text name = ew_text_of(wanted->name);
    uint32_t count;
    *column = (ew_grid_column){0};
    /* The file may have the numbered name itself, as a reduced table does. */
    const uint32_t *found = find_namesakes(&sheet->header, name, wanted->has_twin, &count);
    if (count == 1) {
        *column = ew_sheet_column(sheet, *found);
        return EW_OK;
    }
    if (count == 0 && place.count == 0)
        return infer_order(sheet, model, wanted, column, error);
    if (count == 0 && place.count > 1) {
        name.length = place.length;
        found = find_namesakes(&sheet->header, name, wanted->has_twin, &count);
    }
    if (count == 0)
        return EW_OK;
    if (count != place.count)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has %u column%s named '%s', and the model's table had %u, so they "
                       "cannot be matched by their order; give it the same ones",
                       sheet->name.text, count, ew_plural(count), ew_show_text(name).text,
                       place.count ? place.count : 1);
    *column = ew_sheet_column(sheet, found[place.order]);
    return EW_OK;
}

ew_status ew_find_anywhere(const ew_assembly *assembly, const ew_vocabulary *wanted,
                           ew_grid_column *column, ew_error *error) {
    *column = (ew_grid_column){0};
    for (size_t i = 0; i <= assembly->sheet_count && !column->grid; i++)
        EW_TRY(ew_find_by_name(i < assembly->sheet_count ? assembly->sheets[i] : &assembly->sheet,
                               assembly->model, wanted, column, error));
    return EW_OK;
}

ew_status ew_find_model_columns(ew_assembly *assembly, ew_error *error) {
    const ew_panel_file *model = assembly->model;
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
                   ? ew_find_by_name(&assembly->sheet, model, &model->columns[i], &column, error)
                   : ew_find_anywhere(assembly, &model->columns[i], &column, error));
        if (!column.grid)
            ew_tally_add(&missing, model->columns[i].name);
        else if (i < model->features)
            dataset->columns[i] = (uint32_t)column.index;
        else
            assembly->confounders[assembly->typing.confounder_count++] = column;
    }
    if (missing.count == 0)
        return EW_OK;
    return EW_FAIL(
        error, EW_BAD_INPUT, "%s lacks %zu column%s that the model needs: %s. Add or rename %s%s",
        assembly->sheet.name.text, missing.count, ew_plural(missing.count),
        ew_tally_list(&missing).text, missing.count == 1 ? "it" : "them",
        missing.count >= model->features && !assembly->sheet.flipped
            ? "; if the table holds a feature a row, give --transpose, and if it is long, --widen"
            : "");
}
