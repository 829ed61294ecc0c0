#include "optimize/mapping/launch.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

_Static_assert(sizeof(ew_pass_plan) == sizeof(uint32_t[EW_PASS_WORDS]), "a plan is a pass's words");
_Static_assert((int)EW_PLACEMENTS <= (int)EW_DEVICE_PROGRAMS, "a placement is a program");

/* A trial's last pass has these notes. */
enum { TABLE_NOTE, LAYOUT_NOTE, GENERATIONS_NOTE, RIVAL_NOTE };

static void add_island(ew_launch_draft *draft, const ew_swarm *swarm, uint32_t steps,
                       ew_population *copy) {
    const ew_population *population = swarm->population;
    memcpy(copy, population, swarm->bytes);
    copy->until[0] = copy->until[1] = (int)steps;
    draft->least_steps = (uint32_t)ew_min(draft->least_steps, steps);
    draft->most_steps = (uint32_t)ew_max(draft->most_steps, steps);
    draft->first_slots = (uint32_t)ew_max(
        draft->first_slots, (size_t)ew_trial_count(population, population->generation));
    draft->slots = (uint32_t)ew_max(draft->slots, (size_t)ew_trial_count(population, 1));
    draft->opens |= population->generation == 0;
}

static ew_mapping_workload add_islands(ew_launch_draft *draft, const ew_flow_request *requests,
                                       ew_record *input) {
    ew_work_item first = ew_work_item_in(requests);
    const ew_stretch *stretch = draft->stretch = first.is_stretch ? first.subject : NULL;
    const ew_swarm *model = stretch ? ew_stretch_swarm(stretch, 0) : first.subject;
    draft->items = stretch ? stretch->search->plan.islands : draft->items;
    draft->least_steps = first.generations;
    char *room = ew_record_extend(input, draft->items * model->bytes +
                                             (stretch ? ew_stretch_trailer_bytes(stretch) : 0));
    for (size_t i = 0; room && i < draft->items; i++, room += model->bytes) {
        ew_work_item own = stretch ? first : ew_work_item_in(&requests[i]);
        add_island(draft, stretch ? ew_stretch_swarm(stretch, i) : own.subject, own.generations,
                   (ew_population *)room);
    }
    if (room && stretch)
        ew_stretch_write_trailer(stretch, room);
    return (ew_mapping_workload){model->population->rule, draft->items,
                                 (uint32_t)model->population->size, model->bytes / sizeof(double)};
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
        workload = add_islands(&draft, requests, input);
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

static void add_steps(ew_launch_draft *draft, ew_launch_layout layout, ew_launch_range range,
                      double seconds) {
    const ew_objective *objective = draft->context->objective;
    ew_pass_plan plan = {.of_points = draft->algorithm.workload.rule == EW_ONLY_POINTS,
                         .team = layout.team,
                         .first_item = (int)range.first_item,
                         .steps = 1,
                         .item_doubles = (uint32_t)draft->algorithm.workload.item_doubles,
                         .work_doubles =
                             (uint32_t)ew_layout_work_doubles(layout, &draft->algorithm),
                         .box_offset = (uint32_t)(objective->form_bytes / sizeof(double))};
    if (range.items == 0 || range.steps == 0)
        return;
    if (plan.of_points) {
        lay_out(&plan, layout, range.items, objective->form->stages);
        add_pass(draft, layout, plan, 1);
        return;
    }
    double most = fmax(1, ew_layout_generations_a_launch(layout, seconds));
    int end = (int)(range.first_step + range.steps);
    for (plan.first_step = (int)range.first_step; plan.first_step < end;
         plan.first_step += plan.steps) {
        bool opening = plan.first_step == 0 && draft->opens;
        plan.steps = opening ? 1 : (int)fmin(most, end - plan.first_step);
        lay_out(&plan, layout, opening ? draft->first_slots : draft->slots,
                1 + objective->form->stages);
        if (!layout.group_an_island) {
            add_pass(draft, layout, plan, range.items);
            plan.first_beat = plan.beats;
            plan.beats = 0;
        }
        plan.beats += EW_CLOSING_BEATS;
        add_pass(draft, layout, plan, range.items);
    }
}

void ew_draft_add(ew_launch_draft *draft, ew_launch_layout layout, ew_launch_range range,
                  double seconds) {
    size_t count = 0;
    const ew_meeting *meetings =
        draft->stretch ? ew_stretch_meetings(draft->stretch, &count) : NULL;
    uint32_t end = range.first_step + range.steps;
    while (draft->meetings_added < count && meetings[draft->meetings_added].step <= end) {
        range.steps = meetings[draft->meetings_added].step - range.first_step;
        add_steps(draft, layout, range, seconds);
        ew_stretch_add_meeting(draft->stretch, draft->meetings_added++, draft->launch);
        range.first_step += range.steps;
    }
    range.steps = end - range.first_step;
    add_steps(draft, layout, range, seconds);
}

static void add_usual(ew_launch_draft *draft, ew_tuning_table *table, ew_launch_range range) {
    double size = (double)range.items / ew_workload_items(table->algorithm.workload);
    table->candidates[table->best].generations += size * range.steps;
    table->candidates[table->best].outside_trials += size * range.steps;
    ew_draft_add(draft, ew_layout_at(table->best), range,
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
    /* Islands that meet cannot take a trial's steps one part after the other. */
    int index = !tuner ? -1
                : draft.stretch
                    ? ew_tuner_exact_table(tuner, context->objective, draft.algorithm.workload)
                    : ew_tuner_table(tuner, context->objective, draft.algorithm.workload);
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

/* Returns whether all ran every step. One that met its target left the rest of a trial idle. */
static bool decode_islands(const ew_launch *launch, const char *output, size_t count,
                           ew_answer *answers) {
    const char *input = launch->input.start;
    size_t bytes = ew_population_bytes(launch->input.start), islands = count;
    if (launch->input.size > count * bytes)
        islands = ew_stretch_islands_in(launch);
    bool sound = true;
    for (size_t i = 0; i < count; i++)
        answers[i] = (ew_answer){.bulk = {output + i * bytes, 0}};
    for (size_t i = 0; i < islands; i++) {
        const ew_population *sent = (const ew_population *)(input + i * bytes);
        uint32_t steps = ew_steps_taken((const ew_population *)(output + i * bytes));
        answers[ew_min(i, count - 1)].bulk.evaluations += ew_population_evaluations(sent, steps);
        sound &= steps == ew_steps_taken(sent);
    }
    return sound;
}

void ew_work_items_decode(ew_variant variant, const ew_launch *launch, const void *output,
                          size_t count, ew_answer *answers) {
    size_t bytes = launch->output_size / count;
    for (size_t i = 0; !launch->in_place && i < count; i++)
        answers[i] = (ew_answer){.bulk = {(const char *)output + i * bytes, 1}};
    bool sound = !launch->in_place || decode_islands(launch, output, count, answers);
    end_trials(variant.pointers[0], launch, sound);
}

/* Returns what follows it in the output. */
static const char *take_island(ew_swarm *swarm, const char *output) {
    memcpy(swarm->population, output, swarm->bytes);
    swarm->population->generation += ew_steps_taken(swarm->population);
    return output + swarm->bytes;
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
    const char *output = answer->bulk.output;
    if (!work_item.is_stretch) {
        take_island(work_item.subject, output);
        return;
    }
    ew_stretch *stretch = work_item.subject;
    uint64_t began = ew_stretch_swarm(stretch, 0)->population->generation;
    for (size_t i = 0; i < stretch->search->plan.islands; i++)
        output = take_island(ew_stretch_swarm(stretch, i), output);
    ew_stretch_read_trailer(stretch, output, began);
}
