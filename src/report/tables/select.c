#include <math.h>

#include "base/error.h"
#include "report/tables/csv.h"

/* Names take a cell each, so that none needs a second level of quoting. */
static void write_front(const void *subject, FILE *stream) {
    const ew_named_selection *result = subject;
    const ew_selection *selection = result->selection;
    bool clustering = isnan(selection->selected->loss);
    const ew_front_point *end = selection->front + selection->front_count;
    size_t widest = 0;
    for (const ew_front_point *point = selection->front; point < end; point++)
        widest = point->size > widest ? point->size : widest;
    fputs(clustering ? "size,selected,within,between" : "size,selected,search_loss", stream);
    fputs(result->grouping.costs ? ",cost" : "", stream);
    for (size_t i = 0; i < widest; i++)
        fprintf(stream, ",feature_%zu", i + 1);
    for (const ew_front_point *point = selection->front; point < end; point++) {
        fprintf(stream, "\n%zu,%d,", point->group_count, point == selection->selected);
        if (clustering)
            fprintf(stream, "%.7g,%.7g", point->within, point->between);
        else
            fprintf(stream, "%.7g", point->loss);
        if (result->grouping.costs)
            fprintf(stream, ",%.10g", point->cost);
        for (size_t i = 0; i < widest; i++) {
            fputc(',', stream);
            if (i < point->size)
                ew_csv_write_text(stream,
                                  ew_dataset_feature_name(result->dataset, point->features[i]));
        }
    }
    fputc('\n', stream);
}

/* NaN leaves the cell empty. */
static void write_number(double value, FILE *stream) {
    fputc(',', stream);
    if (!isnan(value))
        fprintf(stream, "%.4g", value);
}

static void write_panel(const void *subject, FILE *stream) {
    const ew_named_selection *result = subject;
    const ew_selection *selection = result->selection;
    size_t widest = 0;
    for (size_t i = 0; i < selection->selected->group_count; i++)
        if (selection->members[i].stand_in_count > widest)
            widest = selection->members[i].stand_in_count;
    fputs("name,support,support_with_stand_ins,folds,confirmed", stream);
    for (size_t k = 1; k <= widest; k++)
        fprintf(stream, ",stand_in_%zu,correlation_%zu", k, k);
    for (size_t i = 0; i < selection->selected->group_count; i++) {
        const ew_member *member = &selection->members[i];
        fputc('\n', stream);
        ew_csv_write_text(stream, ew_named_group(result, member->group));
        write_number(member->support, stream);
        write_number(member->support_with_stand_ins, stream);
        write_number(selection->held_out
                         ? (double)ew_folds_that_chose(selection->held_out, member->group)
                         : NAN,
                     stream);
        write_number(member->confirmed, stream);
        for (size_t k = 0; k < widest; k++) {
            const ew_stand_in *stand_in = k < member->stand_in_count ? &member->stand_ins[k] : NULL;
            fputc(',', stream);
            if (stand_in)
                ew_csv_write_text(stream,
                                  ew_dataset_feature_name(result->dataset, stand_in->feature));
            write_number(stand_in ? stand_in->correlation : NAN, stream);
        }
    }
    fputc('\n', stream);
}

ew_status ew_selection_save(const ew_dataset *dataset, const ew_grouping *grouping,
                            const ew_selection *selection, const char *folder, ew_error *error) {
    ew_named_selection result = ew_name_selection(dataset, grouping, selection);
    char path[PATH_MAX];
    EW_TRY(ew_path_in_folder(folder, "model", path, error));
    if (selection->frozen.size)
        EW_TRY(ew_panel_file_write(path, dataset, selection->inputs, selection->input_count,
                                   selection->frozen, error));
    EW_TRY(ew_csv_save(write_panel, &result, folder, "panel.csv", error));
    EW_TRY(ew_csv_save(write_front, &result, folder, "front.csv", error));
    EW_TRY(ew_path_in_folder(folder, "reduced.csv", path, error));
    return ew_dataset_write_csv(dataset, selection->selected->features, selection->selected->size,
                                path, error);
}
