#include "optimize/mapping/device_context.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "optimize/mapping/check.h"
#include "optimize/mapping/launch.h"
#include "optimize/mapping/threads.h"

ew_device_context *ew_device_context_new(ew_objective *objective, const ew_space *space,
                                         int forced) {
    ew_device_context *context = ew_allocate(1, sizeof *context);
    if (!context)
        return NULL;
    context->users = 1;
    context->objective = objective;
    ew_objective_hold(objective);
    context->forced = forced;
    pthread_mutex_init(&context->lock, NULL);
    context->box = ew_swarm_make_box(space);
    context->integer = ew_allocate(space->variables, sizeof *context->integer);
    if (!context->box || !context->integer) {
        ew_device_context_release(context);
        return NULL;
    }
    size_t stride = ew_swarm_stride(space->variables);
    context->space = *space;
    context->space.lower = context->box;
    context->space.upper = context->box + stride;
    if (space->integer)
        context->space.integer =
            memcpy(context->integer, space->integer, space->variables * sizeof *space->integer);
    context->resident[0] = (ew_bytes){objective->form, objective->form_bytes};
    context->resident[1] = (ew_bytes){context->box, EW_BOX_ROWS * stride * sizeof(double)};
    return context;
}

void ew_device_context_release(ew_device_context *context) {
    if (!context || --context->users > 0)
        return;
    for (int i = 0; i < context->tuner_count; i++)
        ew_tuner_free(context->tuners[i]);
    pthread_mutex_destroy(&context->lock);
    ew_objective_free(context->objective);
    free(context->box);
    free(context->integer);
    free(context);
}

ew_tuner *ew_device_context_tuner(ew_device_context *context, const ew_device_info *device) {
    for (int i = 0; i < context->tuner_count; i++)
        if (strcmp(context->tuners[i]->id, device->id) == 0)
            return context->tuners[i];
    ew_tuner *tuner = context->tuner_count < EW_MOST_DEVICES ? ew_allocate(1, sizeof *tuner) : NULL;
    if (!tuner)
        return NULL;
    snprintf(tuner->id, sizeof tuner->id, "%s", device->id);
    tuner->device = ew_graph_of_device(device);
    tuner->device.small_groups_only &= context->forced == EW_TUNE_FREELY;
    tuner->forced = context->forced;
    tuner->started = ew_clock_seconds();
    return context->tuners[context->tuner_count++] = tuner;
}

ew_status ew_device_context_admit(const ew_device_context *context, const ew_device_traits *traits,
                                  ew_error *error) {
    if (!traits->doubles)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "it lacks double precision (fp64), which continuous search needs");
    if (*context->objective->vendors)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the objective uses %s, which would not give the CPU's bits there",
                       context->objective->vendors);
    return EW_OK;
}

ew_swarm *ew_device_context_sample(const ew_device_context *context, int rule, uint32_t population,
                                   ew_isa isa) {
    static const ew_algorithm *const methods[] = {[EW_RULE_PSO] = &ew_pso_algorithm,
                                                  [EW_RULE_CSO] = &ew_cso_algorithm,
                                                  [EW_RULE_DE] = &ew_de_algorithm};
    ew_island_plan plan = {
        .space = &context->space, .island = (uint32_t)rule, .population = population};
    return methods[rule]->create(&plan, isa);
}

static bool solve(const ew_flow_request *request, ew_workspace *workspace, ew_answer *answer) {
    ew_work_item work_item = ew_work_item_in(request);
    const ew_objective *objective = work_item.context->objective;
    *answer = (ew_answer){.bulk = {NULL, work_item.generations == 0}};
    if (work_item.generations == 0)
        return ew_objective_solve(objective, work_item.subject, 0, 1, work_item.outputs, workspace);
    return ew_run_island(objective, work_item.subject, work_item.generations, workspace,
                         &answer->bulk.evaluations);
}

void ew_work_item_deliver(ew_work_item work_item, const ew_answer *answer) {
    const ew_objective_form *form = work_item.context->objective->form;
    if (!answer->bulk.output)
        return;
    if (work_item.generations == 0) {
        memcpy(work_item.outputs, answer->bulk.output,
               sizeof(double) * (size_t)(form->objectives + form->constraints));
        return;
    }
    ew_swarm *swarm = work_item.subject;
    memcpy(swarm->population, answer->bulk.output, swarm->bytes);
    swarm->population->generation += ew_steps_taken(swarm->population);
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
                                           .check = ew_device_context_check,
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
