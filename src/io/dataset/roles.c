/* Finds the columns that the options name, in the table or the sample sheets. */
#include "io/dataset/dataset.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "io/csv_cell.h"

static ew_status require(const ew_sheet *sheet, const char *option, const char *name,
                         ew_grid_column *column, ew_error *error) {
    char context[sizeof sheet->name.text + 32];
    snprintf(context, sizeof context, "%s, %s", sheet->name.text, option);
    uint32_t index;
    EW_TRY(ew_header_require(&sheet->header, name, context, &index, error));
    *column = ew_sheet_column(sheet, index);
    return EW_OK;
}

static bool has_name(const ew_sheet *sheet, const char *name) {
    return ew_string_set_find_like(&sheet->header.names, ew_text_of(name)) != EW_NONE;
}

/* A name is sought in the sample sheets first. A number means a column of the first, and only for
 * the target. */
static ew_status find_role(ew_assembly *assembly, const char *option, const char *name,
                           ew_grid_column *column, ew_error *error) {
    const ew_sheet *found = NULL;
    for (size_t i = 0; i < assembly->sheet_count; i++) {
        const ew_sheet *own = assembly->sheets[i];
        if (found && has_name(own, name))
            ew_note(own->notes, "%s has a column '%s' too; that of %s is used.", own->name.text,
                    ew_show(name).text, found->name.text);
        else if (has_name(own, name))
            found = own;
    }
    bool by_number = assembly->label_count > 0 && column == &assembly->typing.target &&
                     ew_header_find(&assembly->labels->header, name) != EW_NONE;
    bool in_table = ew_header_find(&assembly->sheet.header, name) != EW_NONE;
    if (!found)
        found = by_number || (!in_table && assembly->sheet_count > 0) ? assembly->sheets[0]
                                                                      : &assembly->sheet;
    return require(found, option, name, column, error);
}

/* Sample sheets are read without the options, and only a name means a column there. */
static bool flag_label_column(ew_assembly *assembly, const char *name, unsigned flags) {
    bool any = false;
    for (size_t i = 0; i < assembly->sheet_count; i++)
        if (strchr(name, '*') || has_name(assembly->sheets[i], name))
            any |= ew_sheet_flag_named(assembly->sheets[i], name, flags);
    return any;
}

static ew_status check_list(ew_assembly *assembly, const char *option, const ew_fields *list,
                            unsigned flags, ew_error *error) {
    ew_sheet *sheet = &assembly->sheet;
    for (size_t i = 0; i < list->count; i++) {
        const char *name = ew_fields_at(list, i);
        ew_grid_column unused;
        if (*name && ew_string_set_find(&sheet->ignored_rows, ew_text_of(name)) == EW_NONE &&
            !flag_label_column(assembly, name, flags) && !ew_sheet_flag_named(sheet, name, 0))
            return require(sheet, option, name, &unused, error);
    }
    return EW_OK;
}

static ew_status add_confounder(ew_assembly *assembly, ew_grid_column column, ew_error *error) {
    if (ew_column_is(assembly->typing.target, column.grid, column.index) ||
        ew_column_is(assembly->typing.event, column.grid, column.index))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "'%s' cannot be both the target and in --adjust, which would remove all "
                       "that predicts it",
                       ew_show(ew_column_name(column)).text);
    for (size_t i = 0; i < assembly->typing.confounder_count; i++)
        if (ew_column_is(assembly->confounders[i], column.grid, column.index))
            return EW_OK;
    if (!EW_RESERVE(assembly->confounders, assembly->confounder_capacity,
                    assembly->typing.confounder_count + 1))
        return EW_FAIL_MEMORY(error);
    assembly->confounders[assembly->typing.confounder_count++] = column;
    assembly->typing.confounders = assembly->confounders;
    return EW_OK;
}

/* A pattern with * covers columns of the first sample sheet that has any, or else of the table. */
static ew_status find_confounder(ew_assembly *assembly, const char *name, ew_error *error) {
    bool any = false;
    for (size_t i = 0; i <= assembly->sheet_count && !any && strchr(name, '*'); i++) {
        const ew_sheet *sheet = i < assembly->sheet_count ? assembly->sheets[i] : &assembly->sheet;
        for (size_t index = 0; index < sheet->header.count; index++) {
            if (ew_header_covers(&sheet->header, index, name, EW_NONE)) {
                EW_TRY(add_confounder(assembly, ew_sheet_column(sheet, index), error));
                any = true;
            }
        }
    }
    if (any)
        return EW_OK;
    ew_grid_column column;
    EW_TRY(find_role(assembly, "--adjust", name, &column, error));
    return add_confounder(assembly, column, error);
}

static ew_status find_confounders(ew_assembly *assembly, ew_error *error) {
    ew_fields names = {0};
    ew_status status = ew_fields_split_list(&names, assembly->sheet.request->options.adjust, error);
    for (size_t i = 0; status == EW_OK && i < names.count; i++)
        if (*ew_fields_at(&names, i))
            status = find_confounder(assembly, ew_fields_at(&names, i), error);
    ew_fields_free(&names);
    return status;
}

static bool is_anywhere(const ew_assembly *assembly, const char *name) {
    bool found = has_name(&assembly->sheet, name);
    for (size_t i = 0; i < assembly->sheet_count; i++)
        found |= has_name(assembly->sheets[i], name);
    return found;
}

/* The option is COL or COL=VALUE. A model's own is only tried, as a new table need not have it. */
static ew_status find_event(ew_assembly *assembly, ew_error *error) {
    ew_typing *typing = &assembly->typing;
    const char *given = assembly->sheet.request->options.event;
    const char *option = given ? given : assembly->facts.event_name, *sign = strrchr(option, '=');
    if (!given && !*option)
        return EW_OK;
    typing->event_value = sign && !is_anywhere(assembly, option) ? sign + 1 : NULL;
    char *name = strndup(option, typing->event_value ? (size_t)(sign - option) : SIZE_MAX);
    ew_status status = name ? EW_OK : EW_FAIL_MEMORY(error);
    if (name && (given || is_anywhere(assembly, name)))
        status = find_role(assembly, "--event", name, &typing->event, error);
    free(name);
    if (status == EW_OK && given &&
        (ew_column_is(typing->target, typing->event.grid, typing->event.index) ||
         ew_column_is(typing->group, typing->event.grid, typing->event.index)))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--event needs a column of its own; --target names the time");
    return status;
}

ew_status ew_make_events(ew_assembly *assembly, ew_error *error) {
    const ew_typing *typing = &assembly->typing;
    ew_dataset *dataset = assembly->dataset;
    if (!typing->event.grid || !dataset->target)
        return EW_OK;
    bool from_one;
    dataset->table.events = dataset->events = calloc(typing->rows, 1);
    EW_TRY(dataset->events ? ew_read_events(typing, dataset->events, &from_one, error)
                           : EW_FAIL_MEMORY(error));
    const char *column = ew_column_name(typing->event),
               *value = from_one ? "2" : typing->event_value;
    if (!(dataset->event_column = strdup(column)) ||
        asprintf(&dataset->event_name, "%s%s%s", column, value ? "=" : "", value ? value : "") <
            0) {
        dataset->event_name = NULL;
        return EW_FAIL_MEMORY(error);
    }
    dataset->table.event_name = dataset->event_name;
    dataset->event_value = value ? dataset->event_name + strlen(column) + 1 : NULL;
    size_t count = 0;
    for (size_t row = 0; row < typing->rows; row++) {
        count += dataset->events[row];
        if (ew_cell_is_missing(ew_column_cell(typing->event, typing->kept[row])))
            dataset->target[row] = NAN; /* only a new table keeps such rows */
    }
    ew_note(typing->remarks,
            "The target '%s' is a time, and %zu of %zu rows have the event (%s%s): survival.",
            ew_show(ew_column_name(typing->target)).text, count, typing->rows,
            ew_show(dataset->event_name).text, value ? "" : "=1");
    if (!value && strcasestr(column, "cens"))
        ew_note(typing->notes, "If 1 means censored in '%s', give --event COL=0.",
                ew_show(column).text);
    return EW_OK;
}

static bool sounds_like_target(const char *name) {
    static const char *const words[] = {"class",  "label",     "target",   "outcome",
                                        "status", "diagnosis", "response", "result"};
    for (size_t i = 0; i < EW_COUNT(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return ew_text_is_like(ew_text_of(name), "y");
}

static ew_status fail_without_target(const ew_sheet *sheet, ew_error *error) {
    const ew_header *header = &sheet->header;
    ew_tally likely = {0};
    if (!sounds_like_target(ew_header_name(header, header->last)))
        for (size_t column = 0; column < header->count; column++)
            if (sounds_like_target(ew_header_name(header, column)))
                ew_tally_add(&likely, ew_header_name(header, column));
    ew_tally_add(&likely, ew_header_name(header, header->last));
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: name the column to predict with --target (likely: %s), or give --labels "
                   "FILE. For a table without labels, use --fitness kmeans",
                   sheet->name.text, ew_tally_list(&likely).text);
}

ew_status ew_assign_roles(ew_assembly *assembly, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    const ew_read_options *options = &sheet->request->options;
    const ew_sheet *source = assembly->label_count ? assembly->labels : sheet;
    if (options->target)
        EW_TRY(find_role(assembly, "--target", options->target, &assembly->typing.target, error));
    else if (source->implied_target != EW_NONE)
        assembly->typing.target = ew_sheet_column(source, source->implied_target);
    else if (!assembly->sheet_count && !options->without_target)
        return fail_without_target(sheet, error);
    if (options->group) {
        EW_TRY(find_role(assembly, "--group", options->group, &assembly->typing.group, error));
        if (assembly->typing.group.grid == assembly->typing.target.grid &&
            assembly->typing.group.index == assembly->typing.target.index)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "'%s' cannot be both the target and --group: every fold would hold out "
                           "a whole class",
                           ew_show(ew_column_name(assembly->typing.group)).text);
    }
    EW_TRY(find_event(assembly, error));
    EW_TRY(find_confounders(assembly, error));
    /* Entries that name no feature are reported when the caller looks the features up. */
    for (size_t i = 0; i < sheet->request->keep.count; i++)
        ew_sheet_flag_named(&assembly->sheet,
                            ew_csv_unguard(ew_fields_text(&sheet->request->keep, i)).start,
                            EW_KEPT);
    if (!assembly->model)
        EW_TRY(check_list(assembly, "--ignore", &sheet->request->ignore, EW_IGNORED, error));
    EW_TRY(
        check_list(assembly, "--categorical", &sheet->request->categorical, EW_CATEGORICAL, error));
    return assembly->typing.target.grid || options->without_target
               ? EW_OK
               : ew_choose_target(assembly, error);
}
