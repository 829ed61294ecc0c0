#include "io/dataset/dataset.h"

#include <malloc.h>
#include <stdlib.h>

#include "io/readers/reader.h"

static ew_status name_classes(ew_assembly *assembly, ew_error *error) {
    const ew_typing *typing = &assembly->typing;
    ew_captions *classes = &assembly->dataset->classes;
    classes->name = strdup(ew_column_name(typing->target));
    assembly->dataset->target_place =
        ew_header_namesake(&ew_sheet_of(typing->target)->header, typing->target.index);
    classes->texts = typing->classes ? calloc(typing->classes, sizeof *classes->texts) : NULL;
    if (!classes->name || (typing->classes && !classes->texts))
        return EW_FAIL_MEMORY(error);
    for (size_t code = 0; code < typing->classes; code++) {
        ew_digits digits;
        const char *text = ew_label_text(typing->target, typing->class_rows[code], &digits);
        classes->texts[code] = ew_string_set_add(&assembly->dataset->texts, ew_text_of(text));
        if (classes->texts[code] == EW_NONE)
            return EW_FAIL_MEMORY(error);
    }
    return EW_OK;
}

static ew_status make_target(ew_assembly *assembly, ew_error *error) {
    ew_typing *typing = &assembly->typing;
    ew_table *table = &assembly->dataset->table;
    bool needed = !assembly->sheet.request->options.without_target;
    EW_TRY(needed ? ew_type_target(typing, error) : ew_keep_all_rows(typing, error));
    table->rows = typing->rows;
    table->classes = typing->classes;
    if (!needed && typing->target.grid)
        ew_note(typing->notes, "Left out the target '%s', as none is needed.",
                ew_show(ew_column_name(typing->target)).text);
    return needed ? name_classes(assembly, error) : EW_OK;
}

static ew_status read_label_sheet(const char *path, ew_sheet *sheet, ew_error *error) {
    const char *encoding = sheet->request->encoding;
    ew_status status = ew_read_sheet(path, sheet, error);
    if (status != EW_BAD_INPUT || !encoding || !error)
        return status;
    ew_error cause = *error;
    return EW_FAIL(
        error, status,
        "%.700s (it was read as %.40s; --encoding '%.40s,UTF-8' gives the sample sheets their own)",
        cause.message, ew_show(encoding).text, ew_show(encoding).text);
}

/* They go first: they are small, so a fault in them shows at once, and they choose the samples.
 * Each finds out its own format, and borrows the missing codes. */
static ew_status read_labels(ew_assembly *assembly, const char *table, ew_id_columns *ids,
                             ew_error *error) {
    const ew_read_request *request = assembly->sheet.request;
    const ew_read_options *options = &request->options;
    size_t count = options->labels != NULL, pipes = strcmp(table, "-") == 0;
    for (const char *const *more = options->more_labels; count && more && *more; more++)
        count++;
    assembly->labels = calloc(count + 1, sizeof *assembly->labels);
    assembly->label_requests = calloc(count + 1, sizeof *assembly->label_requests);
    assembly->sheets = calloc(count + 1, sizeof(ew_sheet *));
    assembly->label_rows = calloc(count + 1, sizeof *assembly->label_rows);
    assembly->typing.sheets = calloc(count + 1, sizeof *assembly->typing.sheets);
    if (!assembly->labels || !assembly->label_requests || !assembly->sheets ||
        !assembly->label_rows || !assembly->typing.sheets)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        const char *path = i == 0 ? options->labels : options->more_labels[i - 1];
        if ((pipes += strcmp(path, "-") == 0) > 1)
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "the table and --labels cannot both be standard input; name a file for one");
        assembly->label_requests[i] =
            (ew_read_request){.options = {.target = options->target, .group = options->group},
                              .for_labels = true,
                              .encoding = ew_request_encoding(request, i + 1),
                              .missing = request->missing,
                              .missing_numbers = request->missing_numbers,
                              .missing_number_count = request->missing_number_count};
        ew_sheet *sheet = assembly->sheets[i] = &assembly->labels[i];
        ew_sheet_start(sheet, path, &assembly->label_requests[i], assembly->sheet.notes);
        assembly->sheet_count = assembly->label_count = i + 1;
        EW_TRY(read_label_sheet(path, sheet, error));
        EW_TRY(ew_find_sample_ids(assembly, sheet, ids, error));
    }
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++)
        if (!ew_is_row_index(ids->columns[i]) && !options->widen)
            ids->columns[kept++] = ids->columns[i];
    ids->count = kept;
    return EW_OK;
}

static ew_status read_sheets(ew_assembly *assembly, const char *path, ew_read_request *request,
                             ew_error *error) {
    ew_id_columns ids = {0};
    EW_TRY(read_labels(assembly, path, &ids, error));
    for (size_t i = 0; i < ids.count; i++) {
        for (size_t row = 0; row < ids.columns[i].grid->rows; row++) {
            ew_digits digits;
            ew_text id = ew_text_of(ew_column_text(ids.columns[i], row, &digits));
            if (id.length > 0 && ew_string_set_add(&request->id_texts, id) == EW_NONE)
                return EW_FAIL_MEMORY(error);
        }
    }
    request->sample_ids = ids.columns;
    request->sample_id_count = ids.count;
    ew_status status = ew_read_sheet(path, &assembly->sheet, error);
    request->sample_ids = NULL;
    request->sample_id_count = 0;
    EW_TRY(status);
    if (assembly->sheet.annotations)
        assembly->sheets[assembly->sheet_count++] = assembly->sheet.annotations;
    const char *encoding = ew_request_encoding(request, assembly->label_count + 1);
    if (encoding && !(assembly->dataset->encoding = strdup(encoding)))
        return EW_FAIL_MEMORY(error);
    return request->options.widen ? ew_widen_sheet(&assembly->sheet, error) : EW_OK;
}

static ew_status assemble(ew_assembly *assembly, const char *path, ew_read_request *request,
                          ew_error *error) {
    EW_TRY(read_sheets(assembly, path, request, error));
    if (assembly->model)
        return ew_assemble_for_model(assembly, request, error);
    EW_TRY(ew_assign_roles(assembly, error));
    EW_TRY(ew_refuse_long_table(assembly, error));
    EW_TRY(ew_find_kinds(&assembly->typing, &assembly->typing.table, error));
    EW_TRY(ew_join_sheets(assembly, error));
    EW_TRY(make_target(assembly, error));
    EW_TRY(ew_make_groups(assembly, error));
    assembly->dataset->table.target = assembly->dataset->target = assembly->typing.values;
    assembly->typing.values = NULL;
    EW_TRY(ew_make_events(assembly, error));
    EW_TRY(ew_make_confounders(assembly, error));
    const char *missing = request->options.missing;
    if (missing && ew_text_is_utf8(ew_text_of(missing)) &&
        !(assembly->dataset->missing = strdup(missing)))
        return EW_FAIL_MEMORY(error);
    assembly->dataset->unnamed_columns = ew_count_unnamed(assembly);
    if (assembly->typing.target.grid && assembly->typing.target.grid != &assembly->sheet.grid) {
        const char *name = ew_column_name(assembly->typing.target);
        assembly->dataset->unnamed_labels = ew_is_digit(name[name[0] == 'x']);
    }
    return ew_make_features(assembly, error);
}

static ew_status read_into(ew_dataset *dataset, const char *path, ew_read_request *request,
                           const ew_named_model *model, ew_error *error) {
    ew_string_set model_names = {0};
    bool listed = true;
    for (size_t i = 0; model && i < model->features; i++)
        listed &= ew_string_set_add(&model_names, ew_text_of(model->columns[i].name)) != EW_NONE;
    request->model_names = model ? &model_names : NULL;
    ew_assembly assembly = {.dataset = dataset, .model = model};
    assembly.typing = (ew_typing){.table.grid = &assembly.sheet.grid,
                                  .task = request->classification == EW_YES ? EW_TASK_CLASSIFICATION
                                          : request->classification == EW_NO ? EW_TASK_REGRESSION
                                                                             : EW_TASK_AUTO,
                                  .min_class_rows = request->options.min_class_rows,
                                  .for_model = model != NULL,
                                  .notes = &dataset->notes,
                                  .remarks = &dataset->notes};
    ew_sheet_start(&assembly.sheet, path, request, &dataset->notes);
    ew_status status = listed ? assemble(&assembly, path, request, error) : EW_FAIL_MEMORY(error);
    if (status == EW_OK && (dataset->summary.lost || dataset->notes.lost))
        status = EW_FAIL_MEMORY(error);
    ew_sheet_free(&assembly.sheet);
    for (size_t i = 0; i < assembly.label_count; i++)
        ew_sheet_free(&assembly.labels[i]);
    for (size_t i = 0; i < assembly.sheet_count; i++)
        free(assembly.label_rows[i]);
    free(assembly.labels);
    free(assembly.label_requests);
    free((void *)assembly.sheets);
    free((void *)assembly.label_rows);
    request->model_names = NULL;
    ew_string_set_free(&model_names);
    free(assembly.exact);
    ew_typing_free(&assembly.typing);
    free(assembly.typing.sheets);
    free(assembly.confounders);
    return status;
}

ew_status ew_read_dataset(const char *path, const ew_read_options *options,
                          const ew_named_model *model, ew_dataset **dataset, ew_error *error) {
    *dataset = calloc(1, sizeof **dataset);
    if (!*dataset)
        return EW_FAIL_MEMORY(error);
    ew_read_request request;
    ew_status status = ew_request_make(&request, options, error);
    if (status == EW_OK)
        status = read_into(*dataset, path, &request, model, error);
    ew_request_free(&request);
    if (status != EW_OK) {
        ew_dataset_free(*dataset);
        *dataset = NULL;
    }
#ifdef __GLIBC__
    /* Buffers for very long lines would otherwise stay resident through the whole search. */
    malloc_trim(0);
#endif
    return status;
}

ew_status ew_dataset_read(const char *path, const ew_read_options *options, ew_dataset **dataset,
                          ew_error *error) {
    return ew_read_dataset(path, options, NULL, dataset, error);
}

static void free_vocabularies(ew_vocabulary *all, size_t count) {
    for (size_t i = 0; all && i < count; i++) {
        free(all[i].name);
        ew_string_set_free(&all[i].words);
    }
    free(all);
}

static void free_captions(ew_captions *captions) {
    free(captions->name);
    free(captions->texts);
}

void ew_dataset_free(ew_dataset *dataset) {
    if (!dataset)
        return;
    free(dataset->cells);
    free(dataset->starts);
    free(dataset->value_rows);
    free(dataset->encoding);
    free(dataset->levels);
    free(dataset->target);
    free(dataset->groups);
    free(dataset->events);
    free(dataset->file_rows);
    free(dataset->event_column);
    free(dataset->event_name);
    ew_header_clear(&dataset->header);
    free(dataset->columns);
    free(dataset->first_level);
    free(dataset->level_texts);
    ew_string_set_free(&dataset->texts);
    free_captions(&dataset->row_names);
    free_captions(&dataset->group_names);
    free_captions(&dataset->classes);
    ew_string_set_free(&dataset->summary.sentences);
    ew_string_set_free(&dataset->notes.sentences);
    free(dataset->confounder_values);
    free(dataset->confounder_levels);
    free_vocabularies(dataset->confounder_words, dataset->confounders.features);
    free(dataset->missing);
    free(dataset->unseen);
    free(dataset);
}

const ew_table *ew_dataset_table(const ew_dataset *dataset) {
    return &dataset->table;
}

const char *ew_dataset_feature_name(const ew_dataset *dataset, size_t feature) {
    if (feature >= dataset->table.features)
        return NULL;
    return ew_header_name(&dataset->header, dataset->columns[feature]);
}

const char *ew_dataset_target_name(const ew_dataset *dataset) {
    return dataset->classes.name;
}

const char *ew_dataset_class_name(const ew_dataset *dataset, uint32_t class_code) {
    if (class_code >= dataset->table.classes)
        return NULL;
    return ew_string_set_at(&dataset->texts, dataset->classes.texts[class_code]);
}

const char *ew_dataset_confounder_name(const ew_dataset *dataset, size_t confounder) {
    return confounder < dataset->confounders.features ? dataset->confounder_words[confounder].name
                                                      : NULL;
}

const char *ew_dataset_row_name(const ew_dataset *dataset, size_t row) {
    if (!dataset->row_names.texts || row >= dataset->table.rows)
        return NULL;
    return ew_string_set_at(&dataset->texts, dataset->row_names.texts[row]);
}

const char *ew_dataset_group_name(const ew_dataset *dataset, size_t row) {
    if (!dataset->group_names.texts || row >= dataset->table.rows)
        return NULL;
    return ew_string_set_at(&dataset->texts, dataset->group_names.texts[row]);
}

const char *ew_dataset_group_column(const ew_dataset *dataset) {
    return dataset->group_names.name;
}

bool ew_dataset_unseen(const ew_dataset *dataset, size_t index, ew_unseen *unseen) {
    if (index >= dataset->unseen_count)
        return false;
    const ew_unseen_entry *entry = &dataset->unseen[index];
    *unseen = (ew_unseen){.kind = entry->kind,
                          .column = ew_string_set_at(&dataset->texts, entry->column),
                          .value = ew_string_set_at(&dataset->texts, entry->value),
                          .rows = entry->rows};
    return true;
}

const char *ew_dataset_note(const ew_dataset *dataset, size_t index) {
    const ew_string_set *summary = &dataset->summary.sentences;
    const ew_string_set *notes = &dataset->notes.sentences;
    if (index < summary->count)
        return ew_string_set_at(summary, index);
    index -= summary->count;
    return index < notes->count ? ew_string_set_at(notes, index) : NULL;
}
