/* Reads a new table in a model's terms: its columns by name, and its categories by their words. */
#include "io/dataset/dataset.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "io/array.h"
#include "io/csv_cell.h"

uint32_t ew_count_unnamed(const ew_assembly *assembly) {
    const ew_sheet *sheet = &assembly->sheet;
    uint32_t count = 0;
    /* LIBSVM numbers its columns itself, and leaves out those that are all zero. */
    if (strcasestr(sheet->format, "libsvm"))
        return 0;
    for (size_t index = 0; index < sheet->header.count; index++) {
        char made_up[24];
        snprintf(made_up, sizeof made_up, "x%zu", index + 1);
        bool is_target = assembly->target.sheet == sheet && assembly->target.index == index;
        if (index == sheet->implied_target || (is_target && index == sheet->header.last))
            continue;
        if (strcmp(made_up, ew_header_name(&sheet->header, index)) != 0)
            return 0;
        count++;
    }
    return count;
}

/* Never by number: a feature may be called 7. */
static ew_column find_by_name(const ew_sheet *sheet, const ew_vocabulary *wanted) {
    const ew_header *header = &sheet->header;
    uint32_t index = ew_string_set_find(&header->names, ew_text_of(wanted->name));
    if (index == EW_NONE && !wanted->has_twin)
        index = ew_string_set_find_like(&header->names, ew_text_of(wanted->name));
    uint32_t column = index < EW_SEVERAL ? header->column_of[index] : EW_NONE;
    return column < EW_SEVERAL ? (ew_column){sheet, column, NULL} : (ew_column){0};
}

static ew_status find_columns(ew_assembly *assembly, ew_error *error) {
    const ew_panel_file *model = assembly->model;
    ew_dataset *dataset = assembly->dataset;
    dataset->columns = calloc(model->features, sizeof *dataset->columns);
    assembly->confounders = calloc(model->confounders + 1, sizeof *assembly->confounders);
    if (!dataset->columns || !assembly->confounders)
        return EW_FAIL_MEMORY(error);
    ew_tally missing = {0};
    for (size_t i = 0; i < model->features + model->confounders; i++) {
        ew_column column = {0};
        if (i >= model->features)
            column = find_by_name(&assembly->labels, &model->columns[i]);
        if (!column.sheet)
            column = find_by_name(&assembly->sheet, &model->columns[i]);
        if (!column.sheet)
            ew_tally_add(&missing, model->columns[i].name);
        else if (i < model->features)
            dataset->columns[i] = (uint32_t)column.index;
        else
            assembly->confounders[assembly->confounder_count++] = column;
    }
    if (missing.count == 0)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s lacks %zu column%s that the model needs, or has several of that name: %s. "
                   "Add or rename %s%s",
                   assembly->sheet.name.text, missing.count, ew_plural(missing.count),
                   ew_tally_list(&missing).text, missing.count == 1 ? "it" : "them",
                   missing.count >= model->features && !assembly->sheet.flipped
                       ? "; if the table holds a feature a row, give --transpose"
                       : "");
}

/* Names that are made up from places match only if the places do. */
static ew_status check_places(const ew_assembly *assembly, ew_error *error) {
    uint32_t before = assembly->model->unnamed_columns, now = ew_count_unnamed(assembly);
    if (!before || !now || before == now)
        return EW_OK;
    return EW_FAIL(
        error, EW_BAD_INPUT,
        "%s has %u columns without names, and the model's table had %u, so they cannot be "
        "matched; give it the same columns in the same order",
        assembly->sheet.name.text, now, before);
}

/* The model's words as ew_plain_word gives them, and then those that are new. */
typedef struct coder {
    ew_string_set words;
    size_t known, first_unseen;
    ew_unseen_kind kind;
} coder;

static bool start_coder(coder *work, const ew_vocabulary *model) {
    for (work->known = 0; work->known < model->words.count; work->known++) {
        const char *word = ew_string_set_at(&model->words, work->known);
        ew_digits digits;
        uint32_t code = ew_string_set_add(&work->words, ew_plain_word(word, &digits));
        if (code < work->known) /* two spellings of a number that training kept apart */
            code = ew_string_set_add(&work->words, ew_text_of(word));
        if (code != work->known)
            return false;
    }
    return true;
}

/* A word in another letter case, or a class with a final full stop, is the known one. */
static uint32_t find_word(const coder *work, ew_text word) {
    uint32_t code = ew_string_set_find(&work->words, word);
    if (code == EW_NONE && word.length > 1)
        code = ew_string_set_find_like(&work->words, word);
    if (code == EW_NONE && work->kind == EW_UNSEEN_CLASS && word.length > 1 &&
        word.start[word.length - 1] == '.')
        code = ew_string_set_find_like(&work->words, (ew_text){word.start, word.length - 1});
    return code < EW_SEVERAL ? code : EW_NONE;
}

/* EW_NONE without memory. */
static uint32_t code_word(ew_dataset *dataset, coder *work, ew_column column, const char *text) {
    ew_digits digits;
    ew_text word = ew_plain_word(text, &digits);
    uint32_t code = find_word(work, word);
    if (code == EW_NONE) {
        ew_unseen_entry entry = {
            work->kind, ew_string_set_add(&dataset->texts, ew_text_of(ew_column_name(column))),
            ew_string_set_add(&dataset->texts, word), 0};
        code = ew_string_set_add(&work->words, word);
        if (code == EW_NONE || entry.column == EW_NONE || entry.value == EW_NONE ||
            !EW_RESERVE(dataset->unseen, dataset->unseen_capacity, dataset->unseen_count + 1))
            return EW_NONE;
        dataset->unseen[dataset->unseen_count++] = entry;
    }
    if (code >= work->known)
        dataset->unseen[work->first_unseen + code - work->known].rows++;
    return code;
}

static ew_status read_column(ew_assembly *assembly, ew_column column, const ew_vocabulary *model,
                             ew_unseen_kind kind, float *values, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    if (model->words.count == 0)
        return ew_read_numbers(assembly, column, "since the model was trained on numbers here",
                               values, error);
    coder work = {.first_unseen = dataset->unseen_count, .kind = kind};
    bool done = start_coder(&work, model);
    for (size_t row = 0; done && row < dataset->table.rows; row++) {
        ew_digits digits;
        const char *text = ew_column_text(column, row, &digits);
        uint32_t code = *text ? code_word(dataset, &work, column, text) : 0;
        values[row] = *text ? (float)code : NAN;
        done = code != EW_NONE;
    }
    ew_string_set_free(&work.words);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status read_inputs(ew_assembly *assembly, ew_error *error) {
    const ew_panel_file *model = assembly->model;
    ew_dataset *dataset = assembly->dataset;
    size_t rows = dataset->table.rows, missing = 0;
    dataset->cells = calloc(rows * model->features, sizeof *dataset->cells);
    if (!dataset->cells || !ew_allocate_confounders(assembly))
        return EW_FAIL_MEMORY(error);
    dataset->table.values = &dataset->cells->number;
    dataset->table.features = model->features;
    for (size_t i = 0; i < model->features + model->confounders; i++) {
        bool feature = i < model->features;
        ew_column column = feature ? (ew_column){&assembly->sheet, dataset->columns[i], NULL}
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
static bool name_classes(ew_dataset *dataset, const ew_string_set *known, size_t first_unseen) {
    size_t count = known->count + dataset->unseen_count - first_unseen;
    uint32_t *texts = dataset->classes.texts = calloc(count + 1, sizeof *texts);
    for (size_t i = 0; texts && i < count; i++) {
        texts[i] = i < known->count
                       ? ew_string_set_add(&dataset->texts, ew_text_of(ew_string_set_at(known, i)))
                       : dataset->unseen[first_unseen + i - known->count].value;
        if (texts[i] == EW_NONE)
            return false;
    }
    dataset->table.classes = (uint32_t)count;
    return texts != NULL;
}

static ew_status read_target(ew_assembly *assembly, float *scratch, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    const ew_vocabulary *model =
        &assembly->model->columns[assembly->model->features + assembly->model->confounders];
    ew_column target = assembly->target;
    size_t rows = dataset->table.rows, first_unseen = dataset->unseen_count;
    dataset->classes.name = strdup(model->name);
    if (target.sheet) {
        EW_TRY(read_column(assembly, target, model, EW_UNSEEN_CLASS, scratch, error));
        dataset->table.target = dataset->target = calloc(rows, sizeof(double));
    }
    if (!dataset->classes.name || (target.sheet && !dataset->target) ||
        !name_classes(dataset, &model->words, first_unseen))
        return EW_FAIL_MEMORY(error);
    for (size_t row = 0; target.sheet && row < rows; row++) {
        double exact = ew_sheet_value(target.sheet, ew_column_cell(target, row));
        dataset->target[row] = model->words.count || isnan(exact) ? scratch[row] : exact;
    }
    if (!target.sheet)
        ew_note(&dataset->notes,
                "There is no column '%s', so the predictions are not scored; --target or --labels "
                "names one.",
                ew_show(model->name).text);
    return EW_OK;
}

/* The model's own target and confounders stood in the options only so that they were read exactly.
 */
static void settle_request(const ew_assembly *assembly, ew_request *request) {
    const ew_panel_file *model = assembly->model;
    ew_read_options *options = &request->options;
    const ew_vocabulary *target = &model->columns[model->features + model->confounders];
    if (options->target == target->name &&
        !find_by_name(options->labels ? &assembly->labels : &assembly->sheet, target).sheet)
        options->target = NULL;
    options->without_target = !options->labels;
    options->adjust = NULL;
}

ew_status ew_assemble_for_model(ew_assembly *assembly, ew_request *request, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    ew_sheet *sheet = &assembly->sheet;
    settle_request(assembly, request);
    EW_TRY(ew_assign_roles(assembly, error));
    EW_TRY(check_places(assembly, error));
    EW_TRY(find_columns(assembly, error));
    EW_TRY(ew_find_kinds(assembly, error));
    for (size_t i = 0; i < assembly->model->features; i++)
        assembly->kinds[dataset->columns[i]] = EW_KIND_ROLE;
    if (request->options.labels)
        EW_TRY(ew_join_labels(assembly, error));
    size_t rows = dataset->table.rows = sheet->rows;
    assembly->kept = calloc(rows, sizeof *assembly->kept);
    float *scratch = calloc(rows, sizeof *scratch);
    for (uint32_t row = 0; assembly->kept && row < rows; row++)
        assembly->kept[row] = row;
    ew_status status =
        assembly->kept && scratch ? read_target(assembly, scratch, error) : EW_FAIL_MEMORY(error);
    free(scratch);
    EW_TRY(status);
    EW_TRY(read_inputs(assembly, error));
    if (dataset->target)
        EW_TRY(ew_make_groups(assembly, error));
    EW_TRY(ew_keep_row_names(assembly, error));
    ew_note(&dataset->summary, "Read %zu row%s from %s (%s), and found the model's %u column%s.",
            rows, ew_plural(rows), sheet->name.text, sheet->format, assembly->model->features,
            ew_plural(assembly->model->features));
    dataset->header = sheet->header;
    sheet->header = (ew_header){0};
    return EW_OK;
}

/* The confounders and the columns of categories, as an option lists them. NULL without memory. */
static char *list_exact(const ew_panel_file *model) {
    char *list = NULL;
    size_t size;
    FILE *stream = open_memstream(&list, &size);
    for (size_t i = 0; stream && i < model->features + model->confounders; i++) {
        if (model->columns[i].words.count || i >= model->features) {
            ew_csv_write_text(stream, model->columns[i].name);
            putc(',', stream);
        }
    }
    if (stream && fclose(stream) == 0)
        return list;
    free(list);
    return NULL;
}

ew_status ew_dataset_read_for_panel(const char *path, const ew_read_options *options,
                                    const ew_panel_file *file, ew_dataset **dataset,
                                    ew_error *error) {
    ew_read_options own = options ? *options : (ew_read_options){0};
    char *exact = list_exact(file);
    own.without_target = !own.target;
    own.target = own.target ? own.target : file->columns[file->features + file->confounders].name;
    own.adjust = exact;
    if (!own.missing && *file->missing)
        own.missing = file->missing;
    own.task = own.ignore = own.categorical = NULL;
    *dataset = NULL;
    ew_status status =
        exact ? ew_read_dataset(path, &own, file, dataset, error) : EW_FAIL_MEMORY(error);
    free(exact);
    return status;
}
