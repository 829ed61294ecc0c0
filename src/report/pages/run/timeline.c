/* Who did the work, and at what power, over time. */
#include <math.h>

#include "base/memory.h"
#include "report/pages/run/run.h"

/* More areas than this would repeat colours, so the last stands for the rest. */
enum { MOST_AREAS = 8 };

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

void ew_page_timeline(ew_page *page, const json_t *run) {
    const json_t *timeline = ew_json_at(run, "timeline"), *trace = ew_json_at(run, "energy.trace");
    bool both = ew_json_at(timeline, "seconds.0") && ew_json_at(trace, "seconds.0");
    plot_shares(page, timeline, both);
    plot_power(page, trace, both);
}
