#include "table/naming/matching.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* The columns to which the file gives this name. Never by number: a feature may be called 7. */
static const uint32_t *find_namesakes(const ew_header *header, ew_text name, bool has_twin,
                                      uint32_t *count) {
    uint32_t index = ew_string_set_find(&header->names, name);
    if (index == EW_NONE && !has_twin)
        index = ew_string_set_find_like(&header->names, name);
    *count = 0;
    return index < EW_SEVERAL ? ew_header_namesakes(header, index, count) : NULL;
}

/* The number that ends a name such as call#4, or 0. *shared gets what comes before the sign. */
static size_t number_in(const char *name, ew_text *shared) {
    const char *mark = strrchr(name, '#');
    if (!mark || !mark[1] || mark[1 + strspn(mark + 1, "0123456789")])
        return 0;
    *shared = (ew_text){name, (size_t)(mark - name)};
    return strtoul(mark + 1, NULL, 10);
}

/* A model of version 1 knows only its columns' numbers. They give the order if it holds as many
 * columns of the name as the new table, as far apart. */
static ew_status infer_order(const ew_header *header, const char *title,
                             const ew_named_model *model, const ew_model_column *wanted,
                             uint32_t *column, ew_error *error) {
    ew_text shared, other;
    size_t number = number_in(wanted->name, &shared);
    uint32_t count = 0, held = 0, order = 0;
    const uint32_t *found = number ? find_namesakes(header, shared, false, &count) : NULL;
    if (count == 0)
        return EW_OK;
    size_t all = (size_t)model->features + model->confounders + 1, least = number, most = number;
    for (size_t i = 0; i < all; i++) {
        size_t own = number_in(model->columns[i].name, &other);
        if (own && other.length == shared.length &&
            memcmp(other.start, shared.start, shared.length) == 0) {
            held++;
            order += own < number;
            least = own < least ? own : least;
            most = own > most ? own : most;
        }
    }
    if (held != count || count < 2 || found[count - 1] - found[0] != most - least)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has %u column%s named '%s', and this model of release 0.1.0 does not "
                       "say which is its '%s', column %zu of its own table. Give that column this "
                       "name in the file, or select again",
                       title, count, ew_plural(count), ew_show_text(shared).text,
                       ew_show(wanted->name).text, number);
    *column = found[order];
    return EW_OK;
}

/* pandas and R read the second TP53 of a file as TP53.1. Gives the column if the table has just
 * those that the model's had, and else EW_NONE. */
static uint32_t find_renamed(const ew_header *header, const ew_model_column *wanted,
                             uint32_t first) {
    uint32_t column = first, count;
    for (uint32_t order = 1; order <= wanted->place.count; order++) {
        char name[512];
        snprintf(name, sizeof name, "%.*s.%u", (int)wanted->place.length, wanted->name, order);
        const uint32_t *found = find_namesakes(header, ew_text_of(name), wanted->has_twin, &count);
        if (count != (order < wanted->place.count))
            return EW_NONE;
        if (count && order == wanted->place.order)
            column = *found;
    }
    return column;
}

ew_status ew_match_column(const ew_header *header, const char *title, const ew_named_model *model,
                          const ew_model_column *wanted, uint32_t *column, ew_error *error) {
    ew_namesake place = wanted->place;
    ew_text name = ew_text_of(wanted->name);
    uint32_t count;
    *column = EW_NONE;
    /* The file may have the numbered name itself, as a reduced table does. */
    const uint32_t *found = find_namesakes(header, name, wanted->has_twin, &count);
    if (count == 1) {
        *column = *found;
        return EW_OK;
    }
    if (count == 0 && place.count == 0)
        return infer_order(header, title, model, wanted, column, error);
    if (count == 0 && place.count > 1) {
        name.length = place.length;
        found = find_namesakes(header, name, wanted->has_twin, &count);
    }
    if (count == 1 && place.count > 1)
        *column = find_renamed(header, wanted, *found);
    if (count == 0 || *column != EW_NONE)
        return EW_OK;
    if (count != place.count)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has %u column%s named '%s', and the model's table had %u, so they "
                       "cannot be matched by their order; give it the same ones",
                       title, count, ew_plural(count), ew_show_text(name).text,
                       place.count ? place.count : 1);
    *column = found[place.order];
    return EW_OK;
}

ew_status ew_check_unnamed(const char *title, const ew_named_model *model, uint32_t unnamed_columns,
                           ew_error *error) {
    if (!model->unnamed_columns || !unnamed_columns || model->unnamed_columns == unnamed_columns)
        return EW_OK;
    return EW_FAIL(
        error, EW_BAD_INPUT,
        "%s has %u columns without names, and the model's table had %u, so they cannot be "
        "matched; give it the same columns in the same order",
        title, unnamed_columns, model->unnamed_columns);
}

ew_status ew_refuse_lacking(const char *title, const ew_tally *lacking, bool may_be_flipped,
                            ew_error *error) {
    if (lacking->count == 0)
        return EW_OK;
    return EW_FAIL(
        error, EW_BAD_INPUT, "%s lacks %zu column%s that the model needs: %s. Add or rename %s%s",
        title, lacking->count, ew_plural(lacking->count), ew_tally_list(lacking).text,
        lacking->count == 1 ? "it" : "them",
        may_be_flipped
            ? "; if the table holds a feature a row, give --transpose, and if it is long, --widen"
            : "");
}
