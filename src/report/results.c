#include "report/results.h"

#include "base/error.h"

/* A band goes by its first and last column. */
ew_status ew_name_selection(const ew_dataset *dataset, const ew_grouping *grouping,
                            const ew_selection *selection, ew_named_selection *named,
                            ew_error *error) {
    *named = (ew_named_selection){.dataset = dataset, .selection = selection};
    if (grouping)
        named->grouping = *grouping;
    ew_feature_groups bands = selection->bands;
    if (!bands.count)
        return EW_OK;
    const char **names = ew_arena_allocate(&named->memory, bands.count, sizeof *names);
    if (!names)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < bands.count; i++) {
        const char *first = ew_dataset_feature_name(dataset, bands.features[bands.starts[i]]),
                   *last =
                       ew_dataset_feature_name(dataset, bands.features[bands.starts[i + 1] - 1]);
        names[i] = bands.starts[i + 1] - bands.starts[i] == 1
                       ? first
                       : ew_arena_format(&named->memory, "%s to %s", first, last);
        if (!names[i])
            return EW_FAIL_MEMORY(error);
    }
    named->grouping = (ew_grouping){.groups = bands, .names = names};
    return EW_OK;
}

const char *ew_subject_name(const ew_dataset *dataset, size_t row, ew_digits *room) {
    if (ew_dataset_group_name(dataset, row))
        return ew_dataset_group_name(dataset, row);
    snprintf(room->text, sizeof room->text, "%u", ew_dataset_table(dataset)->groups[row] + 1);
    return room->text;
}
