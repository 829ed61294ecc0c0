/* The comparison, in JSON and for people. */
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "base/memory.h"
#include "cli/compare/job.h"
#include "cli/energy/output.h"

static const char *const STATES[] = {"ran", "build_failed", "run_failed"};
static const char *const OUTPUTS[] = {"unchecked", "reference", "agrees", "differs"};
static const char *const PLACES[] = {"unknown", "CPU", "accelerator", "GPU"};

static void add_measurements(json_t **made, const contest *match, const version *one) {
    const ew_energy *mean = &one->runs.mean;
    const place *where = &one->where;
    double margin, ratio = speedup(match, one, &margin);
    json_put(made, "output", json_string(OUTPUTS[one->output]));
    json_put(made, "deviation", json_figure(one->deviation));
    json_put(made, "ran_on",
             json_pack("{ss ss? ss}", "kind", place_name(where->kind), "devices",
                       *where->devices ? where->devices : NULL, "evidence", where->evidence));
    json_put(made, "speedup", json_figure(ratio));
    json_put(made, "speedup_margin", json_figure(margin));
    json_put(made, "peak_bytes", json_integer((json_int_t)one->peak_bytes));
    json_put(made, "energy",
             json_pack("{so so so so sb}", "joules", json_figure(mean->joules), "covers",
                       parts_json(mean->covers), "lacks", parts_json(mean->lacks), "estimate",
                       estimate_json(mean), "lacks_its_device", energy_lacks_device(one)));
    json_put(made, "repeats", repeats_json(&one->runs));
    json_put(made, "runs", json_incref(one->each_run));
}

static json_t *contest_json(const compare_job *job, const contest *match) {
    json_t *versions = json_array();
    for (const version *one = match->versions; one < match->versions + match->count; one++) {
        json_t *made = json_pack(
            "{ss ss? ss so ss so}", "name", one->recipe->name, "build", one->recipe->build, "run",
            one->recipe->run, "effort", counts_json(job->counter, &one->effort, false), "status",
            STATES[one->state], "reason", *one->reason ? word_json(one->reason) : json_null());
        if (one->state == RAN)
            add_measurements(&made, match, one);
        json_push(&versions, made);
    }
    const ew_output_rules *rules = &match->manifest.rules;
    return json_pack("{ss ss? sI sf sf so}", "name", match->manifest.shared.name, "reference",
                     match->reference ? match->reference->recipe->name : NULL, "compared_lines",
                     (json_int_t)match->lines, "tolerance", rules->tolerance, "absolute_tolerance",
                     rules->absolute_tolerance, "versions", versions);
}

json_t *compare_document(const compare_job *job, double seconds) {
    json_t *programs = json_array();
    for (size_t i = 0; i < job->contest_count; i++)
        json_push(&programs, contest_json(job, &job->contests[i]));
    return json_document(
        "compare", json_pack("{sI so}", "repeat", (json_int_t)job->repeat, "programs", programs),
        json_pack("{so sf si so so}", "arguments", arguments_json(), "seconds", seconds, "threads",
                  ew_allowed_threads(), "sensors", sensors_json(job->meter, NULL),
                  "unavailable_sensors", gaps_json(job->meter)));
}

typedef struct layout {
    int name_width;
    bool measured, estimated;
} layout;

/* Three digits of the mean, and the deviation to the same place. */
static void print_spread(const spread *values) {
    char text[64] = "-";
    int places = (int)fmin(6, fmax(0, 2 - floor(log10(values->mean))));
    if (!isnan(values->mean))
        snprintf(text, sizeof text, values->count > 1 ? "%.*f +- %.*f" : "%.*f", places,
                 values->mean, places, spread_deviation(values));
    printf(" %17s", text);
}

static void print_row(const layout *columns, const contest *match, const version *one) {
    const ew_code_counts *effort = &one->effort;
    printf("%-*s %6zu %8zu %5.1f%%  ", columns->name_width, one->recipe->name, effort->code_lines,
           effort->parallel_lines, 100 * share_of(effort, effort->parallel_lines));
    if (one->state != RAN) {
        puts("not run");
        return;
    }
    double margin, ratio = speedup(match, one, &margin);
    char text[32] = "-";
    if (!isnan(ratio))
        snprintf(text, sizeof text, "%.2f", ratio);
    printf("%-7s %-9s", PLACES[one->where.kind],
           one->output == DIFFERS ? "DIFFERS" : OUTPUTS[one->output]);
    print_spread(&one->runs.seconds);
    printf(" %8s", text);
    if (columns->measured)
        print_spread(&one->runs.joules);
    if (columns->estimated)
        print_spread(&one->runs.estimated_joules);
    putchar('\n');
}

static void print_note(const layout *columns, const version *one) {
    const ew_energy *mean = &one->runs.mean;
    printf("  %-*s  ", columns->name_width, one->recipe->name);
    if (one->state != RAN) {
        printf("cannot run here: %s\n", one->reason);
        return;
    }
    printf("%s; it kept %.1f cores busy", one->where.evidence, mean->cpu_seconds / mean->seconds);
    if (mean->covers) {
        fputs("; the sensors cover ", stdout);
        print_parts(stdout, mean->covers, mean->lacks);
    }
    puts(energy_lacks_device(one) ? "; its joules leave that device out" : "");
    if (one->output == DIFFERS)
        printf("  %-*s  its output differs: %s\n", columns->name_width, "", one->reason);
}

/* Returns whether it showed an estimate. */
static bool print_contest(const compare_job *job, const contest *match) {
    const version *end = match->versions + match->count;
    layout columns = {.name_width = (int)strlen("Version")};
    for (const version *one = match->versions; one < end; one++) {
        columns.name_width = (int)ew_max((size_t)columns.name_width, strlen(one->recipe->name));
        columns.measured |= one->state == RAN && !isnan(one->runs.joules.mean);
        columns.estimated |= one->state == RAN && !isnan(one->runs.estimated_joules.mean);
    }
    printf(job->repeat > 1 ? "%s: mean and standard deviation of %u runs of each, taken in turns\n"
                           : "%s: %u run of each\n",
           match->manifest.shared.name, job->repeat);
    printf("%-*s %6s %8s %6s  %-7s %-9s %17s %8s%s%s\n", columns.name_width, "Version", "Code",
           "Parallel", "Share", "Ran on", "Output", "Seconds", "Speed-up",
           columns.measured ? "  Joules, measured" : "",
           columns.estimated ? " Joules, estimated" : "");
    for (const version *one = match->versions; one < end; one++)
        print_row(&columns, match, one);
    putchar('\n');
    for (const version *one = match->versions; one < end; one++)
        print_note(&columns, one);
    if (match->reference && !match->lines)
        puts("  No output was compared: the reference gave no line to compare. If the result goes "
             "to a file, name it as \"output\".");
    return columns.estimated;
}

void print_contests(const compare_job *job) {
    bool estimated = false;
    for (size_t i = 0; i < job->contest_count; i++) {
        if (i)
            putchar('\n');
        estimated |= print_contest(job, &job->contests[i]);
    }
    if (estimated) {
        puts("\nEstimated joules are the CPU's alone, from wall and CPU time.");
        print_gaps(stdout, job->meter);
    }
}
