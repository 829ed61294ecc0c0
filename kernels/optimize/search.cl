/* Whole generations of PSO, CSO and DE, or only the evaluation of points, under any mapping. The
 * host defines PLACEMENT before this text, and puts the objective's after it. */
#if PLACEMENT == 2
#define EW_STATE EW_IN_SHARED
#define EW_WORK EW_IN_SHARED
#elif PLACEMENT == 1
#define EW_STATE EW_GLOBAL
#define EW_WORK EW_IN_SHARED
#endif

#include "kernels/optimize/keep.h"
#include "kernels/optimize/pass.h"

/* Only lane 0 works in the last stage, so it may read the outputs without a barrier. */
EW_INLINE void ew_objective_stage(int stage, ew_team team, const EW_GLOBAL ew_objective_form *form,
                                  const EW_STATE double *x, EW_WORK double *work);

/* Where a thread is in the mapping. */
typedef struct ew_post {
    const EW_GLOBAL ew_objective_form *form;
    EW_STATE double *items; /* its island, or the points */
    EW_WORK double *work;
    ew_team team;
    int part;                  /* which of its island's groups it is in */
    int first_slot, slot_step; /* the trials or points of its team */
} ew_post;

/* Stage -1 breeds. */
EW_INLINE void ew_make_trial(ew_post post, ew_pass_plan plan, int step, int slot, int stage,
                             EW_GLOBAL double *output) {
    EW_STATE ew_population *population = (EW_STATE ew_population *)post.items;
    const EW_STATE double *x = post.items + (size_t)slot * plan.item_doubles;
    ew_u64 generation = 0;
    if (!plan.of_points) {
        generation = population->generation + step;
        if (step >= population->until[step % 2] || slot >= ew_trial_count(population, generation))
            return;
        x = ew_row(population, EW_TRIALS, slot);
    }
    if (stage < 0) {
        const EW_GLOBAL double *box = (const EW_GLOBAL double *)post.form + plan.box_offset;
        ew_breed(post.team, population, box, generation, slot);
        return;
    }
    ew_objective_stage(stage, post.team, post.form, x, post.work);
    if (stage + 1 < post.form->stages || post.team.lane > 0)
        return;
    if (plan.of_points) {
        int outputs = post.form->objectives + post.form->constraints;
        for (int k = 0; k < outputs; k++)
            output[(size_t)(plan.first_item + slot) * outputs + k] = post.work[k];
    } else {
        ew_record_outcome(population, slot, post.work, post.form->constraints);
        ew_compare_trial(population, generation, slot);
    }
}

EW_INLINE void ew_close_generation(ew_post post, ew_pass_plan plan, int step, int beat) {
    EW_STATE ew_population *population = (EW_STATE ew_population *)post.items;
    int until = population->until[step % 2], lane = (int)EW_LANE, lanes = (int)EW_LANES;
    if (beat == 0 && step < until) {
        ew_u64 generation = population->generation + step;
        int count = ew_trial_count(population, generation);
        ew_team group = {lane, lanes};
        ew_team island = {post.part * lanes + lane, plan.groups_an_island * lanes};
        for (int slot = post.first_slot; slot < count; slot += post.slot_step)
            ew_keep(post.team, population, slot);
        ew_find_centre(island, population, generation);
        if (post.part == 0)
            ew_tally_progress(group, population, count);
    } else if (beat == 1 && post.part == 0 && lane == 0) {
        population->until[(step + 1) % 2] =
            step < until && ew_settle(population) ? step + 1 : until;
    }
}

/* One loop with one barrier, which is also what compilers for CPUs handle best. */
EW_INLINE void ew_run_beats(ew_post post, ew_pass_plan plan, EW_GLOBAL double *output) {
    int stages = post.form->stages, first_stage = plan.of_points ? 0 : -1;
    int breeding = (plan.slots + post.slot_step - 1) / post.slot_step * (stages - first_stage);
    int step = plan.first_step, beat = plan.first_beat, slot = post.first_slot, stage = first_stage;
    for (int left = plan.steps * plan.beats; left > 0; left--) {
        if (beat >= breeding)
            ew_close_generation(post, plan, step, beat - breeding);
        else if (slot < plan.slots)
            ew_make_trial(post, plan, step, slot, stage, output);
        EW_BARRIER();
        bool ends_step = ++beat == plan.first_beat + plan.beats, ends_round = ++stage == stages;
        slot = ends_step ? post.first_slot : slot + (ends_round ? post.slot_step : 0);
        stage = ends_step || ends_round ? first_stage : stage;
        beat = ends_step ? plan.first_beat : beat;
        step += ends_step;
    }
}

EW_KERNEL void ew_kernel(const EW_GLOBAL ew_objective_form *form, EW_GLOBAL double *input,
                         EW_GLOBAL double *output, EW_GLOBAL double *scratch,
                         ew_pass_plan plan EW_SHARED_ARGUMENT) {
    int lane = (int)EW_LANE, teams = (int)EW_LANES / plan.team, own_team = lane / plan.team;
    int item = plan.first_item + (int)EW_GROUP / plan.groups_an_island;
    EW_GLOBAL double *home = input + (size_t)item * plan.item_doubles;
    ew_post post;
    post.form = form;
    post.team.lane = lane % plan.team;
    post.team.size = plan.team;
    post.part = (int)EW_GROUP % plan.groups_an_island;
    post.first_slot = post.part * teams + own_team;
    post.slot_step = plan.groups_an_island * teams;
#if PLACEMENT == 0
    post.work = scratch + ((size_t)EW_GROUP * teams + own_team) * plan.work_doubles;
#else
    post.work = ew_shared + own_team * plan.work_doubles;
#endif
#if PLACEMENT == 2
    /* As integers, since the head holds some. */
    post.items = ew_shared + teams * plan.work_doubles;
    for (ew_u32 i = lane; i < plan.item_doubles; i += EW_LANES)
        ((EW_STATE ew_u64 *)post.items)[i] = ((EW_GLOBAL ew_u64 *)home)[i];
    EW_BARRIER();
    ew_run_beats(post, plan, output);
    for (ew_u32 i = lane; i < plan.item_doubles; i += EW_LANES)
        ((EW_GLOBAL ew_u64 *)home)[i] = ((EW_STATE ew_u64 *)post.items)[i];
#else
    post.items = home;
    ew_run_beats(post, plan, output);
#endif
}
