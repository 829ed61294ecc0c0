/* One measurement of a job, from those of its ranks. */
#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "base/limits.h"
#include "report/measure/measure.h"
#include "report/values.h"

json_t *ew_json_part(json_t *run) {
    cpu_set_t allowed;
    json_t *cpus = json_array();
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            ew_json_push(&cpus, json_integer(cpu));
    return json_pack("{si ss si so sO}", "format", EW_RESULT_FORMAT, "node",
                     ew_json_text(run, "host"), "threads", ew_allowed_threads(), "cpus", cpus,
                     "run", run);
}

static int compare_parts(const void *left, const void *right) {
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    double longer = ew_json_number(b, "run.seconds") - ew_json_number(a, "run.seconds");
    double later = longer != 0 ? longer : ew_json_number(a, "rank") - ew_json_number(b, "rank");
    return (later > 0) - (later < 0);
}

/* Copies of the parts, the longest run first: that one's sensors saw all of its node's work. */
static json_t *by_duration(const json_t *parts) {
    json_t **order = calloc(json_array_size(parts), sizeof(json_t *));
    json_t *sorted = order ? json_array() : NULL;
    size_t count = 0;
    for (size_t rank = 0; order && rank < json_array_size(parts); rank++) {
        json_t *part = json_array_get(parts, rank);
        if (json_object_set_new(part, "rank", json_integer((json_int_t)rank)) == 0)
            order[count++] = part;
    }
    if (count)
        qsort((void *)order, count, sizeof(json_t *), compare_parts);
    for (size_t i = 0; i < count; i++)
        ew_json_push(&sorted, json_deep_copy(order[i]));
    free((void *)order);
    return sorted;
}

/* Ranks that are not bound share their CPUs, whose idle power must count once. */
static int threads_of_node(const json_t *parts, const char *node) {
    cpu_set_t all;
    double threads = 0;
    CPU_ZERO(&all);
    EW_JSON_EACH (part, parts) {
        if (!ew_json_is(part, "node", node))
            continue;
        threads += fmax(1, ew_json_number(part, "threads"));
        EW_JSON_EACH (cpu, ew_json_at(part, "cpus"))
            CPU_SET((size_t)json_integer_value(cpu) % CPU_SETSIZE, &all);
    }
    return (int)fmin(threads, fmax(1, CPU_COUNT(&all)));
}

static void estimate_again(json_t *run, int threads) {
    json_t *energy = json_object_get(run, "energy"), *trace = json_object_get(energy, "trace");
    double before = ew_json_number(energy, "estimate.joules"),
           seconds = ew_json_number(run, "seconds");
    ew_energy after = {
        .estimate = ew_estimate_energy(threads, seconds, ew_json_number(run, "cpu_seconds"))};
    if (isnan(before))
        return;
    json_object_set_new(energy, "estimate", ew_json_estimate(&after));
    json_t *steps = json_object_get(trace, "estimated_watts");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        json_t *watts = json_array_get(steps, i);
        json_real_set(watts, json_number_value(watts) + (after.estimate.joules - before) / seconds);
    }
}

/* Returns false without memory. */
static bool divide_nodes(json_t *parts) {
    json_t *firsts = json_object();
    bool whole = parts && firsts;
    for (size_t i = 0; whole && i < json_array_size(parts); i++) {
        json_t *part = json_array_get(parts, i);
        const char *node = ew_json_text(part, "node");
        bool first = !json_object_get(firsts, node);
        if (first)
            ew_json_put(&firsts, node, json_integer((json_int_t)i));
        whole &= json_object_set(part, "first_on_node", json_object_get(firsts, node)) == 0;
        estimate_again(json_object_get(part, "run"), first ? threads_of_node(parts, node) : 0);
    }
    json_decref(firsts);
    return whole;
}

static json_t *list_ranks(const json_t *parts, bool missing) {
    json_t *list = json_array();
    EW_JSON_EACH (part, parts) {
        if (json_is_object(part) == missing)
            continue;
        json_t *rank = ew_json_count(part_at);
        ew_json_push(&list, missing
                                ? rank
                                : json_pack("{so ss so so}", "rank", rank, "node",
                                            ew_json_text(part, "node"), "seconds",
                                            ew_json_figure(ew_json_number(part, "run.seconds")),
                                            "exit_status",
                                            json_deep_copy(ew_json_at(part, "run.exit_status"))));
    }
    return list;
}

static json_t *totals_json(const json_t *run, const json_t *parts, const json_t *sorted) {
    const json_t *longest = ew_json_at(sorted, "0.run");
    json_t *energy = ew_json_merge_energy(longest, sorted);
    double cpu_seconds = 0, peak_bytes = 0;
    EW_JSON_EACH (part, sorted) {
        cpu_seconds += ew_json_number(part, "run.cpu_seconds");
        peak_bytes = fmax(peak_bytes, ew_json_number(part, "run.peak_bytes"));
    }
    if (json_array_size(sorted) < json_array_size(parts))
        ew_json_put(&energy, "lacks", ew_json_parts(EW_PART_ALL));
    double intensity = ew_json_number(run, "footprint.grams_per_kwh");
    const ew_site site = {!isnan(intensity), intensity, ew_json_number(run, "footprint.pue"), {0}};
    json_t *footprint = ew_json_footprint(&site, ew_json_number(energy, "joules"),
                                          ew_json_number(energy, "estimate.joules"));
    return json_pack("{so so sI so so so so}", "seconds",
                     ew_json_figure(ew_json_number(longest, "seconds")), "cpu_seconds",
                     ew_json_figure(cpu_seconds), "peak_bytes", (json_int_t)peak_bytes, "energy",
                     energy, "footprint", footprint, "ranks", list_ranks(parts, false),
                     "missing_ranks", list_ranks(parts, true));
}

bool ew_json_total(json_t *run, const json_t *parts) {
    json_t *sorted = by_duration(parts);
    json_t *totals = divide_nodes(sorted) ? totals_json(run, parts, sorted) : NULL;
    bool done = totals && json_object_update(run, totals) == 0;
    /* These are of rank 0 alone. */
    json_object_del(run, "repeats");
    json_object_del(run, "runs");
    json_decref(totals);
    json_decref(sorted);
    return done;
}
