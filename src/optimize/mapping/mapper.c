#include "optimize/mapping/mapper.h"

#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "optimize/mapping/strategy.h"
#include "optimize/mapping/threads.h"
#include "runtime/flow.h"

/* One core does this many in the time that a launch takes to come back. */
static const double FLOPS_WORTH_A_LAUNCH = 4e5;
enum { FIRST_BATCHES = 2 * EW_MOST_DEVICES };

/* A flow of one round: the points, or else the stints. */
typedef struct batch {
    ew_mission *mission;
    ew_points points;
    const ew_stint *stints;
    uint32_t unopened;
    atomic_bool used_a_device;
} batch;

static ew_status read_forced(ew_runtime *runtime, const char *name, int *layout, ew_way *way,
                             ew_error *error) {
    *layout = EW_TUNE_FREELY;
    *way = name ? ew_way_named(name) : EW_WAYS;
    if (!name || strcasecmp(name, "auto") == 0)
        return EW_OK;
    if (*way == EW_WAYS) {
        *way = EW_ON_ALL;
        *layout = strcasecmp(name, "all") == 0 ? EW_TUNE_EXHAUSTIVELY : ew_layout_named(name);
        if (*layout == EW_TUNE_FREELY)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "there is no mapping '%.80s'; --explain-mapping lists their names",
                           name);
    }
    if (*way < EW_WHOLE && !ew_runtime_has_devices(runtime))
        return EW_FAIL(error, EW_BAD_INPUT, "the mapping %s needs a device; name one in --devices",
                       name);
    return EW_OK;
}

ew_status ew_mapper_new(ew_runtime *runtime, ew_objective *objective, const ew_space *space,
                        const char *forced, ew_mapper **mapper, ew_error *error) {
    int layout;
    ew_way way;
    *mapper = NULL;
    EW_TRY(read_forced(runtime, forced, &layout, &way, error));
    ew_mapper *made = malloc(sizeof *made);
    ew_mission *mission = made ? ew_mission_new(objective, space, layout) : NULL;
    if (!mission) {
        free(made);
        return EW_FAIL_MEMORY(error);
    }
    *made = (ew_mapper){.runtime = runtime,
                        .mission = mission,
                        .workload = {EW_ONLY_POINTS, 1, 0, space->variables},
                        .arrangement.forced = way};
    made->points_id = ew_runtime_new_id(runtime);
    made->islands_id = ew_runtime_new_id(runtime);
    *mapper = made;
    return EW_OK;
}

void ew_mapper_free(ew_mapper *mapper) {
    if (mapper)
        ew_mission_release(mapper->mission);
    free(mapper);
}

bool ew_mapper_await(ew_mapper *mapper) {
    ew_evaluator evaluator = ew_mission_evaluator(mapper->mission, mapper->points_id, 0);
    return ew_runtime_await(mapper->runtime, &evaluator);
}

static uint32_t open_round(void *context, uint32_t stream) {
    (void)stream;
    batch *own = context;
    uint32_t items = own->unopened;
    own->unopened = 0;
    return items;
}

static ew_errand errand_of(const batch *own, uint32_t item) {
    if (own->stints)
        return (ew_errand){own->mission, own->stints[item].swarm, NULL,
                           own->stints[item].generations};
    const ew_space *space = &own->mission->space;
    return (ew_errand){
        own->mission, (double *)own->points.coordinates + item * own->points.stride,
        own->points.outputs + (size_t)item * (space->objectives + space->constraints), 0};
}

static void describe(void *context, uint32_t stream, uint32_t item, ew_request *request) {
    (void)stream;
    ew_errand_ask(request, errand_of(context, item));
}

static void deliver(void *context, uint32_t stream, uint32_t item, const ew_answer *answer) {
    (void)stream;
    batch *own = context;
    if (answer->bulk.output)
        atomic_store_explicit(&own->used_a_device, true, memory_order_relaxed);
    ew_errand_deliver(errand_of(own, item), answer);
}

/* `evaluations` are those of one item. */
static ew_status run_flow(const ew_mapper *mapper, batch *own, double evaluations, bool spare_cpu,
                          ew_error *error) {
    ew_mission *mission = own->mission = mapper->mission;
    ew_evaluator evaluator =
        ew_mission_evaluator(mission, own->stints ? mapper->islands_id : mapper->points_id,
                             evaluations * mission->objective->facts.operations);
    ew_flow flow = {.evaluator = &evaluator,
                    .context = own,
                    .streams = 1,
                    .advance = open_round,
                    .describe = describe,
                    .deliver = deliver};
    ew_status status = spare_cpu ? ew_runtime_flow_on_devices(mapper->runtime, &flow, error)
                                 : ew_runtime_flow(mapper->runtime, &flow, error);
    pthread_mutex_lock(&mission->lock);
    if (status == EW_OK && *mission->refusal.message)
        status = EW_FAIL(error, EW_BAD_INPUT, "%s", mission->refusal.message);
    pthread_mutex_unlock(&mission->lock);
    return status;
}

/* The first batches all go through flows, so that each worker that was named gets some work. */
static bool suits_the_cpu_alone(ew_mapper *mapper, size_t points) {
    ew_way forced = mapper->arrangement.forced;
    if (forced == EW_WHOLE || forced == EW_SLICED || points > UINT32_MAX ||
        !ew_runtime_has_devices(mapper->runtime))
        return true;
    double flops = (double)points * mapper->mission->objective->facts.operations;
    return forced == EW_WAYS && flops < FLOPS_WORTH_A_LAUNCH &&
           mapper->batches++ >= FIRST_BATCHES && ew_runtime_may_choose(mapper->runtime);
}

ew_status ew_mapper_evaluate(ew_mapper *mapper, const double *points, size_t stride, size_t count,
                             double *outputs, ew_error *error) {
    batch own = {.points = {points, stride, count, NULL}, .unopened = (uint32_t)count};
    own.points.outputs = outputs;
    if (mapper->workload.rule == EW_ONLY_POINTS)
        mapper->workload.population = (uint32_t)ew_max(mapper->workload.population, count);
    if (suits_the_cpu_alone(mapper, count))
        return ew_run_points(mapper->runtime, mapper->mission->objective, own.points, error);
    return run_flow(mapper, &own, 1, mapper->arrangement.forced == EW_ON_DEVICES, error);
}

bool ew_mapper_takes(const ew_method *method) {
    return method == &ew_pso_method || method == &ew_cso_method || method == &ew_de_method;
}

static uint64_t generations_left(const ew_swarm *swarm, uint64_t evaluations, uint64_t goal) {
    uint64_t first = ew_flock_evaluations(swarm->flock, 1);
    uint64_t later = (uint64_t)ew_trial_count(swarm->flock, 1);
    uint64_t budget = swarm->budget ? swarm->budget : UINT64_MAX, after = evaluations + first;
    if (evaluations >= goal || after > budget)
        return 0;
    uint64_t wanted = goal > after ? (goal - after - 1) / later + 1 : 0;
    return 1 + (wanted < (budget - after) / later ? wanted : (budget - after) / later);
}

static uint64_t evaluations_of(const ew_swarm *swarm) {
    ew_flock fresh = {.rule = swarm->flock->rule, .population = swarm->flock->population};
    return ew_flock_evaluations(&fresh, swarm->flock->generation);
}

static double evaluations_of_all(const ew_stint *stints, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)evaluations_of(stints[i].swarm);
    return sum;
}

/* Runs the islands for as long as the chosen way is trusted with. */
static ew_status run_stints(ew_mapper *mapper, ew_stint *stints, uint32_t count, ew_error *error) {
    const ew_objective *objective = mapper->mission->objective;
    double started = ew_clock_seconds(), before = evaluations_of_all(stints, count), longest = 0;
    ew_way way = ew_arrangement_choose(&mapper->arrangement, mapper->runtime, count, started);
    for (uint32_t i = 0; i < count; i++) {
        stints[i].generations =
            (uint32_t)fmin(stints[i].generations, mapper->arrangement.ways[way].stint);
        longest = stints[i].generations > longest ? stints[i].generations : longest;
    }
    batch own = {.stints = stints, .unopened = count};
    if (way == EW_WHOLE)
        EW_TRY(ew_run_islands_whole(mapper->runtime, objective, stints, count, error));
    else if (way == EW_SLICED)
        EW_TRY(ew_run_islands_sliced(mapper->runtime, objective, stints, count, error));
    else
        EW_TRY(run_flow(mapper, &own, longest * mapper->workload.population, way == EW_ON_DEVICES,
                        error));
    double now = ew_clock_seconds();
    ew_arrangement_learn(&mapper->arrangement, way, longest,
                         evaluations_of_all(stints, count) - before, now - started, now);
    /* A flow is also what lets a device get ready, so this way stays due until one is. */
    if (way == EW_ON_DEVICES && !own.used_a_device)
        mapper->arrangement.ways[way].due = 0;
    return EW_OK;
}

ew_status ew_mapper_advance(ew_mapper *mapper, void *const *islands, uint32_t count,
                            uint64_t *evaluations, const uint64_t *goals, double target,
                            ew_error *error) {
    const ew_swarm *first = islands[0];
    mapper->workload = (ew_workload){first->flock->rule, count, (uint32_t)first->flock->population,
                                     first->bytes / sizeof(double)};
    mapper->mission->has_islands = true;
    ew_stint *stints = malloc(count * sizeof *stints);
    ew_status status = stints ? EW_OK : EW_FAIL_MEMORY(error);
    for (uint32_t i = 0; i < count; i++) {
        ew_swarm *swarm = islands[i];
        swarm->flock->target = target;
        swarm->flock->has_hit = false;
        evaluations[i] -= evaluations_of(swarm);
    }
    for (uint32_t running = count; running > 0 && status == EW_OK;) {
        running = 0;
        for (uint32_t i = 0; i < count; i++) {
            ew_swarm *swarm = islands[i];
            uint64_t left =
                generations_left(swarm, evaluations[i] + evaluations_of(swarm), goals[i]);
            if (left && !swarm->flock->has_hit)
                stints[running++] =
                    (ew_stint){swarm, left < INT32_MAX ? (uint32_t)left : INT32_MAX};
        }
        if (running)
            status = run_stints(mapper, stints, running, error);
    }
    for (uint32_t i = 0; i < count; i++)
        evaluations[i] += evaluations_of(islands[i]);
    free(stints);
    return status;
}
