#include <math.h>

#include "report/page.h"

static void list_sensors(ew_page *page, const json_t *sensors) {
    if (json_array_size(sensors))
        ew_page_table(page, "Sensor|Sees|>Energy, measured|>Above idle|In the total");
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const json_t *sensor = json_array_get(sensors, i);
        const char *note = ew_json_text(sensor, "note");
        ew_page_cell(page, "%s", ew_json_text(sensor, "id"));
        ew_page_cell(page, "%s", ew_json_text(sensor, "name"));
        ew_page_cell(page, "%s", ew_show_amount(ew_json_number(sensor, "joules"), "J").text);
        ew_page_cell(page, "%s",
                     ew_show_amount(ew_json_number(sensor, "above_idle_joules"), "J").text);
        ew_page_cell(page, "%s%s%s", ew_json_is_true(sensor, "counted") ? "yes" : "no",
                     *note ? ": " : "", note);
    }
}

void ew_measure_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "run.seconds", JSON_REAL))
        return;
    const json_t *run = ew_json_at(document, "run"), *gaps = ew_json_at(run, "energy.unavailable");
    double joules = ew_json_number(run, "energy.joules"),
           runs = ew_json_number(run, "repeats.count");
    ew_page_lead(
        page, "%s took %s and %s %s.", ew_json_text(run, "command.0"),
        ew_show_seconds(ew_json_number(run, "seconds")).text,
        isnan(joules) ? "an estimated" : "a measured",
        ew_show_amount(isnan(joules) ? ew_json_number(run, "energy.estimate.joules") : joules, "J")
            .text);
    if (ew_json_number(run, "exit_status") > 0)
        ew_page_warning(page, "It failed, with status %g.", ew_json_number(run, "exit_status"));
    if (runs > 1)
        ew_page_note(page, "Means of %s runs, whose times deviate by %s. The plot is of the last.",
                     ew_show_count(runs).text,
                     ew_show_seconds(ew_json_number(run, "repeats.seconds.deviation")).text);
    ew_page_run(page);
    list_sensors(page, ew_json_at(run, "energy.sensors"));
    for (size_t i = 0; i < json_array_size(gaps); i++)
        ew_page_note(page, "No measurement from %s: %s.",
                     ew_json_text(json_array_get(gaps, i), "id"),
                     ew_json_text(json_array_get(gaps, i), "reason"));
    ew_page_section(page, "Methods");
    ew_page_text(page,
                 "A sensor sees its whole socket or card, other programs included. An estimate "
                 "comes from wall and CPU time alone, and knows nothing of clocks or GPUs.");
    ew_page_command(page, NAN);
}
