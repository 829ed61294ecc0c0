#include "report/pages/optimize/mapping.h"

#include <math.h>

static void write_algorithm(ew_page *page, const json_t *report) {
    if (*ew_json_text(report, "algorithm"))
        ew_page_section(
            page, "Mapping of %s: %s of %s individuals, of %s coordinates",
            ew_json_text(report, "algorithm"), ew_page_counted(page, report, "islands", "island"),
            ew_page_count(page, report, "individuals"), ew_page_count(page, report, "coordinates"));
    else
        ew_page_section(page, "Mapping of the objective alone, on points of %s coordinates",
                        ew_page_count(page, report, "coordinates"));
    ew_page_table(page, "Operation|For each|>Width|>Flops|Then threads meet by");
    EW_JSON_EACH (node, ew_json_at(report, "operations")) {
        ew_page_cell(page, "%s", ew_json_text(node, "name"));
        ew_page_cell(page, "%s", ew_json_text(node, "each"));
        ew_page_cell(page, "%s", ew_page_count(page, node, "width"));
        ew_page_cell(page, "%s", ew_page_count(page, node, "flops"));
        ew_page_cell(page, "%s", ew_json_text(node, "exchange"));
    }
    ew_page_note(page, "Speed-ups are over one CPU thread, which makes %s evaluations a second.",
                 ew_show_count(1 / ew_json_number(report, "sequential_seconds")).text);
}

/* Those that were tried come first. */
static double merit(const json_t *mapping) {
    return ew_json_number(mapping, "trials") > 0
               ? fmax(0, ew_json_number(mapping, "measured.speed_up"))
               : -1 / fmax(0, ew_json_number(mapping, "predicted.speed_up"));
}

static void write_mapping(ew_page *page, const json_t *mapping) {
    if (ew_json_is_true(mapping, "chosen"))
        ew_page_mark_row(page);
    ew_page_cell(page, "%s", ew_json_text(mapping, "name"));
    ew_page_cell(page, "%s", ew_show_number(ew_json_number(mapping, "measured.speed_up")).text);
    ew_page_aside(page, "%s", ew_show_number(ew_json_number(mapping, "predicted.speed_up")).text);
    ew_page_cell(page, "%s", ew_page_percent(page, mapping, "measured.efficiency"));
    ew_page_aside(page, "%s", ew_page_percent(page, mapping, "predicted.efficiency"));
    ew_page_cell(page, "%s", ew_show_number(ew_json_number(mapping, "generations_a_launch")).text);
    ew_page_cell(page, "%s", ew_json_text(mapping, "meaning"));
}

/* The fastest comes first. */
static void list_feasible(ew_page *page, const json_t *mappings) {
    const json_t **sorted = ew_page_allocate(page, json_array_size(mappings), sizeof(json_t *));
    size_t count = 0;
    EW_JSON_EACH (mapping, mappings) {
        if (!sorted || *ew_json_text(mapping, "obstacle"))
            continue;
        size_t place = count++;
        for (; place > 0 && merit(sorted[place - 1]) < merit(mapping); place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = mapping;
    }
    ew_page_table(page,
                  "Mapping|>Speed-up (predicted)|>Efficiency (predicted)|>Gen/launch|Meaning");
    for (size_t i = 0; i < count; i++)
        write_mapping(page, sorted[i]);
}

/* Each reason once, with the mappings that it rules out. */
static void list_obstacles(ew_page *page, const json_t *mappings) {
    for (size_t i = 0; i < json_array_size(mappings); i++) {
        const char *obstacle = ew_json_text(json_array_get(mappings, i), "obstacle");
        size_t first = 0, count = 0;
        while (!ew_json_is(json_array_get(mappings, first), "obstacle", obstacle))
            first++;
        if (!*obstacle || first != i)
            continue;
        ew_page_text(page, "Ruled out, as %s:", obstacle);
        ew_page_list(page, "%s", "");
        EW_JSON_EACH (mapping, mappings)
            if (ew_json_is(mapping, "obstacle", obstacle))
                ew_page_more(page, "%s%s", count++ ? ", " : "", ew_json_text(mapping, "name"));
    }
}

void ew_page_mapping(ew_page *page, const json_t *report) {
    if (!json_is_object(report))
        return;
    bool whole = *ew_json_text(report, "algorithm");
    write_algorithm(page, report);
    EW_JSON_EACH (worker, ew_json_at(report, "workers")) {
        const json_t *mappings = ew_json_at(worker, "mappings");
        ew_page_section(page, "%s: %s", ew_json_text(worker, "id"),
                        ew_json_text(worker, "hardware"));
        if (*ew_json_text(worker, "obstacle"))
            ew_page_text(page, "Nothing ran there: %s.", ew_json_text(worker, "obstacle"));
        if (!whole && worker_at == 0)
            ew_page_text(page, "It breeds, and evaluates the points that no device takes.");
        if (json_array_size(mappings) == 0)
            continue;
        list_feasible(page, mappings);
        list_obstacles(page, mappings);
        ew_page_note(page,
                     "The figures are for %s at once. Finding the best, which is marked, cost %s.",
                     ew_page_counted(page, worker, "items", whole ? "island" : "point"),
                     ew_page_seconds(page, worker, "finding_seconds"));
    }
}
