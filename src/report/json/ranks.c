/* Makes one "run" of all ranks'. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "evowatt/experiments.h"
#include "report/json/json.h"
#include "report/values.h"

static size_t first_on_node(const json_t *ranks, size_t rank) {
    return (size_t)json_integer_value(ew_json_at(json_array_get(ranks, rank), "first_on_node"));
}

typedef struct job {
    const json_t *own, *ranks;
} job;

static const json_t *run_of(job all, size_t rank) {
    return rank == 0 ? all.own : ew_json_at(json_array_get(all.ranks, rank), "run");
}

static unsigned read_parts(const json_t *names) {
    unsigned parts = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        for (unsigned part = 1; part < EW_PART_ALL; part <<= 1)
            parts |=
                strcmp(json_string_value(json_array_get(names, i)), ew_part_name(part)) ? 0 : part;
    return parts;
}

typedef struct rank_energy {
    ew_energy energy;
    ew_sensor_report sensors[EW_MOST_SENSORS];
} rank_energy;

static ew_process_energy read_energy(job all, size_t rank, rank_energy *room) {
    const json_t *energy = ew_json_at(run_of(all, rank), "energy"),
                 *sensors = ew_json_at(energy, "sensors");
    room->energy = (ew_energy){.joules = ew_json_number(energy, "joules"),
                               .above_idle = ew_json_number(energy, "above_idle_joules"),
                               .covers = read_parts(ew_json_at(energy, "covers")),
                               .lacks = read_parts(ew_json_at(energy, "lacks")),
                               .estimate = {ew_json_number(energy, "estimate.joules"),
                                            ew_json_number(energy, "estimate.low"),
                                            ew_json_number(energy, "estimate.high")}};
    size_t count = ew_min(json_array_size(sensors), EW_MOST_SENSORS);
    for (size_t i = 0; i < count; i++) {
        const json_t *sensor = json_array_get(sensors, i);
        const char *state = ew_json_text(sensor, "state");
        room->sensors[i] =
            (ew_sensor_report){.pci_address = json_string_value(ew_json_at(sensor, "pci_address")),
                               .parts = read_parts(ew_json_at(sensor, "parts")),
                               .counted = ew_json_is_true(sensor, "counted")};
        room->energy.sensors[i] = (ew_reading){
            strcmp(state, "measured") == 0  ? EW_READING_MEASURED
            : strcmp(state, "invalid") == 0 ? EW_READING_INVALID
                                            : EW_READING_BELOW_RESOLUTION,
            ew_json_number(sensor, "joules"), ew_json_number(sensor, "above_idle_joules")};
    }
    return (ew_process_energy){.node = first_on_node(all.ranks, rank),
                               .energy = energy ? &room->energy : NULL,
                               .sensors = room->sensors,
                               .sensor_count = count};
}

static void put_energy(json_t **object, const ew_energy *energy) {
    ew_json_put(object, "joules", ew_json_figure(energy->joules));
    ew_json_put(object, "above_idle_joules", ew_json_figure(energy->above_idle));
    ew_json_put(object, "covers", ew_json_parts(energy->covers));
    ew_json_put(object, "lacks", ew_json_parts(energy->lacks));
    ew_json_put(object, "estimate", ew_json_estimate(energy));
}

/* The value that holds at each of `times`, of a series whose steps end at `ends`. */
static double value_at(const json_t *ends, const json_t *values, double time) {
    size_t step = 0, count = json_array_size(ends);
    while (step + 1 < count && json_number_value(json_array_get(ends, step)) < time)
        step++;
    const json_t *value = json_array_get(values, step);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static json_t *sum_traces(job all, const char *key, bool once_a_node) {
    const json_t *times = ew_json_at(all.own, "energy.trace.seconds");
    json_t *sums = json_array();
    bool any = false;
    for (size_t i = 0; i < json_array_size(times); i++) {
        double sum = NAN;
        for (size_t rank = 0; rank < json_array_size(all.ranks); rank++) {
            if (once_a_node && first_on_node(all.ranks, rank) != rank)
                continue;
            const json_t *trace = ew_json_at(run_of(all, rank), "energy.trace");
            double watts = value_at(ew_json_at(trace, "seconds"), ew_json_at(trace, key),
                                    json_number_value(json_array_get(times, i)));
            if (!isnan(watts))
                sum = isnan(sum) ? watts : sum + watts;
        }
        any |= !isnan(sum);
        ew_json_push(&sums, ew_json_figure(sum));
    }
    if (!any)
        json_decref(sums);
    return any ? sums : json_null();
}

/* `processes` has room for the ranks twice. */
static void put_totals(json_t **energy, job all, ew_process_energy *processes, rank_energy *room) {
    size_t count = json_array_size(all.ranks);
    json_t *nodes = json_array();
    ew_energy total;
    for (size_t rank = 0; rank < count; rank++)
        processes[rank] = read_energy(all, rank, &room[rank]);
    for (size_t first = 0; first < count; first++) {
        if (processes[first].node != first)
            continue;
        size_t on_node = 0;
        for (size_t rank = first; rank < count; rank++)
            if (processes[rank].node == first)
                processes[count + on_node++] = processes[rank];
        ew_energy_sum(processes + count, on_node, &total);
        json_t *entry =
            json_pack("{sO}", "node", ew_json_at(json_array_get(all.ranks, first), "node"));
        put_energy(&entry, &total);
        ew_json_push(&nodes, entry);
    }
    ew_energy_sum(processes, count, &total);
    put_energy(energy, &total);
    ew_json_put(energy, "nodes", nodes);
}

json_t *ew_json_merge_energy(const json_t *own, const json_t *ranks) {
    job all = {own, ranks};
    ew_process_energy *processes = ew_allocate(2 * json_array_size(all.ranks), sizeof *processes);
    rank_energy *room = ew_allocate(json_array_size(all.ranks), sizeof *room);
    json_t *energy = processes && room ? json_deep_copy(ew_json_at(all.own, "energy")) : NULL;
    if (energy)
        put_totals(&energy, all, processes, room);
    free(processes);
    free(room);
    ew_json_put(&energy, "trace",
                json_pack("{sO so so}", "seconds", ew_json_at(energy, "trace.seconds"),
                          "measured_watts", sum_traces(all, "measured_watts", true),
                          "estimated_watts", sum_traces(all, "estimated_watts", false)));
    return energy;
}

static json_t *renamed(const json_t *worker, size_t rank) {
    json_t *copy = json_deep_copy(worker);
    ew_json_put(&copy, "id",
                json_sprintf("rank%zu/%s", rank, json_string_value(ew_json_at(worker, "id"))));
    return copy;
}

/* Each rank's counts, at rank 0's times. */
static json_t *merge_timelines(job all) {
    const json_t *times = ew_json_at(all.own, "timeline.seconds");
    json_t *workers = json_array();
    for (size_t rank = 0; rank < json_array_size(all.ranks); rank++) {
        const json_t *timeline = ew_json_at(run_of(all, rank), "timeline"),
                     *own = ew_json_at(timeline, "workers");
        for (size_t i = 0; i < json_array_size(own); i++) {
            json_t *worker = renamed(json_array_get(own, i), rank), *counts = json_array();
            for (size_t step = 0; step < json_array_size(times); step++) {
                double time = step + 1 < json_array_size(times)
                                  ? json_number_value(json_array_get(times, step))
                                  : INFINITY;
                double count = value_at(ew_json_at(timeline, "seconds"),
                                        ew_json_at(worker, "evaluations"), time);
                ew_json_push(&counts, json_integer((json_int_t)fmax(0, count)));
            }
            ew_json_put(&worker, "evaluations", counts);
            ew_json_push(&workers, worker);
        }
    }
    return json_pack("{sO so}", "seconds", times, "workers", workers);
}

ew_report *ew_report_merge_ranks(ew_report *own, const ew_report *ranks) {
    job all = {own, ranks};
    json_t *workers = json_array(), *listed = json_array(), *run = json_copy(own);
    json_int_t evaluations = 0;
    for (size_t rank = 0; own && rank < json_array_size(ranks); rank++) {
        const json_t *list = ew_json_at(run_of(all, rank), "workers");
        json_t *entry = json_copy(json_array_get(ranks, rank));
        for (size_t i = 0; i < json_array_size(list); i++) {
            json_t *worker = renamed(json_array_get(list, i), rank);
            ew_json_put(&worker, "rank", json_integer((json_int_t)rank));
            ew_json_put(&worker, "node", json_deep_copy(ew_json_at(entry, "node")));
            evaluations += json_integer_value(ew_json_at(worker, "evaluations"));
            ew_json_push(&workers, worker);
        }
        json_object_del(entry, "run");
        json_object_del(entry, "first_on_node");
        json_object_set(entry, "plan", json_object_get(run_of(all, rank), "plan"));
        ew_json_push(&listed, entry);
    }
    ew_json_put(&run, "evaluations", json_integer(evaluations));
    ew_json_put(&run, "workers", workers);
    ew_json_put(&run, "ranks", listed);
    ew_json_put(&run, "energy", ew_json_merge_energy(own, ranks));
    ew_json_put(&run, "timeline", merge_timelines(all));
    json_decref(own);
    return run;
}
