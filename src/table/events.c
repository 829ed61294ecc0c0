#include "table/events.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "table/words.h"

static bool is_among(ew_text word, const char *list) {
    for (const char *own = list; *own; own += *own == ' ') {
        size_t length = strcspn(own, " ");
        if (length == word.length && strncasecmp(own, word.start, length) == 0)
            return true;
        own += length;
    }
    return false;
}

/* The code that a cell gives: 0, 1 or 2; else NaN. cBioPortal writes 1:DECEASED. */
static double code_of(ew_grid_column column, size_t row) {
    double value = ew_column_value(column, row);
    if (!isnan(value))
        return value == 0 || value == 1 || value == 2 ? value : NAN;
    ew_digits digits;
    const char *word = ew_column_text(column, row, &digits);
    if ((word[0] == '0' || word[0] == '1') && word[1] == ':')
        return word[0] - '0';
    if (is_among(ew_text_of(word), "yes y event dead died death deceased relapse relapsed recurred "
                                   "recurrence progressed progression failed failure"))
        return 1;
    return is_among(ew_text_of(word), "no n censored censor alive living") ? 0
                                                                           : ew_truth_value(word);
}

static bool has_gap(const ew_typing *typing, size_t i) {
    return ew_cell_is_missing(ew_column_cell(typing->event, typing->kept[i]));
}

static ew_status match_events(const ew_typing *typing, uint8_t *events, ew_error *error) {
    double number = ew_number_parse_any(ew_text_of(typing->event_value));
    bool any = false;
    for (size_t i = 0; i < typing->rows; i++) {
        ew_digits digits;
        const char *text = ew_column_text(typing->event, typing->kept[i], &digits);
        any |= events[i] = ew_column_value(typing->event, typing->kept[i]) == number ||
                           ew_text_is_like(ew_text_of(text), typing->event_value);
    }
    return any || typing->for_model
               ? EW_OK
               : EW_FAIL(error, EW_BAD_INPUT,
                         "%s: no row of '%s' has the value '%s'; correct --event",
                         typing->event.grid->name, ew_show(ew_column_name(typing->event)).text,
                         ew_show(typing->event_value).text);
}

ew_status ew_read_events(const ew_typing *typing, uint8_t *events, bool *counts_from_one,
                         ew_error *error) {
    *counts_from_one = false;
    if (typing->event_value)
        return match_events(typing, events, error);
    bool seen[3] = {false};
    for (size_t i = 0; i < typing->rows; i++) {
        if (has_gap(typing, i))
            continue;
        double code = code_of(typing->event, typing->kept[i]);
        ew_digits digits;
        if (!isnan(code) && code != 1 && seen[2 - (int)code])
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: the column has both 0 and 2, so the event's code is unclear. Name "
                           "it, as in --event COL=2; all other codes then count as censored",
                           ew_column_place(typing->event, typing->kept[i]).text);
        if (isnan(code))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: '%s' does not say whether there was an event. Use 1 for an event "
                           "and 0 for censored, or name the event's value, as in --event COL=VALUE",
                           ew_column_place(typing->event, typing->kept[i]).text,
                           ew_show(ew_column_text(typing->event, typing->kept[i], &digits)).text);
        seen[events[i] = (uint8_t)code] = true;
    }
    *counts_from_one = seen[2];
    for (size_t i = 0; seen[2] && i < typing->rows; i++)
        events[i] = events[i] == 2;
    return EW_OK;
}

ew_status ew_check_times(const ew_typing *typing, ew_error *error) {
    for (size_t i = 0; i < typing->rows; i++) {
        double time = ew_column_value(typing->target, typing->kept[i]);
        if (time < 0)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: the time %g is negative; correct it, or make it a gap",
                           ew_column_place(typing->target, typing->kept[i]).text, time);
    }
    return EW_OK;
}

enum { TIME = 1, UNIT = 2, EVENT = 4, ENDPOINT = 8, FILLER = 16, OTHER = 32 };

/* A bit for each sort of word in a name such as days_to_death or OS.time. */
static unsigned sorts_of_words(const char *name) {
    static const char *const sorts[] = {
        "time futime survtime stime lenfol followup follow fu tte t",
        "days day weeks months month mo years year yrs",
        ("event events status fustat death dead died deceased censor censored censoring cens "
         "relapse recurrence e"),
        "survival surv os pfs dfs rfs dss efs dmfs pfi dfi tdm",
        "to of in up last overall vital free disease progression indicator"};
    unsigned found = 0;
    while (*name && !(found & OTHER)) {
        size_t length = 0, sort = 0;
        while (name[length] && !strchr("_ .-()", name[length]) &&
               !(length && name[length - 1] >= 'a' && name[length] >= 'A' && name[length] <= 'Z'))
            length++;
        while (length && sort < EW_COUNT(sorts) && !is_among((ew_text){name, length}, sorts[sort]))
            sort++;
        found |= length ? 1U << sort : 0;
        name += length ? length : 1;
    }
    return found;
}

/* TIME or EVENT if the name and the cells both look like one; else 0. Every word of the name must
 * fit, so that a prothrombin time or a smoking status stays a feature. */
static unsigned outcome_in(const ew_typing *typing, ew_grid_column column) {
    const char *name = ew_column_name(column);
    size_t length = strlen(name);
    if (length < 2 || ew_is_digit(name[length - 1]))
        return 0;
    unsigned sorts = sorts_of_words(name);
    bool codes = sorts & (EVENT | ENDPOINT),
         times = sorts & (TIME | ENDPOINT) || (sorts & UNIT && sorts & EVENT);
    if (sorts & OTHER || !(codes || times))
        return 0;
    bool few = true, numbers = true;
    for (size_t i = 0; i < typing->rows; i++) {
        if (ew_cell_is_missing(ew_column_cell(column, typing->kept[i])))
            continue;
        few &= !isnan(code_of(column, typing->kept[i]));
        numbers &= ew_column_value(column, typing->kept[i]) >= 0;
    }
    return few ? (codes ? EVENT : 0) : numbers && times ? TIME : 0;
}

/* Whether one value marks the rows with that `code` of the event, and no other row. */
static bool marks_rows(const ew_typing *typing, ew_grid_column column, const uint8_t *events,
                       uint8_t code) {
    enum { FEWEST_ROWS = 5 }; /* of either sort, or a rare mutation might do so by chance */
    const uint8_t *first = memchr(events, code, typing->rows);
    if (!first)
        return false;
    uint32_t mark = ew_column_cell(column, typing->kept[first - events]).bits;
    size_t marked = 0;
    for (size_t i = 0; i < typing->rows; i++) {
        if ((ew_column_cell(column, typing->kept[i]).bits == mark) != (events[i] == code))
            return false;
        marked += events[i] == code;
    }
    return marked >= FEWEST_ROWS && typing->rows - marked >= FEWEST_ROWS;
}

static unsigned sort_of_feature(const ew_typing *typing, ew_grid_column column,
                                const uint8_t *events) {
    if (events && (marks_rows(typing, column, events, 0) || marks_rows(typing, column, events, 1)))
        return EVENT;
    return outcome_in(typing, column);
}

static void leave_out_outcomes(ew_typing *typing, const uint8_t *events) {
    unsigned own = typing->event.grid ? TIME | EVENT : outcome_in(typing, typing->target);
    const char *partner = NULL;
    ew_tally left_out = {0};
    for (size_t i = 0; own && i <= typing->sheet_count; i++) {
        ew_typed_grid *typed = i ? &typing->sheets[i - 1] : &typing->table;
        for (size_t index = 0; typed->grid && index < typed->grid->columns; index++) {
            ew_grid_column column = ew_typed_column_at(typed, index);
            unsigned sort =
                typed->kinds[index] <= EW_KIND_CATEGORIES && !(ew_column_flags(column) & EW_KEPT)
                    ? sort_of_feature(typing, column, events)
                    : 0;
            if (!sort || sort == own)
                continue;
            partner = partner ? partner : ew_column_name(column);
            if (i == 0) {
                typed->kinds[index] = EW_KIND_ROLE;
                ew_tally_add(&left_out, ew_column_name(column));
            }
        }
    }
    const char *target = ew_column_name(typing->target);
    if (partner && !typing->event.grid) {
        ew_shown time = ew_show(own == TIME ? target : partner),
                 event = ew_show(own == TIME ? partner : target);
        ew_note(typing->notes,
                "'%s' and '%s' look like a follow-up time and its event. For a survival analysis, "
                "which allows for censoring, give --target %s --event %s.",
                time.text, event.text, time.text, event.text);
    }
    if (left_out.count)
        ew_note(typing->notes,
                "Left out as part of the outcome, and not known beforehand (--keep keeps one): %s.",
                ew_tally_list(&left_out).text);
}

ew_status ew_leave_out_outcomes(ew_typing *typing, ew_error *error) {
    uint8_t *events = typing->event.grid ? calloc(typing->rows, 1) : NULL;
    if (typing->event.grid && !events)
        return EW_FAIL_MEMORY(error);
    ew_status status = events ? ew_read_events(typing, events, &(bool){false}, error) : EW_OK;
    if (status == EW_OK)
        leave_out_outcomes(typing, events);
    free(events);
    return status;
}
