/* The run of all ranks, for people. */
#include <math.h>
#include <string.h>

#include "cli/ranks/ranks.h"

static const json_t *at(const json_t *object, const char *key) {
    return json_object_get(object, key);
}

static double figure_at(const json_t *object, const char *key) {
    return json_is_number(at(object, key)) ? json_number_value(at(object, key)) : NAN;
}

static unsigned read_parts(const json_t *names) {
    unsigned parts = 0;
    for (size_t i = 0; i < json_array_size(names); i++)
        for (unsigned part = 1; part < EW_PART_ALL; part <<= 1)
            parts |=
                strcmp(json_string_value(json_array_get(names, i)), ew_part_name(part)) ? 0 : part;
    return parts;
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
