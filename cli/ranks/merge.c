/* Makes one "run" of all ranks'. A sensor sees its whole node, so each counts once a node; the
 * ranks' estimates are of separate threads, and add up. */
#include <math.h>
#include <string.h>

#include "cli/ranks/ranks.h"

static const json_t *at(const json_t *object, const char *key) {
    return json_object_get(object, key);
}

static double figure_at(const json_t *object, const char *key) {
    return json_is_number(at(object, key)) ? json_number_value(at(object, key)) : NAN;
}

static size_t first_on_node(const json_t *ranks, size_t rank) {
    return (size_t)json_integer_value(at(json_array_get(ranks, rank), "first_on_node"));
}

typedef struct job {
    const json_t *own, *ranks;
} job;

static const json_t *run_of(job all, size_t rank) {
    return rank == 0 ? all.own : at(json_array_get(all.ranks, rank), "run");
}

/* NaN stands for no figure, so it adds nothing. */
static void add(double *sum, double part) {
    *sum = isnan(*sum) ? part : isnan(part) ? *sum : *sum + part;
}

static unsigned read_parts(const json_t *names) {
    unsigned parts = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        for (unsigned part = 1; part < EW_PART_ALL; part <<= 1)
            parts |=
                strcmp(json_string_value(json_array_get(names, i)), ew_part_name(part)) ? 0 : part;
    return parts;
}

static const ew_energy NO_ENERGY = {.joules = NAN, .above_idle = NAN, .estimate = {NAN, NAN, NAN}};

static bool has_state(const json_t *sensor, const char *state) {
    return json_is_true(at(sensor, "counted")) &&
           strcmp(json_string_value(at(sensor, "state")), state) == 0;
}

/* Slurm may show each rank other cards. `cards` holds the addresses that the node has counted. */
static void add_cards(const json_t *sensors, bool first, json_t *cards, ew_energy *node) {
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const json_t *sensor = json_array_get(sensors, i);
        const char *address = json_string_value(at(sensor, "pci_address"));
        bool is_new = address && !at(cards, address);
        if (is_new)
            json_object_set_new(cards, address, json_true());
        node->members |= (first || is_new) && has_state(sensor, "invalid");
        if (first || !is_new || !has_state(sensor, "measured"))
            continue;
        add(&node->joules, figure_at(sensor, "joules"));
        add(&node->above_idle, figure_at(sensor, "above_idle_joules"));
        node->covers |= read_parts(at(sensor, "parts"));
    }
}

/* Here `members` says only whether a counter was invalid. */
static ew_energy energy_of_node(job all, size_t first) {
    ew_energy node = NO_ENERGY;
    json_t *cards = json_object();
    for (size_t rank = first; rank < json_array_size(all.ranks); rank++) {
        if (first_on_node(all.ranks, rank) != first)
            continue;
        const json_t *energy = at(run_of(all, rank), "energy"), *estimate = at(energy, "estimate");
        if (rank == first) {
            node.joules = figure_at(energy, "joules");
            node.above_idle = figure_at(energy, "above_idle_joules");
            node.covers = read_parts(at(energy, "covers"));
            node.lacks = energy ? read_parts(at(energy, "lacks")) : EW_PART_ALL;
        }
        add_cards(at(energy, "sensors"), rank == first, cards, &node);
        add(&node.estimate.joules, figure_at(estimate, "joules"));
        add(&node.estimate.low, figure_at(estimate, "low"));
        add(&node.estimate.high, figure_at(estimate, "high"));
    }
    json_decref(cards);
    return node;
}

static void put_energy(json_t **object, const ew_energy *energy) {
    json_put(object, "joules", json_figure(energy->members ? NAN : energy->joules));
    json_put(object, "above_idle_joules", json_figure(energy->members ? NAN : energy->above_idle));
    json_put(object, "covers", parts_json(energy->covers));
    json_put(object, "lacks", parts_json(energy->lacks));
    json_put(object, "estimate", estimate_json(energy));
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
    const json_t *times = at(at(at(all.own, "energy"), "trace"), "seconds");
    json_t *sums = json_array();
    bool any = false;
    for (size_t i = 0; i < json_array_size(times); i++) {
        double sum = NAN;
        for (size_t rank = 0; rank < json_array_size(all.ranks); rank++) {
            const json_t *trace = at(at(run_of(all, rank), "energy"), "trace");
            if (!once_a_node || first_on_node(all.ranks, rank) == rank)
                add(&sum, value_at(at(trace, "seconds"), at(trace, key),
                                   json_number_value(json_array_get(times, i))));
        }
        any |= !isnan(sum);
        json_push(&sums, json_figure(sum));
    }
    if (!any)
        json_decref(sums);
    return any ? sums : json_null();
}

static json_t *merge_energy(job all) {
    json_t *nodes = json_array(), *energy = json_deep_copy(at(all.own, "energy"));
    ew_energy total = NO_ENERGY;
    for (size_t rank = 0; rank < json_array_size(all.ranks); rank++) {
        if (first_on_node(all.ranks, rank) != rank)
            continue;
        ew_energy node = energy_of_node(all, rank);
        add(&total.joules, node.joules);
        add(&total.above_idle, node.above_idle);
        add(&total.estimate.joules, node.estimate.joules);
        add(&total.estimate.low, node.estimate.low);
        add(&total.estimate.high, node.estimate.high);
        total.members |= node.members;
        total.covers |= node.covers;
        total.lacks |= node.lacks;
        json_t *entry = json_pack("{sO}", "node", at(json_array_get(all.ranks, rank), "node"));
        put_energy(&entry, &node);
        json_push(&nodes, entry);
    }
    put_energy(&energy, &total);
    json_put(&energy, "nodes", nodes);
    json_put(&energy, "trace",
             json_pack("{sO so so}", "seconds", at(at(energy, "trace"), "seconds"),
                       "measured_watts", sum_traces(all, "measured_watts", true), "estimated_watts",
                       sum_traces(all, "estimated_watts", false)));
    return energy;
}

static json_t *renamed(const json_t *worker, size_t rank) {
    json_t *copy = json_deep_copy(worker);
    json_put(&copy, "id", json_sprintf("rank%zu/%s", rank, json_string_value(at(worker, "id"))));
    return copy;
}

/* Each rank's counts, at rank 0's times. */
static json_t *merge_timelines(job all) {
    const json_t *times = at(at(all.own, "timeline"), "seconds");
    json_t *workers = json_array();
    for (size_t rank = 0; rank < json_array_size(all.ranks); rank++) {
        const json_t *timeline = at(run_of(all, rank), "timeline"), *own = at(timeline, "workers");
        for (size_t i = 0; i < json_array_size(own); i++) {
            json_t *worker = renamed(json_array_get(own, i), rank), *counts = json_array();
            for (size_t step = 0; step < json_array_size(times); step++) {
                double time = step + 1 < json_array_size(times)
                                  ? json_number_value(json_array_get(times, step))
                                  : INFINITY;
                double count = value_at(at(timeline, "seconds"), at(worker, "evaluations"), time);
                json_push(&counts, json_integer((json_int_t)fmax(0, count)));
            }
            json_put(&worker, "evaluations", counts);
            json_push(&workers, worker);
        }
    }
    return json_pack("{sO so}", "seconds", times, "workers", workers);
}

json_t *merge_ranks(json_t *own, const json_t *ranks) {
    job all = {own, ranks};
    json_t *workers = json_array(), *listed = json_array(), *run = json_copy(own);
    json_int_t evaluations = 0;
    for (size_t rank = 0; own && rank < json_array_size(ranks); rank++) {
        const json_t *list = at(run_of(all, rank), "workers");
        json_t *entry = json_copy(json_array_get(ranks, rank));
        for (size_t i = 0; i < json_array_size(list); i++) {
            json_t *worker = renamed(json_array_get(list, i), rank);
            json_put(&worker, "rank", json_integer((json_int_t)rank));
            json_put(&worker, "node", json_deep_copy(at(entry, "node")));
            evaluations += json_integer_value(at(worker, "evaluations"));
            json_push(&workers, worker);
        }
        json_object_del(entry, "run");
        json_object_del(entry, "first_on_node");
        json_object_set(entry, "plan", json_object_get(run_of(all, rank), "plan"));
        json_push(&listed, entry);
    }
    json_put(&run, "evaluations", json_integer(evaluations));
    json_put(&run, "workers", workers);
    json_put(&run, "ranks", listed);
    json_put(&run, "energy", merge_energy(all));
    json_put(&run, "timeline", merge_timelines(all));
    json_decref(own);
    return run;
}

static void print_workers(const json_t *run) {
    enum { MOST_LINES = 16 };
    const json_t *workers = at(run, "workers");
    size_t count = json_array_size(workers);
    printf("Made %.0f evaluations in %.2f s on %zu ranks:\n", figure_at(run, "evaluations"),
           figure_at(run, "seconds"), json_array_size(at(run, "ranks")));
    for (size_t i = 0; i < count && i < MOST_LINES; i++) {
        const json_t *worker = json_array_get(workers, i);
        const json_t *rank = json_array_get(at(run, "ranks"), (size_t)figure_at(worker, "rank"));
        double threads = figure_at(worker, "threads");
        printf("  %5.1f%%  %s on %s",
               100 * figure_at(worker, "evaluations") / fmax(1, figure_at(run, "evaluations")),
               json_string_value(at(worker, "id")), json_string_value(at(worker, "node")));
        if (threads > 0)
            printf(", %.0f thread%s, %s", threads, threads == 1 ? "" : "s",
                   json_string_value(at(worker, "isa")));
        else if (json_is_string(at(worker, "name")))
            printf(", %s", json_string_value(at(worker, "name")));
        puts(json_is_string(at(worker, "failure")) ? " (failed)"
             : json_is_true(at(rank, "left_out"))  ? " (left out for its joules)"
                                                   : "");
    }
    if (count > MOST_LINES)
        printf("  and %zu more workers, which --json lists\n", count - MOST_LINES);
}

/* The sensors and the plan that it lists are rank 0's. */
void print_ranks(const search_run *run) {
    json_t *merged = search_run_json(run);
    if (!merged)
        return;
    print_workers(merged);
    const json_t *energy = at(merged, "energy"), *estimate = at(energy, "estimate");
    ew_energy total = run->energy.total;
    total.joules = figure_at(energy, "joules");
    total.above_idle = figure_at(energy, "above_idle_joules");
    total.covers = read_parts(at(energy, "covers"));
    total.lacks = read_parts(at(energy, "lacks"));
    total.estimate = (ew_energy_estimate){figure_at(estimate, "joules"), figure_at(estimate, "low"),
                                          figure_at(estimate, "high")};
    if (json_array_size(at(energy, "nodes")) > 1)
        printf(
            "Energy is summed over %zu nodes; any sensors and plan below are those of the first.\n",
            json_array_size(at(energy, "nodes")));
    print_energy(stdout, run->energy.meter, &total, false);
    print_search_plan(&run->plan, run->runtime);
    json_decref(merged);
}
