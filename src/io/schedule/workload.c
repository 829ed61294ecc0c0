/* Makes whole tasks of a file's rows, a trace's jobs or the generator's draws. */
#include <math.h>
#include <string.h>

#include "base/hash.h"
#include "base/limits.h"
#include "base/memory.h"
#include "io/number.h"
#include "io/schedule/simulation.h"

enum { P0, GAMMA, C, DELTA, FIXED_SHARE, RESPONSE_NUMBERS, BYTES_A_TASK = 900 };

typedef struct replay {
    double slack[2];
    double response[RESPONSE_NUMBERS];
    bool drawn; /* from the papers' ranges */
} replay;

/* From 0 to 1, and the same for a seed, a task and a purpose. */
static double draw(const ew_simulation *simulation, size_t task, uint64_t purpose) {
    const uint64_t words[] = {simulation->options.seed, task, purpose};
    return (double)(ew_hash(0, words, sizeof words) >> 11) * 0x1p-53;
}

/* How many numbers the text holds; 0 if it holds anything else, or over `most`. */
static size_t parse_numbers(const char *text, const char *separator, double *numbers, size_t most) {
    for (size_t count = 0; count < most; text++) {
        size_t length = strcspn(text, separator);
        numbers[count] = ew_number_parse(ew_text_trim((ew_text){text, length}), '.');
        if (!isfinite(numbers[count]) || numbers[count] < 0)
            break;
        count++;
        text += length;
        if (!*text)
            return count;
    }
    return 0;
}

static ew_status read_replay(const ew_simulation_options *asked, replay *own, ew_error *error) {
    if (!asked->slack || !asked->response == !asked->models)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a trace holds neither deadlines nor the response to clocks; give --slack, "
                       "such as 2 for twice the run time, and either --model FILE or --response");
    size_t count = parse_numbers(asked->slack, ":", own->slack, 2);
    own->slack[1] = own->slack[count == 2];
    if (count == 0 || own->slack[0] <= 0 || own->slack[1] < own->slack[0])
        return EW_FAIL(error, EW_BAD_INPUT, "--slack needs a factor such as 2 or 1.2:4, not '%s'",
                       ew_show(asked->slack).text);
    own->drawn = asked->response && strcmp(asked->response, "papers") == 0;
    if (asked->response && !own->drawn &&
        (parse_numbers(asked->response, ",", own->response, RESPONSE_NUMBERS) != RESPONSE_NUMBERS ||
         own->response[DELTA] > 1 || own->response[FIXED_SHARE] > 1))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--response needs 'papers', or three powers and two shares as in "
                       "60,30,100,0.5,0.1 (p0_w, gamma_w, c_w, delta, fixed time), not '%s'",
                       ew_show(asked->response).text);
    return EW_OK;
}

static void state_assumptions(ew_simulation *simulation, const replay *own) {
    const ew_task_list *list = &simulation->list;
    ew_notes *notes = &simulation->assumptions;
    unsigned long long seed = simulation->options.seed;
    if (own->slack[0] == own->slack[1])
        ew_note(notes, "Each deadline is the arrival plus %g times the run time.", own->slack[0]);
    else
        ew_note(notes, "Each deadline is the arrival plus %g to %g times the run time (seed %llu).",
                own->slack[0], own->slack[1], seed);
    if (own->drawn)
        ew_note(notes,
                "Power and clock response are drawn from the papers' generous ranges (seed %llu).",
                seed);
    else if (simulation->options.response)
        ew_note(notes,
                "Every job has p0_w %g, gamma_w %g, c_w %g and delta %g; a share of %g of its time "
                "is fixed.",
                own->response[P0], own->response[GAMMA], own->response[C], own->response[DELTA],
                own->response[FIXED_SHARE]);
    if (list->format == EW_TASKS_SWF)
        ew_note(notes, "A job takes a pair for every %u processor%s.",
                simulation->options.processors_per_pair,
                ew_plural(simulation->options.processors_per_pair));
    else
        ew_note(notes, "A job takes a pair for each GPU, or without GPUs for each node.");
    if (list->brief)
        ew_note(notes, "Run times of 0 s count as 1 s, in %zu job%s.", list->brief,
                ew_plural(list->brief));
    if (list->reruns)
        ew_note(notes,
                "Each run under an id that was taken, as after a requeue, is a task such as 12#2; "
                "there are %zu.",
                list->reruns);
    if (list->repeated)
        ew_note(notes, "A run that is listed again counts once; there are %zu.", list->repeated);
    if (list->impossible.count)
        ew_note(notes, "Not used, as the recorded energy is impossible: %s.",
                ew_tally_list(&list->impossible).text);
    if (list->left_out.count)
        ew_note(notes, "Left out, as the trace shows no run: %s.",
                ew_tally_list(&list->left_out).text);
}

static void replay_job(ew_simulation *simulation, const replay *own, size_t index) {
    ew_cluster_task *task = &simulation->list.tasks[index];
    double seconds = simulation->list.sources[index].default_s;
    double slack = own->slack[0] + (own->slack[1] - own->slack[0]) * draw(simulation, index, 0);
    task->deadline_s = task->arrival_s + slack * seconds;
    if (simulation->list.format == EW_TASKS_SWF)
        task->pairs = (uint32_t)ew_divide_up(task->pairs, simulation->options.processors_per_pair);
    const double *given = own->response;
    task->mei = own->drawn ? ew_workload_task(simulation->options.seed, index, 1, false).mei
                           : (ew_mei_task){given[P0],    given[GAMMA],
                                           given[C],     1 - given[FIXED_SHARE],
                                           given[DELTA], given[FIXED_SHARE]};
    task->mei.t0_s *= seconds / (task->mei.d_s + task->mei.t0_s);
    task->mei.d_s = fmax(0, seconds - task->mei.t0_s);
}

/* A record may be of the whole node, so what it has beyond the response answers to no clock. */
static void take_recorded_power(ew_cluster_task *task, double watts) {
    ew_mei_task *mei = &task->mei;
    double modelled = mei->p0_w + mei->gamma_w + mei->c_w;
    if (task->points)
        task->default_watts = watts;
    else if (watts >= modelled)
        mei->p0_w += watts - modelled;
    else
        mei->p0_w *= watts / modelled, mei->gamma_w *= watts / modelled,
            mei->c_w *= watts / modelled;
}

static void state_recorded_power(ew_simulation *simulation) {
    const ew_task_list *list = &simulation->list;
    size_t below_idle = 0;
    for (size_t i = 0; i < list->count; i++) {
        simulation->measured_count += list->sources[i].joules > 0;
        simulation->measured_joules += list->sources[i].joules;
        below_idle +=
            list->sources[i].joules > 0 &&
            ew_cluster_task_default_watts(&list->tasks[i]) < simulation->cluster.kinds->idle_watts;
    }
    if (simulation->measured_count)
        ew_note(&simulation->assumptions,
                "The recorded energy sets the power of %zu of %zu jobs. What it has beyond the "
                "modelled power answers to no clock.",
                simulation->measured_count, list->count);
    if (below_idle)
        ew_note(&simulation->assumptions,
                "Of those, %zu drew less than an idle pair is taken to; give the site's own "
                "--idle-watts.",
                below_idle);
}

static ew_status generate(ew_simulation *simulation, ew_error *error) {
    size_t count = simulation->options.generate;
    if (count > ew_allowed_memory() / BYTES_A_TASK)
        return EW_FAIL(error, EW_BAD_INPUT, "the memory holds about %zu tasks; generate fewer",
                       ew_allowed_memory() / BYTES_A_TASK);
    simulation->list.name = ew_show("the generated workload");
    for (size_t i = 0; i < count; i++) {
        char id[24];
        snprintf(id, sizeof id, "t%zu", i + 1);
        ew_cluster_task task = ew_workload_task(simulation->options.seed, i, count,
                                                simulation->options.timetable.online);
        const ew_task_source source = {i + 1, task.mei.d_s + task.mei.t0_s, EW_NONE,
                                       .command = EW_NONE};
        EW_TRY(ew_task_list_add(&simulation->list, id, task, source, error));
    }
    ew_task_list_finish(&simulation->list);
    ew_note(&simulation->assumptions, "The tasks are the papers' %s workload (seed %llu)%s.",
            simulation->options.timetable.online ? "online" : "offline",
            (unsigned long long)simulation->options.seed,
            simulation->options.models ? "" : ", whose clock response is generous");
    return EW_OK;
}

static ew_status finish_task(ew_simulation *simulation, size_t index, bool draws_model,
                             ew_error *error) {
    ew_cluster_task *task = &simulation->list.tasks[index];
    const ew_task_source *source = &simulation->list.sources[index];
    ew_program_set *set = &simulation->programs;
    if (draws_model || source->model != EW_NONE) {
        const char *name =
            draws_model
                ? set->items[(size_t)(draw(simulation, index, 1) * (double)set->names.count)].name
                : ew_string_set_at(&simulation->list.texts, source->model);
        EW_TRY(ew_program_set_find(set, name, &task->points, error));
        if (source->default_s > 0)
            task->runs = source->default_s / task->points->items[task->points->usual].seconds;
    }
    if (source->joules > 0)
        take_recorded_power(task, source->joules / source->default_s / task->pairs);
    return ew_cluster_task_check(task, error);
}

static ew_status finish_tasks(ew_simulation *simulation, ew_error *error) {
    bool draws_model = simulation->options.models &&
                       (simulation->options.generate || simulation->list.format != EW_TASKS_CSV);
    for (size_t i = 0; i < simulation->list.count; i++) {
        ew_error cause;
        ew_status status = finish_task(simulation, i, draws_model, &cause);
        if (status != EW_OK)
            return EW_FAIL(error, status, "%s, line %zu, task '%s': %s", simulation->list.name.text,
                           simulation->list.sources[i].line,
                           ew_show(simulation->list.tasks[i].id).text, cause.message);
    }
    if (draws_model)
        ew_note(&simulation->assumptions,
                "Each task keeps its duration, and takes its power and clock response from one of "
                "the %zu modelled programs (seed %llu).",
                simulation->programs.names.count, (unsigned long long)simulation->options.seed);
    state_recorded_power(simulation);
    if (simulation->programs.estimated)
        ew_note(&simulation->assumptions,
                "A model's power is estimated, not measured, so its tasks keep "
                "their default clocks.");
    return simulation->assumptions.lost ? EW_FAIL_MEMORY(error) : EW_OK;
}

ew_status ew_simulation_load_tasks(ew_simulation *simulation, ew_error *error) {
    const ew_simulation_options *asked = &simulation->options;
    if (!asked->path == !asked->generate)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "give either a file of tasks or --generate N; 'evowatt schedule --help' "
                       "shows how");
    EW_TRY(ew_program_set_open(&simulation->programs, asked->models, asked->candidates,
                               asked->encoding, error));
    EW_TRY(asked->path ? ew_task_list_read(&simulation->list, asked->path, asked->encoding, error)
                       : generate(simulation, error));
    if (simulation->list.format != EW_TASKS_SWF && asked->processors_per_pair > 1)
        return EW_FAIL(error, EW_BAD_INPUT, "--processors-per-pair is for SWF traces");
    if (simulation->list.format == EW_TASKS_CSV && (asked->slack || asked->response))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--slack and --response are for traces; these tasks have their own");
    if (simulation->list.format != EW_TASKS_CSV) {
        replay own = {0};
        EW_TRY(read_replay(asked, &own, error));
        for (size_t i = 0; i < simulation->list.count; i++)
            replay_job(simulation, &own, i);
        state_assumptions(simulation, &own);
    }
    return finish_tasks(simulation, error);
}
