/* What a run cost, and who did the work. */
#include <math.h>

#include "base/memory.h"
#include "report/html/markup.h"
#include "report/pages/plan/sections.h"

/* More areas than this would repeat colours, so the last stands for the rest. */
enum { MOST_AREAS = 8 };

static const char *joined(ew_page *page, const json_t *words) {
    const char *text = "";
    for (size_t i = 0; i < ew_min(json_array_size(words), MOST_AREAS); i++)
        text = ew_page_format(page, "%s%s%s", text, i ? ", " : "",
                              ew_json_text(json_array_get(words, i), ""));
    return text;
}

static void write_energy(ew_page *page, const json_t *energy) {
    double measured = ew_json_number(energy, "joules");
    double estimated = ew_json_number(energy, "estimate.joules");
    if (!isnan(measured)) {
        const char *covers = joined(page, ew_json_at(energy, "covers"));
        const char *lacks = joined(page, ew_json_at(energy, "lacks"));
        ew_page_fact(page, "Energy, measured", ew_show_amount(measured, "J").text,
                     ew_page_format(page, "%s%s%s", covers, *lacks ? "; not " : "", lacks));
    }
    if (!isnan(estimated))
        ew_page_fact(
            page, "Energy, estimated", ew_show_amount(estimated, "J").text,
            ew_page_format(page, "%s to %s; the CPU, with no sensor",
                           ew_show_amount(ew_json_number(energy, "estimate.low"), "J").text,
                           ew_show_amount(ew_json_number(energy, "estimate.high"), "J").text));
    if (energy && isnan(measured) && isnan(estimated))
        ew_page_fact(page, "Energy", "unknown", "neither measured nor estimated");
}

static void write_workers(ew_page *page, const json_t *run) {
    const json_t *workers = ew_json_at(run, "workers");
    if (json_array_size(workers) == 0)
        return;
    ew_page_table(page, "Worker|Hardware|>Evaluations|>Share");
    for (size_t i = 0; i < json_array_size(workers); i++) {
        const json_t *worker = json_array_get(workers, i);
        double evaluations = ew_json_number(worker, "evaluations");
        double threads = ew_json_number(worker, "threads");
        ew_page_cell(page, "%s", ew_json_text(worker, "id"));
        ew_page_cell(page, "%s", ew_json_text(worker, "name"));
        if (threads > 0)
            ew_page_more(page, " %s thread%s%s%s", ew_show_count(threads).text,
                         threads == 1 ? "" : "s", *ew_json_text(worker, "isa") ? ", " : "",
                         ew_json_text(worker, "isa"));
        if (*ew_json_text(worker, "failure"))
            ew_page_more(page, " (failed: %s)", ew_json_text(worker, "failure"));
        ew_page_cell(page, "%s", ew_show_count(evaluations).text);
        ew_page_cell(page, "%s",
                     ew_show_percent(evaluations / ew_json_number(run, "evaluations")).text);
    }
}

/* Values that hold over steps become points at both ends of each. This gives their times. */
static ew_values step_ends(ew_page *page, ew_values seconds) {
    double *ends = ew_page_allocate(page, 2 * seconds.count, sizeof *ends);
    for (size_t i = 0; ends && i < seconds.count; i++) {
        ends[2 * i] = i ? seconds.at[i - 1] : 0;
        ends[2 * i + 1] = seconds.at[i];
    }
    return (ew_values){ends, ends ? 2 * seconds.count : 0};
}

/* Adds a worker's evaluations in each step, at both its ends, to its own and to all. */
static void add_steps(const json_t *counts, size_t steps, double *own, double *all) {
    double before = 0;
    for (size_t i = 0; i < ew_min(steps, json_array_size(counts)); i++) {
        double count = fmax(before, ew_json_number(json_array_get(counts, i), ""));
        own[2 * i + 1] = own[2 * i] += count - before;
        all[2 * i + 1] = all[2 * i] += count - before;
        before = count;
    }
}

static void plot_shares(ew_page *page, const json_t *timeline, bool half) {
    const json_t *workers = ew_json_at(timeline, "workers");
    ew_values times = step_ends(page, ew_page_values(page, ew_json_at(timeline, "seconds"), ""));
    size_t count = json_array_size(workers), areas = ew_min(count, MOST_AREAS);
    double *all = ew_page_allocate(page, (areas + 1) * times.count, sizeof *all);
    if (!all)
        return;
    ew_series series[MOST_AREAS];
    for (size_t i = 0; i < count; i++) {
        const json_t *worker = json_array_get(workers, i);
        size_t area = ew_min(i, areas - 1);
        double *own = all + (area + 1) * times.count;
        add_steps(ew_json_at(worker, "evaluations"), times.count / 2, own, all);
        series[area] = (ew_series){i > area ? "all others" : ew_json_text(worker, "id"), EW_AREA,
                                   .x = times, .y = {own, times.count}};
    }
    /* One worker's share is always all, so its pace tells more. */
    bool alone = count == 1;
    for (size_t i = 0; i < areas * times.count; i++) {
        size_t point = i % times.count;
        all[times.count + i] /=
            alone ? times.at[point | 1] - times.at[point & ~(size_t)1] : all[point];
    }
    ew_page_plot(
        page,
        &(ew_plot){.figure = {"Each worker's share over time",
                              alone ? "One worker did all the work, so its pace is shown."
                                    : "The split changes the time taken, never the result.",
                              half},
                   .x = {.label = "Seconds"},
                   .y = alone ? (ew_axis){.label = "Evaluations a second"}
                              : (ew_axis){"Share of evaluations", EW_TICKS_PERCENT, .high = 1},
                   .series = series,
                   .count = areas});
}

static ew_values step_values(ew_page *page, const json_t *values) {
    size_t count = 2 * json_array_size(values);
    double *ends = ew_page_allocate(page, count, sizeof *ends);
    for (size_t i = 0; ends && i < count; i++)
        ends[i] = ew_json_number(json_array_get(values, i / 2), "");
    return (ew_values){ends, ends ? count : 0};
}

static void plot_power(ew_page *page, const json_t *trace, bool half) {
    ew_values times = step_ends(page, ew_page_values(page, ew_json_at(trace, "seconds"), ""));
    const ew_series series[] = {{"measured", EW_LINE, EW_BLUE, .x = times,
                                 .y = step_values(page, ew_json_at(trace, "measured_watts"))},
                                {"estimated, for the CPU", EW_LINE, EW_ORANGE, .x = times,
                                 .y = step_values(page, ew_json_at(trace, "estimated_watts"))}};
    bool measured = series[0].y.count, estimated = series[1].y.count;
    ew_page_plot(
        page,
        &(ew_plot){
            .figure = {!estimated ? "Measured power over time"
                       : measured ? "Measured and estimated power over time"
                                  : "Estimated power over time",
                       estimated
                           ? "No sensor covered the CPU, so its power is estimated from its load."
                           : "The mean of each step, from the machine's sensors.",
                       half},
            .x = {.label = "Seconds"},
            .y = {.label = "Watts", .from_zero = true},
            .series = series,
            .count = 2});
}

void ew_page_run(ew_page *page) {
    const json_t *run = ew_json_at(page->document, "run");
    double seconds = ew_json_number(run, "seconds");
    double evaluations = ew_json_number(run, "evaluations");
    if (isnan(seconds))
        return;
    ew_page_section(page, "Time and energy");
    ew_page_fact(page, "Time", ew_show_seconds(seconds).text, NULL);
    if (!isnan(evaluations))
        ew_page_fact(
            page, "Evaluations", ew_show_count(evaluations).text,
            ew_page_format(page, "%s a second", ew_show_number(evaluations / seconds).text));
    write_energy(page, ew_json_at(run, "energy"));
    write_workers(page, run);
    const json_t *timeline = ew_json_at(run, "timeline"), *trace = ew_json_at(run, "energy.trace");
    bool both = ew_json_at(timeline, "seconds.0") && ew_json_at(trace, "seconds.0");
    plot_shares(page, timeline, both);
    plot_power(page, trace, both);
    ew_plan_of_search(page, ew_json_at(run, "plan"));
}
