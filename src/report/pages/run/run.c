/* What a run cost, and who did the work. */
#include "report/pages/run/run.h"

#include <math.h>

#include "base/memory.h"

enum { SUMMARY_WORKERS = 16 };

void ew_page_hardware(ew_page *page, const json_t *worker) {
    const char *name = ew_json_text(worker, "name"), *isa = ew_json_text(worker, "isa");
    ew_page_more(page, "%s", name);
    if (ew_json_number(worker, "threads") > 0)
        ew_page_more(page, "%s%s%s%s", *name ? ", " : "",
                     ew_page_counted(page, worker, "threads", "thread"), *isa ? ", " : "", isa);
}

const char *ew_page_ending(const char *stop) {
    static const char *const endings[][2] = {{"evaluations", "used up its evaluations"},
                                             {"time", "ran out of time"},
                                             {"stall", "stalled"},
                                             {"exhausted", "had nothing left to try"},
                                             {"interrupted", "was interrupted"},
                                             {"target", "reached its target"},
                                             {"generations", "reached its last generation"}};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (strcmp(stop, endings[i][0]) == 0)
            return endings[i][1];
    return "ended";
}

static bool is_left_out(const json_t *run, const json_t *worker) {
    double rank = ew_json_number(worker, "rank");
    return rank >= 0 && rank < (double)ew_json_size(run, "ranks") &&
           ew_json_is_true(json_array_get(ew_json_at(run, "ranks"), (size_t)rank), "left_out");
}

static void write_workers(ew_page *page, const json_t *run) {
    size_t count = ew_json_size(run, "workers");
    size_t shown = ew_page_is_summary(page) ? ew_min(count, SUMMARY_WORKERS) : count;
    if (count)
        ew_page_table(page, "Worker|>Evaluations|>Share|Hardware");
    for (size_t i = 0; i < shown; i++) {
        const json_t *worker = json_array_get(ew_json_at(run, "workers"), i);
        double evaluations = ew_json_number(worker, "evaluations");
        ew_page_cell(page, "%s", ew_json_text(worker, "id"));
        if (ew_json_at(worker, "node"))
            ew_page_more(page, " on %s", ew_json_text(worker, "node"));
        ew_page_cell(page, "%s", ew_show_count(evaluations).text);
        ew_page_cell(page, "%s",
                     ew_show_percent(evaluations / ew_json_number(run, "evaluations")).text);
        ew_page_cell(page, "%s", "");
        ew_page_hardware(page, worker);
        if (*ew_json_text(worker, "failure"))
            ew_page_aside(page, "failed: %s", ew_json_text(worker, "failure"));
        else if (is_left_out(run, worker))
            ew_page_aside(page, "left out for its joules");
        else if (ew_json_number(worker, "offloads") > 0)
            ew_page_aside(page, "also did %s blocks of screening",
                          ew_page_count(page, worker, "offloads"));
    }
    ew_page_rest(page, count, shown, "workers");
}

static const char *note_on_time(ew_page *page, const json_t *run) {
    if (ew_json_size(run, "ranks"))
        return ew_page_format(page, "on %zu ranks", ew_json_size(run, "ranks"));
    if (!ew_json_at(run, "peak_bytes"))
        return NULL;
    return ew_page_format(page, "with %s on the CPU and %s at most",
                          ew_page_seconds(page, run, "cpu_seconds"),
                          ew_show_bytes(ew_json_number(run, "peak_bytes")).text);
}

void ew_page_run(ew_page *page) {
    const json_t *run = ew_json_at(ew_page_document(page), "run");
    double seconds = ew_json_number(run, "seconds");
    double evaluations = ew_json_number(run, "evaluations");
    if (isnan(seconds))
        return;
    ew_page_section(page, "Time and energy");
    /* Those who time a command read the summary, and need more than three digits. */
    bool exact = ew_page_is_summary(page) && seconds >= 1;
    ew_page_fact(page, "Time",
                 exact ? ew_page_format(page, "%.3f s", seconds) : ew_show_seconds(seconds).text,
                 note_on_time(page, run));
    if (!isnan(evaluations))
        ew_page_fact(
            page, "Evaluations", ew_show_count(evaluations).text,
            ew_page_format(page, "%s a second", ew_show_number(evaluations / seconds).text));
    ew_page_energy_facts(page, run);
    write_workers(page, run);
    ew_page_timeline(page, run);
    /* A search names only the sensors of its total. */
    ew_page_energy_sources(page, ew_json_at(run, "energy"), isnan(evaluations));
    ew_page_search_plan(page, ew_json_at(run, "plan"));
}

void ew_page_run_briefly(ew_page *page) {
    const json_t *run = ew_json_at(ew_page_document(page), "run");
    if (isnan(ew_json_number(run, "seconds")))
        return;
    ew_page_text(page, "Time: %.3f s.", ew_json_number(run, "seconds"));
    if (!isnan(ew_json_number(run, "energy.joules")))
        ew_page_more(
            page, " Energy, measured: %s, of %s.", ew_page_joules(page, run, "energy.joules"),
            ew_page_parts(page, ew_json_at(run, "energy.covers"), ew_json_at(run, "energy.lacks")));
    if (!isnan(ew_json_number(run, "energy.estimate.joules")))
        ew_page_more(page, " Energy, estimated: %s, of the CPU.",
                     ew_page_joules(page, run, "energy.estimate.joules"));
    ew_page_more(page, " --verbose has the rest.");
    ew_page_search_plan(page, ew_json_at(run, "plan"));
}
