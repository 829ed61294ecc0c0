#include "report/json/json.h"

static json_t *clock_json(const ew_clocks *clocks, size_t index) {
    ew_clock_report clock = ew_clocks_report(clocks, index);
    json_t *levels = json_array();
    for (size_t i = 0; i < clock.level_count; i++)
        ew_json_push(&levels, json_real(clock.levels[i]));
    return json_pack("{ss ss ss so so so?}", "device", clock.device, "name",
                     ew_clock_name(clock.kind), "unit",
                     clock.kind == EW_CLOCK_POWER_LIMIT ? "W" : "MHz", "now",
                     ew_json_figure(ew_clocks_observe(clocks, index)), "levels", levels, "refusal",
                     json_string(clock.refusal));
}

ew_status ew_report_of_clocks(const ew_clocks *clocks, const ew_journal_report *journal,
                              size_t restored, ew_report **report, ew_error *error) {
    json_t *list = json_array();
    for (size_t i = 0; i < ew_clocks_count(clocks); i++)
        ew_json_push(&list, clock_json(clocks, i));
    json_t *result =
        json_pack("{so so sb so}", "clocks", list, "changed", ew_json_count(journal->settings),
                  "in_use", journal->in_use, "restored", ew_json_count(restored));
    return ew_json_finish("clocks", result, json_object(), report, error);
}
