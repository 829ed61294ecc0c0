/* The panel's own values: each feature by group, the heat map, and the confirmed pairs. */
#include <math.h>

#include "base/memory.h"
#include "base/sort.h"
#include "report/pages/select/sections.h"

enum {
    MOST_FEATURES = 50,
    STRIPS_A_FIGURE = 12,
    MAP_COLUMNS = 50,
    MOST_GROUPS = 16,
    MOST_PAIRS = 10,
    FEW_VALUES = 12
};

/* Rows are shown in groups: the classes, or parts of the range of a number or time. */
typedef struct shown_rows {
    ew_page *page;
    const json_t *features;
    ew_values group_of;
    ew_sort_item *order; /* by rising target */
    ew_texts groups;
    const char *by; /* what makes the groups */
    size_t count;   /* of the numeric features, which these two list */
    const char *names[MOST_FEATURES];
    ew_values values[MOST_FEATURES];
} shown_rows;

/* Equal targets share a part. Under survival, the parts are of the rows with an event. */
static void part_range(const shown_rows *rows, ew_values target, ew_values events, size_t parts,
                       double *group_of) {
    size_t known = 0, seen = 0;
    for (size_t i = 0; i < target.count; i++)
        known += i >= events.count || events.at[i] == 1;
    for (size_t place = 0, part = 0, last = SIZE_MAX; place < target.count; place++) {
        size_t row = rows->order[place].index;
        if (row < events.count && events.at[row] != 1) {
            group_of[row] = (double)parts;
            continue;
        }
        if (last == SIZE_MAX || target.at[row] != target.at[last])
            part = seen * parts / known;
        group_of[last = row] = (double)part;
        seen++;
    }
}

static bool group_rows(const ew_shown_selection *shown, const json_t *sample, shown_rows *rows) {
    static const char *const thirds[] = {"lowest third", "middle third", "highest third"},
                             *const fates[] = {"early event", "late event", "censored"};
    ew_page *page = shown->page;
    ew_values target = ew_page_values(page, ew_json_at(sample, "target"), "");
    double *group_of = ew_page_allocate(page, target.count, sizeof *group_of);
    rows->order = ew_page_allocate(page, 2 * target.count, sizeof *rows->order);
    if (!group_of || !rows->order || !target.count)
        return false;
    for (uint32_t i = 0; i < target.count; i++)
        rows->order[i] = (ew_sort_item){ew_sort_key64(target.at[i]), i};
    ew_sort(rows->order, rows->order + target.count, target.count);
    if (shown->classes) {
        rows->group_of = target;
        rows->groups = ew_page_texts(page, ew_json_at(shown->result, "classes"));
        rows->by = "class";
        return true;
    }
    part_range(rows, target, ew_page_values(page, ew_json_at(sample, "events"), ""),
               shown->survival ? 2 : 3, group_of);
    rows->group_of = (ew_values){group_of, target.count};
    rows->groups = (ew_texts){(const char **)(shown->survival ? fates : thirds), 3};
    rows->by = shown->survival ? "outcome" : "third of the target";
    return true;
}

static void plot_strips(const shown_rows *rows) {
    size_t groups = ew_min(rows->groups.count, EW_MOST_STRIP_GROUPS);
    size_t most =
        groups > 4 ? STRIPS_A_FIGURE / 2 : STRIPS_A_FIGURE; /* what a sheet of paper holds */
    const char *caption =
        ew_page_format(rows->page, "A dot is a row, and a box has the quartiles and the median.%s",
                       groups < rows->groups.count ? " These are the first eight classes." : "");
    for (size_t first = 0; first < rows->count; first += most)
        ew_page_strips(
            rows->page,
            &(ew_strips){.figure = {.title = ew_page_format(rows->page, "Each feature by %s%s",
                                                            rows->by, first ? ", continued" : ""),
                                    .caption = caption},
                         .count = ew_min(most, rows->count - first),
                         .names = rows->names + first,
                         .values = rows->values + first,
                         .group_of = rows->group_of,
                         .groups = groups,
                         .group_names = rows->groups.at});
}

/* Gives each row its column, or SIZE_MAX, and returns their count. An empty one parts two groups.
 */
static size_t place_rows(const shown_rows *rows, size_t *column_of, const char **names) {
    size_t count = rows->group_of.count, groups = ew_min(rows->groups.count, MOST_GROUPS),
           columns = 0;
    size_t merged = ew_divide_up(count, MAP_COLUMNS + 2 - 2 * groups);
    for (size_t row = 0; row < count; row++)
        column_of[row] = SIZE_MAX;
    for (size_t group = 0; group < groups; group++) {
        size_t first = columns + (columns > 0), members = 0;
        for (const ew_sort_item *own = rows->order; own < rows->order + count; own++)
            if (rows->group_of.at[own->index] == (double)group)
                column_of[own->index] = first + members++ / merged;
        if (members) {
            names[first] = rows->groups.at[group];
            columns = first + ew_divide_up(members, merged);
        }
    }
    return columns;
}

/* The mean z-score of each column's rows. */
static void fill_line(ew_values values, const size_t *column_of, size_t columns, double *line) {
    double known = 0, mean = 0, squares = 0, members[MAP_COLUMNS + 2] = {0};
    for (size_t row = 0; row < values.count; row++) {
        if (isnan(values.at[row]))
            continue;
        double step = values.at[row] - mean;
        mean += step / ++known;
        squares += step * (values.at[row] - mean);
        if (column_of[row] < columns) {
            line[column_of[row]] += values.at[row];
            members[column_of[row]]++;
        }
    }
    for (size_t i = 0; i < columns; i++)
        line[i] = (line[i] / members[i] - mean) / sqrt(squares / known);
}

static void plot_map(const shown_rows *rows) {
    const char *names[MAP_COLUMNS + 2] = {0};
    size_t count = rows->group_of.count,
           *column_of = ew_page_allocate(rows->page, count, sizeof *column_of);
    size_t columns = column_of ? place_rows(rows, column_of, names) : 0;
    double *cells = ew_page_allocate(rows->page, rows->count * columns, sizeof *cells);
    if (!cells || !columns)
        return;
    for (size_t i = 0; i < rows->count; i++)
        fill_line((ew_values){rows->values[i].at, ew_min(count, rows->values[i].count)}, column_of,
                  columns, cells + i * columns);
    ew_page_heat_map(
        rows->page,
        &(ew_heat_map){
            .figure = {.title = "Heat map of the panel",
                       .caption = ew_page_format(
                           rows->page, "Each column shows %s of the table.%s",
                           columns < count ? "the mean of a few rows" : "one row",
                           rows->groups.count > MOST_GROUPS ? " These are the first 16 classes."
                                                            : "")},
            .rows = rows->count,
            .columns = columns,
            .values = cells,
            .row_names = rows->names,
            .column_names = names,
            .key = "Deviations from the mean",
            .reach = 2});
}

/* The values of a feature that has few, such as a genotype, are spread out so that all rows show.
 */
static ew_values spread_values(const shown_rows *rows, const char *name, size_t turn,
                               bool *spread) {
    ew_values values = {0};
    EW_JSON_EACH (feature, rows->features)
        if (ew_json_is(feature, "name", name))
            values = ew_page_values(rows->page, ew_json_at(feature, "values"), "");
    double seen[FEW_VALUES], least = INFINITY, *own = (double *)values.at;
    size_t count = 0;
    for (size_t row = 0; row < values.count; row++) {
        bool is_new = !isnan(own[row]);
        for (size_t i = 0; is_new && i < count; i++) {
            is_new = seen[i] != own[row];
            least = is_new ? fmin(least, fabs(seen[i] - own[row])) : least;
        }
        if (is_new && count == FEW_VALUES)
            return values;
        if (is_new)
            seen[count++] = own[row];
    }
    for (size_t row = 0; count > 1 && row < values.count; row++)
        own[row] += 0.5 * least * ew_chart_jitter(turn ? row * row + row : row);
    *spread |= count > 1;
    return values;
}

static void plot_pair(const shown_rows *rows, const char *first, const char *second) {
    bool spread = false;
    ew_values x = spread_values(rows, first, 0, &spread),
              y = spread_values(rows, second, 1, &spread);
    size_t groups = ew_min(rows->groups.count, EW_MOST_STRIP_GROUPS);
    size_t count = ew_min(x.count, rows->group_of.count);
    ew_series series[EW_MOST_STRIP_GROUPS];
    for (size_t group = 0; group < groups; group++) {
        double *own = ew_page_allocate(rows->page, count, sizeof *own);
        for (size_t row = 0; own && row < count; row++)
            own[row] = rows->group_of.at[row] == (double)group ? x.at[row] : NAN;
        series[group] =
            (ew_series){rows->groups.at[group], EW_POINTS, .x = {own, own ? count : 0}, .y = y};
    }
    ew_page_plot(rows->page,
                 &(ew_plot){.figure = {ew_page_format(rows->page, "%s with %s", first, second),
                                       spread ? "A confirmed pair. Equal values are spread out."
                                              : "A confirmed pair.",
                                       true},
                            .x = {.label = first},
                            .y = {.label = second},
                            .series = series,
                            .count = groups,
                            .square = true});
}

/* The columns of a band are nearly alike, so its strongest stands for it. */
static bool is_shown(const json_t *result, const char *name) {
    bool banded = ew_json_number(result, "options.bands") > 0;
    EW_JSON_EACH (effect, ew_json_at(result, banded ? "panel" : "effects"))
        if (ew_json_is(effect, "feature", name))
            return true;
    return false;
}

void ew_show_selection_data(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *sample = ew_json_at(shown->result, "values");
    shown_rows rows = {.page = page, .features = ew_json_at(sample, "features")};
    if (ew_page_is_summary(page) || !group_rows(shown, sample, &rows))
        return;
    EW_JSON_EACH (feature, rows.features) {
        if (rows.count == MOST_FEATURES || ew_json_is_true(feature, "categorical") ||
            !is_shown(shown->result, ew_json_text(feature, "name")))
            continue;
        rows.names[rows.count] = ew_json_text(feature, "name");
        rows.values[rows.count++] = ew_page_values(page, ew_json_at(feature, "values"), "");
    }
    if (!rows.count && !ew_json_size(shown->result, "pairs"))
        return;
    ew_page_section(page, "The data");
    ew_page_note(page,
                 "The figures show %s%zu rows%s. The features were selected on these rows, so "
                 "expect a weaker pattern in new rows.",
                 (double)rows.group_of.count < ew_json_number(shown->result, "rows")
                     ? "a sample of "
                     : "all ",
                 rows.group_of.count,
                 ew_json_size(shown->result, "options.adjust") ? ", before any adjusting" : "");
    ew_show_selection_spectrum(shown);
    plot_strips(&rows);
    plot_map(&rows);
    EW_JSON_EACH (pair, ew_json_at(shown->result, "pairs"))
        if (pair_at < MOST_PAIRS)
            plot_pair(&rows, ew_json_text(pair, "0"), ew_json_text(pair, "1"));
}
