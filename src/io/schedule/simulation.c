#include "io/schedule/simulation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/clock.h"

ew_simulation_options ew_simulation_defaults(void) {
    return (ew_simulation_options){
        .seed = 1,
        .processors_per_pair = 1,
        .server = {.pairs = 1, .idle_watts = 85, .wake_joules = 12000, .speed = 1, .power = 1},
        .sleep_after_s = 120,
        .timetable = ew_timetable_defaults(),
        .time_margin = 0.5};
}

/* The papers' range is for their workload, and for a file of tasks on no particular cluster. */
static const char *usual_clocks(const ew_simulation *simulation) {
    const ew_simulation_options *asked = &simulation->options;
    bool real = simulation->list.format != EW_TASKS_CSV || asked->default_core_mhz > 0 ||
                (!asked->generate && (asked->cluster_path || asked->hosts));
    return real ? "real" : "wide";
}

static ew_status read_interval(ew_simulation *simulation, ew_error *error) {
    const struct {
        const char *name;
        ew_mei_interval interval;
    } known[] = {{"default", EW_MEI_REAL},
                 {"real", EW_MEI_REAL},
                 {"narrow", EW_MEI_NARROW},
                 {"wide", EW_MEI_WIDE}};
    ew_cluster *cluster = &simulation->cluster;
    const char *name =
        simulation->options.clocks ? simulation->options.clocks : usual_clocks(simulation);
    size_t i = 0;
    while (i < EW_COUNT(known) && strcmp(name, known[i].name) != 0)
        i++;
    if (i == EW_COUNT(known))
        return EW_FAIL(error, EW_BAD_INPUT, "--clocks is real, narrow, wide or default, not '%s'",
                       ew_show(name).text);
    simulation->options.clocks = name;
    cluster->interval = known[i].interval;
    cluster->default_clocks = i == 0;
    /* Slurm would round a clock above the default down, and the task would then be late. */
    if (simulation->options.default_core_mhz > 0 && cluster->interval.most_voltage > 1) {
        cluster->interval.most_voltage = cluster->interval.most_mem = 1;
        ew_note(&simulation->assumptions,
                "No clock is above the card's default, as Slurm would not set one.");
    }
    return EW_OK;
}

static ew_status load_cluster(ew_simulation *simulation, ew_error *error) {
    ew_kind_list *kinds = &simulation->kinds;
    EW_TRY(ew_server_kind_check(&simulation->options.server, error));
    if (simulation->options.cluster_path && simulation->options.hosts)
        return EW_FAIL(error, EW_BAD_INPUT, "with --cluster, list the hosts in its column 'hosts'");
    EW_TRY(simulation->options.cluster_path
               ? ew_kind_list_read(kinds, simulation->options.cluster_path,
                                   simulation->options.encoding, &simulation->options.server, error)
               : ew_kind_list_add(kinds, "server", simulation->options.server,
                                  simulation->options.hosts ? simulation->options.hosts : "",
                                  error));
    for (size_t i = 0; simulation->options.cluster_path && i < kinds->count; i++) {
        ew_error cause;
        if (ew_server_kind_check(&kinds->kinds[i], &cause) != EW_OK)
            return EW_FAIL(error, EW_BAD_INPUT, "%s, line %zu: %s",
                           ew_show_path(simulation->options.cluster_path).text, kinds->lines[i],
                           cause.message);
    }
    simulation->cluster.kinds = kinds->kinds;
    simulation->cluster.kind_count = kinds->count;
    return EW_OK;
}

static ew_status simulate(const ew_simulation *simulation, const ew_cluster *cluster,
                          const ew_timetable_options *options, ew_timetable *timetable,
                          ew_audit *audit, ew_error *error) {
    const ew_task_list *list = &simulation->list;
    EW_TRY(ew_timetable_make(cluster, list->tasks, list->count, options, timetable, error));
    ew_status status = ew_timetable_audit(cluster, list->tasks, list->count, options->online,
                                          timetable, audit, error);
    /* The input has passed, so a fault here is the policy's. */
    return status == EW_BAD_INPUT ? EW_SYSTEM_ERROR : status;
}

static ew_status run_baselines(ew_simulation *simulation, ew_error *error) {
    const ew_timetable_options edl = {EW_CLUSTER_EDL, simulation->options.timetable.online, 1,
                                      .allow_late = true};
    ew_cluster unchanged = simulation->cluster;
    unchanged.default_clocks = true;
    unchanged.power_cap_w = 0;
    ew_timetable timetable;
    ew_status status =
        simulate(simulation, &unchanged, &edl, &timetable, &simulation->baseline, error);
    ew_timetable_free(&timetable);
    simulation->bound = NAN;
    if (status != EW_OK || simulation->audit.late_count > 0)
        return status;
    return ew_timetable_bound(&simulation->cluster, simulation->list.tasks, simulation->list.count,
                              &simulation->bound, error);
}

static ew_status name_servers(ew_simulation *simulation, ew_error *error) {
    if (simulation->kinds.hosts.count == 0)
        return EW_OK;
    size_t next[EW_MOST_SERVER_KINDS];
    memcpy(next, simulation->kinds.first_hosts, sizeof next);
    simulation->hosts_of = calloc(simulation->timetable.server_count, sizeof *simulation->hosts_of);
    for (size_t i = 0; simulation->hosts_of && i < simulation->timetable.server_count; i++)
        simulation->hosts_of[i] = (uint32_t)next[simulation->timetable.server_kinds[i]]++;
    return simulation->hosts_of ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_simulation_new(const ew_simulation_options *options, ew_simulation **simulation,
                            ew_error *error) {
    ew_simulation *made = *simulation = calloc(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    if (!options->processors_per_pair)
        return EW_FAIL(error, EW_BAD_INPUT, "--processors-per-pair is at least 1");
    made->options = *options;
    made->cluster.sleep_after_s = options->sleep_after_s;
    made->cluster.power_cap_w = options->power_cap_w;
    EW_TRY(load_cluster(made, error));
    EW_TRY(ew_simulation_load_tasks(made, error));
    return read_interval(made, error);
}

static bool is_better(const ew_audit *own, const ew_audit *other) {
    return own->late_s < other->late_s ||
           (own->late_s == other->late_s && own->joules < other->joules);
}

/* Keeps the rival's timetable if it is the better. `so_far` is how the run stands, as is the
 * result: a rival that is on time mends a refusal, and one that fails spoils nothing. */
static ew_status try_rival(ew_simulation *simulation, ew_cluster_policy policy, ew_status so_far) {
    const ew_timetable_options rival = {policy, true, 1, .allow_late = true};
    ew_timetable timetable;
    ew_audit audit = {0};
    if (simulate(simulation, &simulation->cluster, &rival, &timetable, &audit, NULL) != EW_OK ||
        (so_far == EW_OK ? !is_better(&audit, &simulation->audit) : audit.late_count > 0)) {
        ew_timetable_free(&timetable);
        ew_audit_free(&audit);
        return so_far;
    }
    ew_timetable_free(&simulation->timetable);
    ew_audit_free(&simulation->audit);
    simulation->timetable = timetable;
    simulation->audit = audit;
    simulation->options.timetable.policy = policy;
    return EW_OK;
}

/* No online rule beats another on every input, so EDL runs too, and the site learns which to use.
 * Best fit queues tasks furthest back, which often keeps their deadlines under a cap. */
static ew_status run_policy(ew_simulation *simulation, ew_error *error) {
    const ew_timetable_options *asked = &simulation->options.timetable;
    ew_status status = simulate(simulation, &simulation->cluster, asked, &simulation->timetable,
                                &simulation->audit, error);
    if (!asked->online || asked->policy != EW_CLUSTER_MARGINAL ||
        (status != EW_OK && status != EW_BAD_INPUT))
        return status;
    status = try_rival(simulation, EW_CLUSTER_EDL, status);
    if (simulation->cluster.power_cap_w > 0 && (status != EW_OK || simulation->audit.late_count))
        status = try_rival(simulation, EW_CLUSTER_EDF_BEST_FIT, status);
    if (asked->policy != EW_CLUSTER_MARGINAL)
        ew_note(&simulation->assumptions,
                "On these tasks the policy %s does better than marginal, so this is its schedule.",
                ew_cluster_policy_name(asked->policy));
    return status;
}

ew_status ew_simulation_run(ew_simulation *simulation, ew_error *error) {
    double started = ew_clock_seconds();
    if (simulation->timetable.placements)
        return EW_FAIL(error, EW_BAD_INPUT, "a simulation runs only once; make another");
    EW_TRY(run_policy(simulation, error));
    EW_TRY(run_baselines(simulation, error));
    EW_TRY(ew_simulation_replay_history(simulation, error));
    EW_TRY(name_servers(simulation, error));
    simulation->seconds = ew_clock_seconds() - started;
    return EW_OK;
}

void ew_simulation_free(ew_simulation *simulation) {
    if (!simulation)
        return;
    ew_task_list_free(&simulation->list);
    ew_program_set_free(&simulation->programs);
    ew_string_set_free(&simulation->assumptions.sentences);
    ew_kind_list_free(&simulation->kinds);
    ew_timetable_free(&simulation->timetable);
    free(simulation->hosts_of);
    ew_audit_free(&simulation->audit);
    ew_audit_free(&simulation->baseline);
    ew_audit_free(&simulation->history);
    free(simulation);
}

const ew_cluster_task *ew_simulation_tasks(const ew_simulation *simulation, size_t *count) {
    *count = simulation->list.count;
    return simulation->list.tasks;
}

const ew_timetable *ew_simulation_timetable(const ew_simulation *simulation) {
    return &simulation->timetable;
}

const ew_audit *ew_simulation_audit(const ew_simulation *simulation) {
    return &simulation->audit;
}

const char *ew_simulation_input(const ew_simulation *simulation, size_t index) {
    const char *const paths[] = {simulation->options.path, simulation->options.cluster_path,
                                 simulation->options.candidates};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        if (paths[i] && index-- == 0)
            return paths[i];
    return index < simulation->programs.paths.count
               ? ew_fields_at(&simulation->programs.paths, index)
               : NULL;
}

bool ew_simulation_uses(const ew_simulation *simulation, ew_knob knob) {
    for (size_t i = 0; i < simulation->programs.paths.count; i++)
        if (ew_model_samples(simulation->programs.models[i])->uses[knob])
            return true;
    return false;
}
