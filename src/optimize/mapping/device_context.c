#include "optimize/mapping/device_context.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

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

ew_mapping_tuner *ew_device_context_tuner(ew_device_context *context,
                                          const ew_device_info *device) {
    for (int i = 0; i < context->tuner_count; i++)
        if (strcmp(context->tuners[i]->id, device->id) == 0)
            return context->tuners[i];
    ew_mapping_tuner *tuner =
        context->tuner_count < EW_MOST_DEVICES ? ew_allocate(1, sizeof *tuner) : NULL;
    if (!tuner)
        return NULL;
    snprintf(tuner->id, sizeof tuner->id, "%s", device->id);
    tuner->device = ew_graph_of_device(device);
    tuner->device.small_groups_only &= context->forced == EW_TUNE_FREELY;
    tuner->forced = context->forced;
    tuner->started = ew_clock_seconds();
    return context->tuners[context->tuner_count++] = tuner;
}

double ew_device_context_slowest_seconds(ew_device_context *context, ew_mapping_workload workload) {
    double seconds = 0;
    pthread_mutex_lock(&context->lock);
    for (int i = 0; i < context->tuner_count; i++) {
        ew_mapping_tuner *tuner = context->tuners[i];
        int index = tuner->built[EW_ALL_GLOBAL]
                        ? ew_tuner_exact_table(tuner, context->objective, workload)
                        : -1;
        if (index >= 0 && tuner->tables[index]->best >= 0)
            seconds =
                fmax(seconds, ew_tuner_estimate(tuner->tables[index], tuner->tables[index]->best));
    }
    pthread_mutex_unlock(&context->lock);
    return seconds;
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
