#include <math.h>

#include "base/atomic_file.h"
#include "base/error.h"
#include "cli/select/output.h"
#include "io/csv_cell.h"

static const char FRONT[] = "front.csv", PANEL[] = "panel.csv", REDUCED[] = "reduced.csv";
const char MODEL_FILE[] = "model";
const char *const SELECT_OUTPUTS[] = {FRONT, PANEL, REDUCED, MODEL_FILE, NULL};

const char *group_name(const select_result *result, uint32_t group) {
    return result->grouping->names ? result->grouping->names[group]
                                   : ew_dataset_feature_name(result->dataset, group);
}

uint32_t folds_that_chose(const ew_held_out *held_out, uint32_t group) {
    for (size_t i = 0; i < held_out->chosen_count; i++)
        if (held_out->chosen[i].group == group)
            return held_out->chosen[i].folds;
    return 0;
}

/* Names take a cell each, so that none needs a second level of quoting. */
static void write_front(const select_result *result, FILE *stream) {
    const ew_selection *selection = result->selection;
    bool clustering = isnan(selection->selected->loss);
    const ew_front_point *end = selection->front + selection->front_count;
    size_t widest = 0;
    for (const ew_front_point *point = selection->front; point < end; point++)
        widest = point->size > widest ? point->size : widest;
    fputs(clustering ? "size,selected,within,between" : "size,selected,search_loss", stream);
    fputs(result->grouping->costs ? ",cost" : "", stream);
    for (size_t i = 0; i < widest; i++)
        fprintf(stream, ",feature_%zu", i + 1);
    for (const ew_front_point *point = selection->front; point < end; point++) {
        fprintf(stream, "\n%zu,%d,", point->group_count, point == selection->selected);
        if (clustering)
            fprintf(stream, "%.7g,%.7g", point->within, point->between);
        else
            fprintf(stream, "%.7g", point->loss);
        if (result->grouping->costs)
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

static void write_panel(const select_result *result, FILE *stream) {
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
        ew_csv_write_text(stream, group_name(result, member->group));
        write_number(member->support, stream);
        write_number(member->support_with_stand_ins, stream);
        write_number(selection->held_out
                         ? (double)folds_that_chose(selection->held_out, member->group)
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

static ew_status write_table(const char *path, void (*write)(const select_result *, FILE *),
                             const select_result *result, ew_error *error) {
    ew_atomic_file file;
    EW_TRY(ew_atomic_file_open(&file, path, error));
    write(result, file.stream);
    return ew_atomic_file_commit(&file, error);
}

ew_status stage_selection(const output_folder *folder, const select_result *result,
                          const json_t *document, ew_error *error) {
    const ew_front_point *selected = result->selection->selected;
    char path[PATH_MAX];
    EW_TRY(stage_result(folder, document, error));
    if (result->selection->frozen.size)
        EW_TRY(ew_panel_file_write(staged_path(folder, MODEL_FILE, path), result->dataset,
                                   result->selection->inputs, result->selection->input_count,
                                   result->selection->frozen, error));
    EW_TRY(write_table(staged_path(folder, PANEL, path), write_panel, result, error));
    EW_TRY(write_table(staged_path(folder, FRONT, path), write_front, result, error));
    return ew_dataset_write_csv(result->dataset, selected->features, selected->size,
                                staged_path(folder, REDUCED, path), error);
}
