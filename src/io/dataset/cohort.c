/* Reads a new table in a model's terms: its columns by name, and its categories by their words. */
#include "io/dataset/dataset.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "table/naming/matching.h"

uint32_t ew_count_unnamed(const ew_assembly *assembly) {
    const ew_sheet *sheet = &assembly->sheet;
    uint32_t count = 0;
    /* LIBSVM numbers its columns itself, and leaves out those that are all zero. */
    if (strcasestr(sheet->format, "libsvm"))
        return 0;
    for (size_t index = 0; index < sheet->header.count; index++) {
        bool is_target = ew_column_is(assembly->typing.target, &sheet->grid, index);
        if (index == sheet->implied_target || (is_target && index == sheet->header.last))
            continue;
        if (!ew_header_is_made_up(&sheet->header, index))
            return 0;
        count++;
    }
    return count;
}

static bool teach_words(ew_coder *coder, const ew_model_column *column) {
    bool done = true;
    const char *stored = column->words;
    for (size_t i = 0; done && i < column->word_count; i++, stored += strlen(stored) + 1) {
        ew_text word = ew_text_of(stored);
        char *composed;
        done = ew_text_compose(&word, &composed) && ew_coder_teach(coder, word.start);
        free(composed);
    }
    return done;
}

/* Lists the values whose codes come after the model's `known` ones. */
static bool keep_unseen(ew_dataset *dataset, ew_grid_column column, const ew_coder *coder,
                        size_t known, ew_unseen_kind kind, const double *codes) {
    size_t first = dataset->unseen_count;
    for (size_t code = known; code < coder->count; code++) {
        ew_digits digits;
        ew_unseen_entry entry = {
            kind, ew_string_set_add(&dataset->texts, ew_text_of(ew_column_name(column))),
            ew_string_set_add(&dataset->texts,
                              ew_column_key(column, coder->first_rows[code], &digits)),
            0};
        if (entry.column == EW_NONE || entry.value == EW_NONE ||
            !EW_RESERVE(dataset->unseen, dataset->unseen_capacity, dataset->unseen_count + 1))
            return false;
        dataset->unseen[dataset->unseen_count++] = entry;
    }
    for (size_t row = 0; coder->count > known && row < dataset->table.rows; row++)
        if (codes[row] >= (double)known)
            dataset->unseen[first + (size_t)codes[row] - known].rows++;
    return true;
}

/* Writes a value for each row into the assembly's `exact`. */
static ew_status read_exactly(ew_assembly *assembly, ew_grid_column column,
                              const ew_model_column *model, ew_unseen_kind kind, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    ew_coder coder = {0};
    ew_status status = teach_words(&coder, model)
                           ? ew_column_recode(column, dataset->table.rows, &coder,
                                              kind == EW_UNSEEN_CLASS, assembly->exact, error)
                           : EW_FAIL_MEMORY(error);
    if (status == EW_OK &&
        !keep_unseen(dataset, column, &coder, model->word_count, kind, assembly->exact))
        status = EW_FAIL_MEMORY(error);
    ew_coder_free(&coder);
    return status;
}

static ew_status read_column(ew_assembly *assembly, ew_grid_column column,
                             const ew_model_column *model, ew_unseen_kind kind, float *values,
                             ew_error *error) {
    EW_TRY(read_exactly(assembly, column, model, kind, error));
    for (size_t row = 0; row < assembly->dataset->table.rows; row++)
        values[row] = (float)assembly->exact[row];
    return EW_OK;
}

static ew_status read_inputs(ew_assembly *assembly, ew_error *error) {
    const ew_named_model *model = assembly->model;
    ew_dataset *dataset = assembly->dataset;
    size_t rows = dataset->table.rows, missing = 0;
    bool sparse = assembly->sheet.grid.sparse != NULL;
    for (size_t i = 0; i < model->features; i++)
        sparse &= model->columns[i].word_count == 0;
    dataset->table.features = model->features;
    if (!(sparse ? ew_pack_sparse(assembly, false)
                 : (dataset->cells = calloc(rows * model->features + 1, sizeof *dataset->cells)) !=
                       NULL) ||
        !ew_allocate_confounders(assembly))
        return EW_FAIL_MEMORY(error);
    dataset->table.values = &dataset->cells->number;
    for (size_t i = sparse ? model->features : 0; i < model->features + model->confounders; i++) {
        bool feature = i < model->features;
        ew_grid_column column = feature ? ew_sheet_column(&assembly->sheet, dataset->columns[i])
                                        : assembly->confounders[i - model->features];
        float *values = feature ? &dataset->cells->number + i * rows
                                : dataset->confounder_values + (i - model->features) * rows;
        EW_TRY(read_column(assembly, column, &model->columns[i],
                           feature ? EW_UNSEEN_CATEGORY : EW_UNSEEN_SITE, values, error));
        for (size_t row = 0; row < rows; row++)
            missing += isnan(values[row]) ? 1 : 0;
    }
    if (missing)
        ew_note(&dataset->notes, "%zu value%s missing.", missing, missing == 1 ? " is" : "s are");
    return EW_OK;
}

/* The model's classes keep their codes, and unseen ones follow. */
static bool name_classes(ew_dataset *dataset, const ew_model_column *known, size_t first_unseen) {
    size_t count = known->word_count + dataset->unseen_count - first_unseen;
    uint32_t *texts = dataset->classes.texts = calloc(count + 1, sizeof *texts);
    const char *word = known->words;
    for (size_t i = 0; texts && i < count; i++) {
        texts[i] = i < known->word_count
                       ? ew_string_set_add(&dataset->texts, ew_text_of(word))
                       : dataset->unseen[first_unseen + i - known->word_count].value;
        if (texts[i] == EW_NONE)
            return false;
        word += i < known->word_count ? strlen(word) + 1 : 0;
    }
    dataset->table.classes = (uint32_t)count;
    return texts != NULL;
}

static ew_status read_target(ew_assembly *assembly, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    const ew_model_column *model =
        &assembly->model->columns[assembly->model->features + assembly->model->confounders];
    ew_grid_column target = assembly->typing.target;
    size_t rows = dataset->table.rows, first_unseen = dataset->unseen_count;
    dataset->classes.name = strdup(model->name);
    if (target.grid) {
        EW_TRY(read_exactly(assembly, target, model, EW_UNSEEN_CLASS, error));
        dataset->table.target = dataset->target = calloc(rows, sizeof(double));
    }
    if (!dataset->classes.name || (target.grid && !dataset->target) ||
        !name_classes(dataset, model, first_unseen))
        return EW_FAIL_MEMORY(error);
    if (target.grid)
        memcpy(dataset->target, assembly->exact, rows * sizeof *dataset->target);
    if (!target.grid)
        ew_note(&dataset->notes,
                "There is no column '%s', so the predictions are not scored; --target or --labels "
                "names one.",
                ew_show(model->name).text);
    return EW_OK;
}

/* The model's own target and confounders stood in the options only so that they were read exactly.
 */
static ew_status settle_request(const ew_assembly *assembly, ew_read_request *request,
                                ew_error *error) {
    const ew_named_model *model = assembly->model;
    ew_read_options *options = &request->options;
    const ew_model_column *target = &model->columns[model->features + model->confounders];
    if (options->target == target->name) {
        ew_grid_column found;
        EW_TRY(ew_find_anywhere(assembly, target, &found, error));
        bool outranked = assembly->label_count > 0 && found.grid == &assembly->sheet.grid;
        options->target = found.grid && !outranked ? ew_column_name(found) : NULL;
    }
    options->without_target = !assembly->label_count;
    options->adjust = NULL;
    return EW_OK;
}

/* The model's features stay what they are, and its numbers show which rows resemble each other. */
static ew_status find_other_kinds(ew_assembly *assembly, ew_error *error) {
    const uint32_t *columns = assembly->dataset->columns;
    ew_typed_grid *table = &assembly->typing.table;
    for (size_t i = 0; i < assembly->model->features; i++)
        assembly->sheet.flags[columns[i]] |= EW_KEPT;
    EW_TRY(ew_find_kinds(&assembly->typing, table, error));
    for (size_t i = 0; i < assembly->model->features; i++)
        if (table->kinds[columns[i]] != EW_KIND_NUMBERS)
            table->kinds[columns[i]] = EW_KIND_ROLE;
    return EW_OK;
}

/* Groups widen the intervals. Only a target without gaps can show a nested column. */
static ew_status find_groups(ew_assembly *assembly, ew_error *error) {
    const ew_dataset *dataset = assembly->dataset;
    bool complete = true;
    for (size_t row = 0; row < dataset->table.rows; row++)
        complete &= !isnan(dataset->target[row]);
    assembly->typing.values = complete ? dataset->target : NULL;
    assembly->typing.classes = complete ? dataset->table.classes : 0;
    ew_status status = ew_make_groups(assembly, error);
    assembly->typing.values = NULL;
    return status;
}

ew_status ew_assemble_for_model(ew_assembly *assembly, ew_read_request *request, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    ew_sheet *sheet = &assembly->sheet;
    EW_TRY(ew_frozen_describe(assembly->model->frozen, &assembly->facts, error));
    if (request->options.event && assembly->facts.task != EW_TASK_SURVIVAL)
        return EW_FAIL(error, EW_BAD_INPUT, "the model is not of survival; leave --event out");
    EW_TRY(settle_request(assembly, request, error));
    EW_TRY(ew_assign_roles(assembly, error));
    EW_TRY(ew_check_unnamed(sheet->name.text, assembly->model, ew_count_unnamed(assembly), error));
    EW_TRY(ew_find_model_columns(assembly, error));
    EW_TRY(find_other_kinds(assembly, error));
    EW_TRY(ew_join_sheets(assembly, error));
    size_t rows = dataset->table.rows = sheet->rows;
    EW_TRY(ew_keep_all_rows(&assembly->typing, error));
    assembly->exact = calloc(rows, sizeof *assembly->exact);
    if (!assembly->exact)
        return EW_FAIL_MEMORY(error);
    EW_TRY(read_target(assembly, error));
    EW_TRY(ew_make_events(assembly, error));
    if (assembly->facts.task == EW_TASK_SURVIVAL && dataset->target && !dataset->events)
        ew_note(&dataset->notes,
                "There is no column of events, so the risks are not scored; --event names one.");
    if (dataset->events)
        EW_TRY(ew_check_times(&assembly->typing, error));
    EW_TRY(read_inputs(assembly, error));
    if (dataset->target)
        EW_TRY(find_groups(assembly, error));
    EW_TRY(ew_keep_row_names(assembly, error));
    ew_note(&dataset->summary, "Read %zu row%s from %s (%s), and found the model's %u column%s.",
            rows, ew_plural(rows), sheet->name.text, sheet->format, assembly->model->features,
            ew_plural(assembly->model->features));
    dataset->header = sheet->header;
    sheet->header = (ew_header){0};
    return EW_OK;
}
