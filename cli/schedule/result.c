/* The JSON result. Its long lists are written as they go: as a tree, a million placements would
 * take over a gigabyte. */
#include <math.h>
#include <stdlib.h>

#include "cli/energy/output.h"
#include "cli/schedule/job.h"

enum { MOST_BERTHS_ON_A_PAGE = 40000 };

static json_t *number_or_null(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *audit_json(const ew_audit *audit) {
    return json_pack("{sf sf sf sf sI sI}", "joules", audit->joules, "running_joules",
                     audit->running_joules, "idle_joules", audit->idle_joules, "waking_joules",
                     audit->waking_joules, "wakes", (json_int_t)audit->period_count, "late",
                     (json_int_t)audit->late_count);
}

static json_t *kinds_json(const schedule_job *job) {
    json_t *list = json_array();
    for (size_t i = 0; i < job->kinds.count; i++) {
        const ew_server_kind *kind = &job->kinds.kinds[i];
        json_push(&list,
                  json_pack("{ss sI so sf sf sf sf sf}", "name",
                            ew_string_set_at(&job->kinds.names, i), "pairs_per_server",
                            (json_int_t)kind->pairs, "servers",
                            kind->count ? json_integer(kind->count) : json_null(), "idle_watts",
                            kind->idle_watts, "wake_joules", kind->wake_joules, "wake_seconds",
                            kind->wake_s, "speed", kind->speed, "power", kind->power));
    }
    return list;
}

static json_t *summary_json(const schedule_job *job) {
    json_t *result = audit_json(&job->audit), *assumptions = json_array();
    for (size_t i = 0; i < job->assumptions.sentences.count; i++)
        json_push(&assumptions, json_string(ew_string_set_at(&job->assumptions.sentences, i)));
    json_put(&result, "basis", json_string("estimated by simulation"));
    json_put(&result, "default_clocks", audit_json(&job->baseline));
    json_put(&result, "saving", number_or_null(1 - job->audit.joules / job->baseline.joules));
    json_put(&result, "lower_bound_joules", number_or_null(job->bound));
    json_put(&result, "tasks", json_integer((json_int_t)job->list.count));
    json_put(&result, "servers_used", json_integer((json_int_t)job->timetable.server_count));
    json_put(&result, "options",
             json_pack("{ss sb sf sf ss sf so}", "policy", job->policy, "online",
                       job->options.online, "theta", job->options.theta, "effort",
                       job->options.effort, "clocks", job->clocks, "sleep_after_s",
                       job->cluster.sleep_after_s, "kinds", kinds_json(job)));
    json_put(&result, "assumptions", assumptions);
    json_put(&result, "power", power_json(job));
    return result;
}

static bool write_text(FILE *out, const char *before, const char *text) {
    json_t *string = json_string(text);
    fputs(before, out);
    dump_json(string, out, JSON_ENCODE_ANY);
    json_decref(string);
    return string != NULL;
}

static bool write_servers(const schedule_job *job, size_t servers, FILE *out) {
    const ew_awake_period *period = job->audit.periods, *end = period + job->audit.period_count;
    bool written = true;
    fputs("  \"servers\": [", out);
    for (uint32_t server = 0; server < servers; server++) {
        fprintf(out, "%s\n    {\"server\": %u, \"pairs\": %u", server ? "," : "", server,
                job->cluster.kinds[job->timetable.server_kinds[server]].pairs);
        written &= write_text(out, ", \"kind\": ", kind_name(job, server));
        if (job->hosts_of)
            written &= write_text(out, ", \"host\": ", host_name(job, server));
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

static bool write_clocks(const schedule_job *job, size_t index, FILE *out) {
    const ew_placement *at = &job->timetable.placements[index];
    const program *modelled = program_of(&job->list.tasks[index]);
    if (!modelled) {
        fprintf(out, ", \"voltage\": %.17g, \"core\": %.17g, \"mem\": %.17g", at->voltage, at->core,
                at->mem);
        return true;
    }
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (ew_model_samples(modelled->model)->uses[knob])
            fprintf(out, ", \"%s\": %.17g", ew_knob_name(knob),
                    setting_of(job, index)->knobs[knob]);
    return write_text(out, ", \"model\": ", modelled->name);
}

static bool write_placement(const schedule_job *job, size_t index, FILE *out) {
    const ew_cluster_task *task = &job->list.tasks[index];
    const ew_placement *at = &job->timetable.placements[index];
    bool written = write_text(out, "\n    {\"id\": ", task->id);
    fprintf(
        out,
        ", \"server\": %u, \"pair\": %u, \"start_s\": %.17g, \"end_s\": %.17g, \"watts\": %.17g",
        at->berths->server, at->berths->pair, at->start_s, at->end_s, at->watts);
    written &= write_clocks(job, index, out);
    if (late_seconds(job, index) > 0)
        fprintf(out, ", \"late_s\": %.17g", late_seconds(job, index));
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
        dump_json(value, out, JSON_ENCODE_ANY);
        fputs(",\n", out);
    }
    json_decref(object);
    return object != NULL;
}

/* Lists only the tasks that start by `until`, and the servers that they need. */
static bool write_document(const schedule_job *job, double until, FILE *out) {
    json_t *document =
        json_document("schedule", json_null(),
                      json_pack("{so sf}", "arguments", arguments_json(), "seconds", job->seconds));
    json_object_del(document, "result");
    fputs("{\n", out);
    bool written = write_members(document, out);
    fputs("  \"result\": {\n", out);
    written &= write_members(summary_json(job), out);
    size_t servers = job->timetable.server_count, berths = 0;
    if (until < INFINITY && servers > MOST_BERTHS_ON_A_PAGE / 16)
        servers = MOST_BERTHS_ON_A_PAGE / 16;
    written &= write_servers(job, servers, out);
    fputs("  \"placements\": [", out);
    for (size_t i = 0; i < job->list.count; i++) {
        const ew_placement *at = &job->timetable.placements[i];
        if (at->start_s > until || at->berths->server >= servers)
            continue;
        fputs(berths ? "," : "", out);
        berths += job->list.tasks[i].pairs;
        written &= write_placement(job, i, out);
    }
    fputs("\n  ]}\n}\n", out);
    return written;
}

bool write_result(const schedule_job *job, FILE *out) {
    return write_document(job, INFINITY, out);
}

/* A time by which few enough berths start for a page; infinite if all are few enough. */
static double page_horizon(const schedule_job *job) {
    double until = INFINITY;
    for (int halving = 0; halving < 64; halving++) {
        size_t berths = 0;
        double first = INFINITY, last = 0;
        for (size_t i = 0; i < job->list.count; i++) {
            const ew_placement *at = &job->timetable.placements[i];
            if (at->start_s > until ||
                (until < INFINITY && at->berths->server >= MOST_BERTHS_ON_A_PAGE / 16))
                continue;
            berths += job->list.tasks[i].pairs;
            first = fmin(first, at->start_s);
            last = fmax(last, at->start_s);
        }
        if (berths <= MOST_BERTHS_ON_A_PAGE || until == first)
            break;
        until = until == INFINITY ? last : (first + last) / 2;
    }
    return until;
}

json_t *result_for_page(const schedule_job *job) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool written = out && write_document(job, page_horizon(job), out);
    written = out && fclose(out) == 0 && written;
    json_t *document = written ? json_loadb(text, size, 0, NULL) : NULL;
    free(text);
    return document;
}
