/* What --explain-mapping adds to the run. */
#include "report/json/json.h"

static json_t *mapping_json(const ew_mapping *own) {
    return json_pack("{ss ss ss? sb sI so s{so so} s{so so}}", "name", own->name, "meaning",
                     own->meaning, "obstacle", *own->obstacle ? own->obstacle : NULL, "chosen",
                     own->chosen, "trials", (json_int_t)own->trials, "generations_a_launch",
                     ew_json_figure(own->generations_a_launch), "predicted", "speed_up",
                     ew_json_figure(own->predicted_speed_up), "efficiency",
                     ew_json_figure(own->predicted_efficiency), "measured", "speed_up",
                     ew_json_figure(own->measured_speed_up), "efficiency",
                     ew_json_figure(own->measured_efficiency));
}

static json_t *worker_json(const ew_worker_mappings *worker) {
    json_t *mappings = json_array();
    for (size_t i = 0; i < worker->count; i++)
        ew_json_push(&mappings, mapping_json(&worker->mappings[i]));
    return json_pack("{ss ss ss? sI sf so}", "id", worker->id, "hardware", worker->hardware,
                     "obstacle", *worker->obstacle ? worker->obstacle : NULL, "items",
                     (json_int_t)worker->items, "finding_seconds", worker->finding_seconds,
                     "mappings", mappings);
}

json_t *ew_json_mapping(const ew_mapping_report *report) {
    json_t *operations = json_array(), *workers = json_array();
    for (size_t i = 0; i < report->operation_count; i++) {
        const ew_mapped_operation *node = &report->operations[i];
        ew_json_push(&operations, json_pack("{ss ss ss sf sf}", "name", node->name, "each",
                                            node->each, "exchange", node->exchange, "width",
                                            node->width, "flops", node->flops));
    }
    for (size_t i = 0; i < report->worker_count; i++)
        ew_json_push(&workers, worker_json(&report->workers[i]));
    return json_pack("{ss? sI sI sI so so so}", "algorithm", report->algorithm, "islands",
                     (json_int_t)report->islands, "individuals", (json_int_t)report->individuals,
                     "coordinates", (json_int_t)report->coordinates, "operations", operations,
                     "sequential_seconds", ew_json_figure(report->sequential_seconds), "workers",
                     workers);
}
