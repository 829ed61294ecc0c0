#include "optimize/mapping/device_context.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "optimize/mapping/check.h"
#include "optimize/mapping/launch.h"
#include "optimize/mapping/threads.h"

ew_mission *ew_mission_new(ew_objective *objective, const ew_space *space, int forced) {
    ew_mission *mission = ew_allocate(1, sizeof *mission);
    if (!mission)
        return NULL;
    mission->users = 1;
    mission->objective = objective;
    ew_objective_hold(objective);
    mission->forced = forced;
    pthread_mutex_init(&mission->lock, NULL);
    mission->box = ew_swarm_make_box(space);
    mission->integer = ew_allocate(space->variables, sizeof *mission->integer);
    if (!mission->box || !mission->integer) {
        ew_mission_release(mission);
        return NULL;
    }
    size_t stride = ew_swarm_stride(space->variables);
    mission->space = *space;
    mission->space.lower = mission->box;
    mission->space.upper = mission->box + stride;
    if (space->integer)
        mission->space.integer =
            memcpy(mission->integer, space->integer, space->variables * sizeof *space->integer);
    mission->resident[0] = (ew_bytes){objective->form, objective->form_bytes};
    mission->resident[1] = (ew_bytes){mission->box, EW_BOX_ROWS * stride * sizeof(double)};
    return mission;
}

void ew_mission_release(ew_mission *mission) {
    if (!mission || --mission->users > 0)
        return;
    for (int i = 0; i < mission->tuner_count; i++)
        ew_tuner_free(mission->tuners[i]);
    pthread_mutex_destroy(&mission->lock);
    ew_objective_free(mission->objective);
    free(mission->box);
    free(mission->integer);
    free(mission);
}

ew_tuner *ew_mission_tuner(ew_mission *mission, const ew_device_info *device) {
    for (int i = 0; i < mission->tuner_count; i++)
        if (strcmp(mission->tuners[i]->id, device->id) == 0)
            return mission->tuners[i];
    ew_tuner *tuner = mission->tuner_count < EW_MOST_DEVICES ? ew_allocate(1, sizeof *tuner) : NULL;
    if (!tuner)
        return NULL;
    snprintf(tuner->id, sizeof tuner->id, "%s", device->id);
    tuner->device = ew_graph_of_device(device);
    tuner->device.small_groups_only &= mission->forced == EW_TUNE_FREELY;
    tuner->forced = mission->forced;
    tuner->started = ew_clock_seconds();
    return mission->tuners[mission->tuner_count++] = tuner;
}

ew_status ew_mission_admit(const ew_mission *mission, const ew_device_traits *traits,
                           ew_error *error) {
    if (!traits->doubles)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "it lacks double precision (fp64), which continuous search needs");
    if (*mission->objective->vendors)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the objective uses %s, which would not give the CPU's bits there",
                       mission->objective->vendors);
    return EW_OK;
}

ew_swarm *ew_mission_sample(const ew_mission *mission, int rule, uint32_t population, ew_isa isa) {
    static const ew_method *const methods[] = {[EW_RULE_PSO] = &ew_pso_method,
                                               [EW_RULE_CSO] = &ew_cso_method,
                                               [EW_RULE_DE] = &ew_de_method};
    ew_island_plan plan = {
        .space = &mission->space, .island = (uint32_t)rule, .population = population};
    return methods[rule]->create(&plan, isa);
}

static bool solve(const ew_request *request, ew_workspace *workspace, ew_answer *answer) {
    ew_errand errand = ew_errand_in(request);
    const ew_objective *objective = errand.mission->objective;
    *answer = (ew_answer){.bulk = {NULL, errand.generations == 0}};
    if (errand.generations == 0)
        return ew_objective_solve(objective, errand.subject, 0, 1, errand.outputs, workspace);
    return ew_run_island(objective, errand.subject, errand.generations, workspace,
                         &answer->bulk.evaluations);
}

void ew_errand_deliver(ew_errand errand, const ew_answer *answer) {
    const ew_form *form = errand.mission->objective->form;
    if (!answer->bulk.output)
        return;
    if (errand.generations == 0) {
        memcpy(errand.outputs, answer->bulk.output,
               sizeof(double) * (size_t)(form->objectives + form->constraints));
        return;
    }
    ew_swarm *swarm = errand.subject;
    memcpy(swarm->flock, answer->bulk.output, swarm->bytes);
    swarm->flock->generation += ew_steps_taken(swarm->flock);
}

static void hold(ew_variant variant) {
    ((ew_mission *)variant.pointers[0])->users++;
}

static void release(ew_variant variant) {
    ew_mission_release(variant.pointers[0]);
}

ew_evaluator ew_mission_evaluator(ew_mission *mission, uint64_t id, double cost) {
    static const ew_evaluator_type type = {.solve = solve,
                                           .encode = ew_errands_encode,
                                           .decode = ew_errands_decode,
                                           .check = ew_mission_check,
                                           .hold = hold,
                                           .release = release,
                                           .bulky = true};
    return (ew_evaluator){.type = &type,
                          .variant = {.pointers = {mission, NULL}},
                          .id = id,
                          .parts = mission->resident,
                          .part_count = 2,
                          .bytes = mission->resident[0].size + mission->resident[1].size,
                          .cost = cost};
}
