/* What --explain-mapping shows. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "optimize/mapping/mapper.h"
#include "optimize/mapping/strategy.h"
#include "optimize/mapping/threads.h"

static const double SEQUENTIAL_SECONDS = 0.02;
/* For the CPU's threads to start a batch of jobs, and to meet after it. */
static const double MEETING_SECONDS = 3e-6;
enum { SEQUENTIAL_ROUNDS = 5, MOST_SAMPLE_DOUBLES = 4 << 20 };

typedef struct stopwatch {
    const ew_mapper *mapper;
    double evaluation_seconds;
} stopwatch;

/* One generation, or one batch of points; 0 without memory. */
static uint64_t run_sample(const ew_mapper *mapper, ew_swarm *swarm, double *outputs,
                           ew_workspace *workspace) {
    const ew_objective *objective = mapper->context->objective;
    ew_population *population = swarm->population;
    uint64_t evaluations = (uint64_t)population->size;
    bool ran = mapper->workload.rule == EW_ONLY_POINTS
                   ? ew_objective_solve(objective, ew_row(population, EW_TRIALS, 0),
                                        (size_t)population->stride, evaluations, outputs, workspace)
                   : ew_run_island(objective, swarm, 1, workspace, &evaluations);
    return ran ? evaluations : 0;
}

static bool time_sequential_run(void *argument, size_t index, ew_workspace *workspace) {
    (void)index;
    stopwatch *own = argument;
    const ew_device_context *context = own->mapper->context;
    const ew_mapping_workload *workload = &own->mapper->workload;
    const ew_space *space = &context->space;
    size_t population =
        ew_max(4, ew_min(workload->population, MOST_SAMPLE_DOUBLES / space->variables));
    ew_swarm *swarm = ew_device_context_sample(
        context, workload->rule == EW_ONLY_POINTS ? EW_RULE_DE : workload->rule,
        (uint32_t)population, workspace->isa);
    double *outputs =
        ew_allocate(population, sizeof(double) * (space->objectives + space->constraints));
    bool ran = swarm && outputs && run_sample(own->mapper, swarm, outputs, workspace);
    for (int round = 0; round < SEQUENTIAL_ROUNDS && ran; round++) {
        double started = ew_clock_seconds(), evaluations = 0;
        do {
            uint64_t more = run_sample(own->mapper, swarm, outputs, workspace);
            evaluations += (double)more;
            ran = more > 0;
        } while (ran && ew_clock_seconds() < started + SEQUENTIAL_SECONDS);
        own->evaluation_seconds =
            fmin(own->evaluation_seconds, (ew_clock_seconds() - started) / evaluations);
    }
    ew_de_algorithm.destroy(swarm);
    free(outputs);
    return ran;
}

static void describe_algorithm(const ew_algorithm_graph *graph, ew_mapping_report *report) {
    static const char *const rules[] = {
        [EW_RULE_PSO] = "pso", [EW_RULE_CSO] = "cso", [EW_RULE_DE] = "de"};
    static const char *const scopes[] = {[EW_INDIVIDUAL] = "individual", [EW_ISLAND] = "island"};
    report->algorithm = graph->workload.rule == EW_ONLY_POINTS ? NULL : rules[graph->workload.rule];
    report->islands = graph->workload.islands;
    report->individuals = graph->workload.population;
    for (const ew_graph_node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        report->operations[report->operation_count++] = (ew_mapped_operation){
            node->operation.name, scopes[node->each], scopes[node->exchange], node->operation.width,
            node->operation.width * node->operation.flops};
}

static ew_mapping *next_mapping(ew_worker_mappings *worker) {
    ew_mapping *mapping = &worker->mappings[worker->count++];
    mapping->generations_a_launch = mapping->predicted_speed_up = mapping->measured_speed_up =
        mapping->predicted_efficiency = mapping->measured_efficiency = NAN;
    return mapping;
}

static double predict_cpu(ew_strategy strategy, const ew_algorithm_graph *graph, double threads,
                          double evaluation_seconds) {
    double islands = graph->workload.islands, trials = islands * graph->trials;
    if (strategy == EW_WHOLE)
        return islands / ceil(islands / threads);
    return trials * evaluation_seconds /
           (ceil(trials / threads) * evaluation_seconds + 2 * MEETING_SECONDS);
}

static void describe_host(const ew_mapper *mapper, const ew_algorithm_graph *graph,
                          double evaluation_seconds, ew_worker_mappings *host) {
    const ew_strategy_tuner *strategy_tuner = &mapper->strategy_tuner;
    double threads = (double)ew_runtime_width(mapper->runtime);
    bool points = graph->workload.rule == EW_ONLY_POINTS;
    snprintf(host->id, sizeof host->id, "host");
    snprintf(host->hardware, sizeof host->hardware, "%.0f CPU thread%s, with %s", threads,
             threads == 1 ? "" : "s", ew_runtime_worker_report(mapper->runtime, 0).isa);
    host->items = points ? graph->workload.population : graph->workload.islands;
    host->finding_seconds = strategy_tuner->seconds_lost;
    for (ew_strategy strategy = 0; strategy < EW_STRATEGIES && !points; strategy++) {
        const ew_strategy_record *record = &strategy_tuner->strategies[strategy];
        ew_mapping *mapping = next_mapping(host);
        ew_strategy_describe(strategy, mapping);
        mapping->trials = record->trials;
        mapping->chosen = strategy == strategy_tuner->best;
        if (record->trials)
            mapping->measured_speed_up = evaluation_seconds / record->evaluation_seconds;
        if (record->obstacle && !mapping->chosen) {
            snprintf(mapping->obstacle, sizeof mapping->obstacle, "%s", record->obstacle);
        } else if (strategy >= EW_WHOLE) {
            mapping->predicted_speed_up = predict_cpu(strategy, graph, threads, evaluation_seconds);
            mapping->predicted_efficiency = mapping->predicted_speed_up / threads;
            mapping->measured_efficiency = mapping->measured_speed_up / threads;
        }
    }
}

static const ew_tuning_table *busiest_table(const ew_mapping_tuner *tuner) {
    const ew_tuning_table *busiest = NULL;
    double most = 0;
    for (int index = 0; index < tuner->table_count; index++) {
        const ew_tuning_table *table = tuner->tables[index];
        double generations = 0;
        for (int layout = 0; layout < EW_LAYOUTS; layout++)
            generations += table->candidates[layout].generations;
        if (generations * ew_graph_flops(&table->algorithm) > most) {
            most = generations * ew_graph_flops(&table->algorithm);
            busiest = table;
        }
    }
    return busiest;
}

static void describe_layout(const ew_mapping_tuner *tuner, const ew_tuning_table *table, int layout,
                            double evaluation_seconds, ew_mapping *mapping) {
    const ew_candidate_layout *own = &table->candidates[layout];
    const ew_algorithm_graph *graph = &table->algorithm;
    ew_layout_describe(ew_layout_at(layout), mapping);
    ew_error why_not;
    if (!ew_tuner_allows(tuner, table, layout, &why_not)) {
        snprintf(mapping->obstacle, sizeof mapping->obstacle, "%.95s", why_not.message);
        return;
    }
    double sequential = evaluation_seconds * graph->trials * graph->workload.islands;
    double at_peak = ew_graph_flops(graph) / tuner->device.traits.fma_rate;
    double measured = ew_tuner_trials(table, layout) ? ew_tuner_estimate(table, layout) : NAN;
    if (graph->workload.rule != EW_ONLY_POINTS)
        mapping->generations_a_launch =
            ew_layout_generations_a_launch(ew_layout_at(layout), ew_tuner_estimate(table, layout));
    mapping->predicted_speed_up = sequential / own->predicted;
    mapping->measured_speed_up = sequential / measured;
    mapping->predicted_efficiency = at_peak / own->predicted;
    mapping->measured_efficiency = at_peak / measured;
    mapping->trials = ew_tuner_trials(table, layout);
    mapping->chosen = layout == table->best;
}

static void describe_device(const ew_device_context *context, const ew_mapping_tuner *tuner,
                            double evaluation_seconds, ew_worker_mappings *worker) {
    const ew_device_traits *traits = &tuner->device.traits;
    const ew_tuning_table *table = busiest_table(tuner);
    snprintf(worker->id, sizeof worker->id, "%s", tuner->id);
    snprintf(worker->hardware, sizeof worker->hardware,
             "%.0f units at %.2f GHz, warps of %.0f, groups of up to %.0f with %.0f KB shared, "
             "%.0f MB cache, %.0f GB/s, %.0f G multiply-adds/s%s",
             traits->units, traits->hertz / 1e9, traits->warp, traits->group_threads,
             traits->group_shared / 1024, traits->cache_bytes / (1 << 20),
             traits->memory_rate / 1e9, traits->fma_rate / 1e9,
             traits->probed ? ", from probe" : "");
    ew_error why_not = {.message = "it was given no work"};
    if (ew_device_context_admit(context, traits, &why_not) != EW_OK || !table) {
        snprintf(worker->obstacle, sizeof worker->obstacle, "%.191s", why_not.message);
        return;
    }
    worker->items = ew_workload_items(table->algorithm.workload);
    worker->finding_seconds = ew_tuner_seconds_lost(tuner);
    for (int layout = 0; layout < EW_LAYOUTS; layout++)
        describe_layout(tuner, table, layout, evaluation_seconds, next_mapping(worker));
}

static bool fill(const ew_mapper *mapper, ew_mapping_report *report) {
    const ew_device_context *context = mapper->context;
    report->workers = ew_allocate(1 + (size_t)context->tuner_count, sizeof *report->workers);
    if (!report->workers)
        return false;
    for (int i = 0; i <= context->tuner_count; i++)
        if (!(report->workers[report->worker_count++].mappings =
                  ew_allocate(EW_LAYOUTS, sizeof(ew_mapping))))
            return false;
    ew_algorithm_graph graph = ew_graph_of_algorithm(context->objective, mapper->workload);
    report->coordinates = context->space.variables;
    describe_algorithm(&graph, report);
    describe_host(mapper, &graph, report->sequential_seconds, &report->workers[0]);
    for (int i = 0; i < context->tuner_count; i++)
        describe_device(context, context->tuners[i], report->sequential_seconds,
                        &report->workers[1 + i]);
    return true;
}

ew_status ew_mapper_explain(ew_mapper *mapper, ew_mapping_report **report, ew_error *error) {
    static const ew_job_kind job = {.run = time_sequential_run};
    stopwatch own = {mapper, INFINITY};
    *report = NULL;
    EW_TRY(ew_runtime_run(mapper->runtime, &job, &own, 1, error));
    ew_mapping_report *made = ew_allocate(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->sequential_seconds = own.evaluation_seconds;
    pthread_mutex_lock(&mapper->context->lock);
    bool filled = fill(mapper, made);
    pthread_mutex_unlock(&mapper->context->lock);
    if (!filled) {
        ew_mapping_report_free(made);
        return EW_FAIL_MEMORY(error);
    }
    *report = made;
    return EW_OK;
}

void ew_mapping_report_free(ew_mapping_report *report) {
    if (!report)
        return;
    for (size_t i = 0; i < report->worker_count; i++)
        free(report->workers[i].mappings);
    free(report->workers);
    free(report);
}
