/* The JSON result. Its long lists are written as they go: as a tree, a million placements would
 * take over a gigabyte. */
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "report/json/json.h"
#include "report/tables/schedule.h"

enum { MOST_BERTHS_ON_A_PAGE = 40000, SUMMARY_ROWS = 20 };

enum { STEPS = 240 };

/* Adds the mean power of an interval to the steps that it touches. */
static void add_power(double *watts, double step, double from, double to, double power) {
    for (int i = (int)(from / step); i < STEPS && i * step < to; i++)
        watts[i] += power * fmax(0, fmin(to, (i + 1) * step) - fmax(from, i * step)) / step;
}

static json_t *steps_json(const double *watts) {
    json_t *list = json_array();
    for (int i = 0; i < STEPS; i++)
        ew_json_push(&list, json_real(fmax(0, watts[i])));
    return list;
}

/* The mean power in equal steps of time. */
static json_t *power_json(const ew_simulation *simulation) {
    double running[STEPS] = {0}, idle[STEPS] = {0}, waking[STEPS] = {0}, first = INFINITY, last = 0;
    const ew_awake_period *periods = simulation->audit.periods,
                          *end = periods + simulation->audit.period_count;
    for (const ew_awake_period *period = periods; period < end; period++) {
        first = fmin(first, period->on_s);
        last = fmax(last, period->off_s);
    }
    double step = fmax(last - first, 1e-9) / STEPS;
    for (const ew_awake_period *period = periods; period < end; period++) {
        const ew_server_kind *kind =
            &simulation->cluster.kinds[simulation->timetable.server_kinds[period->server]];
        add_power(idle, step, period->on_s - first, period->off_s - first,
                  kind->pairs * kind->idle_watts);
        waking[(int)fmin((period->on_s - first) / step, STEPS - 1)] += kind->wake_joules / step;
    }
    for (size_t i = 0; i < simulation->list.count; i++) {
        const ew_placement *at = &simulation->timetable.placements[i];
        double pairs = simulation->list.tasks[i].pairs, from = at->start_s - first,
               to = at->end_s - first;
        add_power(running, step, from, to, pairs * at->watts);
        add_power(idle, step, from, to,
                  -pairs * simulation->cluster
                               .kinds[simulation->timetable.server_kinds[at->berths->server]]
                               .idle_watts);
    }
    return json_pack("{sf sf so so so}", "start_s", first, "step_s", step, "running_watts",
                     steps_json(running), "idle_watts", steps_json(idle), "waking_watts",
                     steps_json(waking));
}

static json_t *audit_json(const ew_audit *audit) {
    return json_pack("{sf sf sf sf sI sI sf}", "joules", audit->joules, "running_joules",
                     audit->running_joules, "idle_joules", audit->idle_joules, "waking_joules",
                     audit->waking_joules, "wakes", (json_int_t)audit->period_count, "late",
                     (json_int_t)audit->late_count, "peak_watts", audit->peak_watts);
}

static json_t *kinds_json(const ew_simulation *simulation) {
    json_t *list = json_array();
    for (size_t i = 0; i < simulation->kinds.count; i++) {
        const ew_server_kind *kind = &simulation->kinds.kinds[i];
        ew_json_push(&list,
                     json_pack("{ss sI so sf sf sf sf sf}", "name",
                               ew_string_set_at(&simulation->kinds.names, i), "pairs_per_server",
                               (json_int_t)kind->pairs, "servers",
                               kind->count ? json_integer(kind->count) : json_null(), "idle_watts",
                               kind->idle_watts, "wake_joules", kind->wake_joules, "wake_seconds",
                               kind->wake_s, "speed", kind->speed, "power", kind->power));
    }
    return list;
}

static json_t *history_json(const ew_simulation *simulation) {
    const ew_audit *own = &simulation->audit, *history = &simulation->history;
    if (!simulation->has_history)
        return json_null();
    return ew_json_merge(
        audit_json(history),
        json_pack("{sI so so so}", "measured_jobs", (json_int_t)simulation->measured_count,
                  "measured_joules",
                  ew_json_figure(simulation->measured_count ? simulation->measured_joules : NAN),
                  "saving", ew_json_figure(1 - own->joules / history->joules), "running_saving",
                  ew_json_figure(1 - own->running_joules / history->running_joules)));
}

static json_t *summary_json(const ew_simulation *simulation) {
    json_t *result = audit_json(&simulation->audit), *assumptions = json_array();
    for (size_t i = 0; i < simulation->assumptions.sentences.count; i++)
        ew_json_push(&assumptions,
                     json_string(ew_string_set_at(&simulation->assumptions.sentences, i)));
    ew_json_put(&result, "basis", json_string("estimated by simulation"));
    ew_json_put(&result, "default_clocks", audit_json(&simulation->baseline));
    ew_json_put(&result, "saving",
                ew_json_figure(1 - simulation->audit.joules / simulation->baseline.joules));
    ew_json_put(&result, "recorded", history_json(simulation));
    ew_json_put(&result, "lower_bound_joules", ew_json_figure(simulation->bound));
    ew_json_put(&result, "tasks", json_integer((json_int_t)simulation->list.count));
    ew_json_put(&result, "servers_used",
                json_integer((json_int_t)simulation->timetable.server_count));
    ew_json_put(
        &result, "options",
        json_pack("{ss sb sf sf ss sf so so}", "policy",
                  ew_cluster_policy_name(simulation->options.timetable.policy), "online",
                  simulation->options.timetable.online, "theta",
                  simulation->options.timetable.theta, "effort",
                  simulation->options.timetable.effort, "clocks", simulation->options.clocks,
                  "sleep_after_s", simulation->cluster.sleep_after_s, "power_cap_w",
                  ew_json_figure(
                      simulation->cluster.power_cap_w > 0 ? simulation->cluster.power_cap_w : NAN),
                  "kinds", kinds_json(simulation)));
    ew_json_put(&result, "assumptions", assumptions);
    ew_json_put(&result, "power", power_json(simulation));
    return result;
}

static bool write_text(FILE *out, const char *before, const char *text) {
    json_t *string = json_string(text);
    fputs(before, out);
    ew_json_dump(string, out, JSON_ENCODE_ANY);
    json_decref(string);
    return string != NULL;
}

static bool write_servers(const ew_simulation *simulation, size_t servers, FILE *out) {
    const ew_awake_period *period = simulation->audit.periods,
                          *end = period + simulation->audit.period_count;
    bool written = true;
    fputs("  \"servers\": [", out);
    for (uint32_t server = 0; server < servers; server++) {
        fprintf(out, "%s\n    {\"server\": %u, \"pairs\": %u", server ? "," : "", server,
                simulation->cluster.kinds[simulation->timetable.server_kinds[server]].pairs);
        written &= write_text(out, ", \"kind\": ", ew_kind_name(simulation, server));
        if (simulation->hosts_of)
            written &= write_text(out, ", \"host\": ", ew_host_name(simulation, server));
        fputs(", \"awake\": [", out);
        for (const char *comma = ""; period < end && period->server == server;
             period++, comma = ", ")
            fprintf(out, "%s{\"on_s\": %.17g, \"sleep_s\": %.17g}", comma, period->on_s,
                    period->off_s);
        fputs("]}", out);
    }
    fputs("\n  ],\n", out);
    return written;
}

static bool write_clocks(const ew_simulation *simulation, size_t index, FILE *out) {
    const ew_placement *at = &simulation->timetable.placements[index];
    const ew_modelled_program *modelled = ew_program_of(&simulation->list.tasks[index]);
    if (!modelled) {
        fprintf(out, ", \"voltage\": %.17g, \"core\": %.17g, \"mem\": %.17g", at->voltage, at->core,
                at->mem);
        return true;
    }
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (ew_model_samples(modelled->model)->uses[knob])
            fprintf(out, ", \"%s\": %.17g", ew_knob_name(knob),
                    ew_setting_of(simulation, index)->knobs[knob]);
    return write_text(out, ", \"model\": ", modelled->name);
}

static bool write_placement(const ew_simulation *simulation, size_t index, bool deadline,
                            FILE *out) {
    const ew_cluster_task *task = &simulation->list.tasks[index];
    const ew_placement *at = &simulation->timetable.placements[index];
    bool written = write_text(out, "\n    {\"id\": ", task->id);
    fprintf(
        out,
        ", \"server\": %u, \"pair\": %u, \"start_s\": %.17g, \"end_s\": %.17g, \"watts\": %.17g",
        at->berths->server, at->berths->pair, at->start_s, at->end_s, at->watts);
    if (deadline)
        fprintf(out, ", \"deadline_s\": %.17g", task->deadline_s);
    written &= write_clocks(simulation, index, out);
    if (ew_late_seconds(simulation, index) > 0)
        fprintf(out, ", \"late_s\": %.17g", ew_late_seconds(simulation, index));
    for (uint32_t i = 0; task->pairs > 1 && i < task->pairs; i++)
        fprintf(out, "%s[%u, %u]%s", i ? ", " : ", \"pairs\": [", at->berths[i].server,
                at->berths[i].pair, i + 1 == task->pairs ? "]" : "");
    putc('}', out);
    return written;
}

/* Writes an object's members, with a comma after them, and frees it. */
static bool write_members(json_t *object, FILE *out) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        fprintf(out, "  \"%s\": ", key);
        ew_json_dump(value, out, JSON_ENCODE_ANY);
        fputs(",\n", out);
    }
    json_decref(object);
    return object != NULL;
}

/* Lists only the tasks that start by `until`, and the servers that they need. */
static bool write_document(const ew_simulation *simulation, double until, char *const *arguments,
                           FILE *out) {
    json_t *document = ew_json_document("schedule", json_null(),
                                        json_pack("{so* sf}", "arguments",
                                                  arguments ? ew_json_words(arguments) : NULL,
                                                  "seconds", simulation->seconds));
    json_object_del(document, "result");
    fputs("{\n", out);
    bool written = write_members(document, out);
    fputs("  \"result\": {\n", out);
    written &= write_members(summary_json(simulation), out);
    size_t servers = simulation->timetable.server_count, berths = 0;
    if (until < INFINITY && servers > MOST_BERTHS_ON_A_PAGE / 16)
        servers = MOST_BERTHS_ON_A_PAGE / 16;
    written &= write_servers(simulation, servers, out);
    fputs("  \"placements\": [", out);
    for (size_t i = 0; i < simulation->list.count; i++) {
        const ew_placement *at = &simulation->timetable.placements[i];
        if (at->start_s > until || at->berths->server >= servers)
            continue;
        fputs(berths ? "," : "", out);
        berths += simulation->list.tasks[i].pairs;
        written &= write_placement(simulation, i, false, out);
    }
    fputs("\n  ]}\n}\n", out);
    return written;
}

/* A result of only the first servers and tasks, with late tasks before the others. */
static bool write_excerpt(const ew_simulation *simulation, FILE *out) {
    fputs("{", out);
    bool written = write_members(summary_json(simulation), out);
    written &=
        write_servers(simulation, ew_min(simulation->timetable.server_count, SUMMARY_ROWS), out);
    fputs("\"placements\": [", out);
    size_t shown = 0;
    for (int late = 1; late >= 0; late--)
        for (size_t i = 0; i < simulation->list.count && shown < SUMMARY_ROWS; i++)
            if ((ew_late_seconds(simulation, i) > 0) == late) {
                fputs(shown++ ? "," : "", out);
                written &= write_placement(simulation, i, true, out);
            }
    fputs("]}", out);
    return written;
}

static ew_status write_summary(const ew_simulation *simulation, FILE *stream, ew_error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool written = out && write_excerpt(simulation, out);
    written = out && fclose(out) == 0 && written;
    json_t *result = written ? json_loadb(text, size, 0, NULL) : NULL, *report;
    free(text);
    EW_TRY(ew_json_finish("schedule", result, json_object(), &report, error));
    ew_status status = ew_report_text(report, stream, error);
    ew_report_free(report);
    return status;
}

ew_status ew_simulation_write(const ew_simulation *simulation, ew_simulation_output output,
                              char *const *arguments, FILE *stream, ew_error *error) {
    bool written = true;
    if (!simulation->timetable.placements && output != EW_SIMULATION_TASKS)
        return EW_FAIL(error, EW_BAD_INPUT, "that output needs a simulation that has run");
    switch (output) {
    case EW_SIMULATION_SUMMARY:
        return write_summary(simulation, stream, error);
    case EW_SIMULATION_JSON:
        written = write_document(simulation, INFINITY, arguments, stream);
        break;
    case EW_SIMULATION_TASKS:
        ew_write_tasks_csv(simulation, stream);
        break;
    case EW_SIMULATION_PLACEMENTS:
        ew_write_placements_csv(simulation, stream);
        break;
    case EW_SIMULATION_SERVERS:
        ew_write_servers_csv(simulation, stream);
        break;
    case EW_SIMULATION_SLURM:
        EW_TRY(ew_simulation_check_slurm(simulation, error));
        written = ew_write_slurm(simulation, stream);
        break;
    }
    return written ? EW_OK : EW_FAIL_MEMORY(error);
}

/* A time by which few enough berths start for a page; infinite if all are few enough. */
static double page_horizon(const ew_simulation *simulation) {
    double until = INFINITY;
    for (int halving = 0; halving < 64; halving++) {
        size_t berths = 0;
        double first = INFINITY, last = 0;
        for (size_t i = 0; i < simulation->list.count; i++) {
            const ew_placement *at = &simulation->timetable.placements[i];
            if (at->start_s > until ||
                (until < INFINITY && at->berths->server >= MOST_BERTHS_ON_A_PAGE / 16))
                continue;
            berths += simulation->list.tasks[i].pairs;
            first = fmin(first, at->start_s);
            last = fmax(last, at->start_s);
        }
        if (berths <= MOST_BERTHS_ON_A_PAGE || until == first)
            break;
        until = until == INFINITY ? last : (first + last) / 2;
    }
    return until;
}

ew_status ew_report_of_simulation(const ew_simulation *simulation, ew_report **report,
                                  ew_error *error) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool written = out && write_document(simulation, page_horizon(simulation), NULL, out);
    written = out && fclose(out) == 0 && written;
    *report = written ? json_loadb(text, size, 0, NULL) : NULL;
    free(text);
    return *report ? EW_OK : EW_FAIL_MEMORY(error);
}
