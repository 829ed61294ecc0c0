/* The selected columns, on the mean spectrum. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/select/sections.h"

enum { MOST_BANDS = 100 };

void ew_show_selection_spectrum(const ew_shown_selection *shown) {
    ew_page *page = shown->page;
    const json_t *spectrum = ew_json_at(shown->result, "spectrum");
    ew_values x = ew_page_values(page, ew_json_at(spectrum, "positions"), ""),
              y = ew_page_values(page, ew_json_at(spectrum, "means"), ""),
              selected = ew_page_values(page, ew_json_at(spectrum, "selected"), "");
    size_t columns = ew_min(x.count, ew_min(y.count, selected.count)), count = 1;
    double *low = ew_page_allocate(page, 2 * columns, sizeof *low);
    if (!low || !columns)
        return;
    double *high = low + columns, least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < columns; i++) {
        least = fmin(least, y.at[i]);
        most = fmax(most, y.at[i]);
    }
    for (size_t i = 0; i < columns; i++) {
        low[i] = least;
        high[i] = most;
    }
    ew_series series[MOST_BANDS + 1] = {{"the mean spectrum", EW_LINE, EW_GREY, .x = x, .y = y}};
    for (size_t first = 0, end; first < columns && count <= MOST_BANDS; first = end + 1) {
        for (end = first; end < columns && selected.at[end] == 1;)
            end++;
        size_t width = end - first;
        if (width == 0)
            continue;
        series[count] = (ew_series){count == 1 ? "selected" : NULL,
                                    EW_LINE,
                                    EW_BLUE,
                                    .x = {x.at + first, width},
                                    .y = {y.at + first, width},
                                    .low = {low, width},
                                    .high = {high, width}};
        count++;
    }
    ew_page_plot(page,
                 &(ew_plot){.figure = {.title = "The selection on the mean spectrum",
                                       .caption = "The mean is of all rows, before any transform."},
                            .x = {.label = ew_json_is_true(spectrum, "named")
                                               ? "The number in the column's name"
                                               : "Column"},
                            .y = {.label = "Mean value"},
                            .series = series,
                            .count = count});
}
