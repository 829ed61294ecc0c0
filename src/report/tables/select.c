#include <math.h>

#include "base/error.h"
#include "base/strings/number.h"
#include "report/tables/select.h"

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

static void write_word(const char *word, FILE *stream) {
    fputc(',', stream);
    if (word)
        ew_csv_write_text(stream, word);
}

static void title_effect(const ew_dataset *dataset, FILE *stream) {
    fputs(",feature,category,direction,highest_in,effect,effect_low,effect_high", stream);
    for (uint32_t class = 0; class < ew_dataset_table(dataset)->classes; class ++) {
        fputc(',', stream);
        ew_csv_write_title(stream, "mean_", ew_dataset_class_name(dataset, class));
    }
}

static void write_effect(const ew_dataset *dataset, const ew_effect *effect, FILE *stream) {
    write_word(ew_dataset_feature_name(dataset, effect->feature), stream);
    write_word(ew_dataset_category_name(dataset, effect->feature, effect->level), stream);
    write_word(ew_direction_name(effect), stream);
    write_word(effect->means ? ew_dataset_class_name(dataset, effect->highest_in) : NULL, stream);
    write_number(effect->size.value, stream);
    write_number(effect->size.low, stream);
    write_number(effect->size.high, stream);
    for (uint32_t class = 0; class < ew_dataset_table(dataset)->classes; class ++) {
        double mean = effect->means ? effect->means[class] : NAN;
        fprintf(stream, ",%s", isnan(mean) ? "" : ew_format_float((float)mean).text);
    }
}

static void write_panel(const void *subject, FILE *stream) {
    const ew_named_selection *result = subject;
    const ew_selection *selection = result->selection;
    size_t widest = 0;
    for (size_t i = 0; i < selection->selected->group_count; i++)
        if (selection->members[i].stand_in_count > widest)
            widest = selection->members[i].stand_in_count;
    fputs("name,support,support_with_stand_ins,folds,confirmed", stream);
    if (selection->effect_count)
        title_effect(result->dataset, stream);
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
        if (member->effect)
            write_effect(result->dataset, member->effect, stream);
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

static ew_status save_tables(const ew_named_selection *result, const char *folder,
                             ew_error *error) {
    const ew_dataset *dataset = result->dataset;
    const ew_selection *selection = result->selection;
    char path[PATH_MAX];
    EW_TRY(ew_path_in_folder(folder, "model", path, error));
    if (selection->frozen.size)
        EW_TRY(ew_panel_file_write(path, dataset, selection->inputs, selection->input_count,
                                   selection->frozen, error));
    EW_TRY(ew_csv_save(write_panel, result, folder, "panel.csv", error));
    EW_TRY(ew_csv_save(write_front, result, folder, "front.csv", error));
    if (selection->formula)
        EW_TRY(ew_csv_save(ew_write_formula_csv, result, folder, "formula.csv", error));
    if (selection->held_out)
        EW_TRY(ew_csv_save(ew_write_held_out_csv, result, folder, "held_out.csv", error));
    EW_TRY(ew_path_in_folder(folder, "reduced.csv", path, error));
    return ew_dataset_write_csv(dataset, selection->selected->features, selection->selected->size,
                                path, error);
}

ew_status ew_selection_save(const ew_dataset *dataset, const ew_grouping *grouping,
                            const ew_selection *selection, const char *folder, ew_error *error) {
    ew_named_selection result;
    ew_status status = ew_name_selection(dataset, grouping, selection, &result, error);
    if (status == EW_OK)
        status = save_tables(&result, folder, error);
    ew_arena_free(&result.memory);
    return status;
}
