/* Feature groups, from a pattern in the names, a table of pairs, or a file of gene sets. */
#include "io/dataset/grouping.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/sort.h"

typedef struct collector {
    ew_owned_grouping *own;
    ew_sort_item *members; /* the key is the group and then the feature */
    size_t count, capacity;
    ew_tally absent;
} collector;

/* Notes the first two of these texts that differ only in letter case or a final full stop. */
static bool note_lookalikes(ew_notes *notes, const char *column, const ew_string_set *texts) {
    for (size_t i = 0; i < texts->count; i++) {
        ew_text text = ew_text_of(ew_string_set_at(texts, i));
        bool dotted = text.length > 1 && text.start[text.length - 1] == '.';
        text.length -= dotted;
        uint32_t found = ew_string_set_find_like(texts, text);
        if (dotted ? found == EW_NONE : found != EW_SEVERAL)
            continue;
        size_t other = 0;
        while (other == i || !ew_text_is_like(text, ew_string_set_at(texts, other)))
            other++;
        ew_note(notes,
                "In '%s', '%s' and '%s' count as different values; if they are one, spell them "
                "alike.",
                ew_show(column).text, ew_show(ew_string_set_at(texts, i)).text,
                ew_show(ew_string_set_at(texts, other)).text);
        return true;
    }
    return false;
}

static ew_status add_member(collector *work, ew_text group, uint32_t feature, ew_error *error) {
    uint64_t code = ew_string_set_add(&work->own->names, group);
    if (code == EW_NONE || !EW_RESERVE(work->members, work->capacity, work->count + 1))
        return EW_FAIL_MEMORY(error);
    work->members[work->count++] = (ew_sort_item){code << 32 | feature, feature};
    return EW_OK;
}

static bool knows(void *context, const char *name) {
    return ew_feature_named(((const collector *)context)->own->dataset, name) < EW_SEVERAL;
}

/* Lists of pathways name many genes that a table lacks, so those are only counted. */
static ew_status take(void *context, const ew_named_value *pair, ew_error *error) {
    collector *work = context;
    uint32_t feature = ew_feature_named(work->own->dataset, pair->name);
    if (feature >= EW_SEVERAL && *pair->name && !pair->heading)
        ew_tally_add(&work->absent, pair->name);
    if (feature >= EW_SEVERAL || !*pair->value)
        return EW_OK;
    return add_member(work, ew_text_of(pair->value), feature, error);
}

/* A line has a set's name, a description and then its genes, between tabs. */
static ew_status read_sets(collector *work, ew_input *input, ew_fields *cells, ew_error *error) {
    EW_TRY(ew_input_decode(input, work->own->dataset->encoding, error));
    EW_TRY(ew_input_start_text(input, error));
    for (;;) {
        ew_text line;
        EW_TRY(ew_input_line(input, &line, error));
        if (!line.start)
            break;
        if (!ew_text_is_utf8(line))
            return EW_FAIL_LINE(input, error, "%s",
                                "the text is not UTF-8; save it so, or give --encoding");
        EW_TRY(ew_fields_split(cells, line, '\t', input, error));
        EW_TRY(ew_fields_compose(cells, error));
        for (size_t i = 2; i < cells->count; i++)
            EW_TRY(take(work,
                        &(ew_named_value){.name = ew_fields_at(cells, i),
                                          .value = ew_show(ew_fields_at(cells, 0)).text},
                        error));
    }
    return EW_OK;
}

static ew_status read_file(collector *work, const char *path, ew_error *error) {
    const char *ending = strcasestr(path, ".gmt");
    ew_status status;
    if (ending && (!ending[4] || strcmp(ending + 4, ".gz") == 0)) {
        ew_input input;
        ew_fields cells = {0};
        status = ew_input_open(&input, path, error);
        if (status == EW_OK)
            status = read_sets(work, &input, &cells, error);
        ew_input_close(&input);
        ew_fields_free(&cells);
    } else {
        status = ew_read_pairs(path, work->own->dataset->encoding,
                               &(ew_pair_reader){"group", knows, take, work}, error);
    }
    if (status == EW_OK && work->count == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s puts none of the table's features in a group; check its names",
                       ew_show_path(path).text);
    return status;
}

static ew_status match_names(collector *work, const char *expression, ew_error *error) {
    const ew_dataset *dataset = work->own->dataset;
    regex_t pattern;
    EW_TRY(ew_compile_pattern(&pattern, "--feature-pattern", expression, error));
    ew_status status = EW_OK;
    for (uint32_t feature = 0; status == EW_OK && feature < dataset->table.features; feature++) {
        ew_text part = ew_match_pattern(&pattern, ew_dataset_feature_name(dataset, feature));
        if (part.length > 0 && ew_text_is_utf8(part))
            status = add_member(work, part, feature, error);
    }
    regfree(&pattern);
    if (status == EW_OK && work->count == work->own->names.count)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "--feature-pattern '%s' puts no two features in one group; it should match the "
            "shared part of names such as '%s', as '^[^_]+' does up to a _",
            ew_show(expression).text, ew_show(ew_dataset_feature_name(dataset, 0)).text);
    return status;
}

static ew_status add_loners(collector *work, ew_tally *loners, ew_error *error) {
    const ew_dataset *dataset = work->own->dataset;
    bool *grouped = ew_arena_allocate(&work->own->memory, dataset->table.features, sizeof *grouped);
    if (!grouped)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < work->count; i++)
        grouped[work->members[i].index] = true;
    for (uint32_t feature = 0; feature < dataset->table.features; feature++) {
        if (grouped[feature])
            continue;
        const char *name = ew_dataset_feature_name(dataset, feature);
        ew_tally_add(loners, name);
        EW_TRY(add_member(work, ew_text_of(name), feature, error));
    }
    return EW_OK;
}

static bool lay_out(collector *work) {
    ew_owned_grouping *own = work->own;
    size_t groups = own->names.count, count = 0;
    size_t *starts = ew_arena_allocate(&own->memory, groups + 1, sizeof *starts);
    uint32_t *features = ew_arena_allocate(&own->memory, work->count, sizeof *features);
    const char **names = ew_arena_allocate(&own->memory, groups, sizeof *names);
    if (!starts || !features || !names ||
        !EW_RESERVE(work->members, work->capacity, 2 * work->count))
        return false;
    ew_sort(work->members, work->members + work->count, work->count);
    for (size_t i = 0; i < work->count; i++) {
        if (i > 0 && work->members[i].key == work->members[i - 1].key)
            continue;
        features[count] = work->members[i].index;
        starts[(work->members[i].key >> 32) + 1] = ++count;
    }
    for (size_t group = 0; group < groups; group++)
        names[group] = ew_string_set_at(&own->names, group);
    own->grouping.groups = (ew_feature_groups){groups, starts, features};
    own->grouping.names = names;
    return true;
}

static void write_note(ew_owned_grouping *own, size_t groups, const ew_tally *loners,
                       const ew_tally *absent) {
    char *end = own->note + sizeof own->note;
    char *next =
        own->note + sprintf(own->note, "Made %zu feature group%s, such as '%.60s'.", groups,
                            ew_plural(groups), ew_show(own->grouping.names[0]).text);
    ew_notes alike = {0};
    if (note_lookalikes(&alike, "group", &own->names) && !alike.lost)
        next +=
            snprintf(next, (size_t)(end - next), " %.700s", ew_string_set_at(&alike.sentences, 0));
    ew_string_set_free(&alike.sentences);
    if (loners->count)
        next += snprintf(next, (size_t)(end - next), " In none, so each on its own: %.380s.",
                         ew_tally_list(loners).text);
    if (absent->count)
        snprintf(next, (size_t)(end - next), " Listed, but no features of the table: %.380s.",
                 ew_tally_list(absent).text);
    own->grouping.note = own->note;
}

static ew_status read_groups(collector *work, const ew_grouping_options *options, ew_error *error) {
    if (options->groups && options->pattern)
        return EW_FAIL(error, EW_BAD_INPUT, "give --feature-groups or --feature-pattern, not both");
    EW_TRY(options->groups ? read_file(work, options->groups, error)
                           : match_names(work, options->pattern, error));
    size_t groups = work->own->names.count;
    ew_tally loners = {0};
    EW_TRY(add_loners(work, &loners, error));
    if (!lay_out(work))
        return EW_FAIL_MEMORY(error);
    write_note(work->own, groups, &loners, &work->absent);
    return EW_OK;
}

ew_status ew_grouping_read(const ew_dataset *dataset, const ew_grouping_options *options,
                           ew_grouping **grouping, ew_error *error) {
    *grouping = NULL;
    ew_owned_grouping *own = calloc(1, sizeof *own);
    if (!own)
        return EW_FAIL_MEMORY(error);
    own->dataset = dataset;
    collector work = {.own = own};
    ew_status status =
        options->groups || options->pattern ? read_groups(&work, options, error) : EW_OK;
    free(work.members);
    if (status == EW_OK && options->costs)
        status = ew_read_costs(own, options->costs, error);
    if (status == EW_OK)
        *grouping = &own->grouping;
    else
        ew_grouping_free(&own->grouping);
    return status;
}

void ew_grouping_free(ew_grouping *grouping) {
    ew_owned_grouping *own = (ew_owned_grouping *)grouping;
    if (!own)
        return;
    ew_string_set_free(&own->names);
    ew_arena_free(&own->memory);
    free(own);
}
