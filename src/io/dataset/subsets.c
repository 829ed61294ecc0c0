/* Lists of features by name. */
#include "io/dataset/dataset.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "io/csv_cell.h"

static ew_status find_feature(const ew_dataset *dataset, const char *name, const char *context,
                              uint32_t *feature, ew_error *error) {
    uint32_t column;
    EW_TRY(ew_header_require(&dataset->header, ew_csv_unguard(ew_text_of(name)).start, context,
                             &column, error));
    const uint32_t *found = bsearch(&column, dataset->columns, dataset->table.features,
                                    sizeof column, ew_compare_indices);
    if (!found)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: the column '%s' is not a feature: it is the target, the groups or a "
                       "confounder, or "
                       "was left out",
                       context, ew_show(ew_header_name(&dataset->header, column)).text);
    *feature = (uint32_t)(found - dataset->columns);
    return EW_OK;
}

/* Writes the named features, ascending and without repeats. There must be room for every name. */
static ew_status find_all(const ew_dataset *dataset, const ew_fields *names, const char *context,
                          uint32_t *features, size_t *count, ew_error *error) {
    size_t found = 0;
    for (size_t i = 0; i < names->count; i++)
        if (*ew_fields_at(names, i))
            EW_TRY(
                find_feature(dataset, ew_fields_at(names, i), context, &features[found++], error));
    qsort(features, found, sizeof *features, ew_compare_indices);
    *count = 0;
    for (size_t i = 0; i < found; i++)
        if (i == 0 || features[i] != features[i - 1])
            features[(*count)++] = features[i];
    return EW_OK;
}

/* Sets marks[feature] for each feature that an entry of --keep stands for. */
static ew_status mark_features(const ew_dataset *dataset, const char *name, uint32_t *marks,
                               ew_error *error) {
    uint32_t found = ew_header_find(&dataset->header, name);
    bool any = false;
    for (size_t feature = 0; found >= EW_SEVERAL && feature < dataset->table.features; feature++)
        if (ew_header_covers(&dataset->header, dataset->columns[feature], name, found)) {
            marks[feature] = 1;
            any = true;
        }
    if (any)
        return EW_OK;
    if (found == EW_NONE && strchr(name, '*') && ew_csv_unguard(ew_text_of(name)).start == name)
        return EW_FAIL(error, EW_BAD_INPUT, "--keep: no feature matches '%s'", ew_show(name).text);
    uint32_t feature;
    EW_TRY(find_feature(dataset, name, "--keep", &feature, error));
    marks[feature] = 1;
    return EW_OK;
}

/* `features` starts as a zero for each feature, and ends as the list. */
static ew_status find_kept(const ew_dataset *dataset, const ew_fields *names, uint32_t *features,
                           size_t *count, ew_error *error) {
    for (size_t i = 0; i < names->count; i++)
        if (*ew_fields_at(names, i))
            EW_TRY(mark_features(dataset, ew_fields_at(names, i), features, error));
    for (uint32_t feature = 0; feature < dataset->table.features; feature++)
        if (features[feature])
            features[(*count)++] = feature;
    return EW_OK;
}

ew_status ew_dataset_find_features(const ew_dataset *dataset, const char *list, uint32_t **features,
                                   size_t *count, ew_error *error) {
    *features = NULL;
    *count = 0;
    ew_fields names = {0};
    ew_status status = ew_fields_split_list(&names, list, error);
    if (status == EW_OK)
        status = ew_fields_compose(&names, error);
    if (status == EW_OK) {
        *features = calloc(dataset->table.features, sizeof **features);
        status =
            *features ? find_kept(dataset, &names, *features, count, error) : EW_FAIL_MEMORY(error);
    }
    ew_fields_free(&names);
    if (status != EW_OK) {
        free(*features);
        *features = NULL;
    }
    return status;
}

static ew_status read_subsets(ew_input *input, const ew_dataset *dataset, ew_fields *names,
                              ew_subset_list *subsets, ew_error *error) {
    size_t start_capacity = 0;
    size_t feature_capacity = 0;
    size_t used = 0;
    EW_TRY(ew_input_decode(input, dataset->encoding, error));
    EW_TRY(ew_input_start_text(input, error));
    for (;;) {
        ew_text line;
        EW_TRY(ew_input_line(input, &line, error));
        if (!line.start)
            break;
        EW_TRY(ew_fields_split(names, line, ',', input, error));
        EW_TRY(ew_fields_compose(names, error));
        if (ew_fields_filled(names) == 0)
            continue;
        if (!EW_RESERVE(subsets->starts, start_capacity, subsets->count + 2) ||
            !EW_RESERVE(subsets->features, feature_capacity, used + names->count))
            return EW_FAIL_MEMORY(error);
        char context[sizeof input->name.text + 32];
        snprintf(context, sizeof context, "%s, line %zu", input->name.text, input->line);
        size_t count;
        EW_TRY(find_all(dataset, names, context, subsets->features + used, &count, error));
        subsets->starts[subsets->count] = used;
        subsets->starts[++subsets->count] = used += count;
    }
    if (subsets->count == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s lists no subsets; write one a line, as names separated by commas",
                       input->name.text);
    return EW_OK;
}

ew_status ew_subset_list_read(const char *path, const ew_dataset *dataset, ew_subset_list *subsets,
                              ew_error *error) {
    *subsets = (ew_subset_list){0};
    ew_input input;
    ew_fields names = {0};
    ew_status status = ew_input_open(&input, path, error);
    if (status == EW_OK)
        status = read_subsets(&input, dataset, &names, subsets, error);
    ew_input_close(&input);
    ew_fields_free(&names);
    if (status != EW_OK)
        ew_subset_list_free(subsets);
    return status;
}

void ew_subset_list_free(ew_subset_list *subsets) {
    free(subsets->starts);
    free(subsets->features);
    *subsets = (ew_subset_list){0};
}
