#include "optimize/mapping/mapper.h"

#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "optimize/mapping/evaluator.h"
#include "optimize/mapping/launch.h"
#include "optimize/mapping/strategy.h"
#include "optimize/mapping/threads.h"
#include "runtime/flow.h"

/* One core does this many in the time that a launch takes to come back. */
static const double FLOPS_WORTH_A_LAUNCH = 4e5;
enum { FIRST_BATCHES = 2 * EW_MOST_DEVICES };
/* A device uploads its data again when the kind of item changes. A stretch waits for that, but not
 * for a device that is still compiling. */
static const struct timespec BETWEEN_OFFERS = {.tv_nsec = 200000};
enum { MOST_OFFERS = 20 };
/* A stretch is sized by the last ones, but a much slower device may take it. */
static const double LONGEST_STRETCH_SECONDS = 2;

/* A flow of one round: the points, the epochs or a stretch. */
typedef struct batch {
    ew_device_context *context;
    ew_point_batch points;
    const ew_mapping_epoch *epochs;
    ew_stretch *stretch;
    uint32_t unopened;
    uint32_t offers_left; /* of the stretch, if the CPU is given it */
    atomic_bool used_a_device;
} batch;

static ew_status read_forced(ew_runtime *runtime, const char *name, int *layout,
                             ew_strategy *strategy, ew_error *error) {
    *layout = EW_TUNE_FREELY;
    *strategy = name ? ew_strategy_named(name) : EW_STRATEGIES;
    if (!name || strcasecmp(name, "auto") == 0)
        return EW_OK;
    if (*strategy == EW_STRATEGIES) {
        /* A stretch would time the mappings of only one device. */
        *strategy = ew_runtime_worker_count(runtime) > 2 ? EW_ON_ALL : EW_RESIDENT;
        *layout = strcasecmp(name, "all") == 0 ? EW_TUNE_EXHAUSTIVELY : ew_layout_named(name);
        if (*layout == EW_TUNE_FREELY)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "there is no mapping '%.80s'; --explain-mapping lists their names",
                           name);
    }
    if (*strategy < EW_WHOLE && !ew_runtime_has_devices(runtime))
        return EW_FAIL(error, EW_BAD_INPUT, "the mapping %s needs a device; name one in --devices",
                       name);
    return EW_OK;
}

ew_status ew_mapper_new(ew_runtime *runtime, ew_objective *objective, const ew_space *space,
                        const char *forced, ew_mapper **mapper, ew_error *error) {
    int layout;
    ew_strategy strategy;
    *mapper = NULL;
    EW_TRY(read_forced(runtime, forced, &layout, &strategy, error));
    ew_mapper *made = malloc(sizeof *made);
    ew_device_context *context = made ? ew_device_context_new(objective, space, layout) : NULL;
    if (!context) {
        free(made);
        return EW_FAIL_MEMORY(error);
    }
    *made = (ew_mapper){.runtime = runtime,
                        .context = context,
                        .workload = {EW_ONLY_POINTS, 1, 0, space->variables},
                        .strategy_tuner.forced = strategy};
    made->points_id = ew_runtime_new_id(runtime);
    made->islands_id = ew_runtime_new_id(runtime);
    made->stretches_id = ew_runtime_new_id(runtime);
    *mapper = made;
    return EW_OK;
}

void ew_mapper_free(ew_mapper *mapper) {
    if (mapper)
        ew_device_context_release(mapper->context);
    free(mapper);
}

bool ew_mapper_await(ew_mapper *mapper) {
    ew_evaluator evaluator = ew_device_context_evaluator(mapper->context, mapper->points_id, 0);
    return ew_runtime_await(mapper->runtime, &evaluator);
}

static uint32_t open_round(void *context, uint32_t stream) {
    (void)stream;
    batch *own = context;
    uint32_t items = own->unopened;
    own->unopened = 0;
    if (items || own->used_a_device || own->offers_left == 0)
        return items;
    own->offers_left--;
    nanosleep(&BETWEEN_OFFERS, NULL);
    return 1;
}

static ew_work_item work_item_of(const batch *own, uint32_t item) {
    if (own->stretch)
        return (ew_work_item){own->context, own->stretch, NULL, own->stretch->steps, true};
    if (own->epochs)
        return (ew_work_item){own->context, own->epochs[item].swarm, NULL,
                              .generations = own->epochs[item].generations};
    const ew_space *space = &own->context->space;
    return (ew_work_item){
        own->context, (double *)own->points.coordinates + item * own->points.stride,
        own->points.outputs + (size_t)item * (space->objectives + space->constraints),
        .generations = 0};
}

static void describe(void *context, uint32_t stream, uint32_t item, ew_flow_request *request) {
    (void)stream;
    ew_work_item_ask(request, work_item_of(context, item));
}

static void deliver(void *context, uint32_t stream, uint32_t item, const ew_answer *answer) {
    (void)stream;
    batch *own = context;
    if (answer->bulk.output)
        atomic_store_explicit(&own->used_a_device, true, memory_order_relaxed);
    ew_work_item_deliver(work_item_of(own, item), answer);
}

/* `evaluations` are those of one item. */
static ew_status run_flow(const ew_mapper *mapper, batch *own, double evaluations, bool spare_cpu,
                          ew_error *error) {
    ew_device_context *context = own->context = mapper->context;
    uint64_t id = own->stretch  ? mapper->stretches_id
                  : own->epochs ? mapper->islands_id
                                : mapper->points_id;
    ew_evaluator evaluator = ew_device_context_evaluator(
        context, id, evaluations * context->objective->facts.operations);
    ew_flow flow = {.evaluator = &evaluator,
                    .context = own,
                    .streams = 1,
                    .advance = open_round,
                    .describe = describe,
                    .deliver = deliver};
    ew_status status = spare_cpu ? ew_runtime_flow_on_devices(mapper->runtime, &flow, error)
                                 : ew_runtime_flow(mapper->runtime, &flow, error);
    pthread_mutex_lock(&context->lock);
    if (status == EW_OK && *context->refusal.message)
        status = EW_FAIL(error, EW_BAD_INPUT, "%s", context->refusal.message);
    pthread_mutex_unlock(&context->lock);
    return status;
}

/* The first batches all go through flows, so that each worker that was named gets some work. */
static bool suits_the_cpu_alone(ew_mapper *mapper, size_t points) {
    ew_strategy forced = mapper->strategy_tuner.forced;
    if (forced == EW_WHOLE || forced == EW_SLICED || points > UINT32_MAX ||
        !ew_runtime_has_devices(mapper->runtime))
        return true;
    double flops = (double)points * mapper->context->objective->facts.operations;
    return forced == EW_STRATEGIES && flops < FLOPS_WORTH_A_LAUNCH &&
           mapper->batches++ >= FIRST_BATCHES && ew_runtime_may_choose(mapper->runtime);
}

ew_status ew_mapper_evaluate(ew_mapper *mapper, const double *points, size_t stride, size_t count,
                             double *outputs, ew_error *error) {
    batch own = {.points = {points, stride, count, NULL}, .unopened = (uint32_t)count};
    own.points.outputs = outputs;
    if (mapper->workload.rule == EW_ONLY_POINTS)
        mapper->workload.population = (uint32_t)ew_max(mapper->workload.population, count);
    if (suits_the_cpu_alone(mapper, count))
        return ew_run_points(mapper->runtime, mapper->context->objective, own.points, error);
    return run_flow(mapper, &own, 1, mapper->strategy_tuner.forced == EW_ON_DEVICES, error);
}

bool ew_mapper_takes(const ew_algorithm *method) {
    return method == &ew_pso_algorithm || method == &ew_cso_algorithm || method == &ew_de_algorithm;
}

static double evaluations_of_all(const ew_mapping_epoch *epochs, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)ew_swarm_evaluations(epochs[i].swarm);
    return sum;
}

/* Leaves the stretch's generation 0 if no device took it. The epochs name all the islands. */
static ew_status run_stretch(ew_mapper *mapper, ew_stretch *stretch, const ew_mapping_epoch *epochs,
                             uint32_t count, ew_error *error) {
    const ew_strategy_record *record = &mapper->strategy_tuner.strategies[EW_RESIDENT];
    double started = ew_clock_seconds(), before = evaluations_of_all(epochs, count);
    double step_evaluations = (double)count * ew_trial_count(epochs->swarm->population, 1);
    double fitting = record->trials
                         ? stretch->seconds_left / (step_evaluations * record->evaluation_seconds)
                         : INFINITY;
    double slowest = ew_device_context_slowest_seconds(mapper->context, mapper->workload);
    double steps = slowest > 0 ? fmin(fitting, LONGEST_STRETCH_SECONDS / slowest) : fitting;
    if (!ew_stretch_plan(stretch, (uint32_t)ew_within(ceil(steps), 1, record->epoch)))
        return EW_FAIL_MEMORY(error);
    /* Where the mapper may not choose, the CPU is given the item only if it is to have a share. */
    bool may_choose = ew_runtime_may_choose(mapper->runtime);
    batch own = {.stretch = stretch, .unopened = 1, .offers_left = may_choose ? MOST_OFFERS : 0};
    EW_TRY(run_flow(mapper, &own, stretch->steps * step_evaluations, may_choose, error));
    double now = ew_clock_seconds();
    if (!own.used_a_device) {
        ew_strategy_tuner_miss(&mapper->strategy_tuner, !may_choose, now - started, now);
        stretch->generation = 0;
    } else if (fitting >= record->epoch) { /* the time limit's last stretch is mostly transfers */
        ew_strategy_tuner_learn(&mapper->strategy_tuner, EW_RESIDENT, stretch->steps,
                                evaluations_of_all(epochs, count) - before, now - started, now);
    }
    return EW_OK;
}

/* Runs the islands for as long as the strategy is trusted with. */
static ew_status run_epochs(ew_mapper *mapper, ew_strategy strategy, ew_mapping_epoch *epochs,
                            uint32_t count, ew_error *error) {
    const ew_objective *objective = mapper->context->objective;
    double started = ew_clock_seconds(), before = evaluations_of_all(epochs, count), longest = 0;
    for (uint32_t i = 0; i < count; i++) {
        epochs[i].generations = (uint32_t)fmin(epochs[i].generations,
                                               mapper->strategy_tuner.strategies[strategy].epoch);
        longest = epochs[i].generations > longest ? epochs[i].generations : longest;
    }
    batch own = {.epochs = epochs, .unopened = count};
    if (strategy == EW_WHOLE)
        EW_TRY(ew_run_islands_whole(mapper->runtime, objective, epochs, count, error));
    else if (strategy == EW_SLICED)
        EW_TRY(ew_run_islands_sliced(mapper->runtime, objective, epochs, count, error));
    else
        EW_TRY(run_flow(mapper, &own, longest * mapper->workload.population,
                        strategy == EW_ON_DEVICES, error));
    double now = ew_clock_seconds();
    ew_strategy_tuner_learn(&mapper->strategy_tuner, strategy, longest,
                            evaluations_of_all(epochs, count) - before, now - started, now);
    /* A flow is also what lets a device get ready, so this strategy stays due until one is. */
    if (strategy == EW_ON_DEVICES && !own.used_a_device)
        mapper->strategy_tuner.strategies[strategy].due = 0;
    return EW_OK;
}

static ew_status run_chosen(ew_mapper *mapper, ew_stretch *stretch, ew_mapping_epoch *epochs,
                            uint32_t count, ew_error *error) {
    bool can_begin =
        stretch && count == stretch->search->plan.islands && ew_stretch_can_begin(stretch);
    ew_strategy strategy = ew_strategy_tuner_choose(&mapper->strategy_tuner, mapper->runtime, count,
                                                    can_begin, ew_clock_seconds());
    return can_begin && strategy == EW_RESIDENT
               ? run_stretch(mapper, stretch, epochs, count, error)
               : run_epochs(mapper, strategy, epochs, count, error);
}

ew_status ew_mapper_advance(ew_mapper *mapper, void *const *islands, uint32_t count,
                            uint64_t *evaluations, const uint64_t *goals, double target,
                            ew_stretch *stretch, ew_error *error) {
    const ew_swarm *first = islands[0];
    mapper->workload =
        (ew_mapping_workload){first->population->rule, count, (uint32_t)first->population->size,
                              first->bytes / sizeof(double)};
    mapper->context->has_islands = true;
    mapper->strategy_tuner.has_all_islands = stretch != NULL;
    ew_mapping_epoch *epochs = malloc(count * sizeof *epochs);
    ew_status status = epochs ? EW_OK : EW_FAIL_MEMORY(error);
    for (uint32_t i = 0; i < count; i++) {
        ew_swarm *swarm = islands[i];
        swarm->population->target = target;
        swarm->population->has_hit = false;
        evaluations[i] -= ew_swarm_evaluations(swarm);
    }
    for (uint32_t running = count; running > 0 && status == EW_OK;) {
        running = 0;
        for (uint32_t i = 0; i < count; i++) {
            ew_swarm *swarm = islands[i];
            uint64_t left = ew_swarm_generations_to(
                swarm, evaluations[i] + ew_swarm_evaluations(swarm), goals[i]);
            if (left && !swarm->population->has_hit)
                epochs[running++] =
                    (ew_mapping_epoch){swarm, left < INT32_MAX ? (uint32_t)left : INT32_MAX};
        }
        if (running)
            status = run_chosen(mapper, stretch, epochs, running, error);
        if (stretch && stretch->generation)
            break;
    }
    for (uint32_t i = 0; i < count; i++)
        evaluations[i] += ew_swarm_evaluations(islands[i]);
    free(epochs);
    return status;
}
