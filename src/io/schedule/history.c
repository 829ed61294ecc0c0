/* The energy of what the cluster really did, by the same rules as a timetable's. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "io/schedule/host_list.h"
#include "io/schedule/simulation.h"

typedef struct history {
    const ew_simulation *simulation;
    ew_string_set hosts;
    ew_past_run *runs;
    size_t count, capacity;
    ew_past_run next;
    bool out_of_memory;
} history;

static bool add_run(history *own, ew_past_run run) {
    own->out_of_memory |= !EW_RESERVE(own->runs, own->capacity, own->count + 1);
    if (!own->out_of_memory)
        own->runs[own->count++] = run;
    return !own->out_of_memory;
}

static bool add_node(const char *name, void *context) {
    history *own = context;
    const ew_kind_list *kinds = &own->simulation->kinds;
    ew_past_run run = own->next;
    uint32_t host = ew_string_set_find(&kinds->hosts, ew_text_of(name));
    while (host != EW_NONE && run.kind + 1 < kinds->count &&
           kinds->first_hosts[run.kind + 1] <= host)
        run.kind++;
    own->out_of_memory |=
        (run.server = ew_string_set_add(&own->hosts, ew_text_of(name))) == EW_NONE;
    return add_run(own, run);
}

static ew_past_run run_of(const ew_simulation *simulation, size_t index) {
    const ew_cluster_task *task = &simulation->list.tasks[index];
    const ew_task_source *source = &simulation->list.sources[index];
    double start = isnan(source->start_s) ? task->arrival_s : source->start_s;
    return (ew_past_run){.start_s = start,
                         .end_s = start + source->default_s,
                         .pairs = task->pairs,
                         .watts = ew_cluster_task_default_watts(task)};
}

/* A job's pairs are spread evenly over its nodes. False unless every job names its own. */
static bool list_on_nodes(history *own) {
    const ew_task_list *list = &own->simulation->list;
    for (size_t i = 0; i < list->count; i++) {
        size_t first = own->count;
        own->next = run_of(own->simulation, i);
        if (list->sources[i].nodes == EW_NONE ||
            !ew_host_list_each(ew_string_set_at(&list->texts, list->sources[i].nodes), add_node,
                               own))
            return false;
        for (size_t run = first; run < own->count; run++)
            own->runs[run].pairs /= (double)(own->count - first);
    }
    return true;
}

static void state_assumptions(ew_simulation *simulation, bool on_nodes, size_t unstarted) {
    ew_notes *notes = &simulation->assumptions;
    ew_note(notes,
            "As recorded, each job runs from its real start at default clocks, %s. Idle and waking "
            "energy follow the rules here, as the trace has none.",
            on_nodes ? "on its real nodes" : "on the first server with room");
    if (unstarted)
        ew_note(notes, "A job without a recorded start is taken to start at once; there are %zu.",
                unstarted);
    if (simulation->measured_count && simulation->history.shares_servers && on_nodes)
        ew_note(notes, "Some jobs shared a node. If the site's sensor sees whole nodes, their "
                       "records overlap, and the joules of both schedules are too high.");
}

static ew_status replay(ew_simulation *simulation, history *own, size_t unstarted,
                        ew_error *error) {
    const ew_task_list *list = &simulation->list;
    bool on_nodes = list_on_nodes(own);
    own->count = on_nodes ? own->count : 0;
    for (size_t i = 0; !on_nodes && i < list->count; i++)
        add_run(own, run_of(simulation, i));
    if (own->out_of_memory)
        return EW_FAIL_MEMORY(error);
    EW_TRY(ew_history_audit(&simulation->cluster, own->runs, own->count, on_nodes,
                            &simulation->history, error));
    for (size_t i = 0; i < list->count; i++)
        simulation->history.late_count += run_of(simulation, i).end_s > list->tasks[i].deadline_s;
    simulation->has_history = true;
    state_assumptions(simulation, on_nodes, unstarted);
    return EW_OK;
}

ew_status ew_simulation_replay_history(ew_simulation *simulation, ew_error *error) {
    const ew_task_list *list = &simulation->list;
    size_t unstarted = 0;
    for (size_t i = 0; i < list->count; i++)
        unstarted += isnan(list->sources[i].start_s) != 0;
    if (list->format == EW_TASKS_CSV || (unstarted == list->count && !simulation->measured_count))
        return EW_OK;
    history own = {.simulation = simulation};
    ew_status status = replay(simulation, &own, unstarted, error);
    ew_string_set_free(&own.hosts);
    free(own.runs);
    return status;
}
