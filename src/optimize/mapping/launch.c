#include "optimize/mapping/launch.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

_Static_assert(sizeof(ew_pass_plan) == sizeof(uint32_t[EW_PASS_WORDS]), "a plan is a pass's words");
_Static_assert((int)EW_PLACEMENTS <= (int)EW_DEVICE_PROGRAMS, "a placement is a program");

/* A trial's last pass has these notes. */
enum { TABLE_NOTE, LAYOUT_NOTE, GENERATIONS_NOTE, RIVAL_NOTE };

static void add_island(ew_launch_draft *draft, ew_work_item work_item, ew_record *input) {
    const ew_swarm *swarm = work_item.subject;
    const ew_population *population = swarm->population;
    ew_population *copy = ew_record_extend(input, swarm->bytes);
    if (!copy)
        return;
    memcpy(copy, population, swarm->bytes);
    copy->until[0] = copy->until[1] = (int)work_item.generations;
    draft->least_steps = (uint32_t)ew_min(draft->least_steps, work_item.generations);
    draft->most_steps = (uint32_t)ew_max(draft->most_steps, work_item.generations);
    draft->first_slots = (uint32_t)ew_max(
        draft->first_slots, (size_t)ew_trial_count(population, population->generation));
    draft->slots = (uint32_t)ew_max(draft->slots, (size_t)ew_trial_count(population, 1));
    draft->opens |= population->generation == 0;
}

ew_launch_draft ew_draft_launch(const ew_flow_request *requests, size_t count, ew_record *input,
                                ew_launch *launch) {
    ew_work_item first = ew_work_item_in(requests);
    const ew_objective_form *form = first.context->objective->form;
    ew_launch_draft draft = {.context = first.context, .launch = launch, .items = (uint32_t)count};
    ew_mapping_workload workload = {EW_ONLY_POINTS, 1, (uint32_t)count, (size_t)form->variables};
    if (first.generations == 0) {
        for (size_t i = 0; i < count; i++)
            ew_record_bytes(input, ew_work_item_in(&requests[i]).subject,
                            workload.item_doubles * sizeof(double));
        launch->output_size =
            count * sizeof(double) * (size_t)(form->objectives + form->constraints);
        draft.least_steps = draft.most_steps = 1;
    } else {
        const ew_swarm *swarm = first.subject;
        workload =
            (ew_mapping_workload){swarm->population->rule, (uint32_t)count,
                                  (uint32_t)swarm->population->size, swarm->bytes / sizeof(double)};
        draft.least_steps = first.generations;
        for (size_t i = 0; i < count; i++)
            add_island(&draft, ew_work_item_in(&requests[i]), input);
        input->failed |= workload.item_doubles > INT32_MAX;
        launch->output_size = input->size;
        launch->in_place = true;
    }
    draft.algorithm = ew_graph_of_algorithm(first.context->objective, workload);
    return draft;
}

static void add_pass(ew_launch_draft *draft, ew_launch_layout layout, ew_pass_plan plan,
                     size_t islands) {
    size_t groups = islands * (size_t)plan.groups_an_island;
    ew_pass pass = {.program = (uint32_t)layout.placement,
                    .groups = (uint32_t)groups,
                    .group_size = (uint32_t)layout.group,
                    .shared_bytes = (uint32_t)ew_layout_shared_bytes(layout, &draft->algorithm)};
    memcpy(pass.words, &plan, sizeof plan);
    EW_RECORD_VALUE(&draft->launch->passes, pass);
    draft->launch->passes.failed |= groups > INT32_MAX;
    draft->launch->scratch_size = ew_max(
        draft->launch->scratch_size, ew_layout_scratch_bytes(layout, &draft->algorithm, groups));
}

/* Lays out the trials, and gives the plan the beats that make them. */
static void lay_out(ew_pass_plan *plan, ew_launch_layout layout, size_t slots, int beats_a_round) {
    size_t groups = ew_layout_groups(layout, slots);
    plan->slots = (int)slots;
    plan->groups_an_island = (int)groups;
    plan->first_beat = 0;
    plan->beats = beats_a_round * (int)ew_divide_up(slots, groups * (layout.group / layout.team));
}

void ew_draft_add(ew_launch_draft *draft, ew_launch_layout layout, ew_launch_range stretch,
                  double seconds) {
    const ew_objective *objective = draft->context->objective;
    ew_pass_plan plan = {.of_points = draft->algorithm.workload.rule == EW_ONLY_POINTS,
                         .team = layout.team,
                         .first_item = (int)stretch.first_item,
                         .steps = 1,
                         .item_doubles = (uint32_t)draft->algorithm.workload.item_doubles,
                         .work_doubles =
                             (uint32_t)ew_layout_work_doubles(layout, &draft->algorithm),
                         .box_offset = (uint32_t)(objective->form_bytes / sizeof(double))};
    if (stretch.items == 0 || stretch.steps == 0)
        return;
    if (plan.of_points) {
        lay_out(&plan, layout, stretch.items, objective->form->stages);
        add_pass(draft, layout, plan, 1);
        return;
    }
    double most = fmax(1, ew_layout_generations_a_launch(layout, seconds));
    int end = (int)(stretch.first_step + stretch.steps);
    for (plan.first_step = (int)stretch.first_step; plan.first_step < end;
         plan.first_step += plan.steps) {
        bool opening = plan.first_step == 0 && draft->opens;
        plan.steps = opening ? 1 : (int)fmin(most, end - plan.first_step);
        lay_out(&plan, layout, opening ? draft->first_slots : draft->slots,
                1 + objective->form->stages);
        if (!layout.group_an_island) {
            add_pass(draft, layout, plan, stretch.items);
            plan.first_beat = plan.beats;
            plan.beats = 0;
        }
        plan.beats += EW_CLOSING_BEATS;
        add_pass(draft, layout, plan, stretch.items);
    }
}

static void add_usual(ew_launch_draft *draft, ew_tuning_table *table, ew_launch_range stretch) {
    double size = (double)stretch.items / ew_workload_items(table->algorithm.workload);
    table->candidates[table->best].generations += size * stretch.steps;
    table->candidates[table->best].outside_trials += size * stretch.steps;
    ew_draft_add(draft, ew_layout_at(table->best), stretch,
                 fmax(1, size) * ew_tuner_estimate(table, table->best));
}

/* It takes just the table's number of items, so that all its trials compare. */
static void add_trial(ew_launch_draft *draft, ew_mapping_tuner *tuner, int index,
                      ew_tuner_trial trial, uint32_t step) {
    ew_tuning_table *table = tuner->tables[index];
    uint32_t items = ew_workload_items(table->algorithm.workload);
    size_t first, count;
    ew_launch_passes(draft->launch, &first);
    ew_draft_add(draft, ew_layout_at(trial.layout),
                 (ew_launch_range){0, items, step, trial.generations},
                 ew_tuner_estimate(table, trial.layout));
    ew_pass *passes = ew_launch_passes(draft->launch, &count);
    if (draft->launch->passes.failed)
        return;
    ew_tuner_begin(tuner, table, trial);
    passes[first].starts_clock = passes[count - 1].stops_clock = true;
    passes[count - 1].notes[TABLE_NOTE] = (uint32_t)index;
    passes[count - 1].notes[LAYOUT_NOTE] = (uint32_t)trial.layout;
    passes[count - 1].notes[GENERATIONS_NOTE] = trial.generations;
    passes[count - 1].notes[RIVAL_NOTE] = trial.is_rival;
    add_usual(draft, table,
              (ew_launch_range){items, draft->items - items, step, trial.generations});
}

/* An island's state is in global memory between passes, so each may have another mapping. */
static void add_passes(ew_launch_draft *draft, ew_mapping_tuner *tuner, int index) {
    ew_tuning_table *table = tuner->tables[index];
    /* Generation 0 breeds nothing, and a launch's first finds the device cold: neither is timed. */
    uint32_t first = draft->opens || draft->least_steps > 2, step = first;
    add_usual(draft, table, (ew_launch_range){0, draft->items, 0, step});
    double now = ew_clock_seconds();
    ew_tuner_trial trial;
    while (step < draft->least_steps && ew_tuner_suggest(tuner, table, now, &trial)) {
        if (trial.generations > draft->least_steps - step && step > first)
            break;
        trial.generations = (uint32_t)ew_min(trial.generations, draft->least_steps - step);
        add_trial(draft, tuner, index, trial, step);
        step += trial.generations;
    }
    add_usual(draft, table, (ew_launch_range){0, draft->items, step, draft->most_steps - step});
}

void ew_work_items_encode(ew_variant variant, const ew_flow_request *requests, size_t count,
                          ew_record *input, ew_launch *launch) {
    ew_device_context *context = variant.pointers[0];
    ew_launch_draft draft = ew_draft_launch(requests, count, input, launch);
    pthread_mutex_lock(&context->lock);
    ew_mapping_tuner *tuner = ew_device_context_tuner(context, launch->device);
    int index = tuner ? ew_tuner_table(tuner, context->objective, draft.algorithm.workload) : -1;
    input->failed |= index < 0 || tuner->tables[index]->best < 0;
    ew_error cause;
    if (!input->failed && context->forced >= 0 && (launch->in_place || !context->has_islands) &&
        !ew_tuner_allows(tuner, tuner->tables[index], context->forced, &cause))
        ew_error_format(&context->refusal, "that mapping is not feasible on %s: %s", tuner->id,
                        cause.message);
    if (!input->failed)
        add_passes(&draft, tuner, index);
    pthread_mutex_unlock(&context->lock);
}

static void end_trials(ew_device_context *context, const ew_launch *launch, bool sound) {
    size_t count;
    const ew_pass *passes = ew_launch_passes(launch, &count);
    pthread_mutex_lock(&context->lock);
    ew_mapping_tuner *tuner = ew_device_context_tuner(context, launch->device);
    for (const ew_pass *pass = passes; pass < passes + count; pass++)
        if (pass->stops_clock)
            ew_tuner_end(tuner, tuner->tables[pass->notes[TABLE_NOTE]],
                         (ew_tuner_trial){(int)pass->notes[LAYOUT_NOTE],
                                          pass->notes[GENERATIONS_NOTE], pass->notes[RIVAL_NOTE]},
                         sound ? pass->seconds : NAN);
    pthread_mutex_unlock(&context->lock);
}

void ew_work_items_decode(ew_variant variant, const ew_launch *launch, const void *output,
                          size_t count, ew_answer *answers) {
    size_t bytes = launch->output_size / count;
    bool sound = true; /* unless an island met its target, and left the rest of a trial idle */
    for (size_t i = 0; i < count; i++) {
        answers[i] = (ew_answer){.bulk = {(const char *)output + i * bytes, 1}};
        if (!launch->in_place)
            continue;
        const ew_population *sent =
            (const ew_population *)((const char *)launch->input.start + i * bytes);
        uint32_t steps = ew_steps_taken(answers[i].bulk.output);
        answers[i].bulk.evaluations = ew_population_evaluations(sent, steps);
        sound &= steps == ew_steps_taken(sent);
    }
    end_trials(variant.pointers[0], launch, sound);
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
