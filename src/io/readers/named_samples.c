/* Finds the columns of a file that the sample sheets name. */
#include <stdlib.h>

#include "io/readers/csv.h"
#include "io/sample_names.h"

enum { FEWEST_SAMPLES = 3 };

typedef struct search {
    const ew_sheet *sheet;
    const ew_fields *first_row;
    ew_sample_names columns, ids;
    ew_name_match match;
} search;

static bool is_number(const char *text) {
    return !isnan(ew_number_parse_any(ew_text_of(text)));
}

static bool list_columns(search *work) {
    const ew_header *header = &work->sheet->header;
    bool done = true;
    for (size_t column = work->columns.count; done && column < header->count; column++) {
        const char *name = ew_header_name(header, column);
        bool allowed = ew_request_allows_sample(work->sheet->request, name);
        done = ew_sample_names_add(&work->columns, ew_text_of(allowed ? name : ""));
    }
    return done;
}

static bool first_row_has_id(const search *work) {
    for (size_t i = 0; i < work->first_row->count; i++) {
        ew_text cell = ew_fields_text(work->first_row, i);
        if ((i == 0 || !ew_is_digit(cell.start[cell.start[0] == '-'])) &&
            ew_string_set_find(&work->ids.keys, cell) != EW_NONE)
            return true;
    }
    return false;
}

/* Features may be numbered just as samples are, so numbers must name nearly all columns but the
 * first. */
static bool shows_transposition(const search *work) {
    size_t matched = work->match.matched;
    uint32_t first = work->columns.key_of[0];
    if (matched < FEWEST_SAMPLES || !is_number(ew_string_set_at(&work->ids.keys, 0)))
        return matched >= FEWEST_SAMPLES;
    return 10 * (matched + 2) >= 9 * work->columns.keys.count &&
           (first == EW_NONE || work->match.id_of[first] == EW_NONE) &&
           !is_number(ew_header_name(&work->sheet->header, 0));
}

static ew_status try_ids(search *work, ew_grid_column ids, bool **named, ew_error *error) {
    bool asked = work->sheet->request->options.transpose;
    if (!ew_sample_names_of_column(&work->ids, ids, ids.grid->rows))
        return EW_FAIL_MEMORY(error);
    if (!asked && first_row_has_id(work))
        return EW_OK;
    if (!list_columns(work) || !ew_match_names(&work->columns, &work->ids, false, &work->match))
        return EW_FAIL_MEMORY(error);
    if (*work->match.doubt)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%s: %s; choose the columns of the samples with --samples, in which * matches "
            "any text, or give each sample the same name in both files",
            work->sheet->name.text, work->match.doubt);
    size_t fewest = work->ids.keys.count < work->columns.keys.count ? work->ids.keys.count
                                                                    : work->columns.keys.count;
    if (fewest == 0 || 2 * work->match.matched < fewest || (!asked && !shows_transposition(work)))
        return EW_OK;
    if (!*named && !(*named = calloc(work->columns.count, sizeof **named)))
        return EW_FAIL_MEMORY(error);
    for (size_t column = 0; column < work->columns.count; column++) {
        uint32_t key = work->columns.key_of[column];
        (*named)[column] |= key != EW_NONE && work->match.id_of[key] != EW_NONE;
    }
    return EW_OK;
}

ew_status ew_find_named_samples(const ew_sheet *sheet, const ew_fields *first_row, bool **named,
                                ew_error *error) {
    const ew_read_request *request = sheet->request;
    search work = {.sheet = sheet, .first_row = first_row};
    ew_status status = EW_OK;
    *named = NULL;
    for (size_t i = 0; status == EW_OK && i < request->sample_id_count; i++) {
        status = try_ids(&work, request->sample_ids[i], named, error);
        ew_sample_names_free(&work.ids);
        free(work.match.id_of);
        work.match.id_of = NULL;
    }
    ew_sample_names_free(&work.columns);
    return status;
}
