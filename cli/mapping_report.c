#include "cli/mapping_report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/document.h"

enum { LINE_WIDTH = 96 };

static void print_algorithm(FILE *stream, const ew_mapping_report *report) {
    if (report->algorithm)
        fprintf(stream, "\nMapping of %s: %u island%s of %u individuals, of %u coordinates.\n",
                report->algorithm, report->islands, report->islands == 1 ? "" : "s",
                report->individuals, report->coordinates);
    else
        fprintf(stream, "\nMapping of the objective alone, on points of %u coordinates.\n",
                report->coordinates);
    fprintf(stream, "  %-10s %-11s %8s %10s  %s\n", "operation", "for each", "width", "flops",
            "then threads meet by");
    for (size_t i = 0; i < report->operation_count; i++) {
        const ew_mapped_operation *node = &report->operations[i];
        fprintf(stream, "  %-10s %-11s %8.0f %10.0f  %s\n", node->name, node->each, node->width,
                node->flops, node->exchange);
    }
    fprintf(stream, "Speed-ups are over one CPU thread, which makes %.0f evaluations a second.\n",
            1 / report->sequential_seconds);
}

static void print_figure(FILE *stream, double value, int decimals, const char *unit) {
    if (isnan(value))
        fprintf(stream, " %9s", "-");
    else
        fprintf(stream, " %8.*f%s", decimals, value, unit);
}

static double merit(const ew_mapping *mapping) {
    return mapping->trials ? mapping->measured_speed_up : -1 / fmax(0, mapping->predicted_speed_up);
}

static bool comes_before(const ew_mapping *a, const ew_mapping *b) {
    return merit(a) > merit(b) || (merit(a) == merit(b) && a < b);
}

/* The feasible mapping that follows `last`, fastest first. */
static const ew_mapping *next_feasible(const ew_worker_mappings *worker, const ew_mapping *last) {
    const ew_mapping *next = NULL;
    for (const ew_mapping *own = worker->mappings; own < worker->mappings + worker->count; own++)
        if (!*own->obstacle && (!last || comes_before(last, own)) &&
            (!next || comes_before(own, next)))
            next = own;
    return next;
}

static void print_feasible(FILE *stream, const ew_worker_mappings *worker) {
    fprintf(stream, "  %-22s %19s %19s\n  %-22s %9s %9s %9s %9s %9s\n", "", "speed-up",
            "efficiency", "mapping", "predicted", "measured", "predicted", "measured",
            "gen/launch");
    for (const ew_mapping *own = NULL; (own = next_feasible(worker, own));) {
        fprintf(stream, "%c %-22s", own->chosen ? '*' : ' ', own->name);
        print_figure(stream, own->predicted_speed_up, 2, "x");
        print_figure(stream, own->measured_speed_up, 2, "x");
        print_figure(stream, 100 * own->predicted_efficiency, 1, "%");
        print_figure(stream, 100 * own->measured_efficiency, 1, "%");
        print_figure(stream, own->generations_a_launch, own->generations_a_launch < 1, " ");
        fprintf(stream, "  %s\n", own->meaning);
    }
}

/* Each reason once, with the mappings that it rules out. */
static void print_obstacles(FILE *stream, const ew_worker_mappings *worker) {
    const ew_mapping *all = worker->mappings, *end = all + worker->count;
    for (const ew_mapping *own = all; own < end; own++) {
        const ew_mapping *first = all;
        while (strcmp(first->obstacle, own->obstacle) != 0)
            first++;
        if (!*own->obstacle || first != own)
            continue;
        int column = fprintf(stream, "  Ruled out, as %s:", own->obstacle);
        for (const ew_mapping *other = own; other < end; other++) {
            if (strcmp(other->obstacle, own->obstacle) != 0)
                continue;
            if (column + (int)strlen(other->name) > LINE_WIDTH)
                column = fprintf(stream, "\n   ");
            column += fprintf(stream, " %s", other->name);
        }
        fputc('\n', stream);
    }
}

void print_mapping_report(FILE *stream, const ew_mapping_report *report) {
    print_algorithm(stream, report);
    for (size_t i = 0; i < report->worker_count; i++) {
        const ew_worker_mappings *worker = &report->workers[i];
        fprintf(stream, "\n%s: %s\n", worker->id, worker->hardware);
        if (*worker->obstacle)
            fprintf(stream, "  Nothing ran there: %s.\n", worker->obstacle);
        if (i == 0 && !report->algorithm)
            fputs("  It breeds, and evaluates the points that no device takes.\n", stream);
        if (worker->count == 0)
            continue;
        print_feasible(stream, worker);
        print_obstacles(stream, worker);
        fprintf(stream,
                "  The figures are for %u %s%s at once. Finding the best (*) cost %.2f s.\n",
                worker->items, report->algorithm ? "island" : "point",
                worker->items == 1 ? "" : "s", worker->finding_seconds);
    }
}

static json_t *figure(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *mapping_json(const ew_mapping *own) {
    return json_pack(
        "{ss ss ss? sb sI so s{so so} s{so so}}", "name", own->name, "meaning", own->meaning,
        "obstacle", *own->obstacle ? own->obstacle : NULL, "chosen", own->chosen, "trials",
        (json_int_t)own->trials, "generations_a_launch", figure(own->generations_a_launch),
        "predicted", "speed_up", figure(own->predicted_speed_up), "efficiency",
        figure(own->predicted_efficiency), "measured", "speed_up", figure(own->measured_speed_up),
        "efficiency", figure(own->measured_efficiency));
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

json_t *mapping_report_json(const ew_mapping_report *report) {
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
                     "sequential_seconds", figure(report->sequential_seconds), "workers", workers);
}
