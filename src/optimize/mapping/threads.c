#include "optimize/mapping/threads.h"

#include "base/error.h"
#include "base/memory.h"

/* Trials are evaluated while the first-level cache still has them. */
enum { BLOCK_DOUBLES = 2048 };
/* Less than this is done sooner than another thread would hear of it. */
static const double FLOPS_WORTH_A_JOB = 5e4;
enum { JOBS_A_THREAD = 4 };

typedef struct share {
    const ew_objective *objective;
    const ew_mapping_epoch *epochs;
    ew_point_batch points;
    size_t slices; /* of an island's trials, or of the points */
    uint32_t step;
} share;

static bool make_trials(const ew_objective *objective, const ew_swarm *swarm, int begin, int end,
                        ew_workspace *workspace) {
    const ew_objective_form *form = objective->form;
    ew_population *population = swarm->population;
    int block = population->stride < BLOCK_DOUBLES ? BLOCK_DOUBLES / population->stride : 1;
    double *work = ew_workspace_scratch(
        workspace, sizeof *work * ((size_t)form->work + (size_t)block * (1 + form->constraints)));
    if (!work)
        return false;
    ew_solver *solve = ew_objective_solver(objective, workspace->isa);
    for (int first = begin; first < end; first += block) {
        int last = end - first < block ? end : first + block;
        swarm->steps->breed(population, swarm->box, first, last);
        solve(form, ew_row(population, EW_TRIALS, first), (size_t)population->stride,
              (size_t)(last - first), work + form->work, work);
        swarm->steps->compare(population, first, last, work + form->work, form->constraints);
    }
    return true;
}

bool ew_run_island(const ew_objective *objective, ew_swarm *swarm, uint32_t generations,
                   ew_workspace *workspace, uint64_t *evaluations) {
    *evaluations = 0;
    for (bool hit = false; generations > 0 && !hit; generations--) {
        int count = ew_trial_count(swarm->population, swarm->population->generation);
        if (!make_trials(objective, swarm, 0, count, workspace))
            return false;
        swarm->steps->keep(swarm->population, 0, count);
        hit = swarm->steps->settle(swarm->population);
        *evaluations += (uint64_t)count;
    }
    return true;
}

static bool run_whole(void *context, size_t index, ew_workspace *workspace) {
    const share *own = context;
    uint64_t evaluations;
    bool ran = ew_run_island(own->objective, own->epochs[index].swarm,
                             own->epochs[index].generations, workspace, &evaluations);
    workspace->evaluations += evaluations;
    return ran;
}

ew_status ew_run_islands_whole(ew_runtime *runtime, const ew_objective *objective,
                               const ew_mapping_epoch *epochs, size_t count, ew_error *error) {
    static const ew_job_kind job = {.run = run_whole};
    share own = {.objective = objective, .epochs = epochs};
    return ew_runtime_run(runtime, &job, &own, count, error);
}

static bool is_running(const share *own, const ew_mapping_epoch *epoch) {
    return own->step < epoch->generations && !epoch->swarm->population->has_hit;
}

/* NULL if the slice's island has stopped. */
static const ew_swarm *find_slice(const share *own, size_t index, int *begin, int *end) {
    const ew_mapping_epoch *epoch = &own->epochs[index / own->slices];
    const ew_population *population = epoch->swarm->population;
    size_t count = (size_t)ew_trial_count(population, population->generation),
           slice = index % own->slices;
    *begin = (int)(count * slice / own->slices);
    *end = (int)(count * (slice + 1) / own->slices);
    return is_running(own, epoch) ? epoch->swarm : NULL;
}

static bool make_slice(void *context, size_t index, ew_workspace *workspace) {
    const share *own = context;
    int begin, end;
    const ew_swarm *swarm = find_slice(own, index, &begin, &end);
    workspace->evaluations += swarm ? (uint64_t)(end - begin) : 0;
    return !swarm || make_trials(own->objective, swarm, begin, end, workspace);
}

static bool keep_slice(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    int begin, end;
    const ew_swarm *swarm = find_slice(context, index, &begin, &end);
    if (swarm)
        swarm->steps->keep(swarm->population, begin, end);
    return true;
}

static size_t count_jobs(const ew_runtime *runtime, const ew_objective *objective, size_t points) {
    double worth = (double)points * objective->facts.operations / FLOPS_WORTH_A_JOB;
    size_t threads = ew_runtime_width(runtime), most = threads > 1 ? JOBS_A_THREAD * threads : 1;
    return (size_t)fmax(1, fmin(worth, (double)ew_min(points, most)));
}

ew_status ew_run_islands_sliced(ew_runtime *runtime, const ew_objective *objective,
                                const ew_mapping_epoch *epochs, size_t count, ew_error *error) {
    static const ew_job_kind making = {.run = make_slice}, keeping = {.run = keep_slice};
    size_t jobs = count_jobs(runtime, objective, count * (size_t)epochs->swarm->population->size);
    share own = {.objective = objective,
                 .epochs = epochs,
                 .slices = ew_divide_up(ew_round_up(jobs, ew_runtime_width(runtime)), count)};
    for (bool any = true; any; own.step++) {
        EW_TRY(ew_runtime_run(runtime, &making, &own, count * own.slices, error));
        EW_TRY(ew_runtime_run(runtime, &keeping, &own, count * own.slices, error));
        any = false;
        for (const ew_mapping_epoch *epoch = epochs; epoch < epochs + count; epoch++)
            if (is_running(&own, epoch))
                any |= !epoch->swarm->steps->settle(epoch->swarm->population) &&
                       own.step + 1 < epoch->generations;
    }
    return EW_OK;
}

static bool run_point_slice(void *context, size_t index, ew_workspace *workspace) {
    const share *own = context;
    const ew_objective_facts *facts = &own->objective->facts;
    const ew_point_batch *points = &own->points;
    size_t begin = points->count * index / own->slices;
    size_t count = points->count * (index + 1) / own->slices - begin;
    workspace->evaluations += count;
    return ew_objective_solve(
        own->objective, points->coordinates + begin * points->stride, points->stride, count,
        points->outputs + begin * (facts->objectives + facts->constraints), workspace);
}

ew_status ew_run_points(ew_runtime *runtime, const ew_objective *objective, ew_point_batch points,
                        ew_error *error) {
    static const ew_job_kind job = {.run = run_point_slice};
    share own = {.objective = objective,
                 .points = points,
                 .slices = count_jobs(runtime, objective, points.count)};
    return ew_runtime_run(runtime, &job, &own, own.slices, error);
}
