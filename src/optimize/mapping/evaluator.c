/* The known-answer check runs the real objective, on points, on a tiny island of each algorithm,
 * and on a few that migrate. It uses every program at every group size, so no driver has anything
 * left to compile later. */
#include "optimize/mapping/evaluator.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "kernels/optimize/meeting.h"
#include "optimize/mapping/launch.h"
#include "optimize/mapping/threads.h"

/* The build makes this from kernels/optimize/search.cl. */
extern const char ew_search_text[];

enum { ISLANDS = EW_RULE_DE + 1, POPULATION = 4, LEAST_GENERATIONS = 4, MIGRANTS = 2 };

typedef struct examination {
    ew_device_context *context;
    ew_open_device *device;
    const ew_device_graph *graph;
    ew_evaluator evaluator;
    ew_workspace workspace;
    ew_swarm *swarms[ISLANDS];
    double *outputs;
    int layout_count;
    ew_launch_layout layouts[EW_LAYOUTS];
    ew_error *error;
} examination;

char *ew_search_source(const char *objective_text, int placement) {
    char *source;
    int length =
        asprintf(&source, "#define PLACEMENT %d\n%s%s", placement, ew_search_text, objective_text);
    return length < 0 ? NULL : source;
}

/* The last feasible layout of each placement and group size has the largest team. */
static void pick_layouts(examination *own) {
    ew_mapping_workload workload = {EW_RULE_DE, ISLANDS, POPULATION,
                                    own->swarms[0]->bytes / sizeof(double)};
    if (own->context->space.objectives > 1)
        workload.rule = EW_ONLY_POINTS;
    ew_algorithm_graph algorithm = ew_graph_of_algorithm(own->context->objective, workload);
    for (int index = EW_LAYOUTS; index-- > 0;) {
        ew_launch_layout layout = ew_layout_at(index);
        bool wanted = ew_layout_is_feasible(layout, &algorithm, own->graph, NULL) &&
                      layout.group_an_island == (layout.placement == EW_ALL_SHARED);
        for (int i = 0; i < own->layout_count; i++)
            wanted &= own->layouts[i].placement != layout.placement ||
                      own->layouts[i].group != layout.group;
        if (wanted)
            own->layouts[own->layout_count++] = layout;
    }
}

static ew_status build(examination *own, bool *built) {
    const ew_device_type *type = own->device->info.type;
    for (int i = 0; i < own->layout_count; i++) {
        int placement = own->layouts[i].placement;
        if (built[placement])
            continue;
        char *source =
            ew_search_source(ew_objective_device_text(own->context->objective), placement);
        ew_status status = source ? type->build(own->device->handle, placement, source, own->error)
                                  : EW_FAIL_MEMORY(own->error);
        free(source);
        EW_TRY(status);
        built[placement] = true;
    }
    if (own->context->space.objectives == 1)
        EW_TRY(
            type->build(own->device->handle, EW_MIGRATION_PROGRAM, ew_migration_text, own->error));
    const ew_bytes *parts = own->context->resident;
    EW_TRY(type->upload(own->device->handle, own->evaluator.bytes, 0, parts[0], own->error));
    return type->upload(own->device->handle, own->evaluator.bytes, parts[0].size, parts[1],
                        own->error);
}

static ew_launch_draft begin(examination *own, const ew_flow_request *requests, size_t count) {
    ew_device_slot *slot = ew_device_clear_slot(own->device, 0);
    slot->count = count;
    return ew_draft_launch(requests, count, &slot->input, &slot->launch);
}

static ew_status compare(const double *found, const double *known, size_t count, ew_error *error) {
    for (size_t i = 0; i < count; i++)
        if (ew_bits64(found[i]) != ew_bits64(known[i]) && !(isnan(found[i]) && isnan(known[i])))
            return EW_FAIL(error, EW_SYSTEM_ERROR,
                           "it failed the known-answer check, with %.17g for %.17g", found[i],
                           known[i]);
    return EW_OK;
}

/* The head's first fields are no doubles, and only the CPU counts the generation there. */
static ew_status compare_island(const void *found, const ew_swarm *known, ew_error *error) {
    size_t first = offsetof(ew_population, scale_memory) / sizeof(double);
    return compare((const double *)found + first, (const double *)known->population + first,
                   known->bytes / sizeof(double) - first, error);
}

static ew_status run_launch(examination *own) {
    EW_TRY(ew_device_seal_slot(&own->device->slots[0], own->error));
    EW_TRY(ew_device_submit(own->device, 0, own->error));
    return ew_device_collect(own->device, 0, own->error);
}

static ew_status finish(examination *own, const ew_flow_request *requests) {
    ew_device_slot *slot = &own->device->slots[0];
    EW_TRY(run_launch(own));
    for (size_t i = 0; i < slot->count; i++) {
        ew_work_item work_item = ew_work_item_in(&requests[i]);
        ew_answer known;
        if (!own->evaluator.type->solve(&requests[i], &own->workspace, &known))
            return EW_FAIL_MEMORY(own->error);
        const void *found = slot->answers[i].bulk.output;
        EW_TRY(work_item.generations
                   ? compare_island(found, work_item.subject, own->error)
                   : compare(found, work_item.outputs,
                             slot->launch.output_size / slot->count / sizeof(double), own->error));
    }
    return EW_OK;
}

static ew_status check_points(examination *own) {
    ew_flow_request requests[EW_LAYOUTS];
    ew_launch_layout layouts[EW_LAYOUTS];
    uint32_t count = 0;
    for (int i = 0; i < own->layout_count; i++) {
        if (own->layouts[i].group_an_island)
            continue;
        double *x = ew_row(own->swarms[i % ISLANDS]->population, EW_TRIALS, i % POPULATION);
        ew_work_item_ask(&requests[count],
                         (ew_work_item){own->context, x, own->outputs, .generations = 0});
        layouts[count++] = own->layouts[i];
    }
    ew_launch_draft draft = begin(own, requests, count);
    for (uint32_t i = 0; i < count; i++)
        ew_draft_add(&draft, layouts[i], (ew_launch_range){i, 1, 0, 1}, 1);
    return finish(own, requests);
}

static ew_status check_islands(examination *own) {
    uint32_t generations = (uint32_t)ew_max(LEAST_GENERATIONS, (size_t)own->layout_count);
    ew_flow_request requests[ISLANDS];
    for (int i = 0; i < ISLANDS; i++)
        ew_work_item_ask(&requests[i], (ew_work_item){own->context, own->swarms[i], NULL,
                                                      .generations = generations});
    ew_launch_draft draft = begin(own, requests, ISLANDS);
    for (uint32_t step = 0; step < generations; step++)
        ew_draft_add(&draft, own->layouts[step % (uint32_t)own->layout_count],
                     (ew_launch_range){0, ISLANDS, step, 1}, 1);
    return finish(own, requests);
}

/* Two generations, with a meeting between them. */
static ew_status compare_stretch(examination *own, ew_stretch *stretch, ew_search *search) {
    if (!ew_stretch_plan(stretch, 2))
        return EW_FAIL_MEMORY(own->error);
    ew_flow_request request;
    ew_work_item_ask(&request, (ew_work_item){own->context, stretch, NULL, stretch->steps, true});
    ew_launch_draft draft = begin(own, &request, 1);
    ew_draft_add(&draft, own->layouts[0], (ew_launch_range){0, ISLANDS, 0, stretch->steps}, 1);
    EW_TRY(run_launch(own));
    for (uint32_t step = 0; step < stretch->steps; step++) {
        uint64_t evaluations;
        if (step > 0)
            ew_search_migrate(search);
        for (size_t i = 0; i < ISLANDS; i++)
            if (!ew_run_island(own->context->objective, ew_stretch_swarm(stretch, i), 1,
                               &own->workspace, &evaluations))
                return EW_FAIL_MEMORY(own->error);
    }
    const char *output = own->device->slots[0].answers->bulk.output;
    for (size_t i = 0; i < ISLANDS; i++) {
        const ew_swarm *known = ew_stretch_swarm(stretch, i);
        EW_TRY(compare_island(output + i * known->bytes, known, own->error));
    }
    return EW_OK;
}

static ew_status check_migration(examination *own) {
    const ew_search_plan plan = {.algorithm = &ew_pso_algorithm,
                                 .space = &own->context->space,
                                 .isa = own->workspace.isa,
                                 .islands = ISLANDS,
                                 .population = POPULATION,
                                 .topology = EW_TOPOLOGY_TORUS,
                                 .migrants = MIGRANTS,
                                 .migration_interval = 1};
    ew_store store = {0};
    ew_search search;
    bool made = ew_search_init(&search, &plan, ew_search_scratch_take(&store, &plan));
    for (size_t i = 0; made && i < ISLANDS; i++)
        made = ew_island_renew(&search, &search.islands[i]);
    ew_stretch stretch = {.search = &search, .furthest = UINT64_MAX};
    ew_status status = made && !store.failed ? compare_stretch(own, &stretch, &search)
                                             : EW_FAIL_MEMORY(own->error);
    ew_record_free(&stretch.meetings);
    ew_search_free(&search);
    ew_arena_free(&store.arena);
    return status;
}

static ew_status examine(examination *own, bool *built) {
    const ew_space *space = &own->context->space;
    EW_TRY(ew_device_context_admit(own->context, &own->device->info.traits, own->error));
    EW_TRY(ew_isa_choose(NULL, &own->workspace.isa, own->error));
    for (int rule = 0; rule < ISLANDS; rule++)
        if (!(own->swarms[rule] =
                  ew_device_context_sample(own->context, rule, POPULATION, own->workspace.isa)))
            return EW_FAIL_MEMORY(own->error);
    own->outputs = ew_allocate((size_t)space->objectives + space->constraints, sizeof(double));
    pick_layouts(own);
    if (!own->outputs || own->layout_count == 0)
        return EW_FAIL_MEMORY(own->error);
    EW_TRY(ew_device_reserve(own->device, 0, EW_LAYOUTS, own->error));
    EW_TRY(build(own, built));
    EW_TRY(check_points(own));
    if (space->objectives > 1)
        return EW_OK;
    EW_TRY(check_islands(own));
    return check_migration(own);
}

static ew_status check_device(ew_variant variant, ew_open_device *device, ew_error *error) {
    ew_device_context *context = variant.pointers[0];
    examination own = {.context = context,
                       .device = device,
                       .evaluator = ew_device_context_evaluator(context, 0, 0),
                       .error = error};
    pthread_mutex_lock(&context->lock);
    ew_mapping_tuner *tuner = ew_device_context_tuner(context, &device->info);
    pthread_mutex_unlock(&context->lock);
    bool built[EW_PLACEMENTS] = {0};
    own.graph = tuner ? &tuner->device : NULL;
    ew_status status = tuner ? examine(&own, built) : EW_FAIL_MEMORY(error);
    if (status == EW_OK) {
        pthread_mutex_lock(&context->lock);
        memcpy(tuner->built, built, sizeof built);
        pthread_mutex_unlock(&context->lock);
    }
    for (int rule = 0; rule < ISLANDS; rule++)
        ew_de_algorithm.destroy(own.swarms[rule]);
    free(own.outputs);
    free(own.workspace.scratch);
    return status;
}

static bool solve(const ew_flow_request *request, ew_workspace *workspace, ew_answer *answer) {
    ew_work_item work_item = ew_work_item_in(request);
    const ew_objective *objective = work_item.context->objective;
    *answer = (ew_answer){.bulk = {NULL, work_item.generations == 0}};
    if (work_item.is_stretch) /* one thread would be slow, so the mapper takes another way */
        return true;
    if (work_item.generations == 0)
        return ew_objective_solve(objective, work_item.subject, 0, 1, work_item.outputs, workspace);
    return ew_run_island(objective, work_item.subject, work_item.generations, workspace,
                         &answer->bulk.evaluations);
}

static void hold(ew_variant variant) {
    ((ew_device_context *)variant.pointers[0])->users++;
}

static void release(ew_variant variant) {
    ew_device_context_release(variant.pointers[0]);
}

ew_evaluator ew_device_context_evaluator(ew_device_context *context, uint64_t id, double cost) {
    static const ew_evaluator_type type = {.solve = solve,
                                           .encode = ew_work_items_encode,
                                           .decode = ew_work_items_decode,
                                           .check = check_device,
                                           .hold = hold,
                                           .release = release,
                                           .bulky = true};
    return (ew_evaluator){.type = &type,
                          .variant = {.pointers = {context, NULL}},
                          .id = id,
                          .parts = context->resident,
                          .part_count = 2,
                          .bytes = context->resident[0].size + context->resident[1].size,
                          .cost = cost};
}
