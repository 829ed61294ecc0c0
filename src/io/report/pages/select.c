#include <math.h>

#include "io/report/page.h"

void ew_select_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "result.selected", JSON_ARRAY))
        return;
    const json_t *result = ew_json_at(document, "result");
    const json_t *sizes = ew_json_at(result, "held_out.by_size");
    ew_page_lead(page, "%zu of %s features were selected.",
                 json_array_size(ew_json_at(result, "selected")),
                 ew_show_count(ew_json_number(result, "features")).text);
    ew_series series = {.name = "evowatt",
                        .marked = true,
                        .x = ew_page_values(page, sizes, "size"),
                        .y = ew_page_values(page, sizes, "accuracy"),
                        .low = ew_page_values(page, sizes, "accuracy_interval.0"),
                        .high = ew_page_values(page, sizes, "accuracy_interval.1")};
    ew_page_plot(page, &(ew_plot){.figure = {.title = "Held-out score by size"},
                                  .x = {.label = "Features", .log = true},
                                  .y = {.label = "Accuracy", .ticks = EW_TICKS_PERCENT},
                                  .series = &series,
                                  .count = 1});
    ew_page_run(page);
    ew_page_section(page, "Methods");
    ew_page_command(page, NAN);
}
